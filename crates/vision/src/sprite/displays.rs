//! Counters and other displays: fixed areas whose content is a symbol.

use onlooker_scene::Rect;

use super::AppearanceModel;
use super::colours::Picture;
use super::drawing::{CLEAR, Drawing, Sprite};
use crate::commonest;

impl AppearanceModel {
    /// For each kind, its area within the picture if it is a display.
    pub(super) fn display_areas(&self, picture: Rect) -> impl Iterator<Item = Option<Rect>> {
        // A file may hold any numbers, and sums of these must not overflow.
        let sane = |area: &Rect| {
            [area.left, area.top, area.width, area.height].iter().all(|n| (0..1 << 16).contains(n))
        };
        self.kinds.iter().map(move |kind| {
            Some(kind.area).filter(|area| kind.display && sane(area))?.intersection(picture)
        })
    }
}

/// The colour that a display is written on, in one row of a picture.
pub fn blank(cells: &[u8], width: usize, y: i32) -> u8 {
    commonest(cells[y as usize * width..][..width].iter().copied()).unwrap_or(CLEAR)
}

/// What an area shows in its commonest ink. Other colours are passers-by or the console's bars.
pub fn read(picture: &Picture, area: Rect) -> Option<Sprite> {
    let inked = |y: i32| {
        let blank = blank(&picture.cells, picture.width, y);
        let row = &picture.row(y as usize)[area.left as usize..area.right() as usize];
        (area.left..)
            .zip(row)
            .filter(move |&(_, &colour)| colour != blank)
            .map(move |(x, &colour)| (x, y, colour))
    };
    let pixels: Vec<_> = (area.top..area.bottom()).flat_map(inked).collect();
    let ink = commonest(pixels.iter().map(|pixel| pixel.2))?;
    let pixels = || pixels.iter().filter(|pixel| pixel.2 == ink);
    let bounds = pixels().map(|&(x, y, _)| Rect::new(x, y, 1, 1)).reduce(Rect::union)?;
    let mut drawing = Drawing::from_fn(bounds, |_, _| CLEAR);
    pixels().for_each(|&(x, y, _)| {
        drawing.cells[((y - bounds.top) * bounds.width + x - bounds.left) as usize] = ink
    });
    Some(Sprite {
        offset: [(bounds.left - area.left) as i16, (bounds.top - area.top) as i16],
        drawing,
    })
}

/// Follows one display, and numbers its symbols in order of first appearance.
pub struct Display {
    pub area: Rect,
    pub symbols: Vec<Sprite>,
    /// The box and symbol that it shows.
    pub shown: Option<(Rect, u32)>,
    cells: Vec<u8>,
}

impl Display {
    /// More than a score has in one session. Past it, all new symbols share a number.
    const MOST_SYMBOLS: usize = 256;

    pub fn new(area: Rect, symbols: Vec<Sprite>) -> Self {
        Self { area, symbols, shown: None, cells: Vec::new() }
    }

    /// The number of a symbol, by shape alone, since a flash recolours a score without changing it.
    pub fn number(&mut self, sprite: Sprite) -> usize {
        let place = |(x, y, _)| (x, y);
        let alike = |known: &Sprite| {
            known.offset == sprite.offset
                && known.drawing.pixels().map(place).eq(sprite.drawing.pixels().map(place))
        };
        let symbol = self.symbols.iter().position(alike).unwrap_or(self.symbols.len());
        if symbol == self.symbols.len() && symbol < Self::MOST_SYMBOLS {
            self.symbols.push(sprite);
        }
        symbol
    }

    /// Reads it again if its pixels have changed, and says whether its symbol has.
    pub fn update(&mut self, picture: &Picture) -> bool {
        let area = self.area;
        if !picture.copy_if_changed(area, &mut self.cells) {
            return false;
        }
        let shown = read(picture, area).map(|sprite| {
            let ([x, y], [width, height]) = (sprite.offset.map(i32::from), sprite.drawing.size());
            let symbol = self.number(sprite);
            (Rect::new(area.left + x, area.top + y, width, height), symbol as u32)
        });
        std::mem::replace(&mut self.shown, shown) != shown
    }
}
