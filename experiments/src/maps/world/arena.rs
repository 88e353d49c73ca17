//! Simulated maps: places joined by corridors.

use onlooker_gas::{Point, between, distance};
use serde::Deserialize;

/// Places lie along the corridors no further apart than this, as a designer's waypoints would.
const REFERENCE_SPACING: f64 = 400.0;

#[derive(Deserialize)]
struct Plan {
    name: String,
    corridors: Vec<Vec<Point>>,
    wing: Vec<Vec<Point>>,
}

pub struct Arena {
    pub name: String,
    /// The reference points, any of which a walker may make for. The wing's come last.
    pub places: Vec<Point>,
    /// How many places there are outside the wing.
    pub main_places: usize,
    /// Straight ways between two places, the lower index first.
    pub ways: Vec<[usize; 2]>,
}

impl Arena {
    pub fn simple() -> Self {
        Self::parse(include_str!("simple.toml"))
    }

    pub fn storeys() -> Self {
        Self::parse(include_str!("storeys.toml"))
    }

    fn parse(text: &str) -> Self {
        let plan: Plan = toml::from_str(text).expect("the built-in maps are valid");
        let mut arena =
            Self { name: plan.name, places: Vec::new(), main_places: 0, ways: Vec::new() };
        plan.corridors.iter().for_each(|corridor| arena.dig(corridor));
        arena.main_places = arena.places.len();
        plan.wing.iter().for_each(|corridor| arena.dig(corridor));
        arena
    }

    fn dig(&mut self, corridor: &[Point]) {
        let filled = corridor.windows(2).flat_map(|ends| {
            let pieces = (distance(ends[0], ends[1]) / REFERENCE_SPACING).ceil();
            (0..pieces as u32)
                .map(move |piece| between(ends[0], ends[1], f64::from(piece) / pieces))
        });
        let places: Vec<Point> = filled.chain(corridor.last().copied()).collect();
        for ends in places.windows(2) {
            let [a, b] = [ends[0], ends[1]].map(|place| {
                self.places.iter().position(|&known| known == place).unwrap_or_else(|| {
                    self.places.push(place);
                    self.places.len() - 1
                })
            });
            self.ways.push([a.min(b), a.max(b)]);
        }
    }

    /// The reference points of the wing, or of all the rest.
    pub fn reference(&self, of_wing: bool) -> Vec<Point> {
        let (rest, wing) = self.places.split_at(self.main_places);
        if of_wing { wing } else { rest }.to_vec()
    }
}
