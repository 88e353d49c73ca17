//! Time-lagged conditional mutual information: how much a cue tells of a character's next move, at
//! each delay.

pub(crate) mod cue;
pub(crate) mod moves;
pub(crate) mod path;

use std::f64::consts::LN_2;

use moves::{LONGEST_DELAY, Moves, Signal};

pub(crate) fn bits(savings: &[f64]) -> f64 {
    savings.iter().sum::<f64>() / savings.len().max(1) as f64 / LN_2
}

pub(crate) fn bits_by_delay(moves: &Moves, signal: &Signal) -> Vec<f64> {
    (0..=LONGEST_DELAY).map(|delay| bits(&moves.savings(&moves.seen(signal, delay)))).collect()
}

/// The first of the largest.
pub(crate) fn peak(values: &[f64]) -> usize {
    (0..values.len()).rev().max_by(|a, b| values[*a].total_cmp(&values[*b])).unwrap_or(0)
}
