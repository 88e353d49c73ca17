use std::collections::BTreeMap;
use std::fmt;

use onlooker_scene::{Event, Frame, Input};
use serde::{Deserialize, Serialize};

/// Who played.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PlayerKind {
    Human,
    Scripted,
    Random,
    Model,
    Imported,
}

impl fmt::Display for PlayerKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}

/// Which of ALE's numberings the action codes of imported play follow.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ActionSet {
    /// The 18 actions that every game shares.
    Full,
    /// Only the game's own actions, numbered from 0.
    Minimal,
}

/// What it takes to replay a recording from power-on.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Emulation {
    pub core_name: String,
    pub core_version: String,
    pub core_sha256: String,
    pub core_options: BTreeMap<String, String>,
    pub rom_name: String,
    pub rom_sha256: String,
    /// The libretro device on each port.
    pub devices: [u32; 2],
}

/// What a recording says about itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub player: PlayerKind,
    /// Frames a second: 15 for a console of 60 with a frame skip of 4.
    pub frame_rate: f64,
    /// The picture's width over its height as it should be shown, where that is known.
    pub aspect: Option<f64>,
    /// The ROM's short name, such as `pong`, where it is known.
    pub game: Option<String>,
    /// Absent where the frames cannot be replayed from power-on.
    pub emulation: Option<Emulation>,
    /// Present where the inputs carry imported action codes.
    pub action_set: Option<ActionSet>,
    /// Whether the frames passed through lossy video.
    pub lossy: bool,
    /// The seed of a scripted, random or model player.
    pub seed: Option<u64>,
    pub participant: String,
    pub notes: String,
    /// How many of the console's frames each frame stands for.
    #[serde(skip, default = "every_frame")]
    pub frame_skip: u32,
    /// When a person began to play, in UTC, as `2007-04-01T09:30:00Z`.
    #[serde(skip)]
    pub date: Option<String>,
    /// How many frames a person was shown late. Absent until the session has ended.
    #[serde(skip)]
    pub late_frames: Option<u64>,
}

fn every_frame() -> u32 {
    1
}

impl Header {
    pub fn new(player: PlayerKind, frame_rate: f64) -> Self {
        Self {
            player,
            frame_rate,
            aspect: None,
            game: None,
            emulation: None,
            action_set: None,
            lossy: false,
            seed: None,
            participant: String::new(),
            notes: String::new(),
            frame_skip: 1,
            date: None,
            late_frames: None,
        }
    }

    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        let frame_skip = self.frame_skip.max(1);
        match (&self.date, self.late_frames) {
            (None, None) => crate::format::encode(&(self, frame_skip), out),
            session => crate::format::encode(&(self, frame_skip, session), out),
        }
    }

    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, String> {
        let header = match crate::format::decode::<(Self, u32), _>(bytes) {
            Ok(((header, frame_skip), session)) => {
                let (date, late_frames) = session.unwrap_or((None, None));
                Self { frame_skip, date, late_frames, ..header }
            }
            // Version 1 ends before the frame skip.
            Err(_) => crate::format::decode::<Self, ()>(bytes)?.0,
        };
        let possible = Self::plausible_rate(header.frame_rate) && header.frame_skip > 0;
        if possible { Ok(header) } else { Err("its frame rate is impossible".into()) }
    }

    pub(crate) fn plausible_rate(frame_rate: f64) -> bool {
        (0.01..=10_000.0).contains(&frame_rate)
    }
}

/// One frame, and all that came with it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Step {
    pub frame: Frame,
    /// The input that led to the frame.
    pub input: Input,
    /// What a person did since the frame before.
    pub events: Vec<Event>,
    /// The console's memory after the frame, or nothing. It serves scoring only.
    pub ram: Vec<u8>,
}
