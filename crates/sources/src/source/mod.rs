//! Play to read, wherever it comes from: a recording, or anything that can be imported.

mod actions;
mod movie;

use std::fmt;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use onlooker_frame::Input;
use onlooker_recording::import::{Format, Import, Reshape, Scale, extension};
use onlooker_recording::{ActionSet, Header, PlayerKind, Reader, Step};

use movie::Replay;
use onlooker_files::hash;
use onlooker_games::profile::Profile;

/// Four sessions of the scripted Pong player, with seeds 1 to 4.
const SAMPLES: [(&str, &[u8]); 4] = [
    ("pong-scripted-1.olr", include_bytes!("../../../../recordings/pong-scripted-1.olr")),
    ("pong-scripted-2.olr", include_bytes!("../../../../recordings/pong-scripted-2.olr")),
    ("pong-scripted-3.olr", include_bytes!("../../../../recordings/pong-scripted-3.olr")),
    ("pong-scripted-4.olr", include_bytes!("../../../../recordings/pong-scripted-4.olr")),
];
/// Assumed where a source does not state its rate.
pub const ATARI_FRAME_RATE: f64 = 60.0;
/// Progress is told in steps of this many frames.
const PROGRESS_STEP: u64 = 256;

/// How to read the files of other programs. A recording needs none of it.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// A game's name or a profile's file.
    pub game: Option<String>,
    pub action_set: Option<ActionSet>,
    /// A CSV of actions. By default, the one in a folder of frames.
    pub actions: Option<PathBuf>,
    pub frame_rate: Option<f64>,
    pub reshape: Reshape,
}

#[derive(Clone)]
enum Origin {
    Recording,
    Sample(&'static [u8]),
    Import(Import, Arc<[Input]>),
    Movie(Arc<Replay>),
}

/// Play that can be read any number of times, frame by frame.
#[derive(Clone)]
pub struct Source {
    path: PathBuf,
    origin: Origin,
    header: Header,
    frames: Option<u64>,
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
        match Format::of(path) {
            Some(format) => Self::of_import(path, format, options),
            None if extension(path) == "bk2" => {
                let (replay, header, warnings) = Replay::open(path, options)?;
                let frames = Some(replay.frames());
                Ok(Self {
                    warnings,
                    ..Self::new(path, Origin::Movie(Arc::new(replay)), header, frames)
                })
            }
            None => Ok(Self::of_recording(path, Origin::Recording, &Reader::open(path)?)),
        }
    }

    /// The four bundled recordings of scripted Pong.
    pub fn samples() -> Vec<Self> {
        let open = |(name, bytes): (&str, &'static [u8])| {
            let reader = Reader::from_bytes(name.as_ref(), bytes).expect("the samples are whole");
            Self::of_recording(name.as_ref(), Origin::Sample(bytes), &reader)
        };
        SAMPLES.map(open).into()
    }

    fn new(path: &Path, origin: Origin, header: Header, frames: Option<u64>) -> Self {
        Self { path: path.to_owned(), origin, header, frames, warnings: Vec::new(), progress: None }
    }

    fn of_recording(path: &Path, origin: Origin, reader: &Reader) -> Self {
        let mut source = Self::new(path, origin, reader.header().clone(), Some(reader.frames()));
        if !reader.is_complete() {
            source.warn(format!("it is cut short; its first {} frames are read", reader.frames()));
        }
        source
    }

    fn of_import(path: &Path, format: Format, options: &ImportOptions) -> Result<Self> {
        let import = Import::open(path, format, options.reshape)?;
        let about = &import.contents().about;
        let frame_rate = options.frame_rate.or(about.frame_rate).unwrap_or(ATARI_FRAME_RATE);
        let profile = match &options.game {
            Some(game) => Profile::find(game)?,
            None => Profile::of(about.game.as_deref().unwrap_or_default()),
        };
        let actions = actions::read(path, import.contents(), &profile, options)?;
        let mut header = Header::new(PlayerKind::Imported, frame_rate);
        header.game = Some(profile.name).filter(|name| !name.is_empty());
        (header.action_set, header.lossy) = (actions.set, about.lossy);
        let (scale, frames) = (import.scale(), import.contents().frames);
        let mut source =
            Self::new(path, Origin::Import(import, actions.inputs.into()), header, frames);
        actions.warnings.into_iter().for_each(|warning| source.warn(warning));
        if let (Scale::Detect, Scale::Shrink([across, down])) = (options.reshape.scale, scale)
            && across * down > 1
        {
            source.warn(format!(
                "it is upscaled {across}×{down}, which is undone; importing with `shrink=1` keeps it"
            ));
        }
        Ok(source)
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

    /// The file's name without its folder.
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or(self.path.as_os_str()).to_string_lossy().into_owned()
    }

    pub fn sha256(&self) -> Result<String> {
        match self.origin {
            Origin::Sample(bytes) => Ok(hash::of_bytes(bytes)),
            _ => hash::of_path(&self.path)
                .with_context(|| format!("cannot read {}", self.path.display())),
        }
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
        matches!(self.origin, Origin::Recording | Origin::Sample(_))
    }

    /// A reader that can seek, where the source is a recording.
    pub fn reader(&self) -> Result<Option<Reader>> {
        Ok(match self.origin {
            Origin::Recording => Some(Reader::open(&self.path)?),
            Origin::Sample(bytes) => Some(Reader::from_bytes(&self.path, bytes)?),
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
        frames: std::ops::Range<u64>,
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
        match (&self.origin, self.reader()?) {
            (Origin::Import(import, inputs), _) => self.read_import(import, inputs, deliver),
            (Origin::Movie(replay), _) => replay.read(deliver),
            (_, Some(mut reader)) => {
                ensure!(
                    reader.frames() > 0,
                    "{} holds no frames; record it again",
                    self.path.display()
                );
                let mut number = frames.start;
                while let Some(step) = reader.step_at(number)?
                    && deliver(number, step)?.is_continue()
                {
                    number += 1;
                }
                Ok(())
            }
            (_, None) => unreachable!("every other origin is a recording"),
        }
    }

    fn read_import(
        &self,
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
        if flow?.is_continue() && !inputs.is_empty() && inputs.len() != count {
            bail!("{}: {}", self.path.display(), actions::miscount(inputs.len(), count as u64));
        }
        Ok(())
    }
}
