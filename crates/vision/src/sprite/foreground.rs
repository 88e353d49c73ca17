//! Background subtraction with selective updating: what stands out, as parts of one colour each.
//!
//! Whatever is too large for a sprite, or of a piece with something that is, is taken into the
//! background at once. That one rule follows scrolling, flashes, eaten scenery and new rooms.

use onlooker_scene::{Rect, differences};

use super::AppearanceModel;
use super::appearance::Scroll;
use super::colours::{ColourSet, Picture};
use super::drawing::CLEAR;
use super::parts::{Labeller, Part, Span};
use super::pieces::Pieces;

/// A region of one colour that is wider or taller is scenery: in the console's picture, and in
/// proportion in a larger one.
const LARGEST: [i32; 2] = [44, 56];
/// A colour that fills this share of a row's background is ground there, even where it is enclosed.
const GROUND_SHARE: usize = 3;
/// A picture that differs in more runs is noise. It is background at once, which bounds the work.
const MOST_SPANS: usize = 12_000;
/// The console blanks this many pixels at the left of any line on which it moves a sprite.
pub const BLANKED_COLUMNS: i32 = 8;

#[derive(Default)]
pub struct Foreground {
    pub background: Vec<u8>,
    /// The fitted background, with the pieces that are now there.
    pub learned: Vec<u8>,
    pub pieces: Pieces,
    scrolls: Vec<Scroll>,
    noise: Vec<Rect>,
    /// For each row, every colour that its background has had.
    row_colours: Vec<ColourSet>,
    /// In order of their top rows.
    pub parts: Vec<Part>,
    /// Grouped by part.
    pub spans: Vec<Span>,
    /// Kept from frame to frame, so that only changed rows are read.
    rows: Vec<Vec<Span>>,
    fresh_rows: Vec<bool>,
    labeller: Labeller,
    flood: Flood,
}

impl Foreground {
    /// Starts from a learned background, if that has the picture's size.
    pub fn reset(&mut self, picture: &Picture, model: &AppearanceModel) {
        let fits = model.bounds() == Rect::new(0, 0, picture.width as i32, picture.height as i32);
        let learned = model.background.as_ref().filter(|_| fits);
        self.background = learned.map_or(vec![CLEAR; picture.cells.len()], |l| l.cells.clone());
        self.pieces = Pieces::new(model.placed_pieces(), model.bounds().height as usize);
        self.pieces.in_sight = fits;
        self.scrolls.clone_from(&model.scrolls);
        self.noise = if fits { model.noise_fields() } else { Vec::new() };
        for piece in self.pieces.all.iter().filter(|_| fits) {
            piece.cells.iter().for_each(|&cell| self.background[cell] = piece.colour);
        }
        self.learned.clone_from(&self.background);
        let colours = |row: &[u8]| {
            if learned.is_some() { row.iter().copied().collect() } else { ColourSet::default() }
        };
        self.row_colours = self.background.chunks(picture.width).map(colours).collect();
        for piece in self.pieces.all.iter().filter(|_| fits) {
            let rows =
                &mut self.row_colours[piece.bounds.top as usize..piece.bounds.bottom() as usize];
            rows.iter_mut().for_each(|row| row.insert(piece.ground));
        }
        self.rows = vec![Vec::new(); picture.height];
        self.labeller.stale_rows = vec![true; picture.height];
    }

    /// Finds the parts. One that is `expected` stays foreground even where it touches its like.
    pub fn update(&mut self, picture: &Picture, expected: impl Fn(&Part) -> bool) {
        self.fresh_rows.clear();
        self.fresh_rows.resize(picture.height, false);
        picture.changed.iter().for_each(|&y| self.fresh_rows[y] = true);
        self.pieces.update(picture, |piece, colour| {
            for &cell in &piece.cells {
                self.background[cell] = colour;
                self.learned[cell] = colour;
            }
            self.fresh_rows[piece.bounds.top as usize..piece.bounds.bottom() as usize].fill(true);
        });
        for field in &self.noise {
            for y in field.top..field.bottom() {
                let start = y as usize * picture.width + field.left as usize;
                let cells = start..start + field.width as usize;
                self.background[cells.clone()].copy_from_slice(&picture.cells[cells]);
            }
        }
        for y in 0..picture.height {
            if self.fresh_rows[y] {
                self.scan_row(picture, y);
                self.labeller.stale_rows[y] = true;
            }
        }
        if self.rows.iter().map(Vec::len).sum::<usize>() > MOST_SPANS {
            self.background.clone_from(&picture.cells);
            self.row_colours.fill((0..=u8::MAX).collect());
            self.rows.iter_mut().for_each(Vec::clear);
            self.labeller.stale_rows.fill(true);
        }
        self.labeller.update(&self.rows, &mut self.parts, &mut self.spans);
        let mut parts = std::mem::take(&mut self.parts);
        // The large go first, since they say what the ground now is.
        parts.retain(|part| {
            let ends = [part.bounds.top, part.bounds.bottom() - 1];
            let scrolled =
                self.scrolls.iter().any(|scroll| ends.iter().any(|&y| scroll.has(y, part.colour)));
            !(scrolled || is_large(part.bounds, picture)) || self.absorb(picture, part)
        });
        parts.retain(|part| {
            let rows = part.bounds.top as usize..part.bounds.bottom() as usize;
            let scenery = self.fresh_rows[rows].contains(&true)
                && self.is_scenery(picture, part)
                && !expected(part);
            !scenery || self.absorb(picture, part)
        });
        self.parts = parts;
    }

    fn scan_row(&mut self, picture: &Picture, y: usize) {
        let (spans, shown) = (&mut self.rows[y], picture.row(y));
        spans.clear();
        differences(shown, &self.background[y * picture.width..][..picture.width], |stretch| {
            let mut start = stretch.start as i32;
            for run in shown[stretch].chunk_by(|a, b| a == b) {
                let end = start + run.len() as i32;
                spans.push(Span { row: y as i32, start, end, colour: run[0] });
                start = end;
            }
        });
    }

    fn is_scenery(&mut self, picture: &Picture, part: &Part) -> bool {
        let Part { colour, bounds, .. } = *part;
        let blanked = (bounds.left, bounds.width) == (0, BLANKED_COLUMNS)
            && part.area == bounds.area()
            && picture.palette.colours[usize::from(colour)] == [0; 3];
        // Every other test needs the colour to be in the background nearby, as a sprite's seldom is.
        let near =
            (bounds.top.max(1) - 1) as usize..picture.height.min(bounds.bottom() as usize + 1);
        if blanked || !self.row_colours[near].iter().any(|row| row.contains(colour)) {
            return blanked;
        }
        let spans = &self.spans[part.spans.clone()];
        let behind =
            |y: i32| self.background.get(y as usize * picture.width..)?.get(..picture.width);
        // A black puck on ice is no hole, however black the border of the rink.
        let is_ground = |span: &Span| {
            behind(span.row).is_some_and(|row| {
                // Narrow sums let the compiler count many pixels at once.
                let count = |colour: u8| {
                    usize::from(
                        row.iter()
                            .fold(0u16, |sum, &other| sum.wrapping_add(u16::from(other == colour))),
                    )
                };
                let own = count(colour);
                GROUND_SHARE * own >= row.len() && own > count(row[span.start as usize])
            })
        };
        let joins_background = |span: &Span| {
            let around = span.start.max(1) as usize - 1..(span.end as usize + 1).min(picture.width);
            ((span.row - 1).max(0)..(span.row + 2).min(picture.height as i32)).any(|y| {
                let pairs = picture.row(y as usize)[around.clone()]
                    .iter()
                    .zip(&behind(y).unwrap_or_default()[around.clone()]);
                pairs.into_iter().any(|pair| pair == (&colour, &colour))
            })
        };
        // A lane's dashes are lost in a flash, or in part to a hole, and would stand out ever after.
        let is_back = |span: &Span| {
            let row = &self.learned[span.row as usize * picture.width..][..picture.width];
            let has = |x: i32| row.get(x as usize) == Some(&colour);
            let shows = |x: &i32| picture.at(*x, span.row) == Some(colour);
            let start = (0..span.start).rev().take_while(shows).last().unwrap_or(span.start);
            let end = (span.end..).find(|x| !shows(x)).unwrap_or(span.end);
            (start..end).all(has) && !has(start - 1) && !has(end)
        };
        spans.iter().all(is_back)
            || (is_ground(&spans[0]) && is_ground(&spans[spans.len() - 1]))
            || (spans.iter().any(joins_background) && self.flood.is_large(picture, spans[0]))
    }

    /// Makes a part background. Always false, for `retain`.
    fn absorb(&mut self, picture: &Picture, part: &Part) -> bool {
        for span in &self.spans[part.spans.clone()] {
            let row = span.row as usize;
            self.background[row * picture.width..][span.start as usize..span.end as usize]
                .fill(span.colour);
            self.row_colours[row].insert(span.colour);
            self.rows[row].retain(|other| other != span);
            self.labeller.stale_rows[row] = true;
        }
        false
    }
}

fn is_large(bounds: Rect, picture: &Picture) -> bool {
    // A signature keeps each side in a byte.
    let limit = |side: i32| (side * picture.width as i32 / 160).clamp(side, u8::MAX.into());
    bounds.width > limit(LARGEST[0]) || bounds.height > limit(LARGEST[1])
}

/// Explores a region of one colour in the whole picture, row by row, until it proves large.
#[derive(Default)]
struct Flood {
    visited: Vec<u32>,
    visit: u32,
    pending: Vec<(i32, i32)>,
}

impl Flood {
    fn is_large(&mut self, picture: &Picture, from: Span) -> bool {
        self.visited.resize(picture.cells.len(), 0);
        self.visit = self.visit.wrapping_add(1);
        self.pending.clear();
        self.pending.push((from.start, from.row));
        let (same, mut extent) = (|x, y| picture.at(x, y) == Some(from.colour), from.bounds());
        while let Some((x, y)) = self.pending.pop() {
            let start = (0..x).rev().find(|&x| !same(x, y)).map_or(0, |x| x + 1);
            let visited = &mut self.visited[y as usize * picture.width + start as usize];
            if std::mem::replace(visited, self.visit) == self.visit {
                continue;
            }
            let end = (x..).find(|&x| !same(x, y)).unwrap_or(x);
            extent = extent.union(Rect::new(start, y, end - start, 1));
            if is_large(extent, picture) {
                return true;
            }
            for y in [y - 1, y + 1] {
                let firsts =
                    (start - 1..=end).filter(|&x| same(x, y) && (x < start || !same(x - 1, y)));
                self.pending.extend(firsts.map(|x| (x, y)));
            }
        }
        false
    }
}
