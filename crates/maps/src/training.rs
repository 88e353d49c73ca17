//! Gathers the positions that a map learns from.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use onlooker_files::table::Table;
use onlooker_gas::{Point, PointSet};
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::{TrackerModel, TrackerOptions};
use onlooker_scene::{Role, Tracks, in_parallel};

use crate::trace::{ReadOptions, Traces, USUAL_TICKS, X_NAMES, Y_NAMES};

/// The most positions that are held at once.
pub const MAX_INPUTS: usize = 20_000_000;

/// Whose positions to take from a recording.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Subject {
    /// What the player steers, or everything that moves if nothing is known to be steered.
    #[default]
    Controlled,
    AllMoving,
    Named(Vec<String>),
}

/// How to read traces and recordings. Start from the default.
#[derive(Debug, Clone)]
pub struct TrainingOptions {
    /// Inputs a second from each player.
    pub rate: f64,
    /// Ticks, rows or other units of time a second, in tables that do not say.
    pub source_rate: Option<f64>,
    /// The players to keep from tables. All, if empty.
    pub players: Vec<String>,
    pub without_bots: bool,
    /// Whether the files' players teach at once, and not one file after another.
    pub together: bool,
    pub subject: Subject,
    pub tracker: TrackerOptions,
}

impl Default for TrainingOptions {
    fn default() -> Self {
        Self {
            rate: 10.0,
            source_rate: None,
            players: Vec::new(),
            without_bots: false,
            together: false,
            subject: Subject::default(),
            tracker: TrackerOptions::default(),
        }
    }
}

/// Whether a path names frames of play, as against a table of positions.
pub fn is_recording(path: &Path) -> bool {
    Source::is_play(path)
}

/// Whether all the paths name frames of play, or else none does.
pub fn are_recordings(paths: &[PathBuf]) -> Result<bool> {
    let first = |wanted: bool| paths.iter().find(|path| is_recording(path) == wanted);
    match (first(true), first(false)) {
        (Some(recording), Some(table)) => bail!(
            "{} is a recording and {} a table, so their units differ; use them separately",
            recording.display(),
            table.display()
        ),
        (recording, _) => Ok(recording.is_some()),
    }
}

pub fn check_rate(rate: f64) -> Result<()> {
    ensure!((1e-3..=1e4).contains(&rate), "a rate must be from 0.001 to 10,000 a second");
    Ok(())
}

/// Refuses a name that no player has.
pub fn check_players(sessions: &[Traces], wanted: &[String]) -> Result<()> {
    let names: Vec<&str> =
        sessions.iter().flat_map(|traces| &traces.players).map(|trace| &trace.player[..]).collect();
    match wanted.iter().find(|name| !names.contains(&name.as_str())) {
        Some(missing) => bail!(
            "no player is named `{missing}`; choose from {}",
            names[..names.len().min(32)].join(", ")
        ),
        None => Ok(()),
    }
}

/// Resampled traces, and their positions in the order that they are taught.
#[derive(Debug, Clone)]
pub struct TrainingSet {
    pub sessions: Vec<Traces>,
    pub inputs: Vec<Point>,
    /// For each input, the seconds since teaching began.
    pub times: Vec<f64>,
    pub rate: f64,
    pub dimensions: usize,
    /// Whether positions are a screen's pixels, with y down.
    pub on_screen: bool,
}

impl TrainingSet {
    /// Reads tables of positions. `note` hears what the user should know.
    pub fn read(paths: &[PathBuf], options: &TrainingOptions, note: &dyn Fn(&str)) -> Result<Self> {
        ensure!(
            options.source_rate.is_none_or(|rate| (1e-4..=1e9).contains(&rate)),
            "`source_rate=N` must be from 0.0001 to a billion"
        );
        check_rate(options.rate)?;
        Self::new(&read_tables(paths, options, note)?, options.rate, options.together)
    }

    /// Tracks recordings.
    pub fn watch(sources: &[Source], options: &TrainingOptions) -> Result<Self> {
        check_rate(options.rate)?;
        Self::new(&followed(sources, options)?, options.rate, options.together)
    }

    /// Resamples sessions. Within one, all players teach at once.
    pub fn new(sessions: &[Traces], rate: f64, together: bool) -> Result<Self> {
        let seconds: f64 = sessions.iter().map(Traces::duration).sum();
        ensure!(
            seconds * rate <= MAX_INPUTS as f64,
            "{seconds:.0} seconds of play at {rate} a second pass the limit of {MAX_INPUTS} inputs; \
             lower `rate=HZ`, or name the time column `ms` if it is in milliseconds"
        );
        let on_screen = sessions.iter().all(|traces| traces.on_screen);
        let sessions: Vec<Traces> = sessions.iter().map(|traces| traces.resample(rate)).collect();
        let mut samples: Vec<(f64, Point)> = Vec::new();
        for traces in &sessions {
            let start =
                samples.last().filter(|_| !together).map_or(0.0, |last| last.0 + 1.0 / rate);
            let own = traces.in_time_order();
            samples.extend(own.iter().map(|&(time, place)| (start + (time - own[0].0), place)));
        }
        if together {
            samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        ensure!(
            samples.len() >= 2,
            "the traces give fewer than two positions at {rate} a second; give longer ones, or raise `rate=HZ`"
        );
        let (times, inputs) = samples.into_iter().unzip();
        let dimensions = sessions.iter().map(|traces| traces.dimensions).max().unwrap_or(2);
        Ok(Self { sessions, inputs, times, rate, dimensions, on_screen })
    }

    /// Present where some session counts only ticks or rows.
    pub fn assumed_ticks(&self) -> Option<f64> {
        self.sessions.iter().find_map(|traces| traces.assumed_ticks)
    }

    /// How many different places the inputs hold.
    pub fn places(&self) -> usize {
        PointSet::distinct(self.inputs.iter().copied()).points().len()
    }

    /// The unbroken stretches of all players.
    pub fn paths(&self) -> Vec<&[Point]> {
        self.sessions.iter().flat_map(Traces::segments).map(|path| &path.positions[..]).collect()
    }
}

/// The traces of each table. From the CSV of `track`, they are those of the subject.
pub fn read_tables(
    paths: &[PathBuf],
    options: &TrainingOptions,
    note: &dyn Fn(&str),
) -> Result<Vec<Traces>> {
    let timing = ReadOptions { source_rate: options.source_rate, assumed_rows: options.rate };
    let mut sessions: Vec<Traces> = Vec::new();
    for path in paths {
        let (table, shown) = (Table::read(path, &[X_NAMES, Y_NAMES])?, path.display());
        let mut traces = match crate::tracks_csv::read(
            &table,
            options.source_rate.unwrap_or(USUAL_TICKS),
        )? {
            Some(tracks) => {
                let kinds = options.subject.kinds(&tracks).with_context(|| shown.to_string())?;
                let assumed_ticks = options.source_rate.is_none().then_some(USUAL_TICKS);
                Traces {
                    columns: "tracks".into(),
                    assumed_ticks,
                    ..Traces::from_tracks(&tracks, &kinds)
                }
            }
            None if options.subject == Subject::Controlled => Traces::from_table(&table, timing)?,
            None => bail!(
                "`entity=A,B` picks from recordings and tracks; use `players=A,B` to pick from {shown}"
            ),
        };
        ensure!(
            sessions.first().is_none_or(|first| first.dimensions == traces.dimensions),
            "of {} and {shown}, only one has a `z` column; give all files the same axes",
            paths[0].display()
        );
        note(&format!("{shown}: {}", traces.columns));
        traces.notes.iter().for_each(|text| note(&format!("warning: {shown}: {text}")));
        if options.without_bots && !traces.remove_bots() {
            note(&format!("{shown} has no `is_bot` column, so all its players are kept"));
        }
        sessions.push(traces);
    }
    let has_players = sessions.iter().any(|traces| !traces.players.is_empty());
    ensure!(has_players, "every player is a bot; leave out `no_bots=true`");
    check_players(&sessions, &options.players)?;
    for traces in sessions.iter_mut().filter(|_| !options.players.is_empty()) {
        traces.players.retain(|trace| options.players.contains(&trace.player));
    }
    Ok(sessions)
}

/// The traces of the subject in each episode.
pub fn tracked(sources: &[Source], options: &TrainingOptions) -> Result<Vec<Traces>> {
    sources.iter().try_for_each(|source| source.frame_rate().map(drop))?;
    followed(sources, options)
}

/// As [`tracked`], but play of an unknown rate is counted in ticks.
fn followed(sources: &[Source], options: &TrainingOptions) -> Result<Vec<Traces>> {
    ensure!(
        options.players.is_empty(),
        "`players=A,B` picks from tables; use `entity=A,B` to pick from a recording"
    );
    let episodes = Source::split(sources)?;
    let tracker = TrackerModel::fit(&episodes, &options.tracker)?;
    let episodes = tracker.games(&episodes)?;
    let sessions = in_parallel(&episodes, |episode| -> Result<Traces> {
        let tracks = tracker.track_in_world(episode)?;
        let assumed_ticks = episode.frame_rate().is_err().then_some(tracks.frame_rate);
        Ok(Traces {
            assumed_ticks,
            ..Traces::from_tracks(&tracks, &options.subject.kinds(&tracks)?)
        })
    })?;
    if let Some(source) = Source::first_without(&episodes, |at| !sessions[at].players.is_empty()) {
        let shown = source.path().display();
        bail!("nothing to follow was seen in {shown}; try `entity=all`, or longer play");
    }
    Ok(sessions)
}

impl Subject {
    /// From what a user asks for: nothing, `all`, or entities' names.
    pub fn named(names: &[String]) -> Self {
        match names {
            [] => Self::Controlled,
            [only] if only == "all" => Self::AllMoving,
            names => Self::Named(names.to_vec()),
        }
    }

    fn kinds(&self, tracks: &Tracks) -> Result<Vec<usize>> {
        let kinds = &tracks.kinds;
        let moving = (0..kinds.len()).filter(|&kind| kinds[kind].role == Role::Moving);
        let steered: Vec<usize> = moving.clone().filter(|&kind| kinds[kind].controlled).collect();
        let named = |name: &String| {
            tracks.kind_named(name).ok_or_else(|| {
                let names: Vec<&str> = moving.clone().map(|kind| &kinds[kind].name[..]).collect();
                anyhow!("no entity is named `{name}`; choose from all, {}", names.join(", "))
            })
        };
        match self {
            Self::Controlled if !steered.is_empty() => Ok(steered),
            Self::Controlled | Self::AllMoving => Ok(moving.collect()),
            Self::Named(names) => names.iter().map(named).collect(),
        }
    }
}
