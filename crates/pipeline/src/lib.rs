//! The stages joined up, for both the binary and the experiments.

pub mod maps;
pub mod models;
pub mod output;
