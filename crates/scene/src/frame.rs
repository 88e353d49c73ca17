use std::ops::Range;

use crate::palette::{Rgb, index_colours};
use crate::stamp::{self, Stamp};
use crate::{MAX_SIDE, Rect, differences};

/// Why some pixels do not make a frame.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FrameError {
    #[error("a frame of {0}×{1} pixels is outside the limits (1 to {MAX_SIDE} pixels a side)")]
    Size(usize, usize),
    #[error("the pixels do not fit the frame's size or palette")]
    Mismatch,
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
    /// One for each row.
    stamps: Vec<Stamp>,
}

impl Frame {
    fn new(width: usize, height: usize, palette: Vec<Rgb>, bytes: Vec<u8>) -> Self {
        Self { width, height, palette, bytes, stamps: vec![Stamp::fresh(); height] }
    }

    /// Refuses a size past the limits.
    pub fn check_size(width: usize, height: usize) -> Result<(), FrameError> {
        let fits = |side| (1..=MAX_SIDE).contains(&side);
        if fits(width) && fits(height) { Ok(()) } else { Err(FrameError::Size(width, height)) }
    }

    /// A frame of one colour.
    pub fn filled(width: usize, height: usize, colour: Rgb) -> Result<Self, FrameError> {
        Self::check_size(width, height)?;
        Ok(Self::new(width, height, vec![colour], vec![0; width * height]))
    }

    /// A frame from three bytes a pixel.
    pub fn from_rgb(width: usize, height: usize, rgb: &[u8]) -> Result<Self, FrameError> {
        Self::check_size(width, height)?;
        if rgb.len() != width * height * 3 {
            return Err(FrameError::Mismatch);
        }
        let mut frame = Self::new(width, height, Vec::new(), Vec::new());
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
        let frame = Self::new(width, height, palette, bytes);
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
        let stored = self.bytes.chunks_exact_mut(self.width).zip(&mut self.stamps);
        let mut changed = rows.zip(stored).filter(|((new, old), _)| new != old);
        let indexed = !self.palette.is_empty()
            && changed.all(|((new, _), (indices, stamp))| {
                *stamp = Stamp::fresh();
                index_colours(&mut self.palette, new.as_chunks().0, indices)
            });
        if !indexed {
            self.replace_all(rgb);
        }
    }

    /// Becomes a copy of `newer`, and tells `changed` each row and stretch of bytes that differed,
    /// with the row's old bytes. Rows that `newer` has only ever copied from this are not read.
    ///
    /// False, with nothing told, unless `newer` [continues](Self::continues) this frame.
    pub fn catch_up(
        &mut self,
        newer: &Self,
        mut changed: impl FnMut(usize, Range<usize>, &[u8]),
    ) -> bool {
        if !newer.continues(self) {
            self.clone_from(newer);
            return false;
        }
        self.palette.extend_from_slice(&newer.palette[self.palette.len()..]);
        let stride = self.row_bytes();
        let (rows, mut touched) = (stamp::renew(&mut self.stamps, &newer.stamps), 0);
        // Touching them all first lets the processor fetch rows from memory side by side.
        rows.for_each(|y| {
            let row = &newer.bytes[y * stride..][..stride];
            touched |= row[0] | row[stride / 3] | row[2 * stride / 3] | row[stride - 1];
        });
        std::hint::black_box(touched);
        rows.for_each(|y| {
            let row = y * stride..(y + 1) * stride;
            let (old, new, mut differs) = (&mut self.bytes[row.clone()], &newer.bytes[row], false);
            differences(old, new, |stretch| {
                differs = true;
                changed(y, stretch, old);
            });
            if differs {
                old.copy_from_slice(new);
            }
        });
        true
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
        rows: Range<usize>,
        offset: usize,
        bytes: &[u8],
    ) -> Result<(), FrameError> {
        let row_bytes = self.row_bytes();
        let inside = rows.end <= self.height && offset.saturating_add(bytes.len()) <= row_bytes;
        if !inside || !self.accepts(bytes) {
            return Err(FrameError::Mismatch);
        }
        let stamp = Stamp::fresh();
        for row in rows {
            self.stamps[row] = stamp;
            self.bytes[row * row_bytes + offset..][..bytes.len()].copy_from_slice(bytes);
        }
        Ok(())
    }

    fn accepts(&self, bytes: &[u8]) -> bool {
        let highest = bytes.iter().copied().max().unwrap_or(0);
        self.palette.is_empty() || usize::from(highest) < self.palette.len()
    }

    fn replace_all(&mut self, rgb: &[u8]) {
        self.stamps.fill(Stamp::fresh());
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
        Self::new(1, 1, vec![[0; 3]], vec![0])
    }
}

impl Clone for Frame {
    fn clone(&self) -> Self {
        let (palette, bytes) = (self.palette.clone(), self.bytes.clone());
        Self { palette, bytes, stamps: self.stamps.clone(), ..*self }
    }

    // Written out so that stages can keep a copy of the last frame at the cost of what changed.
    fn clone_from(&mut self, source: &Self) {
        let stride = source.row_bytes();
        if (self.row_bytes(), self.height) == (stride, source.height) {
            stamp::renew(&mut self.stamps, &source.stamps).for_each(|y| {
                let row = y * stride..(y + 1) * stride;
                self.bytes[row.clone()].copy_from_slice(&source.bytes[row]);
            });
        } else {
            self.bytes.clone_from(&source.bytes);
            self.stamps.clone_from(&source.stamps);
        }
        (self.width, self.height) = (source.width, source.height);
        self.palette.clone_from(&source.palette);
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

        #[test]
        fn copies_that_skip_rows_miss_no_change(
            edits in prop::collection::vec((0..4usize, 0..4usize, 0..4u8, 0..20usize, 0..40usize, 0..3u8), 1..60),
        ) {
            let blank = Frame::from_parts(40, 20, vec![[0; 3], [1; 3], [2; 3]], vec![0; 800]).unwrap();
            let mut frames = vec![blank; 4];
            for (to, from, how, y, x, index) in edits {
                let (source, old) = (frames[from].clone(), frames[to].bytes().to_vec());
                let frame = &mut frames[to];
                match how {
                    0 => frame.patch(y..(y + 3).min(20), x, &[index]).unwrap(),
                    1 => frame.update(&frame.to_rgb(), &source.to_rgb()),
                    2 => frame.clone_from(&source),
                    _ => {
                        let mut told = Vec::new();
                        let tell = |y: usize, xs: Range<usize>, row: &[u8]| told.extend(xs.map(|x| (y * 40 + x, row[x])));
                        prop_assert!(frame.catch_up(&source, tell));
                        let unlike = old.into_iter().enumerate().filter(|&(at, byte)| source.bytes()[at] != byte);
                        prop_assert_eq!(told, unlike.collect::<Vec<_>>());
                    }
                }
                prop_assert!(how == 0 || frame.bytes() == source.bytes());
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
