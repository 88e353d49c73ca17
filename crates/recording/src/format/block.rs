//! The checksummed, compressed envelope around the header, each chunk and the index.

use std::io::{self, Read};

/// The most that a block may hold, packed or not.
pub const MAX_BYTES: usize = 64 << 20;
pub const HEAD_BYTES: usize = 28;

pub const HEADER: [u8; 4] = *b"HEAD";
pub const CHUNK: [u8; 4] = *b"CHNK";
pub const INDEX: [u8; 4] = *b"INDX";

/// The fixed fields before a block's body.
#[derive(Debug, Clone, Copy)]
pub struct Head {
    pub tag: [u8; 4],
    pub first_frame: u32,
    pub frames: u32,
    pub plain_bytes: u32,
    pub packed_bytes: u32,
    body_checksum: u32,
}

impl Head {
    /// The head has a checksum of its own, so that a damaged length is not taken for a cut file.
    pub fn parse(bytes: &[u8; HEAD_BYTES]) -> Result<Self, String> {
        let words = bytes.as_chunks::<4>().0;
        let word = |at: usize| u32::from_le_bytes(words[at]);
        if crc32fast::hash(&bytes[..HEAD_BYTES - 4]) != word(6) {
            return Err("a block's head fails its checksum".into());
        }
        if word(3).max(word(4)) as usize > MAX_BYTES {
            return Err(format!("a block claims more than the limit of {} MiB", MAX_BYTES >> 20));
        }
        Ok(Self {
            tag: words[0],
            first_frame: word(1),
            frames: word(2),
            plain_bytes: word(3),
            packed_bytes: word(4),
            body_checksum: word(5),
        })
    }

    pub fn block_bytes(&self) -> u64 {
        HEAD_BYTES as u64 + u64::from(self.packed_bytes)
    }
}

pub struct Packer(zstd::bulk::Compressor<'static>);

impl Packer {
    pub fn new(level: i32) -> io::Result<Self> {
        zstd::bulk::Compressor::new(level).map(Self)
    }

    /// A whole block, to be written in one call.
    pub fn pack(
        &mut self,
        tag: [u8; 4],
        frames: std::ops::Range<u32>,
        plain: &[u8],
    ) -> io::Result<Vec<u8>> {
        let packed = self.0.compress(plain)?;
        if plain.len().max(packed.len()) > MAX_BYTES {
            return Err(io::Error::other("a block would pass the limit of 64 MiB"));
        }
        let (count, checksum) = (frames.end - frames.start, crc32fast::hash(&packed));
        let words = [frames.start, count, plain.len() as u32, packed.len() as u32, checksum];
        let mut block = tag.to_vec();
        block.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        block.extend(crc32fast::hash(&block).to_le_bytes());
        block.extend(packed);
        Ok(block)
    }
}

#[derive(Default)]
pub struct Unpacker {
    zstd: zstd::bulk::Decompressor<'static>,
    packed: Vec<u8>,
    plain: Vec<u8>,
}

impl Unpacker {
    /// Reads one block, which must have the given tag.
    pub fn read(&mut self, from: &mut impl Read, tag: [u8; 4]) -> Result<(Head, &[u8]), String> {
        let cut = |error: io::Error| error.to_string();
        let mut head = [0; HEAD_BYTES];
        from.read_exact(&mut head).map_err(cut)?;
        let head = Head::parse(&head)?;
        if head.tag != tag {
            return Err("a block is out of place".into());
        }
        self.packed.resize(head.packed_bytes as usize, 0);
        from.read_exact(&mut self.packed).map_err(cut)?;
        if crc32fast::hash(&self.packed) != head.body_checksum {
            return Err("a block fails its checksum".into());
        }
        self.plain.resize(head.plain_bytes as usize, 0);
        match self.zstd.decompress_to_buffer(&self.packed, &mut self.plain[..]) {
            Ok(length) if length == self.plain.len() => Ok((head, &self.plain)),
            _ => Err("a block does not unpack".into()),
        }
    }
}
