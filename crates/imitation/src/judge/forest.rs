//! Extremely randomised trees (Geurts et al. 2006), with balanced classes.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const TREES: usize = 100;
/// A node with fewer rows is not split.
const FEWEST_ROWS: usize = 6;
const DEEPEST: usize = 24;

/// A row's features, and its weight under its class.
type Row<'a> = (&'a [f64], [f64; 2]);

enum Tree {
    /// The share of the second class.
    Leaf(f64),
    /// A feature, a threshold, and the trees below it and from it on.
    Split(usize, f64, Box<[Tree; 2]>),
}

/// A score that is higher for the second class.
pub fn train(classes: &[Vec<&Vec<f64>>; 2]) -> impl Fn(&Vec<f64>) -> f64 + use<> {
    let mut rows = Vec::<Row>::new();
    for (class, own) in classes.iter().enumerate() {
        let weights = [0, 1].map(|it| f64::from(it == class) / own.len() as f64);
        rows.extend(own.iter().map(|row| (&row[..], weights)));
    }
    let varies = |at: &usize| rows.iter().any(|row| row.0[*at] != rows[0].0[*at]);
    let features = Vec::from_iter((0..rows[0].0.len()).filter(varies));
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let trees =
        Vec::from_iter((0..TREES).map(|_| Tree::grow(&rows, &features, DEEPEST, &mut random)));
    move |row| trees.iter().map(|tree| tree.share(row)).sum()
}

fn weigh<'a>(rows: impl Iterator<Item = &'a Row<'a>>) -> [f64; 2] {
    rows.fold([0.0; 2], |sum, row| [sum[0] + row.1[0], sum[1] + row.1[1]])
}

impl Tree {
    /// Takes the purest, by Gini's measure, of a few splits drawn at random.
    fn grow(rows: &[Row], features: &[usize], depth: usize, random: &mut ChaCha8Rng) -> Self {
        let all = weigh(rows.iter());
        let leaf = Self::Leaf(all[1] / (all[0] + all[1]));
        if rows.len() < FEWEST_ROWS || all.contains(&0.0) || depth == 0 {
            return leaf;
        }
        let split = |_| {
            let feature = features[random.random_range(0..features.len())];
            let values = || rows.iter().map(|row| row.0[feature]);
            let (low, high) =
                (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
            let threshold = high - random.random::<f64>() * (high - low);
            let below = weigh(rows.iter().filter(|row| row.0[feature] < threshold));
            let impurity = |[a, b]: [f64; 2]| a * b / (a + b).max(1e-12);
            let cost = impurity(below) + impurity([all[0] - below[0], all[1] - below[1]]);
            (threshold > low).then_some((cost, feature, threshold))
        };
        let splits = (0..2 * features.len().isqrt()).filter_map(split);
        let Some((_, feature, threshold)) = splits.min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return leaf;
        };
        let sides: (Vec<Row>, Vec<Row>) = rows.iter().partition(|row| row.0[feature] < threshold);
        let trees = [sides.0, sides.1].map(|side| Self::grow(&side, features, depth - 1, random));
        Self::Split(feature, threshold, trees.into())
    }

    fn share(&self, row: &[f64]) -> f64 {
        match self {
            Self::Leaf(share) => *share,
            Self::Split(feature, threshold, trees) => {
                trees[usize::from(row[*feature] >= *threshold)].share(row)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_tells_classes_that_differ_only_in_how_two_features_go_together() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let rows = Vec::from_iter(
            (0..600).map(|_| Vec::from_iter((0..4).map(|_| random.random_range(-1.0..1.0)))),
        );
        let class = |row: &Vec<f64>| row[0] * row[1] > 0.0;
        let score = train(
            &[false, true].map(|own| rows[..400].iter().filter(|it| class(it) == own).collect()),
        );
        let right =
            rows[400..].iter().filter(|row| (score(row) > TREES as f64 / 2.0) == class(row));
        assert!(right.count() > 170);
    }
}
