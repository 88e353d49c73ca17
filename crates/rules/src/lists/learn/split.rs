//! Histogram split finding: the single conditions that best part some rows from others.

use super::bits::Bits;
use super::sample::Sample;
use crate::lists::rule::{Condition, Values};
use crate::lists::term::Term;

const BINS: usize = 256;
/// How many rows of each stratum are counted, of those to keep and of those to shed.
const COUNTED: [usize; 2] = [160, 320];

/// The values of one term, in at most [`BINS`] ordered bins.
struct Scale {
    term: Term,
    /// The least value of each bin.
    floors: Vec<i16>,
}

/// A sample with its values binned and stored by row, for counting.
pub(super) struct Splitter<'a> {
    pub sample: &'a Sample,
    scales: Vec<Scale>,
    bins: Vec<u8>,
}

/// Room for the counts of one search: the weight to keep and to shed in each bin of each term.
pub(super) struct Counts(Vec<[[f32; 2]; BINS]>);

impl<'a> Splitter<'a> {
    /// Over the terms that are `usable` and that vary among `rows`.
    pub fn new(sample: &'a Sample, rows: &Bits, usable: impl Fn(Term) -> bool) -> Self {
        let rows = Vec::from_iter(rows.rows());
        let (mut scales, mut columns) = (Vec::new(), Vec::new());
        for (term, values) in sample.terms.iter().zip(&sample.columns) {
            if usable(*term) && rows.iter().any(|row| values[*row] != values[rows[0]]) {
                let (floors, bins) = bin(values);
                scales.push(Scale { term: *term, floors });
                columns.push(bins);
            }
        }
        let mut bins = vec![0; sample.len() * scales.len()];
        for block in rows.chunks(64) {
            for (at, column) in columns.iter().enumerate() {
                block.iter().for_each(|row| bins[row * scales.len() + at] = column[*row]);
            }
        }
        Self { sample, scales, bins }
    }

    pub fn counts(&self) -> Counts {
        Counts(vec![[[0.0; 2]; BINS]; self.scales.len()])
    }

    /// The best condition on each of the `wanted` best terms. `merit` is given the weight kept of
    /// each set, and the condition's cost. Large sets are sampled, so the caller should check.
    pub fn best(
        &self,
        counts: &mut Counts,
        sets: [&Bits; 2],
        wanted: usize,
        cost: impl Fn(Term, u32) -> f32,
        merit: impl Fn(f32, f32, f32) -> f32,
    ) -> Vec<Condition> {
        let [(keep, _), (shed, unseen)] = [0, 1].map(|side| self.count(counts, sets[side], side));
        let mut found = Vec::with_capacity(self.scales.len());
        for (scale, counts) in self.scales.iter().zip(&mut counts.0) {
            let counts = &mut counts[..scale.floors.len()];
            let [plain, one] = [0, 1].map(|named| cost(scale.term, named));
            let merit = |kept, left: f32, named: u32| {
                merit(kept, left.max(0.0) + unseen, plain + named as f32 * (one - plain))
            };
            let single = scale.best(counts, [keep, shed], merit);
            let set = scale
                .term
                .is_label()
                .then(|| scale.best_set(counts, [keep, shed], merit))
                .flatten();
            found.extend(set.into_iter().chain(single).max_by(|a, b| a.0.total_cmp(&b.0)));
            counts.fill([0.0; 2]);
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        found.into_iter().take(wanted).map(|(_, condition)| condition).collect()
    }

    /// Adds a set to one side of the counts. Gives its weight, and the weight that a condition
    /// may be expected to cover of the rows that were skipped.
    fn count(&self, counts: &mut Counts, set: &Bits, side: usize) -> (f32, f32) {
        let (mut total, mut unseen, width) = (0.0, 0.0, self.scales.len());
        let strata = [set.without(&self.sample.calm), set.and(&self.sample.calm)];
        for (rows, weight) in strata.iter().zip(self.sample.weights) {
            let size = rows.count();
            let taken = size.min(COUNTED[side]);
            let each = weight * size as f32 / taken.max(1) as f32;
            for row in rows.rows().take(taken) {
                for (counts, bin) in counts.0.iter_mut().zip(&self.bins[row * width..][..width]) {
                    counts[usize::from(*bin)][side] += each;
                }
            }
            total += each * taken as f32;
            unseen += (each - weight).max(0.0) / 2.0;
        }
        (total, unseen)
    }
}

/// The floors of a column's bins, and each row's bin. With too many values, those near zero keep
/// a bin each, since small gaps and short times matter most.
fn bin(values: &[i16]) -> (Vec<i16>, Vec<u8>) {
    let (least, most) =
        values.iter().fold((i16::MAX, i16::MIN), |(a, b), v| (a.min(*v), b.max(*v)));
    let place = |value: i16| (i32::from(value) - i32::from(least)) as usize;
    let mut table = vec![0u8; place(most) + 1];
    values.iter().for_each(|value| table[place(*value)] = 1);
    let mut floors = Vec::from_iter((least..=most).filter(|value| table[place(*value)] == 1));
    if floors.len() > BINS {
        floors.sort_by_key(|value| value.unsigned_abs());
        let far = floors.split_off(BINS - 41);
        floors.extend(far.iter().step_by(far.len().div_ceil(40)).chain([&least]));
        floors.sort_unstable();
        floors.dedup();
    }
    for (bin, floor) in floors.iter().enumerate() {
        let end = floors.get(bin + 1).map_or(table.len(), |next| place(*next));
        table[place(*floor)..end].fill(bin as u8);
    }
    let bins = values.iter().map(|value| table[place(*value)]).collect();
    (floors, bins)
}

#[derive(Clone, Copy)]
enum Cut {
    AtMost,
    AtLeast,
    Is,
    IsNot,
}

impl Scale {
    fn best(
        &self,
        counts: &[[f32; 2]],
        [keep, shed]: [f32; 2],
        merit: impl Fn(f32, f32, u32) -> f32,
    ) -> Option<(f32, Condition)> {
        let (ordered, few) = (!self.term.is_label(), counts.len() <= 24);
        let (mut best, mut below) = ((f32::MIN, 0, Cut::Is), [0.0; 2]);
        for (bin, &[kept, left]) in counts.iter().enumerate() {
            let mut offer = |cut, kept: f32, left: f32| {
                let merit = merit(kept, left, matches!(cut, Cut::Is | Cut::IsNot).into());
                if merit > best.0 && left < shed * 0.9999 {
                    best = (merit, bin, cut);
                }
            };
            if kept > 0.0 {
                if ordered {
                    offer(Cut::AtMost, below[0] + kept, below[1] + left);
                    offer(Cut::AtLeast, keep - below[0], shed - below[1]);
                }
                offer(Cut::Is, kept, left);
            }
            if left > 0.0 && (few || !ordered || self.floors[bin] == 0) {
                offer(Cut::IsNot, keep - kept, shed - left);
            }
            below = [below[0] + kept, below[1] + left];
        }
        (best.0 > f32::MIN).then(|| (best.0, self.condition(counts, best.1, best.2)))
    }

    /// The best set of several labels to keep or to shed. It is a run from one end of the labels in
    /// order of the share kept.
    fn best_set(
        &self,
        counts: &[[f32; 2]],
        [keep, shed]: [f32; 2],
        merit: impl Fn(f32, f32, u32) -> f32,
    ) -> Option<(f32, Condition)> {
        let fits = |bin: &usize| {
            (0..=Values::LARGEST_MEMBER).contains(&self.floors[*bin]) && counts[*bin] != [0.0; 2]
        };
        let mut order = Vec::from_iter((0..counts.len()).filter(fits));
        let share = |bin: usize| {
            (counts[bin][0] + keep / (keep + shed)) / (counts[bin][0] + counts[bin][1] + 1.0)
        };
        order.sort_by(|a, b| share(*b).total_cmp(&share(*a)));
        let mut best: Option<(f32, Condition)> = None;
        for negated in [false, true] {
            let (mut bits, mut sum) = (0u128, [0.0; 2]);
            for (named, bin) in (1..).zip(&order) {
                (bits, sum) = (
                    bits | 1 << self.floors[*bin],
                    [0, 1].map(|side| sum[side] + counts[*bin][side]),
                );
                let [kept, left] = if negated { [keep - sum[0], shed - sum[1]] } else { sum };
                let merit = merit(kept, left, named);
                if named > 1 && kept > 0.0 && best.is_none_or(|best| merit > best.0) {
                    best = Some((
                        merit,
                        Condition { term: self.term, values: Values::Set(bits), negated },
                    ));
                }
            }
            order.reverse();
        }
        best
    }

    /// A threshold lies midway between the values seen on its two sides.
    fn condition(&self, counts: &[[f32; 2]], bin: usize, cut: Cut) -> Condition {
        let (floor, seen) = (self.floors[bin], |bin: &usize| counts[*bin] != [0.0; 2]);
        let (low, high) = match cut {
            Cut::Is | Cut::IsNot => (floor, floor),
            Cut::AtMost => {
                let next = (bin + 1..counts.len()).find(seen).unwrap_or(bin + 1);
                let end = self.floors.get((bin + next) / 2 + 1);
                (
                    i16::MIN,
                    end.map_or(floor, |end| {
                        self.floors[(bin + next) / 2]
                            .midpoint(end - 1)
                            .min(floor.saturating_add(64))
                    }),
                )
            }
            Cut::AtLeast => {
                let last = (0..bin).rfind(seen).unwrap_or(bin.saturating_sub(1));
                (self.floors[(last + bin).div_ceil(2)], i16::MAX)
            }
        };
        Condition {
            term: self.term,
            values: Values::Range(low, high),
            negated: matches!(cut, Cut::IsNot),
        }
    }
}
