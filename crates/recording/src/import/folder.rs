//! A folder of PNG frames.

use std::path::{Path, PathBuf};

use image::{ImageDecoder, ImageReader};

use super::{Contents, EachPicture, Picture, check_source_size, extension};
use crate::error::refuse;
use crate::{About, Problem};

pub fn contents(folder: &Path) -> Result<Contents, Problem> {
    let about = match std::fs::read(folder.join(About::FILE)) {
        Ok(text) => About::parse(&text)?,
        Err(_) => About::default(),
    };
    Ok(Contents { frames: Some(files(folder)?.len() as u64), about, ..Contents::default() })
}

pub fn pictures(folder: &Path, each: EachPicture) -> Result<(), Problem> {
    for file in files(folder)? {
        let unreadable = |cause| {
            let name = file.file_name().unwrap_or_default().display();
            Problem::Unusable(format!("{name} is not a whole PNG ({cause}); replace or remove it"))
        };
        let decoder = ImageReader::open(&file)?.into_decoder().map_err(unreadable)?;
        let (width, height) = (decoder.dimensions().0 as usize, decoder.dimensions().1 as usize);
        check_source_size(width, height)?;
        let rgb = image::DynamicImage::from_decoder(decoder).map_err(unreadable)?.into_rgb8();
        if each(Picture { width, height, rgb: &rgb })?.is_break() {
            break;
        }
    }
    Ok(())
}

fn files(folder: &Path) -> Result<Vec<PathBuf>, Problem> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        // macOS leaves a hidden `._` twin beside each file that it copies.
        let hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !hidden && extension(&entry.path()) == "png" {
            files.push(entry.path());
        }
    }
    if files.is_empty() {
        refuse!("the folder holds no PNG files; give a folder of frames, or a file");
    }
    let name = |file: &PathBuf| file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    files.sort_by(|a, b| natord::compare_ignore_case(&name(a), &name(b)).then(a.cmp(b)));
    Ok(files)
}
