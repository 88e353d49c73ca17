//! The experiments about how players decide.

use crate::Experiment;

pub const EXPERIMENTS: &[Experiment] = &[];
