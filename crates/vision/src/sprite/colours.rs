//! Frames as the tracker's own colour numbers, which stay the same from frame to frame.

use onlooker_frame::{Frame, Pixels, Rgb, grey};

/// No colour: a sprite's clear pixels, and background that has not been seen.
pub const CLEAR: u8 = 255;

/// A set of colour numbers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ColourSet([u64; 4]);

impl ColourSet {
    pub fn insert(&mut self, colour: u8) {
        self.0[usize::from(colour / 64)] |= 1 << (colour % 64);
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
    /// The rows that the latest frame changed.
    pub changed: Vec<usize>,
    pub palette: Vec<Rgb>,
    /// Whether colours snap to the palette, as in lossy video, and never add to it.
    snaps: bool,
    /// The nearest colour for each 15-bit colour that has been asked for.
    nearest: Vec<u8>,
    source_palette: Vec<Rgb>,
    source_numbers: Vec<u8>,
    source_bytes: Vec<u8>,
}

impl Picture {
    pub fn new(palette: Vec<Rgb>, snaps: bool) -> Self {
        Self { snaps: snaps && !palette.is_empty(), palette, ..Self::default() }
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
        let same_meaning = !resized
            && self.source_bytes.len() == frame.bytes().len()
            && frame.palette().starts_with(&self.source_palette);
        if self.source_palette != frame.palette() {
            frame.palette().clone_into(&mut self.source_palette);
            self.source_numbers =
                frame.palette().iter().map(|&colour| self.number(colour)).collect();
        }
        self.source_bytes.resize(frame.bytes().len(), 0);
        self.changed.clear();
        let stride = frame.row_bytes();
        for (y, new) in frame.bytes().chunks_exact(stride).enumerate() {
            let old = &mut self.source_bytes[y * stride..][..stride];
            if same_meaning && new == old {
                continue;
            }
            old.copy_from_slice(new);
            self.changed.push(y);
            let row = y * self.width..(y + 1) * self.width;
            match frame.pixels() {
                Pixels::Indexed { .. } => {
                    for (cell, &index) in self.cells[row].iter_mut().zip(new) {
                        *cell = self.source_numbers[usize::from(index)];
                    }
                }
                Pixels::TrueColour(colours) => {
                    row.for_each(|at| self.cells[at] = self.number(colours[at]))
                }
            }
        }
        resized
    }

    fn number(&mut self, colour: Rgb) -> u8 {
        if !self.snaps {
            if let Some(number) = self.palette.iter().position(|known| *known == colour) {
                return number as u8;
            } else if self.palette.len() < usize::from(CLEAR) {
                self.palette.push(colour);
                return self.palette.len() as u8 - 1;
            }
        }
        self.nearest.resize(1 << 15, CLEAR);
        let slot =
            &mut self.nearest[colour.iter().fold(0, |key, &c| key << 5 | usize::from(c >> 3))];
        if *slot == CLEAR {
            let middle = colour.map(|channel| channel & !7 | 4);
            let nearest =
                (0..self.palette.len()).min_by_key(|&at| distance(self.palette[at], middle));
            *slot = nearest.unwrap_or(0) as u8;
        }
        *slot
    }
}
