//! The learned game in an environment's steps, and the same observations of a real game.

use std::sync::{Arc, Mutex};

use onlooker::{Input, Simulator};
use onlooker_scene::Pixels;
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::actions::Actions;
use crate::job::Job;
use crate::model::Model;
use crate::play::{Picture, Play, picture};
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

/// A learned game at a moment of real play.
#[pyclass(frozen)]
pub struct Moment(Simulator);

#[pyclass]
#[derive(Clone)]
pub struct Game {
    simulator: Simulator,
    actions: Arc<Actions>,
    frameskip: u32,
    /// The chance that one of the model's frames keeps the action before.
    stickiness: f64,
    chance: ChaCha8Rng,
    applied: i64,
    slots: Slots,
    /// In the console's frames.
    frame: u64,
    /// The seed of the episode and its actions so far, from which a pickle plays it again.
    history: (u64, Vec<u8>),
}

impl Game {
    /// The points, and whether the game is over.
    fn advance(&mut self, action: i64) -> Result<(i64, bool)> {
        self.actions.get(action)?;
        self.history.1.push(action as u8);
        let (mut points, mut over) = (0, false);
        for _ in 0..self.frameskip {
            if !(self.stickiness > 0.0 && self.chance.random_bool(self.stickiness)) {
                self.applied = action;
            }
            let outcome = self.simulator.step(self.actions.get(self.applied)?);
            self.frame += u64::from(self.simulator.model().frame_skip());
            (points, over) = (points + outcome.points, outcome.over);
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
    /// `codes` gives each action in ALE's full set, and `stickiness` is for one console frame.
    #[new]
    fn new(model: &Model, codes: &[u8], frameskip: u32, stickiness: f64) -> Result<Self> {
        let simulator = Simulator::new(model.0.clone(), 0)?;
        let mut game = Self {
            actions: Actions::new(model.0.tracker_model().profile(), codes).into(),
            // A step counts as the old action's where that held for half of its frames.
            stickiness: stickiness.clamp(0.0, 1.0).powi(model.0.frame_skip().div_ceil(2) as i32),
            chance: ChaCha8Rng::seed_from_u64(0),
            slots: Slots::new(Rows::of(&simulator)),
            history: Default::default(),
            applied: 0,
            frame: 0,
            simulator,
            frameskip,
        };
        game.replay(0, &[], None).map(|()| game)
    }

    fn moment(&self, play: &Play, frame: u64) -> Result<Job> {
        let (fresh, play) =
            (Simulator::new(self.simulator.model().clone(), 0)?, play.source.clone());
        Job::start(move |watch| fresh.at(&watch.reading(vec![play])[0], frame).map(Moment))
    }

    fn rows(&self) -> Vec<String> {
        self.slots.rows.names.clone()
    }

    /// Starts an episode, and takes some actions in it.
    fn replay(&mut self, seed: u64, actions: &[u8], start: Option<&Moment>) -> Result<()> {
        match start {
            Some(Moment(start)) => self.simulator.clone_from(start),
            None => self.simulator.reset(Some(seed)),
        }
        start.iter().for_each(|_| self.simulator.reseed(seed));
        (self.frame, self.applied, self.history) = (0, 0, (seed, Vec::new()));
        self.chance = ChaCha8Rng::seed_from_u64(!seed);
        self.slots.clear();
        self.slots.update(&Vec::from_iter(self.simulator.objects()));
        actions.iter().try_for_each(|&action| self.advance(action.into()).map(drop))
    }

    fn history(&self) -> (u64, &[u8]) {
        (self.history.0, &self.history.1)
    }

    fn copy(&self) -> Self {
        self.clone()
    }

    /// The action that the latest frame was given.
    fn applied(&self) -> i64 {
        self.applied
    }

    /// The objects, the lives and the frame's number.
    fn observe<'py>(&self, py: Python<'py>) -> Result<(Bytes<'py>, u32, u64)> {
        let objects = observation(py, &self.slots, &self.simulator.status().pieces)?;
        Ok((objects, self.simulator.lives(), self.frame))
    }

    fn is_over(&self) -> bool {
        self.simulator.status().over
    }

    /// What `observe` gives, then the reward and whether the game is over.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        action: i64,
    ) -> Result<(Bytes<'py>, u32, u64, f64, bool)> {
        let (points, over) = self.advance(action)?;
        let (objects, lives, frame) = self.observe(py)?;
        Ok((objects, lives, frame, points as f64, over))
    }

    fn render<'py>(&self, py: Python<'py>) -> Picture<'py> {
        picture(py, &self.simulator.render())
    }

    /// One byte a pixel, weighed as ALE does.
    fn render_grey<'py>(&self, py: Python<'py>) -> Picture<'py> {
        let grey = |[red, green, blue]: &[u8; 3]| {
            (0.2989 * f64::from(*red) + 0.5870 * f64::from(*green) + 0.1140 * f64::from(*blue))
                .round() as u8
        };
        let frame = self.simulator.render();
        let greys: Vec<u8> = match frame.pixels() {
            Pixels::TrueColour(colours) => colours.iter().map(grey).collect(),
            Pixels::Indexed { palette, indices } => {
                let palette = Vec::from_iter(palette.iter().map(grey));
                indices.iter().map(|&index| palette[usize::from(index)]).collect()
            }
        };
        (PyByteArray::new(py, &greys), frame.height(), frame.width())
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
