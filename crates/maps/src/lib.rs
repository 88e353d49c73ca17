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
    /// Present where the traces counted only ticks or rows: how many of them the rate and the
    /// walks take for a second. No seconds may then be stated.
    pub assumed_ticks: Option<f64>,
}

impl Map {
    /// How long a route takes at the players' speed: in seconds, or else in ticks.
    pub fn travel_time(&self, route: &onlooker_gas::Route) -> [Option<f64>; 2] {
        let ticks = route.seconds.zip(self.assumed_ticks).map(|(seconds, ticks)| seconds * ticks);
        [route.seconds.filter(|_| self.assumed_ticks.is_none()), ticks]
    }
}
