//! Play to read, wherever it comes from: a recording, or anything that can be imported.

mod actions;
mod align;
mod episodes;
mod import;
mod joins;
mod logs;
mod movie;
mod pictures;
mod reading;
mod spool;
mod together;

use std::fmt;
use std::fs::File;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use align::Row;
use anyhow::{Context, Result, ensure};
use logs::Log;
use movie::Replay;
use onlooker_files::hash;
use onlooker_recording::import::{Align, Contents, Format, Import, Reshape, extension};
use onlooker_recording::{ActionList, ActionSet, Header, Outcome, Reader, Step, Writer};
use spool::Spool;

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

/// Hears how many more frames have been read, now and then.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<dyn Fn(u64) + Send + Sync>>);

impl Progress {
    pub fn new(listener: impl Fn(u64) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    fn tell(&self, frame: u64) {
        self.0
            .iter()
            .filter(|_| frame.is_multiple_of(PROGRESS_STEP))
            .for_each(|listener| listener(PROGRESS_STEP));
    }
}

/// How to read the files of other programs. What is not given is worked out, or left unknown.
#[derive(Clone, Default)]
pub struct ImportOptions {
    /// A game's name or a profile's file.
    pub game: Option<String>,
    pub action_set: Option<ActionSet>,
    /// What each code stands for, in place of one of ALE's sets.
    pub action_names: ActionList,
    /// A CSV of actions. By default, the one in a folder of frames.
    pub actions: Option<PathBuf>,
    /// Frames a second. By default the source's own, or the console's over the frame skip.
    pub frame_rate: Option<f64>,
    pub reshape: Reshape,
    /// How many of the console's frames each picture stands for.
    pub frame_skip: Option<u32>,
    pub align: Option<Align>,
    /// Has the tracker snap colours, even where no damage is detected.
    pub lossy: bool,
    /// Says that each reward is only the sign of the points.
    pub clipped_rewards: bool,
    /// For the reading that opening takes.
    pub progress: Progress,
}

impl ImportOptions {
    /// Takes `full`, `minimal`, or the names of the actions with commas between them.
    pub fn set_actions(&mut self, set: &str) -> Result<()> {
        match set.to_lowercase().as_str() {
            "full" => self.action_set = Some(ActionSet::Full),
            "minimal" => self.action_set = Some(ActionSet::Minimal),
            _ => {
                self.action_names = set.parse().context(
                    "the action set must be `full`, `minimal` or the actions' names in order",
                )?;
            }
        }
        Ok(())
    }
}

#[derive(Clone)]
enum Origin {
    Recording,
    Spool(Spool),
    /// Pictures alone, which are read from their start each time.
    Import(Arc<Import>),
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
    /// For an import with steps, which of the origin's pictures each frame is.
    rows: Option<Arc<[Row]>>,
    /// Those of the whole origin, once they have been read. Its parts share them.
    outcomes: Arc<OnceLock<Vec<Outcome>>>,
    /// Whether its outcomes are withheld.
    is_bare: bool,
    warnings: Vec<String>,
    progress: Progress,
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
        Self::of_recording(path, Origin::Recording, &Reader::open(path)?).settled(options)
    }

    /// Whether a path names frames of play, as against a table.
    pub fn is_play(path: &Path) -> bool {
        Format::of(path).is_some()
            || matches!(extension(path).as_str(), "olr" | "bk2")
            || Log::find(path).is_some()
    }

    /// Every file that opening `path` reads, none of which an output may replace.
    pub fn files(path: &Path) -> Vec<PathBuf> {
        let mut files =
            Log::find(path).map_or(vec![path.into()], |log| vec![log.pictures, log.table]);
        files.extend(
            Format::of(&files[0]).map(|format| format.companions(&files[0])).unwrap_or_default(),
        );
        files.extend(actions::csv_beside_frames(path).ok().flatten());
        files
    }

    /// Play from memory, as the bytes that `np.savez` writes. It is read as that file would be.
    pub fn from_npz(
        name: &str,
        bytes: impl Into<Arc<[u8]>>,
        options: &ImportOptions,
    ) -> Result<Self> {
        let import = Import::from_npz(name.as_ref(), bytes.into(), options.reshape)?;
        let contents = Contents { is_named_as_export: false, ..import.contents().clone() };
        Self::of_import(name.as_ref(), name.as_ref(), import, contents, options)?.kept()
    }

    /// A private copy as a recording, which can seek, and which no change to any file touches.
    pub fn kept(&self) -> Result<Self> {
        let spool = self.spool()?;
        let copy = Self::of_recording(
            &self.path,
            Origin::Spool(spool.clone()),
            &spool.reader(&self.path)?,
        );
        Ok(Self { header: self.header.clone(), warnings: self.warnings.clone(), ..copy })
    }

    fn spool(&self) -> Result<Spool> {
        match (&self.origin, &self.rows, &self.part) {
            (Origin::Spool(spool), None, None) => Ok(spool.clone()),
            (Origin::Recording, None, None) => {
                let mut file = File::open(&self.path)
                    .with_context(|| format!("cannot read {}", self.path.display()))?;
                Spool::fill(|out| Ok(std::io::copy(&mut file, out).map(drop)?))
            }
            _ => Spool::fill(|out| self.write_to(out)),
        }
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
        let spool = Spool::Memory(bytes.into());
        let reader = spool.reader(name.as_ref())?;
        Ok(Self::of_recording(name.as_ref(), Origin::Spool(spool), &reader))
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
            rows: None,
            outcomes: Arc::default(),
            is_bare: false,
            warnings: Vec::new(),
            progress: Progress::default(),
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
        Self { progress: Progress::new(progress), ..self }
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
        let hash = match (&self.origin, &self.rows) {
            (Origin::Spool(spool), None) => hash::of_stream(spool.bytes()),
            _ => hash::of_path(&self.path),
        };
        hash.with_context(|| format!("cannot read {}", self.path.display()))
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

    /// Whether it is quick to read and to seek in.
    pub fn is_recording(&self) -> bool {
        matches!(self.origin, Origin::Recording | Origin::Spool(_))
    }

    /// A reader that can seek, where the source is a whole recording. [`Self::kept`] always is.
    pub fn reader(&self) -> Result<Option<Reader>> {
        if self.part.is_some() || self.rows.is_some() { Ok(None) } else { self.whole_reader() }
    }

    fn whole_reader(&self) -> Result<Option<Reader>> {
        Ok(match &self.origin {
            Origin::Recording => Some(Reader::open(&self.path)?),
            Origin::Spool(spool) => Some(spool.reader(&self.path)?),
            Origin::Import(_) | Origin::Movie(_) => None,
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
            self.progress.tell(number);
            Ok(if number + 1 < frames.end {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            })
        };
        match (&self.origin, self.whole_reader()?) {
            (Origin::Import(import), _) => read_import(import, deliver),
            (Origin::Movie(replay), _) => replay.read(deliver),
            (_, Some(mut reader)) => {
                ensure!(
                    reader.frames() > 0,
                    "{} holds no frames; record it again",
                    self.path.display()
                );
                let count = self.frames.filter(|_| self.part.is_some() || self.rows.is_some());
                let mut imported = Step::default();
                for number in frames.start..count.unwrap_or(u64::MAX) {
                    let at = self.start() + number;
                    let row = self.rows.as_ref().map(|rows| &rows[at as usize]);
                    let Some(mut step) = reader.step_at(row.map_or(at, |row| row.picture))? else {
                        break;
                    };
                    if let Some(row) = row {
                        imported.frame.clone_from(&step.frame);
                        imported.input = row.input;
                        step = &imported;
                    }
                    if deliver(number, step)?.is_break() {
                        break;
                    }
                }
                Ok(())
            }
            (_, None) => unreachable!("every other origin is a recording"),
        }
    }
}

fn read_import(
    import: &Import,
    mut deliver: impl FnMut(u64, &Step) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let (mut step, mut count, mut flow) = (Step::default(), 0, Ok(ControlFlow::Continue(())));
    import.read(|frame| {
        step.frame.clone_from(frame);
        flow = deliver(count, &step);
        count += 1;
        *flow.as_ref().unwrap_or(&ControlFlow::Break(()))
    })?;
    flow.map(drop)
}
