//! What is remembered of an object's moves.

use crate::lists::rounding::Filter;
use crate::lists::term::PERIODS;

/// The longest cycle of moves that is noticed.
const CYCLE: usize = 64;
/// Times stop counting here.
pub(crate) const LONG_AGO: i16 = 600;

pub(super) fn later(time: i16) -> i16 {
    (time + 1).min(LONG_AGO)
}

/// The moves along one axis.
#[derive(Debug, Clone)]
pub(super) struct Motion {
    /// The latest first.
    pub moves: [i16; CYCLE],
    /// For each length of cycle, how many moves in a row have kept to it.
    streaks: [i16; CYCLE],
    pub filter: Filter,
    /// Whether it was drawn short, the last time that it was on an odd coordinate.
    pub rounded: bool,
    pub stride: i16,
    pub since_move: i16,
    /// The time between its last two moves.
    pub pause: i16,
    pub since_turn: i16,
}

impl Default for Motion {
    fn default() -> Self {
        Self {
            moves: [0; CYCLE],
            streaks: [0; CYCLE],
            filter: Filter::default(),
            rounded: false,
            stride: 0,
            since_move: LONG_AGO,
            pause: 0,
            since_turn: LONG_AGO,
        }
    }
}

impl Motion {
    pub fn push(&mut self, by: i16) {
        for (streak, earlier) in self.streaks.iter_mut().zip(&self.moves) {
            *streak = if *earlier == by { streak.saturating_add(1) } else { 0 };
        }
        self.moves.copy_within(..CYCLE - 1, 1);
        self.moves[0] = by;

        (self.since_move, self.since_turn) = (later(self.since_move), later(self.since_turn));
        if by != 0 {
            if by.signum() == -self.stride.signum() {
                self.since_turn = 0;
            }
            (self.stride, self.pause, self.since_move) = (by, self.since_move, 0);
        }
    }

    /// Forgets the moves, but not which way it was going.
    pub fn halt(&mut self) {
        *self = Self { stride: self.stride, ..Self::default() };
    }

    pub fn since_change(&self) -> i16 {
        self.streaks[0].min(LONG_AGO)
    }

    pub fn rhythm(&self) -> i16 {
        let longest = self.streaks.iter().copied().max().unwrap_or(0);
        self.moves[self.streaks.iter().position(|streak| *streak == longest).unwrap_or(0)]
    }
}

/// On which frames of each cycle something has lately happened to an object. Recordings start at
/// any phase, so the phase is taken from the object itself.
#[derive(Debug, Clone, Default)]
pub(super) struct Beats([[f32; 16]; PERIODS.len()]);

impl Beats {
    pub fn note(&mut self, frame: usize, memory: f32) {
        for (slots, period) in self.0.iter_mut().zip(PERIODS) {
            // The small addend keeps idle slots clear of the slow, tiniest floats.
            slots.iter_mut().for_each(|weight| *weight = *weight * memory + 1e-3);
            slots[frame % period] += 1.0;
        }
    }

    /// Frames since the quietest slot; of several, the one with busy slots after it.
    pub fn since_rest(&self, period: usize, frame: usize) -> i16 {
        self.since_least(period, frame, |slots, slot| {
            let busy = |later: usize| slots[(slot + later) % period].min(1.0);
            4.0 * slots[slot] - busy(1) - busy(2) / 2.0
        })
    }

    pub fn since_busiest(&self, period: usize, frame: usize) -> i16 {
        self.since_least(period, frame, |slots, slot| -slots[slot])
    }

    fn since_least(
        &self,
        period: usize,
        frame: usize,
        score: impl Fn(&[f32], usize) -> f32,
    ) -> i16 {
        let Some(at) = PERIODS.iter().position(|known| *known == period) else { return 0 };
        let scores = (0..period).map(|slot| (score(&self.0[at], slot), slot));
        let anchor = scores.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |least| least.1);
        ((frame + period - anchor) % period) as i16
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(positions: impl IntoIterator<Item = i16>) -> Motion {
        let (positions, mut motion) = (Vec::from_iter(positions), Motion::default());
        positions.windows(2).for_each(|pair| motion.push(pair[1] - pair[0]));
        motion
    }

    #[test]
    fn the_rhythm_of_a_fractional_speed_is_carried_on() {
        for frames in 30..45 {
            let next = (frames + 1) * 3 / 7 - frames * 3 / 7;
            assert_eq!(after((0..=frames).map(|frame| frame * 3 / 7)).rhythm(), next);
        }
    }
}
