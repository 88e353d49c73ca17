use serde::{Deserialize, Serialize};

use crate::error::refuse;
use crate::{ActionSet, Header, Problem};

/// The few lines of TOML that go with exported frames, so that importing them needs no flags.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    pub game: Option<String>,
    pub frame_rate: Option<f64>,
    pub action_set: Option<ActionSet>,
    pub lossy: bool,
    pub frame_skip: Option<u32>,
}

impl About {
    /// Its name in a folder of frames.
    pub(crate) const FILE: &str = "about.toml";

    pub(crate) fn text_for(header: &Header) -> String {
        let about = Self {
            game: header.game.clone(),
            frame_rate: header.frame_rate,
            action_set: header.action_set,
            lossy: header.lossy,
            frame_skip: header.frame_skip,
        };
        toml::to_string(&about).expect("plain fields always make TOML")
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
