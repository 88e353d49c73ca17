//! From values to places along an axis, and its ticks.

use super::layers::AxisOptions;
use crate::number::format_number;

/// A range of values, held as their logarithms on a log axis.
pub struct Axis {
    low: f64,
    high: f64,
    log: bool,
    reversed: bool,
}

impl Axis {
    /// The range that the options fix, or one that holds `values` with a margin.
    pub fn fit(options: &AxisOptions, values: impl Iterator<Item = f64>) -> Self {
        let mut axis = Self { low: 0.0, high: 1.0, log: options.log, reversed: options.reversed };
        let fixed = options.range.and_then(|range| axis.extent(range.into_iter()));
        if let Some([low, high]) = fixed.filter(|[low, high]| low < high) {
            (axis.low, axis.high) = (low, high);
        } else if let Some([low, high]) = axis.extent(values) {
            let is_flat = high - low <= high.abs() * 1e-9;
            let margin = if is_flat { (high.abs() * 0.05).max(0.5) } else { (high - low) * 0.04 };
            (axis.low, axis.high) = (low - margin, high + margin);
        }
        axis
    }

    fn extent(&self, values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
        let usable = values.map(|value| self.scaled(value)).filter(|value| value.abs() < 1e300);
        usable.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    fn scaled(&self, value: f64) -> f64 {
        if self.log { value.log10() } else { value }
    }

    pub fn span(&self) -> f64 {
        self.high - self.low
    }

    /// Changes the span about its middle.
    pub fn set_span(&mut self, span: f64) {
        let middle = (self.low + self.high) / 2.0;
        (self.low, self.high) = (middle - span / 2.0, middle + span / 2.0);
    }

    /// How far along a value lies, from 0 to 1 when it is in range.
    pub fn share(&self, value: f64) -> f64 {
        let share = (self.scaled(value) - self.low) / self.span();
        if self.reversed { 1.0 - share } else { share }
    }

    /// Round values in range, no more than about `most`, with their labels.
    pub fn ticks(&self, most: f64) -> Vec<(f64, String)> {
        if !self.log {
            return even_ticks(self.low, self.high, most);
        } else if self.span() < 0.8 {
            return even_ticks(10f64.powf(self.low), 10f64.powf(self.high), most);
        }
        let leads: &[f64] =
            if self.span() * 3.0 <= most.max(5.5) { &[1.0, 2.0, 5.0] } else { &[1.0] };
        (self.low.floor() as i32..=self.high.ceil() as i32)
            .step_by((self.span() / most).ceil().max(1.0) as usize)
            .flat_map(|power| leads.iter().map(move |lead| lead * 10f64.powi(power)))
            .filter(|&value| (-1e-9..=1.0 + 1e-9).contains(&self.share(value)))
            .map(|value| (value, format_number(value)))
            .collect()
    }
}

fn even_ticks(low: f64, high: f64, most: f64) -> Vec<(f64, String)> {
    let least = (high - low) / most.max(2.0);
    let unit = 10f64.powf(least.log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().find(|lead| lead * unit >= least).unwrap_or(10.0) * unit;
    let decimals = (-step.log10().floor()).max(0.0) as usize;
    ((low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64)
        .take(64)
        .map(|count| count as f64 * step)
        .map(|value| match decimals > 6 || step >= 1e8 {
            true => (value, format_number(value)),
            false => (value, format!("{value:.decimals$}")),
        })
        .collect()
}
