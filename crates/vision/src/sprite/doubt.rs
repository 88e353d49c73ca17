//! What fitting warns of.

use std::fmt;

/// Something that is amiss with the play that a model was fitted to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    /// The pictures are noise, photographs or the like. Nothing was fitted.
    NoSprites,
    /// The pictures have this width and height, at which small objects are lost.
    TooCoarse(usize, usize),
    /// Nothing is seen to follow the inputs. About so many frames in all would settle it.
    NoControl(u64),
}

impl fmt::Display for Doubt {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSprites => out.write_str("the pictures do not look like a sprite game, which has flat areas of a few colours; use play of such a game, at the size that its console draws"),
            Self::TooCoarse(width, height) => write!(out, "pictures of {width}×{height} pixels are too coarse to track well: small objects and numbers are lost; use the console's own 160×210 if you have them"),
            Self::NoControl(frames) => write!(out, "no object is clearly the player; about {frames} frames of play with varied inputs would settle it"),
        }
    }
}

/// They are about the fitting and no part of the model, so all are equal.
#[derive(Debug, Clone, Default)]
pub struct Doubts(pub Vec<Doubt>);

impl PartialEq for Doubts {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
