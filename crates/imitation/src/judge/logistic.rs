//! Ridge logistic regression with balanced classes, solved by L-BFGS.

use argmin::core::{CostFunction, Error, Executor, Gradient};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;

/// How many past steps the solver remembers.
const HISTORY: usize = 10;
/// Far more than convergence takes, since the penalty makes the loss strongly convex.
const MOST_ITERATIONS: u64 = 1000;
const GRADIENT_TOLERANCE: f64 = 1e-6;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The weights whose score is higher for the second class.
pub fn fit(classes: [Vec<Vec<f64>>; 2], penalty: f64) -> Vec<f64> {
    let start = vec![0.0; classes[0][0].len()];
    let solve = || {
        let solver = LBFGS::new(MoreThuenteLineSearch::new(), HISTORY)
            .with_tolerance_grad(GRADIENT_TOLERANCE)?;
        Executor::new(Loss { classes, penalty }, solver)
            .configure(|state| state.param(start).max_iters(MOST_ITERATIONS))
            .run()
    };
    let solved = solve().expect("the loss is finite everywhere");
    solved.state.best_param.expect("the start counts as a solution")
}

struct Loss {
    classes: [Vec<Vec<f64>>; 2],
    penalty: f64,
}

impl Loss {
    /// Each row with its sign and weight. The classes weigh the same, however many rows each has.
    fn rows(&self) -> impl Iterator<Item = (&[f64], f64, f64)> {
        self.classes.iter().zip([-1.0, 1.0]).flat_map(|(rows, sign)| {
            rows.iter().map(move |row| (&row[..], sign, 0.5 / rows.len() as f64))
        })
    }
}

impl CostFunction for Loss {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, weights: &Vec<f64>) -> Result<f64, Error> {
        let softplus = |x: f64| x.max(0.0) + (-x.abs()).exp().ln_1p();
        let losses =
            self.rows().map(|(row, sign, share)| share * softplus(-sign * dot(weights, row)));
        Ok(losses.sum::<f64>() + self.penalty * dot(weights, weights) / 2.0)
    }
}

impl Gradient for Loss {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, weights: &Vec<f64>) -> Result<Vec<f64>, Error> {
        let mut gradient = Vec::from_iter(weights.iter().map(|weight| self.penalty * weight));
        for (row, sign, share) in self.rows() {
            let slope = -sign * share / (1.0 + (sign * dot(weights, row)).exp());
            gradient.iter_mut().zip(row).for_each(|(sum, x)| *sum += slope * x);
        }
        Ok(gradient)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_converges_to_the_log_odds() {
        // The feature is on in a quarter of one class and three quarters of the other.
        let class =
            |on: usize, all: usize| (0..all).map(|at| vec![f64::from(at < on), 1.0]).collect();
        let weights = super::fit([class(10, 40), class(3, 4)], 1e-9);
        assert!((weights[0] - 9f64.ln()).abs() < 1e-3 && (weights[1] + 3f64.ln()).abs() < 1e-3);
    }
}
