//! What every finding has.

use serde::Serialize;

/// The p-value under which something is reported as found.
pub(super) const LEVEL: f64 = 0.01;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    pub summary: String,
    pub effect: f64,
    /// The chance of so large an effect if there were none, allowing for all that was tried.
    /// NaN, and null in JSON, where nothing was tested.
    pub p: f64,
    pub clips: Vec<Exhibit>,
}

/// A moment that is evidence for a finding.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Exhibit {
    /// Which of the recordings, from 0.
    pub recording: usize,
    pub frame: usize,
    /// How many of the frames before it matter.
    pub lead: usize,
    /// The object to watch.
    pub id: Option<u32>,
    pub caption: String,
}
