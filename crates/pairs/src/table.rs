//! The pairs of one kind of object, and the nearest-pair rule.

use onlooker_scene::{Case, Step};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::metric::{Metric, Points};
use super::tree::Tree;

/// A generator for one of the many separate uses of a seed.
pub(super) fn random(seed: u64, stream: u64) -> impl Rng {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(stream);
    random
}

/// Pairs, each with the number of times that it was seen.
#[derive(Debug, Clone)]
pub(super) struct Table {
    pub points: Points,
    pub steps: Vec<(Step, u32)>,
    tree: Tree,
}

impl Table {
    pub fn new(points: Points, steps: Vec<(Step, u32)>, metric: &Metric) -> Self {
        Self { tree: Tree::new(&points, metric), points, steps }
    }

    /// The `kept` observations in their order, with each repeat counted on the first.
    pub fn merging(points: &Points, steps: &[Step], kept: &[usize], metric: &Metric) -> Self {
        let bits = |point: usize| points.row(point).iter().map(|value| value.to_bits());
        let order = |a: &usize, b: &usize| bits(*a).cmp(bits(*b)).then(steps[*a].cmp(&steps[*b]));
        let mut sorted = kept.to_vec();
        sorted.sort_by(order);
        let runs = sorted.chunk_by(|a, b| order(a, b).is_eq());
        let mut firsts = Vec::from_iter(runs.map(|run| (run[0], run.len() as u32)));
        firsts.sort_unstable();
        let steps = firsts.iter().map(|(point, count)| (steps[*point], *count)).collect();
        Self::new(points.select(firsts.iter().map(|(point, _)| *point)), steps, metric)
    }

    /// The paper's rule: the commonest step among the nearest pairs, and of those one at random.
    /// The draw depends on the seed and the case alone.
    pub fn predict(&self, row: &[f32], case: &Case, seed: u64) -> Step {
        let mut nearest = Vec::new();
        self.tree.all_nearest(row, self.tree.everything(), &mut nearest);
        match commonest(nearest.iter().map(|pair| self.steps[*pair]))[..] {
            [] => case.no_change(),
            [step] => step,
            ref steps => {
                let stream = (case.frame as u64) << 32 | u64::from(case.id.unwrap_or(0));
                *steps.choose(&mut random(seed, stream)).unwrap_or(&steps[0])
            }
        }
    }
}

/// The choices with the most votes, in order.
pub(super) fn commonest<T: Ord + Copy>(votes: impl Iterator<Item = (T, u32)>) -> Vec<T> {
    let mut totals: Vec<(T, u64)> = Vec::new();
    for (choice, count) in votes {
        match totals.binary_search_by_key(&choice, |(choice, _)| *choice) {
            Ok(at) => totals[at].1 += u64::from(count),
            Err(at) => totals.insert(at, (choice, count.into())),
        }
    }
    let most = totals.iter().map(|(_, total)| *total).max();
    totals.into_iter().filter(|(_, total)| Some(*total) == most).map(|(choice, _)| choice).collect()
}
