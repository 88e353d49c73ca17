//! The experiments about where players go.

use crate::Experiment;

pub const EXPERIMENTS: &[Experiment] = &[];
