//! The window: playing in it, and reviewing in it.

mod briefing;
mod clicks;
#[cfg(feature = "gamepad")]
mod gamepad;
mod human;
mod keymap;
mod learned;
mod lettering;
mod pacer;
mod screen;
mod seat;
#[cfg(feature = "sound")]
mod sound;
mod spectator;
mod viewer;

pub use briefing::Briefing;
pub use human::HumanPlayer;
pub use keymap::Keymap;
pub use learned::play_learned;
pub use screen::check_display;
pub use seat::Seat;
pub use spectator::Spectator;
pub use viewer::Viewer;
