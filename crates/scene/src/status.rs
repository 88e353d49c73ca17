//! What a player sees besides the moving objects: pieces of scenery, numbers and episodes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Rect, Rgb, Scenery, Tracks};

/// A piece of scenery that is there or not, and never moves: a brick, a pellet, a bit of a shield.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Piece {
    pub bounds: Rect,
    /// Pieces of one colour and size share a sort. Sorts count from 0.
    pub sort: usize,
    pub colour: Rgb,
}

impl Piece {
    pub fn new(bounds: Rect, sort: usize, colour: Rgb) -> Self {
        Self { bounds, sort, colour }
    }
}

/// What a number on the screen stands for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Meaning {
    /// The player's score.
    Score,
    /// The opponent's score.
    Opponent,
    Lives,
    /// A clock, a level or anything else.
    #[default]
    Other,
}

/// A display that shows a number, in digits or as a row of icons.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Counter {
    /// Its display, as an index into [`Tracks::kinds`].
    pub kind: usize,
    pub meaning: Meaning,
}

impl Counter {
    pub fn new(kind: usize, meaning: Meaning) -> Self {
        Self { kind, meaning }
    }
}

/// What a fitted tracker knows of a game's screen. It is the same for every frame.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Layout {
    /// For each kind, what a person would call it: `player`, `score`, `lives`, or a colour and
    /// size. No two are alike.
    pub labels: Vec<String>,
    pub pieces: Vec<Piece>,
    /// What is solid in the empty background, which has no pieces and no counters.
    pub walls: Scenery,
    pub counters: Vec<Counter>,
}

impl Layout {
    /// The number that a kind shows in a frame, if it is a counter and can be read.
    pub fn value(&self, kind: usize, status: &Status) -> Option<i64> {
        *status.shown.get(self.counters.iter().position(|counter| counter.kind == kind)?)?
    }
}

/// The state of the game in one frame. It depends on no later frame.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Status {
    /// For each of [`Layout::pieces`], whether it is there. Frames share it until it changes.
    pub pieces: Arc<[bool]>,
    /// For each of [`Layout::counters`], the number that this very frame shows, if any.
    pub shown: Arc<[Option<i64>]>,
    /// The player's score. This and the next two hold while their displays are hidden, and are
    /// absent until first read.
    pub score: Option<i64>,
    /// The opponent's score, in a game with two.
    pub opponent: Option<i64>,
    /// Whether the player's score only holds, as its display cannot be read.
    pub is_score_hidden: bool,
    /// The lives as shown. Many games show only the spare ones, so play can go on at 0.
    pub lives: Option<i64>,
    /// Whether an episode starts with this frame, as one does with the first.
    pub started: bool,
    /// Whether this frame is the first to show that a life was lost.
    pub life_lost: bool,
    /// Whether losing the present life would end the game.
    pub last_life: bool,
    /// Whether the game is known to be over.
    pub over: bool,
    /// The room or level. The fitted background is 0, and others count on as they first appear.
    pub room: u32,
    /// How far the view has scrolled since the episode began. With it a place on the screen is one
    /// in the world.
    pub camera: [i32; 2],
}

impl Status {
    /// The player's score, less the opponent's.
    pub fn points(&self) -> Option<i64> {
        Some(self.score? - self.opponent.unwrap_or(0))
    }
}

/// All that a tracker saw in one recording.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Observations {
    pub tracks: Tracks,
    pub layout: Layout,
    /// One for each of the tracks' scenes.
    pub statuses: Vec<Status>,
}

impl Observations {
    pub fn new(tracks: Tracks, layout: Layout, statuses: Vec<Status>) -> Self {
        Self { tracks, layout, statuses }
    }
}
