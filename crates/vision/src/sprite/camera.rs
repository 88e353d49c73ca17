//! The camera: global motion estimation, by block matching over the rows that scroll.

use onlooker_scene::differences;

use super::AppearanceModel;
use super::appearance::Scroll;
use super::colours::{ColourSet, Picture};

/// Rows that scroll are the world's if they are one part in so many of the picture. Fewer are
/// waves or a belt.
const WORLD_PARTS: i32 = 4;
/// The longest shift that is tried in a sixtieth of a second.
pub const FASTEST: i32 = 8;
/// A shift is chosen on so many of the changed pixels, and must explain this share of them.
const PROBES: usize = 48;
const EXPLAINED: f64 = 0.7;

/// The shift along one axis that explains the most of some `changed` pixels, if it explains enough.
/// Of equals, as a repeating pattern has, it is the nearest to the `expected` one.
pub fn best_shift(
    picture: &Picture,
    before: &[u8],
    changed: &[[i32; 2]],
    fastest: i32,
    expected: [i32; 2],
) -> Option<[i32; 2]> {
    let probes = || changed.iter().step_by(changed.len().div_ceil(PROBES).max(1));
    let shifts = (1..=fastest).flat_map(|step| [[step, 0], [-step, 0], [0, step], [0, -step]]);
    let fit = |shift: [i32; 2]| {
        let surprise = (shift[0] - expected[0]).abs() + (shift[1] - expected[1]).abs();
        let explained = probes().filter(|pixel| has_moved(picture, before, **pixel, shift));
        (explained.count(), -surprise, shift)
    };
    let (explained, _, shift) = shifts.map(fit).max()?;
    (explained > 0 && explained as f64 >= EXPLAINED * probes().count() as f64).then_some(shift)
}

/// Whether a pixel shows what lay a `shift` back in the frame `before`.
pub fn has_moved(picture: &Picture, before: &[u8], [x, y]: [i32; 2], [dx, dy]: [i32; 2]) -> bool {
    let (from_x, from_y) = (x - dx, y - dy);
    picture.at(from_x, from_y).is_some()
        && picture.at(x, y) == Some(before[from_y as usize * picture.width + from_x as usize])
}

#[derive(Default)]
pub struct Camera {
    /// The world's place at the picture's top left corner.
    pub place: [i32; 2],
    /// For each row, the colours of the world's scenery. Empty in a game that does not scroll.
    scenery: Vec<ColourSet>,
    fastest: i32,
    shift: [i32; 2],
    before: Vec<u8>,
    changed: Vec<[i32; 2]>,
}

impl Camera {
    pub fn new(model: &AppearanceModel) -> Self {
        let colours = |row: i32| {
            let has = |colour: &u8| model.scrolls.iter().any(|own: &Scroll| own.has(row, *colour));
            ColourSet::from_iter(
                model.scrolls.iter().flat_map(|own| own.colours.clone()).filter(has),
            )
        };
        let mut scenery = Vec::from_iter((0..model.bounds().height).map(colours));
        let scrolling = scenery.iter().filter(|row| row.count() > 0).count() as i32;
        if WORLD_PARTS * scrolling < model.bounds().height {
            scenery.clear();
        }
        let fastest = FASTEST * (i32::from(model.pace.0) / 2 + 1);
        Self { scenery, fastest, ..Self::default() }
    }

    pub fn update(&mut self, picture: &Picture) {
        if self.scenery.len() != picture.height {
            return;
        }
        self.changed.clear();
        for &y in picture.changed.iter().filter(|_| self.before.len() == picture.cells.len()) {
            let (now, then) = (picture.row(y), &self.before[y * picture.width..][..picture.width]);
            let is_scenery =
                |x: &usize| self.scenery[y].contains(now[*x]) && self.scenery[y].contains(then[*x]);
            differences(now, then, |stretch| {
                self.changed.extend(stretch.filter(is_scenery).map(|x| [x as i32, y as i32]));
            });
        }
        let found = best_shift(picture, &self.before, &self.changed, self.fastest, self.shift);
        if let Some(shift) = found.filter(|_| self.changed.len() >= PROBES) {
            (self.shift, self.place) = (shift, [0, 1].map(|axis| self.place[axis] - shift[axis]));
        }
        self.before.clone_from(&picture.cells);
    }
}
