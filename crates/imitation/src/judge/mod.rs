//! The believability test: a teacher's play beside a model's, by measures, a classifier and people.

mod blind;
mod classifier;
mod features;
mod files;
mod forest;
mod habits;
mod judgement;
mod logistic;
mod present;
mod protocol;
mod trajectory;

pub use blind::{BlindTest, Key, Unfit, Verdicts, Votes};
pub use files::JudgementFiles;
pub use judgement::{Judgement, Standing};
pub use protocol::{Hearing, NewGames};
pub use trajectory::{Rallies, Trajectory};
