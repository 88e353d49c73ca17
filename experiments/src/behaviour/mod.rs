//! The experiments about what objects do.

use crate::Experiment;

pub const EXPERIMENTS: &[Experiment] = &[];
