//! Play from a game, a file or memory; its tracks, its episodes and pictures of it.

pub mod draw;
pub mod episodes;
pub mod games;
pub mod sources;
