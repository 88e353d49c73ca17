//! Sets of rows.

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

    /// The rows whose values pass a test. It is written so that the compiler uses vectors.
    pub fn of_values(values: &[i16], holds: impl Fn(i16) -> bool) -> Self {
        let word = |values: &[i16]| {
            let mut flags = [0u8; 64];
            flags.iter_mut().zip(values).for_each(|(flag, value)| *flag = holds(*value).into());
            let gather = |bytes: &[u8; 8]| {
                u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56
            };
            flags.as_chunks().0.iter().rev().fold(0, |word, bytes| word << 8 | gather(bytes))
        };
        Self(values.chunks(64).map(word).collect())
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
        fn the_fast_set_is_the_plain_one(values in prop::collection::vec(-3..3i16, 0..200)) {
            let fast = Bits::of_values(&values, |value| value > 0);
            prop_assert_eq!(&fast, &Bits::from_fn(values.len(), |row| values[row] > 0));
            prop_assert!(fast.rows().eq((0..values.len()).filter(|row| values[*row] > 0)));
        }
    }
}
