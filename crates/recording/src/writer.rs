use std::io::{self, Write};

use crate::format::block::{self, Packer};
use crate::format::{self, IndexEntry, chunk, record};
use crate::{Header, Outcome, Step};

/// Chunks close early past this size, far enough below the limit to leave room for any frame.
const FULL_CHUNK_BYTES: usize = 4 << 20;

/// Writes a recording. The file is readable after every chunk, whether or not it is finished.
pub struct Writer<W: Write> {
    out: W,
    offset: u64,
    frames_written: u32,
    chunk_frames: u32,
    chunk: chunk::Encoder,
    index: Vec<IndexEntry>,
    /// The last frame of each episode that has ended.
    ends: Vec<u32>,
    packer: Packer,
    plain: Vec<u8>,
}

impl<W: Write> Writer<W> {
    /// Writes the header.
    pub fn new(out: W, header: &Header) -> io::Result<Self> {
        Self::at_level(out, header, 6)
    }

    /// For pictures that are kept only for a while: it writes faster, and larger.
    pub fn scratch(out: W) -> io::Result<Self> {
        Self::at_level(out, &Header::default(), -1)
    }

    fn at_level(out: W, header: &Header, level: i32) -> io::Result<Self> {
        if !header.is_plausible() {
            let message = format!("{} frames a second is no frame rate", header.pace());
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        let mut writer = Self {
            out,
            offset: 0,
            frames_written: 0,
            // With the recorder's queue, this keeps what a crash can lose under one second.
            chunk_frames: (header.pace() * 0.7).clamp(1.0, 42.0) as u32,
            chunk: chunk::Encoder::default(),
            index: Vec::new(),
            ends: Vec::new(),
            packer: Packer::new(level)?,
            plain: Vec::new(),
        };
        let block = writer.packer.pack(block::HEADER, 0..0, &format::header::encode(header))?;
        writer.put(&[&format::MAGIC[..], &format::VERSION.to_le_bytes(), &block].concat())?;
        Ok(writer)
    }

    pub fn push(&mut self, step: &Step, outcome: Outcome) -> io::Result<()> {
        if outcome.end.is_some() {
            self.ends.push(self.frames_written.saturating_add(self.chunk.frames()));
        }
        self.chunk.push(step, outcome);
        let full =
            self.chunk.frames() >= self.chunk_frames || self.chunk.bytes() > FULL_CHUNK_BYTES;
        if full { self.flush() } else { Ok(()) }
    }

    /// How many bytes have been written.
    pub fn bytes(&self) -> u64 {
        self.offset
    }

    /// Closes the open chunk, so that every step so far is in the file.
    pub fn flush(&mut self) -> io::Result<()> {
        if self.chunk.frames() == 0 {
            return Ok(());
        }
        let first_frame = self.frames_written;
        let end = first_frame.checked_add(self.chunk.frames());
        let end =
            end.ok_or_else(|| io::Error::other("a recording holds at most 2³² - 1 frames"))?;
        self.chunk.take(&mut self.plain);
        let block = self.packer.pack(block::CHUNK, first_frame..end, &self.plain)?;
        self.index.push(IndexEntry { offset: self.offset, first_frame });
        self.frames_written = end;
        self.put(&block)
    }

    /// Writes the index, which marks the recording as complete.
    pub fn finish(mut self) -> io::Result<W> {
        self.flush()?;
        record::encode(&(&self.index, &self.ends), &mut self.plain);
        let block = self.packer.pack(block::INDEX, 0..self.frames_written, &self.plain)?;
        self.put(&[&block[..], &self.offset.to_le_bytes(), &format::END_MAGIC].concat())?;
        Ok(self.out)
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.offset += bytes.len() as u64;
        self.out.write_all(bytes)?;
        self.out.flush()
    }
}
