//! What each character looks like to someone who sees only the screen: how predictable it is,
//! what it reacts to, what it hides, and whether it knows what it should not.

mod change;
mod entrance;
mod foresight;
mod predictability;
mod reaction;
mod regression;
mod twins;

pub use change::{Change, Comparison};
pub use foresight::{Foresight, Verdict};
use onlooker_scene::{Role, Tracks};
use predictability::Marks;
pub use predictability::Predictability;
use rayon::prelude::*;
pub use reaction::Reaction;
use serde::Serialize;
pub use twins::HiddenState;

pub use crate::cues::cue::Cue;
use crate::lists::{
    Rules, RulesError, {self},
};
use crate::play::Play;

/// The p-value under which something is reported as found.
const LEVEL: f64 = 0.01;
const FEWEST_FRAMES: usize = 300;
/// The kinds that are audited, those that move most first.
const MOST_CHARACTERS: usize = 16;

/// Why recordings could not be audited.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum AuditError {
    #[error("an audit needs at least {FEWEST_FRAMES} frames, not {0}; give more play")]
    TooShort(usize),
    #[error("nothing moves; give a recording of play")]
    NothingMoves,
    #[error(transparent)]
    Rules(#[from] RulesError),
}

/// What every finding has.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    pub summary: String,
    pub effect: f64,
    /// The chance of so large an effect if there were none, allowing for all that was tried.
    /// NaN, and null in JSON, where nothing was tested.
    pub p: f64,
    pub clips: Vec<Exhibit>,
}

/// A moment that is evidence for a finding.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Exhibit {
    /// Which of the recordings, from 0.
    pub recording: usize,
    pub frame: usize,
    /// How many of the frames before it matter.
    pub lead: usize,
    /// The object to watch.
    pub id: Option<u32>,
    pub caption: String,
}

/// The findings on one kind of moving object.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Profile {
    #[serde(skip)]
    pub name: String,
    pub predictability: Predictability,
    pub reactions: Vec<Reaction>,
    pub hidden_state: HiddenState,
    pub foresight: Foresight,
}

impl Profile {
    /// Every finding, with its topic.
    pub fn findings(&self) -> Vec<(&'static str, &Finding)> {
        let mut findings = vec![("predictability", &self.predictability.finding)];
        findings.extend(self.reactions.iter().map(|it| ("reaction", &it.finding)));
        findings.extend([
            ("hidden state", &self.hidden_state.finding),
            ("foresight", &self.foresight.finding),
        ]);
        findings
    }
}

/// The findings on every character in some recordings.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Audit {
    #[serde(rename = "entities", serialize_with = "by_name")]
    pub characters: Vec<Profile>,
    #[serde(skip)]
    rules: Rules,
}

fn by_name<S: serde::Serializer>(characters: &[Profile], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(characters.iter().map(|character| (&character.name, character)))
}

impl Audit {
    pub fn of(recordings: &[Tracks], seed: u64) -> Result<Self, AuditError> {
        let frames = recordings.iter().map(|tracks| tracks.scenes.len()).sum();
        if frames < FEWEST_FRAMES {
            return Err(AuditError::TooShort(frames));
        }
        let plays = Vec::from_iter(recordings.iter().map(Play::whole));
        let starts = Vec::from_iter(recordings.iter().map(Play::first_part));
        let names = cast(&plays);
        if names.is_empty() {
            return Err(AuditError::NothingMoves);
        }
        let rules = lists::Params { seed, ..Default::default() }.fit_to(&starts)?;
        let profile = |(name, marks): (&&str, Marks)| {
            let (reactions, foresight) = conduct(&plays, name, seed);
            let hidden_state = HiddenState::of(&plays, name, &reactions);
            let predictability = marks.predictability();
            Profile { name: (*name).into(), predictability, reactions, hidden_state, foresight }
        };
        let characters =
            names.par_iter().zip(Marks::of(&rules, &starts, &names)).map(profile).collect();
        Ok(Self { characters, rules })
    }

    /// One character's reactions and foresight as [`Audit::of`] finds them. They need no rules,
    /// and so take far less time.
    pub fn conduct(recordings: &[Tracks], name: &str, seed: u64) -> (Vec<Reaction>, Foresight) {
        conduct(&Vec::from_iter(recordings.iter().map(Play::whole)), name, seed)
    }

    pub fn character(&self, name: &str) -> Option<&Profile> {
        self.characters.iter().find(|character| character.name == name)
    }
}

fn conduct(plays: &[Play], name: &str, seed: u64) -> (Vec<Reaction>, Foresight) {
    let others = Vec::from_iter(cast(plays).into_iter().filter(|other| *other != name));
    let mut kinds = plays.iter().flat_map(|play| &play.tracks.kinds);
    let foresight = match kinds.any(|kind| kind.name == name && kind.controlled) {
        true => Foresight::untested("the player steers it"),
        false => Foresight::of(plays, name, &others, seed),
    };
    (Reaction::all(plays, name, &others), foresight)
}

/// The names of the kinds that move, in the tracker's order.
fn cast<'a>(plays: &[Play<'a>]) -> Vec<&'a str> {
    let mut cast: Vec<(&str, usize)> = Vec::new();
    for kind in plays.iter().flat_map(|play| &play.tracks.kinds) {
        let moves = |play: &Play| {
            let path = crate::cues::path::Path::of(play, &kind.name);
            (0..play.end).filter(|frame| path.step(*frame).is_some_and(|by| by != [0; 2])).count()
        };
        if kind.role == Role::Moving && cast.iter().all(|known| known.0 != kind.name) {
            cast.push((&kind.name, plays.iter().map(moves).sum()));
        }
    }
    let mut counts = Vec::from_iter(cast.iter().map(|member| member.1));
    counts.sort_unstable_by(|a, b| b.cmp(a));
    let least = counts.get(MOST_CHARACTERS).map_or(1, |count| count + 1);
    cast.into_iter().filter(|member| member.1 >= least).map(|member| member.0).collect()
}
