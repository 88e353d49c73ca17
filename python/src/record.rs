//! Recording: an environment's steps as they come, or an automatic player on the emulator.

use std::fs::File;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, anyhow, bail};
use onlooker::Frame;
use onlooker_files::output::Output;
use onlooker_imitation::ModelPlayer;
use onlooker_models::planner::PlannerPlayer;
use onlooker_play::games::game::{Game, GameOptions};
use onlooker_play::games::players::{Player, RandomPlayer, ScriptedPlayer, Starter};
use onlooker_play::games::profile::Profile;
use onlooker_play::games::setup::Cache;
use onlooker_play::sources::source::Source;
use onlooker_recording::{ActionList, End, Header, Outcome, PlayerKind, Step, Writer};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

use crate::actions::Actions;
use crate::job::Job;
use crate::model::Model;
use crate::play::{Play, Screen};
use crate::players::Imitator;
use crate::{Result, claim};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Environment {
    game: Option<String>,
    /// Each action in ALE's full set.
    codes: Vec<u8>,
    frame_rate: Option<f64>,
    frame_skip: u32,
    mode: Option<u32>,
    difficulty: Option<u32>,
    repeat_action_probability: Option<f64>,
    notes: String,
}

/// A frame, and what came with it.
#[derive(FromPyObject)]
struct Played {
    frame: PyBuffer<u8>,
    chosen: i64,
    applied: i64,
    reward: f64,
    terminated: bool,
    truncated: bool,
    lives: Option<u32>,
}

/// Holds the latest step back, since only the next shows whether it was its episode's last.
#[pyclass]
pub struct Recorder {
    output: Output,
    header: Header,
    actions: Actions,
    /// Made with the first frame, so that a game that never starts replaces no file.
    writer: Option<Mutex<Writer<File>>>,
    screen: Screen,
    newest: Frame,
    step: Step,
    outcome: Option<Outcome>,
}

impl Recorder {
    fn write_held(&mut self, is_last: bool) -> anyhow::Result<()> {
        let Some(mut outcome) = self.outcome.take() else { return Ok(()) };
        if is_last && outcome.end.is_none() {
            outcome.end = Some(End::Truncated);
        }
        let writer = self.writer.as_ref().context("the recording is closed")?;
        crate::lock(writer).push(&self.step, outcome).with_context(|| self.output.cannot_write())
    }
}

#[pymethods]
impl Recorder {
    #[new]
    fn new(path: PathBuf, force: bool, environment: Environment) -> Result<Self> {
        let (game, frame_rate) = (environment.game, environment.frame_rate);
        let mut header = Header { game, frame_rate, ..Header::default() };
        let list = ActionList::of_codes(&environment.codes).context("an action is unknown")?;
        Profile::state_actions(&mut header, &list);
        let actions = Actions::new(&Profile::of_play(&header), list.codes());
        header.frame_skip = Some(environment.frame_skip);
        (header.mode, header.difficulty) = (environment.mode, environment.difficulty);
        header.repeat_action_probability = environment.repeat_action_probability;
        header.notes = environment.notes;
        let (output, (screen, newest, step)) =
            (claim(&std::path::absolute(path)?, force)?, Default::default());
        Ok(Self { output, header, actions, writer: None, screen, newest, step, outcome: None })
    }

    fn push(&mut self, py: Python, played: Played, starts_episode: bool) -> Result<()> {
        let (input, chosen) = (self.actions.get(played.applied)?, self.actions.get(played.chosen)?);
        self.screen.read(py, &played.frame, &mut self.newest)?;
        if self.writer.is_none() {
            let (file, draft) = self.output.draft()?;
            let writer =
                Writer::new(file, &self.header).with_context(|| self.output.cannot_write());
            self.writer = Some(writer?.into());
            self.output.publish(draft)?;
        }
        self.write_held(starts_episode)?;
        self.step.frame.clone_from(&self.newest);
        self.step.input = input;
        self.outcome = Some(Outcome {
            lives: played.lives,
            chosen: chosen.code.filter(|_| chosen != input),
            ..Outcome::new(Some(played.reward), played.terminated, played.truncated)
        });
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        self.write_held(true)?;
        if let Some(writer) = self.writer.take() {
            let writer = writer.into_inner().map_err(|_| anyhow!("the recording has failed"))?;
            writer.finish().with_context(|| self.output.cannot_write())?;
        }
        Ok(())
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct RecordSettings {
    frames: u64,
    seed: u64,
    core: Option<PathBuf>,
    force: bool,
}

/// `name` is the player where there is no model.
#[pyfunction]
pub fn record(
    game: PathBuf,
    path: PathBuf,
    name: String,
    model: Option<&Model>,
    imitator: Option<&Imitator>,
    settings: RecordSettings,
) -> Result<Job> {
    let (model, imitator) = (model.map(|it| it.0.clone()), imitator.map(|it| it.0.clone()));
    let RecordSettings { frames, seed, core, force } = settings;
    let inputs = Vec::from_iter(core.iter().chain([&game]).cloned());
    let output = Output::claim(&path, crate::existing(force), &inputs)?;
    Job::start(move |watch| {
        let options = GameOptions { core, ..Default::default() };
        let mut game = Game::find(&game, &options, &Cache::new(&|text| watch.note(text))?)?;
        let learned = imitator.as_ref().and_then(|imitator| imitator.senses().profile());
        if let Some(profile) = learned.filter(|it| ["", &it.name].contains(&&*game.profile.name)) {
            // It may be the user's own, with a start-up that the built-in one lacks.
            game.profile = profile.clone();
        }
        let (mut player, kind): (Box<dyn Player>, _) = match (&model, &imitator, name.as_str()) {
            (Some(model), ..) => {
                (Box::new(PlannerPlayer::new(model, &game, seed)?), PlayerKind::Model)
            }
            (_, Some(imitator), _) => {
                (Box::new(ModelPlayer::new(imitator, &game, seed)?), PlayerKind::Model)
            }
            (.., "random") => {
                (Box::new(Starter::new(&game).around(RandomPlayer::new(seed))), PlayerKind::Random)
            }
            (.., "scripted") => (
                Box::new(Starter::new(&game).around(ScriptedPlayer::new(&game, seed)?)),
                PlayerKind::Scripted,
            ),
            _ => bail!("`player` is {name:?}; give `random`, `scripted`, a model or an imitator"),
        };
        let mut core = game.start()?;
        let mut header = game.header(core.info(), kind)?;
        header.seed = Some(seed);
        watch.stage("frames played", 0, Some(frames));
        // A recording that is cancelled is completed, and keeps what was played.
        let progress = |_| {
            watch.advance(1);
            if watch.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let limit = Some(frames);
        onlooker_play::games::record::record(
            &mut core,
            &mut *player,
            &header,
            &output,
            limit,
            progress,
        )?;
        Source::open(&path)?.kept().map(Play::new)
    })
}
