//! The paths of the first release, for programs written against it. New programs use `onlooker`.

pub use onlooker_draw::{export, overlay};
pub use onlooker_files::{hash, output};
pub use onlooker_games::{game, players, profile, record, setup, verify};
pub use onlooker_imitation as imitation;
pub use onlooker_maps as maps;
pub use onlooker_models as models;
pub use onlooker_models::{audit, explain, simulate};
pub use onlooker_sources::{repair, source, tracker as watch};
