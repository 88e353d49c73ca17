use serde::Serialize;

use crate::number::{decimals, format_number};

/// The mean and sample standard deviation of some runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Spread {
    pub mean: f64,
    pub deviation: f64,
}

impl Spread {
    /// The mean of no values is not a number, and the deviation of one is 0.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        Self::of_slice(&Vec::from_iter(values))
    }

    pub(super) fn of_slice(values: &[f64]) -> Self {
        let (count, mut sum, mut squares) = (values.len() as f64, 0.0, 0.0);
        for value in values {
            sum += value;
        }
        let mean = sum / count;
        for value in values {
            squares += (value - mean) * (value - mean);
        }
        Self { mean, deviation: (squares / (count - 1.0).max(1.0)).sqrt() }
    }
}

/// Both numbers have the same decimals.
impl std::fmt::Display for Spread {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { mean, deviation } = *self;
        let size = mean.abs().max(deviation);
        match (mean + deviation).is_finite() && size > 0.0 {
            true => write!(out, "{mean:.0$} ± {deviation:.0$}", decimals(size)),
            false => out.write_str(&format_number(mean)),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_mean_and_its_deviation_are_written_alike() {
        let spread = super::Spread { mean: 0.0000926, deviation: 6.98e-6 };
        assert_eq!(spread.to_string(), "0.0000926 ± 0.0000070");
    }
}
