//! Marks that tell a copied row from a rewritten one, so that unchanged rows are never read.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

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

/// Gives `old` the stamps of `new`, and calls `each` with every row whose stamp that changes.
#[inline]
pub fn renew(old: &mut [Stamp], new: &[Stamp], mut each: impl FnMut(usize)) {
    /// Most rows are unchanged, so they are passed over several at a time.
    const GROUP: usize = 8;
    for (group, (old, new)) in old.chunks_mut(GROUP).zip(new.chunks(GROUP)).enumerate() {
        if let (Some(old), Some(new)) = (old.first_chunk::<GROUP>(), new.first_chunk::<GROUP>())
            && old.iter().zip(new).fold(0, |unlike, (old, new)| unlike | (old.0 ^ new.0)) == 0
        {
            continue;
        }
        for (at, (old, new)) in old.iter_mut().zip(new).enumerate() {
            if std::mem::replace(old, *new) != *new {
                each(group * GROUP + at);
            }
        }
    }
}
