//! The background as a weighted temporal mode: what each pixel shows when no sprite is on it.

use onlooker_frame::Frame;

use crate::sprite::AppearanceModel;
use crate::sprite::colours::{CLEAR, Picture};
use crate::sprite::drawing::Drawing;
use crate::sprite::foreground::Foreground;

/// A pixel's vote counts this much more as part of something large than of something small. So an
/// object may stand still for nine tenths of the time and yet not become background.
const LARGE_WEIGHT: u32 = 12;

pub fn fit(stills: &[Frame], model: &mut AppearanceModel) {
    let Some(first) = stills.first() else { return };
    let (mut picture, mut foreground) =
        (Picture::new(model.palette.clone(), model.lossy), Foreground::default());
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
    model.background = Some(Drawing { width: first.width(), cells });
    model.palette = picture.palette.colours;
}
