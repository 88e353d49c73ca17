//! Episodes, scores and measures of players, from pixels and inputs.

mod ending;
mod episodes;
mod folder;
mod page;
mod people;
mod presses;
mod reaction;
mod summary;

pub use episodes::Episode;
pub use folder::recordings_in;
pub use people::{Comparison, Difference, Mean, Participant};
pub use summary::{Session, Summary, summarise};
