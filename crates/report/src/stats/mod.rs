//! Summaries, intervals and tests. Every value given to them must be of an independent unit.

mod contrast;
mod estimate;
mod spread;

pub use contrast::{Contrast, holm, permutations};
pub use estimate::Estimate;
pub use spread::Spread;
