//! Builds the decision list for one aspect, by local search on its description length.
//!
//! It lowers one total, the mistakes plus the length of the rules. Each round inserts the rule
//! that gains most, wherever in the list it gains most, so exceptions come to stand above the
//! general rules. Then every rule is taken out in turn and improved, moved or dropped.

use rayon::prelude::*;

use super::bits::Bits;
use super::outcomes::{self, Question};
use super::search::{Clause, Search};
use super::split::Splitter;
use crate::lists::rule::{Amount, Rule};
use crate::play::scramble;

/// How many outcomes are searched at once. It is fixed, so that threads change nothing.
const BATCH: usize = 4;
const REBUILDS: u64 = 8;

/// An outcome, with what came of the last search for its conditions.
struct Candidate {
    amount: Amount,
    right: Bits,
    tried: Option<Trial>,
}

struct Trial {
    entry: Entry,
    gain: f32,
    /// The mistakes that the outcome could fix then.
    fixable: Bits,
}

#[derive(Clone)]
struct Entry {
    clause: Clause,
    cover: Bits,
    candidate: usize,
}

/// A place in the list: the rows that reach it, and those of them that the rules below get right.
struct Slot {
    open: Bits,
    right: Bits,
}

pub(super) struct List<'a> {
    question: &'a Question<'a>,
    splitter: Splitter<'a>,
    candidates: Vec<Candidate>,
    entries: Vec<Entry>,
    /// The steps that one unit of length is worth.
    price: f32,
    /// How many more searches may be made.
    effort: usize,
}

impl<'a> List<'a> {
    /// A list that starts from some rules.
    pub fn new(
        question: &'a Question,
        splitter: Splitter<'a>,
        rules: &[Rule],
        effort: usize,
    ) -> Self {
        let (candidates, entries) = (Vec::new(), Vec::new());
        let mut list = Self { question, splitter, candidates, entries, price: 1.0, effort };
        list.candidate(question.aspect.otherwise());
        for rule in rules.iter().filter(|rule| rule.aspect == question.aspect) {
            let known = |condition: &_| (*condition, question.sample.holding(condition));
            let clause = Clause(rule.conditions.iter().map(known).collect());
            let candidate = list.candidate(rule.amount);
            list.entries.push(list.entry(clause, candidate));
        }
        list
    }

    /// Learns at most `most` rules. `penalty` raises what each must gain.
    pub fn learn(mut self, most: usize, penalty: f32) -> Vec<Rule> {
        loop {
            let wrong = self.wrong();
            self.price = penalty * self.question.sample.noise(&wrong);
            for amount in self.question.outcomes(&wrong) {
                self.candidate(amount);
            }
            let (before, total) = (self.entries.len(), self.total());
            let room = (most + 2).saturating_sub(before).min(2 + before / 2);
            (0..room).take_while(|_| self.add_one()).count();
            self.revise();
            if self.total() > total - self.price || self.effort == 0 {
                break;
            }
        }
        self.trim(most);
        self.revise();
        self.rebuild(most);
        let rule = |entry: &Entry| Rule {
            conditions: entry.clause.conditions(),
            aspect: self.question.aspect,
            amount: self.candidates[entry.candidate].amount,
        };
        self.entries.iter().map(rule).collect()
    }

    /// Two rules can each need the other, where one would do. So while effort is left, some rules are
    /// taken out together and the list is grown again, and the shorter account is kept.
    fn rebuild(&mut self, most: usize) {
        for round in 0..REBUILDS {
            if self.effort == 0 || self.entries.len() < 2 {
                return;
            }
            let (kept, total, mut place) = (self.entries.clone(), self.total(), 0);
            self.entries.retain(|_| {
                place += 1;
                scramble(round << 16 | place) % 5 >= 2
            });
            while self.entries.len() < most && self.add_one() {}
            self.revise();
            if self.total() >= total {
                self.entries = kept;
            }
        }
    }

    fn wrong(&self) -> Bits {
        self.question.rows.without(&self.slots()[0].right)
    }

    /// The mistakes and the length together.
    fn total(&self) -> f32 {
        let length: f32 = self.entries.iter().map(|entry| self.length(entry)).sum();
        self.question.sample.weigh(&self.wrong()) + self.price * length
    }

    fn length(&self, entry: &Entry) -> f32 {
        entry.clause.cost() + outcomes::cost(&self.candidates[entry.candidate].amount)
    }

    /// Drops the rules that gain least, until `most` are left.
    fn trim(&mut self, most: usize) {
        while self.entries.len() > most {
            let slots = self.slots();
            let worth = |at: &usize| {
                let below =
                    Slot { open: slots[*at].open.clone(), right: slots[at + 1].right.clone() };
                self.gain(&self.entries[*at], &below)
            };
            let weakest = (0..self.entries.len()).min_by(|a, b| worth(a).total_cmp(&worth(b)));
            self.entries.remove(weakest.unwrap_or(0));
        }
    }

    fn candidate(&mut self, amount: Amount) -> usize {
        self.candidates.iter().position(|known| known.amount == amount).unwrap_or_else(|| {
            self.candidates.push(Candidate {
                amount,
                right: self.question.right(&amount),
                tried: None,
            });
            self.candidates.len() - 1
        })
    }

    fn entry(&self, clause: Clause, candidate: usize) -> Entry {
        Entry { cover: clause.cover(&self.question.rows), clause, candidate }
    }

    /// One above each rule, and one below them all.
    fn slots(&self) -> Vec<Slot> {
        let mut rights = vec![self.candidates[0].right.clone()];
        for entry in self.entries.iter().rev() {
            let own = self.candidates[entry.candidate].right.and(&entry.cover);
            rights.push(rights[rights.len() - 1].without(&entry.cover).or(&own));
        }
        let mut open = self.question.rows.clone();
        let slot = |(at, right): (usize, Bits)| {
            let next =
                self.entries.get(at).map_or_else(Bits::default, |entry| open.without(&entry.cover));
            Slot { open: std::mem::replace(&mut open, next), right }
        };
        rights.into_iter().rev().enumerate().map(slot).collect()
    }

    fn gain(&self, entry: &Entry, slot: &Slot) -> f32 {
        let (sample, candidate) = (self.question.sample, &self.candidates[entry.candidate]);
        let decided = entry.cover.and(&slot.open);
        let cost = self.length(entry);
        sample.weigh_in(&decided, &candidate.right)
            - sample.weigh_in(&decided, &slot.right)
            - self.price * cost
    }

    /// The lowest of the places where an entry gains most, and that gain.
    fn place(&self, entry: &Entry, slots: &[Slot]) -> (usize, f32) {
        let gains = slots.iter().map(|slot| self.gain(entry, slot)).enumerate();
        gains.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, 0.0))
    }

    fn search(&self, candidate: usize, slot: &Slot) -> Search<'_> {
        let right = &self.candidates[candidate].right;
        Search {
            splitter: &self.splitter,
            fixes: slot.open.and(right).without(&slot.right),
            breaks: slot.open.and(&slot.right).without(right),
            price: self.price,
        }
    }

    /// The best entry that can be reached from one, by changing its place, outcome and conditions.
    fn improved(
        &self,
        mut entry: Entry,
        slots: &[Slot],
        counts: &mut super::split::Counts,
    ) -> Entry {
        let slot = &slots[self.place(&entry, slots).0];
        for round in 0..2 {
            let decided = entry.cover.and(&slot.open);
            let worth = |candidate: &Candidate| {
                let cost = outcomes::cost(&candidate.amount);
                self.question.sample.weigh_in(&decided, &candidate.right) - self.price * cost
            };
            let worths = self.candidates.iter().map(worth).enumerate().rev();
            let best = worths.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0);
            if round == 0 || best != entry.candidate {
                entry = self.entry(self.search(best, slot).polish(counts, entry.clause), best);
            }
        }
        entry
    }

    /// Inserts the best rule that is found, if it gains. An outcome is searched again only when
    /// it may now gain more than the best in hand.
    fn add_one(&mut self) -> bool {
        let (slots, sample) = (self.slots(), self.question.sample);
        let slot = &slots[0];
        let fixable = |candidate: &Candidate| candidate.right.and(&slot.open).without(&slot.right);
        let mut best: Option<(f32, usize, Entry)> = None;
        let mut gain_bounds = Vec::new();
        let offer =
            |best: &mut Option<(f32, usize, Entry)>, (at, gain): (usize, f32), entry: &Entry| {
                if gain > best.as_ref().map_or(0.0, |best| best.0) {
                    *best = Some((gain, at, entry.clone()));
                }
            };
        for (at, candidate) in self.candidates.iter().enumerate() {
            let rows = fixable(candidate);
            let mut gain_bound =
                sample.weigh(&rows) - self.price * (outcomes::cost(&candidate.amount) + 0.4);
            if let Some(trial) = &candidate.tried {
                let new = sample.weigh(&rows.without(&trial.fixable));
                let now = self.gain(&trial.entry, slot);
                if trial.gain > 0.0 {
                    offer(&mut best, self.place(&trial.entry, &slots), &trial.entry);
                }
                let stale = new > 0.0 || now < trial.gain - 1e-3;
                gain_bound = if stale { gain_bound.min(trial.gain + new / 2.0) } else { 0.0 };
            }
            gain_bounds.push((gain_bound, at));
        }
        gain_bounds.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (round, batch) in gain_bounds.chunks(BATCH).enumerate() {
            let in_hand = best.as_ref().map_or(0.0, |best| best.0);
            // The bounds are loose, so they count for less and less.
            if batch[0].0 <= in_hand * (1.0 + round as f32 / 2.0) || self.effort == 0 {
                break;
            }
            self.effort = self.effort.saturating_sub(BATCH);
            let trial = |&(_, at): &(f32, usize)| {
                let mut counts = self.splitter.counts();
                let mut entry = self.entry(self.search(at, slot).grow(&mut counts), at);
                if self.gain(&entry, slot) > 0.5 * in_hand - self.price {
                    entry = self.improved(entry, &slots, &mut counts);
                }
                let gain = self.gain(&entry, slot);
                Trial { entry, gain, fixable: fixable(&self.candidates[at]) }
            };
            let trials: Vec<Trial> = batch.par_iter().map(trial).collect();
            for (trial, (_, at)) in trials.into_iter().zip(batch) {
                offer(&mut best, self.place(&trial.entry, &slots), &trial.entry);
                self.candidates[*at].tried = Some(trial);
            }
        }
        best.map(|(_, at, entry)| self.entries.insert(at, entry)).is_some()
    }

    /// Takes out each rule in turn, and puts back the best that can be made of it, if that gains.
    fn revise(&mut self) {
        let mut waiting = Vec::from_iter(self.entries.iter().map(|entry| entry.cover.clone()));
        while let Some(cover) = waiting.pop() {
            let Some(at) = self.entries.iter().position(|entry| entry.cover == cover) else {
                continue;
            };
            self.effort = self.effort.saturating_sub(2);
            let old = self.entries.remove(at);
            let slots = self.slots();
            let (kept, regrown) = rayon::join(
                || self.improved(old.clone(), &slots, &mut self.splitter.counts()),
                || {
                    let mut counts = self.splitter.counts();
                    let clause = self.search(old.candidate, &slots[at]).grow(&mut counts);
                    self.improved(self.entry(clause, old.candidate), &slots, &mut counts)
                },
            );
            let placed = [regrown, old, kept].map(|entry| (self.place(&entry, &slots), entry));
            let best = placed.into_iter().max_by(|a, b| a.0.1.total_cmp(&b.0.1));
            if let Some(((at, _), entry)) = best.filter(|best| best.0.1 > 0.0) {
                self.entries.insert(at, entry);
            }
        }
    }
}
