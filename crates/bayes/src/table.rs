//! A distribution for each sensor value and decision.

use rand::Rng;

/// Rows of numbers, one row for each value of a sensor and each decision.
#[derive(Debug, Clone, PartialEq)]
pub struct Table {
    decisions: usize,
    outcomes: usize,
    pub(crate) cells: Vec<f64>,
}

impl Table {
    pub(crate) fn filled([values, decisions, outcomes]: [usize; 3], number: f64) -> Self {
        Self { decisions, outcomes, cells: vec![number; values * decisions * outcomes] }
    }

    /// The counts of sensor values, decisions and outcomes. One that it does not depend on is 1.
    pub fn size(&self) -> [usize; 3] {
        [self.cells.len() / (self.decisions * self.outcomes), self.decisions, self.outcomes]
    }

    pub fn row(&self, value: usize, decision: usize) -> &[f64] {
        &self.cells[(value * self.decisions + decision) * self.outcomes..][..self.outcomes]
    }

    pub(crate) fn row_mut(&mut self, value: usize, decision: usize) -> &mut [f64] {
        &mut self.cells[(value * self.decisions + decision) * self.outcomes..][..self.outcomes]
    }

    pub(crate) fn rows_mut(&mut self) -> impl Iterator<Item = &mut [f64]> {
        self.cells.chunks_exact_mut(self.outcomes)
    }

    /// The paper's way to make distributions less uniform: p ← pⁿ / Z.
    pub(crate) fn sharpen(&mut self, power: f64) {
        for row in self.rows_mut() {
            row.iter_mut().for_each(|share| *share = share.powf(power));
            normalise(row);
        }
    }

    /// Gives each decision random leanings of its own, and each row some noise besides.
    pub(crate) fn scatter(&mut self, random: &mut impl Rng) {
        let leanings: Vec<f64> = (0..self.decisions * self.outcomes)
            .map(|_| 0.05 + random.random::<f64>().powi(2))
            .collect();
        for (cell, leaning) in self.cells.iter_mut().zip(leanings.iter().cycle()) {
            *cell *= leaning * random.random_range(0.5..1.5);
        }
        self.rows_mut().for_each(normalise);
    }

    /// Makes half of each row of a table of next decisions go to staying in the same one.
    pub(crate) fn make_sticky(&mut self) {
        let decisions = self.decisions;
        for (at, row) in self.rows_mut().enumerate() {
            row[at % decisions] += 1.0;
            normalise(row);
        }
    }
}

pub(crate) fn add(sums: &mut [f64], row: &[f64], weight: f64) {
    sums.iter_mut().zip(row).for_each(|(sum, cell)| *sum += weight * cell);
}

/// Scales a row to sum to 1. One with nothing in it becomes uniform.
pub(crate) fn normalise(row: &mut [f64]) {
    let sum: f64 = row.iter().sum();
    if sum.is_normal() {
        let scale = 1.0 / sum;
        row.iter_mut().for_each(|cell| *cell *= scale);
    } else {
        row.fill(1.0 / row.len() as f64);
    }
}

/// An index, drawn in proportion to its weight.
pub(crate) fn draw(weights: &[f64], random: &mut impl Rng) -> usize {
    let mut left = random.random::<f64>() * weights.iter().sum::<f64>();
    let reached = weights.iter().position(|weight| {
        left -= weight;
        left < 0.0
    });
    reached.or_else(|| weights.iter().rposition(|&weight| weight > 0.0)).unwrap_or(0)
}
