//! The learned game in an environment's steps, and the same observations of a real game.

use std::sync::{Arc, Mutex};

use onlooker::{Input, Simulator};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::model::Model;
use crate::play::{Actions, Picture, picture};
use crate::slots::{Rows, Slots};
use crate::tracker::Following;
use crate::{Result, lock};

type Bytes<'py> = Bound<'py, PyByteArray>;

fn observation<'py>(py: Python<'py>, slots: &Slots, pieces: &[bool]) -> PyResult<Bytes<'py>> {
    PyByteArray::new_with(py, slots.bytes(), |out| {
        slots.write(pieces, out);
        Ok(())
    })
}

#[pyclass]
pub struct Game {
    simulator: Simulator,
    actions: Arc<Actions>,
    frameskip: u32,
    slots: Slots,
    frame: u64,
    /// The seed of the episode and its actions so far, from which a pickle plays it again.
    history: (u64, Vec<u8>),
}

impl Game {
    /// The points, and whether the game is over.
    fn advance(&mut self, action: i64) -> Result<(i64, bool)> {
        let (input, mut points, mut over) = (self.actions.get(action)?, 0, false);
        self.history.1.push(action as u8);
        for _ in 0..self.frameskip {
            let outcome = self.simulator.step(input);
            (points, over, self.frame) = (points + outcome.points, outcome.over, self.frame + 1);
            if over {
                break;
            }
        }
        self.slots.update(&Vec::from_iter(self.simulator.objects()));
        Ok((points, over))
    }
}

#[pymethods]
impl Game {
    /// `codes` gives each action in ALE's full set.
    #[new]
    fn new(model: &Model, codes: &[u8], frameskip: u32) -> Result<Self> {
        let simulator = Simulator::new(model.0.clone(), 0)?;
        let actions = Actions::of_codes(model.0.tracker_model().profile(), codes)?.0.into();
        let slots = Slots::new(Rows::of(&simulator));
        let mut game =
            Self { simulator, actions, frameskip, slots, frame: 0, history: (0, vec![]) };
        game.replay(0, &[]).map(|()| game)
    }

    fn rows(&self) -> Vec<String> {
        self.slots.rows.names.clone()
    }

    /// Starts an episode, and takes some actions in it.
    fn replay(&mut self, seed: u64, actions: &[u8]) -> Result<()> {
        self.simulator.reset(Some(seed));
        (self.frame, self.history) = (0, (seed, Vec::new()));
        self.slots.clear();
        self.slots.update(&Vec::from_iter(self.simulator.objects()));
        actions.iter().try_for_each(|&action| self.advance(action.into()).map(drop))
    }

    fn history(&self) -> (u64, &[u8]) {
        (self.history.0, &self.history.1)
    }

    fn copy(&self) -> Self {
        Self {
            simulator: self.simulator.clone(),
            actions: self.actions.clone(),
            slots: self.slots.clone(),
            history: self.history.clone(),
            ..*self
        }
    }

    /// The objects, the lives and the frame's number.
    fn observe<'py>(&self, py: Python<'py>) -> Result<(Bytes<'py>, i64, u64)> {
        let status = self.simulator.status();
        Ok((observation(py, &self.slots, &status.pieces)?, status.lives.unwrap_or(0), self.frame))
    }

    /// What `observe` gives, then the reward and whether the game is over.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        action: i64,
    ) -> Result<(Bytes<'py>, i64, u64, f64, bool)> {
        let (points, over) = self.advance(action)?;
        let (objects, lives, frame) = self.observe(py)?;
        Ok((objects, lives, frame, points as f64, over))
    }

    fn render<'py>(&self, py: Python<'py>) -> Picture<'py> {
        picture(py, &self.simulator.render())
    }

    fn observer(&self) -> Observer {
        let following = Mutex::new(Following::new(self.simulator.model().tracker_model()));
        Observer { following, actions: self.actions.clone(), slots: self.slots.clone() }
    }
}

/// Tracks a real game into the rows of a learned one.
#[pyclass]
pub struct Observer {
    following: Mutex<Following>,
    actions: Arc<Actions>,
    slots: Slots,
}

#[pymethods]
impl Observer {
    /// A frame that no action led to starts an episode.
    fn see(&mut self, py: Python, frame: PyBuffer<u8>, action: Option<i64>) -> Result<()> {
        let input = action.map_or(Ok(Input::default()), |action| self.actions.get(action))?;
        let mut following = lock(&self.following);
        if action.is_none() {
            following.online.start_episode();
            self.slots.clear();
        }
        following.see(py, &frame, &input)
    }

    fn observe<'py>(&mut self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        let following = lock(&self.following);
        self.slots.update(&following.online.scene().objects);
        observation(py, &self.slots, &following.online.status().pieces)
    }
}
