//! PNG frames, in a folder or in a `.tar.bz2` archive.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::ImageDecoder;
use image::codecs::png::PngDecoder;

use super::{Contents, EachPicture, Picture, check_source_size, extension};
use crate::error::refuse;
use crate::npy::damaged;
use crate::{About, Problem};

/// An archive's members are in any order, so they are held in memory. This is hours of play.
const MAX_ARCHIVE_BYTES: u64 = 2 << 30;

#[derive(Debug, Clone)]
pub struct Png {
    path: PathBuf,
    /// Present for a member of an archive.
    bytes: Option<Arc<[u8]>>,
}

impl Png {
    /// Without its folder and extension.
    pub fn name(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}

pub fn about(folder: &Path) -> Result<About, Problem> {
    std::fs::read(folder.join(About::FILE)).map_or(Ok(About::default()), |text| About::parse(&text))
}

pub fn in_folder(folder: &Path) -> Result<Vec<Png>, Problem> {
    let files = folder.read_dir()?.map(|entry| Ok(Png { path: entry?.path(), bytes: None }));
    in_order(files.collect::<Result<_, Problem>>()?)
}

pub fn in_archive(path: &Path) -> Result<Vec<Png>, Problem> {
    let unpacked = bzip2::bufread::MultiBzDecoder::new(BufReader::new(File::open(path)?));
    let (mut archive, mut files, mut total) = (tar::Archive::new(unpacked), Vec::new(), 0u64);
    for entry in archive.entries().map_err(damaged)? {
        let (mut entry, mut bytes) = (entry.map_err(damaged)?, Vec::new());
        total = total.saturating_add(entry.size());
        if total > MAX_ARCHIVE_BYTES {
            refuse!("it unpacks to over the limit of 2 GiB; unpack it, and give the folder");
        }
        entry.read_to_end(&mut bytes).map_err(damaged)?;
        files.push(Png { path: entry.path().map_err(damaged)?.into(), bytes: Some(bytes.into()) });
    }
    in_order(files)
}

/// The PNG files among some, with `frame2` before `frame10`.
fn in_order(mut files: Vec<Png>) -> Result<Vec<Png>, Problem> {
    // macOS leaves a hidden `._` twin beside each file that it copies.
    files.retain(|file| extension(&file.path) == "png" && !file.name().starts_with('.'));
    if files.is_empty() {
        refuse!("it holds no PNG files; give a folder of frames, or a file");
    }
    let mut named: Vec<_> =
        files.into_iter().map(|file| (file.name().to_lowercase(), file)).collect();
    named.sort_by(|a, b| {
        alphanumeric_sort::compare_str(&a.0, &b.0).then_with(|| a.1.path.cmp(&b.1.path))
    });
    Ok(named.into_iter().map(|(_, file)| file).collect())
}

fn commonest<T: Ord>(items: impl ExactSizeIterator<Item = T>) -> Option<T> {
    let (total, mut counts) = (items.len(), BTreeMap::new());
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts.into_iter().find(|(_, count)| 2 * count > total).map(|(item, _)| item)
}

/// At most a few of some names.
fn listed(names: &[String]) -> String {
    let more = names.len().checked_sub(12).filter(|&more| more > 0);
    names[..names.len().min(12)].join(", ")
        + &more.map_or(String::new(), |more| format!(" and {more} more"))
}

/// Leaves out the files that are not named as most are, and finds the gaps in the numbering.
pub fn check_numbers(files: &mut Vec<Png>, contents: &mut Contents) {
    let pattern =
        |file: &Png| file.name().to_lowercase().replace(|letter: char| letter.is_ascii_digit(), "");
    let Some(usual) = commonest(files.iter().map(pattern)) else { return };
    let strays = files.extract_if(.., |file| pattern(file) != usual);
    let strays = Vec::from_iter(strays.map(|file| format!("{}.png", file.name())));
    if !strays.is_empty() {
        contents
            .warnings
            .push(format!("not named as the frames are, and left out: {}", listed(&strays)));
    }
    let numbered = |file: &Png| {
        let name = file.name();
        let name = name.trim_end_matches(|letter: char| !letter.is_ascii_digit());
        let prefix = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        Some((prefix.to_owned(), name[prefix.len()..].parse::<u64>().ok()?))
    };
    let Some(numbers) = files.iter().map(numbered).collect::<Option<Vec<_>>>() else { return };
    let step =
        |two: &[(String, u64)]| two[1].1.checked_sub(two[0].1).filter(|_| two[0].0 == two[1].0);
    let Some(usual) = commonest(numbers.windows(2).map(step)).flatten() else { return };
    let mut missing = Vec::new();
    for (at, two) in numbers.windows(2).enumerate() {
        if usual > 0 && step(two).is_some_and(|step| step / 2 >= usual) {
            let (first, last) = (two[0].1 + usual, two[1].1 - usual);
            missing.push(if first == last {
                first.to_string()
            } else {
                format!("{first} to {last}")
            });
            contents.gaps.push(at);
        }
    }
    if !missing.is_empty() {
        contents.warnings.push(format!(
            "frames are missing, and each gap ends an episode: {}",
            listed(&missing)
        ));
    }
}

pub fn pictures(files: &[Png], each: EachPicture) -> Result<(), Problem> {
    for file in files {
        let unreadable = |cause| {
            let name = file.path.file_name().unwrap_or_default().display();
            Problem::Unusable(format!("{name} is not a whole PNG ({cause}); replace or remove it"))
        };
        let bytes = match &file.bytes {
            Some(bytes) => bytes.clone(),
            None => std::fs::read(&file.path)?.into(),
        };
        let decoder = PngDecoder::new(Cursor::new(bytes)).map_err(unreadable)?;
        let (width, height) = (decoder.dimensions().0 as usize, decoder.dimensions().1 as usize);
        check_source_size(width, height)?;
        let rgb = image::DynamicImage::from_decoder(decoder).map_err(unreadable)?.into_rgb8();
        if each(Picture { width, height, rgb: &rgb })?.is_break() {
            break;
        }
    }
    Ok(())
}
