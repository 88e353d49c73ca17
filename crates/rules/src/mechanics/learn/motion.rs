//! Chooses each entity's sort of motion, and measures its speeds.

use std::collections::BTreeMap;

use onlooker_scene::{Model, Observations, Scenery};

use super::timeline::{Timeline, Tracklet};
use super::{quantile, share};
use crate::lists::Rules;
use crate::mechanics::game::terrain::clear_box;
use crate::mechanics::model::{AXES, CERTAIN, Entity, FINE, Motion, Pair, Side, apart, minus};
use crate::mechanics::velocity::Flight;

/// Speeds are taken over this many frames, since many sprites move on only some of them.
const WINDOW: usize = 8;
/// An object that keeps further than this from walls on some side is not hemmed in by them.
const MOST_CLEARANCE: i32 = 8;
/// The share of an object's places that may seem to be in a wall, through errors of tracking.
const IN_WALLS: f64 = 0.02;
/// The share of its moves that must go toward another for it to be following that.
const FOLLOWING: f64 = 0.7;

pub(super) fn fit(
    timeline: &Timeline,
    entities: &mut [Entity],
    rules: &Rules,
    play: &Observations,
) {
    let is_controlled =
        |it: &Entity| play.tracks.kinds.iter().any(|kind| kind.controlled && kind.name == it.kind);
    let player = entities.iter().position(is_controlled);
    let lone = Vec::from_iter((0..entities.len()).filter(|at| timeline.most(*at) == 1));
    for at in 0..entities.len() {
        let list = rules.entities().iter().position(|it| it.name == entities[at].kind);
        let clearance = clearance(timeline, at, &entities[at], &play.layout.walls);
        let has_dial = list.is_some_and(|list| rules.dial(list).is_some());
        let is_player = is_controlled(&entities[at]) || player.is_none() && has_dial;
        let motion = if is_player && has_dial && clearance.is_none() && !has_one_pace(timeline, at)
        {
            Motion::Dial
        } else if is_player {
            steering(timeline, at)
        } else if clearance.is_some() {
            let chance = player.map_or(0, |player| pursuit(timeline, at, player));
            Motion::Roams {
                speed: cruising_speed(timeline, at),
                other: player.unwrap_or(at),
                chance,
            }
        } else {
            let leaders = lone.iter().filter(|other| {
                **other != at && lone.contains(&at) && entities[at].heading.is_none()
            });
            let follows = leaders.filter_map(|other| following(timeline, entities, at, *other));
            let follows = follows.max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1);
            march(timeline, at).or(follows).unwrap_or_default()
        };
        let entity = &mut entities[at];
        entity.clearance = clearance.filter(|_| motion != Motion::Dial);
        entity.exact = motion == Motion::Dial;
        entity.motion = motion;
    }
    // A ghost may leave its den through a wall, so those of one size take the surest clearance.
    for at in 0..entities.len() {
        let alike =
            entities.iter().filter(|it| it.size == entities[at].size).filter_map(|it| it.clearance);
        entities[at].clearance =
            entities[at].clearance.and(alike.max_by_key(|it| it.iter().sum::<i32>()));
    }
}

fn moves(timeline: &Timeline, entity: usize) -> impl Iterator<Item = (usize, Pair)> {
    timeline.of(entity).flat_map(|it| it.moves(WINDOW))
}

/// The mean of some moves over a window, leaving out those cut short by a start, a stop or a turn.
fn speed(moves: impl Iterator<Item = i32>) -> i32 {
    let moves = Vec::from_iter(moves.map(i32::abs).filter(|by| *by > 0));
    let Some(full) = quantile(moves.iter().copied(), 0.7).filter(|_| moves.len() >= 2 * WINDOW)
    else {
        return 0;
    };
    let moves = Vec::from_iter(moves.into_iter().filter(|by| (by - full).abs() <= 1 + full / 5));
    let mean =
        moves.iter().map(|by| i64::from(by * FINE)).sum::<i64>() / (moves.len() * WINDOW) as i64;
    Flight { velocity: [mean as i32, 0], frames: 64 }.simplest()[0]
}

fn cruising_speed(timeline: &Timeline, entity: usize) -> Pair {
    AXES.map(|axis| {
        speed(moves(timeline, entity).filter(|it| it.1[1 - axis] == 0).map(|it| it.1[axis]))
    })
}

/// Whether it mostly moves at one speed. A dial can mimic that, but a real one glides.
fn has_one_pace(timeline: &Timeline, entity: usize) -> bool {
    let paces = timeline
        .of(entity)
        .flat_map(|it| it.moves(2))
        .map(|it| apart(it.1, [0; 2]))
        .filter(|by| *by > 0);
    let paces = Vec::from_iter(paces);
    let usual = super::median(paces.iter().copied()).unwrap_or(0);
    share(paces.iter().map(|by| (by - usual).abs() <= 1)) >= 0.7
}

fn steering(timeline: &Timeline, entity: usize) -> Motion {
    // With the frames just before, since the answer to the stick can lag.
    let sticks = |frame: usize| {
        timeline.actions[frame - 2..=frame + WINDOW].iter().map(|it| it.buttons.direction())
    };
    let idle =
        moves(timeline, entity).filter(|(frame, _)| sticks(*frame).all(|stick| stick == [0; 2]));
    let keeps_going = share(idle.map(|(_, by)| by != [0; 2])) > 0.3;
    let held = |axis: usize| {
        let moves = moves(timeline, entity).map(move |(frame, by)| (frame, by[axis]));
        speed(
            moves
                .filter(move |(frame, by)| sticks(*frame).all(|it| it[axis] == by.signum()))
                .map(|it| it.1),
        )
    };
    let speed = if keeps_going { cruising_speed(timeline, entity) } else { AXES.map(held) };
    Motion::Steered { speed, keeps_going }
}

/// How far an object keeps from walls on each side, if it goes along corridors between them.
fn clearance(timeline: &Timeline, at: usize, entity: &Entity, walls: &Scenery) -> Option<[i32; 4]> {
    let moving = Vec::from_iter(moves(timeline, at).map(|it| it.1).filter(|by| *by != [0; 2]));
    let along = AXES.map(|axis| share(moving.iter().map(|by| by[1 - axis] == 0)));
    if along[0] + along[1] < 0.5 || along[0].min(along[1]) < 0.1 {
        return None;
    }
    // Each place counts once, so that a long wait in a den weighs little.
    let in_first_room =
        |it: &&Tracklet| timeline.statuses[it.start].is_some_and(|status| status.room == 0);
    let mut places = Vec::from_iter(
        timeline.of(at).filter(in_first_room).flat_map(|it| it.path.iter().copied()),
    );
    places.sort_unstable();
    places.dedup();
    let in_walls = |clearance| {
        share(places.iter().map(|it| walls.meets(clear_box(*it, entity.size, clearance))))
    };
    let mut clearance = [0, 0, 1, 1].map(|axis| -(entity.size[axis] - 1) / 2);
    let allowed = Some(in_walls(clearance)).filter(|it| *it < 0.1)? + IN_WALLS;
    for side in (0..4).cycle().take(4 * 3 * MOST_CLEARANCE as usize) {
        clearance[side] += 1;
        clearance[side] -= i32::from(in_walls(clearance) > allowed);
    }
    // A pixel is given back, so that no corridor is pinched shut.
    clearance.iter().all(|it| *it <= MOST_CLEARANCE).then(|| clearance.map(|it| it - 1))
}

/// How much more often than by chance a roaming object turns toward another.
fn pursuit(timeline: &Timeline, entity: usize, other: usize) -> i32 {
    let mut toward = Vec::new();
    for tracklet in timeline.of(entity) {
        let ways = tracklet
            .moves(WINDOW)
            .filter(|it| it.1.contains(&0))
            .filter_map(|it| Some((it.0, Side::of(it.1)?)));
        for turn in Vec::from_iter(ways).windows(2).filter(|it| it[0].1.axis != it[1].1.axis) {
            let (frame, way) = turn[1];
            let gap = |it: &Tracklet| minus(it.at(frame), tracklet.at(frame))[way.axis];
            toward.extend(timeline.at(frame, other).next().map(|it| gap(it) * way.sign() > 0));
        }
    }
    ((2.0 * share(toward) - 1.0).max(0.0) * 100.0) as i32 * (CERTAIN / 100)
}

/// The share of its moves that go toward another, with that motion, if the share is high.
fn following(
    timeline: &Timeline,
    entities: &[Entity],
    at: usize,
    other: usize,
) -> Option<(f64, Motion)> {
    let mut toward = Vec::new();
    for tracklet in timeline.of(at) {
        for (frame, by) in tracklet.moves(2) {
            let Some(leader) = timeline.at(frame, other).next() else { continue };
            let centring =
                AXES.map(|axis| (entities[at].size[axis] - entities[other].size[axis]) / 2);
            let gap = minus(minus(leader.at(frame + 2), tracklet.at(frame)), centring);
            // Close behind its leader, it shows that it follows by going the same way.
            let lead = minus(leader.at(frame + 2), leader.at(frame - 2));
            let is_near = |axis: usize| gap[axis].abs() <= entities[at].size[axis] / 2;
            let agrees =
                |axis: usize| by[axis] * if is_near(axis) { lead[axis] } else { gap[axis] } > 0;
            toward.extend(AXES.into_iter().filter(|axis| by[*axis] != 0).map(agrees));
        }
    }
    let turns: usize = timeline.of(at).map(|it| it.turns(0).len() + it.turns(1).len()).sum();
    let speed = AXES.map(|axis| speed(moves(timeline, at).map(|it| it.1[axis])));
    Some((share(toward), Motion::Follows { other, speed }))
        .filter(|it| it.0 >= FOLLOWING && turns >= 10)
}

/// A formation's speed for each number of its members, if they arrive together and move as one.
fn march(timeline: &Timeline, entity: usize) -> Option<Motion> {
    const SPAN: usize = 64;
    let company = |it: &Tracklet| {
        timeline.of(entity).filter(|other| other.start.abs_diff(it.start) <= 10).count()
    };
    let frames = |it: &Tracklet| std::iter::repeat_n(company(it) >= 3, it.path.len() / SPAN);
    if timeline.most(entity) < 3 || share(timeline.of(entity).flat_map(frames)) < 0.5 {
        return None;
    }
    let (mut alike, mut by_count) = (Vec::new(), BTreeMap::<i32, Vec<i32>>::new());
    for frame in timeline.frames().step_by(SPAN / 4) {
        let staying = timeline.at(frame, entity).filter(|it| it.end() > frame + SPAN);
        let moves = Vec::from_iter(staying.map(|it| minus(it.at(frame + SPAN), it.at(frame))));
        let Some(&lead) = moves.first().filter(|it| **it != [0; 2]) else { continue };
        alike.extend(moves[1..].iter().map(|by| apart(*by, lead) <= 1));
        by_count
            .entry(timeline.at(frame, entity).count() as i32)
            .or_default()
            .push(apart(lead, [0; 2]));
    }
    let mut speeds: Vec<Pair> = Vec::new();
    for (count, moves) in by_count.into_iter().rev().filter(|it| it.1.len() >= 3) {
        let speed = super::median(moves)? * FINE / SPAN as i32;
        // Only a clear change makes a new step.
        if speeds.last().is_none_or(|last| speed > last[1] * 5 / 4) {
            speeds.push([count, speed]);
        }
    }
    (share(alike) >= 0.8 && !speeds.is_empty()).then_some(Motion::Marches(speeds))
}
