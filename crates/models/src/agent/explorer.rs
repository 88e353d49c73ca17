//! An agent at the controller of a console, where it has only the pictures.

use anyhow::Result;
use onlooker_play::games::game::Game;
use onlooker_play::games::players::{Player, Restarting, Starter};
use onlooker_recording::{ActionList, ActionSet, Outcome, Step};
use onlooker_scene::{Event, Input};

use super::{Agent, Options};

/// The agent is shown every frame, with the presses of Reset, and finds its games' ends in them.
pub struct Explorer(pub Agent);

impl Explorer {
    pub fn new(game: &Game, frame_rate: f64, seed: u64) -> Result<Restarting<Self>> {
        let profile = &game.profile;
        let codes =
            profile.minimal_actions().or(profile.codes(ActionSet::Full)).unwrap_or_default();
        let names = Vec::from_iter(codes.iter().map(|&code| ActionList::NAMES[usize::from(code)]));
        let name = Some(profile.name.clone()).filter(|name| !name.is_empty());
        let options =
            Options { frame_rate: Some(frame_rate), game: name, seed, ..Options::default() };
        Ok(Starter::new(game).around(Self(Agent::new(&names, options)?)))
    }
}

impl Player for Explorer {
    fn start_game(&mut self) {
        self.0.stint = None;
    }

    fn act(&mut self, _: &mut Vec<Event>) -> Result<Option<Input>> {
        let buttons = self.0.choose().map(|action| self.0.inputs[action].buttons());
        Ok(Some(buttons.unwrap_or_default().into()))
    }

    fn watch(&mut self, step: &Step, _: &[i16]) -> Result<()> {
        self.0.observe(step, Outcome::default())
    }
}
