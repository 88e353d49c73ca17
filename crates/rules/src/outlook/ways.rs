//! What each way would lead to, and the best route: down a Dijkstra map of the rewards, and round
//! the dangers.

use super::flights::Flights;
use super::ground::{Ground, STEPS};
use super::hazards::{Dangers, Hazards};
use super::rewards::{PATIENCE, Rewards};
use super::{Outlook, heading};
use crate::game::{Setup, World};
use crate::language::{AXES, Pair};
use crate::touches::Touches;

const BEAT_SECONDS: f64 = 0.1;
/// The beats of a detour that a certain hit is worth, on the bold route and on the wary one.
const CAUTIONS: [f32; 2] = [Outlook::BOLD, 40.0];
/// The shares of that which it costs to cross a cell in danger, and to end in one.
const CROSSING: f32 = 0.3;
const ENDING: f32 = 0.6;
/// Where danger adds so many beats to the way to any reward, a safe place will do.
const GIVING_UP: f32 = 40.0;
/// A route's next turn lies within so many beats.
const TURN_BEATS: usize = 4;
/// The least beats that a turn counts as gaining, and the most that any push counts for when bold.
const STAKES: [f32; 2] = [2.0, 4.0];
/// Of equal steps, staying is kept, and then going on.
const EFFORT: f32 = 0.01;

/// How the player gets about.
#[derive(Debug, Clone, Copy)]
pub struct Gait {
    /// Pixels a frame along each axis.
    pub speeds: [f64; 2],
    /// Whether it keeps off the scenery, even if no rule says that it must.
    pub shuns_walls: bool,
}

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
    /// The most that either counts for.
    stake: f32,
}

impl Route {
    /// What a push is worth beside others, in beats. One who `coasts` pushes only for a turn, and early.
    pub fn advantage(&self, push: Pair, coasts: bool) -> f32 {
        match push {
            [x, y] if x != 0 && y != 0 => {
                self.advantage([x, 0], coasts).midpoint(self.advantage([0, y], coasts))
            }
            [0, 0] if coasts => 0.0,
            _ if coasts && push == self.turn => self.urgency.max(STAKES[0]).min(self.stake),
            _ => -self.regrets[step_of(push)].min(self.stake),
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
    /// A bold one, a wary one, and that of the player's own caution.
    pub routes: [Route; 3],
    /// From 0 to 1: the risk of standing where the player is.
    pub exposure: f32,
    /// Whether a shot would now hit something that pays. Absent where the rules know of no such shot.
    pub is_aimed: Option<bool>,
}

pub(super) struct Pathfinder {
    ground: Ground,
    hazards: Hazards,
    rewards: Rewards,
    shuns_walls: bool,
}

impl Pathfinder {
    pub fn new(setup: &Setup, frame_rate: f64, gait: Gait) -> Option<Self> {
        let touches = Touches::of(setup)?;
        let beat = ((BEAT_SECONDS * frame_rate).round() as usize).clamp(1, 24);
        let ground =
            Ground::new(&touches, gait.speeds.map(|speed| speed * beat as f64), gait.shuns_walls)?;
        let hazards = Hazards { player: touches.player, beat, characters: touches.hazards() };
        Some(Self {
            rewards: Rewards::new(&touches, &ground),
            hazards,
            ground,
            shuns_walls: gait.shuns_walls,
        })
    }

    /// The frames for which its answer holds.
    pub fn period(&self) -> usize {
        self.hazards.beat.div_ceil(2)
    }

    pub fn ways(
        &self,
        setup: &Setup,
        world: &World,
        flights: &mut Flights,
        caution: f32,
    ) -> Option<Ways> {
        let (ground, own) = (&self.ground, world.crowds[self.hazards.player].bodies.first()?);
        let (here, dangers) =
            (ground.cell(own.position), self.hazards.dangers(ground, setup, world, flights));
        let (goals, is_aimed) = self.rewards.goals(ground, setup, world, flights, own.position);
        let distances = |caution: f32, refuge: f32| {
            let ends = goals
                .iter()
                .zip(&dangers.standing)
                .map(|(beats, risk)| beats.min(refuge) + ENDING * caution * risk);
            let mut distances = Vec::from_iter(ends);
            ground.spread(&mut distances, |cell| 1.0 + CROSSING * caution * dangers.standing[cell]);
            distances
        };
        let plain = distances(0.0, f32::INFINITY);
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
        let route = |caution| {
            self.route(
                here,
                heading,
                &distances(caution, plain[here] + GIVING_UP),
                &dangers,
                caution,
            )
        };
        let route = |caution| self.round_corner(route(caution), setup, own.position);
        let [bold, wary] = CAUTIONS.map(route);
        let routes = [bold, wary, if caution == Outlook::BOLD { bold } else { route(caution) }];
        Some(Ways {
            prospects: std::array::from_fn(prospect),
            routes,
            exposure: dangers.standing[here],
            is_aimed,
        })
    }

    /// A cell is open if any of it is, so the player may first have to line up with the next.
    fn round_corner(&self, mut route: Route, setup: &Setup, own: Pair) -> Route {
        let (here, ahead) = (self.ground.cell(own), AXES.map(|axis| own[axis] + route.way[axis]));
        let is_blocked = |touches: Touches| !touches.is_free(ahead, self.shuns_walls);
        if route.way != [0; 2] && Touches::of(setup).is_some_and(is_blocked) {
            let first = route.regrets.iter().position(|regret| *regret == 0.0).unwrap_or(0);
            let to = self.ground.places[usize::from(self.ground.next[here][first])];
            let aside =
                AXES.map(|axis| (to[axis] - own[axis]).signum() * i32::from(route.way[axis] == 0));
            if aside != [0; 2] {
                (route.way, route.regrets[step_of(aside)]) = (aside, 0.0);
            }
        }
        route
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
        let stake = STAKES[1] * (caution / Outlook::BOLD).max(1.0).sqrt();
        Route {
            stake,
            way,
            turn: turn.map_or([0; 2], |at| steps[at]),
            regrets: regrets[0],
            urgency,
        }
    }
}
