//! A tracker for any game: tracking by detection, with background subtraction as the detector.
//!
//! [`fit`] watches some play and gives the game's [`AppearanceModel`]. A [`SpriteTracker`] then
//! works frame by frame: colours, foreground, blobs, tracks, and last each object's kind and place.

pub(crate) mod appearance;
mod art;
mod association;
mod blobs;
pub(crate) mod colours;
mod displays;
mod drawing;
mod fit;
mod foreground;
mod hud;
mod labels;
mod mask;
mod naming;
mod parts;
mod pieces;
mod rooms;
mod tracker;

pub use appearance::AppearanceModel;
pub use art::Art;
pub use fit::{ClipFrame, Clips, Doubt, fit};
pub use tracker::SpriteTracker;
