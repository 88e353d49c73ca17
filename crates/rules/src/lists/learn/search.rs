//! Beam search for the conditions of one rule, as in CN2: those that fix the most errors for their
//! length.

use super::bits::Bits;
use super::split::{Counts, Splitter};
use crate::lists::rule::{Condition, Values};
use crate::lists::term::Term;

const MOST_CONDITIONS: usize = 6;
const BEAM: usize = 2;
/// How many of the conditions that look best on a sample are tried on all the rows.
const CHECKED: usize = 5;

/// Conditions, each with the rows on which it holds.
#[derive(Debug, Clone, Default)]
pub(super) struct Clause(pub Vec<(Condition, Bits)>);

impl Clause {
    pub fn cover(&self, rows: &Bits) -> Bits {
        self.0.iter().fold(rows.clone(), |rows, (_, holding)| rows.and(holding))
    }

    fn with(&self, condition: Condition, holding: Bits) -> Self {
        let mut longer = self.clone();
        longer.0.push((condition, holding));
        longer
    }

    /// Its length, counted in the mistakes that it must fix to be worth having.
    pub fn cost(&self) -> f32 {
        let cost = |(at, (condition, _)): (usize, &(Condition, Bits))| {
            cost(&self.0[..at], condition.term, condition.values.named())
        };
        self.0.iter().enumerate().map(cost).sum()
    }

    /// The conditions, as one would say them: with two bounds on one term joined, and no "at most 0" of
    /// something that cannot be less.
    pub fn conditions(&self) -> Vec<Condition> {
        let mut joined: Vec<Condition> = Vec::new();
        for (new, _) in &self.0 {
            let earlier =
                joined.iter_mut().find(|old| old.term == new.term && !old.negated && !new.negated);
            match (earlier.map(|old| &mut old.values), new.values) {
                (Some(Values::Range(low, high)), Values::Range(least, most)) => {
                    (*low, *high) = (least.max(*low), most.min(*high))
                }
                _ => joined.push(*new),
            }
        }
        for condition in joined.iter_mut().filter(|it| it.term.is_count() && !it.negated) {
            match condition.values {
                Values::Range(i16::MIN, 0) => condition.values = Values::Range(0, 0),
                Values::Range(1, i16::MAX) => {
                    (condition.values, condition.negated) = (Values::Range(0, 0), true)
                }
                _ => {}
            }
        }
        joined.sort_by_key(|condition| condition.term);
        joined
    }
}

/// The length of one condition that names so many single values.
fn cost(earlier: &[(Condition, Bits)], term: Term, named: u32) -> f32 {
    let repeated = earlier.iter().any(|(condition, _)| condition.term == term);
    let naming = if repeated { 0.0 } else { 0.1 + 1.8 * term.complexity() };
    0.7 + naming + named as f32 * (0.05 + 0.3 * term.complexity())
}

/// The rows that a rule would fix if it covered them, and those that it would break.
pub(super) struct Search<'a> {
    pub splitter: &'a Splitter<'a>,
    pub fixes: Bits,
    pub breaks: Bits,
    /// The steps that one unit of cost is worth.
    pub price: f32,
}

impl Search<'_> {
    pub fn gain(&self, clause: &Clause) -> f32 {
        let weigh = |rows| self.splitter.sample.weigh(&clause.cover(rows));
        weigh(&self.fixes) - weigh(&self.breaks) - self.price * clause.cost()
    }

    /// Adds conditions one by one, keeping what is fixed high while the share broken falls.
    pub fn grow(&self, counts: &mut Counts) -> Clause {
        let mut best = (self.gain(&Clause::default()), Clause::default());
        let mut beam = vec![Clause::default()];
        let promise = |fixed: f32, broken: f32, cost: f32| {
            (fixed - self.price * cost).max(0.01 * fixed) * fixed / (fixed + broken + 1e-3)
        };
        for _ in 0..MOST_CONDITIONS {
            let mut longer = Vec::new();
            for clause in &beam {
                for (next, [fixed, broken]) in self.extensions(counts, clause, promise) {
                    let cost = next.cost();
                    if fixed - broken - self.price * cost > best.0 {
                        best = (fixed - broken - self.price * cost, next.clone());
                    }
                    longer.push((promise(fixed, broken, cost), [fixed, broken], next));
                }
            }
            longer.retain(|(_, [fixed, broken], next)| {
                *broken > 0.0 && fixed - self.price * (next.cost() + 0.3) > best.0.max(0.0)
            });
            longer.sort_by(|a, b| b.0.total_cmp(&a.0));
            longer.dedup_by_key(|next| next.1);
            beam = longer.into_iter().take(BEAM).map(|next| next.2).collect();
        }
        best.1
    }

    /// Drops, replaces and adds conditions while that gains.
    pub fn polish(&self, counts: &mut Counts, mut clause: Clause) -> Clause {
        let mut gain = self.gain(&clause);
        let net = |fixed: f32, broken: f32, cost: f32| fixed - broken - self.price * cost;
        for _ in 0..3 {
            let before = gain;
            for at in (0..=clause.0.len()).rev() {
                let mut rest = clause.clone();
                if at < rest.0.len() {
                    rest.0.remove(at);
                } else if rest.0.len() >= MOST_CONDITIONS {
                    continue;
                }
                let others = self.extensions(counts, &rest, net).into_iter();
                let others =
                    others.map(|(next, [fixed, broken])| (net(fixed, broken, next.cost()), next));
                for (tried, other) in [(self.gain(&rest), rest)].into_iter().chain(others) {
                    if tried > gain + 1e-3 {
                        (gain, clause) = (tried, other);
                    }
                }
            }
            if gain <= before {
                break;
            }
        }
        clause
    }

    /// Some good clauses of one more condition, with what each fixes and breaks.
    fn extensions(
        &self,
        counts: &mut Counts,
        clause: &Clause,
        merit: impl Fn(f32, f32, f32) -> f32,
    ) -> Vec<(Clause, [f32; 2])> {
        let sets = [clause.cover(&self.fixes), clause.cover(&self.breaks)];
        if sets.iter().any(|set| set.rows().next().is_none()) {
            return Vec::new();
        }
        let (sample, spent) = (self.splitter.sample, clause.cost());
        let cost = |term, named| spent + cost(&clause.0, term, named);
        let found = self.splitter.best(counts, [&sets[0], &sets[1]], CHECKED, cost, merit);
        let check = |condition| {
            let holding = sample.holding(&condition);
            let weights = [0, 1].map(|side| sample.weigh_in(&sets[side], &holding));
            (clause.with(condition, holding), weights)
        };
        found.into_iter().map(check).collect()
    }
}
