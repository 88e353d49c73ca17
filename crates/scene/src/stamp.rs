//! Marks that tell a copied row from a rewritten one, so that unchanged rows are never read.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::MAX_SIDE;

/// Given to a row whenever it is written, and kept by its copies. So the same row of two frames
/// holds the same bytes if it has the same stamp.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stamp(u64);

impl Stamp {
    /// One that no row has had. Threads take theirs in lots, so as not to wait for each other.
    pub fn fresh() -> Self {
        const LOT: u64 = 1 << 20;
        static NEXT_LOT: AtomicU64 = AtomicU64::new(0);
        thread_local!(static NEXT: Cell<u64> = const { Cell::new(0) });
        let mut number = NEXT.get();
        if number.is_multiple_of(LOT) {
            number = NEXT_LOT.fetch_add(LOT, Ordering::Relaxed);
        }
        NEXT.set(number + 1);
        Self(number)
    }
}

/// A set of rows, one bit each.
pub struct Rows {
    words: [u64; MAX_SIDE / 64],
    used: usize,
}

impl Rows {
    /// From the top down.
    #[inline]
    pub fn for_each(&self, mut each: impl FnMut(usize)) {
        for (word, mut bits) in self.words[..self.used].iter().copied().enumerate() {
            while bits != 0 {
                each(64 * word + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
    }
}

/// Gives `old` the stamps of `new`, and gives the rows whose stamps that changes.
pub fn renew(old: &mut [Stamp], new: &[Stamp]) -> Rows {
    /// Most rows are unchanged, so they are passed over several at a time.
    const GROUP: usize = 8;
    let mut rows = Rows { words: [0; _], used: new.len().div_ceil(64) };
    let mut take = |first: usize, old: &mut [Stamp], new: &[Stamp]| {
        let bits =
            old.iter().zip(new).rfold(0, |bits, (old, new)| bits << 1 | u64::from(old != new));
        if bits != 0 {
            rows.words[first / 64] |= bits << (first % 64);
            old.copy_from_slice(new);
        }
    };
    let ((old_groups, old_rest), (groups, rest)) =
        (old.as_chunks_mut::<GROUP>(), new.as_chunks::<GROUP>());
    for (at, (old, new)) in old_groups.iter_mut().zip(groups).enumerate() {
        if old.iter().zip(new).fold(0, |unlike, (old, new)| unlike | (old.0 ^ new.0)) != 0 {
            take(at * GROUP, old, new);
        }
    }
    take(groups.len() * GROUP, old_rest, rest);
    rows
}
