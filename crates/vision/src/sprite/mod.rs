//! A tracker for any game, which learns the background and the sprites from the play itself.
//!
//! [`study`] watches some play and gives the game's [`Looks`]. A [`SpriteTracker`] then works
//! frame by frame: colours, foreground, blobs, tracks, and last each object's kind and place.

mod art;
mod blobs;
mod colours;
mod displays;
mod drawing;
mod follow;
mod foreground;
mod looks;
mod mask;
mod naming;
mod parts;
mod study;
mod tracker;

pub use art::Art;
pub use looks::Looks;
pub use study::{Footage, Shot, study};
pub use tracker::SpriteTracker;
