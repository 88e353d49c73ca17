//! Work on many things at once, with a result that no thread's timing can change.

use rayon::prelude::*;

/// The results in the order of the items, or else the first error in that order.
pub fn in_parallel<I, T, E>(
    items: I,
    work: impl Fn(I::Item) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E>
where
    I: IntoParallelIterator<Iter: IndexedParallelIterator>,
    T: Send,
    E: Send,
{
    let results: Vec<_> = items.into_par_iter().with_max_len(1).map(&work).collect();
    results.into_iter().collect()
}
