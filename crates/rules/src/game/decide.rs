//! What one object's rules decide: by the draw, or at their likeliest.

use super::setup::{Clause, Script};
use super::view::View;
use super::world::Luck;
use crate::language::{Amount, Aspect, Axis, CERTAIN, Common, FINE, Side, Term, pixel};
use crate::play::scramble;

/// A plan counts on what a touch does once in so many times.
pub(crate) const TOUCH_DOUBT: i32 = 8;

impl<'a> View<'a> {
    pub fn script(&self) -> &'a Script {
        &self.setup.scripts[self.character]
    }

    /// Notes which triggers hold, of those of motion or of the rest.
    pub fn pull_triggers(&mut self, of_motion: bool) {
        for (at, (trigger, is_of_motion)) in self.script().triggers.iter().enumerate() {
            if *is_of_motion == of_motion {
                self.plan.held = self.plan.held & !(1 << at) | u64::from(self.meets(trigger)) << at;
            }
        }
    }

    #[inline]
    pub fn applies(&self, clause: &Clause) -> bool {
        let begun = self.plan.held & !self.body.held;
        (clause.trigger == 0 || clause.trigger & begun != 0) && self.meets(&clause.rule.conditions)
    }

    pub fn amount(&self, amount: &Amount) -> i32 {
        amount.value(amount.term.map_or(0, |term| self.value(term)))
    }

    /// A number below `limit`, which is the same for the same object, frame and salt.
    pub fn draw(&self, seed: u64, salt: u64, limit: u64) -> u64 {
        self.draw_for(self.body.id, seed, salt, limit)
    }

    fn draw_for(&self, id: u32, seed: u64, salt: u64, limit: u64) -> u64 {
        let who = (self.character as u64) << 56 ^ u64::from(id) << 24;
        let number = scramble(scramble(seed ^ who ^ self.world.draws) ^ salt);
        ((number >> 32) * limit) >> 32
    }

    /// The rule that decides a question, and what it says in thousandths.
    #[inline]
    pub fn decide(&self, aspect: Aspect) -> Option<(&'a Clause, i32)> {
        let list = &self.script().lists[aspect.index()];
        if list.is_empty() {
            return None;
        }
        let Luck::Seed(seed) = self.world.luck else { return self.likeliest(list, aspect) };
        let draw = |salt, limit| {
            let is_shared = self.known().is_in_step && matches!(aspect, Aspect::Move(_));
            self.draw_for(if is_shared { 0 } else { self.body.id }, seed, salt, limit)
        };
        let wins = |clause: &&Clause| {
            let chance = clause.rule.chance;
            (chance == CERTAIN || draw(clause.chance_salt, CERTAIN as u64) < chance as u64)
                && self.applies(clause)
        };
        let clause = list.iter().find(wins)?;
        let odds = &clause.rule.odds;
        let total = odds.iter().map(|(weight, _)| *weight as u64).sum();
        let mut left = if odds.len() > 1 { draw(clause.odds_salt, total) as i64 } else { 0 };
        let passes = |(weight, _): &&(i32, Amount)| {
            left -= i64::from(*weight);
            left < 0
        };
        let (_, amount) = odds.iter().find(passes).unwrap_or(&odds[0]);
        Some(match amount.term {
            Some(Term::Common(Common::Dice)) => {
                let dice = draw(aspect.index() as u64, FINE as u64);
                (clause, pixel(amount.value(dice as i32)) * FINE)
            }
            _ => (clause, self.amount(amount)),
        })
    }

    fn likeliest(&self, list: &'a [Clause], aspect: Aspect) -> Option<(&'a Clause, i32)> {
        let (mut left, mut best) = (1.0, (0.0, None));
        for clause in list.iter().filter(|clause| self.applies(clause)) {
            if left * clause.chance > best.0 {
                best = (left * clause.chance, Some(clause));
            }
            left *= 1.0 - clause.chance;
            if left <= best.0 {
                break;
            }
        }
        // A plan had better count on a shot that comes late than on none, and on what a touch may do.
        let doubt = |clause: &Clause| match self.world.luck {
            Luck::Expected if aspect == Aspect::Appear => 4.0,
            Luck::Expected if clause.is_of_touch => TOUCH_DOUBT as f32,
            _ => 1.0,
        };
        let clause = best.1.filter(|clause| best.0 * doubt(clause) >= left)?;
        // A push that is often answered will be answered soon.
        let said = |at: usize| self.amount(&clause.rule.odds[at].1);
        let steered = clause.steered.filter(|_| self.world.luck == Luck::Expected).map(said);
        Some((clause, steered.filter(|by| *by != 0).unwrap_or_else(|| said(clause.likeliest))))
    }

    /// What its rules say, or else what happens by default.
    #[inline]
    pub fn answer(&self, aspect: Aspect) -> i32 {
        self.decide(aspect).map_or_else(|| self.amount(&aspect.otherwise()), |(_, said)| said)
    }

    /// The mean of what its rules say, in whole numbers. Their amounts must be constants.
    pub fn mean(&self, aspect: Aspect) -> f32 {
        let (list, mut left, mut mean) = (&self.script().lists[aspect.index()], 1.0, 0.0);
        for clause in list.iter().filter(|clause| self.applies(clause)) {
            mean += left * clause.chance * clause.mean;
            left *= 1.0 - clause.chance;
        }
        mean
    }

    /// A velocity, cut short where a wall or an end of its range would stop it.
    pub fn checked(&self, axis: Axis, velocity: i32) -> i32 {
        let known = self.known();
        if velocity == 0 || !known.is_confined && known.margins.is_none() && !known.lands {
            return velocity;
        }
        let side = Side { axis, onward: velocity > 0 };
        let by = pixel(self.body.place[axis] + velocity) - self.body.position[axis];
        let limit = self.limit(side);
        if by.abs() > limit || limit == 0 { limit * side.sign() * FINE } else { velocity }
    }

    pub fn plan_motion(&mut self) {
        self.pull_triggers(true);
        let said = |view: &Self, aspect| view.decide(aspect).map_or(0, |(_, said)| said);
        for axis in self.script().axes {
            let velocity = self.checked(axis, said(self, Aspect::Move(axis)));
            self.plan.velocity[axis] = velocity;
            self.plan.place[axis] = self.body.place[axis] + velocity;
        }
        for axis in self.script().axes {
            self.plan.place[axis] += said(self, Aspect::Jump(axis));
            self.plan.rounds[axis] = said(self, Aspect::Rounding(axis)) != 0;
        }
    }
}
