//! A run of consecutive steps that can be read with no other chunk.

use std::borrow::Cow;
use std::iter::Peekable;
use std::vec::IntoIter;

use onlooker_scene::{Event, EventKind, Input};
use serde::{Deserialize, Serialize};

use super::{pictures, record};
use crate::{End, Outcome, Step};

/// The most frames that a chunk may claim.
pub const MAX_FRAMES: u32 = 4096;

#[derive(Serialize, Deserialize)]
struct Record<'a> {
    /// Each input that differs from the one before, with its frame's place in the chunk.
    inputs: Cow<'a, [(u32, Input)]>,
    events: Cow<'a, [StoredEvent]>,
    ram_lengths: Cow<'a, [u32]>,
    #[serde(serialize_with = "as_bytes")]
    ram: &'a [u8],
    layout: Cow<'a, [u32]>,
    #[serde(serialize_with = "as_bytes")]
    pixels: &'a [u8],
}

fn as_bytes<S: serde::Serializer>(bytes: &[u8], out: S) -> Result<S::Ok, S::Error> {
    out.serialize_bytes(bytes)
}

#[derive(Clone, Serialize, Deserialize)]
struct StoredEvent {
    /// Frames since the event before.
    frames: u32,
    /// Microseconds since the event before, wrapping.
    micros: u64,
    kind: StoredKind,
}

#[derive(Clone, Serialize, Deserialize)]
enum StoredKind {
    Press(String),
    Release(String),
    Pointer([i16; 2]),
    Pause,
    Resume,
}

#[derive(Default)]
pub struct Encoder {
    frames: u32,
    inputs: Vec<(u32, Input)>,
    events: Vec<StoredEvent>,
    last_event: (u32, u64),
    ram_lengths: Vec<u32>,
    ram: Vec<u8>,
    pictures: pictures::Encoder,
    /// One a frame, without the empty ones at the end.
    outcomes: Vec<Outcome>,
}

impl Encoder {
    pub fn frames(&self) -> u32 {
        self.frames
    }

    /// Roughly the size of the record so far.
    pub fn bytes(&self) -> usize {
        self.pictures.pixels.len() + self.pictures.layout.len() * 3 + self.ram.len()
    }

    pub fn push(&mut self, step: &Step, outcome: Outcome) {
        if outcome != Outcome::default() {
            self.outcomes.resize(self.frames as usize, Outcome::default());
            self.outcomes.push(outcome);
        }
        if self.inputs.last().is_none_or(|(_, input)| *input != step.input) {
            self.inputs.push((self.frames, step.input));
        }
        for event in &step.events {
            let kind = match &event.kind {
                EventKind::Press(name) => StoredKind::Press(name.clone()),
                EventKind::Release(name) => StoredKind::Release(name.clone()),
                EventKind::Pointer(place) => StoredKind::Pointer(*place),
                EventKind::Pause => StoredKind::Pause,
                EventKind::Resume => StoredKind::Resume,
            };
            let (frame, micros) = self.last_event;
            let micros = event.micros.wrapping_sub(micros);
            self.events.push(StoredEvent { frames: self.frames - frame, micros, kind });
            self.last_event = (self.frames, event.micros);
        }
        if !step.ram.is_empty() {
            self.ram_lengths.resize(self.frames as usize, 0);
            self.ram_lengths.push(step.ram.len() as u32);
            self.ram.extend(&step.ram);
        }
        self.pictures.push(&step.frame);
        self.frames += 1;
    }

    /// Writes the record into `out` and starts a new chunk.
    pub fn take(&mut self, out: &mut Vec<u8>) {
        let record = Record {
            inputs: Cow::from(&self.inputs),
            events: Cow::from(&self.events),
            ram_lengths: Cow::from(&self.ram_lengths),
            ram: &self.ram,
            layout: Cow::from(&self.pictures.layout),
            pixels: &self.pictures.pixels,
        };
        record::encode(&(record, &self.outcomes), out);
        self.pictures.clear();
        *self = Self { pictures: std::mem::take(&mut self.pictures), ..Self::default() };
    }
}

pub struct Decoder {
    frame: u32,
    inputs: Peekable<IntoIter<(u32, Input)>>,
    events: Peekable<IntoIter<StoredEvent>>,
    last_event: (u32, u64),
    ram_lengths: IntoIter<u32>,
    ram: IntoIter<u8>,
    pictures: pictures::Decoder,
    /// One a frame, without the empty ones at the end.
    pub outcomes: Vec<Outcome>,
}

impl Decoder {
    pub fn new(version: u16, mut plain: &[u8]) -> Result<Self, String> {
        let record: Record = record::take(&mut plain)?;
        let outcomes = match version {
            1 => Vec::new(),
            2 => {
                let pairs: Vec<(Option<f64>, Option<End>)> = record::take(&mut plain)?;
                let outcome = |(reward, end)| Outcome { reward, end, ..Outcome::default() };
                pairs.into_iter().map(outcome).collect()
            }
            _ => record::take(&mut plain)?,
        };
        record::end(plain)?;
        if record.inputs.first().is_none_or(|(frame, _)| *frame != 0) {
            return Err("a chunk lacks its first input".into());
        }
        let ram = record.ram.to_vec();
        Ok(Self {
            frame: 0,
            inputs: record.inputs.into_owned().into_iter().peekable(),
            events: record.events.into_owned().into_iter().peekable(),
            last_event: (0, 0),
            ram_lengths: record.ram_lengths.into_owned().into_iter(),
            ram: ram.into_iter(),
            pictures: pictures::Decoder::new(record.layout.into_owned(), record.pixels.to_vec()),
            outcomes,
        })
    }

    /// Of the latest step.
    pub fn outcome(&self) -> Outcome {
        let latest = (self.frame as usize).wrapping_sub(1);
        self.outcomes.get(latest).copied().unwrap_or_default()
    }

    /// Turns `step`, which holds this chunk's step before, into the next one.
    pub fn advance(&mut self, step: &mut Step) -> Result<(), String> {
        self.pictures.advance(&mut step.frame).map_err(|error| error.to_string())?;
        if let Some((_, input)) = self.inputs.next_if(|(frame, _)| *frame == self.frame) {
            step.input = input;
        }
        step.events.clear();
        while let Some(event) = self.events.next_if(|e| e.frames == self.frame - self.last_event.0)
        {
            let micros = self.last_event.1.wrapping_add(event.micros);
            self.last_event = (self.frame, micros);
            let kind = match event.kind {
                StoredKind::Press(name) => EventKind::Press(name),
                StoredKind::Release(name) => EventKind::Release(name),
                StoredKind::Pointer(place) => EventKind::Pointer(place),
                StoredKind::Pause => EventKind::Pause,
                StoredKind::Resume => EventKind::Resume,
            };
            step.events.push(Event { micros, kind });
        }
        let ram_length = self.ram_lengths.next().unwrap_or(0) as usize;
        step.ram.clear();
        step.ram.extend(self.ram.by_ref().take(ram_length));
        self.frame += 1;
        if step.ram.len() == ram_length { Ok(()) } else { Err("a chunk's RAM is short".into()) }
    }
}
