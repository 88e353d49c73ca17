//! Text detection: the places where a counter may be.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use onlooker_scene::{Frame, Rect};

use crate::numbers::glyph::{Glyph, TALLEST, WIDEST};
use crate::numbers::line::{CounterModel, Scanner};
use crate::sprite::AppearanceModel;
use crate::sprite::colours::{ColourSet, Picture};
use crate::union_find::UnionFind;

/// Bounds on the work: the stills searched for text, and the counters that are followed.
const MOST_STILLS: usize = 48;
const MOST_CANDIDATES: usize = 16;
const MOST_RUNS: usize = 6000;
const SMALLEST_ICON: i32 = 3;

/// The small connected shapes of a picture, whatever their colours, on any plain paper.
fn shapes(picture: &Picture) -> Vec<(Rect, Glyph)> {
    let mut runs: Vec<Rect> = Vec::new();
    let mut above = ColourSet::default();
    for y in 0..picture.height {
        let all = || picture.row(y).chunk_by(|a, b| a == b);
        let wide: ColourSet =
            all().filter(|run| run.len() > WIDEST as usize).map(|run| run[0]).collect();
        // A box that the digits fill is still paper, as it was in the rows above them.
        let paper: ColourSet =
            all().map(|run| run[0]).filter(|&c| wide.contains(c) || above.contains(c)).collect();
        let mut left = 0;
        for run in all() {
            let bounds = Rect::new(left, y as i32, run.len() as i32, 1);
            left += bounds.width;
            match runs.last_mut() {
                _ if paper.contains(run[0]) => {}
                Some(last) if (last.top, last.right()) == (bounds.top, bounds.left) => {
                    *last = last.union(bounds)
                }
                _ => runs.push(bounds),
            }
        }
        let is_plain = all().count() < 8;
        above = if is_plain { wide } else { paper };
    }
    runs.truncate(MOST_RUNS);
    let (mut sets, mut found) = (UnionFind::default(), Vec::new());
    sets.reset(runs.len());
    // First as they touch, and then across one empty row, for digits that are drawn in stripes.
    for reach in [1, 2] {
        for (at, run) in runs.iter().enumerate() {
            let first = runs
                .partition_point(|other| (other.top, other.right()) < (run.top + reach, run.left));
            let touches = |&other: &usize| {
                runs[other].top == run.top + reach && runs[other].left <= run.right()
            };
            (first..runs.len()).take_while(touches).for_each(|other| _ = sets.unite(at, other));
        }
        let mut groups = BTreeMap::<usize, Vec<Rect>>::new();
        runs.iter()
            .enumerate()
            .for_each(|(at, run)| groups.entry(sets.root(at)).or_default().push(*run));
        for group in groups.values() {
            let bounds = group.iter().copied().fold(group[0], Rect::union);
            if bounds.width <= WIDEST && (SMALLEST_ICON..=TALLEST).contains(&bounds.height) {
                let glyph = Glyph::from_fn(bounds.width, bounds.height, |x, y| {
                    group
                        .iter()
                        .any(|run| run.overlaps(Rect::new(bounds.left + x, bounds.top + y, 1, 1)))
                });
                found.push((bounds, glyph));
            }
        }
    }
    found.sort_by_key(|(bounds, _)| (bounds.top, bounds.height, bounds.left, bounds.width));
    found.dedup();
    found
}

/// The places where digits, or like icons side by side, keep turning up.
pub fn propose(
    stills: &[Frame],
    opening: Option<&Frame>,
    model: &AppearanceModel,
) -> Vec<CounterModel> {
    let (mut picture, mut scanner) = (model.picture(), Scanner::default());
    // For each icon or none, top row and height: the box and shape of each sighting.
    let mut lines = BTreeMap::<(Option<Glyph>, i32, i32), Vec<(Rect, Glyph)>>::new();
    let stride = stills.len().div_ceil(MOST_STILLS) | 1;
    let searched: Vec<_> = stills.iter().step_by(stride).chain(opening).collect();
    for frame in &searched {
        picture.push(frame);
        let shapes = shapes(&picture);
        for (at, &(bounds, glyph)) in shapes.iter().enumerate() {
            if scanner.digit(glyph).is_some() {
                // Some games draw every other digit one row lower.
                let near = |&top: &i32| lines.contains_key(&(None, top, bounds.height));
                let top =
                    [bounds.top - 1, bounds.top + 1].into_iter().find(near).unwrap_or(bounds.top);
                lines.entry((None, top, bounds.height)).or_default().push((bounds, glyph));
            }
            let twin = shapes.get(at + 1).filter(|(next, like)| {
                *like == glyph && next.top == bounds.top && next.left - bounds.right() <= WIDEST
            });
            let pair = twin.map(|(next, _)| (bounds.union(*next), glyph));
            if let Some((area, icon)) = pair.or_else(|| Some((bounds, glyph.half()?))) {
                lines.entry((Some(icon), area.top, area.height)).or_default().push((area, icon));
            }
        }
    }
    let mut proposals = Vec::new();
    for ((icon, ..), mut sightings) in lines {
        let widest = sightings.iter().map(|(area, _)| area.width).max().unwrap_or(0);
        let gap = match icon {
            Some(icon) => {
                sightings.iter().map(|(area, _)| area.width - 2 * icon.width).min().unwrap_or(0)
            }
            None => (widest + 1).max(6),
        };
        sightings.sort_by_key(|(area, _)| area.left);
        let mut groups: Vec<(Rect, Vec<(Rect, Glyph)>)> = Vec::new();
        for sighting in sightings {
            match groups.last_mut().filter(|(area, _)| sighting.0.left - area.right() <= gap) {
                Some((area, members)) => {
                    *area = area.union(sighting.0);
                    members.push(sighting);
                }
                None => groups.push((sighting.0, vec![sighting])),
            }
        }
        for (area, members) in groups {
            // What moves along its rows is seldom in one place twice.
            let mut places = BTreeMap::<i32, usize>::new();
            members.iter().for_each(|(area, _)| *places.entry(area.right()).or_default() += 1);
            let votes = places.values().copied().max().unwrap_or(0);
            // Nor is a bare bar of any use, or one shape that is always there.
            let plain = icon.is_none()
                && members
                    .iter()
                    .all(|(_, glyph)| *glyph == members[0].1 && scanner.digit(*glyph) != Some(0));
            let is_bar = |glyph: Glyph| glyph.area() == glyph.width * glyph.height;
            let fixed = plain && (4 * votes > 3 * searched.len() || is_bar(members[0].1));
            if !fixed && places.len() <= 2 * votes + 2 && area.width <= 7 * (gap + 3).max(WIDEST) {
                let icon = icon.map(|icon| icon.to_string());
                proposals.push((
                    votes,
                    CounterModel { area, gap: gap as u8, icon, ..Default::default() },
                ));
            }
        }
    }
    // Displays lie above and below the play, so of equals the outermost come first.
    let inset = |area: Rect| area.top.min(picture.height as i32 - area.bottom());
    proposals.sort_by_key(|(votes, counter)| (Reverse((*votes).min(4)), inset(counter.area)));
    let (icons, numbers): (Vec<_>, Vec<_>) =
        proposals.into_iter().map(|(_, c)| c).partition(|c| c.icon.is_some());
    numbers
        .into_iter()
        .take(MOST_CANDIDATES)
        .chain(icons.into_iter().take(MOST_CANDIDATES))
        .collect()
}
