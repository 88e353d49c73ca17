//! An object's older moves, and the cycles in them. Only objects whose rules read these keep them.

use crate::language::{AXES, Axis, PERIODS, Pair};

/// The longest cycle of moves that is noticed.
const CYCLE: usize = 64;
/// The weight that a phase's evidence keeps at each move, and at each change of move.
const BEAT_MEMORY: f32 = 0.985;
const TICK_MEMORY: f32 = 0.997;

#[derive(Debug, Clone)]
pub(crate) struct History {
    /// On each axis, the latest first.
    pub moves: [[i16; CYCLE]; 2],
    /// For each length of cycle, how many moves in a row have kept to it.
    streaks: [[i16; CYCLE]; 2],
    pub beats: Phases,
    pub ticks: Phases,
}

impl Default for History {
    fn default() -> Self {
        let (beats, ticks) = Default::default();
        Self { moves: [[0; CYCLE]; 2], streaks: [[0; CYCLE]; 2], beats, ticks }
    }
}

impl History {
    pub fn push(&mut self, frame: usize, by: Pair) {
        for axis in AXES {
            let (moves, by) = (&mut self.moves[axis], by[axis] as i16);
            for (streak, earlier) in self.streaks[axis].iter_mut().zip(&*moves) {
                *streak = if *earlier == by { streak.saturating_add(1) } else { 0 };
            }
            moves.copy_within(..CYCLE - 1, 1);
            moves[0] = by;
        }
        if by != [0; 2] {
            self.beats.note(frame, BEAT_MEMORY);
        }
        if self.moves.iter().any(|moves| moves[0] != moves[1]) {
            self.ticks.note(frame, TICK_MEMORY);
        }
    }

    /// Forgets the moves, but not their phases.
    pub fn halt(&mut self) {
        (self.moves, self.streaks) = ([[0; CYCLE]; 2], [[0; CYCLE]; 2]);
    }

    pub fn rhythm(&self, axis: Axis) -> i32 {
        let streaks = &self.streaks[axis];
        let longest = streaks.iter().copied().max().unwrap_or(0);
        self.moves[axis][streaks.iter().position(|streak| *streak == longest).unwrap_or(0)].into()
    }
}

/// On which frames of each cycle something has lately happened to an object. Recordings start at
/// any phase, so the phase is taken from the object itself.
#[derive(Debug, Clone, Default)]
pub(crate) struct Phases([[f32; 16]; PERIODS.len()]);

impl Phases {
    fn note(&mut self, frame: usize, memory: f32) {
        for (slots, period) in self.0.iter_mut().zip(PERIODS) {
            // The small addend keeps idle slots clear of the slow, tiniest floats.
            slots.iter_mut().for_each(|weight| *weight = *weight * memory + 1e-3);
            slots[frame % period] += 1.0;
        }
    }

    /// Frames since the quietest slot; of several, the one with busy slots after it.
    pub fn since_rest(&self, period: usize, frame: usize) -> i32 {
        self.since_least(period, frame, |slots, slot| {
            let wrapped = |at: usize| if at < period { at } else { at - period };
            let busy = |later: usize| slots[wrapped(slot + later)].min(1.0);
            4.0 * slots[slot] - busy(1) - busy(2) / 2.0
        })
    }

    pub fn since_busiest(&self, period: usize, frame: usize) -> i32 {
        self.since_least(period, frame, |slots, slot| -slots[slot])
    }

    fn since_least(
        &self,
        period: usize,
        frame: usize,
        score: impl Fn(&[f32], usize) -> f32,
    ) -> i32 {
        let Some(at) = PERIODS.iter().position(|known| *known == period) else { return 0 };
        let scores = (0..period).map(|slot| (score(&self.0[at], slot), slot));
        let anchor = scores.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |least| least.1);
        ((frame + period - anchor) % period) as i32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rhythm_of_a_fractional_speed_is_carried_on() {
        let (mut history, by) = (History::default(), |frame| (frame + 1) * 3 / 7 - frame * 3 / 7);
        for frame in 0..45 {
            assert!(frame < 30 || history.rhythm(0) == by(frame), "{frame}");
            history.push(frame as usize, [by(frame), 0]);
        }
    }
}
