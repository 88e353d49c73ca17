//! Episodes, scores and measures of players, and comparisons of them.

mod comparison;
mod files;
mod folder;
mod labels;
mod measures;
mod page;
mod people;
mod presses;
mod reaction;
mod session;
mod summary;
mod tables;

pub use comparison::{Comparison, Difference, Factor, Question};
pub use files::SummaryFiles;
pub use folder::recordings_in;
pub use measures::{Measure, Unit};
pub use onlooker_play::episodes::Episode;
pub use people::{Mean, Participant};
pub use presses::Device;
pub use session::{Life, Session};
pub use summary::{LeftOut, Summary, summarise};
pub use tables::Sheet;
