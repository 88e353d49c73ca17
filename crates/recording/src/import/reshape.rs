//! Cropping and scaling pictures back to the console's own pixels.

use onlooker_scene::Rect;

use super::Picture;
use crate::Problem;
use crate::error::refuse;

/// How pictures are scaled, after cropping.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Scale {
    /// Find the console's picture inside any border, and undo its upscaling.
    #[default]
    Detect,
    /// Make one pixel of each block of this width and height. `[1, 1]` changes nothing.
    Shrink([usize; 2]),
    /// Take the nearest pixels for this width and height.
    Resize([usize; 2]),
}

/// Whether a film must give an Atari's picture.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Console {
    /// Only if it looks like one that was enlarged, stretched or framed.
    #[default]
    Unknown,
    Atari,
    /// It is only being described, so any picture will do.
    Any,
}

/// What is done to each picture on its way in.
#[derive(Debug, Clone, Copy, Default)]
pub struct Reshape {
    pub crop: Option<Rect>,
    pub scale: Scale,
    /// What is known of the game, for [`Scale::Detect`].
    pub console: Console,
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
        onlooker_scene::Frame::check_size(width, height)?;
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
