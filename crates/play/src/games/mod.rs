//! Games on an emulator: the pinned core and ROMs, profiles, automatic players, recording and
//! verifying.

pub mod ale;
mod find;
pub mod game;
pub mod manifest;
pub mod players;
pub mod profile;
pub mod record;
pub mod setup;
pub mod verify;
