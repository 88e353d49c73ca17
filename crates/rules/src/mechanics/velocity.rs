//! Velocity below a pixel: the least-squares slope of a digital straight segment.
//!
//! Games keep places in fixed point and draw them rounded down, so a steady flight shows as uneven
//! steps that stay within a pixel of one line.

use crate::mechanics::model::{AXES, FINE, Pair};

/// How far a place may lie off the line through the first one, which is itself rounded.
const TOLERANCE: f64 = 1.5;
/// Games' speeds are simple fractions, and one this near a measured speed is taken for it.
const DENOMINATORS: [i32; 6] = [1, 2, 4, 3, 5, 8];

/// A velocity, and how many frames attest it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Flight {
    pub velocity: Pair,
    pub frames: usize,
}

impl Flight {
    /// Along the first places of a path, for as long as they stay on one line.
    pub fn along(path: impl IntoIterator<Item = Pair>) -> Self {
        let mut path = path.into_iter();
        let Some(first) = path.next() else { return Self::default() };
        let mut slopes = [[f64::MIN, f64::MAX]; 2];
        let (mut sums, mut moments, mut count) = ([0.0; 2], [0.0; 2], 1.0);
        for place in path {
            let gone = AXES.map(|axis| f64::from(place[axis] - first[axis]));
            slopes = AXES.map(|axis| {
                let [low, high] = [-TOLERANCE, TOLERANCE].map(|miss| (gone[axis] + miss) / count);
                [slopes[axis][0].max(low), slopes[axis][1].min(high)]
            });
            if slopes.iter().any(|[low, high]| low > high) {
                break;
            }
            sums = AXES.map(|axis| sums[axis] + gone[axis]);
            moments = AXES.map(|axis| moments[axis] + gone[axis] * count);
            count += 1.0;
        }
        let spread = (count * (count * count - 1.0) / 12.0f64).max(0.5);
        let slope = |axis: usize| (moments[axis] - sums[axis] * (count - 1.0) / 2.0) / spread;
        let velocity = AXES.map(|axis| (slope(axis) * f64::from(FINE)).round() as i32);
        Self { velocity, frames: count as usize - 1 }
    }

    /// Along the last places of a path.
    pub fn ending(path: &[Pair]) -> Self {
        let back = Self::along(path.iter().rev().copied());
        Self { velocity: back.velocity.map(|speed| -speed), ..back }
    }

    /// About how far its speeds may be off.
    pub fn error(&self) -> i32 {
        2 * FINE / (self.frames as i32 + 1)
    }

    /// Its velocity in the simplest fractions that its error allows.
    pub fn simplest(&self) -> Pair {
        let slack = (self.error() / 2).clamp(3, 60);
        self.velocity.map(|speed| {
            let nearest =
                |over: i32| (speed * over + speed.signum() * FINE / 2) / FINE * FINE / over;
            DENOMINATORS
                .map(nearest)
                .into_iter()
                .find(|it| (it - speed).abs() <= slack)
                .unwrap_or(speed)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fixed_point_flight_gives_its_velocity_and_ends_at_its_turn() {
        for velocity in [[1500, -2000], [500, 3375], [-200, 0], [333, 1000]] {
            for remainder in (0..FINE).step_by(130) {
                let place = |time: i32| {
                    velocity.map(|speed| {
                        (remainder + speed * (80 - (time - 80).abs())).div_euclid(FINE)
                    })
                };
                let straight = Flight::along((0..=80).map(place));
                assert_eq!((straight.simplest(), straight.frames), (velocity, 80));
                assert!(Flight::along((0..160).map(place)).frames < 95);
            }
        }
    }
}
