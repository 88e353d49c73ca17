//! Sees a game end, from what a tracker reports.

use onlooker_scene::{Buttons, Kind, Layout, Meaning, Role, Scene, Status};

/// A game is not judged for this long, since the displays still show the last one.
const OPENING_FRAMES: u32 = 120;
/// A game that has met its limit is given this long to show its last point.
const AFTERMATH_FRAMES: u32 = 60;
/// Longer than the wait for a serve.
const QUIET_FRAMES: u32 = 240;
/// Fewer moves in a row than this are a change of colours that was taken for motion.
const STEADY_MOVES: f32 = 2.5;
/// A game with no lives and no clock is given up when its score has stood still for this long, and
/// one with lives after five times that.
const STALEMATE_FRAMES: u32 = 3600;

/// Frames for which each sign of a game's end has held.
#[derive(Debug, Clone, Default)]
struct Signs {
    age: u32,
    unscored: u32,
    no_player: u32,
    /// Since anything but the player moved, or since Fire was pressed after that.
    quiet: u32,
    /// A fading count of the frames in which something moved.
    moves: f32,
    last: Scene,
    scores: [Option<i64>; 2],
}

/// Follows one game after another.
#[derive(Debug, Clone)]
pub struct Ending {
    pub(super) has_lives: bool,
    has_opponent: bool,
    limits: [Option<i64>; 2],
    signs: Signs,
}

impl Ending {
    /// `limits` are the score and the frames at which a game ends, where a model knows them.
    pub fn new(layout: &Layout, limits: [Option<i64>; 2]) -> Self {
        let has = |meaning| layout.counters.iter().any(|it| it.meaning == meaning);
        let (has_lives, has_opponent) = (has(Meaning::Lives), has(Meaning::Opponent));
        Self { has_lives, has_opponent, limits, signs: Signs::default() }
    }

    /// Whether a game ends with this frame, as one does when its player starts another.
    pub fn watch(&mut self, scene: &Scene, kinds: &[Kind], status: &Status) -> bool {
        let (signs, held) = (&mut self.signs, scene.action.buttons);
        if held.contains(Buttons::RESET) {
            return std::mem::take(signs).age > OPENING_FRAMES;
        }
        let moved = scene.objects.iter().any(|it| {
            let is_other = kinds[it.kind].role == Role::Moving && !kinds[it.kind].controlled;
            is_other && signs.last.with_id(it.id).is_some_and(|then| then.position != it.position)
        });
        let lacks_player = kinds.iter().any(|kind| kind.controlled)
            && !scene.objects.iter().any(|it| kinds[it.kind].controlled);
        signs.moves = 0.9 * signs.moves + f32::from(u8::from(moved));
        // A game for one may be waiting for its player to serve.
        let is_due = self.has_opponent || signs.quiet > 0 || held.contains(Buttons::FIRE);
        let count = |frames: u32, holds: bool| if holds { frames + 1 } else { 0 };
        signs.age += 1;
        signs.quiet = count(signs.quiet, is_due && signs.moves < STEADY_MOVES);
        signs.no_player = count(signs.no_player, lacks_player && signs.moves < STEADY_MOVES);
        signs.unscored = count(signs.unscored, signs.scores == [status.score, status.opponent]);
        signs.scores = [status.score, status.opponent];
        signs.last.clone_from(scene);

        let [points, frames] = self.limits;
        let has_won = points.is_some() && status.score.max(status.opponent) >= points;
        let is_late =
            frames.is_some_and(|it| i64::from(signs.age) >= it + i64::from(OPENING_FRAMES));
        let still = signs.quiet.max(signs.no_player);
        let has_stopped = match self.has_lives {
            true => {
                status.over
                    || signs.unscored.min(still) >= 3 * QUIET_FRAMES
                    || signs.unscored >= 5 * STALEMATE_FRAMES
            }
            false => {
                still >= QUIET_FRAMES || frames.is_none() && signs.unscored >= STALEMATE_FRAMES
            }
        };
        let is_over = has_stopped || is_late || has_won && signs.unscored >= AFTERMATH_FRAMES;
        is_over && signs.age > OPENING_FRAMES && std::mem::take(signs).age > 0
    }
}
