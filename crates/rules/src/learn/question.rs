//! One question of one kind: its answers, and the outcomes that are worth trying for them.

use super::sample::{Row, Sample};
use super::vocabulary::{Standing, complexity, standing};
use super::{quantile, share, tally};
use crate::language::{Amount, Aspect, Common, FINE, Feature, Relation, Side, Term, pixel};
use crate::timeline::Timeline;

/// How many rows vote on an outcome's constant.
const VOTERS: usize = 400;
/// A pursuer aims no further than this beside its target.
const WIDEST_AIM: i32 = 12 * FINE;
/// The share of the moves, and of other answers, that is put down to the tracker's errors. No rule
/// has to account for it, and no game repeats it.
const NOISE: [f32; 2] = [0.01, 0.001];
/// An error is taken to give any answer at least this often, so that no one step can pay for a rule.
const RAREST: f32 = 0.1;
/// How well an outcome fits an answer that it only comes near.
const NEAR_MISS: f32 = 0.1;
/// The same where moves are taken roughly.
const ROUGH_HIT: f32 = 0.85;

pub(super) struct Question<'a> {
    pub sample: &'a Sample,
    pub aspect: Aspect,
    /// The rows on which it arises.
    pub rows: Vec<u32>,
    /// For every row of the sample.
    answers: Vec<i32>,
    /// The chance of each answer as an error of the tracker's, and that of no error.
    pub floors: Vec<f32>,
    pub trust: f32,
    /// Whether a move counts as right if it is about right.
    pub is_rough: bool,
}

/// Which part of an amount is fitted to the answers, and how many values are tried for it.
#[derive(Clone, Copy)]
enum Free {
    Plus(usize),
    Times(usize),
}

impl<'a> Question<'a> {
    /// Absent where nothing but the tracker's errors differs from what happens by default.
    pub fn new(timeline: &Timeline, sample: &'a Sample, aspect: Aspect) -> Option<Self> {
        let truth = |row: &Row| match aspect {
            _ if row.weight == 0.0 => None,
            Aspect::Appear => row.arrivals,
            _ => timeline.truth(row.tracklet?, row.frame, aspect),
        };
        let truths = Vec::from_iter(sample.rows.iter().map(truth));
        let rows =
            Vec::from_iter((0..truths.len() as u32).filter(|row| truths[*row as usize].is_some()));
        let answers = Vec::from_iter(truths.into_iter().map(Option::unwrap_or_default));
        let noise = NOISE[usize::from(!matches!(
            aspect,
            Aspect::Move(_) | Aspect::Entry(_) | Aspect::Launch(_) | Aspect::Symbol
        ))];
        let mut question = Self {
            sample,
            aspect,
            rows,
            answers,
            floors: Vec::new(),
            trust: 1.0 - noise,
            is_rough: false,
        };
        let plain = question.fits(&aspect.otherwise());
        let differs = share(question.rows.iter().map(|row| plain[*row as usize] < 1.0));
        let is_move = matches!(aspect, Aspect::Move(_));
        (differs > if is_move { f64::from(noise) / 2.0 } else { 0.0 }).then_some(())?;
        let mut shares = tally(
            question
                .rows
                .iter()
                .map(|row| (question.answers[*row as usize], sample.rows[*row as usize].weight)),
        );
        let total: f32 = shares.iter().map(|(_, weight)| weight).sum();
        shares.sort_by_key(|(answer, _)| *answer);
        let floor = |answer: &i32| {
            shares
                .binary_search_by_key(answer, |share| share.0)
                .map_or(1.0, |at| shares[at].1 / total)
        };
        question.floors =
            question.answers.iter().map(|answer| noise * floor(answer).max(RAREST)).collect();
        Some(question)
    }

    /// How well an amount fits each row's answer, from 0 to 1.
    pub fn fits(&self, amount: &Amount) -> Vec<f32> {
        if amount.is_dice() {
            let (span, each) =
                (amount.plus..amount.plus + amount.times, FINE as f32 / amount.times as f32);
            return self
                .answers
                .iter()
                .map(|answer| if span.contains(answer) { each } else { 0.0 })
                .collect();
        }
        let mut said = match amount.term.and_then(|term| self.sample.column(term)) {
            Some(terms) => Vec::from_iter(terms.iter().map(|term| amount.value((*term).into()))),
            None if amount.term.is_some() => return vec![0.0; self.answers.len()],
            None => vec![amount.value(0); self.answers.len()],
        };
        if let Aspect::Move(axis) = self.aspect {
            for (said, row) in said.iter_mut().zip(&self.sample.rows) {
                *said = (*said).clamp(
                    -i32::from(row.limits[2 * axis]) * FINE,
                    i32::from(row.limits[2 * axis + 1]) * FINE,
                );
            }
        }
        let [exact, near] = match self.aspect {
            Aspect::Move(axis) | Aspect::Launch(axis) if self.sample.glides[axis] => {
                [FINE / 25, FINE / 5]
            }
            Aspect::Move(_) | Aspect::Launch(_) => [0, FINE],
            Aspect::Jump(axis) => [FINE * i32::from(self.sample.glides[axis]), 3 * FINE],
            Aspect::Entry(_) => [0, 3 * FINE],
            _ => [0, -1],
        };
        let is_brisk = self.is_rough
            && quantile(self.moving().map(|row| self.answers[row].abs()), 0.5) >= Some(2 * FINE);
        let is_place = matches!(self.aspect, Aspect::Entry(_));
        // A term with an addend would come near to anything.
        let is_plain = amount.term.is_none() || amount.plus == 0;
        let fit = |(said, answer): (&i32, &i32)| {
            let miss = (said - answer).abs();
            let is_near = match is_place {
                true => miss <= near,
                false => {
                    (near >= 0)
                        & (said.signum() == answer.signum())
                        & (miss <= near.max(answer.abs() / 4))
                }
            };
            match (miss <= exact, self.is_rough) {
                (true, _) => 1.0,
                // What comes in at an edge is first seen a pixel further on or less.
                (false, _) if is_place && miss <= FINE => ROUGH_HIT,
                (false, true) if is_near && is_plain => ROUGH_HIT,
                (false, true) if is_brisk && *said == 0 && miss <= FINE => ROUGH_HIT,
                (false, true) => NEAR_MISS * f32::from(miss <= FINE.max(answer.abs() / 2)),
                (false, false) => NEAR_MISS * f32::from(is_near),
            }
        };
        said.iter().zip(&self.answers).map(fit).collect()
    }

    /// Of the steps that go on a move, the share that differ a little from the one before.
    pub fn jitter(&self) -> f32 {
        let Aspect::Move(axis) = self.aspect else { return 0.0 };
        let fits = self.fits(&Amount::of(Term::Mine(Feature::Velocity(axis))));
        let going = self.moving().filter(|row| fits[*row] > 0.0 && !self.sample.glides[axis]);
        let [all, exact] = going.fold([1.0, 0.0], |[all, exact], row| {
            let weight = self.sample.rows[row].weight;
            [all + weight, exact + weight * fits[row].floor()]
        });
        (all - 1.0 - exact) / all
    }

    /// The rows whose answer is not 0.
    pub fn moving(&self) -> impl Iterator<Item = usize> {
        self.rows.iter().map(|row| *row as usize).filter(|row| self.answers[*row] != 0)
    }

    /// A set speed as the mean of the answers that it fits roughly, on some weighted rows.
    pub fn averaged(&self, amount: Amount, rows: impl Iterator<Item = (usize, f32)>) -> Amount {
        let is_sign = matches!(
            amount.term,
            Some(Term::Mine(Feature::Direction(_)) | Term::Common(Common::Stick(..)))
        );
        let speed = if is_sign { amount.times } else { amount.plus };
        if !self.is_rough || amount.term.is_some() && !is_sign || speed == 0 {
            return amount;
        }
        let is_free = |row: usize| {
            self.answers[row] != 0
                && self.sample.rows[row]
                    .limits
                    .iter()
                    .all(|limit| i32::from(*limit) * FINE != self.answers[row].abs())
        };
        let [count, sum] = rows.filter(|(row, _)| is_free(*row)).fold(
            [1.0, speed.abs() as f32],
            |[count, sum], (row, weight)| {
                [count + weight, sum + weight * self.answers[row].abs() as f32]
            },
        );
        let mean = (sum / count / 100.0).round() as i32 * 100 * speed.signum();
        if is_sign { amount.times(mean) } else { amount.plus(mean) }
    }

    /// Amounts that would fit some of the rows, which vote by their weights.
    pub fn outcomes(&self, weights: impl Fn(u32) -> f32) -> Vec<Amount> {
        let voters = Vec::from_iter(
            self.rows
                .iter()
                .map(|row| (*row as usize, weights(*row)))
                .filter(|(_, weight)| *weight > 0.0),
        );
        let voters = Vec::from_iter(voters.iter().copied().step_by(voters.len() / VOTERS + 1));
        let mut amounts = vec![self.aspect.otherwise()];
        if let Aspect::Entry(_) = self.aspect {
            let end = |share| {
                quantile(
                    voters.iter().map(|(row, _)| pixel(self.answers[*row]).clamp(-2048, 2048)),
                    share,
                )
            };
            amounts.extend(
                end(0.01)
                    .zip(end(0.99))
                    .filter(|(least, most)| least < most)
                    .map(|(least, most)| Amount::anywhere(least, most)),
            );
        }
        for (form, free) in self.forms() {
            let usable = form.term.filter(|term| {
                standing(*term, self.aspect, self.sample) != Standing::Barred
                    || matches!(term, Term::Mine(Feature::Destination(_)))
            });
            let Some(terms) = form.term.map_or(Some(&[][..]), |_| self.sample.column(usable?))
            else {
                continue;
            };
            let vote = |&(row, weight): &(usize, f32)| {
                let (term, answer) =
                    (terms.get(row).map_or(0, |term| i32::from(*term)), self.answers[row]);
                let value = match free {
                    // A move at the top speed does not tell how far the target was.
                    Free::Plus(_) if answer.abs() >= form.limit && form.limit > FINE => {
                        return None;
                    }
                    Free::Plus(_) => {
                        answer.saturating_mul(form.over)
                            - Amount { over: 1, limit: Amount::UNLIMITED, ..form }.value(term)
                    }
                    Free::Times(_) => answer.checked_div(term).filter(|times| *times != 0)?,
                };
                Some((value, weight))
            };
            let (Free::Plus(count) | Free::Times(count)) = free;
            amounts.extend((count == 0).then_some(form));
            for (value, _) in
                tally(voters.iter().filter(|_| count > 0).filter_map(vote)).into_iter().take(count)
            {
                let each = (0..form.over).map(|rest| value + rest * FINE);
                amounts.extend(each.map(|value| {
                    if let Free::Plus(_) = free { form.plus(value) } else { form.times(value) }
                }));
            }
        }
        amounts
            .retain(|amount| amount.limit == Amount::UNLIMITED || amount.plus.abs() <= WIDEST_AIM);
        amounts.retain(|amount| amount.plus.abs().max(amount.times.abs()) < 8000 * FINE);
        amounts
    }

    fn forms(&self) -> Vec<(Amount, Free)> {
        use Feature::*;
        let mine = |own| Amount::of(Term::Mine(own));
        let fixed = |amount: Amount| (amount, Free::Plus(0));
        // Every term of others that has one of some features, in the order of their nearness.
        let theirs = |wanted: &dyn Fn(Term) -> bool| {
            Vec::from_iter(
                self.sample
                    .terms
                    .iter()
                    .copied()
                    .filter(|term| term.whom().is_some() && wanted(*term))
                    .map(Amount::of),
            )
        };
        let of_others = |feature| theirs(&|term| term.feature() == Some(feature));
        let related =
            |relation| theirs(&|term| matches!(term, Term::Between(_, own) if own == relation));
        let mut forms = vec![(Amount::NO, Free::Plus(10))];
        match self.aspect {
            Aspect::Rounding(axis) => forms.push(fixed(mine(Rounded(axis)))),
            Aspect::Jump(axis) => {
                forms.push((crate::text::toward(Destination(axis), 0), Free::Plus(3)));
                forms.push((mine(Position(axis)).times(-2 * FINE), Free::Plus(3)));
            }
            Aspect::Entry(axis) => {
                forms.extend(
                    of_others(Position(axis)).into_iter().take(2).map(|form| (form, Free::Plus(3))),
                );
                forms.push((mine(Position(axis)), Free::Plus(1)));
            }
            Aspect::Launch(axis) => {
                forms.extend(
                    of_others(Direction(axis))
                        .into_iter()
                        .take(2)
                        .map(|form| (form, Free::Times(1))),
                );
                forms.push((mine(Direction(axis)), Free::Times(2)));
            }
            Aspect::Move(axis) => {
                let own = mine(Velocity(axis));
                forms.extend([
                    fixed(own),
                    fixed(own.times(-FINE)),
                    (own, Free::Plus(3)),
                    fixed(mine(Pull)),
                    (mine(Pull), Free::Plus(2)),
                ]);
                // The whole moves of what glides fit its velocity only by luck.
                if !self.sample.glides[axis] {
                    let past =
                        [Move(axis, 2), Stride(axis), Move(axis, 3), Move(axis, 4), Rhythm(axis)];
                    forms.extend(past.map(|own| fixed(mine(own))));
                    forms.extend(past[..2].iter().map(|own| fixed(mine(*own).times(-FINE))));
                }
                forms.extend([
                    fixed(mine(Room(Side { axis, onward: true }))),
                    (mine(Direction(axis)), Free::Times(4)),
                ]);
                forms.extend((0..3).map(|ago| {
                    (Amount::of(Term::Common(Common::Stick(axis, ago))), Free::Times(2))
                }));
                forms.extend([1, 2].map(|over| {
                    (
                        Amount { over, ..Amount::of(Term::Common(Common::Pointer(axis))) },
                        Free::Plus(1),
                    )
                }));
                for form in of_others(Coming(axis)) {
                    forms.extend([fixed(form), fixed(form.times(-FINE))]);
                }
                if self.sample.is_favoured {
                    // It may chase where another will be, or where that was, at its top speed.
                    let speeds = self.moving().map(|row| self.answers[row].abs());
                    let late = theirs(
                        &|term| matches!(term, Term::Between(_, Relation::Gap(own, 1..)) if own == axis),
                    );
                    let limit = quantile(speeds, 0.99).filter(|_| !late.is_empty());
                    let limit = limit.unwrap_or(Amount::UNLIMITED);
                    let now = late.first().map_or(vec![], |_| related(Relation::Gap(axis, 0)));
                    let chased = [related(Relation::ComingGap(axis)), now, late].concat();
                    forms
                        .extend(chased.iter().map(|gap| (Amount { limit, ..*gap }, Free::Plus(1))));
                    let gaps = [related(Relation::FineGap(axis)), related(Relation::Gap(axis, 0))]
                        .concat();
                    forms.extend(
                        gaps.into_iter()
                            .take(3)
                            .map(|gap| (Amount { over: 4, ..gap.times(-FINE) }, Free::Plus(1))),
                    );
                }
            }
            _ => {}
        }
        forms
    }
}

/// The length of an outcome, in nats.
pub(super) fn length(amount: &Amount) -> f32 {
    let frills = [amount.plus != 0, amount.times.abs() != FINE, amount.times < 0, amount.over != 1];
    2.0 + amount.term.map_or(1.0, |term| 3.0 * complexity(term))
        + 1.5 * frills.iter().filter(|frill| **frill).count() as f32
}
