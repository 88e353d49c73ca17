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

pub fn timing(path: &Path) -> Result<Option<Timing>, Problem> {
    drop(frames(path)?);
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    let mut delays = Vec::new();
    // Damage is reported when the pictures are read.
    if let Ok(mut decoder) = options.read_info(BufReader::new(File::open(path)?)) {
        while let Ok(Some(frame)) = decoder.read_next_frame() {
            delays.push(frame.delay);
        }
    }
    Ok(Timing::of_delays(&delays))
}

pub fn pictures(path: &Path, each: EachPicture) -> Result<(), Problem> {
    let mut rgb = Vec::new();
    for frame in frames(path)? {
        let rgba = frame.map_err(unreadable)?.into_buffer();
        rgb.clear();
        rgb.extend(rgba.pixels().map(|pixel| [pixel[0], pixel[1], pixel[2]]));
        let (width, height) = (rgba.width() as usize, rgba.height() as usize);
        if each(Picture { width, height, rgb: rgb.as_flattened() })?.is_break() {
            break;
        }
    }
    Ok(())
}
