//! The stages joined up, for both the binary and the experiments.

mod ale;
pub mod audit;
mod clip;
mod excerpts;
pub mod explain;
pub mod export;
pub mod game;
pub mod hash;
pub mod imitation;
mod inputs_csv;
mod json;
mod manifest;
pub mod maps;
pub mod models;
pub mod output;
pub mod overlay;
pub mod players;
pub mod profile;
pub mod record;
pub mod repair;
pub mod setup;
pub mod simulate;
pub mod source;
pub mod verify;
pub mod watch;
