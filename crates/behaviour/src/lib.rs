//! Learns what each kind of object does next, and measures how well that was learned.

pub mod audit;
mod cues;
mod document;
mod evaluation;
mod horizon;
pub mod pairs;
mod play;
pub mod rules;
mod stats;
mod step;

pub use evaluation::{Baseline, Forecast, Learned, Model, Tally};
pub use horizon::Horizon;
use play::{Play, scramble};
pub use step::{Case, Step};
