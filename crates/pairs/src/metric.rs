//! A distance over rows of numbers, worked out for several rows or boxes at once.

/// One number for each of the rows or boxes that are measured at once.
pub(super) type Fan = wide::f32x16;

/// Rows of numbers, all of one width. Not-a-number stands for a value that is not there.
#[derive(Debug, Clone)]
pub(super) struct Points {
    pub width: usize,
    pub values: Vec<f32>,
}

impl Points {
    pub fn new(width: usize) -> Self {
        Self { width, values: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.width..][..self.width]
    }

    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let mut selected = Self::new(self.width);
        rows.into_iter().for_each(|row| selected.values.extend_from_slice(self.row(row)));
        selected
    }
}

/// One weighted part of the distance.
#[derive(Debug, Clone, Copy)]
pub(super) struct Term {
    pub lane: usize,
    pub weight: f32,
}

/// What some pairs of codes cost beyond their term's weight.
#[derive(Debug, Clone)]
pub(super) struct Surcharges {
    pub lane: usize,
    /// For two different codes that are not listed.
    pub usual: f32,
    pub listed: Vec<([f32; 2], f32)>,
}

/// A sum of terms. A value that is missing on either side adds nothing.
#[derive(Debug, Clone, Default)]
pub(super) struct Metric {
    /// The gap in one lane.
    pub lines: Vec<Term>,
    /// The Euclidean gap in a lane and the next.
    pub planes: Vec<Term>,
    /// Whether two whole numbers differ.
    pub codes: Vec<Term>,
    pub surcharges: Vec<Surcharges>,
}

/// The larger number, or `b` if either is missing. Unlike `f32::max` it is one instruction.
#[inline(always)]
pub(super) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub(super) fn gap(a: f32, b: f32) -> f32 {
    larger((a - b).abs(), 0.0)
}

impl Metric {
    /// Sums the terms, given each lane's gaps. Rows and boxes share this order of addition, so
    /// rounding never lifts a box's bound above the distance of a row inside it.
    #[inline(always)]
    pub fn sum(&self, gaps: impl Fn(usize) -> Fan) -> Fan {
        // Negative and missing gaps become 0.
        let clean = |gaps: Fan| gaps & gaps.simd_gt(Fan::ZERO);
        let mut total = Fan::ZERO;
        for term in &self.lines {
            total += clean(gaps(term.lane)) * term.weight;
        }
        for term in &self.planes {
            let (x, y) = (clean(gaps(term.lane)), clean(gaps(term.lane + 1)));
            total += (x * x + y * y).sqrt() * term.weight;
        }
        for term in &self.codes {
            total += gaps(term.lane).simd_gt(Fan::ZERO) & Fan::splat(term.weight);
        }
        total
    }

    /// What must be added to [`Self::sum`] to give the distance.
    pub fn surcharge(&self, a: &[f32], b: impl Fn(usize) -> f32) -> f32 {
        let charge = |table: &Surcharges| {
            let (a, b) = (a[table.lane], b(table.lane));
            let listed = table.listed.iter().find(|(pair, _)| *pair == [a, b] || *pair == [b, a]);
            if gap(a, b) > 0.0 { listed.map_or(table.usual, |(_, cost)| *cost) } else { 0.0 }
        };
        self.surcharges.iter().map(charge).sum()
    }

    /// The plain form, which the search is checked against.
    #[cfg(test)]
    pub fn distance(&self, a: &[f32], b: &[f32]) -> f32 {
        let gap = |lane: usize| gap(a[lane], b[lane]);
        let length = |lane| (gap(lane) * gap(lane) + gap(lane + 1) * gap(lane + 1)).sqrt();
        let lines = self.lines.iter().map(|term| gap(term.lane) * term.weight);
        let planes = self.planes.iter().map(|term| length(term.lane) * term.weight);
        let codes = self.codes.iter().map(|term| gap(term.lane).min(1.0) * term.weight);
        lines.chain(planes).chain(codes).sum::<f32>() + self.surcharge(a, |lane| b[lane])
    }

    /// Each lane that counts, with its weight and the largest gap that makes a difference.
    pub fn lanes(&self) -> impl Iterator<Item = (Term, f32)> {
        let second = self.planes.iter().map(|term| Term { lane: term.lane + 1, ..*term });
        let open = self.lines.iter().chain(&self.planes).copied().chain(second);
        open.map(|term| (term, f32::INFINITY)).chain(self.codes.iter().map(|term| (*term, 1.0)))
    }
}
