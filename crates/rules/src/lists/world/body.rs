//! What is remembered of one object.

use super::Shown;
use super::motion::{Beats, LONG_AGO, Motion, later};
use crate::lists::dial::{Dial, Reading};
use crate::lists::rounding::Filter;
use crate::lists::rule::{Aspect, narrow};
use crate::lists::term::{AXES, Axis};

/// An object out of sight is taken to go on for this many frames, as one that blinks does.
const COASTING: i16 = 2;
/// A rule that promises this many changes, with none coming, is passed over until one does. It
/// would otherwise be wrong on every frame of a standstill that the play never showed.
const FALSE_ALARMS: usize = 2;
/// The weight that a phase's evidence keeps at each move, and at each change of move.
const BEAT_MEMORY: f32 = 0.985;
const TICK_MEMORY: f32 = 0.997;

/// What an object is expected to be in the next frame.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Plan {
    pub visible: bool,
    pub position: [i16; 2],
    /// On an axis that is drawn coarsely, whether an odd coordinate will be drawn short.
    pub rounds: [Option<bool>; 2],
    pub symbol: i16,
    /// For each aspect, the rule that decided it and what it said.
    pub decided: [Option<(u16, i16)>; Aspect::COUNT],
}

impl Plan {
    /// Where it will be drawn.
    pub fn drawn(&self) -> [i16; 2] {
        AXES.map(|axis| self.position[axis] & !i16::from(self.rounds[axis] == Some(true)))
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Body {
    pub id: u32,
    pub visible: bool,
    /// Its exact place, as far as that can be told.
    pub position: [i16; 2],
    pub drawn: [i16; 2],
    pub symbol: i16,
    pub plan: Plan,
    pub(super) previous_symbol: i16,
    pub(super) motions: [Motion; 2],
    pub(super) beats: Beats,
    pub(super) ticks: Beats,
    /// The rules that have promised a change since the last real one, once for each time.
    pub(super) false_alarms: Vec<(usize, u16)>,
    pub reading: Option<Reading>,
    /// Frames since it came into sight, or since it went out of it.
    pub age: i16,
    pub(super) since_symbol: i16,
}

impl Body {
    /// One that has never been seen.
    pub(super) fn unseen(position: [i16; 2]) -> Self {
        Self {
            id: 0,
            visible: false,
            position,
            drawn: position,
            symbol: 0,
            plan: Plan::default(),
            previous_symbol: 0,
            motions: Default::default(),
            beats: Beats::default(),
            ticks: Beats::default(),
            false_alarms: Vec::new(),
            reading: None,
            age: LONG_AGO,
            since_symbol: LONG_AGO,
        }
    }

    fn is_coasting(&self) -> bool {
        !self.visible && self.age < COASTING
    }

    /// The move that keeps it going.
    pub(super) fn course(&self, axis: Axis) -> i16 {
        if self.visible || self.is_coasting() { self.motions[axis].moves[0] } else { 0 }
    }

    pub fn rhythm(&self, axis: Axis) -> i16 {
        self.motions[axis].rhythm()
    }

    /// The plan of going on as it is.
    pub(super) fn plain_plan(&self) -> Plan {
        let ahead = |axis| narrow(i32::from(self.position[axis]) + i32::from(self.course(axis)));
        Plan {
            visible: self.visible,
            position: AXES.map(ahead),
            symbol: self.symbol,
            ..Plan::default()
        }
    }

    /// Whether a rule has cried wolf too often to be believed.
    pub(super) fn doubts(&self, rule: usize) -> bool {
        self.false_alarms.iter().filter(|alarm| usize::from(alarm.1) == rule).count()
            >= FALSE_ALARMS
    }

    /// Takes in a frame in which it shows.
    pub(super) fn show(&mut self, frame: usize, shown: &Shown) {
        let Shown { position, symbol, .. } = *shown;
        if self.visible || self.is_coasting() {
            AXES.into_iter().for_each(|axis| self.go_along(axis, shown));
            if self.motions.iter().any(|motion| motion.moves[0] != 0) {
                self.beats.note(frame, BEAT_MEMORY);
            }
            if self.motions.iter().any(|motion| motion.moves[0] != motion.moves[1]) {
                self.ticks.note(frame, TICK_MEMORY);
            }
        } else {
            self.motions.iter_mut().for_each(Motion::halt);
            self.position =
                AXES.map(|axis| position[axis] + i16::from(shown.short.is_some_and(|it| it[axis])));
            AXES.into_iter().for_each(|axis| {
                self.motions[axis].filter = Filter::certain(self.position[axis].into(), 0)
            });
        }
        self.drawn = position;
        self.age = if self.visible { later(self.age) } else { 0 };
        self.visible = true;
        self.since_symbol = later(self.since_symbol);
        if symbol != self.symbol {
            (self.previous_symbol, self.symbol, self.since_symbol) = (self.symbol, symbol, 0);
        }
    }

    /// Takes in a frame in which it does not.
    pub(super) fn hide(&mut self) {
        if self.visible || self.is_coasting() {
            let ahead = self.plain_plan().position;
            AXES.into_iter().for_each(|axis| self.go_to(axis, ahead[axis]));
        }
        self.age = if self.visible { 0 } else { later(self.age) };
        self.since_symbol = later(self.since_symbol);
        self.visible = false;
    }

    fn go_along(&mut self, axis: Axis, shown: &Shown) {
        let drawn = shown.position[axis];
        match (shown.short, self.plan.rounds[axis]) {
            (None, Some(rounds)) => {
                let expected = i32::from(self.plan.position[axis]) - i32::from(self.position[axis]);
                let (exact, by) = self.motions[axis].filter.see(drawn.into(), expected, rounds);
                self.motions[axis].push(narrow(by));
                self.position[axis] = narrow(exact);
            }
            (short, _) => {
                self.go_to(axis, drawn + i16::from(short.is_some_and(|short| short[axis])))
            }
        }
        if self.position[axis] & 1 == 1 {
            self.motions[axis].rounded = self.position[axis] != drawn;
        }
    }

    fn go_to(&mut self, axis: Axis, exact: i16) {
        let by = i32::from(exact) - i32::from(self.position[axis]);
        self.motions[axis].push(narrow(by));
        self.motions[axis].filter = Filter::certain(exact.into(), by);
        self.position[axis] = exact;
    }

    /// Brings the dial up to date, once the frame is taken in.
    pub(super) fn read_dial(&mut self, dial: &Dial, stick: i32) {
        let position = i32::from(self.position[dial.axis]);
        self.reading = match (self.reading, self.visible) {
            (Some(reading), true) => Some(dial.corrected(reading, stick, position)),
            (Some(reading), false) => Some(dial.turned(reading, stick)),
            (None, true) => Some(dial.at_rest(position)),
            (None, false) => None,
        };
    }
}
