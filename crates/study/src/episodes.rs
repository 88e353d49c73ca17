//! Cutting a stream of statuses into episodes, each with its score and lost lives.

use onlooker_scene::Status;
use serde::Serialize;

use crate::ending::{Moment, pending_death, pending_points};

/// The frames that are remembered: from ten to twenty minutes of play.
const KEPT_FRAMES: usize = 36_000;
/// The time in which the displays come to show a new game.
const OPENING_SECONDS: f64 = 0.5;
/// What is shorter, and has neither points nor losses, is the wait for a game to begin.
const SHORTEST_SECONDS: f64 = 3.0;

/// One game, or as much of it as a recording holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Episode {
    /// Its first frame, counting from 0.
    pub start: u64,
    /// The first frame after it.
    pub end: u64,
    /// The points won in it, less the opponent's. Absent where no score was found.
    pub score: Option<i64>,
    /// Absent where no lives were found.
    pub lives_lost: Option<u32>,
}

/// The episode that is being played.
#[derive(Default)]
struct Current {
    start: u64,
    /// Whether the source marked its start. It may then begin with points from before.
    marked: bool,
    /// The frame of the latest sign of its start, and what the score showed then.
    opened: u64,
    opening: Option<i64>,
    over: Option<u64>,
    points: Option<i64>,
    lives_lost: u32,
    last_life: bool,
}

pub struct Splitter {
    /// The latest frames.
    pub play: Vec<Moment>,
    episodes: Vec<Episode>,
    current: Current,
    /// What the score showed at the start of the recording.
    first_opening: Option<i64>,
    frame: u64,
    frame_rate: f64,
    has_score: bool,
    has_lives: bool,
}

impl Splitter {
    pub fn new(frame_rate: f64, has_score: bool, has_lives: bool) -> Self {
        let current = Current { marked: true, ..Current::default() };
        Self {
            play: Vec::new(),
            episodes: Vec::new(),
            current,
            first_opening: None,
            frame: 0,
            frame_rate,
            has_score,
            has_lives,
        }
    }

    fn seconds(&self) -> f64 {
        (self.frame - self.current.start) as f64 / self.frame_rate
    }

    /// Takes the next frame. `marked` says whether the source starts an episode with it.
    pub fn push(&mut self, moment: Moment, status: &Status, marked: bool) {
        if self.frame > 0 && (marked || moment.started) {
            let mut start = self.frame;
            if marked || self.seconds() >= SHORTEST_SECONDS || self.current.lives_lost > 0 {
                self.close(true);
            } else {
                start = self.current.start;
            }
            self.current = Current { start, marked, opened: self.frame, ..Current::default() };
        }
        if (self.frame - self.current.opened) as f64 <= OPENING_SECONDS * self.frame_rate {
            self.current.opening = self
                .current
                .opening
                .into_iter()
                .chain(moment.points)
                .min_by_key(|points| points.abs());
        }
        let current = &mut self.current;
        if current.over.is_none() {
            current.points = moment.points.or(current.points);
            current.lives_lost += u32::from(status.life_lost);
            current.last_life = status.last_life;
            current.over = status.over.then_some(self.frame + 1);
        }
        // One in which points still come is not over after all.
        if current.over.is_some() && moment.points > current.points {
            current.over = None;
        }
        if self.play.len() == 2 * KEPT_FRAMES {
            self.play.drain(..KEPT_FRAMES);
        }
        self.play.push(moment);
        self.frame += 1;
    }

    /// `followed` says whether another episode comes after it.
    fn close(&mut self, followed: bool) {
        let Current { start, marked, opening, over, points, lives_lost, last_life, .. } =
            self.current;
        let first = *self.first_opening.get_or_insert(opening.unwrap_or(0));
        // A score may be blank until the first points, and then its first number is no opening.
        let opening =
            opening.map_or(0, |own| if marked || own.abs() < first.abs() { own } else { first });
        let unseen = if over.is_none() && self.has_score { pending_points(&self.play) } else { 0 };
        let died = last_life && (followed || over.is_some() || pending_death(&self.play));
        self.episodes.push(Episode {
            start,
            end: over.unwrap_or(self.frame),
            score: self.has_score.then(|| points.map_or(0, |points| points - opening) + unseen),
            lives_lost: self.has_lives.then_some(lives_lost + u32::from(died)),
        });
    }

    pub fn finish(&mut self) -> Vec<Episode> {
        if self.frame > 0 {
            self.close(false);
        }
        std::mem::take(&mut self.episodes)
    }
}
