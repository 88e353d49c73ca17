//! Temporally extended ε-greedy exploration (Dabney et al. 2021): now and then one random action
//! is held, for a time with a heavy tail, so that far places are reached too.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The shortest hold and the longest, in seconds.
const HOLD_SECONDS: [f64; 2] = [0.1, 1.0];

pub struct Exploration {
    actions: usize,
    frame_rate: f64,
    held: usize,
    steps_left: u32,
    random: ChaCha8Rng,
}

impl Exploration {
    pub fn new(actions: usize, frame_rate: f64, seed: u64) -> Self {
        let random = ChaCha8Rng::seed_from_u64(seed);
        Self { actions, frame_rate, held: 0, steps_left: 0, random }
    }

    /// The action of a hold, which starts anew where the last has run out.
    pub fn hold(&mut self) -> usize {
        if self.steps_left == 0 {
            let [shortest, longest] = HOLD_SECONDS;
            let seconds = (shortest / self.random.random::<f64>()).min(longest);
            self.steps_left = (seconds * self.frame_rate).round().max(1.0) as u32;
            self.held = self.random.random_range(0..self.actions as u32) as usize;
        }
        self.steps_left -= 1;
        self.held
    }

    /// The action of a hold that breaks into a plan, if one does.
    pub fn interrupt(&mut self, holds_a_second: f64) -> Option<usize> {
        let chance = (holds_a_second / self.frame_rate).min(0.5);
        (self.steps_left > 0 || self.random.random_bool(chance)).then(|| self.hold())
    }
}
