//! What each way would lead to, and the best route: down a Dijkstra map of the rewards, and round
//! the dangers.

use super::flights::Flights;
use super::ground::{Ground, STEPS};
use super::hazards::{Dangers, Hazards};
use super::heading;
use super::rewards::{PATIENCE, Rewards};
use crate::game::{Setup, World};
use crate::language::Pair;
use crate::touches::Touches;

const BEAT_SECONDS: f64 = 0.1;
/// The beats of a detour that a certain hit is worth, on the bold route and on the wary one.
const CAUTIONS: [f32; 2] = [8.0, 40.0];
/// The shares of that which it costs to cross a cell in danger, and to end in one.
const CROSSING: f32 = 0.3;
const ENDING: f32 = 0.6;
/// A route's next turn lies within so many beats.
const TURN_BEATS: usize = 4;
/// The least and the most beats that a turn counts as gaining. No other push counts for more.
const STAKES: [f32; 2] = [2.0, 4.0];
/// Of equal steps, staying is kept, and then going on.
const EFFORT: f32 = 0.01;

/// What one way would lead to.
#[derive(Debug, Clone, Copy, Default)]
pub struct Prospect {
    pub is_open: bool,
    /// From 0 to 1: how soon something would hit the player, however well it went on.
    pub danger: f32,
    /// The best reward that way, less for each beat of the way there.
    pub points: f32,
}

/// The best path for some caution, as pushes of the stick.
#[derive(Debug, Clone, Copy, Default)]
pub struct Route {
    /// How it sets out.
    pub way: Pair,
    /// The first push soon to come that differs from how the player is moving.
    pub turn: Pair,
    /// The beats that each of [`STEPS`] would lose now, and that going straight on would lose at the turn.
    regrets: [f32; 5],
    urgency: f32,
}

impl Route {
    /// What a push is worth beside others, in beats. One who `coasts` pushes only for a turn, and early.
    pub fn advantage(&self, push: Pair, coasts: bool) -> f32 {
        match push {
            [x, y] if x != 0 && y != 0 => {
                self.advantage([x, 0], coasts).midpoint(self.advantage([0, y], coasts))
            }
            [0, 0] if coasts => 0.0,
            _ if coasts && push == self.turn => self.urgency.clamp(STAKES[0], STAKES[1]),
            _ => -self.regrets[step_of(push)].min(STAKES[1]),
        }
    }
}

fn step_of(push: Pair) -> usize {
    STEPS.iter().position(|step| *step == push).unwrap_or(0)
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Ways {
    /// For staying, left, right, up and down.
    pub prospects: [Prospect; 5],
    /// A bold one and a wary one.
    pub routes: [Route; 2],
    /// Whether a shot would now hit something that pays. Absent where the rules know of no such shot.
    pub is_aimed: Option<bool>,
}

pub(super) struct Pathfinder {
    ground: Ground,
    hazards: Hazards,
    rewards: Rewards,
}

impl Pathfinder {
    /// `speeds` are the player's, in pixels a frame.
    pub fn new(setup: &Setup, frame_rate: f64, speeds: [f64; 2]) -> Option<Self> {
        let touches = Touches::of(setup)?;
        let beat = ((BEAT_SECONDS * frame_rate).round() as usize).clamp(1, 24);
        let ground = Ground::new(&touches, speeds.map(|speed| speed * beat as f64))?;
        let hazards = Hazards { player: touches.player, beat, characters: touches.hazards() };
        Some(Self { rewards: Rewards::new(&touches, &ground), hazards, ground })
    }

    /// The frames for which its answer holds.
    pub fn period(&self) -> usize {
        self.hazards.beat.div_ceil(2)
    }

    pub fn ways(&self, setup: &Setup, world: &World, flights: &mut Flights) -> Option<Ways> {
        let (ground, own) = (&self.ground, world.crowds[self.hazards.player].bodies.first()?);
        let (here, dangers) =
            (ground.cell(own.position), self.hazards.dangers(ground, setup, world, flights));
        let (goals, is_aimed) = self.rewards.goals(ground, setup, world, flights, own.position);
        let distances = |caution: f32| {
            let ends = goals
                .iter()
                .zip(&dangers.standing)
                .map(|(beats, risk)| beats + ENDING * caution * risk);
            let mut distances = Vec::from_iter(ends);
            ground.spread(&mut distances, |cell| 1.0 + CROSSING * caution * dangers.standing[cell]);
            distances
        };
        let plain = distances(0.0);
        let prospect = |step: usize| {
            let to = usize::from(ground.next[here][step]);
            let points = (-plain[to] / PATIENCE).exp();
            Prospect {
                is_open: step == 0 || to != here,
                danger: dangers.at(1, to).min(1.0),
                points,
            }
        };
        let heading = heading(own, world.clock, self.hazards.beat);
        let routes = CAUTIONS
            .map(|caution| self.route(here, heading, &distances(caution), &dangers, caution));
        Some(Ways { prospects: std::array::from_fn(prospect), routes, is_aimed })
    }

    fn route(
        &self,
        mut cell: usize,
        heading: Pair,
        distances: &[f32],
        dangers: &Dangers,
        caution: f32,
    ) -> Route {
        let (mut steps, mut regrets) = (Vec::new(), Vec::<[f32; 5]>::new());
        for beat in 1..=TURN_BEATS + 1 {
            let (next, last) =
                (self.ground.next[cell].map(usize::from), *steps.last().unwrap_or(&heading));
            let costs: [f32; 5] = std::array::from_fn(|step| {
                let distance =
                    Some(distances[next[step]]).filter(|beats| beats.is_finite()).unwrap_or(0.0);
                let effort =
                    if step == 0 { 0.0 } else { EFFORT * (1.0 + f32::from(STEPS[step] != last)) };
                distance + caution * dangers.at(beat, next[step]) + effort
            });
            let best = (0..STEPS.len()).min_by(|a, b| costs[*a].total_cmp(&costs[*b])).unwrap_or(0);
            regrets.push(costs.map(|cost| cost - costs[best]));
            steps.push(STEPS[best]);
            cell = next[best];
        }
        // A lone step between two others only lines the player up with a corridor.
        let is_meant =
            |at: &usize| steps[*at] != [0; 2] && [steps[*at], [0; 2]].contains(&steps[at + 1]);
        let mut meant = (0..TURN_BEATS).filter(is_meant);
        let way = steps[meant.clone().next().filter(|_| steps[0] != [0; 2]).unwrap_or(0)];
        let turn = meant.find(|at| steps[*at] != heading);
        let urgency = turn.map_or(0.0, |at| regrets[at][step_of(heading)]);
        Route { way, turn: turn.map_or([0; 2], |at| steps[at]), regrets: regrets[0], urgency }
    }
}
