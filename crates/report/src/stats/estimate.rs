//! Confidence intervals.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::spread::Spread;
use crate::number::format_number;

/// An estimate, and its 95% interval where there was enough to make one from.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Estimate {
    pub value: f64,
    pub interval: Option<[f64; 2]>,
}

/// Student's distribution is then the normal one to four digits. With many more, its quantiles hang.
const MOST_FREEDOM: f64 = 1e4;

/// Student's distribution. Absent with under one degree of freedom.
pub(super) fn student(freedom: f64) -> Option<StudentsT> {
    StudentsT::new(0.0, 1.0, freedom.clamp(1.0, MOST_FREEDOM)).ok().filter(|_| freedom > 0.999)
}

impl Estimate {
    pub(super) fn around(value: f64, reach: Option<f64>) -> Self {
        Self { value, interval: reach.map(|reach| [value - reach, value + reach]) }
    }

    /// The mean of independent values, with Student's interval.
    pub fn mean(values: &[f64]) -> Option<Self> {
        let (spread, count) = (Spread::of_slice(values), values.len() as f64);
        let reach = |t: StudentsT| t.inverse_cdf(0.975) * spread.deviation / count.sqrt();
        (count > 0.0).then(|| Self::around(spread.mean, student(count - 1.0).map(reach)))
    }

    /// A share with Wilson's interval, at the number of independent trials that would give its
    /// `variance`, and at no more than `trials` (Korn and Graubard 1998).
    pub fn share(value: f64, variance: f64, freedom: f64, trials: f64) -> Self {
        let binomial = value * (1.0 - value);
        let trials = if variance > 0.0 { trials.min(binomial / variance) } else { trials };
        let wilson = |t: StudentsT| {
            let pull = t.inverse_cdf(0.975).powi(2) / trials;
            let reach = (pull * (binomial + pull / 4.0)).sqrt();
            [-reach, reach].map(|by| ((value + pull / 2.0 + by) / (1.0 + pull)).clamp(0.0, 1.0))
        };
        Self { value, interval: student(freedom).filter(|_| trials > 0.0).map(wilson) }
    }

    /// A share of trials that come in clusters, such as frames in stretches of play, from each
    /// cluster's successes and trials.
    pub fn of_clusters(clusters: &[[f64; 2]]) -> Option<Self> {
        let [part, whole] = [0, 1].map(|at| clusters.iter().map(|pair| pair[at]).sum::<f64>());
        let count = clusters.iter().filter(|[_, trials]| *trials > 0.0).count() as f64;
        let share = part / whole;
        let squares: f64 = clusters.iter().map(|[part, all]| (part - share * all).powi(2)).sum();
        let variance = squares / whole.powi(2) * count / (count - 1.0).max(1.0);
        (whole > 0.0).then(|| Self::share(share, variance, count - 1.0, whole))
    }

    pub fn excludes(&self, value: f64) -> bool {
        self.interval.is_some_and(|[low, high]| value < low || high < value)
    }
}

impl std::fmt::Display for Estimate {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&format_number(self.value))?;
        match self.interval.map(|ends| ends.map(format_number)) {
            Some([low, high]) => write!(out, " [{low}, {high}]"),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_has_the_interval_of_the_tables_of_t() {
        let shown = |values: &[f64]| Estimate::mean(values).map(|mean| mean.to_string());
        assert_eq!(shown(&[1.0, 2.0, 3.0, 4.0, 5.0]).unwrap(), "3 [1.04, 4.96]");
        assert_eq!([shown(&[2.0]), shown(&[])], [Some("2".into()), None]);
    }

    #[test]
    fn independent_trials_have_wilson_s_interval_and_bursts_a_wider_one() {
        assert_eq!(Estimate::share(0.8, 0.0, f64::INFINITY, 10.0).to_string(), "0.8 [0.49, 0.943]");
        let mut burst = [[60.0, 60.0]; 20];
        burst[0][0] = 20.0;
        let low = |clusters| Estimate::of_clusters(clusters).unwrap().interval.unwrap()[0];
        assert!(low(&burst) < 0.85 && low(&[[58.0, 60.0]; 20]) > 0.95);
    }
}
