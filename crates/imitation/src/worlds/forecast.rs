//! Where and when an object will reach the player: its flight, folded at the walls that the learned
//! rules bounce it off.

use std::collections::BTreeMap;

use onlooker_rules::{Flight, Rules};
use onlooker_scene::{Object, Rect};
use serde::{Deserialize, Serialize};

/// How many places a flight is measured over.
const TRAIL: usize = 48;
/// For this many frames after a wall, a flight says less than the forecast before it.
const TRUSTED: usize = 8;
/// What is further off than this many frames is not coming.
const HORIZON: f64 = 240.0;

/// For each kind that bounces: on each axis, the least and the greatest position that it reaches.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Walls(BTreeMap<String, [Pair; 2]>);

type Pair = [i32; 2];

const OPEN: Pair = [-99_999, 99_999];

impl Walls {
    pub fn of(rules: &Rules) -> Self {
        let of_kind = |kind: &str| {
            let walls =
                rules.walls(kind).map(|ends| [0, 1].map(|end| ends[end].unwrap_or(OPEN[end])));
            (walls != [OPEN; 2]).then(|| (kind.to_owned(), walls))
        };
        Self(rules.kinds().into_iter().filter_map(of_kind).collect())
    }

    /// For objects of one kind, and a player who moves along `axis`.
    pub fn forecast(&self, kind: &str, axis: usize) -> Forecast {
        let walls = self.0.get(kind).map_or(OPEN, |walls| walls[axis]).map(f64::from);
        Forecast { axis, walls, id: 0, path: Vec::new(), last: None, is_off_wall: false }
    }
}

/// An object's arrival at the line along which the player moves.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Arrival {
    /// Its position along that line.
    pub place: f64,
    pub frames: f64,
}

/// Follows one object at a time, frame by frame.
#[derive(Debug, Clone)]
pub struct Forecast {
    axis: usize,
    walls: [f64; 2],
    id: u32,
    path: Vec<Pair>,
    last: Option<Arrival>,
    is_off_wall: bool,
}

impl Forecast {
    /// Takes in the next frame. There is no arrival while the object stands or goes away.
    pub fn see(&mut self, object: Option<&Object>, player: Option<Rect>) -> Option<Arrival> {
        if object.map(|it| it.id) != Some(self.id) {
            (self.path, self.last) = (Vec::new(), None);
        }
        let (object, player) = object.zip(player)?;
        self.id = object.id;
        self.path.drain(..self.path.len().saturating_sub(TRAIL));
        if let [first, .., latest] = self.path[..] {
            let turns = |axis: usize| {
                (object.position[axis] - latest[axis]).signum() * (latest[axis] - first[axis]) < 0
            };
            if turns(0) || turns(1) {
                (self.path, self.is_off_wall) = (vec![latest], !turns(1 - self.axis));
            }
        }
        self.path.push(object.position);
        let flights = |path: &[Pair]| {
            [0, 1].map(|axis| Flight::ending(&Vec::from_iter(path.iter().map(|place| place[axis]))))
        };
        let ([x, y], across) = (flights(&self.path), 1 - self.axis);
        let straight = &self.path[self.path.len() - 1 - x.frames.min(y.frames)..];
        let velocity = flights(straight).map(|flight| f64::from(flight.velocity) / 1000.0);
        let span = |it: Rect| [[it.left, it.right()], [it.top, it.bottom()]][across];
        let ([low, high], [start, end]) = (span(object.bounds), span(player));
        let [near, far] = match velocity[across] > 0.0 {
            true => [start - high, end - low],
            false => [low - end, high - start],
        };
        let frames = f64::from(near.max(0)) / velocity[across].abs();
        let place = self.fold(f64::from(object.position[self.axis]) + velocity[self.axis] * frames);
        self.last = match self.last {
            Some(last) if self.is_off_wall && self.path.len() <= TRUSTED => {
                Some(Arrival { frames: (last.frames - 1.0).max(0.0), ..last })
            }
            _ => (far > 0 && frames <= HORIZON).then_some(Arrival { place, frames }),
        };
        self.last
    }

    fn fold(&self, place: f64) -> f64 {
        let [low, high] = self.walls;
        let width = (high - low).max(1.0);
        high - ((place - low).rem_euclid(2.0 * width) - width).abs()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bouncing_flight_is_foreseen_from_afar_and_not_once_it_has_passed() {
        let walls = Walls([("ball".to_owned(), [OPEN, [30, 190]])].into());
        let (mut forecast, player) = (walls.forecast("ball", 1), Rect::new(140, 90, 4, 16));
        // It leaves the wall at frame 40, and meets the player's side at frame 118.
        for time in 0..130 {
            let position = [20 + time, 190 - 3 * (time - 40i32).abs() / 2];
            let bounds = Rect::new(position[0], position[1], 2, 4);
            let ball = Object { id: 1, kind: 0, position, bounds, symbol: 0, sighted: true };
            let arrival = forecast.see(Some(&ball), Some(player));
            assert_eq!(arrival.is_some(), (1..124).contains(&time), "{time}");
            if let Some(Arrival { place, frames }) = arrival.filter(|_| (12..118).contains(&time)) {
                assert!((place - 73.0).abs() < 6.0, "{place} at {time}");
                assert_eq!(frames, f64::from(118 - time));
            }
        }
    }
}
