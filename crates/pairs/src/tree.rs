//! Exact nearest-neighbour search: a tree of boxes whose nodes measure all their children at once.

use std::array::from_fn;

use wide::u32x16;

use super::metric::{Fan, Metric, Points, gap, larger};

/// The children of a node, or the points of a leaf.
const FAN: usize = 16;

/// A point that a search found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Hit {
    pub point: usize,
    pub distance: f32,
}

#[derive(Debug, Clone, Copy)]
struct Place {
    node: u32,
    slot: u8,
}

#[derive(Debug, Clone)]
struct Node {
    parent: Option<Place>,
    is_leaf: bool,
    /// Points in a leaf, nodes otherwise.
    children: [u32; FAN],
    /// Where its lanes begin: a fan for each in a leaf, a low and a high one otherwise.
    start: usize,
}

#[derive(Debug, Clone)]
pub(super) struct Tree {
    metric: Metric,
    width: usize,
    nodes: Vec<Node>,
    lanes: Vec<Fan>,
    places: Vec<Place>,
    everything: Subset,
}

/// The points that a search may find, each with the farthest that it may be from the query.
#[derive(Debug, Clone)]
pub(super) struct Subset {
    /// The longest reach under each child of each node.
    reach: Vec<Fan>,
}

impl Subset {
    const OUT: f32 = -1.0;

    pub fn contains(&self, tree: &Tree, point: usize) -> bool {
        let place = tree.places[point];
        self.reach[place.node as usize].as_array()[place.slot as usize] >= 0.0
    }

    pub fn insert(&mut self, tree: &Tree, point: usize) {
        self.set_reach(tree, point, f32::INFINITY);
    }

    pub fn remove(&mut self, tree: &Tree, point: usize) {
        self.set_reach(tree, point, Self::OUT);
    }

    pub fn set_reach(&mut self, tree: &Tree, point: usize, mut reach: f32) {
        let mut next = Some(tree.places[point]);
        while let Some(Place { node, slot }) = next {
            let reaches = &mut self.reach[node as usize];
            if std::mem::replace(&mut reaches.as_mut_array()[slot as usize], reach) == reach {
                break;
            }
            reach = reaches.fast_reduce_max();
            next = tree.nodes[node as usize].parent;
        }
    }

    /// Its points, in order.
    pub fn points(&self, tree: &Tree) -> Vec<usize> {
        (0..tree.places.len()).filter(|point| self.contains(tree, *point)).collect()
    }
}

impl Tree {
    pub fn new(points: &Points, metric: &Metric) -> Self {
        let mut tree = Self {
            metric: metric.clone(),
            width: points.width,
            nodes: Vec::new(),
            lanes: Vec::new(),
            places: vec![Place { node: 0, slot: 0 }; points.len()],
            everything: Subset { reach: Vec::new() },
        };
        tree.grow(points, &mut Vec::from_iter(0..points.len()), None);
        tree
    }

    pub fn everything(&self) -> &Subset {
        &self.everything
    }

    pub fn nothing(&self) -> Subset {
        Subset { reach: vec![Fan::splat(Subset::OUT); self.nodes.len()] }
    }

    /// Shows `found` every point of a subset that is within both its own reach and the limit,
    /// roughly nearest first. The limit begins infinite, and `found` may lower it.
    pub fn search(&self, query: &[f32], among: &Subset, mut found: impl FnMut(Hit, &mut f32)) {
        let mut limit = f32::INFINITY;
        self.descend(0, query, among, &mut limit, &mut found);
    }

    /// The nearest point that passes a test. Of equals, the first found.
    pub fn first(
        &self,
        query: &[f32],
        among: &Subset,
        passes: impl Fn(Hit) -> bool,
    ) -> Option<Hit> {
        let mut first = None;
        self.search(query, among, |hit, limit| {
            if passes(hit) {
                (first, *limit) = (Some(hit), hit.distance.next_down());
            }
        });
        first
    }

    /// The `count` nearest points that pass a test, nearest first. Of equals, the first found.
    pub fn nearest(
        &self,
        query: &[f32],
        among: &Subset,
        count: usize,
        passes: impl Fn(Hit) -> bool,
    ) -> Vec<Hit> {
        let mut hits: Vec<Hit> = Vec::with_capacity(count + 1);
        self.search(query, among, |hit, limit| {
            if passes(hit) {
                hits.insert(hits.partition_point(|held| held.distance <= hit.distance), hit);
                hits.truncate(count);
                if hits.len() == count {
                    *limit = hits[count - 1].distance.next_down();
                }
            }
        });
        hits
    }

    /// Fills `ties` with all the points at the least distance, in no set order.
    pub fn all_nearest(&self, query: &[f32], among: &Subset, ties: &mut Vec<usize>) {
        ties.clear();
        self.search(query, among, |hit, limit| {
            if hit.distance < *limit {
                *limit = hit.distance;
                ties.clear();
            }
            ties.push(hit.point);
        });
    }

    fn descend(
        &self,
        index: usize,
        query: &[f32],
        among: &Subset,
        limit: &mut f32,
        found: &mut impl FnMut(Hit, &mut f32),
    ) {
        let (node, reach) = (&self.nodes[index], among.reach[index]);
        let bounds = self.bounds(node, query);
        // Each key is a bound with its slot in the last bits, so that one minimum gives both.
        // The added 1 keeps it clear of the subnormal numbers, which are slow.
        let slots = u32x16::from_array(from_fn(|slot| slot as u32));
        let keys =
            Fan::from_bits((bounds + 1.0).to_bits() & u32x16::splat(!0 << FAN.ilog2()) | slots);
        let mut open = bounds.simd_le(reach) & bounds.simd_le(Fan::splat(*limit));
        while open.any() {
            let key = open.select(keys, Fan::splat(f32::INFINITY)).fast_reduce_min();
            let slot = key.to_bits() as usize % FAN;
            let child = node.children[slot] as usize;
            if node.is_leaf {
                let value = |lane: usize| self.lanes[node.start + lane].as_array()[slot];
                let distance = bounds.as_array()[slot] + self.metric.surcharge(query, value);
                if distance <= *limit && distance <= reach.as_array()[slot] {
                    found(Hit { point: child, distance }, limit);
                }
            } else {
                self.descend(child, query, among, limit, found);
            }
            open &= keys.simd_gt(Fan::splat(key)) & bounds.simd_le(Fan::splat(*limit));
        }
    }

    /// The least distance that anything under each child can have.
    fn bounds(&self, node: &Node, query: &[f32]) -> Fan {
        let lanes = &self.lanes[node.start..];
        if node.is_leaf {
            self.metric.sum(|lane| (lanes[lane] - query[lane]).abs())
        } else {
            self.metric.sum(|lane| {
                (lanes[2 * lane] - query[lane]).fast_max(query[lane] - lanes[2 * lane + 1])
            })
        }
    }

    fn grow(&mut self, points: &Points, members: &mut [usize], parent: Option<Place>) -> u32 {
        let (index, start, is_leaf) = (self.nodes.len(), self.lanes.len(), members.len() <= FAN);
        self.nodes.push(Node { parent, is_leaf, children: [0; FAN], start });
        self.everything.reach.push(Fan::splat(Subset::OUT));
        self.lanes.resize(start + self.width * if is_leaf { 1 } else { 2 }, Fan::ZERO);
        let groups =
            if is_leaf { members.chunks_mut(1).collect() } else { self.divide(points, members) };
        for (slot, group) in groups.into_iter().enumerate() {
            let place = Place { node: index as u32, slot: slot as u8 };
            self.everything.reach[index].as_mut_array()[slot] = f32::INFINITY;
            self.nodes[index].children[slot] = if is_leaf {
                for (lane, value) in points.row(group[0]).iter().enumerate() {
                    self.lanes[start + lane].as_mut_array()[slot] = *value;
                }
                self.places[group[0]] = place;
                group[0] as u32
            } else {
                for (lane, [low, high]) in enclose(points, group).into_iter().enumerate() {
                    self.lanes[start + 2 * lane].as_mut_array()[slot] = low;
                    self.lanes[start + 2 * lane + 1].as_mut_array()[slot] = high;
                }
                self.grow(points, group, Some(place))
            };
        }
        index as u32
    }

    /// Splits the largest group until there is one for each child, or each fits a leaf.
    fn divide<'a>(&self, points: &Points, members: &'a mut [usize]) -> Vec<&'a mut [usize]> {
        let mut groups = vec![members];
        while groups.len() < FAN
            && let Some(largest) = groups.pop_if(|largest| largest.len() > FAN)
        {
            let cut = self.split(points, largest);
            groups.extend(<[_; 2]>::from(largest.split_at_mut(cut)));
            groups.sort_by_key(|group| group.len());
        }
        groups
    }

    /// Parts a group at the mean of its most spread lane, and says where the second part begins.
    fn split(&self, points: &Points, group: &mut [usize]) -> usize {
        let sample = points.select(group.iter().copied().step_by(group.len().div_ceil(48)));
        let spreads = self.metric.lanes().map(|(term, widest)| {
            let values = || sample.values[term.lane..].iter().step_by(sample.width);
            let there = values().filter(|value| !value.is_nan());
            let (count, sum) = there.fold((0.0, 0.0), |(count, sum), at| (count + 1.0, sum + at));
            let mean = sum / count;
            let spread: f32 = values().map(|value| gap(*value, mean).min(widest).powi(2)).sum();
            (spread * term.weight * term.weight, term.lane, mean)
        });
        let mut cut = 0;
        if let Some((_, lane, mean)) = spreads.max_by(|a, b| a.0.total_cmp(&b.0)) {
            for at in 0..group.len() {
                if points.row(group[at])[lane] < mean {
                    group.swap(cut, at);
                    cut += 1;
                }
            }
        }
        if cut == 0 || cut == group.len() { group.len() / 2 } else { cut }
    }
}

/// The range of each lane. A missing value is no distance from anything, so it opens the range.
fn enclose(points: &Points, group: &[usize]) -> Vec<[f32; 2]> {
    let mut ranges = vec![[f32::INFINITY, f32::NEG_INFINITY]; points.width];
    for point in group {
        for ([low, high], value) in ranges.iter_mut().zip(points.row(*point)) {
            *low = low.min(larger(*value, f32::NEG_INFINITY));
            *high = high.max(-larger(-value, f32::NEG_INFINITY));
        }
    }
    ranges
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::metric::{Surcharges, Term};
    use super::*;

    /// Few distinct values, so that ties are common, with thirds, so that sums round.
    fn row() -> impl Strategy<Value = Vec<f32>> {
        let value = prop_oneof![9 => (-6..6).prop_map(|n| n as f32 / 3.0), 1 => Just(f32::NAN)];
        (prop::collection::vec(value, 4), 0..4)
            .prop_map(|(values, code)| [values, vec![code as f32]].concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn searches_agree_with_brute_force(
            rows in prop::collection::vec((row(), -1..6), 0..700),
            queries in prop::collection::vec(row(), 8),
            weights in prop::array::uniform4((0..5).prop_map(|n| n as f32 * 0.7)),
        ) {
            let term = |lane, weight: usize| Term { lane, weight: weights[weight] };
            let metric = Metric {
                lines: vec![term(0, 0), term(1, 1)],
                planes: vec![term(2, 2)],
                codes: vec![term(4, 3)],
                surcharges: vec![Surcharges { lane: 4, usual: 0.5, listed: vec![([1., 3.], 2.)] }],
            };
            let values = rows.iter().flat_map(|(row, _)| row.clone()).collect();
            let tree = Tree::new(&Points { width: 5, values }, &metric);
            let mut subset = tree.everything().clone();
            for (point, (_, reach)) in rows.iter().enumerate() {
                subset.set_reach(&tree, point, *reach as f32);
            }
            for query in &queries {
                let distances = Vec::from_iter(rows.iter().map(|row| metric.distance(query, &row.0)));
                let those = |test: &dyn Fn(usize) -> bool| {
                    Vec::from_iter((0..rows.len()).filter(|point| test(*point)))
                };
                let mut sorted = distances.clone();
                sorted.sort_by(f32::total_cmp);
                sorted.truncate(5);
                let nearest = tree.nearest(query, tree.everything(), 5, |_| true);
                prop_assert_eq!(&Vec::from_iter(nearest.iter().map(|hit| distances[hit.point])), &sorted);

                let mut found = Vec::new();
                tree.all_nearest(query, tree.everything(), &mut found);
                found.sort();
                prop_assert_eq!(&found, &those(&|point| distances[point] == sorted[0]));

                found.clear();
                tree.search(query, &subset, |hit, _| found.push(hit.point));
                found.sort();
                prop_assert_eq!(found, those(&|point| distances[point] <= rows[point].1 as f32));
            }
        }
    }
}
