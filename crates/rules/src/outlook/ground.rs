//! The ground that the player can cross, as cells that each take it one beat.

use std::collections::VecDeque;

use crate::language::{AXES, Pair};
use crate::touches::Touches;

/// Staying, and then left, right, up and down.
pub const STEPS: [Pair; 5] = [[0, 0], [-1, 0], [1, 0], [0, -1], [0, 1]];
const MOST_CELLS: i32 = 48;
/// Larger cells would reach through walls.
const SIDES: std::ops::RangeInclusive<f64> = 2.0..=6.0;

pub(super) struct Ground {
    corner: Pair,
    sides: Pair,
    counts: Pair,
    /// For each cell of the player's range, the nearest open one.
    nearest: Vec<usize>,
    /// For each open cell: a place in it, and where each of [`STEPS`] leads.
    pub places: Vec<Pair>,
    pub next: Vec<[u16; 5]>,
}

impl Ground {
    /// For a player who goes so many pixels in a beat along each axis. Absent where all is wall.
    pub fn new(touches: &Touches, strides: [f64; 2], shuns_walls: bool) -> Option<Self> {
        let spans = touches.range.map(|[least, most]| (most - least).max(0));
        let sides = AXES.map(|axis| {
            let side = strides[axis].clamp(*SIDES.start(), *SIDES.end()).round() as i32;
            side.max(spans[axis] / MOST_CELLS + 1)
        });
        // Along an axis on which it is not steered, all places are one.
        let counts =
            AXES.map(|axis| if strides[axis] > 0.0 { spans[axis] / sides[axis] + 1 } else { 1 });
        let corner = touches.range.map(|ends| ends[0]);
        let (mut places, mut cells) = (Vec::new(), Vec::new());
        let mut nearest = vec![usize::MAX; (counts[0] * counts[1]) as usize];
        for cell in (0..counts[1]).flat_map(|y| (0..counts[0]).map(move |x| [x, y])) {
            let [left, top] = AXES.map(|axis| corner[axis] + cell[axis] * sides[axis]);
            let [wide, high] = AXES.map(|axis| sides[axis].min(spans[axis] + 1).min(16));
            let all = (0..wide * high).map(|at| [left + at % wide, top + at / wide]);
            let free = Vec::from_iter(all.filter(|place| touches.is_free(*place, shuns_walls)));
            if !free.is_empty() {
                nearest[(cell[1] * counts[0] + cell[0]) as usize] = places.len();
                places.push(AXES.map(|axis| {
                    free.iter().map(|place| place[axis]).sum::<i32>() / free.len() as i32
                }));
                cells.push(cell);
            }
        }
        let beside = |cell: Pair, step: Pair| {
            let [x, y] = AXES.map(|axis| cell[axis] + step[axis]);
            ((0..counts[0]).contains(&x) && (0..counts[1]).contains(&y))
                .then(|| (y * counts[0] + x) as usize)
        };
        let lead = |(at, cell): (usize, &Pair)| {
            let open =
                |step| beside(*cell, step).map(|to| nearest[to]).filter(|to| *to != usize::MAX);
            STEPS.map(|step| open(step).unwrap_or(at) as u16)
        };
        let next = cells.iter().enumerate().map(lead).collect();
        let mut queue = VecDeque::from_iter(cells.into_iter().zip(0..));
        while let Some((cell, open)) = queue.pop_front() {
            for step in STEPS {
                if let Some(to) = beside(cell, step).filter(|to| nearest[*to] == usize::MAX) {
                    nearest[to] = open;
                    queue.push_back((AXES.map(|axis| cell[axis] + step[axis]), open));
                }
            }
        }
        (!places.is_empty()).then_some(Self { corner, sides, counts, nearest, places, next })
    }

    fn column_and_row(&self, place: Pair) -> Pair {
        AXES.map(|axis| {
            ((place[axis] - self.corner[axis]) / self.sides[axis]).clamp(0, self.counts[axis] - 1)
        })
    }

    /// The open cell that is nearest to a place.
    pub fn cell(&self, place: Pair) -> usize {
        let [x, y] = self.column_and_row(place);
        self.nearest[(y * self.counts[0] + x) as usize]
    }

    /// The open cells whose places lie between two corners. One may come more than once.
    pub fn within(&self, [low, high]: [Pair; 2]) -> impl Iterator<Item = usize> {
        let ([left, top], [right, bottom]) = (self.column_and_row(low), self.column_and_row(high));
        let cells =
            (top..=bottom).flat_map(move |y| (left..=right).map(move |x| y * self.counts[0] + x));
        cells.map(|cell| self.nearest[cell as usize]).filter(move |open| {
            AXES.into_iter()
                .all(|axis| (low[axis]..=high[axis]).contains(&self.places[*open][axis]))
        })
    }

    /// Lowers each cell's distance to what its neighbours' allow, at a `cost` for crossing each
    /// (Bellman-Ford with a queue). Those that start out finite are the sources.
    pub fn spread(&self, distances: &mut [f32], cost: impl Fn(usize) -> f32) {
        let mut queue =
            VecDeque::from_iter((0..distances.len()).filter(|cell| distances[*cell].is_finite()));
        while let Some(cell) = queue.pop_front() {
            for to in self.next[cell][1..].iter().map(|to| usize::from(*to)) {
                let distance = distances[cell] + cost(to);
                if distance < distances[to] {
                    distances[to] = distance;
                    queue.push_back(to);
                }
            }
        }
    }
}
