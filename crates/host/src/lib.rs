//! Loads a libretro core and steps it.
//!
//! A core keeps global state and can crash, so each runs in a child process: a second copy of the
//! calling program, whose `main` must begin with [`serve_if_child`].

mod callbacks;
mod child;
mod core;
mod error;
mod libretro;
mod picture;
mod protocol;

pub use child::serve_if_child;
pub use error::Error;
pub use protocol::{Config, CoreInfo, JOYPAD};

pub use crate::core::{Core, Tick};
