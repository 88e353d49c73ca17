//! Methods that remove the pairs that their neighbours contradict.

use super::{Subset, Training};

/// Wilson's edited nearest neighbour: keeps a pair if its `k` neighbours agree with it.
pub(super) fn enn(set: &Training) -> Subset {
    set.subset((0..set.len()).filter(|pair| set.agrees(*pair, set.neighbours()[*pair].iter())))
}

/// Repeats [`enn`] on what is left until it removes nothing.
pub(super) fn renn(set: &Training) -> Subset {
    let (tree, mut neighbours) = (set.tree(), set.neighbours().to_vec());
    let mut kept = tree.everything().clone();
    loop {
        let mut contradicted = kept.points(tree);
        contradicted.retain(|pair| {
            let voters = &mut neighbours[*pair];
            if voters.iter().any(|voter| !kept.contains(tree, *voter)) {
                *voters = set.nearest(*pair, &kept, set.k);
            }
            !set.agrees(*pair, voters.iter())
        });
        if contradicted.is_empty() {
            return kept;
        }
        contradicted.into_iter().for_each(|pair| kept.remove(tree, pair));
    }
}

/// Tomek's All-kNN: keeps a pair if its nearest 1, 2, ... `k` neighbours all agree with it.
pub(super) fn all_knn(set: &Training) -> Subset {
    let agree = |pair: usize, count| set.agrees(pair, set.neighbours()[pair].iter().take(count));
    set.subset((0..set.len()).filter(|pair| (1..=set.k).all(|count| agree(*pair, count))))
}
