//! The bytes of a recording. Stored types stand apart from working ones, so neither drags the other.

pub mod block;
pub mod chunk;
pub mod header;
mod pictures;
pub mod record;

use std::io::Read;

use serde::{Deserialize, Serialize};

use crate::Problem;

/// The newest format version, which is the one written.
pub const VERSION: u16 = 3;
/// As PNG's: a transfer that strips the high bit or rewrites line ends spoils it.
pub const MAGIC: [u8; 8] = *b"\x89OLR\r\n\x1a\n";
pub const END_MAGIC: [u8; 4] = *b"OLR.";
pub const PREAMBLE_BYTES: u64 = 10;
pub const TRAILER_BYTES: u64 = 12;

/// Where a chunk is, and which frames it holds.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct IndexEntry {
    pub offset: u64,
    pub first_frame: u32,
}

/// Reads the magic and the version, and refuses any that this Onlooker does not know.
pub fn read_version(file: &mut impl Read) -> Result<u16, Problem> {
    let mut preamble = Vec::new();
    file.take(PREAMBLE_BYTES).read_to_end(&mut preamble)?;
    let version = match preamble.strip_prefix(&MAGIC).ok_or(Problem::NotARecording)? {
        &[low, high] => u16::from_le_bytes([low, high]),
        _ => 0,
    };
    match version {
        0 => Err(Problem::Header("it has no version".into())),
        1..=VERSION => Ok(version),
        newer => Err(Problem::Newer { found: newer, newest: VERSION }),
    }
}
