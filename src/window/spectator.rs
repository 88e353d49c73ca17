//! A person who watches a model play.

use anyhow::Result;
use onlooker_imitation::ModelPlayer;
use onlooker_play::games::players::{Player, Restarting};
use onlooker_recording::Step;
use onlooker_scene::{Event, Input};

use super::seat::{Caption, Seat};

/// Shows the model's play at the game's pace. The person can only pause it and end it.
pub struct Spectator<'a, 'model> {
    seat: Seat,
    player: &'a mut Restarting<ModelPlayer<'model>>,
}

impl<'a, 'model> Spectator<'a, 'model> {
    pub fn new(seat: Seat, player: &'a mut Restarting<ModelPlayer<'model>>) -> Self {
        Self { seat, player }
    }
}

impl Player for Spectator<'_, '_> {
    fn act(&mut self, events: &mut Vec<Event>) -> Result<Option<Input>> {
        // A spectator's keys are no part of the play, so they are not recorded.
        match self.seat.next_hands(&mut Vec::new())? {
            Some(_) => self.player.act(events),
            None => Ok(None),
        }
    }

    fn watch(&mut self, step: &Step, sound: &[i16]) -> Result<()> {
        let caption =
            Caption { recording: true, status: self.player.player.thought(), ..Caption::default() };
        self.seat.show(&step.frame, sound, caption)?;
        self.player.watch(step, sound)
    }
}
