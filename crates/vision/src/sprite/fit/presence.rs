//! When in the clips something was about, as a bit set.

/// Frames that count as one moment. More than a flicker lasts.
const MOMENT: u64 = 8;
const WORD: u64 = 64 * MOMENT;

/// One bit for each moment.
#[derive(Default)]
pub struct Presence(Vec<u64>);

impl Presence {
    pub fn mark(&mut self, frame: u64) {
        *self.word((frame / WORD) as usize) |= 1 << (frame / MOMENT % 64);
    }

    /// The frame from which a later clip can be counted, after one that ends at `frame`.
    pub fn next_start(frame: u64) -> u64 {
        frame.next_multiple_of(WORD)
    }

    /// Adds the moments of `other`, counted from a [`Self::next_start`].
    pub fn add(&mut self, other: &Self, start: u64) {
        ((start / WORD) as usize..).zip(&other.0).for_each(|(at, bits)| *self.word(at) |= bits);
    }

    /// The share of its moments at which `other` was about too.
    pub fn share_with(&self, other: &Self) -> f64 {
        let both: u32 = self.0.iter().zip(&other.0).map(|(a, b)| (a & b).count_ones()).sum();
        f64::from(both) / f64::from(self.0.iter().map(|bits| bits.count_ones()).sum::<u32>().max(1))
    }

    fn word(&mut self, at: usize) -> &mut u64 {
        self.0.resize(self.0.len().max(at + 1), 0);
        &mut self.0[at]
    }
}
