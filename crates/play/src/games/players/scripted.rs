//! A Pong player that sees only pixels, reacts late and aims imperfectly.

use std::collections::VecDeque;

use anyhow::{Context, Result};
use onlooker_recording::Step;
use onlooker_scene::{Action, Event, Input, Rect, Scenery};
use onlooker_vision::Tracker;
use onlooker_vision::difference::{PaddleTracker, Symbols};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Player, Steering};
use crate::games::game::Game;

/// The seed picks a reaction delay from these, in frames.
const DELAYS: std::ops::RangeInclusive<usize> = 6..=10;
/// The aim for each ball is off by up to this many pixels, small errors being likelier.
const AIM_ERROR: f32 = 5.5;
/// It means to hit the ball this far from the paddle's middle, since only steep returns win.
const EDGE: f32 = 7.5;
/// Frames over which the ball's speed is judged.
const VELOCITY_FRAMES: usize = 4;

/// Follows the ball, leading it by its own reaction time.
pub struct ScriptedPlayer {
    steering: Steering,
    tracker: PaddleTracker,
    random: ChaCha8Rng,
    delay: usize,
    /// The ball's latest centres, the newest last.
    sightings: VecDeque<[f32; 2]>,
    scenery: Scenery,
    approaching: bool,
    offset: f32,
    target: Option<f32>,
}

impl ScriptedPlayer {
    pub fn new(game: &Game, seed: u64) -> Result<Self> {
        let hints = game.profile.hints.as_ref();
        let hints = hints.context("the scripted player knows only Pong; use `player=random`")?;
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        Ok(Self {
            steering: Steering::calibrate(game)?,
            tracker: PaddleTracker::new(hints, Symbols::default()),
            delay: random.random_range(DELAYS),
            random,
            sightings: VecDeque::new(),
            scenery: Scenery::default(),
            approaching: false,
            offset: 0.0,
            target: None,
        })
    }

    fn aim(&mut self) {
        let (Some(old), Some(new)) = (self.sightings.front(), self.sightings.back()) else {
            return;
        };
        let frames = (self.sightings.len() - 1).max(1) as f32;
        let speed = [0, 1].map(|axis| (new[axis] - old[axis]) / frames);
        if speed[0] > 0.0 && !self.approaching {
            let mut draw = || self.random.random_range(-0.5..0.5f32);
            self.offset = draw().signum() * EDGE + (draw() + draw()) * AIM_ERROR;
            self.scenery = self.tracker.scenery();
        }
        self.approaching = speed[0] > 0.0;
        if self.approaching {
            // The paddle itself takes a few frames to follow the knob.
            let (mut y, mut dy) = (new[1], speed[1]);
            for _ in 0..self.delay + VELOCITY_FRAMES {
                if self.scenery.meets(Rect::new(new[0] as i32, (y + dy) as i32, 1, 1)) {
                    dy = -dy;
                }
                y += dy;
            }
            self.target = Some(y + self.offset);
        }
    }
}

impl Player for ScriptedPlayer {
    fn lag(&self) -> usize {
        self.delay
    }

    fn act(&mut self, _: &mut Vec<Event>) -> Result<Option<Input>> {
        let mut input = Input::default();
        if let Some(target) = self.target {
            input.pads[0] = self.steering.toward(target);
        }
        Ok(Some(input))
    }

    fn watch(&mut self, step: &Step, _: &[i16]) -> Result<()> {
        let ball =
            self.tracker.see(&step.frame, Action::default()).of_kind(0).map(|ball| ball.bounds);
        let Some(Rect { left, top, width, height }) = ball else {
            self.sightings.clear();
            self.approaching = false;
            return Ok(());
        };
        if self.sightings.len() > VELOCITY_FRAMES {
            self.sightings.pop_front();
        }
        self.sightings
            .push_back([left as f32 + width as f32 / 2.0, top as f32 + height as f32 / 2.0]);
        self.aim();
        Ok(())
    }
}
