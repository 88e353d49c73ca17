//! The sixteen instance reduction methods that Wilson and Martinez (2000) compare.
//!
//! A pair's class is its step. Its enemies are the pairs with another step.

mod condense;
mod decremental;
mod edit;
mod encoding;
mod selective;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::fmt;
use std::str::FromStr;

use onlooker_scene::Step;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::metric::{Metric, Points};
use super::table::random;
use super::tree::{Subset, Tree};
use super::{BadSetting, Params};

/// A way to choose which pairs to keep.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Reduction {
    None,
    Cnn,
    Snn,
    Ib2,
    Ib3,
    Enn,
    Renn,
    AllKnn,
    Elh,
    ElGrow,
    Explore,
    Drop1,
    Drop2,
    Drop3,
    Drop4,
    Drop5,
    Del,
}

impl Reduction {
    const NAMED: [(Self, &str); 17] = [
        (Self::None, "none"),
        (Self::Cnn, "CNN"),
        (Self::Snn, "SNN"),
        (Self::Ib2, "IB2"),
        (Self::Ib3, "IB3"),
        (Self::Enn, "ENN"),
        (Self::Renn, "RENN"),
        (Self::AllKnn, "All-kNN"),
        (Self::Elh, "ELH"),
        (Self::ElGrow, "ELGrow"),
        (Self::Explore, "Explore"),
        (Self::Drop1, "DROP1"),
        (Self::Drop2, "DROP2"),
        (Self::Drop3, "DROP3"),
        (Self::Drop4, "DROP4"),
        (Self::Drop5, "DROP5"),
        (Self::Del, "DEL"),
    ];

    /// No reduction, then the sixteen methods.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::NAMED.into_iter().map(|(method, _)| method)
    }

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].1
    }
}

impl fmt::Display for Reduction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

impl From<Reduction> for String {
    fn from(method: Reduction) -> Self {
        method.name().into()
    }
}

impl TryFrom<String> for Reduction {
    type Error = BadSetting;

    fn try_from(text: String) -> Result<Self, BadSetting> {
        text.parse()
    }
}

impl FromStr for Reduction {
    type Err = BadSetting;

    fn from_str(text: &str) -> Result<Self, BadSetting> {
        let plain = |name: &str| name.replace(['-', '_', ' '], "").to_lowercase();
        Self::all().find(|method| plain(method.name()) == plain(text)).ok_or_else(|| {
            let known = Self::NAMED.map(|(_, name)| name).join(", ");
            BadSetting(format!("{text:?} is not a reduction method; choose from {known}"))
        })
    }
}

/// The pairs to choose from, with what several methods need to know of them.
pub(super) struct Training<'a> {
    points: &'a Points,
    metric: &'a Metric,
    classes: Vec<usize>,
    class_count: usize,
    /// How many neighbours vote.
    k: usize,
    seed: u64,
    tree: OnceCell<Tree>,
    neighbours: OnceCell<Vec<Vec<usize>>>,
    /// What ELH keeps, which two more methods start from.
    grown: OnceCell<Subset>,
}

impl<'a> Training<'a> {
    pub fn new(points: &'a Points, steps: &[Step], metric: &'a Metric, params: &Params) -> Self {
        let mut distinct = steps.to_vec();
        distinct.sort_unstable();
        distinct.dedup();
        Self {
            points,
            metric,
            classes: steps.iter().map(|step| distinct.partition_point(|s| s < step)).collect(),
            class_count: distinct.len(),
            k: params.neighbours,
            seed: params.seed,
            tree: OnceCell::new(),
            neighbours: OnceCell::new(),
            grown: OnceCell::new(),
        }
    }

    /// The pairs that a method keeps, in order.
    pub fn reduce(&self, method: Reduction) -> Vec<usize> {
        let kept = match method {
            _ if self.len() < 2 => return (0..self.len()).collect(),
            Reduction::None => return (0..self.len()).collect(),
            Reduction::Cnn => condense::cnn(self),
            Reduction::Snn => selective::snn(self),
            Reduction::Ib2 => condense::ib2(self),
            Reduction::Ib3 => condense::ib3(self),
            Reduction::Enn => edit::enn(self),
            Reduction::Renn => edit::renn(self),
            Reduction::AllKnn => edit::all_knn(self),
            Reduction::Elh => encoding::elh(self),
            Reduction::ElGrow => encoding::el_grow(self),
            Reduction::Explore => encoding::explore(self),
            Reduction::Drop1 => decremental::drop1(self),
            Reduction::Drop2 => decremental::drop2(self),
            Reduction::Drop3 => decremental::drop3(self),
            Reduction::Drop4 => decremental::drop4(self),
            Reduction::Drop5 => decremental::drop5(self),
            Reduction::Del => decremental::del(self),
        };
        kept.points(self.tree())
    }

    fn len(&self) -> usize {
        self.classes.len()
    }

    fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| Tree::new(self.points, self.metric))
    }

    fn subset(&self, pairs: impl IntoIterator<Item = usize>) -> Subset {
        let mut subset = self.tree().nothing();
        pairs.into_iter().for_each(|pair| subset.insert(self.tree(), pair));
        subset
    }

    /// All the pairs in the seed's order. In the order of play each would follow its neighbour.
    fn shuffled(&self) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.len());
        order.shuffle(&mut random(self.seed, 0));
        order
    }

    /// The `count` others of a subset that are nearest to a pair.
    fn nearest(&self, pair: usize, among: &Subset, count: usize) -> Vec<usize> {
        let hits =
            self.tree().nearest(self.points.row(pair), among, count, |hit| hit.point != pair);
        hits.into_iter().map(|hit| hit.point).collect()
    }

    /// Each pair's `k + 1` nearest others.
    fn neighbours(&self) -> &[Vec<usize>] {
        let of = |pair| self.nearest(pair, self.tree().everything(), self.k + 1);
        self.neighbours.get_or_init(|| (0..self.len()).map(of).collect())
    }

    /// Whether the first `k` voters give a pair its own class. A tie goes to the nearest.
    fn agrees<'v>(&self, pair: usize, voters: impl Iterator<Item = &'v usize> + Clone) -> bool {
        let classes = voters.take(self.k).map(|voter| self.classes[*voter]);
        let votes = |class: &usize| classes.clone().filter(|other| other == class).count();
        classes.clone().min_by_key(|class| std::cmp::Reverse(votes(class)))
            == Some(self.classes[pair])
    }

    /// How far each member of a subset is from its nearest enemy there.
    fn enemy_distances(&self, among: &Subset) -> Vec<f32> {
        let (tree, mut enemies) = (self.tree(), among.clone());
        let mut distances = vec![f32::INFINITY; self.len()];
        let mut members = among.points(tree);
        members.sort_by_key(|pair| self.classes[*pair]);
        for class in members.chunk_by(|a, b| self.classes[*a] == self.classes[*b]) {
            class.iter().for_each(|pair| enemies.remove(tree, *pair));
            for pair in class {
                let nearest = tree.first(self.points.row(*pair), &enemies, |_| true);
                distances[*pair] = nearest.map_or(f32::INFINITY, |enemy| enemy.distance);
            }
            class.iter().for_each(|pair| enemies.insert(tree, *pair));
        }
        distances
    }
}
