use std::io::{self, Seek, Write};

use onlooker_frame::{Frame, Input};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::OneSize;
use crate::{About, Header, npy};

/// Buttons and four stick axes for each port, then the pointer's column and row.
pub(crate) const INPUT_COLUMNS: usize = 12;
pub(crate) const NO_POINTER: i32 = i32::MIN;

/// Streams a NumPy archive of `frames` (N×H×W×3) and `actions` (N).
///
/// ALE's codes cannot hold the console's switches or the pointer, so `onlooker_inputs` and
/// `onlooker_about` go with them for a faithful import.
pub struct Npz<W: Write + Seek> {
    archive: ZipWriter<W>,
    frames: u64,
    size: OneSize,
    steps: Vec<(u8, Input)>,
}

impl<W: Write + Seek> Npz<W> {
    /// Exactly `frames` frames must follow, since an array states its shape first.
    pub fn new(out: W, frames: u64) -> Self {
        Self { archive: ZipWriter::new(out), frames, size: OneSize::default(), steps: Vec::new() }
    }

    pub fn push(&mut self, frame: &Frame, input: &Input, code: u8) -> io::Result<()> {
        if self.size.admit(frame)? {
            let shape = [self.frames, frame.height() as u64, frame.width() as u64, 3];
            self.start::<u8>("frames", "|u1", &shape)?;
        }
        self.steps.push((code, *input));
        self.archive.write_all(&frame.to_rgb())
    }

    pub fn finish(mut self, header: &Header) -> io::Result<()> {
        if self.steps.len() as u64 != self.frames {
            return Err(io::Error::other("the number of frames is not the one announced"));
        }
        let (mut codes, mut inputs) = (Vec::new(), Vec::new());
        for (code, input) in &self.steps {
            codes.extend(i64::from(*code).to_le_bytes());
            let pads = input.pads.iter().flat_map(|pad| {
                [i32::from(pad.buttons.0)].into_iter().chain(pad.sticks.map(i32::from))
            });
            let pointer = input.pointer.map_or([NO_POINTER; 2], |place| place.map(i32::from));
            inputs.extend(pads.chain(pointer).flat_map(i32::to_le_bytes));
        }
        self.start::<i64>("actions", "<i8", &[self.frames])?;
        self.archive.write_all(&codes)?;
        self.start::<i32>("onlooker_inputs", "<i4", &[self.frames, INPUT_COLUMNS as u64])?;
        self.archive.write_all(&inputs)?;
        let about = About::text_for(header);
        self.start::<[u8]>("onlooker_about", &format!("|S{}", about.len()), &[])?;
        self.archive.write_all(about.as_bytes())?;
        self.archive.finish()?.flush()
    }

    fn start<T: npyz::Serialize + ?Sized>(
        &mut self,
        name: &str,
        dtype: &str,
        shape: &[u64],
    ) -> io::Result<()> {
        let options = SimpleFileOptions::default().large_file(true).compression_level(Some(3));
        self.archive.start_file(format!("{name}.npy"), options)?;
        npy::write_head::<T>(&mut self.archive, dtype, shape)
    }
}
