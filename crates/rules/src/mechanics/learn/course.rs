//! Learns how a game starts, what a lost life does to it, and what ends it.

use onlooker_scene::{Meaning, Observations, Status};

use super::timeline::{Episode, OPENING, Timeline};
use super::{median, share, tally};
use crate::mechanics::model::{Course, Entity, MOST_OBJECTS, Pair, Start, apart};

/// After a lost life, an object this near to where it began has gone back there.
const NEAR_START: i32 = 10;
/// The frames after a loss shows by which the game has put things back.
const SETTLING: usize = 8;
/// Pieces are read this far into an episode, when its picture is whole.
const DRAWN: usize = 20;
/// A shorter standstill is only the gap between the steps of something slow.
const SHORTEST_WAIT: i32 = 40;

pub(super) fn fit(
    timeline: &Timeline,
    entities: &mut [Entity],
    fatal: &[[usize; 2]],
    play: &Observations,
) -> Course {
    let statuses =
        |episode: &Episode| timeline.statuses[episode.frames.clone()].iter().flatten().copied();
    let mut course = Course::default();

    let lives = |episode: &Episode| {
        let last = statuses(episode).position(|it| it.last_life)?;
        Some(1 + statuses(episode).take(last + 1).filter(|it| it.life_lost).count() as i32)
    };
    let shown = timeline
        .episodes
        .iter()
        .filter_map(|it| statuses(it).take(OPENING).filter_map(|it| it.lives).max())
        .max();
    let shown = shown.map(|lives| lives.clamp(0, 99) as i32);
    course.lives = timeline
        .episodes
        .iter()
        .filter_map(lives)
        .max()
        .max(shown)
        .filter(|it| *it > 0 && !fatal.is_empty());
    course.unshown_lives = course.lives.zip(shown).map_or(0, |(lives, shown)| lives - shown);

    // A limit shows as an end that most episodes share. Recordings of one set length share one too.
    let is_shared = |count: i32| count >= 2 && 3 * count >= 2 * timeline.episodes.len() as i32 - 3;
    let highest = |it: &Status| {
        it.score.max(it.opponent).and_then(|it| i16::try_from(it).ok()).map(i32::from)
    };
    let last_score = |episode: &Episode| {
        let shown = statuses(episode).filter_map(highest).max()?;
        let since = statuses(episode).rev().take_while(|it| highest(it) == Some(shown)).count();
        // A recording that stops at the last point stops before that shows.
        Some(shown + i32::from(!episode.is_over && since > SETTLING))
    };
    let finals = tally(timeline.episodes.iter().filter_map(last_score), i32::eq);
    let has_opponent = play.layout.counters.iter().any(|it| it.meaning == Meaning::Opponent);
    let lengths = tally(timeline.episodes.iter().map(|it| it.frames.len() as i32), |a, b| {
        (a - b).abs() * 100 <= *a
    });
    let is_cut = timeline
        .episodes
        .windows(2)
        .all(|it| it[0].frames.len() == it[1].frames.len() && !it[0].is_over);
    let greatest = finals.iter().max_by_key(|it| it.1);
    course.points =
        greatest.filter(|it| has_opponent && is_shared(it.0) && it.1 >= 5).map(|it| it.1);
    course.frames = lengths
        .first()
        .filter(|it| is_shared(it.0) && !is_cut && course.lives.or(course.points).is_none())
        .map(|it| it.1.min(30_000));

    // The game stands still until something moves. A person only adds to that, so the shortest counts.
    let next_move = |from: usize| {
        let moves = |frame: &usize| {
            let mut present = timeline.present[*frame].iter().map(|at| &timeline.tracklets[*at]);
            present.any(|it| {
                it.start + SETTLING < *frame && apart(it.at(frame - 1), it.at(*frame)) > 0
            })
        };
        (from..timeline.present.len()).take(2 * OPENING).find(moves)
    };
    let stillness = |from: usize, until: usize| Some((next_move(until)? - from) as i32);
    let waits =
        timeline.episodes.iter().filter_map(|it| stillness(it.frames.start, it.frames.start));
    course.wait = waits.min().filter(|it| *it > SHORTEST_WAIT).unwrap_or(0);
    let pauses = fatal.iter().filter_map(|&[from, loss]| stillness(from, loss.max(from)));
    course.pause = pauses.min().filter(|it| *it > SHORTEST_WAIT).unwrap_or(0);

    for (at, entity) in entities.iter_mut().enumerate() {
        let first = timeline.of(at).next().map(|it| it.path[0]).filter(|_| timeline.opens(at));
        let is_back = |loss: usize| {
            timeline.at(loss + SETTLING, at).all(|it| {
                first.is_some_and(|first| apart(it.at(loss + SETTLING), first) <= NEAR_START)
            })
        };
        let losses = fatal
            .iter()
            .map(|it| it[1])
            .filter(|loss| timeline.statuses[loss + SETTLING].is_some());
        // What roams a maze has no place of its own to be told by, and would kill again at once.
        entity.restarts =
            share(losses.map(is_back)) >= 0.5 || entity.clearance.is_some() && !fatal.is_empty();
    }

    let there = |piece: usize| {
        let openings = timeline.episodes.iter().filter_map(|it| statuses(it).nth(DRAWN));
        median(openings.map(|it| it.pieces.get(piece).is_some_and(|it| *it).into())) != Some(0)
    };
    let missing = Vec::from_iter((0..timeline.pieces.len()).filter(|piece| !there(*piece)));
    let run = |run: &[usize]| -> Pair { [run[0] as i32, run[run.len() - 1] as i32] };
    course.missing = missing.chunk_by(|a, b| a + 1 == *b).map(run).collect();
    course
}

/// A display that the game does not keep a number in, standing as the play first showed it.
pub(super) fn fixture(play: &Observations, kind: usize) -> Option<Entity> {
    if play.layout.counters.iter().any(|it| it.kind == kind && it.meaning != Meaning::Other) {
        return None;
    }
    let objects = play
        .tracks
        .scenes
        .get(DRAWN)?
        .objects
        .iter()
        .filter(|it| it.kind == kind)
        .take(MOST_OBJECTS);
    let (first, name) = (objects.clone().next()?, &play.tracks.kinds[kind].name);
    let whole = play.layout.walls.bounds();
    Some(Entity {
        name: play.layout.labels.get(kind).unwrap_or(name).clone(),
        kind: name.clone(),
        size: [first.bounds.width.max(1), first.bounds.height.max(1)],
        range: [[0, whole.width], [0, whole.height]],
        starts: objects
            .map(|it| Start { position: it.position, velocity: [0; 2], symbol: it.symbol as i32 })
            .collect(),
        ..Entity::default()
    })
}
