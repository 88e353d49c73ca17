//! Signs that some play is not what the tracker is made for, or too little of it.

use std::fmt;

use onlooker_scene::Frame;

use crate::sprite::AppearanceModel;

/// A game's picture changes colour at fewer than this share of its pixels. Noise does at most.
const MOST_EDGES: f64 = 0.25;
/// The console's picture is 160 pixels wide, and its smallest objects have one or two.
const NARROWEST: usize = 150;
/// A video with more pixels than any console's, and with more flat colours, is something else.
const LARGEST_GAME: usize = 512 * 384;
const MOST_FLAT_COLOURS: usize = 12;
const CHECKED_STILLS: usize = 9;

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

pub fn of_pictures(stills: &[Frame], model: &AppearanceModel) -> Option<Doubt> {
    let (first, mut picture) = (stills.first()?, model.picture());
    if model.lossy
        && first.width() * first.height() > LARGEST_GAME
        && model.palette.len() > MOST_FLAT_COLOURS
    {
        return Some(Doubt::NoSprites);
    }
    let mut is_strange = |still: &&Frame| {
        picture.push(still);
        let edges = picture.cells.windows(2).filter(|pair| pair[0] != pair[1]).count();
        // The console has 128 colours. Only lossy video, with a palette fitted to it, makes more.
        let unknown =
            if model.lossy { model.palette.is_empty() } else { still.palette().is_empty() };
        unknown || edges as f64 > MOST_EDGES * picture.cells.len() as f64
    };
    let checked = || stills.iter().step_by(stills.len().div_ceil(CHECKED_STILLS));
    if 2 * checked().filter(|still| is_strange(still)).count() > checked().count() {
        return Some(Doubt::NoSprites);
    }
    (first.width() < NARROWEST).then_some(Doubt::TooCoarse(first.width(), first.height()))
}
