//! Histogram split finding: the single conditions that best part some rows from others.

use wide::f32x4;

use super::sample::Sample;
use super::search::{LEVY, Stakes, Totals};
use crate::language::Condition;

const BINS: usize = 256;
/// How many of the causes to cover are counted, and of the rows to shed.
const COUNTED: [usize; 2] = [200, 300];

/// A sample's values in at most [`BINS`] ordered bins for each term, stored by row for counting.
#[derive(Default)]
pub(super) struct Bins {
    /// For each term, the least value of each bin.
    floors: Vec<Vec<i16>>,
    /// Where each term's bins start among all, and their end.
    offsets: Vec<u32>,
    cells: Vec<u8>,
}

impl Bins {
    pub fn of(columns: &[Vec<i16>]) -> Self {
        let (floors, binned): (Vec<_>, Vec<_>) = columns.iter().map(|column| bin(column)).unzip();
        let (rows, width) = (columns.first().map_or(0, Vec::len), columns.len());
        let mut cells = vec![0; rows * width];
        for first in (0..rows).step_by(64) {
            for (at, column) in binned.iter().enumerate() {
                (first..rows.min(first + 64)).for_each(|row| cells[row * width + at] = column[row]);
            }
        }
        let ends = floors.iter().scan(0, |end, floors: &Vec<i16>| {
            *end += floors.len() as u32;
            Some(*end)
        });
        Self { offsets: [0].into_iter().chain(ends).collect(), floors, cells }
    }

    fn row(&self, row: u32) -> &[u8] {
        &self.cells[row as usize * self.floors.len()..][..self.floors.len()]
    }

    fn add(&self, counts: &mut [f32x4], bins: &[u8], amounts: [f32; 4]) {
        let amounts = f32x4::from(amounts);
        for (offset, bin) in self.offsets.iter().zip(bins) {
            counts[*offset as usize + usize::from(*bin)] += amounts;
        }
    }

    /// In each bin: the causes whose least value is there, those whose greatest is, their rows, and
    /// the rows to shed. Large sets are thinned by systematic resampling.
    fn count(&self, stakes: &Stakes, totals: Totals) -> Vec<f32x4> {
        let mut counts = vec![f32x4::ZERO; self.offsets[self.floors.len()] as usize];
        let mut draw = resampler(totals.causes, COUNTED[0]);
        for rows in stakes.causes() {
            let Some(weight) = draw(rows[0].share) else { continue };
            if let [only] = rows {
                self.add(&mut counts, self.row(only.row), [weight, weight, weight, 0.0]);
                continue;
            }
            let (mut least, mut most) =
                (self.row(rows[0].row).to_vec(), self.row(rows[0].row).to_vec());
            for bins in rows.iter().map(|fix| self.row(fix.row)) {
                self.add(&mut counts, bins, [0.0, 0.0, weight, 0.0]);
                least.iter_mut().zip(bins).for_each(|(least, bin)| *least = (*least).min(*bin));
                most.iter_mut().zip(bins).for_each(|(most, bin)| *most = (*most).max(*bin));
            }
            self.add(&mut counts, &least, [weight, 0.0, 0.0, 0.0]);
            self.add(&mut counts, &most, [0.0, weight, 0.0, 0.0]);
        }
        let mut draw = resampler(totals.breaks, COUNTED[1]);
        for &(row, share) in &stakes.breaks {
            draw(share)
                .into_iter()
                .for_each(|weight| self.add(&mut counts, self.row(row), [0.0, 0.0, 0.0, weight]));
        }
        counts
    }
}

/// Takes about `most` of some weights that sum to `total`, and gives each the weight that it stands for.
fn resampler(total: f32, most: usize) -> impl FnMut(f32) -> Option<f32> {
    let (step, mut owed) = (total / most as f32, total / most as f32 / 2.0);
    move |weight| {
        if weight >= step {
            return Some(weight);
        }
        owed += weight;
        (owed >= step).then(|| {
            owed -= step;
            step
        })
    }
}

/// The floors of a column's bins, and each row's bin. With too many values, those near zero keep
/// a bin each, since small gaps and short times matter most.
fn bin(values: &[i16]) -> (Vec<i16>, Vec<u8>) {
    let (least, most) =
        values.iter().fold((i16::MAX, i16::MIN), |(a, b), v| (a.min(*v), b.max(*v)));
    let place = |value: i16| (i32::from(value) - i32::from(least)) as usize;
    let mut table = vec![0u8; if values.is_empty() { 0 } else { place(most) + 1 }];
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

#[derive(Clone, Copy, PartialEq)]
enum Cut {
    AtMost,
    AtLeast,
    Is,
    IsNot,
}

/// The best condition on each of the `wanted` best of some columns, each of which has a length.
/// They are found on a sample, so the caller should check them.
pub(super) fn best(
    sample: &Sample,
    stakes: &Stakes,
    columns: &[(usize, f32)],
    price: f32,
    wanted: usize,
) -> Vec<(usize, Condition)> {
    let (bins, totals) = (&sample.bins, stakes.totals());
    let counts = bins.count(stakes, totals);
    // A condition that sheds all the rows that were counted may still cover some of the others.
    let unseen = stakes.unseen
        + (totals.breaks / COUNTED[1] as f32 / 2.0).min(totals.breaks / 50.0)
            * f32::from(stakes.breaks.len() > COUNTED[1]);
    let (surprise, mut found) = (totals.surprise / totals.causes, Vec::new());
    for &(column, length) in columns {
        let counts = &counts[bins.offsets[column] as usize..bins.offsets[column + 1] as usize];
        let all = counts.iter().fold(f32x4::ZERO, |sum, count| sum + *count).to_array();
        let (is_ordered, floors) = (!sample.terms[column].is_label(), &bins.floors[column]);
        let is_clearance = sample.terms[column].is_clearance();
        let (mut best, mut below) = ((0.0, 0, Cut::Is), [0.0; 4]);
        for (bin, here) in counts.iter().map(|count| count.to_array()).enumerate() {
            if here[2] == 0.0 && here[3] == 0.0 {
                continue;
            }
            let through = [0, 1, 2, 3].map(|lane| below[lane] + here[lane]);
            let mut offer = |cut, causes: f32, rows: f32, breaks: f32| {
                // One that names a value must be a little better than a bound.
                let length =
                    if cut == Cut::Is || cut == Cut::IsNot { 1.3 * length } else { length };
                let price = price * length;
                if causes * surprise - price > best.0 && breaks < all[3] * 0.9999 {
                    let merit = Totals { causes, surprise: causes * surprise, rows, breaks }
                        .gain(unseen, stakes.luck)
                        * (1.0 - LEVY * length)
                        - price;
                    best = if merit > best.0 { (merit, bin, cut) } else { best };
                }
            };
            if is_ordered && here[0] > 0.0 {
                offer(Cut::AtMost, through[0], through[2], through[3]);
            }
            if is_ordered && here[1] > 0.0 {
                offer(Cut::AtLeast, all[1] - below[1], all[2] - below[2], all[3] - below[3]);
            }
            if here[2] > 0.0
                && !is_clearance
                && (counts.len() <= 24 || !is_ordered || floors[bin] == 0 || here[2] > all[2] / 4.0)
            {
                offer(
                    Cut::Is,
                    here[2].min(through[0]).min(all[1] - below[1]).min(here[0].max(here[1])),
                    here[2],
                    here[3],
                );
            }
            if here[3] > 0.0
                && !is_clearance
                && (counts.len() <= 8 || !is_ordered || floors[bin] == 0)
            {
                offer(
                    Cut::IsNot,
                    all[0] - here[0].min(here[1]),
                    all[2] - here[2],
                    all[3] - here[3],
                );
            }
            below = through;
        }
        found.extend((best.0 > 0.0).then_some((best, column)));
    }
    found.sort_by(|a, b| b.0.0.total_cmp(&a.0.0));
    let condition = |((_, bin, cut), column): ((f32, usize, Cut), usize)| {
        let counts = &counts[bins.offsets[column] as usize..bins.offsets[column + 1] as usize];
        (column, condition(sample, column, counts, bin, cut))
    };
    found.into_iter().take(wanted).map(condition).collect()
}

/// A threshold lies midway between the values seen on its two sides, if those are near.
fn condition(sample: &Sample, column: usize, counts: &[f32x4], bin: usize, cut: Cut) -> Condition {
    let (term, floors) = (sample.terms[column], &sample.bins.floors[column]);
    let (floor, seen) =
        (|bin: usize| i32::from(floors[bin]), |bin: &usize| counts[*bin] != f32x4::ZERO);
    let half_way = |other: Option<usize>| {
        let gap = other.map_or(0, |other| (floor(other) - floor(bin)).abs() - 1);
        (gap / 2).min(8 * term.unit()) / term.unit() * term.unit()
    };
    match cut {
        Cut::Is => Condition::is(term, floor(bin)),
        Cut::IsNot => Condition::is(term, floor(bin)).not(),
        Cut::AtMost => {
            // A bin of far values is wider than one.
            let end = floors
                .get(bin + 1)
                .filter(|_| floors.len() > BINS - 41 && !term.is_fine())
                .map_or(0, |next| i32::from(*next) - floor(bin) - 1);
            Condition::at_most(
                term,
                floor(bin) + half_way((bin + 1..counts.len()).find(seen)).max(end.min(8)),
            )
        }
        Cut::AtLeast => Condition::at_least(term, floor(bin) - half_way((0..bin).rfind(seen))),
    }
}
