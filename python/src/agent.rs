//! The agent, with its refits as jobs.

use std::sync::Mutex;

use anyhow::Context;
use onlooker::Frame;
use onlooker_models::agent::{self, Options, Saved};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

use crate::job::Job;
use crate::model::Model;
use crate::play::{Play, Screen};
use crate::{Result, lock, to_json};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct AgentSettings {
    frame_skip: Option<u32>,
    frame_rate: Option<f64>,
    game: Option<String>,
    seed: u64,
}

#[pyclass(frozen)]
pub struct Refit(Mutex<Option<agent::Refit>>);

/// The lock only makes it `Sync`.
#[pyclass]
pub struct Agent {
    agent: Mutex<agent::Agent>,
    screen: Screen,
    frame: Frame,
}

impl From<agent::Agent> for Agent {
    fn from(agent: agent::Agent) -> Self {
        Self { agent: agent.into(), screen: Screen::default(), frame: Frame::default() }
    }
}

/// The state, the model, and the recordings of its memory and its stint.
type Parts = (String, Option<Model>, Vec<u8>, Option<Vec<u8>>);

#[pymethods]
impl Agent {
    #[new]
    fn new(names: Vec<String>, model: Option<&Model>, settings: AgentSettings) -> Result<Self> {
        let AgentSettings { frame_skip, frame_rate, game, seed } = settings;
        let model = model.map(|model| model.0.clone());
        Ok(agent::Agent::new(&names, Options { frame_skip, frame_rate, game, seed, model })?.into())
    }

    fn begin_episode(
        &mut self,
        py: Python,
        frame: PyBuffer<u8>,
        lives: Option<u32>,
    ) -> Result<usize> {
        self.screen.read(py, &frame, &mut self.frame)?;
        Ok(py.detach(|| lock(&self.agent).begin_episode(&self.frame, lives))?)
    }

    fn step(
        &mut self,
        py: Python,
        reward: Option<f64>,
        frame: PyBuffer<u8>,
        lives: Option<u32>,
    ) -> Result<usize> {
        self.screen.read(py, &frame, &mut self.frame)?;
        Ok(py.detach(|| lock(&self.agent).step(reward, &self.frame, lives))?)
    }

    fn end_episode(
        &mut self,
        py: Python,
        reward: Option<f64>,
        frame: Option<PyBuffer<u8>>,
        lives: Option<u32>,
        is_over: bool,
    ) -> Result<()> {
        frame.iter().try_for_each(|frame| self.screen.read(py, frame, &mut self.frame))?;
        Ok(lock(&self.agent).end_episode(reward, frame.map(|_| &self.frame), lives, is_over)?)
    }

    fn eval_mode(&self) -> bool {
        lock(&self.agent).eval_mode()
    }

    fn set_eval_mode(&self, eval_mode: bool) {
        lock(&self.agent).set_eval_mode(eval_mode);
    }

    fn model(&self) -> Option<Model> {
        lock(&self.agent).model().cloned().map(Model)
    }

    fn progress(&self) -> Result<String> {
        Ok(to_json(&lock(&self.agent).progress())?)
    }

    fn play(&self, py: Python) -> Result<Play> {
        Ok(Play::new(py.detach(|| lock(&self.agent).play())?))
    }

    fn is_due(&self) -> bool {
        lock(&self.agent).is_due()
    }

    fn refit(&self, py: Python) -> Result<Job> {
        let mut lesson = py.detach(|| lock(&self.agent).lesson())?;
        Job::start(move |watch| {
            lesson.play = watch.reading(vec![lesson.play]).swap_remove(0);
            Ok(Refit(Some(agent::Refit::of(lesson)).into()))
        })
    }

    fn habit(&self) -> String {
        lock(&self.agent).habit().to_string()
    }

    fn adopt(&self, refit: &Refit) -> Result<()> {
        let refit = lock(&refit.0).take().context("the refit has been used")?;
        Ok(lock(&self.agent).adopt(refit).map(drop)?)
    }

    fn save(&self, py: Python) -> Result<Parts> {
        let Saved { state, model, memory, stint } = py.detach(|| lock(&self.agent).save())?;
        Ok((state, model.map(Model), memory, stint))
    }

    #[staticmethod]
    fn restore(
        state: String,
        model: Option<&Model>,
        memory: &[u8],
        stint: Option<&[u8]>,
    ) -> Result<Job> {
        let (model, stint) = (model.map(|model| model.0.clone()), stint.map(Vec::from));
        let saved = Saved { state, model, memory: memory.into(), stint };
        Job::start(move |_| agent::Agent::restore(saved).map(Self::from))
    }
}

#[pymethods]
impl Refit {
    /// Its model, which no agent takes.
    fn model(&self) -> Result<Model> {
        let refit = lock(&self.0).take().context("the refit has been used")?;
        Ok(Model(refit.model?))
    }
}
