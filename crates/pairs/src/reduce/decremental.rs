//! Wilson and Martinez's own methods, which start with every pair and judge each removal by its
//! effect on the pair's associates: those that have it among their nearest neighbours.

use super::super::tree::Hit;
use super::encoding::encoding_length;
use super::{Subset, Training, edit};

/// Removes a pair if as many of its kept associates are predicted without it.
pub(super) fn drop1(set: &Training) -> Subset {
    let mut pruning = Pruning::new(set, set.tree().everything().clone());
    for pair in set.shuffled() {
        if pruning.size > 1 && pruning.is_needless(pair) {
            pruning.remove(pair);
            for neighbour in std::mem::take(&mut pruning.neighbours[pair]) {
                pruning.associates[neighbour].retain(|associate| *associate != pair);
            }
        }
    }
    pruning.kept
}

/// As [`drop1`], but removed pairs still count as associates, and the pairs farthest from an
/// enemy go first.
pub(super) fn drop2(set: &Training) -> Subset {
    Pruning::new(set, set.tree().everything().clone()).finish_from_the_centres()
}

/// ENN, then [`drop2`].
pub(super) fn drop3(set: &Training) -> Subset {
    Pruning::new(set, edit::enn(set)).finish_from_the_centres()
}

/// As [`drop3`], but the first pass spares a contradicted pair that others depend on.
pub(super) fn drop4(set: &Training) -> Subset {
    let mut pruning = Pruning::new(set, set.tree().everything().clone());
    pruning.pass(set.shuffled(), |now, pair| !now.is_predicted(pair) && now.is_needless(pair));
    pruning.finish_from_the_centres()
}

/// One pass from the borders inwards, then passes as in [`drop2`] until none removes a pair.
pub(super) fn drop5(set: &Training) -> Subset {
    let mut pruning = Pruning::new(set, set.tree().everything().clone());
    pruning.pass(pruning.centres_first().into_iter().rev(), Pruning::is_needless);
    while pruning.pass(pruning.centres_first(), Pruning::is_needless) {}
    pruning.kept
}

/// As [`drop3`], but a removal must not lengthen the encoding, and passes repeat.
pub(super) fn del(set: &Training) -> Subset {
    let mut pruning = Pruning::new(set, set.tree().everything().clone());
    // The removed pairs that the kept ones get wrong.
    let mut exceptions = 0_usize;
    let mut shortens = |now: &Pruning, pair| {
        let harm = now.harm(pair, |associate| !now.kept.contains(set.tree(), associate));
        let after = exceptions.saturating_add_signed(harm + isize::from(!now.is_predicted(pair)));
        let shorter =
            encoding_length(set, now.size - 1, after) <= encoding_length(set, now.size, exceptions);
        if shorter {
            exceptions = after;
        }
        shorter
    };
    pruning.pass(set.shuffled(), |now, pair| !now.is_predicted(pair) && shortens(now, pair));
    while pruning.pass(pruning.centres_first(), &mut shortens) {}
    pruning.kept
}

struct Pruning<'a> {
    set: &'a Training<'a>,
    kept: Subset,
    size: usize,
    /// Each pair's `k + 1` nearest kept others.
    neighbours: Vec<Vec<usize>>,
    associates: Vec<Vec<usize>>,
}

impl<'a> Pruning<'a> {
    fn new(set: &'a Training<'a>, kept: Subset) -> Self {
        let mut neighbours = set.neighbours().to_vec();
        let mut associates = vec![Vec::new(); set.len()];
        for (pair, near) in neighbours.iter_mut().enumerate() {
            if near.iter().any(|neighbour| !kept.contains(set.tree(), *neighbour)) {
                *near = set.nearest(pair, &kept, set.k + 1);
            }
            near.iter().for_each(|neighbour| associates[*neighbour].push(pair));
        }
        Self { set, size: kept.points(set.tree()).len(), kept, neighbours, associates }
    }

    fn is_predicted(&self, pair: usize) -> bool {
        self.set.agrees(pair, self.neighbours[pair].iter())
    }

    /// How many fewer of the associates that count are predicted without a pair than with it.
    fn harm(&self, pair: usize, counts: impl Fn(usize) -> bool) -> isize {
        let loss = |&associate: &usize| {
            let others = self.neighbours[associate].iter().filter(|voter| **voter != pair);
            isize::from(self.is_predicted(associate))
                - isize::from(self.set.agrees(associate, others))
        };
        self.associates[pair].iter().filter(|associate| counts(**associate)).map(loss).sum()
    }

    fn is_needless(&self, pair: usize) -> bool {
        self.harm(pair, |_| true) <= 0
    }

    fn remove(&mut self, pair: usize) {
        let (set, tree) = (self.set, self.set.tree());
        self.kept.remove(tree, pair);
        self.size -= 1;
        for associate in std::mem::take(&mut self.associates[pair]) {
            let near = &mut self.neighbours[associate];
            near.retain(|neighbour| *neighbour != pair);
            let is_new = |hit: Hit| hit.point != associate && !near.contains(&hit.point);
            if let Some(Hit { point: next, .. }) =
                tree.first(set.points.row(associate), &self.kept, is_new)
            {
                near.push(next);
                self.associates[next].push(associate);
            }
        }
    }

    /// Removes each pair that passes a test, short of the last, and says whether there was any.
    fn pass(
        &mut self,
        order: impl IntoIterator<Item = usize>,
        mut goes: impl FnMut(&Self, usize) -> bool,
    ) -> bool {
        let before = self.size;
        for pair in order {
            if self.size > 1 && goes(self, pair) {
                self.remove(pair);
            }
        }
        self.size < before
    }

    /// The kept pairs, farthest from an enemy first.
    fn centres_first(&self) -> Vec<usize> {
        let distances = self.set.enemy_distances(&self.kept);
        let mut order = self.set.shuffled();
        order.retain(|pair| self.kept.contains(self.set.tree(), *pair));
        order.sort_by(|a, b| distances[*b].total_cmp(&distances[*a]));
        order
    }

    fn finish_from_the_centres(mut self) -> Subset {
        self.pass(self.centres_first(), Self::is_needless);
        self.kept
    }
}
