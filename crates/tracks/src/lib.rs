//! The vocabulary that trackers produce and learners read, with its text formats.

mod parallel;
mod scene;
mod scenery;
pub mod situation;
mod status;
pub mod table;
pub mod text;
pub mod trace;

pub use onlooker_frame::{Buttons, Rect};
pub use parallel::in_parallel;
pub use scene::{Action, Kind, Object, Role, Scene, Tracks};
pub use scenery::Scenery;
pub use status::{Counter, Layout, Meaning, Observations, Piece, Status};
