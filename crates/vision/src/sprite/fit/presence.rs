//! When in the clips something was about, as a bit set.

/// One bit for each moment.
#[derive(Default)]
pub struct Presence(Vec<u64>);

impl Presence {
    pub fn extend(&mut self, moments: impl Iterator<Item = u32>) {
        for moment in moments.map(|moment| moment as usize) {
            self.0.resize(self.0.len().max(moment / 64 + 1), 0);
            self.0[moment / 64] |= 1 << (moment % 64);
        }
    }

    pub fn of(moments: impl Iterator<Item = u32>) -> Self {
        let mut presence = Self::default();
        presence.extend(moments);
        presence
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|bits| bits.count_ones()).sum()
    }

    /// The share of its moments at which `other` was about too.
    pub fn share_with(&self, other: &Self) -> f64 {
        let both: u32 = self.0.iter().zip(&other.0).map(|(a, b)| (a & b).count_ones()).sum();
        f64::from(both) / f64::from(self.count().max(1))
    }
}
