//! The background as a weighted temporal mode: what each pixel shows when no sprite is on it.

use std::ops::Range;

use onlooker_scene::{Frame, Rect, differences};

use super::regions::regions;
use crate::sprite::AppearanceModel;
use crate::sprite::colours::ColourSet;
use crate::sprite::drawing::{CLEAR, Drawing};
use crate::sprite::foreground::{BLANKED_COLUMNS, Foreground};

/// A pixel's vote counts this much more as part of something large than of something small. So an
/// object may stand still for nine tenths of the time and yet not become background.
const LARGE_WEIGHT: u32 = 12;
/// Noise shows small things of so many colours in each pixel, and covers more pixels than any sprite.
const NOISE_COLOURS: usize = 6;
const NOISE_AREA: usize = 1024;

/// Gives, for each row, the colours that made large regions there.
pub fn fit(stills: &[Frame], model: &mut AppearanceModel) -> Vec<ColourSet> {
    let Some(first) = stills.first() else { return Vec::new() };
    let (mut picture, mut foreground) = (model.picture(), Foreground::default());
    // For each still: what it shows, and the same with all that is small left clear.
    let mut views: Vec<[Vec<u8>; 2]> = Vec::new();
    for still in stills {
        picture.push(still);
        picture.changed = (0..picture.height).collect();
        foreground.reset(&picture, &AppearanceModel::default());
        foreground.update(&picture, |_| false);
        views.push([picture.cells.clone(), std::mem::take(&mut foreground.background)]);
    }
    let (width, usual) = (picture.width, &views[0][1]);
    let mut large = vec![ColourSet::default(); picture.height];
    // The black of the blanked columns would make scenery of a car's tyres.
    let mut note = |own: &[u8], cells: Range<usize>| {
        let shown = cells.filter(|&at| own[at] != CLEAR && at % width >= BLANKED_COLUMNS as usize);
        shown.for_each(|at| large[at / width].insert(own[at]));
    };
    note(usual, 0..usual.len());
    views.iter().for_each(|[_, own]| differences(own, usual, |stretch| note(own, stretch)));
    model.background = Some(Drawing { width: first.width(), cells: mode(&views) });
    model.noise = noise(&views, width);
    model.palette = picture.palette.colours;
    large
}

/// The boxes of the dynamic background, where specks come and go in a quarter of the stills.
fn noise(views: &[[Vec<u8>; 2]], width: usize) -> Vec<Rect> {
    let mut specks = vec![(0, ColourSet::default()); views[0][0].len()];
    for [shown, large] in views {
        differences(shown, large, |stretch| {
            for at in stretch {
                specks[at].0 += 1;
                specks[at].1.insert(shown[at]);
            }
        });
    }
    let is_noise = |(count, colours): (usize, ColourSet)| {
        let colours = (0..=u8::MAX).filter(|colour| colours.contains(*colour));
        u8::from(4 * count >= views.len() && colours.count() >= NOISE_COLOURS)
    };
    let (all, _) = regions(&Drawing { width, cells: specks.into_iter().map(is_noise).collect() });
    let fields = all.iter().filter(|own| own.colour == 1 && own.cells.len() >= NOISE_AREA);
    fields.map(|field| field.bounds).collect()
}

fn mode(views: &[[Vec<u8>; 2]]) -> Vec<u8> {
    let usual = &views[0][0];
    let mut dissent = vec![0; usual.len()];
    for [shown, _] in views {
        differences(shown, usual, |stretch| dissent[stretch].iter_mut().for_each(|it| *it += 1));
    }
    // So few that differ cannot outvote the rest, whatever their weight.
    let is_settled = |at: usize| dissent[at] * (LARGE_WEIGHT + 1) < views.len() as u32;
    (0..usual.len()).map(|at| if is_settled(at) { usual[at] } else { vote(views, at) }).collect()
}

fn vote(views: &[[Vec<u8>; 2]], at: usize) -> u8 {
    let (mut votes, mut best) = ([0u32; 256], (0, CLEAR));
    for [shown, large] in views {
        let tally = &mut votes[usize::from(shown[at])];
        *tally += if large[at] == CLEAR { 1 } else { LARGE_WEIGHT };
        best = best.max((*tally, shown[at]));
    }
    best.1
}

/// Takes out of the background any sprite that stood still for so long that it got in.
pub fn erase_sprites(model: &mut AppearanceModel) {
    /// A smaller or plainer sprite could be any bit of scenery.
    const SMALLEST: usize = 24;
    const COMPARED_SPRITES: usize = 4;
    let whole = model.bounds();
    let Some(Drawing { width, cells }) = &mut model.background else { return };
    let cell = |x: i32, y: i32| y as usize * *width + x as usize;
    for kind in model.kinds.iter().filter(|kind| !kind.display) {
        for drawing in kind.sprites.iter().take(COMPARED_SPRITES).map(|sprite| &sprite.drawing) {
            let (pixels, [wide, high]): (Vec<_>, _) = (drawing.pixels().collect(), drawing.size());
            let area =
                kind.area.grown(4).intersection(Rect { left: 1, ..whole }).unwrap_or_default();
            if pixels.len() < SMALLEST || pixels.len() == drawing.cells.len() {
                continue;
            }
            for top in area.top..=area.bottom() - high {
                for left in area.left..area.right() - wide {
                    let beside = |cells: &[u8], y: i32| cells[cell(left - 1, top + y)];
                    if pixels.iter().all(|&(x, y, colour)| cells[cell(left + x, top + y)] == colour)
                        && pixels.iter().all(|&(_, y, colour)| {
                            beside(cells, y) != colour
                                && cells[cell(left + wide, top + y)] != colour
                        })
                    {
                        pixels.iter().for_each(|&(x, y, _)| {
                            cells[cell(left + x, top + y)] = beside(cells, y)
                        });
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn sparing_the_settled_pixels_gives_the_plain_vote() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let mut view = |still: u32| {
            // Each pixel strays at a rate of its own, and mostly as part of something large.
            let strays = Vec::from_iter((0..400).map(|at| random.random_ratio(at, 2000)));
            let shown = Vec::from_iter(strays.iter().map(|is| u8::from(*is)));
            let large =
                |colour: &u8| if *colour == 0 || still.is_multiple_of(9) { CLEAR } else { *colour };
            [shown.clone(), shown.iter().map(large).collect()]
        };
        let views = Vec::from_iter((0..60).map(&mut view));
        let plain = Vec::from_iter((0..400).map(|at| vote(&views, at)));
        assert!(plain.contains(&0) && plain.contains(&1));
        assert_eq!(mode(&views), plain);
    }
}
