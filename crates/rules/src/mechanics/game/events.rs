//! Fires the rules whose triggers begin to hold, and brings about their effects.

use std::mem::discriminant;
use std::sync::Arc;

use onlooker_scene::Buttons;
use rand::Rng;
use rand::seq::IteratorRandom;

use super::{Body, FURTHEST, Game, Setup, draw};
use crate::mechanics::model::{
    AXES, CERTAIN, Contact, Effect, FINE, MOST_OBJECTS, Motion, Odds, Pair, Rule, Side, Start,
    Trigger, minus, touch,
};

/// What a body has touched.
#[derive(Clone, Copy)]
enum Other {
    Nothing,
    Piece(usize),
    /// Its entity, and its place among that one's bodies.
    Body(usize, usize),
}

impl Game {
    pub(super) fn apply_rules(&mut self, setup: &Setup, at: usize) {
        let entity = &setup.mechanics.entities[at];
        for (number, rule) in entity.rules.iter().enumerate() {
            if let Trigger::Fewer { count, wait, fire } = rule.trigger {
                let group = &self.groups[at];
                let is_due = (group.bodies.len() as i32) < count && group.steady >= wait;
                if is_due && (!fire || self.action.buttons.contains(Buttons::FIRE)) {
                    self.fire(setup, at, None, rule, Other::Nothing, Contact::default());
                }
                continue;
            }
            let bit = 1 << number;
            for index in 0..self.groups[at].bodies.len() {
                let found = self.triggered(setup, at, index, &rule.trigger);
                let body = &mut self.groups[at].bodies[index];
                let Some((other, contact)) = found else {
                    body.active &= !bit;
                    continue;
                };
                if body.active & bit == 0 && !body.gone && contact.meets(&rule.conditions) {
                    // What only removes things may fire again at once, on the next of them.
                    let repeats = rule.trigger == Trigger::EachFrame
                        || rule.effects.contains(&Effect::Remove) && rule.bounce().is_none();
                    body.active |= if repeats { 0 } else { bit };
                    self.fire(setup, at, Some(index), rule, other, contact);
                }
            }
        }
    }

    fn triggered(
        &self,
        setup: &Setup,
        at: usize,
        index: usize,
        trigger: &Trigger,
    ) -> Option<(Other, Contact)> {
        let (entities, body) = (&setup.mechanics.entities, &self.groups[at].bodies[index]);
        let own = body.bounds(&entities[at]);
        let holds = |holds: bool| holds.then_some((Other::Nothing, own, 0));
        let (other, bounds, origin) = match *trigger {
            Trigger::Touches { ref others, margin } if others.is_empty() => {
                let overlap = |piece: &usize| {
                    setup.grid.bounds(*piece).intersection(own.grown(2)).map(|it| it.area())
                };
                let piece = setup.grid.touching(own, margin, &self.pieces).max_by_key(overlap)?;
                (Other::Piece(piece), setup.grid.bounds(piece), setup.grid.bounds(piece).top)
            }
            Trigger::Touches { ref others, margin } => others.iter().find_map(|&other| {
                let meets = |it: &(usize, &Body)| {
                    touch(own, it.1.bounds(&entities[other]), margin)
                        && !it.1.gone
                        && it.1.id != body.id
                };
                let (index, met) = self.groups[other].bodies.iter().enumerate().find(meets)?;
                Some((Other::Body(other, index), met.bounds(&entities[other]), met.origin))
            })?,
            Trigger::Reaches(side, limit) => holds(
                (body.position()[side.axis] - limit) * side.sign() >= 0
                    && (body.velocity[side.axis] * side.sign() > 0 || entities[at].exact),
            )?,
            Trigger::Age(age) => holds(body.age >= age)?,
            Trigger::EachFrame | Trigger::Fewer { .. } => holds(true)?,
        };
        let &Body { velocity, rebound, hits, .. } = body;
        Some((other, Contact { own, other: bounds, velocity, rebound, hits, origin }))
    }

    fn fire(
        &mut self,
        setup: &Setup,
        at: usize,
        index: Option<usize>,
        rule: &Rule,
        other: Other,
        contact: Contact,
    ) {
        if rule.chance < CERTAIN && self.random.random_range(0..CERTAIN) >= rule.chance {
            return;
        }
        let cases = rule
            .cases
            .iter()
            .filter(|case| contact.meets(&case.conditions))
            .map(|case| &case.effect);
        let stands =
            |effect: &&Effect| cases.clone().all(|it| discriminant(it) != discriminant(*effect));
        for effect in rule.effects.iter().filter(stands).chain(cases.clone()) {
            self.bring_about(setup, at, index, effect, other);
        }
        if let (Some(index), Other::Body(..)) = (index, other) {
            self.groups[at].bodies.get_mut(index).into_iter().for_each(|body| body.hits += 1);
        }
    }

    fn bring_about(
        &mut self,
        setup: &Setup,
        at: usize,
        index: Option<usize>,
        effect: &Effect,
        other: Other,
    ) {
        let entities = &setup.mechanics.entities;
        match (effect, other) {
            (Effect::Points(odds), _) => {
                let points = i64::from(*draw(odds, &mut self.random));
                self.scores[usize::from(points < 0)] += points.abs();
                self.outcome.points += points;
            }
            (Effect::LoseLife, _) => self.outcome.life_lost = true,
            (Effect::Remove, Other::Piece(piece)) => Arc::make_mut(&mut self.pieces)[piece] = false,
            (Effect::Remove, Other::Body(other, index)) => {
                self.groups[other].bodies[index].gone |= !entities[other].exact;
            }
            _ if entities[at].exact => {}
            (Effect::Appear { at: parent, aimed, ways }, _) => {
                self.appear(setup, at, *parent, *aimed, ways)
            }
            (Effect::Return, _) if self.groups[at].bodies.is_empty() => {
                self.place_at_start(setup, at)
            }
            _ => {
                let Some(index) = index else { return };
                let as_one =
                    matches!(entities[at].motion, Motion::Marches(_)) && *effect != Effect::Vanish;
                let bodies = &mut self.groups[at].bodies;
                for body in if as_one { &mut bodies[..] } else { &mut bodies[index..=index] } {
                    match *effect {
                        Effect::Vanish => body.gone = true,
                        Effect::Bounce(axis) => {
                            body.velocity[axis] *= -1;
                            body.rebound[axis] = matches!(other, Other::Piece(_));
                        }
                        Effect::Shift(by) => {
                            body.place = AXES.map(|axis| {
                                (body.place[axis] + by[axis] * FINE)
                                    .clamp(-FURTHEST * FINE, FURTHEST * FINE)
                            })
                        }
                        Effect::Heads(side) => {
                            body.velocity[side.axis] = body.velocity[side.axis].abs() * side.sign()
                        }
                        Effect::Speed(ref odds) => {
                            let speed = draw(odds, &mut self.random);
                            body.velocity =
                                AXES.map(|axis| speed[axis] * (body.velocity[axis].signum() | 1));
                        }
                        Effect::Velocity(ref odds) => body.velocity = *draw(odds, &mut self.random),
                        Effect::Push(velocity, frames) => {
                            (body.velocity, body.committed) = (velocity, frames + 1)
                        }
                        _ => {}
                    }
                }
            }
        }
    }

    /// Of several parents it takes one with none of its own kind in the new object's way.
    fn appear(
        &mut self,
        setup: &Setup,
        at: usize,
        parent: Option<usize>,
        aimed: i32,
        ways: &Odds<[Pair; 2]>,
    ) {
        let [mut position, velocity] = *draw(ways, &mut self.random);
        if let Some(parent) = parent {
            let (bodies, size) =
                (&self.groups[parent].bodies, setup.mechanics.entities[parent].size);
            let is_in_front = |from: &Pair| {
                let Some(way) = Side::of(velocity) else { return true };
                bodies.iter().map(Body::position).all(|it| {
                    (it[1 - way.axis] - from[1 - way.axis]).abs() >= size[1 - way.axis]
                        || (it[way.axis] - from[way.axis]) * way.sign() <= 0
                })
            };
            let fronts = bodies.iter().map(Body::position).filter(is_in_front);
            let mut players =
                setup.mechanics.entities.iter().zip(&self.groups).filter(|it| it.0.is_player());
            let target = players.find_map(|it| it.1.bodies.first()).zip(Side::of(velocity));
            let from = match target.filter(|_| self.random.random_range(0..CERTAIN) < aimed) {
                Some((target, way)) => {
                    fronts.min_by_key(|it| minus(*it, target.position())[1 - way.axis].abs())
                }
                None => fronts.choose(&mut self.random),
            };
            let Some(from) = from else { return };
            position = AXES.map(|axis| from[axis] + position[axis]);
        }
        if self.groups[at].bodies.len() < MOST_OBJECTS {
            self.add(
                setup,
                at,
                Start { position, velocity, symbol: setup.mechanics.entities[at].symbol },
            );
        }
    }
}
