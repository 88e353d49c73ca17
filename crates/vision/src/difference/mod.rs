//! The tracker of Fink, Denzinger and Aycock (2007): objects are what changes between frames.

mod classify;
mod components;
mod court;
mod paddles;
mod plain;
mod scores;

pub use components::{Component, Differ, Run};
pub use paddles::{PaddleHints, PaddleTracker};
pub use plain::PlainTracker;
pub use scores::Symbols;
