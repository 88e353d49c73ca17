//! The episodes of any number of recordings.

use anyhow::Result;
use onlooker_play::episodes::{Episode, Reading, ScoreFrom};
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::{TrackerModel, TrackerOptions};
use onlooker_scene::in_parallel;
use serde::Serialize;

use crate::people::{Comparison, Participant, participants};
use crate::{presses, reaction};

/// One recording.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Session {
    pub file: String,
    pub participant: String,
    /// Empty where it is not known.
    pub game: String,
    pub date: Option<String>,
    pub late_frames: Option<u64>,
    /// Frames a second. Where it is unknown, so is all that is counted in seconds.
    pub frame_rate: Option<f64>,
    /// The median wait from something turning toward the player to the push that answers it.
    /// Absent where there is no such cue.
    pub reaction_frames: Option<f64>,
    /// How many answers that is the median of.
    pub reaction_answers: usize,
    /// The same wait from any moment of rest, which is what a player who ignored the cues would get.
    pub reaction_by_chance_frames: Option<f64>,
    pub presses_a_minute: Option<f64>,
    /// The mean length of a press.
    pub press_seconds: Option<f64>,
    /// The length of each life that was lost.
    pub life_seconds: Vec<f64>,
    pub score_from: ScoreFrom,
    pub episodes: Vec<Episode>,
    /// What could not be read, or is in doubt.
    pub warnings: Vec<String>,
}

/// What was played in some recordings.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Summary {
    pub sessions: Vec<Session>,
    pub participants: Vec<Participant>,
    /// Absent until [`Self::compare`] is called.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
}

impl Summary {
    /// The columns of [`Self::rows`].
    pub const COLUMNS: [&str; 9] = [
        "file",
        "participant",
        "episode",
        "start",
        "end",
        "seconds",
        "score",
        "lives_lost",
        "reaction_frames",
    ];

    /// One for each episode. What is unknown is empty.
    pub fn rows(&self) -> impl Iterator<Item = [String; 9]> {
        fn known(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        self.sessions.iter().flat_map(|session| {
            (1..).zip(&session.episodes).map(|(number, episode): (u32, _)| {
                [
                    session.file.clone(),
                    session.participant.clone(),
                    number.to_string(),
                    episode.start.to_string(),
                    episode.end.to_string(),
                    known(
                        session.frame_rate.map(|rate| {
                            format!("{:.1}", (episode.end - episode.start) as f64 / rate)
                        }),
                    ),
                    known(episode.score),
                    known(episode.lives_lost),
                    known(session.reaction_frames),
                ]
            })
        })
    }
}

/// Reads each source's episodes from its own rewards, lives and marks, or else from its pixels.
///
/// Each is fitted by itself, so they may be of different games. `game` names the game or a
/// profile where the sources do not.
pub fn summarise(sources: &[Source], game: Option<&str>) -> Result<Summary> {
    let sessions = in_parallel(sources, |source| session(source, game))?;
    Ok(Summary { participants: participants(&sessions), sessions, comparison: None })
}

/// The frames of each life of an episode. Its last may end unseen, with the episode.
fn lives(episode: &Episode, losses: &[u64]) -> Vec<u64> {
    let seen = losses.iter().copied().filter(|frame| (episode.start..episode.end).contains(frame));
    let ends = seen.chain([episode.end]).take(episode.lives_lost.unwrap_or(0) as usize);
    ends.scan(episode.start, |start, end| Some(end - std::mem::replace(start, end))).collect()
}

fn session(source: &Source, game: Option<&str>) -> Result<Session> {
    let model = TrackerModel::fit(std::slice::from_ref(source), &TrackerOptions::new(game, None))?;
    let header = source.header();
    let Reading { episodes, score_from, losses, moments, player } = model.read_episodes(source)?;
    let kinds = moments.first().map_or(0, |moment| moment.kinds.len());
    let reaction =
        player.and_then(|player| reaction::measure(&moments, player, kinds, header.pace()));
    let (presses_a_minute, press_seconds) = presses::measure(source, &model)?;
    let has_score = episodes.iter().any(|episode| episode.score.is_some());
    let lives = episodes.iter().flat_map(|episode| lives(episode, &losses));
    let mut warnings = Vec::new();
    warnings.extend(model.warnings().into_iter().filter(|_| !has_score));
    warnings.extend((!has_score).then(|| "no score was found on the screen".to_owned()));
    Ok(Session {
        file: source.path().display().to_string(),
        participant: header.participant.clone(),
        frame_rate: header.frame_rate,
        game: model.profile().name.clone(),
        date: header.date.clone(),
        late_frames: header.late_frames,
        reaction_frames: reaction.as_ref().map(|it| it.median),
        reaction_answers: reaction.as_ref().map_or(0, |it| it.answers),
        reaction_by_chance_frames: reaction.map(|it| it.by_chance),
        presses_a_minute,
        press_seconds,
        life_seconds: lives.filter_map(|frames| Some(frames as f64 / header.frame_rate?)).collect(),
        score_from,
        episodes,
        warnings,
    })
}
