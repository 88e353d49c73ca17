//! The `.olr` recording format, and the ways into and out of it.
//!
//! `docs/recording-format.md` specifies the bytes.

mod about;
mod actions;
mod error;
pub mod export;
mod ffmpeg;
mod format;
mod header;
pub mod import;
pub mod movie;
mod npy;
mod outcome;
mod reader;
mod recorder;
mod salvage;
mod writer;

pub use about::About;
pub use actions::ActionList;
pub use error::{Error, Problem};
pub use format::VERSION;
pub use header::{ActionSet, Emulation, Header, PlayerKind, Step, Unknown};
pub use outcome::{End, Outcome};
pub use reader::Reader;
pub use recorder::Recorder;
pub use salvage::Salvage;
pub use writer::Writer;
