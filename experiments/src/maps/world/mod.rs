//! The maps and teachers that the experiments learn from: simulated, or the user's.

mod arena;
mod recorded;
mod walker;

use anyhow::Result;
use arena::Arena;
use onlooker_gas::{Params, Point, PointSet, tune};
use onlooker_maps::Backdrop;
use onlooker_maps::trace::{Segment, Trace, Traces};
use onlooker_report::format_number;
use rand_chacha::ChaCha8Rng;
pub use recorded::{RATE, Recorded};
use walker::{STEP_RATE, Walker};

use super::kmeans::kmeans;
use super::random::random;
use crate::Context;

/// How many reference points stand in for a designer's where the user gives none.
const STAND_INS: usize = 60;
pub const SIMULATED: &str = "The teachers are simulated walkers with momentum, wander and habits, \
                             on maps of our own. They are not people, and this is not the paper's game.";

/// Who teaches, and how.
#[derive(Debug, Clone, Copy)]
pub struct Teacher {
    pub seed: u64,
    /// A certain player. Otherwise a new simulated one, or all the real ones in turn.
    pub player: Option<u64>,
    pub rate: f64,
}

impl Teacher {
    pub fn of(seed: u64) -> Self {
        Self { seed, player: None, rate: RATE }
    }
}

enum Ground {
    Simulated(Arena),
    Recorded(Recorded),
}

pub struct World {
    pub name: String,
    /// Where the teachers and the settings come from, in words.
    pub account: String,
    pub reference: PointSet,
    /// The paper's settings, with the errors fitted to the units of real traces.
    pub params: Params,
    pub dimensions: usize,
    ground: Ground,
}

/// A part of the map that is shut at first.
pub struct Wing {
    pub reference: Vec<Point>,
    /// The reference points of the rest of the map.
    pub rest: Vec<Point>,
}

impl World {
    /// The user's map, or else the simple simulated one and the multi-storey one.
    pub fn all(context: &Context) -> Result<Vec<Self>> {
        match Recorded::read(context)? {
            Some(recorded) => Ok(vec![Self::recorded(recorded, context.seed)?]),
            None => Ok([Arena::simple(), Arena::storeys()].map(Self::simulated).into()),
        }
    }

    /// The user's map, or else the simple simulated one.
    pub fn main(context: &Context) -> Result<Self> {
        Ok(Self::all(context)?.swap_remove(0))
    }

    fn simulated(arena: Arena) -> Self {
        Self {
            name: arena.name.clone(),
            account: format!("{SIMULATED} The settings are the paper's."),
            reference: PointSet::new(arena.reference(false)),
            params: Params::sgng(),
            dimensions: if arena.places.iter().all(|place| place[2] == 0.0) { 2 } else { 3 },
            ground: Ground::Simulated(arena),
        }
    }

    fn recorded(mut recorded: Recorded, seed: u64) -> Result<Self> {
        let mut account = recorded.account.clone();
        let reference = recorded.reference.take().unwrap_or_else(|| {
            let count = recorded.nodes(STAND_INS);
            account += &format!(" {count} k-means centres stand in for reference points.");
            kmeans(&recorded.samples, count, seed)
        });
        let hour: Vec<Point> = recorded.replay(None, RATE, random(seed, 0)).take(36_000).collect();
        let params = tune(Params::sgng(), &hour, reference.len().min(150), Some(1))?.params;
        let (max_error, decay) = params.errors().expect("tuning gives SGNG");
        account += &format!(
            " Their {} minutes of play are replayed as often as needed, in stretches whose order \
             each seed shuffles. The maximum error ({max_error}) and decay ({decay}) are tuned to \
             give about {} nodes in an hour.",
            format_number(recorded.traces.duration() / 60.0),
            reference.len().min(150),
        );
        Ok(Self {
            name: "recorded map".to_owned(),
            account,
            reference: PointSet::new(reference),
            params,
            dimensions: recorded.traces.dimensions,
            ground: Ground::Recorded(recorded),
        })
    }

    pub fn is_simulated(&self) -> bool {
        matches!(self.ground, Ground::Simulated(_))
    }

    /// How many different players there are, at most.
    pub fn players(&self) -> usize {
        match &self.ground {
            Ground::Simulated(_) => usize::MAX,
            Ground::Recorded(recorded) => recorded.traces.players.len(),
        }
    }

    /// A teacher's positions, without end.
    pub fn positions(&self, teacher: Teacher) -> Box<dyn Iterator<Item = Point> + '_> {
        let session =
            random(teacher.seed, teacher.player.map_or(0, |player| player.wrapping_add(2)));
        match &self.ground {
            Ground::Simulated(arena) => Box::new(walk(arena, teacher, session, usize::MAX, 1.0)),
            Ground::Recorded(recorded) => {
                let player = teacher.player.map(|player| (player % self.players() as u64) as usize);
                Box::new(recorded.replay(player, teacher.rate, session))
            }
        }
    }

    /// The simulated map's wing, or the fifth of a real map's reference points at its far end.
    pub fn wing(&self) -> Wing {
        match &self.ground {
            Ground::Simulated(arena) => {
                Wing { reference: arena.reference(true), rest: arena.reference(false) }
            }
            Ground::Recorded(_) => {
                let is_beyond = self.far_end();
                let (reference, rest) =
                    self.reference.points().iter().partition(|point| is_beyond(point));
                Wing { reference, rest }
            }
        }
    }

    fn far_end(&self) -> impl Fn(&Point) -> bool + Copy + use<> {
        let [low, high] = recorded::bounds(self.reference.points());
        let axis = usize::from(high[1] - low[1] > high[0] - low[0]);
        let mut along: Vec<f64> = self.reference.points().iter().map(|point| point[axis]).collect();
        along.sort_by(f64::total_cmp);
        let border = along[along.len() * 4 / 5];
        move |point| point[axis] >= border
    }

    /// A teacher who keeps out of the wing for the first `shut_for` inputs. A simulated one then
    /// likes its places `appeal` times as much as others.
    pub fn positions_with_wing(
        &self,
        seed: u64,
        shut_for: usize,
        appeal: f64,
    ) -> Box<dyn Iterator<Item = Point> + '_> {
        let teacher = Teacher::of(seed);
        match &self.ground {
            Ground::Simulated(arena) => {
                Box::new(walk(arena, teacher, random(seed, 0), shut_for, appeal))
            }
            Ground::Recorded(_) => {
                let is_beyond = self.far_end();
                // Bounded, in case all the play is in the wing.
                let before =
                    self.positions(teacher).take(shut_for * 20).filter(move |at| !is_beyond(at));
                Box::new(before.take(shut_for).chain(self.positions(teacher)))
            }
        }
    }

    /// The unbroken paths behind a teacher's positions. A replay jumps between its segments.
    pub fn paths(&self, positions: &[Point]) -> Vec<Vec<Point>> {
        match &self.ground {
            Ground::Simulated(_) => vec![positions.to_vec()],
            Ground::Recorded(recorded) => {
                recorded.traces.segments().map(|segment| segment.resample(RATE).positions).collect()
            }
        }
    }

    pub fn backdrop<'a>(&'a self, samples: &'a [Point]) -> Backdrop<'a> {
        Backdrop {
            samples,
            reference: self.reference.points(),
            dimensions: self.dimensions,
            y_down: matches!(&self.ground, Ground::Recorded(play) if play.traces.on_screen),
        }
    }
}

fn walk(
    arena: &Arena,
    teacher: Teacher,
    session: ChaCha8Rng,
    shut_for: usize,
    appeal: f64,
) -> impl Iterator<Item = Point> {
    let mut walker = Walker::new(arena, random(teacher.player.unwrap_or(teacher.seed), 1), session);
    walker.favour_wing(appeal);
    let (mut steps, mut position) = (0.0, [0.0; 3]);
    (0..).map(move |input: usize| {
        walker.is_wing_open = input >= shut_for;
        while steps <= input as f64 * STEP_RATE / teacher.rate {
            (steps, position) = (steps + 1.0, walker.step());
        }
        position
    })
}

/// Eight simulated players for six minutes on the simple map, in lives of twelve seconds.
pub fn simulated_match(seed: u64) -> Traces {
    let world = World::simulated(Arena::simple());
    let mut traces = Traces { dimensions: world.dimensions, ..Default::default() };
    traces.players.extend((0..8).map(|player| {
        let mut positions = world.positions(Teacher { player: Some(player), ..Teacher::of(seed) });
        let lives = (0..30).map(|life| Segment {
            times: (0..120).map(|tick| f64::from(life * 120 + tick) / RATE).collect(),
            positions: positions.by_ref().take(120).collect(),
            extras: Vec::new(),
        });
        Trace { player: player.to_string(), segments: lives.collect() }
    }));
    traces
}

#[cfg(test)]
mod tests {
    use onlooker_gas::{distance, points_along};

    use super::*;

    #[test]
    fn walkers_run_along_every_corridor_and_keep_out_of_a_shut_wing() {
        for arena in [Arena::simple(), Arena::storeys()] {
            let ends = arena.ways.iter().map(|way| way.map(|end| arena.places[end]));
            let corridors = PointSet::distinct(ends.flat_map(|[a, b]| points_along(a, b, 50)));
            let world = World::simulated(arena);
            let path: Vec<Point> = world.positions_with_wing(3, 18_000, 1.0).take(36_000).collect();
            assert!(path.windows(2).all(|step| distance(step[0], step[1]) <= 44.001));
            assert!(onlooker_gas::mean_distance(&path, &corridors) < 100.0);
            let visits = |points: &[Point], part: &[Point]| {
                let visited = PointSet::new(part);
                points.iter().filter(|&&point| visited.distance_to(point) < 100.0).count()
            };
            let Wing { reference, rest } = world.wing();
            assert_eq!(visits(&rest, &path[..18_000]), rest.len());
            assert_eq!(visits(&reference, &path[..18_000]), 0);
            assert_eq!(visits(&reference, &path[18_000..]), reference.len());
        }
    }
}
