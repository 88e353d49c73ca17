//! Signs that some play is not what the tracker is made for, or too little of it.

use onlooker_scene::Frame;

use crate::sprite::{AppearanceModel, Doubt};

/// A game's picture changes colour at fewer than this share of its pixels. Noise does at most.
const MOST_EDGES: f64 = 0.25;
/// The console's picture is 160 pixels wide, and its smallest objects have one or two.
const NARROWEST: usize = 150;
/// A video with more pixels than any console's, and with more flat colours, is something else.
const LARGEST_GAME: usize = 512 * 384;
const MOST_FLAT_COLOURS: usize = 12;
const CHECKED_STILLS: usize = 9;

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
