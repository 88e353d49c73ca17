//! A frame skip for any player.

use anyhow::Result;
use onlooker_recording::Step;
use onlooker_scene::{Event, Input};

use super::Player;

/// Holds each of a player's inputs for some frames, and shows it the last of them.
pub struct Skipping<P> {
    player: P,
    skip: u64,
    frames: u64,
    held: Option<Input>,
}

impl<P> Skipping<P> {
    pub fn new(player: P, skip: u32) -> Self {
        Self { player, skip: skip.into(), frames: 0, held: None }
    }
}

impl<P: Player> Player for Skipping<P> {
    fn start_game(&mut self) {
        self.player.start_game();
    }

    fn act(&mut self, events: &mut Vec<Event>) -> Result<Option<Input>> {
        if self.held.is_none() {
            self.held = self.player.act(events)?;
        }
        Ok(self.held)
    }

    fn watch(&mut self, step: &Step, sound: &[i16]) -> Result<()> {
        self.frames += 1;
        if self.frames.is_multiple_of(self.skip) {
            self.held = None;
            self.player.watch(step, sound)?;
        }
        Ok(())
    }
}
