use std::collections::BTreeMap;
use std::fmt;

use onlooker_scene::{Event, Frame, Input};
use serde::{Deserialize, Serialize};

use crate::ActionList;

/// Who played.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PlayerKind {
    Human,
    Scripted,
    Random,
    Model,
    #[default]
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

/// A fact about imported actions that neither the user nor the pictures gave.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unknown {
    ActionSet,
    /// Whether an action led to its picture, or was taken on it.
    Alignment,
}

/// What a recording says about itself.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Header {
    pub player: PlayerKind,
    /// Frames a second: 15 for a console of 60 with a frame skip of 4. Absent where unknown.
    pub frame_rate: Option<f64>,
    /// How many of the console's frames each frame stands for. Absent where unknown.
    pub frame_skip: Option<u32>,
    /// Whether a person played it slower than the console runs. `frame_rate` is then by their clock.
    pub slowed: bool,
    /// The picture's width over its height as it should be shown, where that is known.
    pub aspect: Option<f64>,
    /// The ROM's short name, such as `pong`, where it is known.
    pub game: Option<String>,
    /// ALE's game mode and difficulty, where they are not the game's default.
    pub mode: Option<u32>,
    pub difficulty: Option<u32>,
    /// ALE's chance of applying the action before in place of the one chosen.
    pub repeat_action_probability: Option<f64>,
    /// Absent where the frames cannot be replayed from power-on.
    pub emulation: Option<Emulation>,
    /// Present where the inputs carry imported action codes.
    pub action_set: Option<ActionSet>,
    /// The minimal set of a game that has none of ALE's.
    #[serde(skip_serializing_if = "ActionList::is_empty")]
    pub actions: ActionList,
    /// While this lists anything, the inputs are as they came, and nothing may learn from them.
    pub unknown: Vec<Unknown>,
    /// Whether each reward is only the sign of the points, so that their sum is no score.
    pub clipped_rewards: bool,
    /// Whether the frames passed through lossy video.
    pub lossy: bool,
    /// The seed of a scripted, random or model player.
    pub seed: Option<u64>,
    pub participant: String,
    /// The condition of a study that it was played under. Empty where there is none.
    pub condition: String,
    pub notes: String,
    /// When a person began to play, in UTC, as `2007-04-01T09:30:00Z`.
    pub date: Option<String>,
    /// How many frames a person was shown late. Absent until the session has ended.
    pub late_frames: Option<u64>,
}

impl Header {
    /// The Atari's frames a second.
    pub const CONSOLE_RATE: f64 = 60.0;

    /// For play at a known rate, with no frame skipped.
    pub fn new(player: PlayerKind, frame_rate: f64) -> Self {
        Self { player, frame_rate: Some(frame_rate), frame_skip: Some(1), ..Self::default() }
    }

    /// Frames to a second of the game's own time.
    pub fn game_rate(&self) -> Option<f64> {
        let unslowed = self.frame_skip.map(|skip| Self::CONSOLE_RATE / f64::from(skip));
        if self.slowed { unslowed } else { self.frame_rate }
    }

    /// The rate to show the frames at, and to size spans of time by: the console's where their own
    /// is unknown. No seconds that are stated may come from this.
    pub fn pace(&self) -> f64 {
        self.game_rate().unwrap_or(Self::CONSOLE_RATE)
    }

    pub(crate) fn is_plausible(&self) -> bool {
        self.frame_rate.is_none_or(Self::plausible_rate) && self.frame_skip != Some(0)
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
