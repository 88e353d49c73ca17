use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crate::format::block::{self, Head, Unpacker};
use crate::format::{self, IndexEntry, chunk, record};
use crate::{Error, Header, Outcome, Problem, Step};

trait Bytes: Read + Seek + Send {}
impl<T: Read + Seek + Send> Bytes for T {}

/// How the run of chunks ends.
enum End {
    Complete,
    /// The recorder was stopped, or the file was cut. All chunks before that are whole.
    CutShort,
    Damaged(String),
}

/// Streams the steps of a recording, or seeks among them. It holds one chunk at a time.
pub struct Reader {
    path: PathBuf,
    file: Box<dyn Bytes>,
    version: u16,
    header: Header,
    index: Vec<IndexEntry>,
    frames: u32,
    episodes: Vec<u64>,
    end: End,
    unpacker: Unpacker,
    /// The chunk being read, and the frame at which it ends.
    chunk: Option<(chunk::Decoder, u32)>,
    next_frame: u32,
    step: Step,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = File::open(path).map_err(|error| Problem::from(error).at(path))?;
        Self::start(path, Box::new(BufReader::with_capacity(4096, file))).map_err(|p| p.at(path))
    }

    /// Reads a recording from memory. Errors call it `name`.
    pub fn from_bytes(
        name: &Path,
        bytes: impl AsRef<[u8]> + Send + 'static,
    ) -> Result<Self, Error> {
        Self::from_stream(name, Cursor::new(bytes))
    }

    /// Reads a recording from anything that can seek. Errors call it `name`.
    pub fn from_stream(
        name: &Path,
        stream: impl Read + Seek + Send + 'static,
    ) -> Result<Self, Error> {
        Self::start(name, Box::new(stream)).map_err(|problem| problem.at(name))
    }

    fn start(path: &Path, mut file: Box<dyn Bytes>) -> Result<Self, Problem> {
        let version = format::read_version(&mut file)?;
        let mut unpacker = Unpacker::default();
        let (head, plain) = unpacker.read(&mut file, block::HEADER).map_err(Problem::Header)?;
        let header = format::header::decode(version, plain).map_err(Problem::Header)?;
        let mut reader = Self {
            path: path.to_owned(),
            file,
            version,
            header,
            index: Vec::new(),
            frames: 0,
            episodes: vec![0],
            end: End::Complete,
            unpacker,
            chunk: None,
            next_frame: 0,
            step: Step::default(),
        };
        let length = reader.file.seek(SeekFrom::End(0))?;
        if reader.take_stored_index(length).is_none() {
            reader.end = reader.scan(format::PREAMBLE_BYTES + head.block_bytes(), length)?;
            if version > 1 {
                reader.episodes = Outcome::episodes(&reader.outcomes());
            }
        }
        Ok(reader)
    }

    fn take_stored_index(&mut self, length: u64) -> Option<()> {
        let mut trailer = [0; format::TRAILER_BYTES as usize];
        let trailer_at = length.checked_sub(format::TRAILER_BYTES)?;
        self.file.seek(SeekFrom::Start(trailer_at)).ok()?;
        self.file.read_exact(&mut trailer).ok()?;
        let offset = u64::from_le_bytes(trailer.strip_suffix(&format::END_MAGIC)?.try_into().ok()?);
        self.file.seek(SeekFrom::Start(offset)).ok()?;
        let (head, mut plain) = self.unpacker.read(&mut self.file, block::INDEX).ok()?;
        let index: Vec<IndexEntry> = record::take(&mut plain).ok()?;
        let ends: Vec<u32> = if self.version > 1 { record::take(&mut plain).ok()? } else { vec![] };
        record::end(plain).ok()?;
        let starts = || index.iter().map(|entry| entry.first_frame).chain([head.frames]);
        let sound = starts().next() == Some(0)
            && starts().is_sorted_by(|a, b| a < b)
            && u64::from(head.frames) <= index.len() as u64 * u64::from(chunk::MAX_FRAMES);
        if !sound || !ends.is_sorted_by(|a, b| a < b) || offset + head.block_bytes() != trailer_at {
            return None;
        }
        let later = ends.into_iter().map(|end| u64::from(end) + 1);
        self.episodes.extend(later.filter(|&start| start < head.frames.into()));
        (self.index, self.frames) = (index, head.frames);
        Some(())
    }

    /// Finds the chunks by walking from one block's head to the next.
    fn scan(&mut self, mut offset: u64, length: u64) -> Result<End, Problem> {
        while offset + block::HEAD_BYTES as u64 <= length {
            let mut bytes = [0; block::HEAD_BYTES];
            self.file.seek(SeekFrom::Start(offset))?;
            self.file.read_exact(&mut bytes)?;
            let head = match Head::parse(&bytes) {
                Ok(head) if head.tag == block::INDEX || offset + head.block_bytes() > length => {
                    break;
                }
                Ok(head) => head,
                Err(cause) => return Ok(End::Damaged(cause)),
            };
            let follows = head.tag == block::CHUNK
                && head.first_frame == self.frames
                && head.frames <= chunk::MAX_FRAMES;
            match self.frames.checked_add(head.frames).filter(|&end| follows && end > self.frames) {
                Some(end) => self.frames = end,
                None => return Ok(End::Damaged("a block is out of place".into())),
            }
            self.index.push(IndexEntry { offset, first_frame: head.first_frame });
            offset += head.block_bytes();
        }
        Ok(End::CutShort)
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// How many frames the whole chunks hold.
    pub fn frames(&self) -> u64 {
        self.frames.into()
    }

    /// The first frame of each episode, from 0.
    pub fn episodes(&self) -> &[u64] {
        &self.episodes
    }

    /// The outcome of every frame, or of none if none has one. It draws no picture. A damaged
    /// chunk has none here, and is an error when its frames are read.
    pub fn outcomes(&mut self) -> Vec<Outcome> {
        let (mut all, next_frame) = (Vec::new(), self.next_frame);
        for at in 0..self.index.len() {
            let first = self.index[at].first_frame;
            let Ok((decoder, end)) = self.load_chunk_of(first) else { continue };
            if !decoder.outcomes.is_empty() {
                all.resize(self.frames as usize, Outcome::default());
                let places = all[first as usize..end as usize].iter_mut();
                places.zip(decoder.outcomes).for_each(|(place, outcome)| *place = outcome);
            }
        }
        self.next_frame = next_frame;
        all
    }

    /// Whether the recorder finished the file, and it has not been cut since.
    pub fn is_complete(&self) -> bool {
        matches!(self.end, End::Complete)
    }

    /// The next step, or nothing at the end. Damage is an error, never a wrong frame.
    pub fn next_step(&mut self) -> Result<Option<&Step>, Error> {
        self.step_at(self.next_frame.into())
    }

    /// The step of one frame, or nothing past the end. Reading goes on from there.
    pub fn step_at(&mut self, frame: u64) -> Result<Option<&Step>, Error> {
        let outcome = if frame < self.frames() {
            self.decode_up_to(frame as u32).map(|()| true)
        } else if let End::Damaged(cause) = &self.end {
            self.next_frame = self.frames;
            Err(cause.clone())
        } else {
            Ok(false)
        };
        match outcome {
            Ok(found) => Ok(found.then_some(&self.step)),
            Err(cause) => {
                self.chunk = None;
                Err(Problem::Damaged { frame: self.next_frame.into(), cause }.at(&self.path))
            }
        }
    }

    fn decode_up_to(&mut self, frame: u32) -> Result<(), String> {
        let ahead = |(_, end): &(_, u32)| frame + 1 >= self.next_frame && frame < *end;
        let (mut decoder, end) = match self.chunk.take().filter(ahead) {
            Some(chunk) => chunk,
            None => self.load_chunk_of(frame)?,
        };
        while self.next_frame <= frame {
            decoder.advance(&mut self.step)?;
            self.next_frame += 1;
        }
        self.chunk = Some((decoder, end));
        Ok(())
    }

    fn load_chunk_of(&mut self, frame: u32) -> Result<(chunk::Decoder, u32), String> {
        let after = self.index.partition_point(|entry| entry.first_frame <= frame);
        let entry = self.index[after - 1];
        let end = self.index.get(after).map_or(self.frames, |next| next.first_frame);
        self.next_frame = entry.first_frame;
        self.file.seek(SeekFrom::Start(entry.offset)).map_err(|error| error.to_string())?;
        let (head, plain) = self.unpacker.read(&mut self.file, block::CHUNK)?;
        let expected = (entry.first_frame, end - entry.first_frame);
        if (head.first_frame, head.frames) != expected || head.frames > chunk::MAX_FRAMES {
            return Err("a chunk does not hold the frames that it should".into());
        }
        Ok((chunk::Decoder::new(self.version, plain)?, end))
    }
}
