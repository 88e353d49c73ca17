use serde::{Deserialize, Serialize};

use crate::error::refuse;
use crate::{ActionList, ActionSet, Header, Problem, Unknown};

/// The few lines of TOML that go with exported frames, so that importing them needs no flags.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    pub game: Option<String>,
    pub frame_rate: Option<f64>,
    pub action_set: Option<ActionSet>,
    #[serde(skip_serializing_if = "ActionList::is_empty")]
    pub actions: ActionList,
    pub lossy: bool,
    pub frame_skip: Option<u32>,
    pub slowed: bool,
    pub clipped_rewards: bool,
    pub mode: Option<u32>,
    pub difficulty: Option<u32>,
    pub repeat_action_probability: Option<f64>,
    pub unknown: Vec<Unknown>,
}

impl About {
    /// Its name in a folder of frames.
    pub(crate) const FILE: &str = "about.toml";

    pub(crate) fn text_for(header: &Header) -> String {
        let about = Self {
            game: header.game.clone(),
            frame_rate: header.frame_rate,
            action_set: header.action_set,
            actions: header.actions.clone(),
            lossy: header.lossy,
            frame_skip: header.frame_skip,
            slowed: header.slowed,
            clipped_rewards: header.clipped_rewards,
            mode: header.mode,
            difficulty: header.difficulty,
            repeat_action_probability: header.repeat_action_probability,
            unknown: header.unknown.clone(),
        };
        toml::to_string(&about).expect("plain fields always make TOML")
    }

    /// The header of imported play that says this much.
    pub fn header(&self) -> Header {
        Header {
            game: self.game.clone(),
            frame_rate: self.frame_rate,
            action_set: self.action_set,
            actions: self.actions.clone(),
            lossy: self.lossy,
            frame_skip: self.frame_skip,
            slowed: self.slowed,
            clipped_rewards: self.clipped_rewards,
            mode: self.mode,
            difficulty: self.difficulty,
            repeat_action_probability: self.repeat_action_probability,
            unknown: self.unknown.clone(),
            ..Header::default()
        }
    }

    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, Problem> {
        match toml::from_slice::<Self>(bytes) {
            Ok(about) if about.frame_skip == Some(0) => refuse!("its frame_skip is 0; make it 1"),
            Ok(about) if about.frame_rate.is_none_or(Header::plausible_rate) => Ok(about),
            Ok(_) => refuse!("its `about` text has an impossible frame_rate; correct or remove it"),
            Err(error) => refuse!("its `about` text: {}; correct or remove it", error.message()),
        }
    }
}
