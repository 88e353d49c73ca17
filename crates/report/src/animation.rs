use std::time::Duration;

use image::RgbImage;

use crate::error::Error;

/// A looping GIF. Frames are encoded as they come, and each stores only the box that changed.
#[derive(Default)]
pub struct Animation {
    encoder: Option<gif::Encoder<Vec<u8>>>,
    last: RgbImage,
}

impl Animation {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a frame, of the same size as the first, that shows for `delay` (at least 20 ms).
    pub fn push(&mut self, picture: &RgbImage, delay: Duration) -> Result<(), Error> {
        let (width, height) = picture.dimensions();
        let [left, top, right, bottom] = if self.encoder.is_none() {
            let side = |length| u16::try_from(length).ok().filter(|&length| length > 0);
            let (across, down) = side(width)
                .zip(side(height))
                .ok_or_else(|| failure("a GIF cannot be this size"))?;
            let mut encoder = gif::Encoder::new(Vec::new(), across, down, &[]).map_err(failure)?;
            encoder.set_repeat(gif::Repeat::Infinite).map_err(failure)?;
            self.encoder = Some(encoder);
            [0, 0, width - 1, height - 1]
        } else if self.last.dimensions() == (width, height) {
            changed_box(&self.last, picture)
        } else {
            return Err(failure("its frames differ in size"));
        };
        let part =
            image::imageops::crop_imm(picture, left, top, right - left + 1, bottom - top + 1)
                .to_image();
        let mut frame =
            gif::Frame::from_rgb_speed(part.width() as u16, part.height() as u16, &part, 10);
        (frame.left, frame.top) = (left as u16, top as u16);
        // Browsers slow anything faster than 20 ms down to 100 ms.
        frame.delay = (delay.as_secs_f64() * 100.0).round().max(2.0) as u16;
        frame.dispose = gif::DisposalMethod::Keep;
        self.last.clone_from(picture);
        self.encoder.as_mut().expect("made above").write_frame(&frame).map_err(failure)
    }

    /// The bytes of the GIF file.
    pub fn finish(self) -> Result<Vec<u8>, Error> {
        self.encoder.ok_or_else(|| failure("it has no frames"))?.into_inner().map_err(failure)
    }
}

/// Left, top, right and bottom of the pixels that differ, or one pixel where none does.
fn changed_box(before: &RgbImage, after: &RgbImage) -> [u32; 4] {
    let changed = after.enumerate_pixels().zip(before.pixels()).filter(|(new, old)| new.2 != *old);
    changed
        .map(|((x, y, _), _)| [x, y, x, y])
        .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
        .unwrap_or_default()
}

fn failure(cause: impl ToString) -> Error {
    Error::Animation(cause.to_string())
}

#[cfg(test)]
mod tests {
    use image::buffer::ConvertBuffer;
    use image::codecs::gif::GifDecoder;
    use image::{AnimationDecoder, Rgb};

    use super::*;

    #[test]
    fn frames_come_back_exactly() {
        let frames = [1, 5, 5]
            .map(|at| RgbImage::from_fn(8, 6, |x, y| Rgb([u8::from((x, y) == (at, 2)) * 200; 3])));
        let mut animation = Animation::new();
        for frame in &frames {
            animation.push(frame, Duration::from_millis(40)).unwrap();
        }
        assert!(animation.push(&RgbImage::new(2, 2), Duration::ZERO).is_err());
        let decoder = GifDecoder::new(std::io::Cursor::new(animation.finish().unwrap())).unwrap();
        let read: Vec<RgbImage> =
            decoder.into_frames().map(|frame| frame.unwrap().buffer().convert()).collect();
        assert_eq!(read, frames);
    }
}
