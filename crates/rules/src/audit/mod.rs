//! What each character looks like to someone who sees only the screen: how predictable it is,
//! what it reacts to, what it hides, and whether it knows what it should not.

mod answer;
mod change;
mod entrance;
mod finding;
mod foresight;
mod pauses;
mod predictability;
mod profile;
mod reaction;
mod regression;
mod twins;

pub use answer::Answer;
pub use change::{Change, Comparison};
pub use finding::{Exhibit, Finding};
pub use foresight::{Foresight, Verdict};
pub use predictability::Predictability;
pub use profile::{Audit, AuditError, Profile};
pub use reaction::Reaction;
pub use twins::HiddenState;

pub use crate::cues::cue::Cue;
