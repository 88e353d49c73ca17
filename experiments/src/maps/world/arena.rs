//! Simulated maps: places joined by corridors.

use onlooker_gas::{Point, between, distance};
use serde::Deserialize;

/// Reference points lie along the corridors no further apart than this, as a designer's would.
const REFERENCE_SPACING: f64 = 400.0;

#[derive(Deserialize)]
struct Plan {
    name: String,
    corridors: Vec<Vec<Point>>,
    wing: Vec<Vec<Point>>,
}

pub struct Arena {
    pub name: String,
    /// The wing's places come last.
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
        for ends in corridor.windows(2) {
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
        let is_wanted = |place: usize| (place >= self.main_places) == of_wing;
        let places = (0..self.places.len()).filter(|&place| is_wanted(place));
        let along = self.ways.iter().filter(|way| is_wanted(way[1])).flat_map(|way| {
            let [from, to] = way.map(|end| self.places[end]);
            let pieces = (distance(from, to) / REFERENCE_SPACING).ceil();
            (1..pieces as u32).map(move |piece| between(from, to, f64::from(piece) / pieces))
        });
        places.map(|place| self.places[place]).chain(along).collect()
    }
}
