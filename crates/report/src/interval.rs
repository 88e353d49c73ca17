//! 95% confidence intervals, by Student's t.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::{Spread, format_number};

/// An estimate, and its 95% interval where there was enough to make one from.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Estimate {
    pub value: f64,
    pub interval: Option<[f64; 2]>,
}

impl Estimate {
    /// From a standard error and its degrees of freedom.
    pub fn new(value: f64, error: f64, freedom: f64) -> Self {
        let student =
            StudentsT::new(0.0, 1.0, freedom).ok().filter(|_| freedom >= 1.0 && error.is_finite());
        let reach = student.map(|student| student.inverse_cdf(0.975) * error);
        Self { value, interval: reach.map(|reach| [value - reach, value + reach]) }
    }

    /// The mean of independent values, such as whole games. Frames are not independent.
    pub fn mean(values: &[f64]) -> Option<Self> {
        let (spread, count) = (Spread::of(values.iter().copied()), values.len() as f64);
        (count > 0.0).then(|| Self::new(spread.mean, spread.deviation / count.sqrt(), count - 1.0))
    }

    /// The same, with its interval cut to the values that are possible.
    pub fn within(self, least: f64, most: f64) -> Self {
        Self { interval: self.interval.map(|ends| ends.map(|end| end.clamp(least, most))), ..self }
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
        let shown = |values: &[f64]| Estimate::mean(values).map(|it| it.to_string());
        assert_eq!(shown(&[1.0, 2.0, 3.0, 4.0, 5.0]).unwrap(), "3 [1.04, 4.96]");
        assert_eq!([shown(&[2.0]), shown(&[])], [Some("2".into()), None]);
    }
}
