//! Readable rules of a game: one language, its learner and its interpreter; a planner; the audit.
//!
//! A rule is conditions and then odds over changes, as in object-oriented MDPs (Diuk et al. 2008)
//! and noisy deictic rules (Pasula et al. 2007). Each kind of object has a decision list (Rivest
//! 1987) of them for each question. [`Rules`] print as text and parse from it, a [`Game`] runs
//! them, and a [`Planner`] looks ahead in that.

pub mod audit;
mod cues;
mod dial;
mod evidence;
mod gait;
mod game;
mod language;
mod learn;
mod outlook;
mod planner;
mod play;
mod rounding;
mod stats;
mod text;
mod timeline;
mod touches;
mod values;
mod velocity;

pub use evidence::{Count, EventScore, Events, Evidence, Failure, Moment, Report};
pub use game::{Ahead, Game, Outcome, Predictor, Watcher};
pub use language::Rules;
pub use learn::Params;
pub use outlook::{Arrival, Gait, Outlook, Ways};
pub use planner::Planner;
pub use text::{BriefLine, Text};
pub use values::{ActionValues, Glance};

/// Why rules could not be learned or read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RulesError {
    #[error("no object was followed over two frames; give a recording in which something moves")]
    NothingToLearn,
    #[error("the most rules for a kind must be from 1 to {most}, not {0}", most = text::MOST_RULES)]
    MostRules(usize),
    #[error("line {line}: {problem}")]
    Line { line: usize, problem: String },
}
