//! Exact nearest-neighbour search over points that move.
//!
//! A k-d tree whose cells carry bounding boxes. A point that moves only stretches the boxes above
//! it, so the tree stays right however stale it is, and is rebuilt only to stay fast.

use crate::{Point, squared_distance};

const LEAF_SIZE: usize = 8;

/// The two nearest points so far, as squared distance and index. The lower index wins a tie.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NearestTwo(pub [(f64, usize); 2]);

impl NearestTwo {
    const NONE: Self = Self([(f64::INFINITY, usize::MAX); 2]);

    /// The plain loop, which the tree is checked against.
    pub fn by_scan(points: &[Point], target: Point) -> Self {
        let mut best = Self::NONE;
        for (index, &point) in points.iter().enumerate() {
            best.offer(squared_distance(point, target), index);
        }
        best
    }

    #[inline]
    fn offer(&mut self, squared: f64, index: usize) {
        let [first, second] = self.0;
        if squared <= second.0 && (squared, index) < second {
            let new = (squared, index);
            self.0 = if new < first { [new, first] } else { [first, new] };
        }
    }
}

#[derive(Debug, Clone, Default)]
struct Cell {
    low: Point,
    high: Point,
}

impl Cell {
    const EMPTY: Self = Self { low: [f64::INFINITY; 3], high: [f64::NEG_INFINITY; 3] };

    /// The box's nearest point to `target`. Rounding never puts it beyond a point inside the box.
    #[inline]
    fn nearest_to(&self, target: Point) -> Point {
        std::array::from_fn(|axis| {
            // Comparisons, since `f64::max` pays for handling NaN.
            let above = if target[axis] > self.low[axis] { target[axis] } else { self.low[axis] };
            if above < self.high[axis] { above } else { self.high[axis] }
        })
    }

    #[inline]
    fn holds(&self, point: Point) -> bool {
        (0..3).fold(true, |inside, at| {
            inside & (self.low[at] <= point[at]) & (point[at] <= self.high[at])
        })
    }

    fn stretch(&mut self, point: Point) {
        self.low = std::array::from_fn(|axis| self.low[axis].min(point[axis]));
        self.high = std::array::from_fn(|axis| self.high[axis].max(point[axis]));
    }
}

/// A complete binary tree: the root is cell 1, and cell `n` has cells `2n` and `2n + 1` below it.
#[derive(Debug, Clone)]
pub struct Tree {
    cells: Vec<Cell>,
    /// The points of each leaf. The leaves are the second half of `cells`.
    leaves: Vec<Vec<u32>>,
    leaf_of: Vec<u32>,
    /// How much has changed since the last build, in boxes stretched.
    wear: usize,
}

impl Tree {
    pub fn new(points: &[Point]) -> Self {
        let leaves = points.len().div_ceil(LEAF_SIZE).next_power_of_two();
        let mut tree = Self {
            cells: vec![Cell::EMPTY; 2 * leaves],
            leaves: vec![Vec::new(); leaves],
            leaf_of: vec![0; points.len()],
            wear: 0,
        };
        tree.fill(1, &mut (0..points.len() as u32).collect::<Vec<_>>(), points);
        tree
    }

    fn fill(&mut self, cell: usize, members: &mut [u32], points: &[Point]) {
        members.iter().for_each(|&member| self.cells[cell].stretch(points[member as usize]));
        if let Some(leaf) = cell.checked_sub(self.leaves.len()) {
            members.iter().for_each(|&member| self.leaf_of[member as usize] = leaf as u32);
            self.leaves[leaf] = members.to_vec();
        } else {
            let side = |axis: usize| self.cells[cell].high[axis] - self.cells[cell].low[axis];
            let axis =
                (1..3).fold(0, |best, axis| if side(axis) > side(best) { axis } else { best });
            let half = members.len() / 2;
            members.select_nth_unstable_by(half, |&a, &b| {
                points[a as usize][axis].total_cmp(&points[b as usize][axis])
            });
            let (lower, upper) = members.split_at_mut(half);
            self.fill(2 * cell, lower, points);
            self.fill(2 * cell + 1, upper, points);
        }
    }

    /// Takes note that a point is now at `place`.
    #[inline]
    pub fn moved(&mut self, index: usize, place: Point) {
        let mut cell = self.leaves.len() + self.leaf_of[index] as usize;
        while cell > 0 && !self.cells[cell].holds(place) {
            self.cells[cell].stretch(place);
            self.wear += 1;
            cell /= 2;
        }
    }

    /// Adds a point, with the next index, to the leaf of one that is near it.
    pub fn push(&mut self, place: Point, near: usize) {
        let (index, leaf) = (self.leaf_of.len(), self.leaf_of[near]);
        self.leaf_of.push(leaf);
        self.leaves[leaf as usize].push(index as u32);
        self.wear += 16 * self.leaves[leaf as usize].len();
        self.moved(index, place);
    }

    /// Whether a new tree would repay its building.
    pub fn is_worn(&self) -> bool {
        self.wear > 48 * self.leaf_of.len()
    }

    #[inline]
    pub fn nearest_two(&self, points: &[Point], target: Point) -> NearestTwo {
        let mut best = NearestTwo::NONE;
        self.search::<1>(1, points, target, &mut best);
        best
    }

    /// Makes `best` right up to its entry numbered `LAST`.
    fn search<const LAST: usize>(
        &self,
        cell: usize,
        points: &[Point],
        target: Point,
        best: &mut NearestTwo,
    ) {
        if let Some(leaf) = cell.checked_sub(self.leaves.len()) {
            for &member in &self.leaves[leaf] {
                best.offer(squared_distance(points[member as usize], target), member as usize);
            }
            return;
        }
        let gap = |cell: usize| squared_distance(self.cells[cell].nearest_to(target), target);
        let (left, right) = ((gap(2 * cell), 2 * cell), (gap(2 * cell + 1), 2 * cell + 1));
        for (gap, below) in if left.0 <= right.0 { [left, right] } else { [right, left] } {
            if gap <= best.0[LAST].0 {
                self.search::<LAST>(below, points, target, best);
            }
        }
    }
}

/// Fixed points, indexed for finding the nearest.
#[derive(Debug, Clone)]
pub struct PointSet {
    points: Vec<Point>,
    tree: Tree,
}

impl PointSet {
    pub fn new(points: impl Into<Vec<Point>>) -> Self {
        let points = points.into();
        Self { tree: Tree::new(&points), points }
    }

    /// The set of these points without repeats, which would slow searches near them.
    pub fn distinct(points: impl IntoIterator<Item = Point>) -> Self {
        let mut points: Vec<Point> = points.into_iter().collect();
        points.sort_unstable_by_key(|point| point.map(f64::to_bits));
        points.dedup();
        Self::new(points)
    }

    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// The index of the nearest point, if there is any.
    pub fn nearest(&self, target: Point) -> Option<usize> {
        Some(self.best::<0>(target).1).filter(|&index| index < self.points.len())
    }

    /// The nearest point and the next, as far as there are so many.
    pub fn two_nearest(&self, target: Point) -> [Option<Point>; 2] {
        self.tree.nearest_two(&self.points, target).0.map(|(_, at)| self.points.get(at).copied())
    }

    /// The distance to the nearest point. Infinite if there is none.
    pub fn distance_to(&self, target: Point) -> f64 {
        self.best::<0>(target).0.sqrt()
    }

    /// The distance from each point to the nearest other one.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = f64> {
        self.points.iter().map(|&point| self.best::<1>(point).0.sqrt())
    }

    fn best<const RANK: usize>(&self, target: Point) -> (f64, usize) {
        let mut best = NearestTwo::NONE;
        self.tree.search::<RANK>(1, &self.points, target, &mut best);
        best.0[RANK]
    }
}
