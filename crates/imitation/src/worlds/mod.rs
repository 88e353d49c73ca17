//! What a model keeps of its teacher's world, so as to measure new play as it measured the old.
//! Each sort of play has a module that fits its part, and reads rows with it.

pub mod controls;
mod play;
mod practice;
mod recordings;
pub mod screen;
mod tables;
mod traces;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use controls::Controls;
use onlooker_gas::{Params, Point};
use onlooker_maps::trace::Traces;
use onlooker_maps::{self as maps, Map, Plan, TrainingSet};
use onlooker_play::sources::fingerprint::fingerprint;
use onlooker_play::sources::source::{ATARI_FRAME_RATE, Source};
use onlooker_play::sources::tracker::TrackerModel;
use onlooker_rules::{Game, Rules, Text};
use onlooker_scene::in_parallel;
pub use play::{Play, SenseOptions, pickups_for};
pub use practice::{Practice, Tally};
use serde::{Deserialize, Serialize};
use traces::Arena;

use super::senses::{Readings, Schema};

/// A recording is known by so many of its first frames, so that a shorter cut of it is known too.
const OPENING: u64 = 1500;

/// The `[world]` of a model's file.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct World {
    /// Of the recordings that it was learned from. Absent where they did not say.
    pub frame_rate: Option<f64>,
    /// The fingerprints of those recordings' openings. Absent before version 4.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub learned_from: Vec<String>,
    /// The score and the steps at which a game ends. These and the controls are absent before version 3.
    last_point: Option<i64>,
    last_step: Option<i64>,
    pub controls: Option<Controls>,
    /// The learned game, where it looks ahead, and that made ready to run.
    rules: Option<String>,
    #[serde(skip)]
    game: Option<Game>,
    /// What versions 3 and 4 had for rules: the places at which each kind bounces.
    #[serde(skip_serializing)]
    walls: Option<BTreeMap<String, [[i32; 2]; 2]>>,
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
        let (world, readings) = match play {
            Play::Recordings(sources) => return recordings::fit(sources, options, schema),
            Play::Traces(sessions, players) => {
                let world = traces::fit(sessions, players, options, schema)?;
                let readings = world.read(play, schema)?;
                (world, readings)
            }
            Play::Tables(_) => {
                let readings = Self::default().read(play, schema)?;
                tables::suggest(schema, &readings)?;
                (Self::default(), readings)
            }
        };
        Ok((world, readings, None))
    }

    /// Makes its rules ready to run, once it has been read.
    pub fn load_rules(&mut self) -> Result<()> {
        let Some(art) = self.tracker.as_ref().and_then(TrackerModel::art) else { return Ok(()) };
        let kinds = art.kinds();
        if let Some(walls) = self.walls.take() {
            let flight = |at: usize| {
                let name = &kinds[at].name;
                (&name[..], art.size(at, 0), *walls.get(name).unwrap_or(&[[i32::MIN, i32::MAX]; 2]))
            };
            let flights = Vec::from_iter(screen::sensed_kinds(&kinds).into_iter().map(flight));
            self.rules = Some(Rules::of_flights(&flights).context("in `walls`")?.to_string());
        }
        if let Some(lines) = &self.rules {
            let rules = Rules::read(Text { lines, first: 1 }, None)
                .context("in the `rules` of `[world]`")?;
            self.game = Some(Game::new(&rules, &kinds, &art.layout(), 0));
        }
        Ok(())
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

    pub fn read(&self, play: &Play, schema: &Schema) -> Result<Readings> {
        let readings = match (play, &self.tracker, &self.arena) {
            (Play::Recordings(sources), Some(tracker), _) => {
                recordings::read(self, tracker, sources, schema)?
            }
            (Play::Traces(sessions, players), None, Some(arena)) => {
                arena.read(sessions, players, self.nodes())?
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

    /// Whether its rules can show the player a way.
    pub fn has_routes(&self) -> bool {
        self.game.is_some()
            && self.controls.as_ref().is_some_and(|controls| controls.speeds.is_some())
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
