//! How a game starts and what ends it. An end that the play does not show is not made up.

use onlooker_scene::Status;

use super::{commonest, quantile, share};
use crate::language::{Character, Course, LARGEST, Pair};
use crate::timeline::{Stake, Timeline};

/// Pieces and lives are read this many seconds into a game, when its picture is whole.
const DRAWN_SECONDS: f64 = 0.4;
/// Recordings share a lower score than this by luck too often.
const FEWEST_UNSEEN_POINTS: i32 = 10;

pub(super) fn fit(timeline: &Timeline, characters: &[Character]) -> Course {
    let mut course = Course::default();
    let statuses =
        |game: &std::ops::Range<usize>| timeline.ticks[game.clone()].iter().map(|tick| tick.status);
    let finished = Vec::from_iter(
        timeline.games.iter().filter(|game| timeline.ticks[game.end - 1].status.over),
    );
    let opening = |game| statuses(game).nth(timeline.frames(DRAWN_SECONDS));
    let shared = |values: Vec<i32>, is_like: fn(i32, i32) -> bool| {
        let usual = quantile(values.iter().copied(), 0.5)?;
        (values.len() >= 2 && share(values.iter().map(|value| is_like(*value, usual))) > 0.7)
            .then_some(usual)
    };
    let number = |value: i64| value.clamp(0, LARGEST.into()) as i32;
    if timeline.told(Stake::Death, &course).is_empty() {
        // Recordings may stop just as their games end. Those of one set length tell nothing by that.
        let is_set = timeline.games.windows(2).any(|pair| pair[0].len() == pair[1].len());
        let ended = match finished.is_empty() && !is_set {
            true => Vec::from_iter(&timeline.games),
            false => finished.clone(),
        };
        let lead = |status: &Status| Some(number(status.score?.max(status.opponent?)));
        let highest = ended.iter().filter_map(|game| {
            let last = timeline.ticks[game.end - 1].status;
            let earlier = statuses(game).nth_back(timeline.frames(DRAWN_SECONDS))?;
            // The point that ended it may be still to be drawn.
            Some(lead(last)? + i32::from(!last.over && lead(earlier) == lead(last)))
        });
        let least = if finished.is_empty() { FEWEST_UNSEEN_POINTS } else { 2 };
        course.points =
            shared(highest.collect(), |one, usual| one == usual).filter(|points| *points >= least);
        let lengths = ended.iter().map(|game| game.len() as i32 - 1);
        course.frames = shared(lengths.collect(), |one, usual| (one - usual).abs() * 50 <= usual)
            .filter(|_| course.points.is_none());
        // Then each end is put down to something, as a lost life is.
        course.lives =
            (course.points.or(course.frames).is_none() && finished.len() >= 3).then_some(1);
    } else {
        let shown =
            commonest(timeline.games.iter().filter_map(|game| opening(game)?.lives)).map(number);
        let losses = |game| statuses(game).filter(|status| status.life_lost).count() as i32;
        let until_last = |game: &std::ops::Range<usize>| {
            let last = statuses(game).position(|status| status.last_life)?;
            Some(1 + statuses(game).take(last + 1).filter(|status| status.life_lost).count() as i32)
        };
        let lost = quantile(finished.iter().map(|game| losses(game)), 0.4);
        course.lives = lost
            .max(quantile(timeline.games.iter().filter_map(until_last), 0.4))
            .filter(|lives| *lives > 0);
        course.unshown_lives = course.lives.zip(shown).map_or(0, |(lives, shown)| lives - shown);
    }
    timeline.time(characters, &mut course);

    let is_missing = |piece: &usize| {
        share(
            timeline
                .games
                .iter()
                .filter_map(opening)
                .map(|status| status.pieces.get(*piece) == Some(&false)),
        ) > 0.5
    };
    let missing = Vec::from_iter((0..timeline.layout.pieces.len()).filter(is_missing));
    let run = |run: &[usize]| -> Pair { [run[0] as i32, run[run.len() - 1] as i32] };
    course.missing = missing.chunk_by(|a, b| a + 1 == *b).map(run).collect();
    course
}
