//! What the mechanics of a game consist of.

use onlooker_scene::Rect;

/// Places and velocities count in thousandths of a pixel.
pub(crate) const FINE: i32 = 1000;
/// Chances count in thousandths of a percent.
pub(crate) const CERTAIN: i32 = 100_000;
pub(crate) const AXES: [usize; 2] = [0, 1];
/// In the order of `Side::ALL`.
pub(crate) const WAYS: [&str; 4] = ["left", "right", "up", "down"];
/// A body keeps one bit for each rule of its entity.
pub(crate) const MOST_RULES: usize = 64;
pub(crate) const MOST_ENTITIES: usize = 128;
/// Of one entity at once.
pub(crate) const MOST_OBJECTS: usize = 256;

/// Along x, which grows to the right, and y, which grows downward.
pub(crate) type Pair = [i32; 2];
/// Outcomes with their weights, the likeliest first. Never empty.
pub(crate) type Odds<T> = Vec<(i32, T)>;

/// How a game runs: its entities, their rules, and what ends it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Mechanics {
    pub(crate) course: Course,
    pub(crate) entities: Vec<Entity>,
}

/// How a game starts and ends.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Course {
    pub lives: Option<i32>,
    /// How many of them its display leaves out, as one of spare lives does.
    pub unshown_lives: i32,
    /// It ends when either side has this many.
    pub points: Option<i32>,
    pub frames: Option<i32>,
    /// The frames for which all stands still at the start, and after a lost life.
    pub wait: i32,
    pub pause: i32,
    /// The first and last of each run of pieces that is not there at the start.
    pub missing: Vec<Pair>,
}

/// The objects of one of the tracker's kinds, or those of them that go one way.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Entity {
    pub name: String,
    pub kind: String,
    pub heading: Option<Side>,
    pub size: Pair,
    /// The least and the greatest position on each axis.
    pub range: [Pair; 2],
    /// The sprite that a new one shows.
    pub symbol: i32,
    pub starts: Vec<Start>,
    /// Whether a lost life puts it back as it started.
    pub restarts: bool,
    pub motion: Motion,
    /// Where walls stop it: how far it keeps from them on each of [`Side::ALL`].
    pub clearance: Option<[i32; 4]>,
    /// Whether its kind's decision list moves it, makes it and removes it, in place of all else here.
    pub exact: bool,
    pub rules: Vec<Rule>,
}

impl Entity {
    pub fn is_player(&self) -> bool {
        matches!(self.motion, Motion::Dial | Motion::Steered { .. })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Start {
    pub position: Pair,
    pub velocity: Pair,
    pub symbol: i32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Side {
    pub axis: usize,
    /// Toward larger coordinates.
    pub onward: bool,
}

impl Side {
    /// Left, right, up and down.
    pub const ALL: [Self; 4] = [Self::at(0), Self::at(1), Self::at(2), Self::at(3)];

    pub const fn at(index: usize) -> Self {
        Self { axis: index / 2, onward: index % 2 == 1 }
    }

    pub fn index(self) -> usize {
        2 * self.axis + usize::from(self.onward)
    }

    pub fn sign(self) -> i32 {
        if self.onward { 1 } else { -1 }
    }

    /// The way that a velocity mostly goes, if it goes anywhere.
    pub fn of(velocity: Pair) -> Option<Self> {
        let axis = usize::from(velocity[1].abs() > velocity[0].abs());
        (velocity[axis] != 0).then_some(Self { axis, onward: velocity[axis] > 0 })
    }

    /// The velocity that goes this way, at the speed for its axis.
    pub fn velocity(self, speed: Pair) -> Pair {
        AXES.map(|axis| if axis == self.axis { self.sign() * speed[axis] } else { 0 })
    }
}

/// What sets an object's velocity between events.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) enum Motion {
    /// Nothing: it keeps its velocity.
    #[default]
    Straight,
    /// A paddle's dial, which its decision list holds.
    Dial,
    Steered {
        speed: Pair,
        keeps_going: bool,
    },
    Follows {
        other: usize,
        speed: Pair,
    },
    /// It takes a new way at each junction: by `chance` the one toward `other`, else any but back.
    Roams {
        speed: Pair,
        other: usize,
        chance: i32,
    },
    /// All move as one. Each pair is a number of them, and the speed while no more are left.
    Marches(Vec<Pair>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Rule {
    pub trigger: Trigger,
    pub conditions: Vec<Condition>,
    pub chance: i32,
    pub effects: Vec<Effect>,
    pub cases: Vec<Case>,
}

impl Rule {
    pub fn new(trigger: Trigger, chance: i32, effects: Vec<Effect>) -> Self {
        Self { trigger, conditions: Vec::new(), chance, effects, cases: Vec::new() }
    }

    /// Whether touching a piece of scenery triggers it.
    pub fn is_of_pieces(&self) -> bool {
        matches!(&self.trigger, Trigger::Touches { others, .. } if others.is_empty())
    }

    /// The axis along which it makes an object bounce, if it does.
    pub fn bounce(&self) -> Option<usize> {
        AXES.into_iter().find(|axis| self.effects.contains(&Effect::Bounce(*axis)))
    }
}

/// An effect that joins a rule's own, or replaces the one of its sort, where some conditions hold.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Case {
    pub conditions: Vec<Condition>,
    pub effect: Effect,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Trigger {
    /// It comes within a margin of one of some entities, or with none of a piece of scenery.
    Touches {
        others: Vec<usize>,
        margin: Pair,
    },
    /// It gets as far as a coordinate, heading that way.
    Reaches(Side, i32),
    /// Their number is under `count`, and has not changed for `wait` frames.
    Fewer {
        count: i32,
        wait: i32,
        fire: bool,
    },
    Age(i32),
    EachFrame,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Effect {
    Vanish,
    /// What it touched vanishes.
    Remove,
    Bounce(usize),
    Shift(Pair),
    Heads(Side),
    /// New speeds, with the signs that it has.
    Speed(Odds<Pair>),
    Velocity(Odds<Pair>),
    /// A velocity that overrides its motion for some frames.
    Push(Pair, i32),
    /// Negative points are the opponent's.
    Points(Odds<i32>),
    LoseLife,
    /// A new object with a position and a velocity. The position is from an object of `at`, if given.
    /// By the chance `aimed` that is the one most in line with the player, and else any.
    Appear {
        at: Option<usize>,
        aimed: i32,
        ways: Odds<[Pair; 2]>,
    },
    /// All come back as they started.
    Return,
}

/// What is known of a touch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Feature {
    /// From the other's centre to its own.
    Offset(usize),
    Distance(usize),
    Velocity(usize),
    Speed(usize),
    /// 1 if its last bounce along this axis was off a piece.
    Rebound(usize),
    /// How many objects it has touched before.
    Hits,
    /// The row at which the other first showed.
    Origin,
    /// The other's area.
    Area,
}

impl Feature {
    pub const ALL: [Self; 13] = {
        use Feature::*;
        [
            Hits,
            Origin,
            Area,
            Offset(0),
            Offset(1),
            Distance(0),
            Distance(1),
            Speed(0),
            Speed(1),
            Velocity(0),
            Velocity(1),
            Rebound(0),
            Rebound(1),
        ]
    };
}

/// Holds while a feature is from one value to another, in thousandths.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Condition {
    pub feature: Feature,
    pub range: Pair,
}

/// One touch, as the learner and the game both measure it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Contact {
    pub own: Rect,
    pub other: Rect,
    pub velocity: Pair,
    pub rebound: [bool; 2],
    pub hits: i32,
    pub origin: i32,
}

impl Contact {
    pub fn value(&self, feature: Feature) -> i32 {
        let centre = |it: Rect| [2 * it.left + it.width, 2 * it.top + it.height];
        let offset = |axis: usize| (centre(self.own)[axis] - centre(self.other)[axis]) * FINE / 2;
        match feature {
            Feature::Offset(axis) => offset(axis),
            Feature::Distance(axis) => offset(axis).abs(),
            Feature::Velocity(axis) => self.velocity[axis],
            Feature::Speed(axis) => self.velocity[axis].abs(),
            Feature::Rebound(axis) => FINE * i32::from(self.rebound[axis]),
            Feature::Hits => FINE.saturating_mul(self.hits),
            Feature::Origin => FINE * self.origin,
            Feature::Area => FINE.saturating_mul(self.other.area()),
        }
    }

    pub fn meets(&self, conditions: &[Condition]) -> bool {
        conditions.iter().all(|it| (it.range[0]..=it.range[1]).contains(&self.value(it.feature)))
    }
}

pub(crate) fn area([left, top]: Pair, [width, height]: Pair) -> Rect {
    Rect::new(left, top, width, height)
}

/// Whether two boxes overlap once one is grown by a margin, which may be negative.
pub(crate) fn touch(a: Rect, b: Rect, [x, y]: Pair) -> bool {
    (a.left < b.right() + x)
        & (b.left < a.right() + x)
        & (a.top < b.bottom() + y)
        & (b.top < a.bottom() + y)
}

pub(crate) fn minus(a: Pair, b: Pair) -> Pair {
    [a[0] - b[0], a[1] - b[1]]
}

/// The longer of the two sides between two places.
pub(crate) fn apart(a: Pair, b: Pair) -> i32 {
    (a[0] - b[0]).abs().max((a[1] - b[1]).abs())
}
