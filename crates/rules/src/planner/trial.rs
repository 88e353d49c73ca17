//! What a plan comes to in the learned game.

use onlooker_scene::{Action, Buttons};

use super::goals::Goals;
use crate::game::{Setup, World};
use crate::language::{AXES, FINE};

/// What a second's delay leaves of a reward.
const DISCOUNT: f32 = 0.7;
/// A life is worth this many of the game's usual awards.
const LIFE: f32 = 12.0;
/// What a second of any push costs, in awards. Of equal plans the calmer is then kept.
const EFFORT: f32 = 1e-3;
/// The model is never exact, so a plan is also run with flying things this many pixels off.
const PERTURBATIONS: [i32; 3] = [0, 3, -3];

/// A plan's value under each perturbation.
pub(super) type Values = [f32; PERTURBATIONS.len()];

/// Runs plans from one moment.
pub(super) struct Trial<'a> {
    pub setup: &'a Setup,
    pub now: &'a World,
    pub goals: &'a Goals,
    pub rate: f32,
    pub award: f32,
    pub runs: usize,
}

impl Trial<'_> {
    /// Absent where its unperturbed run already falls short of the mean of a `rival`.
    pub fn values(&mut self, plan: &[Buttons], rival: f32) -> Result<Values, f32> {
        let plain = self.value(plan, 0);
        if plain <= rival {
            return Err(plain);
        }
        Ok(PERTURBATIONS.map(|pixels| if pixels == 0 { plain } else { self.value(plan, pixels) }))
    }

    /// The discounted return, with the worth of the places that it passes.
    fn value(&mut self, plan: &[Buttons], pixels: i32) -> f32 {
        let (setup, mut world) = (self.setup, self.now.clone());
        self.runs += 1;
        for ((crowd, script), known) in
            world.crowds.iter_mut().zip(&setup.scripts).zip(&setup.rules.characters)
        {
            for body in crowd.bodies.iter_mut().filter(|_| pixels != 0 && !script.is_player) {
                let is_free = AXES.map(|axis| {
                    body.velocity[axis] != 0
                        && (known.margins.is_none() || body.velocity[1 - axis] != 0)
                });
                body.position =
                    AXES.map(|axis| body.position[axis] + pixels * i32::from(is_free[axis]));
                body.place =
                    AXES.map(|axis| body.place[axis] + pixels * FINE * i32::from(is_free[axis]));
            }
        }
        let (discount, mut weight, mut value) = (DISCOUNT.powf(1.0 / self.rate), 1.0, 0.0);
        for buttons in plan {
            let stakes = world.step(setup, Action { buttons: *buttons, pointer: None });
            let effort = EFFORT * buttons.0.count_ones() as f32;
            let points = ((stakes.points[0] - stakes.points[1]) / self.award).clamp(-LIFE, LIFE);
            value += weight
                * (points - LIFE * stakes.death
                    + (self.goals.worth(setup, &world) - effort) / self.rate);
            weight *= discount * (1.0 - stakes.death);
            if weight < 0.02 {
                break;
            }
        }
        value
    }
}
