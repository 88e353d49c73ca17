//! Beam search for the conditions of one rule, as in CN2: those that save the most nats for their
//! length. Every term and threshold is charged.

use super::sample::Sample;
use super::split;
use super::vocabulary::{Standing, complexity, standing};
use crate::language::{Aspect, Condition, Term, Values, Whom};

const MOST_CONDITIONS: usize = 5;
/// How many of the conditions that look best on a sample are tried on all the rows.
const CHECKED: usize = 4;
/// What a condition costs in nats: the choice of a term and a threshold, and more if it is far-fetched.
const CONDITION_PRICE: [f32; 2] = [4.5, 6.0];
/// And one that is only pointed at, since a rule of a touch has it already.
const SHARED_PRICE: f32 = 1.0;

/// Each nat of a rule's length also takes this share of what it saves. With much play a far-fetched
/// rule would otherwise win by a hair.
pub(super) const LEVY: f32 = 0.008;

/// The natural logarithm, to five digits. It is quick, and the same on every machine.
#[inline]
pub(super) fn ln(number: f32) -> f32 {
    const ROOT_HALF: u32 = 0x3f35_04f3;
    let shifted = number.max(1e-30).to_bits().wrapping_sub(ROOT_HALF);
    let mantissa = f32::from_bits((shifted & 0x007f_ffff) + ROOT_HALF);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    (shifted as i32 >> 23) as f32 * std::f32::consts::LN_2
        + 2.0 * ratio * (1.0 + square * (1.0 / 3.0 + square / 5.0))
}

/// A row that a rule would tell better. Rows of one `cause` stand together, and any of them will do.
#[derive(Clone, Copy)]
pub(super) struct Fix {
    pub row: u32,
    pub cause: u32,
    /// How much of it is not yet accounted for, and its surprise.
    pub share: f32,
    pub surprise: f32,
}

/// What a rule stands to gain and to lose on the rows that it covers.
#[derive(Clone, Default)]
pub(super) struct Stakes {
    pub fixes: Vec<Fix>,
    /// The rows that it would tell worse, each with its weight.
    pub breaks: Vec<(u32, f32)>,
    /// The weight of such rows that any rule is taken to have, beyond those seen.
    pub unseen: f32,
    /// The chance of a fix by luck, which is no longer spent on the rows that the rule takes over.
    pub luck: f32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pub causes: f32,
    pub surprise: f32,
    pub rows: f32,
    pub breaks: f32,
}

impl Totals {
    /// The nats that a rule saves, at the chance that suits it best.
    #[inline]
    pub fn gain(self, unseen: f32, luck: f32) -> f32 {
        let (rows, breaks) = (self.rows.max(1e-6), self.breaks.max(0.0) + unseen);
        let all = rows + breaks;
        self.surprise
            + self.causes
                * (ln(rows / all) + breaks / rows * ln(breaks / all) + (luck * all / rows).min(1.0))
    }
}

impl Stakes {
    pub fn causes(&self) -> impl Iterator<Item = &[Fix]> {
        self.fixes.chunk_by(|a, b| a.cause == b.cause)
    }

    pub fn totals(&self) -> Totals {
        let mut totals =
            Totals { breaks: self.breaks.iter().map(|row| row.1).sum(), ..Totals::default() };
        for rows in self.causes() {
            totals.causes += rows[0].share;
            totals.surprise += rows[0].surprise;
            totals.rows += rows[0].share * rows.len() as f32;
        }
        totals
    }

    pub fn gain(&self) -> f32 {
        self.totals().gain(self.unseen, self.luck)
    }

    /// Those of the rows on which some conditions hold.
    pub fn within(&self, sample: &Sample, conditions: &[Condition]) -> Self {
        let keep = |stakes: &Self, condition: &Condition| Self {
            fixes: meeting(sample, condition, &stakes.fixes, |fix| fix.row),
            breaks: meeting(sample, condition, &stakes.breaks, |row| row.0),
            ..*stakes
        };
        let Some((first, rest)) = conditions.split_first() else { return self.clone() };
        rest.iter().fold(keep(self, first), |stakes, condition| keep(&stakes, condition))
    }
}

/// The items on whose rows a condition holds.
pub(super) fn meeting<T: Copy>(
    sample: &Sample,
    condition: &Condition,
    items: &[T],
    row: impl Fn(&T) -> u32,
) -> Vec<T> {
    let (Some(values), Values::Range(low, high)) =
        (sample.column(condition.term), condition.values)
    else {
        return Vec::new();
    };
    // Each is written, and kept by moving on, so that no branch has to be guessed.
    let (mut kept, mut count) = (items.to_vec(), 0);
    for item in items {
        let value = i32::from(values[row(item) as usize]);
        kept[count] = *item;
        count += usize::from(((low <= value) & (value <= high)) != condition.negated);
    }
    kept.truncate(count);
    kept
}

fn price(earlier: &[Condition], term: Term) -> f32 {
    match earlier.iter().any(|condition| condition.term == term) {
        true => CONDITION_PRICE[0] * 0.7,
        false => CONDITION_PRICE[0] + CONDITION_PRICE[1] * complexity(term),
    }
}

/// The conditions as one would say them, with two bounds on one term joined.
pub(super) fn tidy(conditions: &[Condition]) -> Vec<Condition> {
    let mut joined: Vec<Condition> = Vec::new();
    for new in conditions {
        let earlier =
            joined.iter_mut().find(|old| old.term == new.term && !old.negated && !new.negated);
        match (earlier.map(|old| &mut old.values), new.values) {
            (Some(Values::Range(low, high)), Values::Range(least, most)) => {
                (*low, *high) = (least.max(*low), most.min(*high))
            }
            _ => joined.push(*new),
        }
    }
    // Terms of other objects take longest to look up, and the first condition that fails spares the rest.
    joined.sort_by_key(|condition| (condition.term.whom(), condition.term));
    joined
}

pub(super) struct Search<'a> {
    sample: &'a Sample,
    aspect: Aspect,
    /// How many nats of the data one nat of length is worth.
    pub price: f32,
    /// The conditions of the list's rules of touches.
    pub stated: Vec<Vec<Condition>>,
}

impl<'a> Search<'a> {
    pub fn new(sample: &'a Sample, aspect: Aspect, price: f32) -> Self {
        Self { sample, aspect, price, stated: Vec::new() }
    }

    /// The length of some conditions, in nats. A case of a stated rule pays only for what it adds.
    pub fn length(&self, conditions: &[Condition]) -> f32 {
        let is_parent = |own: &&Vec<Condition>| {
            own.len() < conditions.len() && own.iter().all(|one| conditions.contains(one))
        };
        let parent = self.stated.iter().filter(is_parent).max_by_key(|own| own.len());
        let each = conditions.iter().enumerate().map(|(at, one)| {
            let is_shared = parent.is_some_and(|parent| parent.contains(one));
            if is_shared { SHARED_PRICE } else { price(&conditions[..at], one.term) }
        });
        each.sum()
    }

    /// Whether a rule of some conditions may read a term.
    pub fn allows(&self, conditions: &[Condition], term: Term) -> bool {
        let touches = |whom: Whom| {
            let mut contacts = conditions.iter().filter_map(Condition::contact);
            contacts.any(|(other, _)| other == whom)
        };
        match standing(term, self.aspect, self.sample) {
            Standing::AtTouch => term.whom().is_some_and(touches),
            standing => standing == Standing::Free,
        }
    }

    /// What some conditions save on the rows that they cover, less what they cost.
    fn merit(&self, covered: &Stakes, conditions: &[Condition]) -> f32 {
        let (gain, length) = (covered.gain(), self.length(conditions));
        match conditions.iter().all(|condition| self.allows(conditions, condition.term)) {
            true => gain - (self.price + LEVY * gain.max(0.0)) * length,
            false => f32::MIN,
        }
    }

    /// Adds conditions one by one to the `first`, and gives the best that it came by.
    pub fn grow(&self, stakes: &Stakes, first: &[Condition]) -> (f32, Vec<Condition>) {
        let start = stakes.within(self.sample, first);
        let mut best = (self.merit(&start, first), first.to_vec());
        let mut beam = vec![(first.to_vec(), start)];
        for depth in first.len()..MOST_CONDITIONS {
            let mut longer = Vec::from_iter(
                beam.iter().flat_map(|(conditions, stakes)| self.extensions(stakes, conditions)),
            );
            longer.sort_by(|a, b| b.0.total_cmp(&a.0));
            longer.dedup_by(|a, b| {
                (a.2.fixes.len(), a.2.breaks.len()) == (b.2.fixes.len(), b.2.breaks.len())
            });
            let has_gained = longer.first().is_some_and(|next| next.0 > best.0);
            if has_gained {
                best = (longer[0].0, longer[0].1.clone());
            }
            // No condition can save more than all the surprise that is left.
            let may_gain = |(_, conditions, stakes): &(f32, Vec<Condition>, Stakes)| {
                stakes.totals().surprise
                    - self.price * (self.length(conditions) + CONDITION_PRICE[0])
                    > best.0.max(0.0)
            };
            let width = if has_gained || depth == first.len() {
                1 + usize::from(self.sample.is_favoured || depth == 0)
            } else {
                0
            };
            beam = longer
                .into_iter()
                .filter(may_gain)
                .take(width)
                .map(|(_, conditions, stakes)| (conditions, stakes))
                .collect();
        }
        best
    }

    /// Drops, replaces and adds conditions where that gains.
    pub fn polish(&self, stakes: &Stakes, mut conditions: Vec<Condition>) -> (f32, Vec<Condition>) {
        let mut gain = self.merit(&stakes.within(self.sample, &conditions), &conditions);
        for at in (0..(conditions.len() + 1).min(MOST_CONDITIONS)).rev() {
            let mut rest = conditions.clone();
            rest.drain(at.min(rest.len())..(at + 1).min(rest.len()));
            let within = stakes.within(self.sample, &rest);
            let others = self
                .extensions(&within, &rest)
                .into_iter()
                .map(|(gain, conditions, _)| (gain, conditions));
            for (tried, other) in
                [(self.merit(&within, &rest), rest.clone())].into_iter().chain(others)
            {
                if tried > gain + 1e-2 {
                    (gain, conditions) = (tried, other);
                }
            }
        }
        (gain, conditions)
    }

    /// Some good clauses of one more condition, each with its net gain and what it covers.
    fn extensions(
        &self,
        stakes: &Stakes,
        conditions: &[Condition],
    ) -> Vec<(f32, Vec<Condition>, Stakes)> {
        if stakes.fixes.is_empty() || stakes.breaks.is_empty() {
            return Vec::new();
        }
        let terms = self
            .sample
            .terms
            .iter()
            .enumerate()
            .filter(|(_, term)| self.allows(conditions, **term));
        let lengths =
            Vec::from_iter(terms.map(|(column, term)| (column, price(conditions, *term))));
        let found = split::best(self.sample, stakes, &lengths, self.price, CHECKED);
        let check = |(_, condition)| {
            let (longer, within) =
                ([conditions, &[condition]].concat(), stakes.within(self.sample, &[condition]));
            (self.merit(&within, &longer), longer, within)
        };
        found.into_iter().map(check).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_logarithm_is_near_the_plain_one() {
        for number in (-60..60).map(|power| 1.37f32.powi(power)).chain([0.9999, 1.0, 1.0001]) {
            assert!((ln(number) - number.ln()).abs() <= 2e-5 * number.ln().abs(), "{number}");
        }
    }
}
