//! Whoever holds the controller.

mod answers;
mod ending;
mod lookout;
mod random;
mod scripted;
mod steering;
pub mod switches;
mod umpire;

use anyhow::Result;
pub use ending::Ending;
use onlooker_recording::Step;
use onlooker_scene::{Event, Input};
pub use random::{RandomInputs, RandomPlayer};
pub use scripted::ScriptedPlayer;
pub use steering::Steering;
pub use umpire::{ForGames, Umpire};

/// Chooses each frame's input, from the pictures that it has been shown.
pub trait Player {
    /// How many inputs it can choose before seeing their frames. The core runs that far ahead.
    fn lag(&self) -> usize {
        0
    }

    /// The next frame's input, or nothing to end the session. A person's raw `events` go with it.
    fn act(&mut self, events: &mut Vec<Event>) -> Result<Option<Input>>;

    /// Shows it the next frame. It must not look at the step's RAM.
    fn watch(&mut self, step: &Step, sound: &[i16]) -> Result<()>;
}
