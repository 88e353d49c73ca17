//! Animated GIF.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, Frames, ImageDecoder, ImageError};

use super::timing::Timing;
use super::{EachPicture, Picture, check_source_size};
use crate::Problem;

fn unreadable(cause: ImageError) -> Problem {
    Problem::Unusable(format!("this is not a whole GIF ({cause}); copy or save it again"))
}

fn frames(path: &Path) -> Result<Frames<'static>, Problem> {
    let decoder = GifDecoder::new(BufReader::new(File::open(path)?)).map_err(unreadable)?;
    check_source_size(decoder.dimensions().0 as usize, decoder.dimensions().1 as usize)?;
    Ok(decoder.into_frames())
}

/// A GIF counts time in hundredths of a second.
const TICK: f64 = 0.01;

/// Pillow and others store a run of equal pictures as one with a longer delay.
pub fn timing(path: &Path) -> Result<Option<Timing>, Problem> {
    drop(frames(path)?);
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    let mut delays = Vec::new();
    // Damage is reported when the pictures are read.
    if let Ok(mut decoder) = options.read_info(BufReader::new(File::open(path)?)) {
        while let Ok(Some(frame)) = decoder.read_next_frame() {
            delays.push(f64::from(frame.delay) * TICK);
        }
    }
    Ok(Timing::of(&delays, TICK))
}

pub fn pictures(path: &Path, timing: Option<Timing>, each: EachPicture) -> Result<(), Problem> {
    let (mut rgb, mut seconds, mut shown) = (Vec::new(), 0.0, 0);
    for frame in frames(path)? {
        let frame = frame.map_err(unreadable)?;
        seconds += std::time::Duration::from(frame.delay()).as_secs_f64();
        let due = timing.filter(|it| !it.is_steady).map(|it| (seconds * it.rate).round() as u64);
        let rgba = frame.into_buffer();
        rgb.clear();
        rgb.extend(rgba.pixels().map(|pixel| [pixel[0], pixel[1], pixel[2]]));
        let (width, height) = (rgba.width() as usize, rgba.height() as usize);
        let due = due.unwrap_or(0).max(shown + 1);
        while shown < due {
            shown += 1;
            if each(Picture { width, height, rgb: rgb.as_flattened() })?.is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}
