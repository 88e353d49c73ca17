//! The experiments about what objects do.

mod table_one;

use crate::{Experiment, Sort};

pub const EXPERIMENTS: &[Experiment] = &[Experiment {
    name: "table-one",
    title: "Predicting Pong from pixels (Fink et al. 2007, Table I)",
    reads: &[Sort::Recording],
    settings: include_str!("../../table-one.toml"),
    run: table_one::run,
}];
