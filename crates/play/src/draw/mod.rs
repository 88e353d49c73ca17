//! Pictures of play: overlays, sprite sheets and clips, and their export.

pub mod clip;
pub mod export;
pub mod overlay;
