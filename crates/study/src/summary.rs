//! The episodes of any number of recordings.

use anyhow::Result;
use onlooker_sources::source::Source;
use onlooker_sources::tracker::{TrackerModel, TrackerOptions};
use onlooker_tracks::{Meaning, Role, in_parallel};
use serde::Serialize;

use crate::ending::{Moment, Sighting};
use crate::episodes::{Episode, Splitter};
use crate::reaction;

/// Kinds come busiest first. The rest are seldom cues, and would take memory.
const MOST_KINDS: usize = 12;

/// One recording.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Session {
    pub file: String,
    pub participant: String,
    /// Frames a second.
    pub frame_rate: f64,
    /// From a sharp turn of something on the screen to the push that answers it. Absent where
    /// pushes follow no such cue.
    pub reaction_frames: Option<f64>,
    pub episodes: Vec<Episode>,
    /// What could not be read, or is in doubt.
    pub warnings: Vec<String>,
}

/// What was played in some recordings.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    pub sessions: Vec<Session>,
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
                    format!("{:.1}", (episode.end - episode.start) as f64 / session.frame_rate),
                    known(episode.score),
                    known(episode.lives_lost),
                    known(session.reaction_frames),
                ]
            })
        })
    }
}

/// Reads each source's episodes from its pixels and inputs.
///
/// Each is fitted by itself, so they may be of different games. `game` names the game or a
/// profile where the sources do not.
pub fn summarise(sources: &[Source], game: Option<&str>) -> Result<Summary> {
    Ok(Summary { sessions: in_parallel(sources, |source| session(source, game))? })
}

fn session(source: &Source, game: Option<&str>) -> Result<Session> {
    let model = TrackerModel::fit(std::slice::from_ref(source), &TrackerOptions::new(game, None))?;
    let (header, online) = (source.header(), model.live());
    let (layout, kinds) = (online.layout(), online.kinds());
    let moving: Vec<usize> = (0..kinds.len())
        .filter(|&kind| kinds[kind].role == Role::Moving)
        .take(MOST_KINDS)
        .collect();
    let has = |meaning| layout.counters.iter().any(|counter| counter.meaning == meaning);
    let mut splitter = Splitter::new(header.frame_rate, has(Meaning::Score), has(Meaning::Lives));
    let marks = source.episodes();
    model.follow(source, u64::MAX, |frame, online| {
        let (scene, status) = (online.scene(), online.status());
        let sighting = |&kind: &usize| {
            scene
                .of_kind(kind)
                .map(|object| Sighting { position: object.position, symbol: object.symbol })
        };
        let mut moment = Moment::new(
            moving.iter().map(sighting).collect(),
            scene.action.buttons.direction(),
            status,
        );
        let marked = marks.binary_search(&frame).is_ok();
        // A source that marks its episodes knows better than the pictures.
        moment.started = marked || (status.started && marks.len() <= 1);
        splitter.push(moment, status, marked);
        Ok(())
    })?;
    let cues = (0..moving.len()).filter(|&at| !kinds[moving[at]].controlled);
    let mut warnings = Vec::new();
    warnings.extend(model.warnings().into_iter().filter(|_| !has(Meaning::Score)));
    warnings.extend((!has(Meaning::Score)).then(|| "no score was found on the screen".to_owned()));
    Ok(Session {
        file: source.path().display().to_string(),
        participant: header.participant.clone(),
        frame_rate: header.frame_rate,
        reaction_frames: reaction::frames(&splitter.play, cues, header.frame_rate),
        episodes: splitter.finish(),
        warnings,
    })
}
