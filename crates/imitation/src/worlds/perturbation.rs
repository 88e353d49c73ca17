//! Data augmentation by perturbation: teaches a model to recover from mistakes that its teacher
//! never made.
//!
//! A good player is never far from the right place, so its play does not show what to do there,
//! and its own last inputs foretell the next ones better than the game does. A model of such play
//! drifts off and stays off. So the player's object is now and then shoved aside in the readings,
//! and the inputs are rewritten to take it back onto the path that the teacher took.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::controls::{Controls, LAGS};
use super::screen::{self, VELOCITY_FRAMES};
use crate::senses::{Cell, Readings};

/// A player who begins a push within this many frames, both before and after, is steering closely.
const STEERING: usize = 8;
/// The sizes of shoves, in the pushes that it takes to undo them.
const SIZES: std::ops::RangeInclusive<i32> = 3..=8;
/// The same for a mouse, in pixels, and how near to the teacher's path ends its way back.
const MOUSE_SIZES: std::ops::RangeInclusive<i32> = 8..=40;
const NEAR_ENOUGH: i32 = 6;

/// A teacher who steers closely for this share of the time leaves no mistakes to learn from.
const CLOSE: f64 = 0.15;

fn is_steering(pushes: &[i32], at: usize) -> bool {
    let around =
        [&pushes[at.saturating_sub(STEERING)..at], &pushes[at..pushes.len().min(at + STEERING)]];
    let begins = |pair: &[i32]| pair[1] != 0 && pair[1] != pair[0];
    around.iter().all(|pushes| pushes.windows(2).any(begins))
}

/// Whether the teacher follows things in a stream of small pushes, as programs do and people do not.
pub fn steers_closely(readings: &Readings, axis: usize) -> bool {
    let count = |rows: &Vec<Cell>| {
        let pushes =
            Vec::from_iter(rows.chunks(readings.columns.len()).map(|row| screen::push(row, axis)));
        (0..pushes.len()).filter(|at| is_steering(&pushes, *at)).count()
    };
    readings.sequences.iter().map(count).sum::<usize>() as f64 > CLOSE * readings.steps() as f64
}

/// Shoves on this share of the frames in which the player is steering. Gives how many it made.
pub fn perturb(readings: &mut Readings, controls: &Controls, share: f64, seed: u64) -> usize {
    let (mut random, width) = (ChaCha8Rng::seed_from_u64(seed), readings.columns.len());
    if let Some(ends) = controls.mouse {
        return perturb_mouse(readings, controls.axis(), ends, share, &mut random);
    }
    let mut count = 0;
    for (axis, answers) in controls.response.into_iter().enumerate() {
        let place = |row: &[Cell]| screen::own_place(row).map(|place| place[axis]);
        let places =
            readings.sequences.iter().flat_map(|rows| rows.chunks(width)).filter_map(place);
        let [low, high] = [f64::min, f64::max].map(|pick| places.clone().fold(f64::NAN, pick));
        for rows in &mut readings.sequences {
            let taught: Vec<i32> = rows.chunks(width).map(|row| screen::push(row, axis)).collect();
            let mut detour = Detour::default();
            for (at, row) in rows.chunks_mut(width).enumerate() {
                detour.advance(&answers);
                if is_steering(&taught, at) && detour.owed == 0 && random.random_bool(share) {
                    let pushes = random.random_range(SIZES) * if random.random() { 1 } else { -1 };
                    let offset = detour.offset - f64::from(pushes) * answers.iter().sum::<f64>();
                    if place(row).is_some_and(|place| (low..=high).contains(&(place + offset))) {
                        (detour.owed, detour.offset) = (pushes, offset);
                        count += 1;
                    }
                }
                let speed = detour.moves.iter().sum::<f64>().round() / VELOCITY_FRAMES as f64;
                let drift = controls.drift(axis, detour.pushes.into_iter());
                screen::displace(
                    row,
                    axis,
                    [detour.offset.round(), speed, drift],
                    detour.push(taught[at]),
                );
            }
        }
    }
    count
}

/// A mouse is put aside with its paddle, and makes up a share of the way back on each step.
fn perturb_mouse(
    readings: &mut Readings,
    axis: usize,
    [low, high]: [i16; 2],
    share: f64,
    random: &mut ChaCha8Rng,
) -> usize {
    let (width, mut count) = (readings.columns.len(), 0);
    for rows in &mut readings.sequences {
        let taught: Vec<i32> = rows.chunks(width).map(|row| screen::push(row, axis)).collect();
        let mut offset = 0;
        for (at, row) in rows.chunks_mut(width).enumerate() {
            if is_steering(&taught, at) && offset == 0 && random.random_bool(share) {
                let by = random.random_range(MOUSE_SIZES) * if random.random() { 1 } else { -1 };
                let place = screen::own_place(row).map(|place| place[axis] as i32 + by);
                if place.is_some_and(|it| (low.into()..=high.into()).contains(&it)) {
                    (offset, count) = (by, count + 1);
                }
            }
            screen::displace(row, axis, [offset.into(), 0.0, 0.0], taught[at]);
            offset += screen::hasten(row, -offset / 2);
            offset = if offset.abs() < NEAR_ENOUGH { 0 } else { offset };
        }
    }
    count
}

/// How the shoved player differs from the teacher.
#[derive(Default)]
struct Detour {
    /// The pushes that it has yet to make to be back.
    owed: i32,
    offset: f64,
    /// Its latest pushes and moves beyond the teacher's, the newest first.
    pushes: [f64; LAGS],
    moves: [f64; VELOCITY_FRAMES],
}

impl Detour {
    fn advance(&mut self, answers: &[f64; LAGS]) {
        self.moves.rotate_right(1);
        self.moves[0] = self.pushes.iter().zip(answers).map(|(push, answer)| push * answer).sum();
        self.offset += self.moves[0];
    }

    /// Its push where the teacher made `taught`.
    fn push(&mut self, taught: i32) -> i32 {
        let push = (taught + self.owed).signum();
        self.owed -= push - taught;
        self.pushes.rotate_right(1);
        self.pushes[0] = (push - taught).into();
        push
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shoved_player_ends_on_the_teacher_s_path() {
        let answers = [0.0, 1.0, 2.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0];
        let mut detour = Detour { owed: 3, offset: -15.0, ..Detour::default() };
        let taught = [1, 0, -1, 0, 1, 0, 0, 0, 0, 0];
        let pushes = taught.map(|taught| {
            detour.advance(&answers);
            detour.push(taught)
        });
        assert_eq!(pushes, [1, 1, 1, 0, 1, 0, 0, 0, 0, 0]);
        assert_eq!((detour.owed, detour.offset), (0, 0.0));
    }
}
