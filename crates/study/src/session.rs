//! What one recording shows of its player.

use std::collections::BTreeMap;

use anyhow::Result;
use onlooker_play::episodes::{Episode, Reading, ScoreFrom};
use onlooker_play::sources::fingerprint::fingerprint;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::{TrackerModel, TrackerOptions};
use rayon::prelude::*;
use serde::Serialize;

use crate::presses::{self, Device};
use crate::reaction;

/// A longer standstill is a wait, such as for the serve, and no part of a life.
const WAIT_SECONDS: f64 = 0.75;

/// A life that was lost.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Life {
    pub start: u64,
    pub end: u64,
    /// Without its waits.
    pub seconds: Option<f64>,
}

/// One recording.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Session {
    pub file: String,
    pub participant: String,
    pub condition: String,
    /// Empty where it is not known.
    pub game: String,
    pub date: Option<String>,
    pub late_frames: Option<u64>,
    /// Frames a second. Where it is unknown, so is all that is counted in seconds.
    pub frame_rate: Option<f64>,
    /// The median wait from something turning toward the player to the push that answers it.
    /// Absent where there is no such cue, or the pushes fit it no better than chance.
    pub reaction_frames: Option<f64>,
    /// How many answers that is the median of.
    pub reaction_answers: usize,
    /// The same wait from any moment of rest, which is what a player who ignored the cues would get.
    pub reaction_by_chance_frames: Option<f64>,
    pub device: Option<Device>,
    pub presses_a_minute: Option<f64>,
    /// The mean length of a press.
    pub press_seconds: Option<f64>,
    #[serde(rename = "life_seconds", serialize_with = "seconds")]
    pub lives: Vec<Life>,
    pub score_from: ScoreFrom,
    pub episodes: Vec<Episode>,
    /// What could not be read, or is in doubt.
    pub warnings: Vec<String>,
    /// The same for copies of one play.
    #[serde(skip)]
    pub fingerprint: String,
}

fn seconds<S: serde::Serializer>(lives: &[Life], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(lives.iter().filter_map(|life| life.seconds))
}

/// The last life of an episode may end unseen, with the episode.
fn lives(episode: &Episode, reading: &Reading, frame_rate: Option<f64>) -> Vec<Life> {
    let seen =
        reading.losses.iter().copied().filter(|frame| (episode.start..episode.end).contains(frame));
    let ends = seen.chain([episode.end]).take(episode.lives_lost.unwrap_or(0) as usize);
    let life = |start: &mut u64, end: u64| {
        let busy = &reading.busy[*start as usize..end as usize];
        let seconds = frame_rate.map(|rate| {
            let stills = busy.split(|is_busy| *is_busy).map(<[bool]>::len);
            let waits: usize = stills
                .filter(|frames| *frames as f64 > WAIT_SECONDS * rate && *frames < busy.len())
                .sum();
            (busy.len() - waits) as f64 / rate
        });
        Some(Life { start: std::mem::replace(start, end), end, seconds })
    };
    ends.scan(episode.start, life).collect()
}

impl Session {
    /// Reads each source. Each is fitted by itself, so they may be of different games. `game` names
    /// the game or a profile where the sources do not.
    pub fn of_each(sources: &[Source], game: Option<&str>) -> Vec<Result<Self>> {
        let read = |source: &Source, fitted_to: &Source| {
            let options = TrackerOptions::new(game, None);
            Self::of(source, &TrackerModel::fit(std::slice::from_ref(fitted_to), &options)?)
        };
        let mut sessions: Vec<_> = sources.par_iter().map(|source| read(source, source)).collect();
        // A score that never changes does not look like one. Another session shows where it is.
        let scored = sessions.iter().zip(sources).filter_map(|(session, source)| {
            let session =
                session.as_ref().ok().filter(|own| own.has_score() && !own.game.is_empty())?;
            Some((session.game.clone(), source))
        });
        let scored = BTreeMap::from_iter(scored);
        sessions.par_iter_mut().zip(sources).for_each(|(session, source)| {
            if let Some(session) = session.as_mut().ok().filter(|own| !own.has_score())
                && let Some(Ok(again)) = scored.get(&session.game).map(|other| read(source, other))
                && again.has_score()
            {
                *session = again;
            }
        });
        sessions
    }

    fn has_score(&self) -> bool {
        self.episodes.iter().any(|episode| episode.score.is_some())
    }

    fn of(source: &Source, model: &TrackerModel) -> Result<Self> {
        let (header, reading) = (source.header(), model.read_episodes(source)?);
        let presses = presses::measure(source, model.profile())?;
        let kinds = reading.moments.first().map_or(0, |moment| moment.kinds.len());
        let player = reading.player.filter(|_| presses.device == Some(Device::Keys));
        let reaction = player
            .and_then(|player| reaction::measure(&reading.moments, player, kinds, header.pace()));
        let mut warnings = Vec::new();
        if reading.episodes.iter().all(|episode| episode.score.is_none()) {
            warnings.extend(
                model.warnings().into_iter().chain(["no score was found on the screen".into()]),
            );
        }
        Ok(Self {
            file: source.path().display().to_string(),
            participant: header.participant.clone(),
            condition: header.condition.clone(),
            frame_rate: header.frame_rate,
            game: model.profile().name.clone(),
            date: header.date.clone(),
            late_frames: header.late_frames,
            reaction_frames: reaction.filter(|own| own.beats_chance).map(|own| own.median),
            reaction_answers: reaction.map_or(0, |own| own.answers),
            reaction_by_chance_frames: reaction.map(|own| own.by_chance),
            device: presses.device,
            presses_a_minute: presses.a_minute,
            press_seconds: presses.seconds,
            lives: reading
                .episodes
                .iter()
                .flat_map(|game| lives(game, &reading, header.frame_rate))
                .collect(),
            score_from: reading.score_from,
            episodes: reading.episodes,
            warnings,
            fingerprint: fingerprint(source, u64::MAX)?,
        })
    }
}
