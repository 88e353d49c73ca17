//! The state of one object.

use super::history::History;
use super::watch::Trail;
use crate::dial::Reading;
use crate::language::{AXES, FINE, LARGEST, Pair, middle, pixel};

/// The time of what has never happened.
pub(crate) const NEVER: i32 = -LARGEST;

/// What an object is about to be.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Plan {
    /// Of a new object: whether its velocity is a step that it has just taken.
    pub is_under_way: bool,
    pub place: Pair,
    pub velocity: Pair,
    pub is_visible: bool,
    /// Whether it removes a piece.
    pub takes: bool,
    /// On each axis, whether an odd coordinate is drawn on the even one before it.
    pub rounds: [bool; 2],
    pub symbol: i32,
    pub mode: Option<i32>,
    /// A bit for each trigger of its kind that holds.
    pub held: u64,
}

impl Plan {
    /// For a new object.
    pub fn new(position: Pair, velocity: Pair, symbol: i32) -> Self {
        Self { place: position.map(middle), velocity, symbol, is_visible: true, ..Self::default() }
    }

    pub fn position(&self) -> Pair {
        self.place.map(pixel)
    }

    pub fn drawn(&self) -> Pair {
        AXES.map(|axis| pixel(self.place[axis]) & !i32::from(self.rounds[axis]))
    }
}

/// How an object has gone along one axis. Times are those of the game's clock.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Motion {
    /// The latest first.
    pub moves: Pair,
    pub stride: i32,
    pub direction: i32,
    pub moved: i32,
    /// The time between its last two moves.
    pub pause: i32,
    pub turned: i32,
    pub changed: i32,
    pub is_rounded: bool,
    pub is_off_piece: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Body {
    pub id: u32,
    pub is_visible: bool,
    /// Its top left corner in thousandths of a pixel, in whole pixels, and as it is drawn.
    pub place: Pair,
    pub position: Pair,
    pub drawn: Pair,
    pub velocity: Pair,
    pub motions: [Motion; 2],
    pub symbol: i32,
    pub previous_symbol: i32,
    pub mode: i32,
    /// When it appeared, changed its symbol, and had its mode set.
    pub born: i32,
    pub restyled: i32,
    pub moded: i32,
    pub origin: i32,
    pub hits: i32,
    pub held: u64,
    pub reading: Option<Reading>,
    pub plan: Plan,
    pub history: Option<Box<History>>,
    /// While a real game is watched.
    pub trail: Option<Box<Trail>>,
}

impl Motion {
    fn at_rest(stride: i32, now: i32) -> Self {
        Self {
            moves: [0; 2],
            stride,
            direction: stride.signum(),
            moved: NEVER,
            pause: 0,
            turned: NEVER,
            changed: now,
            is_rounded: false,
            is_off_piece: false,
        }
    }
}

impl Body {
    /// One that has never been seen.
    pub fn unseen(position: Pair, symbol: i32, keeps_history: bool) -> Self {
        Self {
            id: 0,
            is_visible: false,
            place: position.map(middle),
            position,
            drawn: position,
            velocity: [0; 2],
            motions: [Motion::at_rest(0, NEVER); 2],
            symbol,
            previous_symbol: 0,
            mode: 0,
            born: NEVER,
            restyled: NEVER,
            moded: NEVER,
            origin: position[1],
            hits: 0,
            held: 0,
            reading: None,
            plan: Plan::default(),
            history: keeps_history.then(Box::default),
            trail: None,
        }
    }

    /// The move in whole pixels that its velocity makes.
    #[inline]
    pub fn course(&self) -> Pair {
        AXES.map(|axis| pixel(self.place[axis] + self.velocity[axis]) - self.position[axis])
    }

    /// The plan of going on as it is.
    #[inline]
    pub fn plain_plan(&self) -> Plan {
        let &Self { velocity, is_visible, symbol, held, .. } = self;
        let place = AXES.map(|axis| self.place[axis] + velocity[axis]);
        Plan { place, velocity, is_visible, symbol, held, ..Plan::default() }
    }

    /// Notes which triggers hold, for what is absent and so carries out no plan.
    pub fn hold(&mut self, held: u64) {
        (self.held, self.plan.held) = (held, held);
    }

    /// Carries out its plan. `now` is the time once that is done.
    #[inline]
    pub fn go(&mut self, now: i32) {
        let plan = &mut self.plan;
        plan.place = plan.place.map(|place| place.clamp(-LARGEST * FINE, LARGEST * FINE));
        let (position, drawn) = (plan.position(), plan.drawn());
        let by = AXES.map(|axis| position[axis] - self.position[axis]);
        for (axis, motion) in self.motions.iter_mut().enumerate() {
            let way = plan.velocity[axis].signum();
            motion.moves = [by[axis], motion.moves[0]];
            if by[axis] != 0 {
                (motion.stride, motion.pause, motion.moved) = (by[axis], now - motion.moved, now);
            }
            if plan.velocity[axis] != self.velocity[axis] {
                motion.changed = now;
                motion.turned = if way * motion.direction < 0 { now } else { motion.turned };
                motion.direction = if way == 0 { motion.direction } else { way };
            }
            if position[axis] & 1 == 1 {
                motion.is_rounded = drawn[axis] != position[axis];
            }
        }
        if let Some(history) = &mut self.history {
            history.push(now as usize - 1, by);
        }
        (self.place, self.position, self.drawn) = (plan.place, position, drawn);
        (self.velocity, self.held) = (plan.velocity, plan.held);
        if let Some(mode) = plan.mode {
            (self.mode, self.moded) = (mode, now);
        }
        self.restyle(now);
    }

    /// Becomes a new object. It keeps the phases and the dial of the one that it was.
    pub fn appear(&mut self, id: u32, plan: Plan, now: i32) {
        let (position, drawn) = (plan.position(), plan.drawn());
        for (motion, velocity) in self.motions.iter_mut().zip(plan.velocity) {
            let by = (velocity + velocity.signum() * FINE / 2) / FINE;
            *motion = Motion::at_rest(if velocity == 0 { motion.stride } else { by }, now);
            motion.moves = [by; 2];
            motion.moved = if plan.is_under_way && by != 0 { now } else { NEVER };
            motion.direction = if velocity == 0 { motion.direction } else { velocity.signum() };
        }
        self.history.iter_mut().for_each(|history| history.halt());
        (self.id, self.is_visible, self.born, self.origin) = (id, true, now, position[1]);
        (self.place, self.position, self.drawn) = (plan.place, position, drawn);
        (self.velocity, self.plan, self.trail) = (plan.velocity, plan, None);
        (self.hits, self.held, self.mode, self.moded) = (0, 0, 0, NEVER);
        self.restyle(now);
    }

    fn restyle(&mut self, now: i32) {
        if self.plan.symbol != self.symbol {
            (self.previous_symbol, self.symbol, self.restyled) =
                (self.symbol, self.plan.symbol, now);
        }
    }
}
