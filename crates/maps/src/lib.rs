//! Traces and recordings to maps.

mod file;
mod learn;
mod pictures;
mod shuffle;
pub mod trace;
mod tracks_csv;
mod training;

pub use learn::{Learned, Moment, Plan, Summary, learn};
use onlooker_gas::{Gas, Walks};
pub use pictures::{Backdrop, MapFiles};
pub use shuffle::{STRETCH_SECONDS, shuffled};
pub use training::{
    MAX_INPUTS, Subject, TrainingOptions, TrainingSet, are_recordings, check_players, check_rate,
    is_recording, read_tables, tracked,
};

/// A learned graph, which can go on learning, and what players did on it.
///
/// It serialises as the JSON file that `map` writes.
#[derive(Debug, Clone)]
pub struct Map {
    pub gas: Gas,
    /// The gas's nodes and edges as they were when the players' crossings were counted.
    pub walks: Walks,
    /// 2 or 3.
    pub dimensions: usize,
    /// The inputs a second, for each teacher, that it learned at.
    pub rate: f64,
}
