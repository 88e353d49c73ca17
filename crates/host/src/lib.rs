//! Loads a libretro core and steps it.
//!
//! A core keeps global state and can crash, so each runs in a child process. That is the program
//! in [`Config::program`]; else this one, if its `main` began with [`serve_if_child`]; else the
//! `onlooker` program, found by `ONLOOKER_PROGRAM`, by [`set_program`], beside this one, or on the
//! `PATH`.

mod callbacks;
mod child;
mod core;
mod error;
mod libretro;
mod log;
mod picture;
mod program;
mod protocol;
mod vfs;
mod wiring;

pub use child::{serve_if_asked, serve_if_child};
pub use error::Error;
pub use program::set_program;
pub use protocol::{Config, CoreInfo, JOYPAD};
pub use wiring::Wiring;

pub use crate::core::{Core, Tick};
