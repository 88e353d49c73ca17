//! Frames and actions in the forms that other programs read.

mod animation;
mod folder;
mod npz;
mod video;

use std::io;

pub use animation::Gif;
pub use folder::PngFolder;
pub use npz::Npz;
pub(crate) use npz::{INPUT_COLUMNS, NO_POINTER};
use onlooker_scene::Frame;
pub use video::Mp4;

/// Holds a format that has one size to the size of its first frame.
#[derive(Default)]
struct OneSize(Option<(usize, usize)>);

impl OneSize {
    /// Whether this is the first frame.
    fn admit(&mut self, frame: &Frame) -> io::Result<bool> {
        let (width, height) = (frame.width(), frame.height());
        match self.0.replace((width, height)) {
            Some((wide, high)) if (wide, high) != (width, height) => Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                format!(
                    "the picture changes from {wide}×{high} to {width}×{height}, and this format has \
                 one size; export a range with `frames=START..END`, or PNG frames"
                ),
            )),
            before => Ok(before.is_none()),
        }
    }
}
