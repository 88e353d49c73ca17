//! A game's mechanics: how each kind of object moves, and the events that follow when objects meet.
//!
//! The model is in the manner of the video game description language (Schaul 2013), learned from
//! tracks as in theory-based reinforcement learning (Tsividis et al. 2021). Unlike those it works
//! in pixels, with velocities below a pixel and outcomes by chance.
//!
//! [`Mechanics`] print as text and parse from it. A [`Game`] runs them, and a [`Planner`] looks
//! ahead in that.

mod forecast;
mod game;
mod horizon;
mod learn;
mod model;
mod planner;
mod text;
mod velocity;

pub use forecast::{Arrival, Forecast, Walls};
pub use game::{Game, Outcome};
pub use learn::{EventScore, Evidence};
pub use model::Mechanics;
pub use planner::Planner;
pub use text::Sentence;
