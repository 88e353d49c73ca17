//! A page on which people judge unlabelled clips, and the scoring of what they save.

mod emulators;
mod film;
mod key;
mod page;
mod stages;
mod tells;
mod verdicts;

pub use key::Key;
pub use page::{BlindTest, Unfit};
pub use verdicts::{Verdicts, Votes};
