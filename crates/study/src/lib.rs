//! Episodes, scores and measures of players, from pixels and inputs.

mod ending;
mod episodes;
mod reaction;
mod summary;

pub use episodes::Episode;
pub use summary::{Session, Summary, summarise};
