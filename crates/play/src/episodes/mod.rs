//! Where games start and end, what they scored, and which frames are live play.

mod cycling;
mod detector;
mod games;
mod motion;
mod pending;
mod reported;
mod responsiveness;

pub use detector::{Detector, Episode};
pub use games::{Reading, ScoreFrom};
pub use pending::Moment;
