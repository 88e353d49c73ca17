//! The types that every stage shares: frames, inputs and tracks, and what any model of them is
//! asked.

mod compare;
mod evaluation;
mod frame;
mod horizon;
mod input;
mod palette;
mod parallel;
mod rect;
mod scene;
mod scenery;
pub mod situation;
mod stamp;
mod status;
mod step;

pub use compare::differences;
pub use evaluation::{Baseline, Forecast, Learned, Model, Stretches, Tally};
pub use frame::{Frame, FrameError, Pixels};
pub use horizon::Horizon;
pub use input::{Buttons, Event, EventKind, Input, Pad, UnknownButton};
pub use palette::{Rgb, grey};
pub use parallel::in_parallel;
pub use rect::Rect;
pub use scene::{Action, Kind, Object, Role, Scene, Tracks};
pub use scenery::Scenery;
pub use status::{Counter, Layout, Meaning, Observations, Piece, Status};
pub use step::{Case, Step};

/// The longest side of a frame, in pixels. It is checked before anything is allocated.
pub const MAX_SIDE: usize = 2048;
