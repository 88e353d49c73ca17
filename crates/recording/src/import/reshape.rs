//! Cropping and scaling pictures back to the console's own pixels.

use std::ops::ControlFlow;

use onlooker_frame::Rect;

use super::Picture;
use crate::Problem;
use crate::error::refuse;

/// Detection never shrinks below the smallest Atari picture. Its games often draw every line
/// twice, which would pass for upscaling.
const SMALLEST: [usize; 2] = [160, 180];
/// In lossy video, the share of edge strength that must lie between the blocks.
const LOSSY_EDGE_SHARE: f64 = 0.85;
const LOSSY_FRAMES: usize = 60;

/// How pictures are scaled, after cropping.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scale {
    /// Undo whole-number upscaling where all pictures show it.
    #[default]
    Detect,
    /// Make one pixel of each block of this width and height. `[1, 1]` changes nothing.
    Shrink([usize; 2]),
    /// Take the nearest pixels for this width and height.
    Resize([usize; 2]),
}

/// What is done to each picture on its way in.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Reshape {
    pub crop: Option<Rect>,
    pub scale: Scale,
}

impl Reshape {
    pub(super) fn apply<'a>(
        &self,
        picture: Picture<'a>,
        buffer: &'a mut Vec<u8>,
    ) -> Result<Picture<'a>, Problem> {
        let whole = Rect::new(0, 0, picture.width as i32, picture.height as i32);
        let area = self.crop.unwrap_or(whole);
        if area.intersection(whole) != Some(area) {
            refuse!(
                "the crop is not inside its {}×{} pictures; correct it",
                whole.width,
                whole.height
            );
        }
        let [left, top, wide, high] =
            [area.left, area.top, area.width, area.height].map(|n| n as usize);
        let ([width, height], [across, down]) = match self.scale {
            Scale::Detect => ([wide, high], [1, 1]),
            Scale::Shrink(block) => ([wide / block[0].max(1), high / block[1].max(1)], block),
            Scale::Resize(size) => (size, [1, 1]),
        };
        if (width, height) == (picture.width, picture.height) && area == whole {
            return Ok(picture);
        }
        onlooker_frame::Frame::check_size(width, height)?;
        let start = |at: usize, block: usize, to: usize, from: usize| match self.scale {
            Scale::Resize(_) => (2 * at + 1) * from / (2 * to),
            _ => at * block,
        };
        let count = (across * down).max(1) as u64;
        let columns: Vec<usize> = (0..width).map(|x| 3 * start(x, across, width, wide)).collect();
        let mut sums = vec![0u32; 3 * wide];
        buffer.clear();
        for row in (0..height).map(|y| top + start(y, down, height, high)) {
            // Whole rows are added first, which the compiler does with vectors.
            sums.fill(0);
            for y in row..row + down {
                let bytes = &picture.rgb[3 * (y * picture.width + left)..];
                sums.iter_mut().zip(bytes).for_each(|(sum, &byte)| *sum += u32::from(byte));
            }
            for &column in &columns {
                let block = sums[column..][..3 * across].as_chunks::<3>().0;
                let total =
                    |channel: usize| block.iter().map(|sum| u64::from(sum[channel])).sum::<u64>();
                buffer
                    .extend([0, 1, 2].map(|channel| ((total(channel) + count / 2) / count) as u8));
            }
        }
        Ok(Picture { width, height, rgb: buffer })
    }
}

/// Finds whole-number upscaling from where the edges in the pictures lie.
pub(super) struct Detector {
    reshape: Reshape,
    lossy: bool,
    seen: usize,
    /// For each axis, the squared contrast across the boundary before each column or row.
    edges: [Vec<u64>; 2],
    buffer: Vec<u8>,
}

impl Detector {
    pub fn new(reshape: Reshape, lossy: bool) -> Self {
        Self { reshape, lossy, seen: 0, edges: Default::default(), buffer: Vec::new() }
    }

    /// Breaks once more pictures could not change the answer.
    pub fn look(&mut self, picture: Picture) -> Result<ControlFlow<()>, Problem> {
        let Picture { width, height, rgb } = self.reshape.apply(picture, &mut self.buffer)?;
        if self.seen == 0 {
            self.edges = [vec![0; width], vec![0; height]];
        } else if [width, height] != self.edges.each_ref().map(Vec::len) {
            self.edges = Default::default();
            return Ok(ControlFlow::Break(()));
        }
        let contrast = |a: [u8; 3], b: [u8; 3]| match self.lossy {
            // Video keeps colour at half size, but brightness at full.
            true => u64::from(onlooker_frame::grey(a).abs_diff(onlooker_frame::grey(b))).pow(2),
            false => u64::from(a != b),
        };
        let pixels = rgb.as_chunks::<3>().0;
        for (y, row) in pixels.chunks(width).enumerate() {
            let above = &pixels[y.saturating_sub(1) * width..];
            for (x, &pixel) in row.iter().enumerate() {
                self.edges[0][x] += contrast(pixel, row[x.saturating_sub(1)]);
                self.edges[1][y] += contrast(pixel, above[x]);
            }
        }
        self.seen += 1;
        let settled = match self.lossy {
            true => self.seen == LOSSY_FRAMES,
            false => self.scale() == Scale::Shrink([1, 1]),
        };
        Ok(if settled { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    pub fn scale(&self) -> Scale {
        match self.sharp_blocks() {
            [1, 1] if self.lossy => Scale::Shrink([self.smooth_factor().unwrap_or(1); 2]),
            block => Scale::Shrink(block),
        }
    }

    /// Smooth scaling, which is ffmpeg's default, spreads each edge out. It still shows in a
    /// multiple of the console's size whose edges peak between the blocks.
    fn smooth_factor(&self) -> Option<usize> {
        let [width, height] = self.edges.each_ref().map(Vec::len);
        let factor = Some(width / SMALLEST[0]).filter(|&factor| factor >= 2)?;
        let strength = |edges: &[u64], phase| edges.iter().skip(phase).step_by(factor).sum::<u64>();
        let peaks =
            |edges: &Vec<u64>| (1..factor).all(|phase| strength(edges, 0) > strength(edges, phase));
        let whole = width == factor * SMALLEST[0] && height.is_multiple_of(factor);
        (whole && height / factor >= SMALLEST[1] && self.edges.iter().all(peaks)).then_some(factor)
    }

    fn sharp_blocks(&self) -> [usize; 2] {
        let share = if self.lossy { LOSSY_EDGE_SHARE } else { 1.0 };
        [0, 1].map(|axis| {
            let edges = &self.edges[axis];
            let needed = edges.iter().sum::<u64>() as f64 * share;
            let fits = |&factor: &usize| {
                edges.len().is_multiple_of(factor)
                    && edges.iter().step_by(factor).sum::<u64>() as f64 >= needed
            };
            (2..=edges.len() / SMALLEST[axis]).rev().find(fits).unwrap_or(1)
        })
    }
}
