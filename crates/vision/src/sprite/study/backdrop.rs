//! The background: what each pixel shows when no sprite is on it.

use onlooker_frame::Frame;

use super::Footage;
use crate::sprite::Looks;
use crate::sprite::colours::{CLEAR, Picture};
use crate::sprite::drawing::Drawing;
use crate::sprite::foreground::Foreground;

/// The most frames kept, and the most memory that they take.
const MOST_STILLS: usize = 96;
const MOST_BYTES: usize = 48 << 20;
/// A pixel's vote counts this much more as part of something large than of something small. So an
/// object may stand still for nine tenths of the time and yet not become background.
const LARGE_WEIGHT: u32 = 12;

/// Frames from all over the footage, evenly spaced, of its commonest size.
pub fn stills<F: Footage>(footage: &F) -> Result<Vec<Frame>, F::Error> {
    let (mut stills, mut spacing, mut wait) = (Vec::<Frame>::new(), 1, 0);
    footage.show(&mut |shot| {
        if wait > 0 {
            wait -= 1;
            return;
        }
        stills.push(shot.frame.clone());
        if stills.len() > MOST_STILLS || stills.len() * shot.frame.bytes().len() > MOST_BYTES {
            stills = std::mem::take(&mut stills).into_iter().step_by(2).collect();
            spacing *= 2;
        }
        // One odd step in two, or the stills would never show what is drawn on alternate frames.
        wait = spacing - 1 + stills.len() / 2 % 2;
    })?;
    let sizes: Vec<_> = stills.iter().map(Frame::bounds).collect();
    let commonest =
        sizes.iter().max_by_key(|&size| sizes.iter().filter(|&other| other == size).count());
    stills.retain(|still| Some(&still.bounds()) == commonest);
    Ok(stills)
}

pub fn learn(stills: &[Frame], looks: &mut Looks) {
    let Some(first) = stills.first() else { return };
    let (mut picture, mut foreground) =
        (Picture::new(looks.palette.clone(), looks.lossy), Foreground::default());
    // For each still: what it shows, and the same with all that is small left clear.
    let mut views: Vec<[Vec<u8>; 2]> = Vec::new();
    for still in stills {
        picture.push(still);
        picture.changed = (0..picture.height).collect();
        foreground.reset(&picture, None);
        foreground.update(&picture, |_| false);
        views.push([picture.cells.clone(), std::mem::take(&mut foreground.background)]);
    }
    let mut cells = Vec::with_capacity(picture.cells.len());
    let mut votes = [0u32; 256];
    for (row, shown) in views[0][0].chunks(picture.width).enumerate() {
        let row = row * picture.width..(row + 1) * picture.width;
        if views.iter().all(|[other, _]| other[row.clone()] == *shown) {
            cells.extend(shown);
            continue;
        }
        for at in row {
            let mut best = (0, CLEAR);
            for [shown, large] in &views {
                let tally = &mut votes[usize::from(shown[at])];
                *tally += if large[at] == CLEAR { 1 } else { LARGE_WEIGHT };
                best = best.max((*tally, shown[at]));
            }
            views.iter().for_each(|[shown, _]| votes[usize::from(shown[at])] = 0);
            cells.push(best.1);
        }
    }
    looks.background = Some(Drawing { width: first.width(), cells });
    looks.palette = picture.palette.colours;
}
