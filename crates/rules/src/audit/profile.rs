//! All the findings on each character of one set of recordings.

use onlooker_scene::{Role, Tracks};
use rayon::prelude::*;
use serde::Serialize;

use super::answer::Answer;
use super::finding::Finding;
use super::foresight::Foresight;
use super::pauses::Unpaused;
use super::predictability::{Marks, Predictability};
use super::reaction::Reaction;
use super::twins::HiddenState;
use crate::cues::path::Path;
use crate::play::Play;
use crate::{Params, Rules, RulesError};

const FEWEST_FRAMES: usize = 300;
/// The kinds that are audited, those that move most first.
const MOST_CHARACTERS: usize = 16;

/// Why recordings could not be audited.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum AuditError {
    #[error(
        "an audit needs at least {FEWEST_FRAMES} frames outside pauses, not {0}; give more play"
    )]
    TooShort(usize),
    #[error("nothing moves; give a recording of play")]
    NothingMoves,
    #[error(transparent)]
    Rules(#[from] RulesError),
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
        findings.extend(self.reactions.iter().map(|own| ("reaction", &own.finding)));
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
    pub cheats: Answer,
    /// The frames that were left out.
    pub paused_frames: usize,
    #[serde(rename = "entities", serialize_with = "by_name")]
    pub characters: Vec<Profile>,
    #[serde(skip)]
    pub(super) rules: Rules,
}

fn by_name<S: serde::Serializer>(characters: &[Profile], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(characters.iter().map(|character| (&character.name, character)))
}

impl Audit {
    pub fn of(recordings: &[Tracks], seed: u64) -> Result<Self, AuditError> {
        Self::of_unpaused(&Unpaused::of(recordings), seed)
    }

    pub(super) fn of_unpaused(unpaused: &Unpaused, seed: u64) -> Result<Self, AuditError> {
        let recordings = &unpaused.tracks;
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
        let rules = Params { seed, ..Default::default() }
            .fit_tracks(&Vec::from_iter(starts.iter().map(Play::cut)))?;
        let profile = |(name, marks): (&&str, Marks)| {
            let (reactions, foresight) = conduct(&plays, name, seed);
            let hidden_state = HiddenState::of(&plays, name, &reactions);
            let predictability = marks.predictability();
            let name = (*name).into();
            let mut own = Profile { name, predictability, reactions, hidden_state, foresight };
            let reactions = own.reactions.iter_mut().map(|reaction| &mut reaction.finding);
            reactions
                .chain([&mut own.predictability.finding, &mut own.hidden_state.finding])
                .chain([&mut own.foresight.finding])
                .for_each(|finding| unpaused.restore(finding));
            own
        };
        let characters: Vec<Profile> =
            names.par_iter().zip(Marks::of(&rules, &starts, &names)).map(profile).collect();
        let suspects = characters.iter().filter(|own| !is_steered(&plays, &own.name));
        let mut cheats =
            Answer::of(&Vec::from_iter(suspects.map(|own| (&own.name[..], &own.foresight))));
        let passed_over = moves_by_kind(&plays)
            .into_iter()
            .filter(|(name, moves)| *moves > 0 && !names.contains(name));
        cheats.untested.extend(passed_over.map(|(name, _)| {
            format!("{name}, which is not among the {MOST_CHARACTERS} kinds that move most")
        }));
        Ok(Self { cheats, paused_frames: unpaused.frames_cut, characters, rules })
    }

    /// One character's reactions and foresight as [`Audit::of`] finds them. They need no rules,
    /// and so take far less time. Their clips count frames without the pauses.
    pub fn conduct(recordings: &[Tracks], name: &str, seed: u64) -> (Vec<Reaction>, Foresight) {
        let unpaused = Unpaused::of(recordings);
        conduct(&Vec::from_iter(unpaused.tracks.iter().map(Play::whole)), name, seed)
    }

    pub fn character(&self, name: &str) -> Option<&Profile> {
        self.characters.iter().find(|character| character.name == name)
    }
}

fn is_steered(plays: &[Play], name: &str) -> bool {
    let mut kinds = plays.iter().flat_map(|play| &play.tracks.kinds);
    kinds.any(|kind| kind.name == name && kind.controlled)
}

fn conduct(plays: &[Play], name: &str, seed: u64) -> (Vec<Reaction>, Foresight) {
    let others = Vec::from_iter(cast(plays).into_iter().filter(|other| *other != name));
    // What never moves, such as a pickup, can still be foreseen.
    let still = moves_by_kind(plays).into_iter().filter(|(_, moves)| *moves == 0);
    let newcomers = Vec::from_iter(others.iter().copied().chain(still.map(|(name, _)| name)));
    let foresight = match is_steered(plays, name) {
        true => Foresight::untested("the player steers it"),
        false => Foresight::of(plays, name, &newcomers, seed),
    };
    (Reaction::all(plays, name, &others), foresight)
}

/// Each kind that is no display, with the frames in which it moves, in the tracker's order.
fn moves_by_kind<'a>(plays: &[Play<'a>]) -> Vec<(&'a str, usize)> {
    let mut kinds: Vec<(&str, usize)> = Vec::new();
    for kind in plays.iter().flat_map(|play| &play.tracks.kinds) {
        let moves = |play: &Play| {
            let path = Path::of(play, &kind.name);
            (0..play.end).filter(|frame| path.step(*frame).is_some_and(|by| by != [0; 2])).count()
        };
        if kind.role == Role::Moving && kinds.iter().all(|known| known.0 != kind.name) {
            kinds.push((&kind.name, plays.iter().map(moves).sum()));
        }
    }
    kinds
}

/// The names of the kinds that are audited.
pub(super) fn cast<'a>(plays: &[Play<'a>]) -> Vec<&'a str> {
    let kinds = moves_by_kind(plays);
    let mut counts = Vec::from_iter(kinds.iter().map(|(_, moves)| *moves));
    counts.sort_unstable_by(|a, b| b.cmp(a));
    let least = counts.get(MOST_CHARACTERS).map_or(1, |count| count + 1);
    kinds.into_iter().filter(|(_, moves)| *moves >= least).map(|(name, _)| name).collect()
}
