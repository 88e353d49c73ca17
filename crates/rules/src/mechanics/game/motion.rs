//! How each sort of motion moves its objects for one frame.

use rand::Rng;
use rand::seq::IteratorRandom;
use rand_chacha::ChaCha8Rng;

use super::terrain::Maze;
use super::{Body, Game, Setup};
use crate::mechanics::model::{
    AXES, CERTAIN, Entity, FINE, Motion, Pair, Side, Trigger, apart, minus,
};

/// How far beyond its range an object may get before the range itself stops it.
const OVERSHOOT: i32 = 6;
/// A roaming body goes this far after a turn, so that one junction gives it one choice.
const JUNCTION: i32 = 6 * FINE;

impl Game {
    pub(super) fn move_group(&mut self, setup: &Setup, at: usize) {
        let (entity, maze) = (&setup.mechanics.entities[at], setup.mazes[at].as_deref());
        let count = self.groups[at].bodies.len();
        for index in (0..count).filter(|_| !entity.exact) {
            let mut body = self.groups[at].bodies[index];
            body.age = body.age.saturating_add(1);
            body.committed -= i32::from(body.committed > 0);
            if body.committed == 0 {
                self.set_velocity(setup, entity, maze, &mut body, count as i32);
            }
            match maze {
                Some(maze) => body.go_through(maze),
                None => body.go(entity),
            }
            self.groups[at].bodies[index] = body;
        }
    }

    fn set_velocity(
        &mut self,
        setup: &Setup,
        entity: &Entity,
        maze: Option<&Maze>,
        body: &mut Body,
        count: i32,
    ) {
        let own = body.position();
        // From its centre to that of the nearest of another entity.
        let gap_to = |other: usize| {
            let size = setup.mechanics.entities[other].size;
            let nearest = self.groups[other]
                .bodies
                .iter()
                .map(Body::position)
                .min_by_key(|it| apart(*it, own))?;
            Some(AXES.map(|axis| minus(nearest, own)[axis] + (size[axis] - entity.size[axis]) / 2))
        };
        match (&entity.motion, maze) {
            (Motion::Straight | Motion::Dial, _) | (Motion::Roams { .. }, None) => {}
            (&Motion::Steered { speed, keeps_going }, _) => {
                body.steer(self.action.buttons.direction(), speed, keeps_going, maze);
            }
            (&Motion::Follows { other, speed }, _) => {
                let gap = gap_to(other).unwrap_or_default();
                body.velocity =
                    AXES.map(|axis| (gap[axis] * FINE).clamp(-speed[axis], speed[axis]));
            }
            (&Motion::Roams { speed, other, chance }, Some(maze)) => {
                let gap = gap_to(other);
                body.roam(maze, speed, gap, chance, &mut self.random);
            }
            (Motion::Marches(speeds), _) => {
                let step = speeds.iter().filter(|it| it[0] >= count).min().or(speeds.iter().max());
                let speed = step.map_or(0, |it| it[1]);
                body.velocity =
                    Side::of(body.velocity).map_or([0; 2], |way| way.velocity([speed; 2]));
            }
        }
    }
}

impl Body {
    /// Rules can lead where the play never went. Then the range stops a body, turns it back, or
    /// removes it if it never bounces and another can take its place.
    fn go(&mut self, entity: &Entity) {
        let is_free = matches!(entity.motion, Motion::Straight | Motion::Marches(_));
        let slack = if is_free { OVERSHOOT } else { 0 };
        for axis in AXES {
            let [least, most] = entity.range[axis];
            let wanted = self.place[axis].saturating_add(self.velocity[axis]);
            self.place[axis] = wanted.clamp((least - slack) * FINE, (most + slack + 1) * FINE - 1);
            if is_free && self.place[axis] != wanted {
                let is_replaced =
                    entity.rules.iter().any(|it| matches!(it.trigger, Trigger::Fewer { .. }));
                let bounces = entity.motion == Motion::Straight
                    && entity.rules.iter().any(|it| it.bounce() == Some(axis));
                self.gone |= is_replaced && !bounces;
                self.velocity[axis] *= -1;
            }
        }
    }

    fn go_through(&mut self, maze: &Maze) {
        for axis in AXES {
            let mut left = self.velocity[axis];
            while left != 0 {
                let (mut ahead, step) = (*self, left.clamp(-FINE, FINE));
                ahead.place[axis] += step;
                if !maze.is_free(ahead.position()) {
                    self.velocity[axis] = 0;
                    break;
                }
                (self.place, left) = (ahead.place, left - step);
            }
        }
    }

    fn steer(&mut self, stick: Pair, speed: Pair, keeps_going: bool, maze: Option<&Maze>) {
        let pushed = |side: &Side| stick[side.axis] == side.sign();
        if let Some(maze) = maze {
            // A turn comes before going straight on, so that a diagonal takes the next corner.
            let open =
                Side::ALL.into_iter().filter(pushed).filter(|it| maze.turns(self.position(), *it));
            let turn = open
                .min_by_key(|side| self.velocity[side.axis] != 0)
                .filter(|_| self.committed == 0);
            if let Some(side) = turn.filter(|side| Side::of(self.velocity) != Some(*side)) {
                self.turn(side, speed);
            } else if !keeps_going && stick == [0; 2] {
                self.velocity = [0; 2];
            }
        } else if !keeps_going || stick != [0; 2] {
            self.velocity = AXES.map(|axis| stick[axis] * speed[axis]);
        }
    }

    fn roam(
        &mut self,
        maze: &Maze,
        speed: Pair,
        gap: Option<Pair>,
        chance: i32,
        random: &mut ChaCha8Rng,
    ) {
        let (position, heading) = (self.position(), Side::of(self.velocity));
        let is_back = |side: &Side| heading.is_some_and(|it| it.axis == side.axis && it != *side);
        let ways =
            Side::ALL.into_iter().filter(|side| maze.turns(position, *side) && !is_back(side));
        if ways.clone().all(|side| Some(side) == heading) {
            return;
        }
        let way = match gap.filter(|_| random.random_range(0..CERTAIN) < chance) {
            Some(gap) => ways.max_by_key(|side| gap[side.axis] * side.sign()),
            None => ways.choose(random),
        };
        way.into_iter().for_each(|side| self.turn(side, speed));
    }

    fn turn(&mut self, side: Side, speed: Pair) {
        self.velocity = side.velocity(speed);
        self.committed = JUNCTION / speed[side.axis].max(FINE / 10);
    }
}
