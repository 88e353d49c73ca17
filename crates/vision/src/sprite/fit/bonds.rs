//! Grouping by common fate: colours are one sprite if they nearly always touch, or move as one.

use std::collections::{BTreeMap, BTreeSet};

use onlooker_scene::Rect;

use super::{Clips, each_clip};
use crate::sprite::AppearanceModel;
use crate::sprite::blobs::neighbours;
use crate::sprite::colours::ColourSet;
use crate::sprite::foreground::Foreground;

/// The share of a colour's pixels that must be in touch with another colour to bond them.
const INSEPARABLE: f64 = 0.75;
/// Moves made together, one above the other, that bond two colours.
const MOVES_TOGETHER: u32 = 12;
/// An outline has so many colours that never leave it, and such a share of it is with each of them.
const FEWEST_FILLS: usize = 3;
const FILL_SHARES: std::ops::Range<f64> = 0.05..0.5;

#[derive(Default)]
struct Pair {
    /// The pixels of the first colour's parts while they touch the second.
    touching: u64,
    together: u32,
    apart: u32,
    /// Steps that both took alike, and steps that one took while the other lay still.
    along: u32,
    past: u32,
}

/// Two parts that touch: their colours and boxes.
type Contact = ([u8; 2], [Rect; 2]);

/// What one clip shows: each pair of colours, and the pixels of each colour.
type Tally = (BTreeMap<[u8; 2], Pair>, [u64; 256]);

/// Finds the bonds and the outlines.
pub fn fit<C: Clips>(clips: &C, model: &mut AppearanceModel) -> Result<(), C::Error> {
    let (mut pairs, mut pixels): Tally = (BTreeMap::new(), [0; 256]);
    for (more_pairs, more_pixels) in each_clip(clips, |clip| tally(clips, clip, model))? {
        pixels.iter_mut().zip(more_pixels).for_each(|(sum, more)| *sum += more);
        for (colours, more) in more_pairs {
            let pair = pairs.entry(colours).or_default();
            pair.touching += more.touching;
            pair.together += more.together;
            pair.apart += more.apart;
            pair.along += more.along;
            pair.past += more.past;
        }
    }
    // A ghost in a maze always touches some pellet, but leaves each behind.
    let passes_by = |&[a, b]: &[u8; 2]| {
        let count = |part: fn(&Pair) -> u32| -> u32 {
            [[a, b], [b, a]].iter().filter_map(|colours| pairs.get(colours)).map(part).sum()
        };
        count(|pair| pair.past) > MOVES_TOGETHER + 2 * count(|pair| pair.along)
    };
    let share = |colours: [u8; 2]| {
        pairs.get(&colours).map_or(0, |pair| pair.touching) as f64
            / pixels[usize::from(colours[0])] as f64
    };
    let bonded = |(colours, pair): &(&[u8; 2], &Pair)| {
        (share(**colours) >= INSEPARABLE && !passes_by(colours))
            || (pair.together >= MOVES_TOGETHER && pair.together > 2 * pair.apart)
    };
    let bonds = pairs.iter().filter(bonded).map(|(&[a, b], _)| [a.min(b), a.max(b)]);
    model.bonds = BTreeSet::from_iter(bonds).into_iter().collect();
    let is_outline = |&colour: &u8| {
        let fills = |&other: &u8| {
            share([other, colour]) >= INSEPARABLE && FILL_SHARES.contains(&share([colour, other]))
        };
        // Pooling fringes a sprite with rare colours, which fill nothing.
        let is_common = |&other: &u8| 50 * pixels[usize::from(other)] > pixels[usize::from(colour)];
        let partners = model.bonds.iter().filter(|pair| pair.contains(&colour));
        let partners = partners.map(|[a, b]| a ^ b ^ colour).filter(is_common);
        partners.filter(fills).count() >= FEWEST_FILLS
    };
    model.outlines = (0..=u8::MAX).filter(is_outline).collect();
    Ok(())
}

fn tally<C: Clips>(clips: &C, clip: usize, model: &AppearanceModel) -> Result<Tally, C::Error> {
    let (mut picture, mut foreground) = (model.picture(), Foreground::default());
    let (mut pairs, mut pixels) = (BTreeMap::<[u8; 2], Pair>::new(), [0u64; 256]);
    let (mut before, mut now, mut touched) =
        (Vec::<Contact>::new(), Vec::new(), Vec::<ColourSet>::new());
    clips.show(clip, &mut |shot| {
        if picture.push(shot.frame) {
            foreground.reset(&picture, model);
        }
        foreground.update(&picture, |_| false);
        let parts = &foreground.parts;
        parts.iter().for_each(|part| pixels[usize::from(part.colour)] += part.area as u64);
        touched.clear();
        touched.resize(parts.len(), ColourSet::default());
        now.clear();
        neighbours(parts, 0, |a, b| {
            if parts[a].colour == parts[b].colour {
                return;
            }
            for (at, colour) in [(a, parts[b].colour), (b, parts[a].colour)] {
                if !touched[at].contains(colour) {
                    touched[at].insert(colour);
                    pairs.entry([parts[at].colour, colour]).or_default().touching +=
                        parts[at].area as u64;
                }
            }
            now.push(([parts[a].colour, parts[b].colour], [parts[a].bounds, parts[b].bounds]));
        });
        now.sort_by_key(|contact| contact.0);
        for (colours, boxes) in &now {
            let alike = before[before.partition_point(|old| old.0 < *colours)..].iter();
            compare(
                *boxes,
                alike.take_while(|old| old.0 == *colours).map(|old| old.1),
                pairs.entry(*colours).or_default(),
            );
        }
        // A flickering sprite is missing from some frames, which then say nothing.
        if !now.is_empty() {
            std::mem::swap(&mut before, &mut now);
        }
    })?;
    Ok((pairs, pixels))
}

/// Counts whether two touching parts moved as one since the nearest like contact.
fn compare(boxes: [Rect; 2], before: impl Iterator<Item = [Rect; 2]>, pair: &mut Pair) {
    let moves = |old: [Rect; 2]| {
        [0, 1].map(|part| [boxes[part].left - old[part].left, boxes[part].top - old[part].top])
    };
    let length =
        |moves: &[[i32; 2]; 2]| moves.as_flattened().iter().map(|step| step.abs()).sum::<i32>();
    let nearest = before.min_by_key(|&old| length(&moves(old)));
    let Some(old) = nearest.filter(|&old| (1..=24).contains(&length(&moves(old)))) else { return };
    let [first, second] = moves(old);
    let whole =
        [0, 1].map(|at| (boxes[at].width, boxes[at].height) == (old[at].width, old[at].height));
    // The edge of something that is being covered moves along too, but its size changes.
    pair.along += u32::from(first == second && whole == [true; 2]);
    pair.past += u32::from((first == [0; 2] || second == [0; 2]) && whole == [true; 2]);
    // The console gives a sprite one colour a line, so colours side by side are seldom one sprite.
    let stacked = boxes[0].bottom() <= boxes[1].top;
    if first != second {
        pair.apart += 1;
    } else if stacked {
        pair.together += 1;
    }
}
