//! What is known of a game, as data.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use onlooker_files::table;
use onlooker_files::versioned::parse_settings;
use onlooker_recording::ActionSet;
use onlooker_scene::{Action, Buttons, Input};
use onlooker_vision::difference::PaddleHints;
use serde::{Deserialize, Serialize};

use crate::games::ale::{self, Directions};
use crate::games::manifest::MANIFEST;

const BUILT_IN: [&str; 1] = [include_str!("../../../../cores/games/pong.toml")];
/// Most games need a moment after power-on, and start on Reset.
const USUAL_STARTUP: [(Buttons, u32); 2] = [(Buttons::NONE, 60), (Buttons::RESET, 4)];
const VERSION: u64 = 1;

/// An axis of the picture.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    X,
    Y,
}

/// A game's profile. Every part is optional, and the default profile knows nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    /// The version of the profile format; 1 if absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<u32>,
    /// The ROM's short name. Empty where the game is unknown.
    pub name: String,
    pub rom_sha256: Option<String>,
    /// Buttons to hold from power-on, and for how many frames.
    pub startup: Vec<(Buttons, u32)>,
    /// The axis along which the player's paddle moves, if the game has one.
    pub paddle: Option<Axis>,
    ale: Directions,
    pub hints: Option<PaddleHints>,
    /// Names for the sprite tracker's kinds, each with the codes or names that its sheet shows.
    #[serde(skip_serializing_if = "BTreeMap::is_empty", deserialize_with = "names_with_keys")]
    pub kinds: BTreeMap<String, Vec<String>>,
}

/// Takes a lone key for a list of one.
fn names_with_keys<'de, D: serde::Deserializer<'de>>(
    from: D,
) -> Result<BTreeMap<String, Vec<String>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a code in quotes, or a list of them")]
    enum Keys {
        One(String),
        Many(Vec<String>),
    }
    let list = |(name, keys)| match keys {
        Keys::One(key) => (name, vec![key]),
        Keys::Many(keys) => (name, keys),
    };
    Ok(BTreeMap::<String, Keys>::deserialize(from)?.into_iter().map(list).collect())
}

impl Profile {
    /// The profile of a pinned game by its name, or that in a TOML file.
    pub fn find(game: &str) -> Result<Self> {
        if game.to_lowercase().ends_with(".toml") {
            return Self::read(Path::new(game));
        }
        let Some(name) = MANIFEST.roms.find(game) else {
            let start: String = game.to_lowercase().chars().take(2).collect();
            let mut near: Vec<_> = MANIFEST.roms.games.keys().map(String::as_str).collect();
            near.retain(|name| name.starts_with(&start));
            let near = if near.is_empty() { "pong".to_owned() } else { near.join(", ") };
            bail!(
                "no game is named `{game}`; try {near}, or another of ALE's names, which `onlooker setup` lists with `list=true`"
            );
        };
        Ok(Self::of(name))
    }

    /// The built-in profile of a game, or one that knows only its name.
    pub fn of(name: &str) -> Self {
        let parse = |text| toml::from_str::<Self>(text).expect("built-in profiles are valid");
        BUILT_IN.map(parse).into_iter().find(|profile| profile.name == name).unwrap_or_else(|| {
            Self {
                name: name.to_owned(),
                rom_sha256: MANIFEST.roms.games.get(name).map(|rom| rom.sha256.clone()),
                ..Self::default()
            }
        })
    }

    fn read(path: &Path) -> Result<Self> {
        let shown = path.display();
        let profile: Self = parse_settings(&table::read_text(path)?, VERSION)
            .with_context(|| format!("{shown} is no game profile"))?;
        ensure!(
            profile != Self { version: profile.version, ..Self::default() },
            "{shown} is an empty profile; give it at least a `name`, or leave it out"
        );
        Ok(profile)
    }

    pub fn startup_or_usual(&self) -> &[(Buttons, u32)] {
        if self.startup.is_empty() { &USUAL_STARTUP } else { &self.startup }
    }

    /// The input that the start-up sequence holds on a frame, if that is within it.
    pub fn startup_input(&self, frame: u64) -> Option<Buttons> {
        let mut end = 0;
        let reached = |(_, frames): &&(_, u32)| {
            end += u64::from(*frames);
            frame < end
        };
        self.startup.iter().find(reached).map(|(buttons, _)| *buttons)
    }

    /// The game's minimal action set, in codes of the full set. Absent for an unknown game.
    pub fn minimal_actions(&self) -> Option<&'static [u8]> {
        let rom = MANIFEST.roms.games.get(&self.name)?;
        Some(rom.minimal_actions.as_deref().unwrap_or(&ale::FULL_SET))
    }

    /// The pad state that an imported action code stands for.
    pub fn buttons_of(&self, code: u8, set: ActionSet) -> Option<Buttons> {
        let full = match set {
            ActionSet::Full => code,
            ActionSet::Minimal => *self.minimal_actions()?.get(usize::from(code))?,
        };
        self.ale.buttons(full)
    }

    /// The imported code of an input, or else the nearest action of ALE's full set.
    pub fn code_of(&self, input: &Input) -> u8 {
        input.code.unwrap_or_else(|| self.ale.code(input.buttons()))
    }

    /// An input as learners see it. Imported codes are read anew, since the game may have been
    /// unknown when they were stored.
    pub fn action(&self, input: &Input, set: Option<ActionSet>) -> Action {
        let imported = input.code.zip(set).filter(|_| !self.name.is_empty());
        let buttons = imported.and_then(|(code, set)| self.buttons_of(code, set));
        Action {
            buttons: buttons.unwrap_or(input.buttons()),
            pointer: input.pointer.zip(self.paddle).map(|(place, axis)| place[axis as usize]),
        }
    }
}
