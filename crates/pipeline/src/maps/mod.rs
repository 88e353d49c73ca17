//! Traces and recordings to maps.

mod file;
mod learn;
mod lessons;
mod pictures;

use onlooker_gas::{Gas, Walks};

pub use learn::{Learned, Moment, Plan, Summary, learn};
pub use lessons::{LessonOptions, Lessons, MAX_INPUTS, Subject, are_recordings, is_recording};
pub(crate) use lessons::{check_players, check_rate};
pub use pictures::{Backdrop, MapFiles};

/// A learned graph, which can go on learning, and what players did on it.
///
/// It serialises as the JSON file that `map` writes.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Map {
    pub gas: Gas,
    /// The gas's nodes and edges as they were when the players' crossings were counted.
    pub walks: Walks,
    /// 2 or 3.
    pub dimensions: usize,
    /// The inputs a second, for each teacher, that it learned at.
    pub rate: f64,
}
