//! Animated GIF.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, Frames, ImageDecoder, ImageError};

use super::{Contents, EachPicture, Picture, check_source_size};
use crate::Problem;

fn unreadable(cause: ImageError) -> Problem {
    Problem::Unusable(format!("this is not a whole GIF ({cause}); copy or save it again"))
}

fn frames(path: &Path) -> Result<Frames<'static>, Problem> {
    let decoder = GifDecoder::new(BufReader::new(File::open(path)?)).map_err(unreadable)?;
    check_source_size(decoder.dimensions().0 as usize, decoder.dimensions().1 as usize)?;
    Ok(decoder.into_frames())
}

pub fn contents(path: &Path) -> Result<Contents, Problem> {
    let mut contents = Contents::default();
    if let Some(first) = frames(path)?.next() {
        let seconds = std::time::Duration::from(first.map_err(unreadable)?.delay()).as_secs_f64();
        contents.about.frame_rate = (seconds > 0.0).then(|| seconds.recip().max(0.01));
    }
    Ok(contents)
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
