//! The bytes of a recording that has no name: in memory, or past a size in a temporary file.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use onlooker_recording::Reader;
use tempfile::SpooledData;

/// Some hours of a console's play.
const IN_MEMORY: usize = 64 << 20;

#[derive(Clone)]
pub enum Spool {
    Memory(Arc<[u8]>),
    Disk(Arc<File>),
}

impl Spool {
    pub fn fill(fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Self> {
        let failed = || {
            let folder = std::env::temp_dir();
            format!("cannot write in {}; set TMPDIR to a folder that has room", folder.display())
        };
        let mut out = BufWriter::new(tempfile::spooled_tempfile(IN_MEMORY));
        fill(&mut out).map_err(|error| {
            // Errors of the input are of other types, and name their own file.
            if error.is::<io::Error>() { error.context(failed()) } else { error }
        })?;
        Ok(match out.into_inner().map_err(io::Error::from).with_context(failed)?.into_inner() {
            SpooledData::InMemory(bytes) => Self::Memory(bytes.into_inner().into()),
            SpooledData::OnDisk(file) => Self::Disk(file.into()),
        })
    }

    /// Errors call it `name`.
    pub fn reader(&self, name: &Path) -> Result<Reader> {
        Ok(match self {
            Self::Memory(bytes) => Reader::from_bytes(name, bytes.clone())?,
            Self::Disk(file) => Reader::from_stream(name, SharedFile(file.clone(), 0))?,
        })
    }

    pub fn bytes(&self) -> Box<dyn Read + '_> {
        match self {
            Self::Memory(bytes) => Box::new(&bytes[..]),
            Self::Disk(file) => Box::new(SharedFile(file.clone(), 0)),
        }
    }
}

/// One reader's place in a file that several share, even across a fork.
struct SharedFile(Arc<File>, u64);

impl Read for SharedFile {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(bytes, self.1).inspect(|&count| self.1 += count as u64)
    }
}

impl Seek for SharedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.1 = match to {
            SeekFrom::Start(place) => place,
            SeekFrom::End(by) => self.0.metadata()?.len().saturating_add_signed(by),
            SeekFrom::Current(by) => self.1.saturating_add_signed(by),
        };
        Ok(self.1)
    }
}
