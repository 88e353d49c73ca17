//! A tracker for any game: tracking by detection, with background subtraction as the detector.
//!
//! [`fit`] watches some play and gives the game's [`AppearanceModel`]. A [`SpriteTracker`] then
//! works frame by frame: colours, foreground, blobs, tracks, and last each object's kind and place.

mod appearance;
mod art;
mod association;
mod blobs;
mod camera;
pub(crate) mod colours;
mod displays;
mod doubt;
pub(crate) mod drawing;
mod fit;
mod foreground;
mod hud;
mod labels;
mod mask;
mod naming;
mod newcomers;
mod parts;
mod pieces;
mod rooms;
mod tracker;

pub use appearance::AppearanceModel;
pub use art::Art;
pub use doubt::Doubt;
pub use fit::{ClipFrame, Clips, fit};
pub use tracker::SpriteTracker;
