//! Colour quantisation: frames as the tracker's own colour numbers, the same in every frame.

use std::ops::Range;

use onlooker_scene::{Frame, Pixels, Rect, Rgb, grey};

use super::drawing::{CLEAR, Drawing};

/// A set of colour numbers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ColourSet([u64; 4]);

impl ColourSet {
    pub fn insert(&mut self, colour: u8) {
        self.0[usize::from(colour / 64)] |= 1 << (colour % 64);
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|bits| bits.count_ones()).sum()
    }

    pub fn contains(&self, colour: u8) -> bool {
        self.0[usize::from(colour / 64)] >> (colour % 64) & 1 == 1
    }
}

impl FromIterator<u8> for ColourSet {
    fn from_iter<I: IntoIterator<Item = u8>>(colours: I) -> Self {
        let mut set = Self::default();
        colours.into_iter().for_each(|colour| set.insert(colour));
        set
    }
}

/// How unlike two colours are. Video keeps brightness far better than hue, so that counts most.
pub fn distance(a: Rgb, b: Rgb) -> i32 {
    let split = |colour: Rgb| {
        let level = i32::from(grey(colour));
        [3 * level, i32::from(colour[0]) - level, i32::from(colour[2]) - level]
    };
    split(a).iter().zip(split(b)).map(|(a, b)| (a - b).pow(2)).sum()
}

/// The latest frame in colour numbers.
#[derive(Default)]
pub struct Picture {
    pub width: usize,
    pub height: usize,
    pub cells: Vec<u8>,
    /// The rows that the latest frame changed, from the top down.
    pub changed: Vec<usize>,
    pub palette: Palette,
    previous: Frame,
    /// The number of each colour in the frame's own palette.
    numbers: Vec<u8>,
}

impl Picture {
    /// Of each pair in `blends`, the first colour is taken for the second.
    pub fn new(palette: Vec<Rgb>, snaps: bool, blends: &[[u8; 2]]) -> Self {
        let snaps = snaps && !palette.is_empty();
        Self {
            palette: Palette {
                colours: palette,
                snaps,
                nearest: Vec::new(),
                blends: blends.to_vec(),
            },
            ..Self::default()
        }
    }

    /// A drawing's cells, with no palette.
    pub fn of(drawing: &Drawing) -> Self {
        let (width, height) = (drawing.width, drawing.size()[1] as usize);
        Self { width, height, cells: drawing.cells.clone(), ..Self::default() }
    }

    /// Makes `copy` the cells of an area, and says whether the latest frame made it differ.
    pub fn copy_if_changed(&self, area: Rect, copy: &mut Vec<u8>) -> bool {
        let rows = || {
            (area.top..area.bottom())
                .map(|y| &self.row(y as usize)[area.left as usize..area.right() as usize])
        };
        let first = self.changed.partition_point(|&y| (y as i32) < area.top);
        let touched = self.changed.get(first).is_some_and(|&y| (y as i32) < area.bottom());
        if !copy.is_empty() && (!touched || rows().eq(copy.chunks(area.width as usize))) {
            return false;
        }
        copy.clear();
        rows().for_each(|row| copy.extend(row));
        true
    }

    pub fn row(&self, y: usize) -> &[u8] {
        &self.cells[y * self.width..][..self.width]
    }

    pub fn at(&self, x: i32, y: i32) -> Option<u8> {
        let inside = (x as usize) < self.width && (y as usize) < self.height;
        inside.then(|| self.cells[y as usize * self.width + x as usize])
    }

    /// Takes the next frame, and says whether its size is new.
    pub fn push(&mut self, frame: &Frame) -> bool {
        let resized = (self.width, self.height) != (frame.width(), frame.height());
        if resized {
            (self.width, self.height) = (frame.width(), frame.height());
            self.cells = vec![CLEAR; self.width * self.height];
        }
        if resized || self.previous.palette() != frame.palette() {
            self.numbers =
                frame.palette().iter().map(|&colour| self.palette.number(colour)).collect();
        }
        self.changed.clear();
        let Self { width, cells, changed, palette, previous, numbers, .. } = self;
        let mut take = |y: usize, bytes: Range<usize>| {
            if changed.last() != Some(&y) {
                changed.push(y);
            }
            let row = y * *width;
            match frame.pixels() {
                Pixels::Indexed { indices, .. } => {
                    for (cell, &index) in
                        cells[row..][bytes.clone()].iter_mut().zip(&indices[row..][bytes])
                    {
                        *cell = numbers[usize::from(index)];
                    }
                }
                Pixels::TrueColour(colours) => (row + bytes.start / 3..row + bytes.end.div_ceil(3))
                    .for_each(|at| cells[at] = palette.number(colours[at])),
            }
        };
        if !previous.catch_up(frame, |y, bytes, _| take(y, bytes)) || resized {
            (0..frame.height()).for_each(|y| take(y, 0..frame.row_bytes()));
        }
        resized
    }
}

/// The colours behind the numbers.
#[derive(Default)]
pub struct Palette {
    pub colours: Vec<Rgb>,
    /// Whether colours snap to those it has, as in lossy video, and never add to them.
    snaps: bool,
    /// The nearest colour for each 15-bit colour that has been asked for.
    nearest: Vec<u8>,
    blends: Vec<[u8; 2]>,
}

impl Palette {
    fn number(&mut self, colour: Rgb) -> u8 {
        if !self.snaps {
            if let Some(number) = self.colours.iter().position(|known| *known == colour) {
                let blend = self.blends.iter().find(|blend| {
                    usize::from(blend[0]) == number && usize::from(blend[1]) < self.colours.len()
                });
                return blend.map_or(number as u8, |blend| blend[1]);
            } else if self.colours.len() < usize::from(CLEAR) {
                self.colours.push(colour);
                return self.colours.len() as u8 - 1;
            }
        }
        self.nearest.resize(1 << 15, CLEAR);
        let slot =
            &mut self.nearest[colour.iter().fold(0, |key, &c| key << 5 | usize::from(c >> 3))];
        if *slot == CLEAR {
            let middle = colour.map(|channel| channel & !7 | 4);
            let nearest =
                (0..self.colours.len()).min_by_key(|&at| distance(self.colours[at], middle));
            *slot = nearest.unwrap_or(0) as u8;
        }
        *slot
    }
}
