//! Play to read, wherever it comes from: a recording, or anything that can be imported.

mod actions;
mod align;
mod episodes;
mod import;
mod logs;
mod movie;

use std::fmt;
use std::fs::File;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use episodes::SharedFile;
use logs::Log;
use movie::Replay;
use onlooker_files::hash;
use onlooker_recording::import::{Align, Format, Import, Reshape, extension};
use onlooker_recording::{ActionSet, Header, Outcome, Reader, Step, Writer};
use onlooker_scene::Input;

/// Four sessions of the scripted Pong player, with seeds 1 to 4.
const SAMPLES: [(&str, &[u8]); 4] = [
    ("pong-scripted-1.olr", include_bytes!("../../../../../recordings/pong-scripted-1.olr")),
    ("pong-scripted-2.olr", include_bytes!("../../../../../recordings/pong-scripted-2.olr")),
    ("pong-scripted-3.olr", include_bytes!("../../../../../recordings/pong-scripted-3.olr")),
    ("pong-scripted-4.olr", include_bytes!("../../../../../recordings/pong-scripted-4.olr")),
];
pub const ATARI_FRAME_RATE: f64 = Header::CONSOLE_RATE;
/// Progress is told in steps of this many frames.
const PROGRESS_STEP: u64 = 256;

/// How to read the files of other programs. A recording needs none of it.
#[derive(Debug, Clone, Default)]
pub struct ImportOptions {
    /// A game's name or a profile's file.
    pub game: Option<String>,
    pub action_set: Option<ActionSet>,
    /// A CSV of actions. By default, the one in a folder of frames.
    pub actions: Option<PathBuf>,
    /// Frames a second. By default the source's own, or the console's over the frame skip.
    pub frame_rate: Option<f64>,
    pub reshape: Reshape,
    /// How many of the console's frames each picture stands for.
    pub frame_skip: Option<u32>,
    /// By default the source's own, else that each action led to its picture.
    pub align: Option<Align>,
    /// Has the tracker snap colours, even where no damage is detected.
    pub lossy: bool,
}

#[derive(Clone)]
enum Origin {
    Recording,
    /// The bytes of a recording.
    Memory(Arc<[u8]>),
    /// A recording in a file with no name.
    Copy(Arc<File>),
    Import(Arc<Import>, Arc<[Input]>),
    Movie(Arc<Replay>),
}

/// Play that can be read any number of times, frame by frame.
#[derive(Clone)]
pub struct Source {
    path: PathBuf,
    origin: Origin,
    header: Header,
    frames: Option<u64>,
    /// For one episode, the frames of the origin that it is.
    part: Option<Range<u64>>,
    episodes: Arc<[u64]>,
    /// Of an import. A recording keeps its own.
    outcomes: Arc<[Outcome]>,
    /// Whether its outcomes are withheld.
    is_bare: bool,
    warnings: Vec<String>,
    progress: Option<Arc<dyn Fn(u64) + Send + Sync>>,
}

impl fmt::Debug for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Source").field(&self.path).finish()
    }
}

impl Source {
    /// Opens a recording, or whatever the extension names. A folder means PNG frames.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_with(path, &ImportOptions::default())
    }

    pub fn open_with(path: &Path, options: &ImportOptions) -> Result<Self> {
        if let Some(source) = Self::import(path, options)? {
            return Ok(source);
        } else if extension(path) == "bk2" {
            let (replay, header, warnings) = Replay::open(path, options)?;
            let frames = Some(replay.frames());
            let source = Self::new(path, Origin::Movie(Arc::new(replay)), header, frames);
            return Ok(Self { warnings, ..source });
        }
        ensure!(
            extension(path) != "txt" || !path.is_file() || Reader::open(path).is_ok(),
            "{}: this is no trial or trajectory with its pictures; keep NAME.tar.bz2 beside \
             Atari-HEAD's NAME.txt, or the Grand Challenge's `screens` beside its `trajectories`",
            path.display()
        );
        let mut source = Self::of_recording(path, Origin::Recording, &Reader::open(path)?);
        let ImportOptions { frame_skip, align, lossy, .. } = *options;
        if frame_skip.is_some() || align.is_some() || lossy {
            let advice = "export it as .npz, and import that";
            source.warn(format!("a recording keeps its own rate, alignment and colours; {advice}"));
        }
        Ok(source)
    }

    /// Whether a path names frames of play, as against a table.
    pub fn is_play(path: &Path) -> bool {
        Format::of(path).is_some()
            || matches!(extension(path).as_str(), "olr" | "bk2")
            || Log::find(path).is_some()
    }

    /// Every file that opening `path` reads, none of which an output may replace.
    pub fn files(path: &Path) -> Vec<PathBuf> {
        let mut files = Log::find(path).map_or(vec![path.into()], |it| vec![it.pictures, it.table]);
        files.extend(Format::of(&files[0]).map(|it| it.companions(&files[0])).unwrap_or_default());
        files.extend(actions::csv_of(path, &ImportOptions::default()).ok().flatten());
        files
    }

    /// Play from memory, as the bytes that `np.savez` writes. It is read as that file would be.
    pub fn from_npz(
        name: &str,
        bytes: impl Into<Arc<[u8]>>,
        options: &ImportOptions,
    ) -> Result<Self> {
        let import = Import::from_npz(name.as_ref(), bytes.into(), options.reshape)?;
        let contents = import.contents().clone();
        let arrays = Self::of_import(name.as_ref(), name.as_ref(), import, contents, options)?;
        // A recording is far smaller, and can seek.
        let recording = arrays.to_bytes()?;
        Ok(Self { warnings: arrays.warnings, ..Self::from_bytes(name, recording)? })
    }

    /// Play from memory, step by step. Input *t* is the one that led to frame *t*.
    pub fn from_steps(
        name: &str,
        header: &Header,
        steps: impl IntoIterator<Item = (Step, Outcome)>,
    ) -> Result<Self> {
        let mut writer = Writer::new(Vec::new(), header)?;
        steps.into_iter().try_for_each(|(step, outcome)| writer.push(&step, outcome))?;
        Self::from_bytes(name, writer.finish()?)
    }

    /// Play from memory, as the bytes of a recording.
    pub fn from_bytes(name: &str, bytes: impl Into<Arc<[u8]>>) -> Result<Self> {
        let bytes = bytes.into();
        let reader = Reader::from_bytes(name.as_ref(), bytes.clone())?;
        Ok(Self::of_recording(name.as_ref(), Origin::Memory(bytes), &reader))
    }

    /// The four bundled recordings of scripted Pong.
    pub fn samples() -> Vec<Self> {
        SAMPLES.map(|(name, bytes)| Self::from_bytes(name, bytes).expect("they are whole")).into()
    }

    fn new(path: &Path, origin: Origin, header: Header, frames: Option<u64>) -> Self {
        Self {
            path: path.to_owned(),
            origin,
            header,
            frames,
            part: None,
            episodes: [0].into(),
            outcomes: Arc::default(),
            is_bare: false,
            warnings: Vec::new(),
            progress: None,
        }
    }

    fn of_recording(path: &Path, origin: Origin, reader: &Reader) -> Self {
        let mut source = Self::new(path, origin, reader.header().clone(), Some(reader.frames()));
        source.episodes = reader.episodes().into();
        if !reader.is_complete() {
            source.warn(format!("it is cut short; its first {} frames are read", reader.frames()));
        }
        source
    }

    fn warn(&mut self, warning: String) {
        self.warnings.push(format!("{}: {warning}", self.path.display()));
    }

    /// Tells `progress` how many more frames have been read, now and then, on every reading.
    pub fn with_progress(self, progress: impl Fn(u64) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(progress)), ..self }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file's name without its folder, and which episode of it this is.
    pub fn name(&self) -> String {
        let name = self.path.file_name().unwrap_or(self.path.as_os_str()).to_string_lossy();
        match self.start() {
            0 => name.into_owned(),
            start => format!("the episode from frame {start} of {name}"),
        }
    }

    pub fn sha256(&self) -> Result<String> {
        match &self.origin {
            Origin::Memory(bytes) => Ok(hash::of_bytes(bytes)),
            _ => hash::of_path(&self.path)
                .with_context(|| format!("cannot read {}", self.path.display())),
        }
    }

    /// Refuses a copy among some sources, which would pass for fresh evidence.
    pub fn check_distinct(sources: &[Self]) -> Result<()> {
        let mut seen = std::collections::BTreeSet::new();
        sources.iter().try_for_each(|source| {
            let shown = source.path.display();
            ensure!(
                seen.insert(source.sha256()?),
                "{shown} repeats an earlier recording; give each once"
            );
            Ok(())
        })
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Absent where only reading them all would tell.
    pub fn frames(&self) -> Option<u64> {
        self.frames
    }

    /// What the user should know about how it is being read.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether it is in Onlooker's own format, which is quick to read and to seek in.
    pub fn is_recording(&self) -> bool {
        matches!(self.origin, Origin::Recording | Origin::Memory(_) | Origin::Copy(_))
    }

    /// A reader that can seek, where the source is a whole recording.
    pub fn reader(&self) -> Result<Option<Reader>> {
        if self.part.is_some() { Ok(None) } else { self.whole_reader() }
    }

    fn whole_reader(&self) -> Result<Option<Reader>> {
        Ok(match &self.origin {
            Origin::Recording => Some(Reader::open(&self.path)?),
            Origin::Memory(bytes) => Some(Reader::from_bytes(&self.path, bytes.clone())?),
            Origin::Copy(file) => {
                Some(Reader::from_stream(&self.path, SharedFile(file.clone(), 0))?)
            }
            Origin::Import(..) | Origin::Movie(_) => None,
        })
    }

    /// Streams every step.
    pub fn read(&self, mut each: impl FnMut(&Step) -> Result<()>) -> Result<()> {
        self.read_range(0..u64::MAX, |_, step| each(step))
    }

    /// Streams the steps of some frames, with their numbers. The range may pass the end.
    pub fn read_range(
        &self,
        frames: Range<u64>,
        mut each: impl FnMut(u64, &Step) -> Result<()>,
    ) -> Result<()> {
        let mut deliver = |number: u64, step: &Step| -> Result<ControlFlow<()>> {
            if frames.contains(&number) {
                each(number, step)?;
            }
            if let Some(progress) =
                self.progress.as_ref().filter(|_| number.is_multiple_of(PROGRESS_STEP))
            {
                progress(PROGRESS_STEP);
            }
            Ok(if number + 1 < frames.end {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            })
        };
        match (&self.origin, self.whole_reader()?) {
            (Origin::Import(import, inputs), _) => read_import(import, inputs, deliver),
            (Origin::Movie(replay), _) => replay.read(deliver),
            (_, Some(mut reader)) => {
                ensure!(
                    reader.frames() > 0,
                    "{} holds no frames; record it again",
                    self.path.display()
                );
                let mut number = frames.start;
                while self.part.as_ref().is_none_or(|part| number < part.end - part.start)
                    && let Some(step) = reader.step_at(self.start() + number)?
                    && deliver(number, step)?.is_continue()
                {
                    number += 1;
                }
                Ok(())
            }
            (_, None) => unreachable!("every other origin is a recording"),
        }
    }
}

fn read_import(
    import: &Import,
    inputs: &[Input],
    mut deliver: impl FnMut(u64, &Step) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let (mut step, mut count, mut flow) = (Step::default(), 0, Ok(ControlFlow::Continue(())));
    import.read(|frame| {
        step.frame.clone_from(frame);
        step.input = inputs.get(count).copied().unwrap_or_default();
        flow = deliver(count as u64, &step);
        count += 1;
        *flow.as_ref().unwrap_or(&ControlFlow::Break(()))
    })?;
    flow.map(drop)
}
