//! A hidden dial that the stick turns and an object chases, as with a paddle controller.
//!
//! The dial is the running sum of the inputs, between two stops. The object halves its gap to it.

mod fit;

use crate::language::{Axis, FINE};

pub(crate) const LONGEST_LAG: usize = 3;

/// A small miss is put down to rounding, and at first shifts the setting by only this much.
const LEAST_SLACK: i32 = FINE / 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Dial {
    /// The axis along which the object moves.
    pub axis: Axis,
    /// The axis of the stick that turns it.
    pub stick: Axis,
    /// How far one frame of the stick turns it.
    pub gain: i32,
    pub stops: [i32; 2],
    pub lag: usize,
    /// The frames in each step of the play. All else here counts in frames.
    pub skip: usize,
    /// The object moves on one frame in this many.
    pub every: i32,
    /// The dial is read, and the object shown, in steps of this many pixels.
    pub grid: i32,
    /// Added to the reading.
    pub bias: i32,
    /// The object's own limits.
    pub limits: [i32; 2],
}

/// What an onlooker can work out of a dial.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Reading {
    pub setting: i32,
    /// The object's position before the display rounds it.
    pub exact: i32,
    /// Frames since it moved, within one cycle.
    phase: i32,
    /// The most that the next miss may shift the setting. It doubles with each miss in a row.
    slack: i32,
}

impl Dial {
    /// The reading for an object that is taken to be at rest.
    pub fn at_rest(&self, position: i32) -> Reading {
        Reading {
            setting: position * FINE + self.grid * FINE / 2,
            exact: position,
            phase: 0,
            slack: FINE,
        }
    }

    /// The stick at the start of a step and at its end, as the dial feels it.
    pub fn sticks(&self, ago: impl Fn(usize) -> i32) -> [i32; 2] {
        [self.lag.div_ceil(self.skip), self.lag / self.skip].map(ago)
    }

    /// The reading one step on.
    pub fn turned(&self, reading: Reading, sticks: [i32; 2]) -> Reading {
        let stick = |frame: usize| sticks[usize::from(frame >= self.lag % self.skip)];
        (0..self.skip).fold(reading, |reading, frame| self.after_frame(reading, stick(frame)))
    }

    fn after_frame(&self, mut reading: Reading, stick: i32) -> Reading {
        reading.setting =
            (reading.setting + self.gain * stick).min(self.stops[1]).max(self.stops[0]);
        reading.phase += 1;
        if reading.phase >= self.every {
            let target = self.snap(reading.setting.div_euclid(FINE)) + self.bias;
            let furthest = self.limits[1] + self.grid - 1;
            reading.exact = ((reading.exact + target) >> 1).min(furthest).max(self.limits[0]);
            reading.phase = 0;
        }
        reading
    }

    pub fn shown(&self, reading: Reading) -> i32 {
        self.limits[0] + self.snap(reading.exact - self.limits[0])
    }

    /// The reading one step on, changed as little as will account for where the object went.
    pub fn corrected(&self, before: Reading, sticks: [i32; 2], position: i32) -> Reading {
        let next = self.turned(before, sticks);
        let expected = self.shown(next);
        if expected == position {
            let slack =
                if position == self.shown(before) { next.slack } else { next.slack * 3 / 4 };
            return Reading { slack, ..next };
        }
        if self.skip > 1 {
            // The object has all but caught up, so its miss is mostly the setting's.
            let setting = next.setting + (position - expected) * FINE * 3 / 4;
            return Reading { setting, exact: position, ..next };
        }
        let exact = if expected < position { position } else { position + self.grid - 1 };
        let target = 2 * exact - before.exact - self.bias;
        let setting = if expected < position {
            self.snap(target + self.grid - 1) * FINE
        } else {
            (self.snap(target + 1) + self.grid) * FINE - 1
        };
        let slack = next.slack.max(LEAST_SLACK);
        let is_near = (expected - position).abs() <= self.grid;
        let setting = if is_near {
            setting.clamp(next.setting - slack, next.setting + slack)
        } else {
            setting
        };
        Reading { setting, exact, phase: 0, slack: (2 * slack).min(8 * FINE) }
    }

    /// The grid is 1 or 2.
    fn snap(&self, pixels: i32) -> i32 {
        pixels & -self.grid
    }
}
