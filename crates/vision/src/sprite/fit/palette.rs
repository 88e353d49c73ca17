//! Popularity quantisation over flat areas: the few true colours behind the many of lossy video.

use std::collections::BTreeMap;

use onlooker_scene::{Frame, Rgb};

use crate::sprite::colours::distance;

/// A pixel this close to its neighbours is inside something, and not on a blurred edge.
const FLAT: i32 = 30 * 30;
/// Colours this close are one.
const SAME: i32 = 70 * 70;
const MOST_COLOURS: usize = 32;
/// A bound on the work. It is more than the stills of a console's picture hold.
const MOST_PIXELS: usize = 4 << 20;

pub fn fit(stills: &[Frame]) -> Vec<Rgb> {
    let pixels: usize = stills.iter().map(|still| still.width() * still.height()).sum();
    let stills = Vec::from_iter(stills.iter().step_by(pixels.div_ceil(MOST_PIXELS).max(1)));
    // For each coarse colour, its pixels and their sum.
    let mut bins = BTreeMap::<Rgb, (u64, [u64; 3])>::new();
    for still in &stills {
        let rgb = still.to_rgb();
        let rows: Vec<&[Rgb]> = rgb.as_chunks().0.chunks(still.width()).collect();
        for rows in rows.windows(3) {
            for x in 1..still.width() - 1 {
                let colour = rows[1][x];
                let around = [rows[1][x - 1], rows[1][x + 1], rows[0][x], rows[2][x]];
                if around.iter().all(|&other| other == colour || distance(other, colour) <= FLAT) {
                    let (count, sum) = bins.entry(colour.map(|channel| channel >> 4)).or_default();
                    *count += 1;
                    *sum = std::array::from_fn(|channel| sum[channel] + u64::from(colour[channel]));
                }
            }
        }
    }
    let mut bins: Vec<_> =
        bins.into_values().filter(|(count, _)| *count >= stills.len() as u64).collect();
    bins.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
    let mut palette: Vec<Rgb> = Vec::new();
    for colour in bins.into_iter().map(|(count, sum)| sum.map(|total| (total / count) as u8)) {
        if palette.len() < MOST_COLOURS
            && palette.iter().all(|&known| distance(known, colour) > SAME)
        {
            palette.push(colour);
        }
    }
    palette
}
