//! Takes out of a series whatever some others can account for.

/// Below this, what is left of a series is rounding error.
const NOTHING: f64 = 1e-6;

pub(super) fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

/// Least squares on some series and a constant, as orthonormal directions.
#[derive(Clone)]
pub(super) struct Basis(Vec<Vec<f64>>);

impl Basis {
    pub fn constant(length: usize) -> Self {
        Self(vec![vec![(length as f64).sqrt().recip(); length]])
    }

    pub fn residue(&self, series: &[f64]) -> Vec<f64> {
        let mut rest = series.to_vec();
        for direction in &self.0 {
            let along = dot(&rest, direction);
            rest.iter_mut().zip(direction).for_each(|(value, part)| *value -= along * part);
        }
        rest
    }

    /// What is left of a series, scaled to length 1, if anything is.
    pub fn novelty(&self, series: &[f64]) -> Option<Vec<f64>> {
        let rest = self.residue(series);
        let length = dot(&rest, &rest).sqrt();
        (length > NOTHING).then(|| rest.iter().map(|value| value / length).collect())
    }

    /// Adds the candidates that account for `target`, the best first, while each earns its place
    /// by the Bayesian information criterion and four observations are left for each.
    pub fn fit(&mut self, target: &[f64], candidates: &[Vec<f64>]) {
        let count = target.len() as f64;
        while 4 * self.0.len() < target.len() {
            let Some(rest) = self.novelty(target) else { return };
            let directions = candidates.iter().filter_map(|candidate| self.novelty(candidate));
            let shares = directions.map(|direction| (dot(&rest, &direction).powi(2), direction));
            match shares.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((share, direction))
                    if count * (1.0 - share).max(NOTHING).ln() + count.ln() < 0.0 =>
                {
                    self.0.push(direction)
                }
                _ => return,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_of_two_candidates_leaves_nothing() {
        let series = |pace: f64| Vec::from_iter((0..30).map(|at| (f64::from(at) * pace).sin()));
        let candidates = [0.7, 1.9, 2.6].map(series);
        let target =
            Vec::from_iter((0..30).map(|at| 5.0 + 2.0 * candidates[0][at] - candidates[2][at]));
        let mut basis = Basis::constant(30);
        basis.fit(&target, &candidates);
        assert_eq!((basis.0.len(), basis.novelty(&target)), (3, None));
    }
}
