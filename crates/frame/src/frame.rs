use serde::{Deserialize, Serialize};

use crate::palette::{Rgb, index_colours};

/// The longest side of a frame, in pixels. It is checked before anything is allocated.
pub const MAX_SIDE: usize = 2048;

/// Why some pixels do not make a frame.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FrameError {
    #[error("a frame of {0}×{1} pixels is outside the limits (1 to {MAX_SIDE} pixels a side)")]
    Size(usize, usize),
    #[error("the pixels do not fit the frame's size or palette")]
    Mismatch,
}

/// A box of whole pixels. The origin is the frame's top left corner.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    pub const fn new(left: i32, top: i32, width: i32, height: i32) -> Self {
        Self { left, top, width, height }
    }

    /// The first column past the box.
    pub const fn right(self) -> i32 {
        self.left + self.width
    }

    /// The first row past the box.
    pub const fn bottom(self) -> i32 {
        self.top + self.height
    }

    pub const fn area(self) -> i32 {
        self.width * self.height
    }

    /// The smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        let (left, top) = (self.left.min(other.left), self.top.min(other.top));
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Self::new(left, top, right - left, bottom - top)
    }

    /// The pixels that are in both, if any.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (left, top) = (self.left.max(other.left), self.top.max(other.top));
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        (left < right && top < bottom).then(|| Self::new(left, top, right - left, bottom - top))
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.intersection(other).is_some()
    }

    /// The box with a margin added on every side.
    pub const fn grown(self, margin: i32) -> Self {
        let Self { left, top, width, height } = self;
        Self::new(left - margin, top - margin, width + 2 * margin, height + 2 * margin)
    }
}

/// A frame's pixels, row by row with no padding.
#[derive(Debug, Clone, Copy)]
pub enum Pixels<'a> {
    Indexed {
        palette: &'a [Rgb],
        indices: &'a [u8],
    },
    /// Only for frames of more than 256 colours.
    TrueColour(&'a [Rgb]),
}

/// One picture. Frames are equal when they look the same, whatever their palettes.
#[derive(Debug)]
pub struct Frame {
    width: usize,
    height: usize,
    /// Empty for true colour.
    palette: Vec<Rgb>,
    /// One byte a pixel, or three for true colour.
    bytes: Vec<u8>,
}

impl Frame {
    /// Refuses a size past the limits.
    pub fn check_size(width: usize, height: usize) -> Result<(), FrameError> {
        let fits = |side| (1..=MAX_SIDE).contains(&side);
        if fits(width) && fits(height) { Ok(()) } else { Err(FrameError::Size(width, height)) }
    }

    /// A frame of one colour.
    pub fn filled(width: usize, height: usize, colour: Rgb) -> Result<Self, FrameError> {
        Self::check_size(width, height)?;
        Ok(Self { width, height, palette: vec![colour], bytes: vec![0; width * height] })
    }

    /// A frame from three bytes a pixel.
    pub fn from_rgb(width: usize, height: usize, rgb: &[u8]) -> Result<Self, FrameError> {
        Self::check_size(width, height)?;
        if rgb.len() != width * height * 3 {
            return Err(FrameError::Mismatch);
        }
        let mut frame = Self { width, height, palette: Vec::new(), bytes: Vec::new() };
        frame.replace_all(rgb);
        Ok(frame)
    }

    /// A frame from a palette and one index a pixel, or with no palette from three bytes a pixel.
    pub fn from_parts(
        width: usize,
        height: usize,
        palette: Vec<Rgb>,
        bytes: Vec<u8>,
    ) -> Result<Self, FrameError> {
        Self::check_size(width, height)?;
        let frame = Self { width, height, palette, bytes };
        let sized = frame.bytes.len() == frame.row_bytes() * height && frame.palette.len() <= 256;
        if sized && frame.accepts(&frame.bytes) { Ok(frame) } else { Err(FrameError::Mismatch) }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub fn bounds(&self) -> Rect {
        Rect::new(0, 0, self.width as i32, self.height as i32)
    }

    pub fn pixels(&self) -> Pixels<'_> {
        if self.palette.is_empty() {
            Pixels::TrueColour(self.bytes.as_chunks().0)
        } else {
            Pixels::Indexed { palette: &self.palette, indices: &self.bytes }
        }
    }

    /// Empty for true colour.
    pub fn palette(&self) -> &[Rgb] {
        &self.palette
    }

    /// The stored pixels: one index each, or three bytes each for true colour.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// How many of [`Self::bytes`] make one row.
    pub fn row_bytes(&self) -> usize {
        if self.palette.is_empty() { self.width * 3 } else { self.width }
    }

    /// Whether bytes that are equal in both frames mean the same colour in the same place.
    pub fn continues(&self, earlier: &Self) -> bool {
        (self.width, self.height) == (earlier.width, earlier.height)
            && self.palette.is_empty() == earlier.palette.is_empty()
            && self.palette.starts_with(&earlier.palette)
    }

    /// The colour at a column and row. Panics outside the frame.
    pub fn colour(&self, x: usize, y: usize) -> Rgb {
        assert!(x < self.width, "column {x} is outside the frame");
        match self.pixels() {
            Pixels::Indexed { palette, indices } => palette[indices[y * self.width + x] as usize],
            Pixels::TrueColour(colours) => colours[y * self.width + x],
        }
    }

    /// Three bytes a pixel.
    pub fn to_rgb(&self) -> Vec<u8> {
        match self.pixels() {
            Pixels::Indexed { palette, indices } => {
                indices.iter().map(|&i| palette[i as usize]).collect::<Vec<_>>().into_flattened()
            }
            Pixels::TrueColour(_) => self.bytes.clone(),
        }
    }

    /// Takes on the picture `rgb`, given that the frame now shows `shown`.
    ///
    /// Only rows that differ are read, and colours keep their indices while the palette has room.
    /// Panics unless both pictures have the frame's size.
    pub fn update(&mut self, shown: &[u8], rgb: &[u8]) {
        assert!(shown.len() == rgb.len() && rgb.len() == self.width * self.height * 3);
        let rows = rgb.chunks_exact(self.width * 3).zip(shown.chunks_exact(self.width * 3));
        let indexed = !self.palette.is_empty()
            && rows.zip(self.bytes.chunks_exact_mut(self.width)).all(|((new, old), indices)| {
                new == old || index_colours(&mut self.palette, new.as_chunks().0, indices)
            });
        if !indexed {
            self.replace_all(rgb);
        }
    }

    /// Appends colours to the palette of an indexed frame.
    pub fn add_colours(&mut self, colours: &[Rgb]) -> Result<(), FrameError> {
        let room = if self.palette.is_empty() { 0 } else { 256 - self.palette.len() };
        if colours.len() > room {
            return Err(FrameError::Mismatch);
        }
        self.palette.extend_from_slice(colours);
        Ok(())
    }

    /// Writes `bytes` into each of `rows`, starting `offset` bytes into the row.
    pub fn patch(
        &mut self,
        rows: std::ops::Range<usize>,
        offset: usize,
        bytes: &[u8],
    ) -> Result<(), FrameError> {
        let row_bytes = self.row_bytes();
        let inside = rows.end <= self.height && offset.saturating_add(bytes.len()) <= row_bytes;
        if !inside || !self.accepts(bytes) {
            return Err(FrameError::Mismatch);
        }
        for row in rows {
            self.bytes[row * row_bytes + offset..][..bytes.len()].copy_from_slice(bytes);
        }
        Ok(())
    }

    fn accepts(&self, bytes: &[u8]) -> bool {
        let highest = bytes.iter().copied().max().unwrap_or(0);
        self.palette.is_empty() || usize::from(highest) < self.palette.len()
    }

    fn replace_all(&mut self, rgb: &[u8]) {
        self.palette.clear();
        self.bytes.resize(self.width * self.height, 0);
        if !index_colours(&mut self.palette, rgb.as_chunks().0, &mut self.bytes) {
            self.palette.clear();
            rgb.clone_into(&mut self.bytes);
        }
    }
}

/// One black pixel.
impl Default for Frame {
    fn default() -> Self {
        Self { width: 1, height: 1, palette: vec![[0; 3]], bytes: vec![0] }
    }
}

impl Clone for Frame {
    fn clone(&self) -> Self {
        Self { palette: self.palette.clone(), bytes: self.bytes.clone(), ..*self }
    }

    // Written out so that stages can keep a copy of the last frame without allocating.
    fn clone_from(&mut self, source: &Self) {
        (self.width, self.height) = (source.width, source.height);
        self.palette.clone_from(&source.palette);
        self.bytes.clone_from(&source.bytes);
    }
}

impl PartialEq for Frame {
    fn eq(&self, other: &Self) -> bool {
        let same_bytes = self.continues(other) && self.bytes == other.bytes;
        same_bytes || (self.bounds() == other.bounds() && self.to_rgb() == other.to_rgb())
    }
}

impl Eq for Frame {}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 64, ..Default::default() })]

        // 0 to 3 varying channels give 1 to over 256 colours, so every change of form is met.
        #[test]
        fn updates_keep_every_colour(
            pictures in prop::collection::vec((0..4usize, prop::collection::vec(any::<u8>(), 20 * 20 * 3)), 1..6),
        ) {
            let mut frame = Frame::filled(20, 20, [0; 3]).unwrap();
            let mut shown = frame.to_rgb();
            for (channels, noise) in pictures {
                let rgb: Vec<u8> = noise.iter().enumerate().map(|(i, &v)| if i % 3 < channels { v } else { 0 }).collect();
                frame.update(&shown, &rgb);
                prop_assert_eq!(&frame.to_rgb(), &rgb);
                prop_assert!(channels > 1 || !frame.palette().is_empty());
                shown = rgb;
            }
        }
    }

    #[test]
    fn sizes_and_indices_past_the_limits_are_refused() {
        assert_eq!(Frame::filled(0, 5, [0; 3]), Err(FrameError::Size(0, 5)));
        assert!(Frame::filled(5, MAX_SIDE + 1, [0; 3]).is_err());
        let mut frame = Frame::filled(4, 4, [9; 3]).unwrap();
        assert!(frame.patch(0..1, 0, &[1]).is_err());
        assert!(frame.patch(3..5, 0, &[0]).is_err());
        assert!(frame.patch(0..1, 4, &[0]).is_err());
    }
}
