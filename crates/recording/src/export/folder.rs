use std::io;
use std::path::{Path, PathBuf};

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use onlooker_scene::Frame;

use crate::{About, Header};

/// Writes one PNG for each frame, named by the frame's number.
pub struct PngFolder(PathBuf);

impl PngFolder {
    /// The folder must exist.
    pub fn new(folder: &Path, header: &Header) -> io::Result<Self> {
        std::fs::write(folder.join(About::FILE), About::text_for(header))?;
        Ok(Self(folder.to_owned()))
    }

    pub fn push(&mut self, number: u64, frame: &Frame) -> io::Result<()> {
        let (width, height) = (frame.width() as u32, frame.height() as u32);
        let mut png = Vec::new();
        PngEncoder::new(&mut png)
            .write_image(&frame.to_rgb(), width, height, ExtendedColorType::Rgb8)
            .map_err(io::Error::other)?;
        std::fs::write(self.0.join(format!("frame-{number:06}.png")), png)
    }

    /// Whether a file's name is one that this writes.
    pub fn writes(name: &str) -> bool {
        let number = name.strip_prefix("frame-").and_then(|rest| rest.strip_suffix(".png"));
        name == About::FILE || number.is_some_and(|n| n.len() >= 6 && n.parse::<u64>().is_ok())
    }
}
