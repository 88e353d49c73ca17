//! Time-lagged conditional mutual information: how much a cue tells of a character's next move, at
//! each delay. The audit reports it, and the rule learner takes delays from it.

pub(crate) mod cue;
pub(crate) mod moves;
pub(crate) mod path;

use std::f64::consts::LN_2;

use moves::{LONGEST_DELAY, Moves, Signal};

use crate::play::Play;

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

/// If one kind follows another along an axis, how many frames older than the latest its view is.
pub(crate) fn following_delay(
    plays: &[Play],
    [name, other]: [&str; 2],
    axis: usize,
) -> Option<usize> {
    let moves = Moves::of(plays, name);
    let gap = moves.signals(Some(other)).into_iter().find(|it| it.cue.gap_axis() == Some(axis))?;
    let curve = bits_by_delay(&moves, &gap);
    let delay = peak(&curve);
    (delay > 1 && curve[delay] > 0.05 + curve[1].max(0.0)).then(|| delay - 1)
}
