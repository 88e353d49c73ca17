//! Each step's velocity, as hindsight has it: the move itself, or the slope of the flight that it is
//! part of (tracks are cut into modes first, as in CHARDA, Summerville et al. 2017).

use std::collections::BTreeMap;

use super::{Timeline, Tracklet};
use crate::game::LONGEST_MOVE;
use crate::language::{AXES, Axis, Character, FINE, middle, pixel};
use crate::rounding::hindsight;
use crate::velocity::Flight;

const MOST_SPEEDS: usize = 12;
/// A flight as slow as this is a rest with a stray step in it.
const CREEP: i32 = FINE / 10;
/// Whether a kind glides is told from so many of its steps.
const ENOUGH_STEPS: usize = 6000;
/// What it costs to name a value that has not come before in its context, in nats.
const NOVELTY: f64 = 2.5;

fn path(tracklet: &Tracklet, axis: Axis) -> Vec<i32> {
    tracklet.sightings.iter().map(|sighting| sighting.position[axis]).collect()
}

/// The stretches of a path that have no jump in them.
fn unbroken(path: &[i32]) -> impl Iterator<Item = &[i32]> {
    path.chunk_by(|from, to| (to - from).abs() <= LONGEST_MOVE)
}

/// For each step of an unbroken path, the velocity of its flight.
fn glide(path: &[i32], speeds: &[i32]) -> impl Iterator<Item = i32> {
    Flight::cut(path).into_iter().flat_map(|(steps, flight)| {
        std::iter::repeat_n(flight.snapped(speeds).unwrap_or_else(|| flight.simplest()), steps)
    })
}

/// The prequential code length of values, each in its context.
fn code_length(values: impl Iterator<Item = ([i32; 2], i32)>) -> f64 {
    let mut contexts = BTreeMap::<[i32; 2], (f64, BTreeMap<i32, f64>)>::new();
    let surprise = |(context, value)| {
        let (total, counts) = contexts.entry(context).or_default();
        let count = counts.entry(value).or_default();
        let nats = if *count > 0.0 {
            ((*total + 1.0) / *count).ln()
        } else {
            (*total + 1.0).ln() + NOVELTY
        };
        (*total, *count) = (*total + 1.0, *count + 1.0);
        nats
    };
    values.map(surprise).sum()
}

/// A kind's usual speeds along an axis, if flights tell of its moves more briefly than its last two
/// moves do.
pub(crate) fn usual_speeds(
    timeline: &Timeline,
    character: usize,
    axis: Axis,
    may_fly: bool,
) -> Option<Vec<i32>> {
    let (mut paths, mut steps) = (Vec::new(), 0);
    for tracklet in timeline.of(character) {
        let live = Vec::from_iter(timeline.live(tracklet));
        for run in live.chunk_by(|a, b| a.0 + 1 == b.0) {
            let path = Vec::from_iter(run.iter().map(|(_, sighting)| sighting.position[axis]));
            paths.extend(unbroken(&path).map(<[i32]>::to_vec));
        }
    }
    let thinning = paths.iter().map(Vec::len).sum::<usize>() / (4 * ENOUGH_STEPS) + 1;
    let flights = paths.iter().step_by(thinning).flat_map(|path| Flight::cut(path));
    let mut flights =
        Vec::from_iter(flights.map(|(_, flight)| flight).filter(|flight| flight.frames >= 4));
    flights.sort_by_key(|flight| std::cmp::Reverse(flight.frames));
    let (mut speeds, mut frames) = (Vec::new(), Vec::new());
    for flight in &flights {
        let speed = flight.snapped(&speeds).unwrap_or_else(|| flight.simplest()).abs();
        speeds.extend((!speeds.contains(&speed)).then_some(speed));
        frames.resize(speeds.len(), 0);
        frames[speeds.iter().position(|known| *known == speed)?] += flight.frames;
    }
    let least = frames.iter().sum::<usize>() / 100;
    let mut ranked =
        Vec::from_iter(frames.into_iter().zip(speeds).filter(|(frames, _)| *frames > least));
    ranked.sort_by_key(|(frames, _)| std::cmp::Reverse(*frames));
    let speeds = Vec::from_iter(ranked.into_iter().take(MOST_SPEEDS).map(|(_, speed)| speed));

    let (mut moves, mut velocities, mut misses) = (Vec::new(), Vec::new(), Vec::new());
    for path in paths.iter().step_by(thinning) {
        let path = &path[..path.len().min(ENOUGH_STEPS.saturating_sub(steps).max(1))];
        let (mut place, mut last_moves, mut last) = (middle(path[0]), [i32::MAX; 2], i32::MAX);
        for (pair, velocity) in path.windows(2).zip(glide(path, &speeds)) {
            moves.push((last_moves, pair[1] - pair[0]));
            velocities.push(([last, 0], velocity));
            misses.push(([(velocity == last).into(), 0], pair[1] - pixel(place + velocity)));
            place = (place + velocity).clamp(pair[1] * FINE, pair[1] * FINE + FINE - 1);
            (last_moves, last) = ([pair[1] - pair[0], last_moves[0]], velocity);
        }
        steps += path.len();
    }
    let [whole, flights, misses] =
        [moves, velocities, misses].map(|values| code_length(values.into_iter()));
    // Where a turn falls inside a step, whole moves tell of one step well and of a long flight badly.
    let is_uneven = |speed: &i32| speed % FINE != 0 && *speed > CREEP;
    let turns_inside = timeline.rate < 30.0 || speeds.iter().any(is_uneven);
    let leeway =
        if turns_inside && may_fly && speeds.iter().any(|speed| *speed > 0) { 1.3 } else { 0.95 };
    (flights + misses < leeway * whole).then_some(speeds)
}

/// For each frame of each of a kind's tracklets, whether it was drawn short along an axis.
fn shorts(timeline: &Timeline, character: usize, axis: Axis) -> Option<Vec<Vec<bool>>> {
    let places =
        |tracklet: &Tracklet| tracklet.sightings.iter().map(|one| Some(one.position)).collect();
    hindsight(&Vec::from_iter(timeline.of(character).map(places)), axis)
}

/// On each axis, whether a kind is drawn more coarsely than it moves.
pub(crate) fn coarse_axes(timeline: &Timeline, character: usize) -> [bool; 2] {
    AXES.map(|axis| shorts(timeline, character, axis).is_some())
}

impl Timeline<'_> {
    /// Gives every sighting its velocity. `coarse` is for each character.
    pub fn measure(&mut self, characters: &[Character], coarse: &[[bool; 2]]) {
        for (character, axis) in (0..characters.len()).flat_map(|at| AXES.map(|axis| (at, axis))) {
            let shorts = coarse[character][axis].then(|| shorts(self, character, axis)).flatten();
            let own = self.tracklets.iter_mut().filter(|tracklet| tracklet.character == character);
            for (tracklet, shorts) in own.zip(shorts.unwrap_or_default()) {
                for (sighting, is_short) in tracklet.sightings.iter_mut().zip(shorts) {
                    sighting.position[axis] += i32::from(is_short);
                    sighting.is_short[axis] = is_short;
                }
            }
        }
        for tracklet in &mut self.tracklets {
            AXES.into_iter().for_each(|axis| {
                tracklet.measure(axis, characters[tracklet.character].speeds[axis].as_deref())
            });
        }
    }
}

impl Tracklet {
    fn measure(&mut self, axis: Axis, speeds: Option<&[i32]>) {
        let (path, mut velocities) = (path(self, axis), Vec::new());
        for run in unbroken(&path) {
            // A jump leaves the velocity as it was.
            velocities.push(velocities.last().copied().unwrap_or(0));
            match speeds {
                Some(speeds) => velocities.extend(glide(run, speeds)),
                None => velocities.extend(run.windows(2).map(|pair| (pair[1] - pair[0]) * FINE)),
            }
        }
        velocities[0] = velocities.get(1).copied().unwrap_or(0);
        for (at, (sighting, velocity)) in self.sightings.iter_mut().zip(&velocities).enumerate() {
            let earlier = at.saturating_sub(1);
            let jump = (path[at] - path[earlier]) * FINE - velocity;
            // Within a flight, what lies off its line is the tracker's noise.
            let is_jump = jump.abs() > LONGEST_MOVE * FINE / 2
                || jump.abs() > 3 * FINE / 2 && velocities[earlier] != *velocity;
            sighting.velocity[axis] = *velocity;
            sighting.jump[axis] = if is_jump { pixel(jump + FINE / 2) } else { 0 };
        }
    }
}
