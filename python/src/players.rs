//! Where players go and how they decide: maps and imitation.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use onlooker_bayes as bayes;
use onlooker_bayes::{Family, Focus};
use onlooker_files::table::read_text;
use onlooker_gas as gas;
use onlooker_gas::{Point, Router, Ways};
use onlooker_imitation as imitation;
use onlooker_imitation::judge::{Hearing, JudgementFiles};
use onlooker_imitation::{Schema, SenseOptions, Senses, Stepper, pickups_for};
use onlooker_maps as maps;
use onlooker_maps::{MapFiles, Plan, Subject, TrainingOptions, TrainingSet};
use onlooker_play::sources::source::Source;
use onlooker_scene::{Frame, Input};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use serde_json::json;

use crate::job::{Job, Watch};
use crate::play::{Play, Screen, sources};
use crate::{Failure, Result, claim, existing, to_json, tracker};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct MapSettings {
    nodes: Option<usize>,
    entities: Vec<String>,
    players: Vec<String>,
    rate: Option<f64>,
    passes: Option<usize>,
    game: Option<String>,
    out: Option<PathBuf>,
    force: bool,
}

#[pyclass(frozen)]
pub struct Map(onlooker::Map);

#[pymethods]
impl Map {
    /// From the tables, if there are any. Gives the map and its figures.
    #[staticmethod]
    fn learn(plays: Vec<PyRef<Play>>, tables: Vec<PathBuf>, settings: MapSettings) -> Result<Job> {
        let (plays, mut options) = (sources(&plays), TrainingOptions::default());
        options.rate = settings.rate.unwrap_or(options.rate);
        options.players = settings.players;
        options.tracker = tracker::options(settings.game, None)?;
        options.subject = Subject::named(&settings.entities);
        let claim =
            |path: &PathBuf| MapFiles::claim(path, false, existing(settings.force), &tables);
        let files = settings.out.as_ref().map(claim).transpose()?;
        Job::start(move |watch| {
            let training_set = match tables.is_empty() {
                true => TrainingSet::watch(&watch.reading(plays), &options)?,
                false => TrainingSet::read(&tables, &options, &|text| watch.note(text))?,
            };
            watch.stage("growing the map", 0, None);
            let mut plan = Plan::new(gas::Params::sgng());
            plan.nodes = settings.nodes;
            if plan.nodes.is_none() {
                plan.suit(&training_set);
            }
            plan.passes = settings.passes;
            plan.seeds = if files.is_some() { MapFiles::SEEDS } else { 0 };
            let learned = maps::learn(&training_set, &plan)?;
            files.iter().try_for_each(|files| files.write(&learned, &training_set, &[]))?;
            Ok((Self(learned.map), to_json(&learned.summary)?))
        })
    }

    #[staticmethod]
    fn open(path: PathBuf) -> Result<Self> {
        Ok(Self(onlooker::Map::open(&path)?))
    }

    #[staticmethod]
    fn from_json(text: &str) -> Result<Self> {
        Ok(Self(onlooker::Map::from_json(text)?))
    }

    fn to_json(&self) -> Result<String> {
        Ok(self.0.to_json()?)
    }

    fn route(&self, from: Point, to: Point, all_edges: bool) -> Result<String> {
        let router =
            Router::new(&self.0.walks, if all_edges { Ways::Learned } else { Ways::Walked });
        let is_place = |place: &Point| place.iter().all(|x| x.abs() <= gas::MAX_COORDINATE);
        let snap = |place| {
            let node = Some(place).filter(is_place).and_then(|place| router.snap(place));
            node.with_context(|| format!("{place:?} is not a place on this map"))
        };
        let ((from, first_gap), (to, last_gap)) = (snap(from)?, snap(to)?);
        let route = router.route(from, to).with_context(|| {
            let hint = if all_edges { "" } else { ", or try `all_edges=true`" };
            format!("no edges lead from node {from} to node {to}; map more play{hint}")
        })?;
        let places = Vec::from_iter(route.positions.iter().map(|it| &it[..self.0.dimensions]));
        let [seconds, ticks] = self.0.travel_time(&route);
        let route = json!({
            "nodes": route.nodes,
            "positions": places,
            "length": route.length,
            "seconds": seconds,
            "ticks": ticks,
            "snap_distances": [first_gap, last_gap],
        });
        Ok(route.to_string())
    }
}

/// Recordings, or else tables and the players to take from them.
struct Data(Vec<Source>, Vec<PathBuf>, Vec<String>);

impl Data {
    fn read(self, schema: &Schema, watch: &Arc<Watch>) -> anyhow::Result<imitation::Play> {
        let Self(plays, tables, players) = self;
        if tables.is_empty() {
            anyhow::ensure!(players.is_empty(), "`players` picks from traces, not from recordings");
            return Ok(imitation::Play::Recordings(watch.reading(plays)));
        }
        let play = imitation::Play::read_tables(&tables, schema, &players)?;
        for (path, notes) in tables.iter().zip(play.notes()) {
            notes.iter().for_each(|text| watch.note(&format!("{}: {text}", path.display())));
        }
        Ok(play)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct ImitateSettings {
    model: String,
    decisions: Option<usize>,
    restarts: Option<usize>,
    iterations: Option<usize>,
    seed: u64,
    schema: Option<PathBuf>,
    actions: Vec<String>,
    players: Vec<String>,
    nodes: Option<usize>,
    forecast: bool,
    delay: Option<usize>,
    calibrate: bool,
    game: Option<String>,
    page: Option<PathBuf>,
    force: bool,
}

/// With the text that it was read from. A file rounds its tables, so a new model is read back from
/// its text, and then gives the very figures that the command gives for its file.
#[pyclass(frozen)]
pub struct Imitator(pub Arc<onlooker::Imitator>, String);

#[pymethods]
impl Imitator {
    #[staticmethod]
    fn learn(
        plays: Vec<PyRef<Play>>,
        tables: Vec<PathBuf>,
        settings: ImitateSettings,
    ) -> Result<Job> {
        let mut options = SenseOptions {
            schema: settings.schema.as_deref().map(Schema::open).transpose()?.unwrap_or_default(),
            ..Default::default()
        };
        if !settings.actions.is_empty() {
            options.schema = options.schema.with_motion(settings.actions);
        }
        options.tracker = tracker::options(settings.game, None)?;
        options.nodes = settings.nodes;
        options.forecast = settings.forecast;
        options.delay = settings.delay;
        options.calibrate = settings.calibrate;
        options.pickups = tables.first().map(|it| pickups_for(it)).filter(|path| path.is_file());
        let mut params = bayes::Params::new(match settings.model.as_str() {
            "chameleon" => Family::Chameleon,
            "lehy" => Family::LeHy,
            other => Err(anyhow!("`model` is {other:?}; the models are `chameleon` and `lehy`"))?,
        });
        params.focus = if options.schema.sets_focus() { Focus::Hand } else { Focus::Learned };
        params.decisions = settings.decisions;
        params.restarts = settings.restarts.unwrap_or(params.restarts);
        params.iterations = settings.iterations.unwrap_or(params.iterations);
        params.seed = settings.seed;
        params.check()?;
        let page = settings.page.map(|path| claim(&path, settings.force)).transpose()?;
        let data = Data(sources(&plays), tables, settings.players);
        Job::start(move |watch| {
            let (senses, steps) = Senses::fit(&data.read(&options.schema, watch)?, &options)?;
            watch.stage("iterations", 0, None);
            let (imitator, fit) =
                onlooker::Imitator::learn(senses, &steps, &params, &|_| watch.tick(1))?;
            page.iter()
                .try_for_each(|page| page.write(imitator.page("An imitation", &fit, &steps)?))?;
            Self::from_text(imitator.to_text()?).map_err(|failure| failure.0)
        })
    }

    #[staticmethod]
    fn open(path: PathBuf) -> Result<Self> {
        Ok(Self(onlooker::Imitator::open(&path)?.into(), read_text(&path)?))
    }

    #[staticmethod]
    fn from_text(text: String) -> Result<Self> {
        Ok(Self(onlooker::Imitator::from_text(&text)?.into(), text))
    }

    fn to_text(&self) -> &str {
        &self.1
    }

    /// Its game's name, its sensors, and how many decisions it has.
    fn facts(&self) -> (Option<&str>, Vec<String>, usize) {
        let game = self.0.senses().profile().map(|it| it.name.as_str()).filter(|it| !it.is_empty());
        (game, self.0.senses().names(), self.0.model().decisions())
    }

    fn score(
        &self,
        plays: Vec<PyRef<Play>>,
        tables: Vec<PathBuf>,
        players: Vec<String>,
    ) -> Result<Job> {
        let (imitator, data) = (self.0.clone(), Data(sources(&plays), tables, players));
        Job::start(move |watch| {
            let play = data.read(imitator.senses().schema(), watch)?;
            to_json(&imitator.score(&imitator.senses().steps(&play, &|text| watch.note(text))?)?)
        })
    }

    /// Plays one episode from `frame`. `step` takes an index into `codes`, and gives the next frame.
    fn play(
        &self,
        py: Python,
        frame: PyBuffer<u8>,
        codes: &[u8],
        step: Bound<PyAny>,
        seed: u64,
    ) -> PyResult<()> {
        let mut stepper = Stepper::new(&self.0, seed).map_err(Failure)?;
        let choices =
            self.0.senses().profile().map(|profile| profile.inputs(codes)).unwrap_or_default();
        let (mut screen, mut shown) = (Screen::default(), Frame::default());
        let (mut next, mut input) = (Some(frame), Input::default());
        while let Some(frame) = next {
            screen.read(py, &frame, &mut shown)?;
            let action = stepper.step(&shown, &input, &choices).map_err(Failure)?;
            (next, input) = (
                step.call1((action,))?.extract()?,
                choices.get(action).copied().unwrap_or_default(),
            );
        }
        Ok(())
    }

    fn judge(
        &self,
        teacher: Vec<PyRef<Play>>,
        played: Vec<PyRef<Play>>,
        seed: u64,
        out: Option<PathBuf>,
        force: bool,
    ) -> Result<Job> {
        let (imitator, teacher, played) = (self.0.clone(), sources(&teacher), sources(&played));
        let files =
            out.map(|folder| JudgementFiles::claim(&folder, existing(force), &[])).transpose()?;
        Job::start(move |watch| {
            let (teacher, played) = (watch.reading(teacher), watch.reading(played));
            let hearing = Hearing::of_played(&imitator, teacher, played, seed)?;
            to_json(&match files {
                Some(files) => {
                    files.write(&hearing, JudgementFiles::CLIPS.into(), &|text| watch.note(text))?
                }
                None => hearing.judgement(),
            })
        })
    }
}
