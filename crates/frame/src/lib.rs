//! The small types that every stage shares: frames, palettes, pad states and input events.

mod frame;
mod input;
mod palette;

pub use frame::{Frame, FrameError, MAX_SIDE, Pixels, Rect};
pub use input::{Buttons, Event, EventKind, Input, Pad, UnknownButton};
pub use palette::{Rgb, grey};
