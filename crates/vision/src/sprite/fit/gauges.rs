//! Finding gauges: bars of one colour that keep one end, and take many lengths.

use std::collections::{BTreeMap, BTreeSet};

use onlooker_scene::{Frame, Rect};

use crate::numbers::line::{Bar, CounterModel, Reader, Reading};
use crate::sprite::AppearanceModel;
use crate::sprite::appearance::Scroll;
use crate::sprite::foreground::BLANKED_COLUMNS;

const FEWEST_LENGTHS: usize = 6;
/// The length that it must reach, and how thick it may be.
const SHORTEST: i32 = 16;
const THICKNESS: std::ops::RangeInclusive<i32> = 2..=12;
const MOST_STILLS: usize = 96;

/// Whether it grows to the left, the column of its fixed end, and its colour.
type Anchor = (bool, i32, u8);

/// The gauges. Their colours become scenery in their rows, so that a moving end is no object or piece.
pub fn fit(stills: &[Frame], model: &mut AppearanceModel) -> Vec<CounterModel> {
    let mut gauges = propose(stills, model);
    gauges.retain(|gauge| {
        let (mut picture, mut reader) = (model.picture(), Reader::new(gauge, model.bounds()));
        let is_read = |frame: &&Frame| {
            picture.push(frame);
            reader.as_mut().is_some_and(|reader| {
                reader.update(&picture);
                reader.reading != Reading::Unclear
            })
        };
        4 * stills.iter().filter(is_read).count() >= 3 * stills.len()
    });
    for CounterModel { area, bar, .. } in &gauges {
        let is_outside = |&[x, y]: &[u16; 2]| !area.overlaps(Rect::new(x.into(), y.into(), 1, 1));
        model.pieces.iter_mut().for_each(|pieces| pieces.corners.retain(is_outside));
        let colours = bar.iter().flat_map(|bar| [bar.colour, bar.empty]).collect();
        model.scrolls.push(Scroll { rows: [area.top as u16, area.bottom() as u16], colours });
    }
    gauges
}

/// The colour that usually lies beyond a run.
fn empty_of(seen: &[(usize, i32, u8)]) -> u8 {
    crate::commonest(seen.iter().map(|(.., beyond)| *beyond)).unwrap_or(0)
}

/// None of them overlap.
fn propose(stills: &[Frame], model: &AppearanceModel) -> Vec<CounterModel> {
    let (mut picture, stride) = (model.picture(), stills.len().div_ceil(MOST_STILLS) | 1);
    // For each anchor and row: the still, the length and the colour beyond, at each sighting.
    let mut runs = BTreeMap::<(Anchor, i32), Vec<(usize, i32, u8)>>::new();
    for (still, frame) in stills.iter().step_by(stride).enumerate() {
        picture.push(frame);
        for y in (0..picture.height).filter(|y| !model.scrolls.iter().any(|own| own.spans(*y))) {
            let (row, mut left) = (picture.row(y), 0);
            for run in row.chunk_by(|a, b| a == b) {
                let (right, length) = (left + run.len(), run.len() as i32);
                // A run from the picture's edge is ground, which ends wherever something stands.
                if left > BLANKED_COLUMNS as usize && right < row.len() && length > 1 {
                    for (grows_left, end, beyond) in [(false, left, right), (true, right, left - 1)]
                    {
                        let key = ((grows_left, end as i32, run[0]), y as i32);
                        runs.entry(key).or_default().push((still, length, row[beyond]));
                    }
                }
                left = right;
            }
        }
    }
    let searched = stills.len().div_ceil(stride);
    runs.retain(|_, seen| {
        // Open ground beside a wall ends wherever something stands, but not in one colour.
        let empty = empty_of(seen);
        let ends = seen.iter().filter(|(.., beyond)| *beyond == empty);
        let lengths = BTreeSet::from_iter(ends.map(|(_, length, _)| *length));
        2 * seen.len() > searched
            && lengths.len() >= FEWEST_LENGTHS
            && lengths.last() >= Some(&SHORTEST)
    });
    let (rows, mut gauges) = (Vec::from_iter(runs), Vec::<CounterModel>::new());
    for bar in rows.chunk_by(|(above, a), (below, b)| (above.0, above.1 + 1) == *below && a == b) {
        let (((grows_left, end, colour), top), seen) = &bar[0];
        let longest = seen.iter().map(|(_, length, _)| *length).max().unwrap_or(0);
        let area =
            Rect::new(end - longest * i32::from(*grows_left), *top, longest, bar.len() as i32);
        let empty = empty_of(seen);
        if THICKNESS.contains(&area.height) && gauges.iter().all(|known| !known.area.overlaps(area))
        {
            let bar = Some(Bar { colour: *colour, empty, grows_left: *grows_left });
            gauges.push(CounterModel { area, bar, ..CounterModel::default() });
        }
    }
    gauges
}
