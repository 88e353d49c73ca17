//! Learning a game's looks, in a few passes over some of its play.

mod backdrop;
mod bonds;
mod census;
mod control;
mod kinds;
mod palette;

use onlooker_frame::Frame;
use onlooker_tracks::Action;

use super::Looks;
use super::colours::Picture;
use super::displays::Display;
use crate::difference::PaddleHints;

/// The symbols that a model keeps for each display.
const KEPT_SYMBOLS: usize = 48;

/// One frame of [`Footage`].
#[derive(Clone, Copy)]
pub struct Shot<'a> {
    pub frame: &'a Frame,
    pub action: Action,
    /// Whether it does not follow on from the frame before.
    pub cut: bool,
}

/// Play that can be shown again and again, the same each time.
pub trait Footage {
    type Error;

    /// Whether it has passed through lossy video.
    fn is_lossy(&self) -> bool;

    fn show(&self, watch: &mut dyn FnMut(Shot)) -> Result<(), Self::Error>;
}

/// Learns the palette, background and kinds of object. `hints` pick out and name Pong's.
pub fn study<F: Footage>(footage: &F, hints: Option<&PaddleHints>) -> Result<Looks, F::Error> {
    let stills = backdrop::stills(footage)?;
    let mut looks = Looks { lossy: footage.is_lossy(), ..Looks::default() };
    if looks.lossy {
        looks.palette = palette::learn(&stills);
    }
    backdrop::learn(&stills, &mut looks);
    drop(stills);
    if !looks.lossy {
        bonds::learn(footage, &mut looks)?;
    }
    kinds::learn(census::take(footage, &mut looks)?, &mut looks);
    if let Some(hints) = hints {
        looks.commit(hints);
    }
    collect_symbols(footage, &mut looks)?;
    Ok(looks)
}

fn collect_symbols<F: Footage>(footage: &F, looks: &mut Looks) -> Result<(), F::Error> {
    let whole = looks.scenery().bounds();
    let mut displays: Vec<_> =
        looks.display_areas(whole).map(|area| Some(Display::new(area?, Vec::new()))).collect();
    let mut picture = Picture::new(looks.palette.clone(), looks.lossy);
    if displays.iter().any(Option::is_some) {
        footage.show(&mut |shot| {
            picture.push(shot.frame);
            for display in displays.iter_mut().flatten().filter(|_| shot.frame.bounds() == whole) {
                display.update(&picture);
            }
        })?;
    }
    for (kind, display) in looks.kinds.iter_mut().zip(displays) {
        kind.sprites
            .extend(display.into_iter().flat_map(|display| display.symbols).take(KEPT_SYMBOLS));
    }
    Ok(())
}
