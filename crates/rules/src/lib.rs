//! Readable rules of a game: their learners, the game that they make, a planner, and the audit.

pub mod audit;
mod cues;
pub mod lists;
pub mod mechanics;
mod play;
mod stats;
