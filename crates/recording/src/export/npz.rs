use std::io::{self, Seek, SeekFrom, Write};

use onlooker_scene::{Frame, Input};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::OneSize;
use crate::{About, End, Header, Outcome, npy};

/// Buttons and four stick axes for each port, then the pointer's column and row.
pub(crate) const INPUT_COLUMNS: usize = 12;
pub(crate) const NO_POINTER: i32 = i32::MIN;

/// Streams a NumPy archive of `frames` (N×H×W×3) and `actions` (N).
///
/// ALE's codes cannot hold the console's switches or the pointer, so `onlooker_inputs` and
/// `onlooker_about` go with them for a faithful import.
pub struct Npz<W: Write + Seek> {
    archive: ZipWriter<Fuse<W>>,
    frames: u64,
    size: OneSize,
    steps: Vec<(u8, Input)>,
    outcomes: Vec<Outcome>,
}

impl<W: Write + Seek> Npz<W> {
    /// Exactly `frames` frames must follow, since an array states its shape first.
    pub fn new(out: W, frames: u64) -> Self {
        let archive = ZipWriter::new(Fuse { out, position: 0, is_blown: false });
        Self { archive, frames, size: OneSize::default(), steps: Vec::new(), outcomes: Vec::new() }
    }

    /// Adds `rewards`, `terminals` and `truncations`, from one outcome a frame.
    pub fn with_outcomes(self, outcomes: Vec<Outcome>) -> Self {
        Self { outcomes, ..self }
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
        self.write_outcomes()?;
        let about = About::text_for(header);
        self.start::<[u8]>("onlooker_about", &format!("|S{}", about.len()), &[])?;
        self.archive.write_all(about.as_bytes())?;
        self.archive.finish()?.flush()
    }

    fn write_outcomes(&mut self) -> io::Result<()> {
        let outcomes = std::mem::take(&mut self.outcomes);
        let shape = [outcomes.len() as u64];
        if outcomes.iter().any(|outcome| outcome.reward.is_some()) {
            self.start::<f64>("rewards", "<f8", &shape)?;
            let rewards = outcomes.iter().flat_map(|it| it.reward.unwrap_or(0.0).to_le_bytes());
            self.archive.write_all(&Vec::from_iter(rewards))?;
        }
        if outcomes.iter().any(|outcome| outcome.lives.is_some()) {
            self.start::<i64>("lives", "<i8", &shape)?;
            let lives = outcomes.iter().map(|outcome| outcome.lives.map_or(-1, i64::from));
            self.archive.write_all(&Vec::from_iter(lives.flat_map(i64::to_le_bytes)))?;
        }
        for (name, end) in [("terminals", End::Terminated), ("truncations", End::Truncated)] {
            if !outcomes.is_empty() {
                self.start::<bool>(name, "|b1", &shape)?;
                let flags = outcomes.iter().map(|outcome| u8::from(outcome.end == Some(end)));
                self.archive.write_all(&Vec::from_iter(flags))?;
            }
        }
        Ok(())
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

/// Fails once, and then swallows everything. An archive that is dropped after an error tries to
/// finish itself, and would print that second failure.
struct Fuse<W> {
    out: W,
    position: u64,
    is_blown: bool,
}

impl<W> Fuse<W> {
    fn guard<T>(&mut self, idle: T, act: impl FnOnce(&mut W) -> io::Result<T>) -> io::Result<T> {
        let result = if self.is_blown { Ok(idle) } else { act(&mut self.out) };
        self.is_blown |= result.is_err();
        result
    }
}

impl<W: Write> Write for Fuse<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.position += bytes.len() as u64;
        self.guard((), |out| out.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.guard((), W::flush)
    }
}

impl<W: Seek> Seek for Fuse<W> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let idle = if let SeekFrom::Start(place) = to { place } else { self.position };
        self.position = self.guard(idle, |out| out.seek(to))?;
        Ok(self.position)
    }
}
