//! Whoever holds the controller.

mod probe;
mod random;
mod scripted;
mod skipping;
mod starter;
mod steering;

use anyhow::Result;
use onlooker_recording::Step;
use onlooker_scene::{Event, Input};
pub use probe::Probe;
pub use random::{RandomInputs, RandomPlayer};
pub use scripted::ScriptedPlayer;
pub use skipping::Skipping;
pub use starter::{Restarting, Starter};
pub use steering::Steering;

/// Chooses each frame's input, from the pictures that it has been shown. A [`Starter`] holds the
/// console's switches for it.
pub trait Player {
    /// How many inputs it can choose before seeing their frames. The core runs that far ahead.
    fn lag(&self) -> usize {
        0
    }

    /// Says that a game has just been started for it.
    fn start_game(&mut self) {}

    /// The next frame's input, or nothing to end the session. A person's raw `events` go with it.
    fn act(&mut self, events: &mut Vec<Event>) -> Result<Option<Input>>;

    /// Shows it the next frame. It must not look at the step's RAM.
    fn watch(&mut self, step: &Step, sound: &[i16]) -> Result<()>;
}

impl<P: Player + ?Sized> Player for &mut P {
    fn lag(&self) -> usize {
        (**self).lag()
    }

    fn start_game(&mut self) {
        (**self).start_game();
    }

    fn act(&mut self, events: &mut Vec<Event>) -> Result<Option<Input>> {
        (**self).act(events)
    }

    fn watch(&mut self, step: &Step, sound: &[i16]) -> Result<()> {
        (**self).watch(step, sound)
    }
}
