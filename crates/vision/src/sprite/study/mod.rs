//! Learning a game's looks, in a few passes over some of its play.

mod backdrop;
mod bonds;
mod census;
mod control;
mod glimpses;
mod kinds;
mod palette;
mod presence;

use onlooker_frame::Frame;
use onlooker_tracks::Action;
use rayon::prelude::*;

use super::Looks;
use super::colours::Picture;
use super::displays::Display;
use crate::difference::PaddleHints;
use glimpses::Glimpses;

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

/// Play that can be shown again and again, the same each time. Its reels are studied in parallel.
pub trait Footage: Sync {
    type Error: Send;

    /// Whether it has passed through lossy video.
    fn is_lossy(&self) -> bool;

    fn reels(&self) -> usize;

    fn show(&self, reel: usize, watch: &mut dyn FnMut(Shot)) -> Result<(), Self::Error>;
}

/// Learns the palette, background and kinds of object. `hints` pick out and name Pong's.
pub fn study<F: Footage>(footage: &F, hints: Option<&PaddleHints>) -> Result<Looks, F::Error> {
    let Glimpses { stills, palette } = Glimpses::of(footage)?;
    let palette = if footage.is_lossy() { palette::learn(&stills) } else { palette };
    let mut looks = Looks { lossy: footage.is_lossy(), palette, ..Looks::default() };
    backdrop::learn(&stills, &mut looks);
    drop(stills);
    if !looks.lossy {
        looks.bonds = bonds::learn(footage, &looks)?;
    }
    let homes = kinds::learn(census::take(footage, &looks)?, &mut looks);
    if let Some(hints) = hints {
        looks.commit(hints, &homes);
    }
    collect_symbols(footage, &mut looks)?;
    Ok(looks)
}

/// What `work` finds in each reel, or the first error, in order on any number of threads.
fn each_reel<F: Footage, T: Send>(
    footage: &F,
    work: impl Fn(usize) -> Result<T, F::Error> + Sync,
) -> Result<Vec<T>, F::Error> {
    let reels = (0..footage.reels()).into_par_iter().with_max_len(1);
    reels.map(&work).collect::<Vec<_>>().into_iter().collect()
}

fn collect_symbols<F: Footage>(footage: &F, looks: &mut Looks) -> Result<(), F::Error> {
    let whole = looks.scenery().bounds();
    let blank = || -> Vec<_> {
        let areas = looks.display_areas(whole).enumerate();
        areas.filter_map(|(kind, area)| Some((kind, Display::new(area?, Vec::new())))).collect()
    };
    let mut known = blank();
    if known.is_empty() {
        return Ok(());
    }
    let found = each_reel(footage, |reel| {
        let (mut displays, mut picture) =
            (blank(), Picture::new(looks.palette.clone(), looks.lossy));
        footage.show(reel, &mut |shot| {
            picture.push(shot.frame);
            for (_, display) in displays.iter_mut().filter(|_| shot.frame.bounds() == whole) {
                display.update(&picture);
            }
        })?;
        Ok(displays)
    })?;
    for displays in found {
        for ((_, known), (_, display)) in known.iter_mut().zip(displays) {
            display.symbols.into_iter().for_each(|sprite| _ = known.number(sprite));
        }
    }
    for (kind, display) in known {
        looks.kinds[kind].sprites.extend(display.symbols.into_iter().take(KEPT_SYMBOLS));
    }
    Ok(())
}
