//! A player for any game, which holds random inputs.

use std::collections::VecDeque;

use anyhow::Result;
use onlooker_recording::Step;
use onlooker_scene::{Buttons, Event, Input};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Player;
use super::answers::Answers;
use super::lookout::Lookout;
use super::switches::{RESTART, startup};
use crate::games::profile::Profile;

const HOLD_FRAMES: std::ops::RangeInclusive<u32> = 6..=18;

/// Starts the game, and starts it again when it is seen to be over or stops answering inputs.
pub struct RandomPlayer {
    inputs: RandomInputs,
    /// The buttons to come, and for how many frames each.
    plan: VecDeque<(Buttons, u32)>,
    answers: Answers,
    lookout: Lookout,
    /// Whether the game has been seen to be over.
    over: bool,
}

impl RandomPlayer {
    pub fn new(profile: &Profile, seed: u64) -> Self {
        let plan = startup(profile).iter().copied().collect();
        Self {
            inputs: RandomInputs::new(seed),
            plan,
            answers: Answers::default(),
            lookout: Lookout::default(),
            over: false,
        }
    }
}

impl Player for RandomPlayer {
    fn lag(&self) -> usize {
        8
    }

    fn act(&mut self, _: &mut Vec<Event>) -> Result<Option<Input>> {
        loop {
            match self.plan.front_mut() {
                Some((_, 0)) => drop(self.plan.pop_front()),
                Some((buttons, frames)) => {
                    *frames -= 1;
                    return Ok(Some((*buttons).into()));
                }
                None if self.over || self.answers.have_stopped() => {
                    self.over = false;
                    self.lookout.learn()?;
                    self.answers = Answers::default();
                    self.plan.extend(RESTART);
                }
                None => {
                    self.plan.extend(self.inputs.next());
                }
            }
        }
    }

    fn watch(&mut self, step: &Step, _: &[i16]) -> Result<()> {
        self.answers.watch(&step.frame, step.input.buttons());
        self.over |= self.lookout.watch(step)?;
        Ok(())
    }
}

/// Endless random buttons, each with the frames to hold it for.
#[derive(Debug, Clone)]
pub struct RandomInputs(ChaCha8Rng);

impl RandomInputs {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }
}

impl Iterator for RandomInputs {
    type Item = (Buttons, u32);

    fn next(&mut self) -> Option<Self::Item> {
        let mut pick =
            |options: &[Buttons]| options[self.0.random_range(0..options.len() as u32) as usize];
        let buttons = pick(&[Buttons::NONE, Buttons::UP, Buttons::DOWN])
            | pick(&[Buttons::NONE, Buttons::LEFT, Buttons::RIGHT])
            | pick(&[Buttons::NONE, Buttons::FIRE]);
        Some((buttons, self.0.random_range(HOLD_FRAMES)))
    }
}
