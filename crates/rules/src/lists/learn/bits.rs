//! Sets of rows.

use wide::i16x16;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Bits(Vec<u64>);

impl Bits {
    pub fn from_fn(rows: usize, holds: impl Fn(usize) -> bool) -> Self {
        let word = |start: usize| {
            (start..rows.min(start + 64))
                .fold(0, |word, row| word | u64::from(holds(row)) << (row - start))
        };
        Self((0..rows).step_by(64).map(word).collect())
    }

    /// The rows whose values are from `low` to `high`, or with `negated` the others.
    pub fn within(values: &[i16], [low, high]: [i16; 2], negated: bool) -> Self {
        let [least, most] = [low, high].map(i16x16::splat);
        let inside = |lanes: &[i16; 16]| {
            let lanes = i16x16::from_array(*lanes);
            u64::from(lanes.max(least).min(most).simd_eq(lanes).to_bitmask() as u16)
        };
        let flip = if negated { u64::MAX } else { 0 };
        let (whole, rest) = values.as_chunks::<64>();
        let word = |values: &[i16; 64]| {
            values.as_chunks().0.iter().rev().fold(0, |word, lanes| word << 16 | inside(lanes))
                ^ flip
        };
        let last = Self::from_fn(rest.len(), |row| (low..=high).contains(&rest[row]) != negated);
        Self(whole.iter().map(word).chain(last.0).collect())
    }

    pub fn has(&self, row: usize) -> bool {
        self.0[row / 64] >> (row % 64) & 1 == 1
    }

    fn with(&self, other: &Self, join: impl Fn(u64, u64) -> u64) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| join(*a, *b)).collect())
    }

    pub fn and(&self, other: &Self) -> Self {
        self.with(other, |a, b| a & b)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.with(other, |a, b| a | b)
    }

    pub fn without(&self, other: &Self) -> Self {
        self.with(other, |a, b| a & !b)
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// How many rows are in both sets.
    pub fn count_in(&self, other: &Self) -> usize {
        let shared = self.0.iter().zip(&other.0).map(|(a, b)| a & b).filter(|word| *word != 0);
        shared.map(|word| word.count_ones() as usize).sum()
    }

    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(at, word)| {
            let rest = std::iter::successors(Some(*word), |word| Some(word & word.wrapping_sub(1)));
            rest.take_while(|word| *word != 0)
                .map(move |word| at * 64 + word.trailing_zeros() as usize)
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_fast_set_is_the_plain_one(values in prop::collection::vec(-3..4i16, 0..200), negated: bool) {
            let holds = |row: usize| (-1..=2).contains(&values[row]) != negated;
            let fast = Bits::within(&values, [-1, 2], negated);
            prop_assert_eq!(&fast, &Bits::from_fn(values.len(), holds));
            prop_assert!(fast.rows().eq((0..values.len()).filter(|row| holds(*row))));
        }
    }
}
