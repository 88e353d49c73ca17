//! Fits a dial to an object's moves, by grid search and then coordinate descent.

use std::collections::BTreeMap;

use super::{Dial, LONGEST_LAG};
use crate::language::{AXES, Axis, FINE};

const MOST_FRAMES: usize = 12_000;
const FEWEST_MOVES: usize = 40;
/// An object that has not moved for this long may be deaf to its dial, as when a game is over.
const ASLEEP: usize = 150;

/// One frame of one object: the stick, and its position if it shows.
pub(crate) type Sighting = ([i32; 2], Option<[i32; 2]>);

impl Dial {
    /// The dial that accounts best for some unbroken stretches of play, if any does so well.
    pub fn fit(plays: &[Vec<Sighting>], skip: usize) -> Option<Self> {
        let plays = &plays[..plays.len().min(8)];
        let share = MOST_FRAMES / skip / plays.len().max(1);
        let plays = Vec::from_iter(plays.iter().map(|play| &play[..play.len().min(share)]));
        let fits = AXES.into_iter().filter_map(|axis| Self::fit_along(&plays, axis, skip));
        fits.min_by_key(|fit| fit.0).map(|fit| fit.1)
    }

    fn fit_along(plays: &[&[Sighting]], axis: Axis, skip: usize) -> Option<(usize, Self)> {
        let first = Self::outline(plays, axis, skip)?;
        let rival = first.misses_without(plays)?;
        let brief = Vec::from_iter(
            plays.iter().map(|play| &play[..play.len().min(share_of(plays) / skip)]),
        );
        let mut guesses = Vec::new();
        for lag in 0..=LONGEST_LAG {
            for (bias, every) in if skip > 1 {
                [(0, 1), (0, 2)]
            } else {
                [0, first.grid - 1].map(|bias| (bias, first.every))
            } {
                for eighths in (4..=96).step_by(2) {
                    guesses.push(Self {
                        gain: first.gain * eighths / 8,
                        lag,
                        bias,
                        every,
                        ..first
                    });
                }
            }
        }
        let mut dial = guesses.into_iter().min_by_key(|dial| dial.misses(&brief))?;
        let mut misses = dial.misses(plays);
        let mut tune = |change: &dyn Fn(Self, i32) -> Self, steps: i32| {
            let from = dial;
            for step in -steps..=steps {
                let tried = change(from, step);
                let count = tried.misses(plays);
                if count < misses {
                    (misses, dial) = (count, tried);
                }
            }
        };
        for (round, gain_step) in [10, 5, 2, 1].into_iter().enumerate() {
            tune(&|dial, step| Self { gain: dial.gain + step * gain_step, ..dial }, 14);
            tune(&|dial, step| Self { bias: (dial.bias + step).rem_euclid(dial.grid), ..dial }, 1);
            for end in 0..2 {
                let moved = |mut dial: Self, step: i32| {
                    dial.stops[end] = match round {
                        0 => (dial.limits[end] + step * step.abs() / 3) * FINE,
                        1 => dial.stops[end] + step * FINE,
                        _ => dial.stops[end] + step * FINE / (4 * (round as i32 - 1)),
                    };
                    dial
                };
                let limited = |mut dial: Self, step: i32| {
                    dial.limits[end] += step * dial.grid;
                    dial.limits[0] = dial.limits[0].min(dial.limits[1]);
                    dial
                };
                tune(&limited, if round == 0 { 12 } else { 2 });
                tune(&moved, if round == 0 { 36 } else { 12 });
            }
        }
        (4 * misses < 3 * rival).then_some((misses, dial))
    }

    /// What can be read straight off the play, with a gain of one pixel.
    fn outline(plays: &[&[Sighting]], axis: Axis, skip: usize) -> Option<Self> {
        let (mut moves, mut odd_moves, mut odd_pauses, mut pull) = (0, 0, 0, [0i64; 2]);
        let mut places = Vec::new();
        for play in plays {
            let step = |at: usize| Some(play[at].1?[axis] - play[at - 1].1?[axis]);
            let mut last = 0;
            for at in LONGEST_LAG + 1..play.len() {
                let Some(by) = step(at).filter(|by| *by != 0) else { continue };
                moves += 1;
                odd_moves += by as usize & 1;
                odd_pauses += (at - std::mem::replace(&mut last, at)) & 1;
                places.extend(play[at].1.map(|position| position[axis]));
                for stick in AXES {
                    let held: i32 = play[at - LONGEST_LAG.div_ceil(skip)..=at]
                        .iter()
                        .map(|seen| seen.0[stick])
                        .sum();
                    pull[stick] += i64::from(held.signum() * by.signum());
                }
            }
        }
        let stick = usize::from(pull[1].abs() > pull[0].abs());
        if moves < FEWEST_MOVES || pull[stick].unsigned_abs() * 4 < moves as u64 {
            return None;
        }
        let two_unless = |exceptions: usize| if exceptions * 10 < moves { 2 } else { 1 };
        let limits = [*places.iter().min()?, *places.iter().max()?];
        Some(Self {
            axis,
            stick,
            gain: FINE * pull[stick].signum() as i32,
            stops: [limits[0] - 60, limits[1] + 60].map(|end| end * FINE),
            lag: 0,
            skip,
            every: two_unless(odd_pauses),
            grid: if skip > 1 { 1 } else { two_unless(odd_moves) },
            bias: 0,
            limits,
        })
    }

    /// What a miss of so many pixels counts for. Over long steps no dial is exact.
    fn cost(&self, miss: i32) -> usize {
        (miss.unsigned_abs() as usize).min(2 * self.skip - 1)
    }

    /// The misses of a table of the usual move after each two inputs and moves. Absent where that
    /// misses so little that nothing is hidden.
    fn misses_without(&self, plays: &[&[Sighting]]) -> Option<usize> {
        let mut moves = BTreeMap::<_, Vec<i32>>::new();
        for steps in plays.iter().flat_map(|play| play.windows(4)) {
            let by = |at: usize| Some(steps[at].1?[self.axis] - steps[at - 1].1?[self.axis]);
            let was_moving = by(2).map(|by| by != 0 && self.skip == 1);
            let context = (steps[3].0[self.stick], steps[2].0[self.stick], was_moving);
            moves.entry(context).or_default().extend(by(3));
        }
        let (mut misses, mut travel) = (0, 0);
        for moves in moves.values_mut().filter(|moves| !moves.is_empty()) {
            moves.sort_unstable();
            misses += moves.iter().map(|by| self.cost(by - moves[moves.len() / 2])).sum::<usize>();
            travel += moves.iter().map(|by| self.cost(*by)).sum::<usize>();
        }
        (5 * misses > travel).then_some(misses)
    }

    fn misses(&self, plays: &[&[Sighting]]) -> usize {
        let mut misses = 0;
        for play in plays {
            let (mut reading, mut still) = (None, 0);
            for (at, (_, position)) in play.iter().enumerate().skip(LONGEST_LAG) {
                let sticks = self.sticks(|ago| play[at - ago].0[self.stick]);
                reading = match (reading, position.map(|position| position[self.axis])) {
                    (None, position) => position.map(|position| self.at_rest(position)),
                    (Some(before), None) => Some(self.turned(before, sticks)),
                    (Some(before), Some(position)) => {
                        still = if self.shown(before) == position { still + self.skip } else { 0 };
                        if still < ASLEEP {
                            misses += self.cost(self.shown(self.turned(before, sticks)) - position);
                        }
                        Some(self.corrected(before, sticks, position))
                    }
                };
            }
        }
        misses
    }
}

/// The frames of each play that the first, coarse search looks at.
fn share_of(plays: &[&[Sighting]]) -> usize {
    (MOST_FRAMES / 4 / plays.len()).max(200)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::play::scramble;

    /// The stick, held in stretches of 7 frames, and where `place` then puts the object.
    fn play(mut place: impl FnMut(i32) -> i32) -> Vec<Sighting> {
        let sight = |frame: u64| {
            let stick = (scramble(frame / 7) % 3) as i32 - 1;
            ([0, stick], Some([9, place(stick)]))
        };
        (0..3000).map(sight).collect()
    }

    #[test]
    fn a_planted_dial_is_found_and_foretells_the_moves() {
        let planted = Dial {
            axis: 1,
            stick: 1,
            gain: 4300,
            stops: [10 * FINE, 170 * FINE],
            lag: 0,
            skip: 1,
            every: 1,
            grid: 1,
            bias: 0,
            limits: [20, 160],
        };
        let mut reading = planted.at_rest(90);
        let seen = play(|stick| {
            reading = planted.turned(reading, [stick; 2]);
            planted.shown(reading)
        });
        let found = Dial::fit(std::slice::from_ref(&seen), 1).unwrap();
        assert_eq!((found.axis, found.stick, found.lag, found.every), (1, 1, 0, 1));
        assert!((found.gain - planted.gain).abs() <= 50, "{found:?}");
        assert!(found.misses(&[&seen]) < seen.len() / 20, "{found:?}");
    }

    #[test]
    fn an_object_that_ignores_the_stick_has_no_dial() {
        let mut frame = 0;
        let seen = play(|_| {
            frame += 1;
            (frame % 100 - 50i32).abs()
        });
        assert_eq!(Dial::fit(&[seen], 1), None);
    }
}
