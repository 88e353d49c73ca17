//! Frames and actions from the files of other programs.

mod animation;
mod arrays;
mod detect;
mod folder;
mod layout;
mod motion;
mod reshape;
mod timing;
mod video;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrays::Arrays;
pub use motion::{Motion, Response};
use onlooker_scene::{Frame, Input};
pub use reshape::{Console, Reshape, Scale};
use timing::Timing;

use crate::error::refuse;
use crate::{About, Error, Outcome, Problem};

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
pub enum Format {
    Npz,
    PngFolder,
    Gif,
    Video,
    /// PNG frames in a `.tar.bz2`.
    PngArchive,
    /// One checkpoint of DQN replay, named by any of its arrays.
    Replay,
}

/// Which picture an action goes with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Align {
    /// Action *t* led to picture *t*.
    LedTo,
    /// Action *t* was chosen on seeing picture *t*, as in a Gymnasium loop.
    TakenOn,
}

impl std::str::FromStr for Align {
    type Err = Problem;

    fn from_str(name: &str) -> Result<Self, Problem> {
        match name.to_lowercase().replace('_', "-").as_str() {
            "led-to" => Ok(Self::LedTo),
            "taken-on" => Ok(Self::TakenOn),
            _ => refuse!("the alignments are `led-to` and `taken-on`"),
        }
    }
}

impl Format {
    /// The format that a path's extension names. A folder means PNG frames.
    pub fn of(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            _ if path.is_dir() => Some(Self::PngFolder),
            "npz" => Some(Self::Npz),
            "gz" => arrays::replay_files(path).map(|_| Self::Replay),
            "bz2" | "tbz2" => Some(Self::PngArchive),
            "gif" => Some(Self::Gif),
            "mp4" | "m4v" | "mkv" | "mov" | "avi" | "webm" | "mpg" | "mpeg" | "flv" | "ogv"
            | "wmv" => Some(Self::Video),
            _ => None,
        }
    }

    /// The files beside or inside `path` that are read with it.
    pub fn companions(self, path: &Path) -> Vec<PathBuf> {
        let inside = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let is_read = |file: &PathBuf| extension(file) == "png" || file.ends_with(About::FILE);
        let beside = arrays::replay_files(path).into_iter().flatten().map(|(_, file)| file);
        inside.filter(is_read).chain(beside).collect()
    }
}

/// A path's extension in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// What a source holds besides its pictures.
#[derive(Debug, Clone, Default)]
pub struct Contents {
    /// Absent where only reading them all would tell.
    pub frames: Option<u64>,
    pub about: About,
    /// One action code a step. There may be fewer steps than frames.
    pub codes: Option<Vec<i64>>,
    /// For each code, whether it was written as one of ALE's names, and so is of the full set.
    pub named: Vec<bool>,
    /// Whole pad states, which Onlooker's own exports add to the codes.
    pub inputs: Option<Vec<Input>>,
    /// One a step, or none.
    pub outcomes: Vec<Outcome>,
    /// Absent where the source does not say.
    pub align: Option<Align>,
    /// Whether Onlooker wrote it, with one step to each picture.
    pub is_export: bool,
    /// Whether its pictures are called `frames`, as in an export, and not observations.
    pub is_named_as_export: bool,
    /// The pictures after which some are missing.
    pub gaps: Vec<usize>,
    pub replay: Option<Checkpoint>,
    /// What the user should know about how it is read.
    pub warnings: Vec<String>,
}

/// A checkpoint of DQN replay, which is a ring buffer.
#[derive(Debug, Clone, Copy)]
pub struct Checkpoint {
    /// How many of its slots hold play of its own. The rest are stale.
    pub filled: Option<u64>,
}

/// How to get at the pictures.
#[derive(Debug, Clone)]
enum Pictures {
    Arrays(Arrays, Arc<layout::Layout>),
    Pngs(Arc<[folder::Png]>),
    Gif,
    Video,
}

/// A source of frames that has been checked and can be read any number of times.
#[derive(Debug, Clone)]
pub struct Import {
    path: PathBuf,
    pictures: Pictures,
    timing: Option<Timing>,
    contents: Contents,
    reshape: Reshape,
}

impl Import {
    pub fn open(path: &Path, format: Format, reshape: Reshape) -> Result<Self, Error> {
        let open = || Self::inspect(path, Self::locate(path, format)?, reshape);
        open().map_err(|problem| problem.at(path))
    }

    /// Reads an `.npz` archive from memory. Errors call it `name`.
    pub fn from_npz(name: &Path, bytes: Arc<[u8]>, reshape: Reshape) -> Result<Self, Error> {
        let open = || Self::inspect(name, Self::of_arrays(Arrays::Memory(bytes))?, reshape);
        open().map_err(|problem| problem.at(name))
    }

    fn of_arrays(arrays: Arrays) -> Result<(Pictures, Contents), Problem> {
        let (contents, layout) = arrays::contents(&arrays)?;
        Ok((Pictures::Arrays(arrays, layout.into()), contents))
    }

    fn locate(path: &Path, format: Format) -> Result<(Pictures, Contents), Problem> {
        std::fs::metadata(path)?;
        let mut contents = Contents::default();
        let mut files = match format {
            Format::Npz => return Self::of_arrays(Arrays::Npz(path.into())),
            Format::Replay => return Self::of_arrays(Arrays::Replay(path.into())),
            Format::Gif => return Ok((Pictures::Gif, contents)),
            Format::Video => {
                contents.about.lossy = true;
                return Ok((Pictures::Video, contents));
            }
            Format::PngArchive => folder::in_archive(path)?,
            Format::PngFolder => {
                contents.about = folder::about(path)?;
                folder::in_folder(path)?
            }
        };
        folder::check_numbers(&mut files, &mut contents);
        contents.frames = Some(files.len() as u64);
        Ok((Pictures::Pngs(files.into()), contents))
    }

    fn inspect(
        path: &Path,
        (pictures, contents): (Pictures, Contents),
        reshape: Reshape,
    ) -> Result<Self, Problem> {
        let timing = match pictures {
            Pictures::Gif => animation::timing(path)?,
            Pictures::Video => video::timing(path)?,
            _ => None,
        };
        let is_film = matches!(pictures, Pictures::Gif | Pictures::Video);
        let mut detector = detect::Detector::new(reshape, contents.about.lossy);
        let mut import = Self { path: path.to_owned(), pictures, timing, contents, reshape };
        import.pictures(&mut |picture| detector.look(picture))?;
        let Contents { about, warnings, .. } = &mut import.contents;
        if detector.is_lossy() && !std::mem::replace(&mut about.lossy, true) {
            let news = "its pictures are lossy, as after JPEG, so the tracker snaps their colours";
            warnings.push(news.into());
        }
        let (reshape, news) = detector.reshape(is_film)?;
        warnings.extend(news);
        if let Some(timing) = &import.timing {
            about.frame_rate = timing.rate_of_play(detector.has_console_width());
            let news = "it holds some pictures for longer, and those are repeated to keep time";
            warnings.extend((!timing.is_steady()).then(|| news.into()));
        }
        Ok(Self { reshape, ..import })
    }

    /// The name of each PNG frame, without its extension. Other forms have none.
    pub fn names(&self) -> Vec<String> {
        let Pictures::Pngs(files) = &self.pictures else { return Vec::new() };
        files.iter().map(folder::Png::name).collect()
    }

    /// Keeps only these PNG frames, in this order. Panics on an index past [`Self::names`].
    pub fn keep(&mut self, frames: &[usize]) {
        if let Pictures::Pngs(files) = &mut self.pictures {
            *files = frames.iter().map(|&at| files[at].clone()).collect();
            (self.contents.frames, self.contents.gaps) = (Some(frames.len() as u64), Vec::new());
        }
    }

    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    /// Streams the frames until `each` breaks.
    pub fn read(&self, mut each: impl FnMut(&Frame) -> ControlFlow<()>) -> Result<(), Error> {
        let (mut frame, mut shown, mut reshaped) = (Frame::default(), Vec::new(), Vec::new());
        let mut number = 0;
        let read = self.pictures(&mut |picture| {
            let Picture { width, height, rgb } = self.reshape.apply(picture, &mut reshaped)?;
            if !shown.is_empty() && (frame.width(), frame.height()) == (width, height) {
                frame.update(&shown, rgb);
            } else {
                frame = Frame::from_rgb(width, height, rgb)?;
            }
            rgb.clone_into(&mut shown);
            let repeats = self.timing.as_ref().map_or(1, |timing| timing.repeats(number));
            number += 1;
            Ok((0..repeats).try_for_each(|_| each(&frame)))
        });
        let any_frames = |()| if shown.is_empty() { refuse!("it holds no frames") } else { Ok(()) };
        read.and_then(any_frames).map_err(|problem| problem.at(&self.path))
    }

    fn pictures(&self, each: EachPicture) -> Result<(), Problem> {
        match &self.pictures {
            Pictures::Arrays(arrays, layout) => arrays::pictures(arrays, layout, each),
            Pictures::Pngs(files) => folder::pictures(files, each),
            Pictures::Gif => animation::pictures(&self.path, each),
            Pictures::Video => video::pictures(&self.path, self.timing.as_ref(), each),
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
