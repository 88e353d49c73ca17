//! The small types that every stage shares: frames, palettes, pad states and input events.

mod compare;
mod frame;
mod input;
mod palette;
mod rect;
mod stamp;

pub use compare::differences;
pub use frame::{Frame, FrameError, MAX_SIDE, Pixels};
pub use input::{Buttons, Event, EventKind, Input, Pad, UnknownButton};
pub use palette::{Rgb, grey};
pub use rect::Rect;
