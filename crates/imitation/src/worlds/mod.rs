//! The three sorts of play that can be imitated, and how each is measured.

pub mod controls;
mod forecast;
mod perturbation;
mod practice;
pub mod screen;
mod tables;
mod traces;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use controls::Controls;
use forecast::Walls;
use onlooker_files::table::Table;
use onlooker_gas::{Params, Point};
use onlooker_maps::trace::{ReadOptions, Segment, Trace, Traces, X_NAMES, Y_NAMES, read_points};
use onlooker_maps::{self as maps, MAX_INPUTS, Map, Plan, TrainingSet};
use onlooker_play::sources::fingerprint::fingerprint;
use onlooker_play::sources::source::{ATARI_FRAME_RATE, Source};
use onlooker_play::sources::tracker::{TrackerModel, TrackerOptions};
use onlooker_scene::in_parallel;
use practice::Excerpt;
pub use practice::{Practice, Tally};
use serde::{Deserialize, Serialize};
use traces::Arena;

use super::senses::{Readings, Schema};

/// The nodes of a learned map, unless a number is given.
const SCREEN_NODES: usize = 24;
const TRACE_NODES: usize = 100;
/// Positions a second that a screen's map learns from.
const SCREEN_MAP_RATE: f64 = 10.0;
/// A recording is known by so many of its first frames, so that a shorter cut of it is known too.
const OPENING: u64 = 1500;
const PADDLE_SHOVES: f64 = 0.04;

/// What some players did.
#[derive(Debug, Clone)]
pub enum Play {
    Recordings(Vec<Source>),
    /// Sessions, and the players in them to imitate: all, if none is named.
    Traces(Vec<Traces>, Vec<String>),
    /// A row for each step, and a column for each sensor and action.
    Tables(Vec<Table>),
}

impl Play {
    /// Reads traces, or tables of steps where they hold the actions of `schema` themselves.
    pub fn read_tables(paths: &[PathBuf], schema: &Schema, players: &[String]) -> Result<Self> {
        let read = |path: &PathBuf| {
            // The header of traces is found more surely by its names.
            Table::read(path, &[X_NAMES, Y_NAMES]).or_else(|_| Table::read(path, &[]))
        };
        let tables = paths.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        if !tables.first().is_some_and(|table| tables::is_trace(table, schema)) {
            ensure!(
                players.is_empty(),
                "`players=A,B` picks from traces, and these are tables of steps"
            );
            tables.iter().try_for_each(|table| tables::check_formulas(table, schema))?;
            return Ok(Self::Tables(tables));
        }
        let traces = tables.iter().map(|table| Traces::from_table(table, ReadOptions::default()));
        let sessions = traces.collect::<Result<Vec<_>, _>>()?;
        maps::check_players(&sessions, players)?;
        Ok(Self::Traces(sessions, players.to_vec()))
    }

    /// For each table, what was left out, merged or assumed in reading it.
    pub fn notes(&self) -> Vec<&[String]> {
        match self {
            Self::Recordings(_) => Vec::new(),
            Self::Traces(sessions, _) => sessions.iter().map(|traces| &traces.notes[..]).collect(),
            Self::Tables(tables) => tables.iter().map(Table::notes).collect(),
        }
    }
}

/// The file of pickups that goes with `match.csv` by its name: `match_items.csv`.
pub fn pickups_for(traces: &Path) -> PathBuf {
    let mut name = traces.file_stem().unwrap_or_default().to_owned();
    name.push("_items.csv");
    traces.with_file_name(name)
}

/// How play is measured. Start from the default.
#[derive(Debug, Clone)]
pub struct SenseOptions {
    pub schema: Schema,
    pub tracker: TrackerOptions,
    /// Steps a second in traces.
    pub rate: f64,
    /// A table of where the pickups are in traces.
    pub pickups: Option<PathBuf>,
    /// The map whose nodes are sensed. By default one is learned from the teachers.
    pub map: Option<Map>,
    /// The size of a learned map. With 0 there is none.
    pub nodes: Option<usize>,
    /// The share of a recording's steering frames in which the player is shoved aside, so that the
    /// model learns to recover. By default there are none, but for a paddle that is steered closely.
    pub shoves: Option<f64>,
    /// Whether to sense where and when things will reach the player.
    pub forecast: bool,
    /// How many steps late the player sees things. By default it is learned.
    pub delay: Option<usize>,
    /// Whether to match the teacher's skill and rhythm, by playing the learned game.
    pub calibrate: bool,
    /// The seed of the shoves.
    pub seed: u64,
}

impl Default for SenseOptions {
    fn default() -> Self {
        let (schema, tracker) = Default::default();
        Self {
            schema,
            tracker,
            rate: 10.0,
            pickups: None,
            map: None,
            nodes: None,
            shoves: None,
            forecast: true,
            delay: None,
            calibrate: true,
            seed: 0,
        }
    }
}

/// All that it takes to measure new play as the training data were measured.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct World {
    /// Of the recordings that it was learned from. Absent where they did not say.
    pub frame_rate: Option<f64>,
    /// The fingerprints of those recordings' openings. Absent before version 4.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub learned_from: Vec<String>,
    /// The score and the steps at which a game ends. These four are absent before version 3.
    last_point: Option<i64>,
    last_step: Option<i64>,
    pub controls: Option<Controls>,
    /// Absent where it does not look ahead.
    pub walls: Option<Walls>,
    arena: Option<Arena>,
    pub map: Option<Map>,
    #[serde(rename = "lens")]
    pub tracker: Option<TrackerModel>,
}

impl World {
    /// Learns the looks, the game and the map, and gives `schema` the actions that suit the play.
    pub fn fit(
        play: &Play,
        options: &SenseOptions,
        schema: &mut Schema,
    ) -> Result<(Self, Readings, Option<Practice>)> {
        let mut world = Self { map: options.map.clone(), ..Self::default() };
        let mut practice = None;
        let readings = match play {
            Play::Recordings(sources) => {
                Source::check_learnable(sources)?;
                world.frame_rate = Source::common_rate(sources)?;
                let sources = &Source::split(sources)?;
                let tracker = TrackerModel::fit(sources, &options.tracker)?;
                let sources = &tracker.games(sources)?;
                let excerpt = Excerpt::of(&tracker, sources)?;
                let learns_game =
                    tracker.art().is_some() && (options.forecast || options.calibrate);
                let (rules, game) = learns_game.then(|| excerpt.learn_game()).flatten().unzip();
                [world.last_point, world.last_step] =
                    rules.as_ref().map_or([None; 2], |rules| rules.limits());
                world.walls = rules.as_ref().filter(|_| options.forecast).map(Walls::of);
                screen::suggest(schema, world.controls.insert(excerpt.controls));
                let (mut readings, teacher) = world.watch(&tracker, sources)?;
                let kinds = tracker.online().kinds().to_vec();
                practice = game.filter(|_| options.calibrate).map(|game| Practice {
                    game,
                    kinds,
                    teacher,
                });
                world.tracker = Some(tracker);
                if world.map.is_none() {
                    let walks = own_walks(&readings, sources);
                    world.map = learn_map(&walks, SCREEN_MAP_RATE, options.nodes, SCREEN_NODES)?;
                }
                world.sense_nodes(&mut readings);
                readings
            }
            Play::Traces(sessions, players) => {
                let mut teachers = resample(sessions, options.rate)?;
                for traces in &mut teachers {
                    traces
                        .players
                        .retain(|trace| players.is_empty() || players.contains(&trace.player));
                }
                let pickups = options.pickups.as_deref().map(read_points).transpose()?;
                world
                    .arena
                    .insert(Arena::new(&teachers, options.rate, pickups.unwrap_or_default()))
                    .suggest(schema);
                if world.map.is_none() {
                    world.map = learn_map(&teachers, options.rate, options.nodes, TRACE_NODES)?;
                }
                world.read(play, schema)?
            }
            Play::Tables(_) => {
                world.map = None;
                let readings = world.read(play, schema)?;
                tables::suggest(schema, &readings)?;
                readings
            }
        };
        Ok((world, readings, practice))
    }

    pub fn remember(&mut self, play: &Play) -> Result<()> {
        if let Play::Recordings(sources) = play {
            self.learned_from.extend(in_parallel(sources, |source| fingerprint(source, OPENING))?);
            self.learned_from.sort();
            self.learned_from.dedup();
        }
        Ok(())
    }

    pub fn has_learned_from(&self, source: &Source) -> Result<bool> {
        Ok(self.learned_from.contains(&fingerprint(source, OPENING)?))
    }

    /// Whether a paddle is kept so near its place that the play shows no recovery from a mistake.
    pub fn steers_closely(&self, readings: &Readings) -> bool {
        let has_paddle = self.tracker.as_ref().is_some_and(|it| it.profile().paddle.is_some());
        let paddle = self.controls.as_ref().filter(|it| has_paddle || it.mouse.is_some());
        paddle.is_some_and(|it| perturbation::steers_closely(readings, it.axis()))
    }

    /// The readings with the player shoved aside now and then, and how often. None if never.
    pub fn perturb(
        &self,
        readings: &Readings,
        options: &SenseOptions,
    ) -> Result<Option<(Readings, usize)>> {
        let share = options.shoves.or(self.steers_closely(readings).then_some(PADDLE_SHOVES));
        let Some((controls, share)) = self.controls.as_ref().zip(share) else {
            return Ok(None);
        };
        ensure!((0.0..=1.0).contains(&share), "the share of shoves must be from 0 to 1");
        let perturbed = (share > 0.0).then(|| {
            let mut perturbed = readings.clone();
            let count = perturbation::perturb(&mut perturbed, controls, share, options.seed);
            self.sense_nodes(&mut perturbed);
            (perturbed, count)
        });
        Ok(perturbed.filter(|perturbed| perturbed.1 > 0))
    }

    pub fn read(&self, play: &Play, schema: &Schema) -> Result<Readings> {
        let readings = match (play, &self.tracker, &self.arena) {
            (Play::Recordings(sources), Some(tracker), _) => {
                if let Some(rate) = self.frame_rate {
                    sources.iter().try_for_each(|source| source.check_rate(rate, "the model"))?;
                }
                sources.iter().try_for_each(Source::check_actions)?;
                let mut readings = self.watch(tracker, &tracker.games(sources)?)?.0;
                self.sense_nodes(&mut readings);
                readings
            }
            (Play::Traces(sessions, players), None, Some(arena)) => {
                let is_teacher =
                    |name: &str| players.is_empty() || players.iter().any(|it| it == name);
                arena.read(&resample(sessions, arena.rate)?, &is_teacher, self.nodes())
            }
            (Play::Tables(tables), None, None) => tables::read(tables, schema)?,
            (_, Some(_), _) => bail!("the model was learned from recordings; give it recordings"),
            (_, _, Some(_)) => {
                bail!("the model was learned from traces; give it tables with x and y")
            }
            _ => bail!(
                "the model was learned from a table of steps; give it tables with the same columns"
            ),
        };
        ensure!(
            readings.steps() > 0,
            "the play holds no whole step; give longer play, with its columns"
        );
        Ok(readings)
    }

    /// The console's frames in each step.
    pub fn hold(&self) -> u64 {
        (ATARI_FRAME_RATE / self.frame_rate.unwrap_or(ATARI_FRAME_RATE)).round().max(1.0) as u64
    }

    /// The score and the frames at which a game ends.
    pub fn limits(&self) -> [Option<i64>; 2] {
        let frames =
            self.last_step.map(|steps| steps.clamp(0, 1 << 32) * self.hold().min(1 << 20) as i64);
        [self.last_point, frames]
    }

    pub fn nodes(&self) -> &[Point] {
        self.map.as_ref().map_or(&[], |map| map.gas.positions())
    }

    fn sense_nodes(&self, readings: &mut Readings) {
        let width = readings.columns.len();
        let rows = readings.sequences.iter_mut().flat_map(|rows| rows.chunks_mut(width));
        rows.for_each(|row| screen::sense_nodes(row, self.nodes()));
    }

    /// One sequence for each episode.
    fn watch(&self, tracker: &TrackerModel, episodes: &[Source]) -> Result<(Readings, Tally)> {
        let mut readings = screen::FeatureExtractor::new(tracker.online().kinds(), self).readings();
        let tallies: Vec<Tally>;
        (readings.sequences, tallies) =
            in_parallel(episodes, |episode| screen::rows(self, tracker, episode))?
                .into_iter()
                .unzip();
        let (all, width) = (&readings.sequences, readings.columns.len());
        let shows =
            |row: &[_]| screen::own_place(row).is_some() || screen::nearest_offset(row).is_some();
        if let Some(source) =
            Source::first_without(episodes, |at| screen::has_inputs(&all[at], width))
        {
            bail!(
                "{} has no inputs: the stick and the button are never used; leave it out, or import \
             it with its actions",
                source.path().display()
            );
        }
        if let Some(source) = Source::first_without(episodes, |at| all[at].chunks(width).any(shows))
        {
            bail!(
                "nothing that moves ever shows in {}; give play of the model's game, while it runs",
                source.path().display()
            );
        }
        Ok((readings, tallies.into_iter().fold(Tally::default(), Tally::plus)))
    }
}

/// Where the player's object went in each recording.
fn own_walks(readings: &Readings, sources: &[Source]) -> Vec<Traces> {
    let walk = |(rows, source): (&Vec<_>, &Source)| {
        let places = rows.chunks(readings.columns.len()).filter_map(screen::own_place);
        let time = |(frame, place)| (frame as f64 / source.header().pace(), place);
        let (times, positions): (Vec<f64>, _) = places.enumerate().map(time).unzip();
        let mut traces = Traces { dimensions: 2, ..Default::default() };
        let segments = vec![Segment { times, positions, extras: Vec::new() }];
        traces.players.push(Trace { player: source.name(), segments });
        traces
    };
    readings.sequences.iter().zip(sources).map(walk).collect()
}

fn resample(sessions: &[Traces], rate: f64) -> Result<Vec<Traces>> {
    maps::check_rate(rate)?;
    let (seconds, most) = (sessions.iter().map(Traces::duration).sum::<f64>(), MAX_INPUTS / 4);
    ensure!(
        seconds * rate <= most as f64,
        "{seconds:.0} seconds of play at {rate} a second pass the limit of {most} steps; lower \
         `rate=HZ`, or name the time column `ms` if it is in milliseconds"
    );
    Ok(sessions.iter().map(|traces| traces.resample(rate)).collect())
}

/// A map of about `asked` nodes, or else of as many up to `usual` as the places can fill.
fn learn_map(
    walks: &[Traces],
    rate: f64,
    asked: Option<usize>,
    usual: usize,
) -> Result<Option<Map>> {
    let training_set = match TrainingSet::new(walks, rate, false) {
        Err(_) if asked.is_none_or(|nodes| nodes == 0) => return Ok(None),
        training_set => training_set?,
    };
    let mut plan = Plan::new(Params::sgng());
    plan.nodes = asked.or(Some(usual.min(training_set.places() / 8)).filter(|&nodes| nodes >= 2));
    let learned = plan.nodes.filter(|&nodes| nodes > 0).map(|_| maps::learn(&training_set, &plan));
    Ok(learned.transpose()?.map(|learned| learned.map))
}
