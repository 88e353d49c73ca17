//! Episodes, scores and measures of players, from pixels and inputs.

mod folder;
mod page;
mod people;
mod presses;
mod reaction;
mod summary;

pub use folder::recordings_in;
pub use onlooker_play::episodes::Episode;
pub use people::{Comparison, Difference, Mean, Participant};
pub use summary::{Session, Summary, summarise};
