//! Learns what each kind of object does next, and measures how well that was learned.

mod evaluation;
pub mod pairs;
mod step;

pub use evaluation::{Baseline, Forecast, Learned, Model, Tally};
pub use step::{Case, Step};
