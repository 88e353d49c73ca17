//! The difference of two means.
//!
//! Welch's test holds its level under unequal spreads, and a permutation test under skew. Neither
//! does under both, so a difference must pass both.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::estimate::{Estimate, student};
use super::spread::Spread;

const PERMUTATIONS: usize = 2000;
/// Statistics within this share of each other differ only by rounding.
const ROUNDING: f64 = 1e-9;

/// A statistic of two sides, for each of many seeded relabellings of their values.
pub fn permutations(sides: [&[f64]; 2], statistic: impl Fn([&[f64]; 2]) -> f64) -> Vec<f64> {
    let (mut values, mut random) = (sides.concat(), ChaCha8Rng::seed_from_u64(0));
    values.sort_by(f64::total_cmp);
    let relabel = |_| {
        let (fewer, rest) = values.partial_shuffle(&mut random, sides[0].len().min(sides[1].len()));
        statistic(if fewer.len() == sides[0].len() { [fewer, rest] } else { [rest, fewer] })
    };
    (0..PERMUTATIONS).map(relabel).collect()
}

/// Holm's correction: the chance of any false alarm among all the tests.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let stepped = |p: f64| p * p_values.iter().filter(|other| **other >= p).count() as f64;
    let adjust = |p: &f64| {
        p_values.iter().filter(|other| *other <= p).map(|p| stepped(*p)).fold(0.0, f64::max)
    };
    p_values.iter().map(|p| adjust(p).min(1.0)).collect()
}

/// The first side's mean less the second's.
#[derive(Debug, Clone)]
pub struct Contrast {
    pub counts: [usize; 2],
    pub means: [f64; 2],
    variances: [f64; 2],
    /// The standard error.
    error: f64,
    /// Absent where there are too few values, or none varies.
    student: Option<StudentsT>,
    /// The sizes of t under relabelling, largest first.
    permuted: Vec<f64>,
}

/// The squared errors of both means. A lone value takes the other side's variance (Crawford and
/// Howell 1998).
fn squared_errors(sides: [&[f64]; 2]) -> (f64, [f64; 2]) {
    let spreads = sides.map(Spread::of_slice);
    let variance = |at: usize| spreads[if sides[at].len() > 1 { at } else { 1 - at }].deviation;
    let errors = [0, 1].map(|at| variance(at).powi(2) / sides[at].len() as f64);
    (spreads[0].mean - spreads[1].mean, errors)
}

impl Contrast {
    fn new(sides: [&[f64]; 2], error: f64, freedom: f64) -> Self {
        let spreads = sides.map(Spread::of_slice);
        let size = spreads[0].mean.abs() + spreads[1].mean.abs();
        Self {
            counts: sides.map(<[f64]>::len),
            means: spreads.map(|spread| spread.mean),
            variances: spreads.map(|spread| spread.deviation.powi(2)),
            error,
            student: student(freedom).filter(|_| error > ROUNDING * size),
            permuted: Vec::new(),
        }
    }

    /// Of two independent samples.
    pub fn between(sides: [&[f64]; 2]) -> Self {
        let ([m, n], (_, [u, v])) = (sides.map(|side| side.len() as f64), squared_errors(sides));
        let welch = (u + v).powi(2) / (u * u / (m - 1.0) + v * v / (n - 1.0));
        let freedom = if m.min(n) > 1.0 { welch } else { m + n - 2.0 };
        let mut permuted = permutations(sides, |sides| {
            let (gap, [u, v]) = squared_errors(sides);
            (gap.abs() / (u + v).sqrt()).max(0.0)
        });
        permuted.sort_by(|a, b| b.total_cmp(a));
        Self { permuted, ..Self::new(sides, (u + v).sqrt(), freedom) }
    }

    /// Of two values for each unit, by the paired t-test.
    pub fn paired(sides: [&[f64]; 2]) -> Self {
        let gaps = Spread::of(sides[0].iter().zip(sides[1]).map(|(a, b)| a - b));
        let count = sides[0].len() as f64;
        Self::new(sides, gaps.deviation / count.sqrt(), count - 1.0)
    }

    fn gap(&self) -> f64 {
        self.means[0] - self.means[1]
    }

    /// Two-sided. The relabelling that was observed is not counted against itself, so that a
    /// sample with few relabellings can still show a difference by Welch's test.
    pub fn p(&self) -> Option<f64> {
        let t = self.gap().abs() / self.error;
        let beyond = self.permuted.partition_point(|other| *other > t * (1.0 + ROUNDING));
        Some((2.0 * self.student?.sf(t)).max(beyond as f64 / PERMUTATIONS as f64))
    }

    /// The half-width of an interval that is wrong with the chance `alpha`.
    fn reach(&self, alpha: f64) -> Option<f64> {
        let permuted = self.permuted.get((alpha * PERMUTATIONS as f64 - ROUNDING) as usize);
        let permuted = permuted.filter(|t| t.is_finite()).map_or(0.0, |t| t * (1.0 - ROUNDING));
        Some(self.student?.inverse_cdf(1.0 - alpha / 2.0).max(permuted) * self.error)
    }

    /// With an interval that is wrong with the chance `alpha`.
    pub fn difference(&self, alpha: f64) -> Estimate {
        Estimate::around(self.gap(), self.reach(alpha))
    }

    /// Hedges' g over the root mean of the two variances, which assumes no equal spreads (Delacre
    /// et al. 2021). Its interval adds the doubt about that divisor (Bonett 2008).
    pub fn hedges_g(&self, alpha: f64) -> Option<Estimate> {
        let variance = self.variances[0].midpoint(self.variances[1]);
        let doubts = [0, 1].map(|at| self.variances[at].powi(2) / (self.counts[at] as f64 - 1.0));
        let freedom = 4.0 * variance.powi(2) / (doubts[0] + doubts[1]);
        let (d, reach) = (self.gap() / variance.sqrt(), self.reach(alpha)? / variance.sqrt());
        let z = student(f64::INFINITY)?.inverse_cdf(1.0 - alpha / 2.0);
        let doubt = z * z / (2.0 * freedom);
        // The end nearer to 0 takes the doubt at itself, and so passes 0 just when the test does.
        let spare = d * d - reach * reach;
        let near = spare / (d.abs() + (reach * reach + doubt * spare.max(0.0)).sqrt());
        let far = d.abs() + (reach * reach + doubt * d * d).sqrt();
        let interval = Some(if d < 0.0 { [-far, -near] } else { [near, far] });
        let value = d * (1.0 - 3.0 / (4.0 * freedom.max(2.0) - 1.0));
        value.is_finite().then_some(Estimate { value, interval })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_contrast_matches_one_worked_by_hand() {
        // Variances of 2.5 give an error of 1 on 8 degrees of freedom, where t is 2.306.
        let contrast = Contrast::between([&[3.0, 4.0, 5.0, 6.0, 7.0], &[1.0, 2.0, 3.0, 4.0, 5.0]]);
        assert!(contrast.difference(0.05).interval.unwrap()[1] >= 4.306);
        assert!((contrast.p().unwrap() - 0.0805).abs() < 0.001);
        let g = contrast.hedges_g(0.05).unwrap().value;
        assert!((g - 2.0 / 2.5f64.sqrt() * 28.0 / 31.0).abs() < 1e-9);
        let paired = Contrast::paired([&[2.0, 4.0, 6.0], &[1.0, 2.0, 3.0]]);
        assert_eq!(paired.difference(0.05).to_string(), "2 [-0.484, 4.48]");
        let lone = Contrast::between([&[3.0], &[1.0]]);
        assert_eq!(
            (lone.difference(0.05).interval, lone.p(), lone.hedges_g(0.05)),
            (None, None, None)
        );
    }

    #[test]
    fn holm_s_steps_never_fall() {
        assert_eq!(holm(&[0.25, 0.0625, 0.1875]), [0.375, 0.1875, 0.375]);
    }
}
