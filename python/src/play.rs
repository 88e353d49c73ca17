//! Play with random access, and frames and actions between Python and the library.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Context, anyhow, bail};
use onlooker::Frame;
use onlooker_models::overlay;
use onlooker_play::draw::export::Export;
use onlooker_play::draw::overlay::Layers;
use onlooker_play::sources::source::{ImportOptions, Progress, Source};
use onlooker_recording::import::Scale;
use onlooker_recording::{ActionSet, End, Reader, Unknown};
use onlooker_scene::Rect;
use onlooker_study::{Question, SummaryFiles, summarise};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use serde_json::json;

use crate::job::{Job, Watch};
use crate::model::Model;
use crate::{Result, existing, lock, to_json};

/// Three bytes a pixel, the height and the width.
pub type Picture<'py> = (Bound<'py, PyByteArray>, usize, usize);

pub fn picture<'py>(py: Python<'py>, frame: &Frame) -> Picture<'py> {
    (PyByteArray::new(py, &frame.to_rgb()), frame.height(), frame.width())
}

/// Takes one array after another, and indexes only the rows that changed.
#[derive(Default)]
pub struct Screen {
    shown: Vec<u8>,
    next: Vec<u8>,
}

impl Screen {
    /// `frame` must be the one that it last wrote, if any.
    pub fn read(&mut self, py: Python, array: &PyBuffer<u8>, frame: &mut Frame) -> Result<()> {
        let &[height, width, 3] = array.shape() else {
            return Err(anyhow!("`frame` has shape {:?}; give H×W×3", array.shape()).into());
        };
        Frame::check_size(width, height)?;
        self.next.resize(array.item_count(), 0);
        array.copy_to_slice(py, &mut self.next)?;
        if !self.shown.is_empty() && (frame.width(), frame.height()) == (width, height) {
            frame.update(&self.shown, &self.next);
        } else {
            *frame = Frame::from_rgb(width, height, &self.next)?;
        }
        std::mem::swap(&mut self.shown, &mut self.next);
        Ok(())
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct ImportSettings {
    game: Option<String>,
    action_set: Option<String>,
    actions: Option<PathBuf>,
    frame_skip: Option<u32>,
    frame_rate: Option<f64>,
    align: Option<String>,
    lossy: bool,
    clipped_rewards: bool,
    shrink: Option<[u16; 2]>,
    crop: Option<[u16; 4]>,
    resize: Option<[u16; 2]>,
}

impl ImportSettings {
    fn options(self) -> anyhow::Result<ImportOptions> {
        let sizes = self.resize.iter().chain(&self.shrink).flatten();
        let mut sides = self.crop.iter().flat_map(|crop| &crop[2..]).chain(sizes);
        anyhow::ensure!(
            sides.all(|&side| side > 0),
            "`crop`, `shrink` and `resize` need sides above 0"
        );
        let mut options = ImportOptions {
            game: self.game,
            actions: self.actions,
            frame_skip: self.frame_skip,
            frame_rate: self.frame_rate,
            align: self.align.map(|name| name.parse()).transpose()?,
            lossy: self.lossy,
            clipped_rewards: self.clipped_rewards,
            ..Default::default()
        };
        self.action_set.iter().try_for_each(|set| options.set_actions(set))?;
        let crop = self.crop.map(|sides| sides.map(i32::from));
        options.reshape.crop = crop.map(|[x, y, width, height]| Rect::new(x, y, width, height));
        let resize = self.resize.map(|size| Scale::Resize(size.map(usize::from)));
        let shrink = self.shrink.map(|block| Scale::Shrink(block.map(usize::from)));
        options.reshape.scale = resize.or(shrink).unwrap_or_default();
        Ok(options)
    }
}

fn watched(options: ImportOptions, watch: &Arc<Watch>) -> ImportOptions {
    let watch = watch.clone();
    ImportOptions { progress: Progress::new(move |frames| watch.tick(frames)), ..options }
}

/// Always a private copy of a recording, so that it can seek and stays what was opened.
#[pyclass(frozen)]
pub struct Play {
    pub source: Source,
    /// With the process that opened it, since a fork would share its place in the file.
    reader: Mutex<Option<(u32, Reader)>>,
}

impl Play {
    pub fn new(source: Source) -> Self {
        Self { source, reader: Mutex::default() }
    }
}

pub fn sources(plays: &[PyRef<Play>]) -> Vec<Source> {
    plays.iter().map(|play| play.source.clone()).collect()
}

#[pymethods]
impl Play {
    #[staticmethod]
    fn open(path: PathBuf, settings: ImportSettings) -> Result<Job> {
        let options = settings.options()?;
        Job::start(move |watch| {
            let source = Source::open_with(&path, &watched(options, watch))?;
            source.warnings().iter().for_each(|text| watch.note(text));
            watch.reading(vec![source])[0].kept().map(Self::new)
        })
    }

    #[staticmethod]
    fn from_npz(name: String, bytes: &[u8], settings: ImportSettings) -> Result<Job> {
        let (options, bytes) = (settings.options()?, Arc::<[u8]>::from(bytes));
        Job::start(move |watch| {
            let source = Source::from_npz(&name, bytes, &watched(options, watch))?;
            source.warnings().iter().for_each(|text| watch.note(text));
            Ok(Self::new(source))
        })
    }

    #[staticmethod]
    fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        Ok(Self::new(Source::from_bytes(name, bytes)?))
    }

    #[staticmethod]
    fn samples() -> Vec<Self> {
        Source::samples().into_iter().map(Self::new).collect()
    }

    fn to_bytes(&self) -> Result<Job> {
        let source = self.source.clone();
        Job::start(move |watch| watch.reading(vec![source])[0].to_bytes())
    }

    fn facts(&self) -> String {
        let (source, header) = (&self.source, self.source.header());
        let is_numbered = !header.unknown.contains(&Unknown::ActionSet);
        let profile = Export::of(source).profile;
        let facts = json!({
            "name": source.path().to_string_lossy(),
            "frames": source.frames(),
            "episodes": source.episodes(),
            "game": header.game,
            "frame_rate": header.frame_rate,
            "frame_skip": header.frame_skip,
            "action_set": header.action_set.or(is_numbered.then_some(ActionSet::Full)),
            "actions": header.actions,
            "mode": header.mode,
            "difficulty": header.difficulty,
            "clipped_rewards": header.clipped_rewards,
            "minimal_actions": profile.minimal_actions(),
        });
        facts.to_string()
    }

    fn frame<'py>(&self, py: Python<'py>, number: u64) -> Result<Picture<'py>> {
        let frame = py.detach(|| {
            let (mut slot, process) = (lock(&self.reader), std::process::id());
            slot.take_if(|(opener, _)| *opener != process);
            let (_, reader) = match &mut *slot {
                Some(opened) => opened,
                none => none.insert((process, self.source.reader()?.context("it cannot seek")?)),
            };
            let step = reader.step_at(number)?.context("the recording has become shorter")?;
            anyhow::Ok(step.frame.clone())
        })?;
        Ok(picture(py, &frame))
    }

    /// Each frame's applied action; and its outcome, field by field, if any has one.
    fn steps(&self) -> Result<Job> {
        let source = self.source.clone();
        Job::start(move |watch| {
            let (profile, mut actions) = (Export::of(&source).profile, Vec::new());
            let outcomes = source.outcomes()?;
            if source.frames() != Some(0) {
                watch.reading(vec![source.clone()])[0].read(|step| {
                    actions.push(profile.code_of(&step.input));
                    Ok(())
                })?;
            }
            let rewards = Vec::from_iter(outcomes.iter().map(|outcome| outcome.reward));
            let lives = Vec::from_iter(outcomes.iter().map(|outcome| outcome.lives));
            let chosen = Vec::from_iter(outcomes.iter().map(|outcome| outcome.chosen));
            let ends = |end| {
                Vec::from_iter(outcomes.iter().map(|outcome| u8::from(outcome.end == Some(end))))
            };
            Ok((actions, rewards, ends(End::Terminated), ends(End::Truncated), lives, chosen))
        })
    }

    fn check_actions(&self) -> Result<()> {
        Ok(self.source.check_actions()?)
    }

    fn save(&self, target: PathBuf, model: Option<&Model>, settings: SaveSettings) -> Result<Job> {
        let (source, model) = (self.source.clone(), model.map(|model| model.0.clone()));
        let layers = settings.layers()?;
        Job::start(move |watch| {
            let source = &watch.reading(vec![source])[0];
            let mut export = Export::of(source);
            export.frames = settings.frames[0]..settings.frames[1];
            if layers != Layers::default() || model.is_some() {
                let track = layers.tracks.then(Default::default);
                export.overlay =
                    Some((overlay(source, layers, model.as_deref(), track.as_ref())?, 2));
            }
            export.to(&target, existing(settings.force))
        })
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct SaveSettings {
    frames: [u64; 2],
    overlay: Vec<String>,
    force: bool,
}

impl SaveSettings {
    fn layers(&self) -> anyhow::Result<Layers> {
        let mut layers = Layers::default();
        for name in &self.overlay {
            match name.as_str() {
                "inputs" => layers.inputs = true,
                "difference" => layers.difference = true,
                "tracks" => layers.tracks = true,
                _ => bail!("`overlay` has {name:?}; the layers are inputs, difference and tracks"),
            }
        }
        Ok(layers)
    }
}

#[pyfunction]
pub fn is_play(path: PathBuf) -> bool {
    Source::is_play(&path)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct SummarySettings {
    game: Option<String>,
    pixels_only: bool,
    compare: Vec<String>,
    conditions: Vec<String>,
    measure: Vec<String>,
    report: Option<PathBuf>,
    force: bool,
}

#[pyfunction]
pub fn summary(plays: Vec<PyRef<Play>>, settings: SummarySettings) -> Result<Job> {
    let plays = Source::pixels_only(sources(&plays), settings.pixels_only);
    Job::start(move |watch| {
        let measures = settings.measure.iter().map(|name| name.parse().map_err(anyhow::Error::msg));
        let measures = measures.collect::<anyhow::Result<Vec<_>>>()?;
        let question = Question::new(&settings.compare, &settings.conditions, &measures)?;
        let (report, existing) = (settings.report.as_deref(), existing(settings.force));
        let files = SummaryFiles::claim(None, report, question.is_some(), existing, &[])?;
        let mut summary = summarise(&watch.reading(plays), settings.game.as_deref())?;
        summary.warnings().iter().for_each(|text| watch.note(text));
        summary.comparison = question.map(|asked| asked.answer(&summary.sessions)).transpose()?;
        files.write(&summary)?;
        to_json(&summary)
    })
}
