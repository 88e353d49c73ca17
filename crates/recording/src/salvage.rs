//! Whatever is intact in a damaged recording.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::format::block::{self, Head, Unpacker};
use crate::format::{self, chunk};
use crate::{Error, Header, Outcome, Problem, Step};

/// Finds every intact chunk by its own tag and checksums, whatever lies around it.
pub struct Salvage {
    path: PathBuf,
    file: BufReader<File>,
    unpacker: Unpacker,
    version: u16,
    header: Option<Header>,
    /// Where each intact chunk is, and its frames.
    chunks: Vec<(u64, Range<u64>)>,
    /// The length that the index states, if that survives.
    stated_frames: Option<u64>,
    next_chunk: usize,
    /// The chunk being read, and its frames still to come.
    reading: Option<(chunk::Decoder, Range<u64>)>,
    step: Step,
}

impl Salvage {
    /// Reads the whole file, to learn what can be saved.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let search = || {
            let mut salvage = Self {
                path: path.to_owned(),
                file: BufReader::new(File::open(path)?),
                unpacker: Unpacker::default(),
                version: 0,
                header: None,
                chunks: Vec::new(),
                stated_frames: None,
                next_chunk: 0,
                reading: None,
                step: Step::default(),
            };
            let stated = match format::read_version(&mut salvage.file) {
                // Its chunks may hold more than this version would carry over.
                Err(newer @ Problem::Newer { .. }) => return Err(newer),
                stated => stated,
            };
            // The version has no checksum and may be what is damaged, so each is tried.
            let mut best = (0, false, 0);
            for version in 1..=format::VERSION {
                salvage.search(version)?;
                best = best.max((salvage.frames(), salvage.header.is_some(), version));
            }
            salvage.search(best.2)?;
            if (best.0, best.1) == (0, false) { stated.map(|_| salvage) } else { Ok(salvage) }
        };
        search().map_err(|problem: Problem| problem.at(path))
    }

    /// Absent where it is damaged.
    pub fn header(&self) -> Option<&Header> {
        self.header.as_ref()
    }

    /// How many frames the intact chunks hold.
    pub fn frames(&self) -> u64 {
        self.chunks.iter().map(|(_, frames)| frames.end - frames.start).sum()
    }

    /// The frames that are known to be lost. A file that is cut short may have had more.
    pub fn lost(&self) -> Vec<Range<u64>> {
        let ends = [0].into_iter().chain(self.chunks.iter().map(|(_, frames)| frames.end));
        let starts = self.chunks.iter().map(|(_, frames)| frames.start).chain(self.stated_frames);
        ends.zip(starts).map(|(end, start)| end..start).filter(|gap| !gap.is_empty()).collect()
    }

    /// The next intact step with the number that its frame had, or nothing at the end.
    pub fn next_step(&mut self) -> Result<Option<(u64, &Step)>, Error> {
        let changed = |path: &Path, frame, cause| Problem::Damaged { frame, cause }.at(path);
        loop {
            if let Some((decoder, frames)) = &mut self.reading
                && let Some(frame) = frames.next()
            {
                decoder.advance(&mut self.step).map_err(|e| changed(&self.path, frame, e))?;
                return Ok(Some((frame, &self.step)));
            }
            let Some((offset, frames)) = self.chunks.get(self.next_chunk).cloned() else {
                return Ok(None);
            };
            let decoder = self.decoder(offset).map_err(|e| changed(&self.path, frames.start, e))?;
            (self.reading, self.next_chunk) = (Some((decoder, frames)), self.next_chunk + 1);
        }
    }

    /// Of the latest step.
    pub fn outcome(&self) -> Outcome {
        self.reading.as_ref().map(|(decoder, _)| decoder.outcome()).unwrap_or_default()
    }

    fn search(&mut self, version: u16) -> io::Result<()> {
        (self.version, self.header, self.chunks) = (version, None, Vec::new());
        let (length, mut from) = (self.file.seek(SeekFrom::End(0))?, 0);
        while let Some((offset, head)) = self.next_head(from)? {
            let intact = offset + head.block_bytes() <= length && self.take(offset, head).is_ok();
            // Bytes may be missing from a damaged block, so its length says nothing.
            from = offset + if intact { head.block_bytes() } else { block::HEAD_BYTES as u64 };
        }
        Ok(())
    }

    /// The first sound head of a block at or after `from`.
    fn next_head(&mut self, from: u64) -> io::Result<Option<(u64, Head)>> {
        self.file.seek(SeekFrom::Start(from))?;
        let mut window = [0; block::HEAD_BYTES];
        for (end, byte) in (from + 1..).zip(self.file.by_ref().bytes()) {
            window.copy_within(1.., 0);
            window[block::HEAD_BYTES - 1] = byte?;
            let tags = [block::HEADER, block::CHUNK, block::INDEX];
            if tags.iter().any(|tag| window.starts_with(tag))
                && let Ok(head) = Head::parse(&window)
            {
                return Ok(Some((end - block::HEAD_BYTES as u64, head)));
            }
        }
        Ok(None)
    }

    fn take(&mut self, offset: u64, head: Head) -> Result<(), String> {
        let start = u64::from(head.first_frame);
        let reached = self.chunks.last().map_or(0, |(_, frames)| frames.end);
        match head.tag {
            block::INDEX => self.stated_frames = Some(head.frames.into()),
            block::HEADER if self.header.is_none() => {
                self.file.seek(SeekFrom::Start(offset)).map_err(|error| error.to_string())?;
                let plain = self.unpacker.read(&mut self.file, head.tag)?.1;
                self.header = Some(format::header::decode(self.version, plain)?);
            }
            block::CHUNK if start >= reached && (1..=chunk::MAX_FRAMES).contains(&head.frames) => {
                let mut decoder = self.decoder(offset)?;
                (0..head.frames).try_for_each(|_| decoder.advance(&mut self.step))?;
                self.chunks.push((offset, start..start + u64::from(head.frames)));
            }
            _ => {}
        }
        Ok(())
    }

    fn decoder(&mut self, offset: u64) -> Result<chunk::Decoder, String> {
        self.file.seek(SeekFrom::Start(offset)).map_err(|error| error.to_string())?;
        chunk::Decoder::new(self.version, self.unpacker.read(&mut self.file, block::CHUNK)?.1)
    }
}
