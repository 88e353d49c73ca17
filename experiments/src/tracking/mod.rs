//! The experiments about finding and following objects.

use crate::Experiment;

pub const EXPERIMENTS: &[Experiment] = &[];
