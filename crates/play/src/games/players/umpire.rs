//! Starts games and counts those that end, from pixels, whoever is playing.

use std::collections::VecDeque;

use anyhow::Result;
use onlooker_recording::Step;
use onlooker_scene::{Buttons, Event, Input};
use onlooker_vision::Tracker;
use onlooker_vision::sprite::SpriteTracker;

use super::lookout::{action, rehearse};
use super::switches::{RESTART, frame_by_frame, startup};
use super::{Ending, Player};
use crate::games::game::Game;

/// Random play loses a life within this many frames, which is how the lives are found.
const REHEARSAL_FRAMES: u64 = 4000;

/// Sees a game end, by a tracker that was fitted to random play on a console of its own.
pub struct Umpire {
    tracker: SpriteTracker,
    ending: Ending,
    presses: VecDeque<Buttons>,
    games: usize,
}

impl Umpire {
    pub fn new(game: &Game) -> Result<Self> {
        let model = rehearse(game, REHEARSAL_FRAMES)?;
        Ok(Self {
            ending: Ending::new(&model.layout(), [None; 2]),
            tracker: SpriteTracker::new(model),
            presses: frame_by_frame(startup(&game.profile)).collect(),
            games: 0,
        })
    }

    /// How many games have ended.
    pub fn games(&self) -> usize {
        self.games
    }

    /// Whether it found lives to count. Without them a game's end is seen later, and less surely.
    pub fn sees_lives(&self) -> bool {
        self.ending.has_lives
    }

    /// What to hold on the next frame, while a game is being started.
    pub fn press(&mut self) -> Option<Buttons> {
        self.presses.pop_front()
    }

    pub fn watch(&mut self, step: &Step) {
        let scene = self.tracker.see(&step.frame, action(step)).clone();
        let Some(status) = self.tracker.status().filter(|_| self.presses.is_empty()) else {
            return;
        };
        if self.ending.watch(&scene, self.tracker.kinds(), status) {
            self.games += 1;
            // A player may have started again by itself.
            if !scene.action.buttons.contains(Buttons::RESET) {
                self.presses.extend(frame_by_frame(&RESTART));
            }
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
