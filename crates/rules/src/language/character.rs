//! What is known of one kind of object beside its rules, and of the game as a whole.

use std::collections::BTreeMap;

use onlooker_scene::Role;

use super::{Aspect, Pair, Rule, Side};
use crate::dial::Dial;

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
    /// The frames from their cause until the real game tells of points, and of a lost life.
    pub points_delay: i32,
    pub life_delay: i32,
    /// The first and last of each run of pieces that is not there at the start.
    pub missing: Vec<Pair>,
}

/// Kinds that a rule speaks of as one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Group {
    pub name: String,
    pub members: Vec<usize>,
}

/// An object at the start of a game.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Start {
    pub position: Pair,
    pub velocity: Pair,
    pub symbol: i32,
}

/// The kind that new objects come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Parent {
    pub character: usize,
    /// The chance that it is the one most in line with the player, and not any.
    pub aimed: i32,
}

/// The objects of one of the tracker's kinds, or those of them that go one way.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Character {
    pub name: String,
    /// The tracker's name.
    pub kind: String,
    pub heading: Option<Side>,
    pub role: Role,
    /// Its usual width and height.
    pub size: Pair,
    /// The sprite that a new one shows.
    pub symbol: i32,
    /// The least and the greatest position seen on each axis.
    pub range: Option<[Pair; 2]>,
    /// Whether the ends of that range stop it.
    pub is_confined: bool,
    /// Where walls stop it: how far it keeps from them on each of [`Side::ALL`].
    pub margins: Option<[i32; 4]>,
    /// Whether the tops of walls stop its fall, though it passes them in other ways.
    pub lands: bool,
    /// On an axis along which it moves by fractions of a pixel, its usual speeds.
    pub speeds: [Option<Vec<i32>>; 2],
    /// For so many frames out of sight it is taken to go on.
    pub hides: i32,
    /// Whether its objects share the luck of their moves, and turn back together.
    pub is_in_step: bool,
    /// An object that shows one of these symbols is gone already.
    pub wrecks: Vec<i32>,
    /// The longest time for which there was none before one came back.
    pub longest_absence: Option<i32>,
    /// No more appear while there are so many.
    pub most: usize,
    pub parent: Option<Parent>,
    pub starts: Vec<Start>,
    /// Whether a lost life puts it back as it started.
    pub restarts: bool,
    /// The symbol that usually follows each.
    pub successors: BTreeMap<i32, i32>,
    pub dial: Option<Dial>,
    pub rules: Vec<Rule>,
}

impl Character {
    /// Whether a position is no more than a margin beyond where its kind has been seen.
    pub fn ranges_over(&self, position: Pair, margin: i32) -> bool {
        let is_inside =
            |(at, [least, most]): (i32, Pair)| (least - margin..=most + margin).contains(&at);
        self.range.is_none_or(|range| position.into_iter().zip(range).all(is_inside))
    }

    /// What hides is out of sight where its kind has never been seen, as a ball is behind a wall.
    pub fn hides_at(&self, position: Pair) -> bool {
        self.hides > 0 && !self.is_confined && !self.ranges_over(position, 0)
    }

    pub fn is_wreck(&self, symbol: u32) -> bool {
        self.wrecks.iter().any(|wreck| *wreck as u32 == symbol)
    }

    pub fn new(name: &str, role: Role) -> Self {
        Self {
            name: name.into(),
            kind: name.into(),
            heading: None,
            role,
            size: [1, 1],
            symbol: 0,
            range: None,
            is_confined: false,
            margins: None,
            lands: false,
            speeds: [None, None],
            hides: 0,
            is_in_step: false,
            wrecks: Vec::new(),
            longest_absence: None,
            most: 1,
            parent: None,
            starts: Vec::new(),
            restarts: false,
            successors: BTreeMap::new(),
            dial: None,
            rules: Vec::new(),
        }
    }

    pub fn game() -> Self {
        Self { kind: String::new(), most: 0, ..Self::new("the game", Role::Display) }
    }

    /// Its rules that are not switched off.
    pub fn running(&self) -> impl Iterator<Item = &Rule> + Clone {
        self.rules.iter().filter(|rule| !rule.is_off)
    }

    pub fn decides(&self, aspect: Aspect) -> bool {
        self.running().any(|rule| rule.aspect == aspect)
    }
}
