//! A shield (Alshiekh et al. 2018): it lets any input pass but one after which the learned game
//! leaves no way out of a death.

use onlooker_scene::{Action, Buttons};

use super::{Planner, keep_nearest};
use crate::game::{Luck, World};

/// An input is held for the first many seconds, and a way out for the second.
const SECONDS: [f64; 2] = [0.2, 0.5];
/// A chance of death that is no higher is taken.
const DARED: f32 = 0.15;

impl Planner {
    /// The first of some inputs that is about as safe as any.
    pub fn first_safe(&self, inputs: &[Buttons]) -> Option<Buttons> {
        let mut now = self.watcher.bare(Luck::Expected);
        keep_nearest(&self.watcher.setup, &mut now);
        let mut risks = Vec::new();
        for input in inputs {
            risks.push(self.risk(now.clone(), *input));
            if risks.last() < Some(&DARED) {
                return Some(*input);
            }
        }
        let least = risks.iter().copied().fold(1.0, f32::min);
        Some(inputs[risks.iter().position(|risk| *risk < least + DARED)?])
    }

    fn risk(&self, mut world: World, input: Buttons) -> f32 {
        let (alive, mut best) = (self.survival(&mut world, input, SECONDS[0]), 0.0f32);
        let sticks = self.choices.iter().filter(|own| !own.contains(Buttons::FIRE));
        for way in [&input].into_iter().chain(sticks) {
            if alive * best > 1.0 - DARED || alive < DARED {
                break;
            }
            best = best.max(self.survival(&mut world.clone(), *way, SECONDS[1]));
        }
        1.0 - alive * best
    }

    fn survival(&self, world: &mut World, buttons: Buttons, seconds: f64) -> f32 {
        let action = Action { buttons, pointer: None };
        let step = |_| 1.0 - world.step(&self.watcher.setup, action).death;
        (0..(seconds * self.rate).round().max(1.0) as usize).map(step).product()
    }
}
