//! A simulated player with momentum, wander and habits.

use onlooker_gas::{Point, between, distance};
use rand::Rng;
use rand::distr::weighted::WeightedIndex;
use rand_chacha::ChaCha8Rng;

use super::arena::Arena;

/// Steps a second, the highest rate that the paper samples at.
pub const STEP_RATE: f64 = 20.0;
/// Unreal Tournament's running speed, in units a second.
const SPEED: f64 = 440.0;
/// The share of the gap to the wanted velocity that one step closes.
const GRIP: f64 = 0.25;
/// How near a place counts as there.
const ARRIVAL: f64 = 70.0;

pub struct Walker<'a> {
    arena: &'a Arena,
    random: ChaCha8Rng,
    /// How much this player likes each place as a goal.
    liking: Vec<f64>,
    /// `next[place][goal]`: where to head, for this player who favours some corridors.
    next: Vec<Vec<usize>>,
    position: Point,
    velocity: Point,
    /// A slowly changing sideways pull.
    wander: [f64; 2],
    heading_for: usize,
    goal: usize,
    steps_to_wait: u32,
    pub is_wing_open: bool,
}

impl<'a> Walker<'a> {
    /// `habits` makes the player, and `random` one session of that player's.
    pub fn new(arena: &'a Arena, mut habits: ChaCha8Rng, mut random: ChaCha8Rng) -> Self {
        let count = arena.places.len();
        let liking = (0..count).map(|_| habits.random_range(-1.0..1.0f64).exp()).collect();
        let mut costs = vec![vec![f64::INFINITY; count]; count];
        for &[a, b] in &arena.ways {
            let cost = distance(arena.places[a], arena.places[b]) * habits.random_range(0.8..1.25);
            (costs[a][b], costs[b][a]) = (cost, cost);
        }
        let next = first_steps(&mut costs);
        let start = random.random_range(0..arena.main_places);
        Self {
            arena,
            random,
            liking,
            next,
            position: arena.places[start],
            velocity: [0.0; 3],
            wander: [0.0; 2],
            heading_for: start,
            goal: start,
            steps_to_wait: 0,
            is_wing_open: false,
        }
    }

    /// Makes the wing's places `appeal` times as likely to be picked as goals.
    pub fn favour_wing(&mut self, appeal: f64) {
        self.liking[self.arena.main_places..].iter_mut().for_each(|liking| *liking *= appeal);
    }

    pub fn step(&mut self) -> Point {
        if distance(self.position, self.arena.places[self.heading_for]) < ARRIVAL {
            self.arrive();
        }
        self.wander = self.wander.map(|pull| 0.93 * pull + self.random.random_range(-0.2..0.2));
        let target = self.arena.places[self.heading_for];
        let gap = distance(self.position, target).max(1.0);
        let pull = [self.wander[0], self.wander[1], 0.0];
        let way: Point =
            std::array::from_fn(|at| (target[at] - self.position[at]) / gap + pull[at]);
        let speed =
            if self.steps_to_wait > 0 { 0.0 } else { SPEED / distance(way, [0.0; 3]).max(0.1) };
        self.steps_to_wait = self.steps_to_wait.saturating_sub(1);
        self.velocity = between(self.velocity, way.map(|part| part * speed), GRIP);
        self.position = std::array::from_fn(|at| self.position[at] + self.velocity[at] / STEP_RATE);
        self.position
    }

    fn arrive(&mut self) {
        if self.heading_for == self.goal {
            let open = if self.is_wing_open { self.liking.len() } else { self.arena.main_places };
            let choice =
                WeightedIndex::new(&self.liking[..open]).expect("every liking is positive");
            self.goal = self.random.sample(choice);
            self.steps_to_wait = self.random.random_range(0..STEP_RATE as u32);
        }
        self.heading_for = self.next[self.heading_for][self.goal];
    }
}

/// Turns the costs of single ways into those of the best routes, and gives each route's first step
/// (the Floyd-Warshall algorithm).
fn first_steps(costs: &mut [Vec<f64>]) -> Vec<Vec<usize>> {
    let count = costs.len();
    let mut next = vec![(0..count).collect::<Vec<_>>(); count];
    (0..count).for_each(|place| costs[place][place] = 0.0);
    for via in 0..count {
        for (from, to) in (0..count * count).map(|pair| (pair / count, pair % count)) {
            if costs[from][via] + costs[via][to] < costs[from][to] {
                costs[from][to] = costs[from][via] + costs[via][to];
                next[from][to] = next[from][via];
            }
        }
    }
    next
}
