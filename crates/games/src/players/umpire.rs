//! Starts games and counts those that end, from pixels, whoever is playing.

use std::collections::VecDeque;

use anyhow::Result;
use onlooker_frame::{Buttons, Event, Input};
use onlooker_recording::Step;
use onlooker_tracks::{Meaning, Role, Scene};
use onlooker_vision::Tracker;
use onlooker_vision::sprite::SpriteTracker;

use super::Player;
use super::lookout::{action, rehearse};
use super::switches::{RESTART, startup};
use crate::game::Game;

/// Random play loses a life within this many frames, which is how the lives are found.
const REHEARSAL_FRAMES: u64 = 4000;
/// A game is not judged for this long, since the displays still show the last one.
const OPENING_FRAMES: u32 = 120;
/// Longer than the wait for a serve.
const QUIET_FRAMES: u32 = 240;
/// Fewer moves in a row than this are a change of colours that was taken for motion.
const STEADY_MOVES: f32 = 2.5;
/// A game with no lives is given up when its score has stood still for this long.
const STALEMATE_FRAMES: u32 = 3600;

/// Frames for which each sign of a game's end has held.
#[derive(Default)]
struct Signs {
    age: u32,
    unscored: u32,
    no_player: u32,
    /// Since anything but the player moved, or since Fire was pressed after that.
    quiet: u32,
    /// A fading count of the frames in which something moved.
    moves: f32,
}

/// Sees a game end, by a tracker that was fitted to random play on a console of its own.
pub struct Umpire {
    tracker: SpriteTracker,
    has_lives: bool,
    has_opponent: bool,
    presses: VecDeque<Buttons>,
    /// Absent between games.
    signs: Option<Signs>,
    last: Scene,
    games: usize,
}

fn frame_by_frame(presses: &[(Buttons, u32)]) -> VecDeque<Buttons> {
    presses.iter().flat_map(|&(buttons, frames)| (0..frames).map(move |_| buttons)).collect()
}

impl Umpire {
    pub fn new(game: &Game) -> Result<Self> {
        let model = rehearse(game, REHEARSAL_FRAMES)?;
        let has = |meaning| model.layout().counters.iter().any(|it| it.meaning == meaning);
        Ok(Self {
            has_lives: has(Meaning::Lives),
            has_opponent: has(Meaning::Opponent),
            tracker: SpriteTracker::new(model),
            presses: frame_by_frame(startup(&game.profile)),
            signs: None,
            last: Scene::default(),
            games: 0,
        })
    }

    /// How many games have ended.
    pub fn games(&self) -> usize {
        self.games
    }

    /// Whether it found lives to count. Without them a game's end is seen later, and less surely.
    pub fn sees_lives(&self) -> bool {
        self.has_lives
    }

    /// What to hold on the next frame, while a game is being started.
    pub fn press(&mut self) -> Option<Buttons> {
        self.presses.pop_front()
    }

    pub fn watch(&mut self, step: &Step) {
        let points = |tracker: &SpriteTracker| tracker.status().map(|it| (it.score, it.opponent));
        let (before, held) = (points(&self.tracker), step.input.buttons());
        let scene = self.tracker.see(&step.frame, action(step)).clone();
        let last = std::mem::replace(&mut self.last, scene);
        if self.signs.is_none() && !self.presses.is_empty() {
            return;
        }
        let signs = self.signs.get_or_insert_default();
        if held.contains(Buttons::RESET) {
            // A player that starts again by itself has ended a game too.
            self.games += usize::from(std::mem::take(signs).age > OPENING_FRAMES);
            return;
        }
        let kinds = self.tracker.kinds();
        let moved = self.last.objects.iter().any(|it| {
            let is_other = kinds[it.kind].role == Role::Moving && !kinds[it.kind].controlled;
            is_other && last.with_id(it.id).is_some_and(|then| then.position != it.position)
        });
        let lacks_player = kinds.iter().any(|kind| kind.controlled)
            && !self.last.objects.iter().any(|it| kinds[it.kind].controlled);
        signs.moves = 0.9 * signs.moves + f32::from(u8::from(moved));
        // A game for one may be waiting for its player to serve.
        let is_due = self.has_opponent || signs.quiet > 0 || held.contains(Buttons::FIRE);
        let count = |frames: u32, holds: bool| if holds { frames + 1 } else { 0 };
        signs.age += 1;
        signs.quiet = count(signs.quiet, is_due && signs.moves < STEADY_MOVES);
        signs.no_player = count(signs.no_player, lacks_player && signs.moves < STEADY_MOVES);
        signs.unscored = count(signs.unscored, before == points(&self.tracker));
        let is_over = if self.has_lives {
            self.tracker.status().is_some_and(|status| status.over)
                || signs.unscored.min(signs.quiet.max(signs.no_player)) >= 3 * QUIET_FRAMES
        } else {
            signs.quiet.max(signs.no_player) >= QUIET_FRAMES || signs.unscored >= STALEMATE_FRAMES
        };
        if is_over && signs.age > OPENING_FRAMES {
            (self.games, self.signs, self.presses) =
                (self.games + 1, None, frame_by_frame(&RESTART));
        }
    }
}

/// An automatic player that plays so many games, and ends the session.
pub struct ForGames {
    player: Box<dyn Player>,
    umpire: Umpire,
    games: usize,
}

impl ForGames {
    pub fn new(player: Box<dyn Player>, game: &Game, games: usize) -> Result<Self> {
        Ok(Self { player, umpire: Umpire::new(game)?, games })
    }
}

impl Player for ForGames {
    fn lag(&self) -> usize {
        self.player.lag()
    }

    fn act(&mut self, events: &mut Vec<Event>) -> Result<Option<Input>> {
        if self.umpire.games() >= self.games {
            return Ok(None);
        }
        // The player starts its first game by itself, with the same presses.
        match self.umpire.press().filter(|_| self.umpire.games() > 0) {
            Some(buttons) => Ok(Some(buttons.into())),
            None => self.player.act(events),
        }
    }

    fn watch(&mut self, step: &Step, sound: &[i16]) -> Result<()> {
        self.umpire.watch(step);
        self.player.watch(step, sound)
    }
}
