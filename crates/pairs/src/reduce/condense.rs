//! Methods that start empty and add the pairs that they get wrong.

use rand::seq::IndexedRandom;

use super::super::table::{commonest, random};
use super::super::tree::Hit;
use super::{Subset, Training};

/// Hart's condensed nearest neighbour: one pair of each class, then passes until none is added.
pub(super) fn cnn(set: &Training) -> Subset {
    let (order, mut unseen) = (set.shuffled(), vec![true; set.class_count]);
    let firsts = order.iter().filter(|pair| std::mem::take(&mut unseen[set.classes[**pair]]));
    let mut kept = set.subset(firsts.copied());
    while add_mistakes(set, &order, &mut kept) {}
    kept
}

/// Aha's IB2: a single pass.
pub(super) fn ib2(set: &Training) -> Subset {
    let mut kept = set.tree().nothing();
    add_mistakes(set, &set.shuffled(), &mut kept);
    kept
}

/// Adds each pair that the kept ones do not surely predict, and says whether there was any.
fn add_mistakes(set: &Training, order: &[usize], kept: &mut Subset) -> bool {
    let (tree, mut nearest, mut added) = (set.tree(), Vec::new(), false);
    for &pair in order {
        if !kept.contains(tree, pair) {
            tree.all_nearest(set.points.row(pair), kept, &mut nearest);
            if commonest(nearest.iter().map(|near| (set.classes[*near], 1))) != [set.classes[pair]]
            {
                kept.insert(tree, pair);
                added = true;
            }
        }
    }
    added
}

/// The z of the intervals that accept and that drop a pair in IB3.
const ACCEPT: f64 = 0.9;
const DROP: f64 = 0.7;

/// Aha's IB3: only pairs that have predicted significantly better than their class's frequency
/// are consulted, and those that do significantly worse are dropped.
pub(super) fn ib3(set: &Training) -> Subset {
    let (tree, mut random) = (set.tree(), random(set.seed, 1));
    let mut kept = tree.nothing();
    let mut records = vec![Record::default(); set.len()];
    let mut class_sizes = vec![0; set.class_count];
    let acceptable =
        |record: Record, class: Record| record.interval(ACCEPT)[0] > class.interval(ACCEPT)[1];
    let mut near: Vec<Hit> = Vec::new();
    for (tries, pair) in (1..).zip(set.shuffled()) {
        class_sizes[set.classes[pair]] += 1;
        let frequency = |pair: usize| Record { hits: class_sizes[set.classes[pair]], tries };
        let mut judge = None;
        near.clear();
        tree.search(set.points.row(pair), &kept, |hit, limit| {
            near.push(hit);
            if acceptable(records[hit.point], frequency(hit.point)) {
                (judge, *limit) = (Some(hit), hit.distance);
            }
        });
        // With no acceptable pair the search saw every kept one.
        let judge = judge.or_else(|| near.choose(&mut random).copied());
        let radius = judge.map_or(0.0, |judge| judge.distance);
        for Hit { point, .. } in near.iter().filter(|hit| hit.distance <= radius) {
            let record = &mut records[*point];
            record.tries += 1;
            record.hits += u32::from(set.classes[*point] == set.classes[pair]);
            if record.interval(DROP)[1] < frequency(*point).interval(DROP)[0] {
                kept.remove(tree, *point);
            }
        }
        if judge.is_none_or(|judge| set.classes[judge.point] != set.classes[pair]) {
            kept.insert(tree, pair);
            records[pair] = Record { hits: 1, tries: 1 };
        }
    }
    let frequency =
        |pair: usize| Record { hits: class_sizes[set.classes[pair]], tries: set.len() as u32 };
    let survivors = kept.points(tree).into_iter();
    set.subset(survivors.filter(|pair| acceptable(records[*pair], frequency(*pair))))
}

#[derive(Debug, Clone, Copy, Default)]
struct Record {
    hits: u32,
    tries: u32,
}

impl Record {
    /// The score interval of the share of hits.
    fn interval(self, z: f64) -> [f64; 2] {
        let (hits, tries) = (f64::from(self.hits), f64::from(self.tries));
        let spread = z * (hits * (tries - hits) / tries + z * z / 4.0).sqrt();
        [-spread, spread].map(|spread| (hits + z * z / 2.0 + spread) / (tries + z * z))
    }
}
