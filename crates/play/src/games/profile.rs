//! What is known of a game, as data.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use onlooker_files::table;
use onlooker_files::versioned::parse_settings;
use onlooker_recording::{ActionList, ActionSet, Header};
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
    /// The minimal set of a game that has none of ALE's.
    #[serde(skip_serializing_if = "ActionList::is_empty")]
    pub actions: ActionList,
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

/// Whether what a user gave for a game is a profile's file, and no name.
pub(crate) fn is_profile(game: &str) -> bool {
    game.to_lowercase().ends_with(".toml")
}

impl Profile {
    /// The profile of a pinned game by its name, or that in a TOML file.
    pub fn find(game: &str) -> Result<Self> {
        if is_profile(game) {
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

    /// The profile of the game that some play names. One with actions of its own is not ALE's.
    pub fn of_play(header: &Header) -> Self {
        let name = header.game.clone().unwrap_or_default();
        match header.actions.is_empty() {
            true => Self::of(&name),
            false => Self { name, actions: header.actions.clone(), ..Self::default() },
        }
    }

    /// The same where a user may have given the `game`: a profile's file, or any name.
    pub fn for_play(header: &Header, game: Option<&str>) -> Result<Self> {
        let own = Self::of_play(header);
        let Some(game) = game.filter(|game| *game != own.name) else { return Ok(own) };
        if is_profile(game) {
            let read = Self::find(game)?;
            let actions = if read.actions.is_empty() { own.actions } else { read.actions };
            return Ok(Self { actions, ..read });
        }
        let plain = table::plain_name(game);
        let is_meant = |name: &String| {
            strsim::damerau_levenshtein(&table::plain_name(name), &plain) <= 1 + name.len() / 8
        };
        let is_atari =
            MANIFEST.roms.find(game).is_some() || MANIFEST.roms.games.keys().any(is_meant);
        if is_atari && own.actions.is_empty() {
            return Self::find(game).map_err(|slip| {
                anyhow!(
                    "{slip}. For a game of your own, name its actions: `action_set=NOOP,LEFT,RIGHT`"
                )
            });
        }
        Ok(Self { name: game.into(), actions: own.actions, ..Self::default() })
    }

    /// States in the header of a named game's play that its codes stand for these actions.
    pub fn state_actions(header: &mut Header, actions: &ActionList) {
        let rom = header.game.as_deref().and_then(|game| MANIFEST.roms.find(game));
        let minimal = rom.and_then(|name| MANIFEST.roms.games[name].minimal_actions.as_deref());
        let is_full = actions.codes() == ale::FULL_SET;
        header.action_set = Some(if is_full { ActionSet::Full } else { ActionSet::Minimal });
        if is_full || minimal == Some(actions.codes()) {
            header.actions = ActionList::default();
            header.game = rom.map(str::to_owned).or(header.game.take());
        } else {
            header.actions = actions.clone();
        }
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

    pub fn to_text(&self) -> Result<String> {
        Ok(toml::to_string(self)?)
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
    pub fn minimal_actions(&self) -> Option<&[u8]> {
        if !self.actions.is_empty() {
            return Some(self.actions.codes());
        }
        let rom = MANIFEST.roms.games.get(&self.name)?;
        Some(rom.minimal_actions.as_deref().unwrap_or(&ale::FULL_SET))
    }

    /// What each code of a set is in the full one.
    pub fn codes(&self, set: ActionSet) -> Option<&[u8]> {
        if set == ActionSet::Full { Some(&ale::FULL_SET) } else { self.minimal_actions() }
    }

    /// The pad state that an imported action code stands for.
    pub fn buttons_of(&self, code: u8, set: ActionSet) -> Option<Buttons> {
        self.ale.buttons(*self.codes(set)?.get(usize::from(code))?)
    }

    /// The input of each of some actions, with its number as its code.
    pub fn inputs(&self, codes: &[u8]) -> Vec<Input> {
        let input = |(number, &code)| Input {
            code: Some(number),
            ..self.ale.buttons(code).unwrap_or_default().into()
        };
        (0..=u8::MAX).zip(codes).map(input).collect()
    }

    /// What each code of some play means in this profile, which the play may not have known.
    pub fn numbering(&self, header: &Header) -> Vec<Input> {
        let own = Self::of_play(header);
        let codes = header.action_set.and_then(|set| own.codes(set).or(self.codes(set)));
        self.inputs(codes.unwrap_or_default())
    }

    /// The imported code of an input, or else the nearest action of ALE's full set.
    pub fn code_of(&self, input: &Input) -> u8 {
        input.code.unwrap_or_else(|| self.ale.code(input.buttons()))
    }

    /// An input as learners see it. An imported code is read by its play's [`Self::numbering`].
    pub fn action(&self, input: &Input, numbering: &[Input]) -> Action {
        let meant = input.code.and_then(|code| numbering.get(usize::from(code)));
        Action {
            buttons: meant.unwrap_or(input).buttons(),
            pointer: input.pointer.zip(self.paddle).map(|(place, axis)| place[axis as usize]),
        }
    }
}
