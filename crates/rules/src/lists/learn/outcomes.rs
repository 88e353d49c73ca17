//! The outcomes that are worth trying: forms that suit any game, fitted to the mistakes at hand.

use std::collections::BTreeMap;

use super::bits::Bits;
use super::sample::Sample;
use crate::lists::rule::{Amount, Aspect, narrow};
use crate::lists::term::{Control, Feature, Relation, Term};

/// How many mistakes vote on an outcome's constant.
const VOTERS: usize = 1500;
/// Outcomes may refer to this many other kinds, the nearest first.
const NEIGHBOURS: usize = 4;

/// One aspect of one kind, to be learned.
pub(super) struct Question<'a> {
    pub sample: &'a Sample,
    pub aspect: Aspect,
    /// The rows on which it arises.
    pub rows: Bits,
    answers: Vec<i16>,
}

impl<'a> Question<'a> {
    pub fn new(sample: &'a Sample, aspect: Aspect) -> Self {
        Self {
            sample,
            aspect,
            rows: Bits::from_fn(sample.len(), |row| sample.truths[row].says(aspect).is_some()),
            answers: sample.truths.iter().map(|truth| truth.says(aspect).unwrap_or(0)).collect(),
        }
    }

    /// What an amount says on each row.
    pub fn values(&self, amount: &Amount) -> Vec<i16> {
        match amount.term.and_then(|term| self.sample.column(term)) {
            Some(terms) => terms.iter().map(|term| amount.value(*term)).collect(),
            None => vec![amount.value(0); self.answers.len()],
        }
    }

    /// The rows that an amount gets right.
    pub fn right(&self, amount: &Amount) -> Bits {
        let mut misses = self.values(amount);
        misses.iter_mut().zip(&self.answers).for_each(|(value, answer)| *value ^= answer);
        Bits::within(&misses, [0, 0], false).and(&self.rows)
    }

    /// Amounts that would put some of the `wrong` rows right.
    pub fn outcomes(&self, wrong: &Bits) -> Vec<Amount> {
        let step = wrong.count().div_ceil(VOTERS).max(1);
        let voters = Vec::from_iter(wrong.rows().step_by(step));
        let mut amounts = vec![self.aspect.otherwise()];
        for (form, fits) in self.forms() {
            let terms = form.term.map(|term| self.sample.column(term));
            if terms == Some(None) {
                continue;
            }
            if form.term.is_some() && form.term != Some(Term::Mine(Feature::Position(0))) {
                amounts.extend((form.over == 1).then_some(form));
            }
            let mut votes = BTreeMap::<i32, usize>::new();
            for row in voters.iter().filter(|_| fits > 0) {
                let (answer, over) = (i32::from(self.answers[*row]), i32::from(form.over));
                let term = terms.flatten().map_or(0, |terms| i32::from(terms[*row]));
                let least = answer * over - i32::from(form.times) * term;
                (least..least + over).for_each(|plus| *votes.entry(plus).or_default() += 1);
            }
            let mut votes = Vec::from_iter(votes.into_iter().filter(|(_, votes)| *votes >= 2));
            votes.sort_by_key(|(plus, votes)| (std::cmp::Reverse(*votes), plus.abs()));
            amounts.extend(
                votes.iter().take(fits).map(|(plus, _)| Amount { plus: narrow(*plus), ..form }),
            );
        }
        amounts
    }

    /// Each form of outcome, with how many constants to fit to it.
    fn forms(&self) -> Vec<(Amount, usize)> {
        let mine = |own| Amount::of(Term::Mine(own));
        let mut others = Vec::from_iter(self.sample.terms.iter().filter_map(|term| match term {
            Term::Between(kind, _) => Some(*kind),
            _ => None,
        }));
        others.dedup();
        others.truncate(NEIGHBOURS);
        let mut forms = vec![(Amount::constant(0), 12)];
        match self.aspect {
            Aspect::Rounding(axis) => forms.push((mine(Feature::Rounded(axis)), 0)),
            Aspect::Vanish | Aspect::Appear => forms = vec![(Amount::constant(0), 2)],
            Aspect::Symbol => {
                forms.extend(
                    [Feature::NextSymbol, Feature::PreviousSymbol].map(|own| (mine(own), 0)),
                );
            }
            Aspect::Entry(axis) => {
                forms.extend(
                    [Feature::Position(axis), Feature::Ahead(axis)].map(|own| (mine(own), 3)),
                );
                let theirs = |kind| Amount::of(Term::Theirs(kind, Feature::Position(axis)));
                forms.extend(others.into_iter().map(|kind| (theirs(kind), 2)));
            }
            Aspect::Move(axis) => {
                let times = |form: Amount, times| Amount { times, ..form };

                forms.push((mine(Feature::Pull), 3));
                for own in [Feature::Move(axis, 1), Feature::Move(axis, 2)] {
                    forms.extend([(mine(own), 2), (times(mine(own), -1), 3)]);
                }
                let plain = [Feature::Stride(axis), Feature::Rhythm(axis)];
                let older = [3, 4, 8].map(|ago| Feature::Move(axis, ago));
                forms.extend(plain.into_iter().chain(older).map(|own| (mine(own), 0)));

                forms.push((times(mine(Feature::Stride(axis)), -1), 0));
                forms.push((times(mine(Feature::Position(axis)), -1), 4));
                let sticks = (0..3).map(|ago| Amount::of(Term::Input(Control::Stick(axis, ago))));
                for form in sticks.chain([mine(Feature::Direction(axis))]) {
                    forms.extend([-2, -1, 1, 2, 3, 4].map(|by| (times(form, by), 0)));
                }
                let pointer = Amount::of(Term::Input(Control::Pointer(axis)));
                forms.extend([1, 2].map(|over| (Amount { over, ..pointer }, 1)));
                for kind in others {
                    let gap = |relation| Amount::of(Term::Between(kind, relation));
                    let fine = [Relation::FineGap(axis), Relation::Gap(axis, 0)].map(gap);
                    let fine = fine[usize::from(
                        fine[0].term.and_then(|term| self.sample.column(term)).is_none(),
                    )];
                    let away = Amount { times: -1, over: 4, ..fine };
                    forms.extend([
                        (gap(Relation::ComingGap(axis)), 2),
                        (Amount { over: 2, ..fine }, 1),
                    ]);
                    forms.push((away, 4));
                    let theirs = [Feature::Move(axis, 1), Feature::Coming(axis)];
                    forms.extend(theirs.map(|theirs| (Amount::of(Term::Theirs(kind, theirs)), 0)));
                }
            }
        }
        forms
    }
}

/// The length of a rule with this outcome, less its conditions.
pub(super) fn cost(amount: &Amount) -> f32 {
    let frills = [amount.plus != 0 && amount.term.is_some(), amount.over != 1];
    let naming = amount.term.map_or(0.0, |term| 0.05 + 0.5 * term.complexity());
    0.6 + naming + 0.2 * frills.iter().filter(|frill| **frill).count() as f32
}
