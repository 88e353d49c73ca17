//! What a rule is, and what is known of one kind of object.

use std::collections::BTreeMap;

use onlooker_scene::Role;

use super::dial::Dial;
use super::term::{Axis, Feature, Term};

/// What a rule decides. For each, the first rule that holds has its way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Aspect {
    /// 1 to vanish and 0 to stay, for an object in sight.
    Vanish,
    /// 1 to appear and 0 to wait, while none of the kind is in sight.
    Appear,
    /// The coordinate at which it appears.
    Entry(Axis),
    Move(Axis),
    /// 1 to be drawn on the even coordinate before an odd one.
    Rounding(Axis),
    Symbol,
}

impl Aspect {
    pub const COUNT: usize = 9;

    pub fn index(self) -> usize {
        match self {
            Self::Vanish => 0,
            Self::Appear => 1,
            Self::Entry(axis) => 2 + axis,
            Self::Move(axis) => 4 + axis,
            Self::Rounding(axis) => 6 + axis,
            Self::Symbol => 8,
        }
    }

    /// What happens where no rule holds: nothing.
    pub fn otherwise(self) -> Amount {
        match self {
            Self::Vanish | Self::Appear | Self::Move(_) | Self::Rounding(_) => Amount::constant(0),
            Self::Entry(axis) => Amount::of(Term::Mine(Feature::Ahead(axis))),
            Self::Symbol => Amount::of(Term::Mine(Feature::Symbol)),
        }
    }
}

/// Holds while a term has one of some values, or while it has not.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Condition {
    pub term: Term,
    pub values: Values,
    pub negated: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Values {
    /// From the first to the second. The ends of `i16` stand for no bound.
    Range(i16, i16),
    /// A bit for each of the numbers from 0 to [`Values::LARGEST_MEMBER`].
    Set(u128),
}

impl Values {
    pub const LARGEST_MEMBER: i16 = 127;

    pub fn contains(self, value: i16) -> bool {
        match self {
            Self::Range(low, high) => (low <= value) & (value <= high),
            Self::Set(bits) => {
                (0..=Self::LARGEST_MEMBER).contains(&value) && bits >> value & 1 == 1
            }
        }
    }

    /// How many single values it names. A range that is wider than one names none.
    pub fn named(self) -> u32 {
        match self {
            Self::Range(low, high) => (low == high).into(),
            Self::Set(bits) => bits.count_ones(),
        }
    }
}

impl Condition {
    pub fn holds(&self, value: i16) -> bool {
        self.values.contains(value) != self.negated
    }
}

/// `(times × term + plus) / over`, rounded down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Amount {
    pub term: Option<Term>,
    pub times: i16,
    pub plus: i16,
    /// 1, 2 or 4.
    pub over: i16,
}

impl Amount {
    pub const fn constant(plus: i16) -> Self {
        Self { term: None, times: 1, plus, over: 1 }
    }

    pub const fn of(term: Term) -> Self {
        Self { term: Some(term), ..Self::constant(0) }
    }

    /// Given the term's value.
    pub fn value(&self, term: i16) -> i16 {
        narrow(
            (i32::from(self.times) * i32::from(term) + i32::from(self.plus))
                >> self.over.trailing_zeros(),
        )
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Rule {
    pub conditions: Vec<Condition>,
    pub aspect: Aspect,
    pub amount: Amount,
}

impl Rule {
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.conditions.iter().map(|condition| condition.term).chain(self.amount.term)
    }
}

/// An object at the start of a simulated game.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Start {
    pub position: [i16; 2],
    pub velocity: [i16; 2],
    pub symbol: i16,
}

/// All that is known of one kind of object.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Character {
    pub name: String,
    pub role: Role,
    /// Its usual width and height, which place its centre.
    pub size: [i16; 2],
    /// The least and the greatest position seen on each axis.
    pub range: Option<[[i16; 2]; 2]>,
    /// The longest time for which it was out of sight before it came back.
    pub longest_absence: Option<i16>,
    pub starts: Vec<Start>,
    /// The symbol that usually follows each.
    pub successors: BTreeMap<i16, i16>,
    pub dial: Option<Dial>,
    pub rules: Vec<Rule>,
}

impl Character {
    pub fn new(name: String, role: Role) -> Self {
        Self {
            name,
            role,
            size: [1, 1],
            range: None,
            longest_absence: None,
            starts: Vec::new(),
            successors: BTreeMap::new(),
            dial: None,
            rules: Vec::new(),
        }
    }

    /// On each axis, whether a rule says when it is drawn short of its exact place.
    pub fn is_coarse(&self) -> [bool; 2] {
        [0, 1].map(|axis| self.rules.iter().any(|rule| rule.aspect == Aspect::Rounding(axis)))
    }

    /// The axes in the order of deciding: y comes first if a rule for x asks what y will do.
    pub fn axis_order(&self) -> [Axis; 2] {
        let asks_y = |term| matches!(term, Term::Mine(Feature::Coming(1) | Feature::Turning(1)));
        let mut across = self.rules.iter().filter(|rule| rule.aspect == Aspect::Move(0));
        if across.any(|rule| rule.terms().any(asks_y)) { [1, 0] } else { [0, 1] }
    }
}

/// A number as rules hold it. Nothing on a screen comes near the limits.
pub(crate) fn narrow(value: i32) -> i16 {
    value.clamp(-LARGEST, LARGEST) as i16
}

pub(crate) const LARGEST: i32 = 30_000;
