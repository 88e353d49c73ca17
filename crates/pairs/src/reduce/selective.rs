//! Ritter's selective nearest neighbour: a small set in which every pair has a relative, that is,
//! a kept pair of its class that is nearer than any enemy in the whole training set.
//!
//! The smallest such set is a set cover. Ritter's three rules run in full. The budget is that a
//! pair has at most [`RELATIVES`] relatives, and a greedy choice replaces branch and bound.

use std::collections::{BTreeSet, BinaryHeap};

use super::{Subset, Training};

const RELATIVES: usize = 64;

pub(super) fn snn(set: &Training) -> Subset {
    let tree = set.tree();
    let enemies = set.enemy_distances(tree.everything());
    let relatives = |pair: usize| {
        // Everything nearer than the nearest enemy is of the pair's own class.
        let mut near = Vec::new();
        tree.search(set.points.row(pair), tree.everything(), |hit, limit| {
            *limit = limit.min(enemies[pair].next_down());
            if hit.distance < enemies[pair] {
                let at = near.partition_point(|(distance, _)| *distance <= hit.distance);
                near.insert(at, (hit.distance, hit.point));
                near.truncate(RELATIVES);
                if let Some((farthest, _)) = near.get(RELATIVES - 1) {
                    *limit = farthest.next_down();
                }
            }
        });
        let mut near = Vec::from_iter(near.into_iter().map(|(_, relative)| relative));
        near.sort_unstable();
        // A pair with an enemy in the very same situation can only stand for itself.
        if near.is_empty() { vec![pair] } else { near }
    };
    set.subset(cover((0..set.len()).map(relatives).collect()))
}

/// Chooses few pairs, with one from each of the sorted lists.
pub(super) fn cover(mut needs: Vec<Vec<usize>>) -> Vec<usize> {
    let pairs = needs.iter().flatten().max().map_or(0, |last| last + 1);
    needs.sort_unstable();
    needs.dedup();
    let mut meets = vec![Vec::new(); pairs];
    for (need, relatives) in needs.iter().enumerate() {
        relatives.iter().for_each(|pair| meets[*pair].push(need));
    }
    let mut busiest = BinaryHeap::from_iter(meets.iter().map(Vec::len).zip(0..));
    let mut cover = Cover {
        changed_needs: (0..needs.len()).collect(),
        changed_pairs: (0..pairs).collect(),
        needs,
        meets,
        chosen: Vec::new(),
    };
    cover.simplify();
    while let Some((count, pair)) = busiest.pop() {
        match cover.meets[pair].len() {
            0 => {}
            now if now < count => busiest.push((now, pair)),
            _ => {
                cover.choose(pair);
                cover.simplify();
            }
        }
    }
    cover.chosen
}

/// Ritter's matrix, by columns and by rows. A deleted one is empty.
struct Cover {
    /// The pairs that would meet each need.
    needs: Vec<Vec<usize>>,
    /// The needs that each pair would meet.
    meets: Vec<Vec<usize>>,
    changed_needs: BTreeSet<usize>,
    changed_pairs: BTreeSet<usize>,
    chosen: Vec<usize>,
}

impl Cover {
    /// Applies the three rules until none applies. Each keeps a smallest cover within reach.
    fn simplify(&mut self) {
        while !(self.changed_needs.is_empty() && self.changed_pairs.is_empty()) {
            while let Some(need) = self.changed_needs.pop_first() {
                if let [only] = self.needs[need][..] {
                    self.choose(only);
                }
                for implied in Vec::from_iter(supersets(need, &self.needs, &self.meets)) {
                    delete(implied, &mut self.needs, &mut self.meets, &mut self.changed_pairs);
                }
            }
            while let Some(pair) = self.changed_pairs.pop_first() {
                if supersets(pair, &self.meets, &self.needs).next().is_some() {
                    delete(pair, &mut self.meets, &mut self.needs, &mut self.changed_needs);
                }
            }
        }
    }

    fn choose(&mut self, pair: usize) {
        self.chosen.push(pair);
        for need in self.meets[pair].clone() {
            delete(need, &mut self.needs, &mut self.meets, &mut self.changed_pairs);
        }
    }
}

/// The other lines of the matrix that hold everything in one line.
fn supersets(
    line: usize,
    lines: &[Vec<usize>],
    across: &[Vec<usize>],
) -> impl Iterator<Item = usize> {
    let rarest =
        lines[line].iter().map(|entry| &across[*entry]).min_by_key(|holders| holders.len());
    rarest.into_iter().flatten().copied().filter(move |other| {
        let mut held = lines[*other].iter();
        *other != line
            && held.len() >= lines[line].len()
            && lines[line].iter().all(|entry| held.find(|held| *held >= entry) == Some(entry))
    })
}

fn delete(
    line: usize,
    lines: &mut [Vec<usize>],
    across: &mut [Vec<usize>],
    changed: &mut BTreeSet<usize>,
) {
    for entry in std::mem::take(&mut lines[line]) {
        across[entry].retain(|holder| *holder != line);
        changed.insert(entry);
    }
}
