//! A player for any game, which holds random inputs.

use anyhow::Result;
use onlooker_recording::Step;
use onlooker_scene::{Buttons, Event, Input};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Player;

const HOLD_FRAMES: std::ops::RangeInclusive<u32> = 6..=18;

/// It never looks at the picture.
pub struct RandomPlayer {
    inputs: RandomInputs,
    /// The present buttons, and for how many more frames.
    held: (Buttons, u32),
    /// The console's frames in each of its steps.
    skip: u32,
}

impl RandomPlayer {
    pub fn new(seed: u64) -> Self {
        Self::at_skip(seed, 1)
    }

    /// One that is asked once for every `skip` frames.
    pub fn at_skip(seed: u64, skip: u32) -> Self {
        Self { inputs: RandomInputs::new(seed), held: (Buttons::NONE, 0), skip }
    }

    /// What it holds for the next step.
    pub fn press(&mut self) -> Buttons {
        if self.held.1 == 0 {
            self.held = self.inputs.next().expect("they are endless");
        }
        self.held.1 = self.held.1.saturating_sub(self.skip);
        self.held.0
    }
}

impl Player for RandomPlayer {
    fn lag(&self) -> usize {
        8
    }

    fn act(&mut self, _: &mut Vec<Event>) -> Result<Option<Input>> {
        Ok(Some(self.press().into()))
    }

    fn watch(&mut self, _: &Step, _: &[i16]) -> Result<()> {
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
