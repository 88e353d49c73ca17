//! How dangerous each cell is at each beat to come, by dynamic programming back from the horizon.

use super::flights::Flights;
use super::ground::Ground;
use super::heading;
use crate::game::{Setup, World};
use crate::language::{AXES, Pair};

/// How many beats ahead it looks, and what is left of a risk that lies one beat further off.
const HORIZON: usize = 20;
const FADE: f32 = 0.88;
/// To pass within so many pixels of what flies has this share of the risk of meeting it.
const NEAR_MISS: (i32, f32) = (3, 0.4);
/// The beats that it takes what roams to turn back.
const TURNING_BACK: f32 = 3.0;
/// A path is as bad as its worst risk, and this share of its others.
const LESSER_RISKS: f32 = 0.3;

pub(super) struct Hazards {
    pub player: usize,
    /// In frames.
    pub beat: usize,
    /// Those that are best kept clear of.
    pub characters: Vec<usize>,
}

pub(super) struct Dangers {
    /// For each beat and cell: the least risk of any way on from there.
    ahead: Vec<f32>,
    /// For each cell, the worst risk of standing there.
    pub standing: Vec<f32>,
}

impl Dangers {
    pub fn at(&self, beat: usize, cell: usize) -> f32 {
        self.ahead[beat * self.standing.len() + cell]
    }
}

impl Hazards {
    pub fn dangers(
        &self,
        ground: &Ground,
        setup: &Setup,
        world: &World,
        flights: &mut Flights,
    ) -> Dangers {
        let Dangers { mut ahead, standing } = self.risks(ground, setup, world, flights);
        for beat in (0..HORIZON).rev() {
            let (now, later) = ahead[beat * standing.len()..].split_at_mut(standing.len());
            for (risk, next) in now.iter_mut().zip(&ground.next) {
                let least = next.iter().map(|to| later[usize::from(*to)]).fold(f32::MAX, f32::min);
                *risk = (risk.max(least) + LESSER_RISKS * risk.min(least)).min(1.0 + LESSER_RISKS);
            }
        }
        Dangers { ahead, standing }
    }

    /// Of being in each cell at each beat, whatever comes after.
    fn risks(
        &self,
        ground: &Ground,
        setup: &Setup,
        world: &World,
        flights: &mut Flights,
    ) -> Dangers {
        let (count, own) = (ground.places.len(), &setup.rules.characters[self.player]);
        let (mut ahead, mut standing) = (vec![0.0f32; (HORIZON + 1) * count], vec![0.0f32; count]);
        let mut arrivals = vec![f32::INFINITY; count];
        for &hazard in &self.characters {
            let known = &setup.rules.characters[hazard];
            let touching = |at: Pair, pixels: i32| {
                let low = AXES.map(|axis| at[axis] - own.size[axis] + 1 - pixels);
                ground.within([low, AXES.map(|axis| at[axis] + known.size[axis] - 1 + pixels)])
            };
            for body in &world.crowds[hazard].bodies {
                // No rule tells which way it will take at a junction, so it is taken to go all ways.
                if known.margins.is_some() && own.margins.is_some() {
                    let way = heading(body, world.clock, self.beat);
                    for cell in touching(body.position, 0) {
                        let [x, y] = AXES.map(|axis| {
                            (ground.places[cell][axis] - body.position[axis]) * way[axis]
                        });
                        arrivals[cell] =
                            arrivals[cell].min(if x + y < 0 { TURNING_BACK } else { 0.0 });
                    }
                    continue;
                }
                for (beat, risks) in ahead.chunks_mut(count).enumerate() {
                    let Some(place) = flights.place(setup, body.id, beat * self.beat) else {
                        break;
                    };
                    for (pixels, share) in [(0, 1.0), NEAR_MISS] {
                        for cell in touching(place, pixels) {
                            risks[cell] = risks[cell].max(share * FADE.powi(beat as i32));
                            standing[cell] = standing[cell].max(risks[cell]);
                        }
                    }
                }
            }
        }
        ground.spread(&mut arrivals, |_| 1.0);
        standing
            .iter_mut()
            .zip(&arrivals)
            .for_each(|(risk, beats)| *risk = risk.max(FADE.powf(*beats)));
        for (beat, risks) in ahead.chunks_mut(count).enumerate() {
            let (reach, risk) = ((beat + 1) as f32, FADE.powi(beat as i32));
            for (old, arrival) in risks.iter_mut().zip(&arrivals) {
                *old = if *arrival <= reach { old.max(risk) } else { *old };
            }
        }
        Dangers { ahead, standing }
    }
}
