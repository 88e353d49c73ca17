//! Frames and actions from the files of other programs.

mod animation;
mod folder;
mod npz;
mod reshape;
mod video;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use onlooker_frame::{Frame, Input};
pub use reshape::{Reshape, Scale};

use crate::error::refuse;
use crate::{About, Error, Problem};

/// One picture as it was read, at three bytes a pixel.
#[derive(Clone, Copy)]
struct Picture<'a> {
    width: usize,
    height: usize,
    rgb: &'a [u8],
}

type EachPicture<'a> = &'a mut dyn FnMut(Picture) -> Result<ControlFlow<()>, Problem>;

/// The forms that can be imported.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    Npz,
    PngFolder,
    Gif,
    Video,
}

impl Format {
    /// The format that a path's extension names. A folder means PNG frames.
    pub fn of(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            _ if path.is_dir() => Some(Self::PngFolder),
            "npz" => Some(Self::Npz),
            "gif" => Some(Self::Gif),
            "mp4" | "m4v" | "mkv" | "mov" | "avi" | "webm" | "mpg" | "mpeg" | "flv" | "ogv"
            | "wmv" => Some(Self::Video),
            _ => None,
        }
    }
}

/// A path's extension in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// What a source holds besides its pictures.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Contents {
    /// Absent where only reading them all would tell.
    pub frames: Option<u64>,
    pub about: About,
    /// One action code a frame.
    pub codes: Option<Vec<i64>>,
    /// Whole pad states, which Onlooker's own exports add to the codes.
    pub inputs: Option<Vec<Input>>,
}

/// A source of frames that has been checked and can be read any number of times.
#[derive(Debug, Clone)]
pub struct Import {
    path: PathBuf,
    format: Format,
    contents: Contents,
    reshape: Reshape,
}

impl Import {
    pub fn open(path: &Path, format: Format, reshape: Reshape) -> Result<Self, Error> {
        let open = || {
            std::fs::metadata(path)?;
            let contents = match format {
                Format::Npz => npz::contents(path),
                Format::PngFolder => folder::contents(path),
                Format::Gif => animation::contents(path),
                Format::Video => video::contents(path),
            }?;
            let mut import = Self { path: path.to_owned(), format, contents, reshape };
            if reshape.scale == Scale::Detect {
                let mut detector = reshape::Detector::new(reshape, import.contents.about.lossy);
                import.pictures(&mut |picture| detector.look(picture))?;
                import.reshape.scale = detector.scale();
            }
            Ok(import)
        };
        open().map_err(|problem: Problem| problem.at(path))
    }

    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    /// The scaling in force, which detection has settled.
    pub fn scale(&self) -> Scale {
        self.reshape.scale
    }

    /// Streams the frames until `each` breaks.
    pub fn read(&self, mut each: impl FnMut(&Frame) -> ControlFlow<()>) -> Result<(), Error> {
        let (mut frame, mut shown, mut reshaped) = (Frame::default(), Vec::new(), Vec::new());
        let read = self.pictures(&mut |picture| {
            let Picture { width, height, rgb } = self.reshape.apply(picture, &mut reshaped)?;
            if !shown.is_empty() && (frame.width(), frame.height()) == (width, height) {
                frame.update(&shown, rgb);
            } else {
                frame = Frame::from_rgb(width, height, rgb)?;
            }
            rgb.clone_into(&mut shown);
            Ok(each(&frame))
        });
        let any_frames = |()| if shown.is_empty() { refuse!("it holds no frames") } else { Ok(()) };
        read.and_then(any_frames).map_err(|problem| problem.at(&self.path))
    }

    fn pictures(&self, each: EachPicture) -> Result<(), Problem> {
        match self.format {
            Format::Npz => npz::pictures(&self.path, each),
            Format::PngFolder => folder::pictures(&self.path, each),
            Format::Gif => animation::pictures(&self.path, each),
            Format::Video => video::pictures(&self.path, each),
        }
    }
}

/// The longest side of a picture before cropping and scaling.
const MAX_SOURCE_SIDE: usize = 8192;

fn check_source_size(width: usize, height: usize) -> Result<(), Problem> {
    if width.min(height) == 0 || width.max(height) > MAX_SOURCE_SIDE {
        refuse!(
            "its pictures are {width}×{height}, outside the limit of 1 to {MAX_SOURCE_SIDE} \
             pixels a side; scale them first"
        );
    }
    Ok(())
}
