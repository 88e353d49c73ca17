//! A fitted tracker, on whole recordings and live.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use anyhow::{Context, ensure};
use onlooker::{Frame, Input, TrackerModel};
use onlooker_play::draw::overlay::sprite_sheet;
use onlooker_play::sources::source::ImportOptions;
use onlooker_play::sources::tracker::{OnlineTracker, TrackerOptions};
use onlooker_scene::{Kind, Layout, Object, Rect};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use serde_json::json;

use crate::actions::Actions;
use crate::job::Job;
use crate::play::{Play, Screen, sources};
use crate::{Result, lock, to_json};

/// Stands for an empty cell of a table.
const MISSING: i64 = i64::MIN;

pub fn options(game: Option<String>, tracker: Option<&str>) -> anyhow::Result<TrackerOptions> {
    Ok(TrackerOptions::new(game.as_deref(), tracker.map(str::parse).transpose()?))
}

fn kinds_json(kinds: &[Kind], layout: &Layout) -> String {
    let entry = |(at, kind): (usize, &Kind)| {
        let label = layout.labels.get(at).unwrap_or(&kind.name);
        json!({"entity": kind.name, "label": label, "role": kind.role, "controlled": kind.controlled})
    };
    serde_json::Value::from_iter(kinds.iter().enumerate().map(entry)).to_string()
}

#[pyclass(frozen)]
pub struct Tracker(pub Arc<TrackerModel>);

#[pymethods]
impl Tracker {
    #[staticmethod]
    fn fit(plays: Vec<PyRef<Play>>, game: Option<String>, tracker: Option<&str>) -> Result<Job> {
        let (plays, options) = (sources(&plays), options(game, tracker)?);
        Job::start(move |watch| {
            let tracker = TrackerModel::fit(&watch.reading(plays), &options)?;
            tracker.warnings().iter().for_each(|text| watch.note(text));
            Ok(Self(tracker.into()))
        })
    }

    #[staticmethod]
    fn from_json(text: &str) -> Result<Self> {
        Ok(Self(serde_json::from_str::<TrackerModel>(text)?.into()))
    }

    fn to_json(&self) -> Result<String> {
        Ok(to_json(&*self.0)?)
    }

    fn kinds(&self) -> String {
        let online = self.0.online();
        kinds_json(online.kinds(), &online.layout())
    }

    fn sheet(&self) -> Result<Option<Vec<u8>>> {
        Ok(self.0.art().map(|art| sprite_sheet(&art)).transpose()?)
    }

    /// Rows of 64-bit numbers, with the kinds and the buttons' names that they refer to.
    fn track(&self, play: &Play) -> Result<Job> {
        let (tracker, source) = (self.0.clone(), play.source.clone());
        Job::start(move |watch| {
            let (layout, mut rows, mut held) =
                (tracker.online().layout(), Vec::new(), BTreeMap::new());
            let source = &watch.reading(vec![source])[0];
            let online = tracker.online_for(source)?.learning_kinds().follow(
                source,
                u64::MAX,
                |frame, online| {
                    let action = online.scene().action;
                    held.entry(action.buttons.0).or_insert_with(|| action.buttons.to_string());
                    for object in &online.scene().objects {
                        let Object { id, kind, position: [x, y], bounds, symbol, sighted } =
                            *object;
                        let Rect { left, top, width, height } = bounds;
                        let which = [frame as i64, id.into(), kind as i64];
                        let place = [x, y, left, top, width, height].map(i64::from);
                        let rest = [symbol.into(), sighted.into(), action.buttons.0.into()];
                        let cells =
                            [action.pointer.map(i64::from), layout.value(kind, online.status())];
                        let row = which.into_iter().chain(place).chain(rest);
                        let row = row.chain(cells.map(|cell| cell.unwrap_or(MISSING)));
                        let row = row.chain(online.status().camera.map(i64::from));
                        row.for_each(|number| rows.extend_from_slice(&number.to_ne_bytes()));
                    }
                    Ok(())
                },
            )?;
            Ok((rows, kinds_json(online.kinds(), &layout), held))
        })
    }

    fn start(&self, set: &str) -> Result<Live> {
        let (profile, mut options) = (self.0.profile(), ImportOptions::default());
        options.set_actions(set)?;
        let codes =
            options.action_set.map_or(Some(options.action_names.codes()), |set| profile.codes(set));
        let codes = codes.context("each game has its own minimal set; fit with `game=NAME`")?;
        let mut following = Following::new(&self.0);
        following.online = following.online.learning_kinds();
        Ok(Live { actions: Actions::new(profile, codes), following: Mutex::new(following) })
    }
}

/// An online tracker that takes arrays.
pub struct Following {
    pub online: OnlineTracker,
    pub layout: Layout,
    /// The height and width that it was fitted to, where it knows them.
    size: Option<[usize; 2]>,
    screen: Screen,
    frame: Frame,
}

impl Following {
    pub fn new(tracker: &TrackerModel) -> Self {
        let (online, background) = (tracker.live(), tracker.art().map(|art| art.background()));
        let size = background.map(|frame| [frame.height(), frame.width()]);
        let (screen, frame) = Default::default();
        Self { layout: online.layout(), online, size, screen, frame }
    }

    pub fn see(&mut self, py: Python, array: &PyBuffer<u8>, input: &Input) -> Result<()> {
        self.check_size(array.shape())?;
        self.screen.read(py, array, &mut self.frame)?;
        self.online.see(&self.frame, input);
        Ok(())
    }

    fn check_size(&self, shape: &[usize]) -> anyhow::Result<()> {
        let Some(size @ [height, width]) = self.size else { return Ok(()) };
        ensure!(
            shape.starts_with(&size),
            "`frame` has shape {shape:?}, but the tracker was fitted to frames {height} high and \
             {width} wide; give frames like those"
        );
        Ok(())
    }
}

/// Id, entity, label, x, y, width, height, symbol, whether it is sighted, and its value.
type Row<'a> = (u32, &'a str, &'a str, i32, i32, i32, i32, u32, bool, Option<i64>);

/// The lock only makes it `Sync`: `&mut self` already refuses a second thread.
#[pyclass]
pub struct Live {
    actions: Actions,
    following: Mutex<Following>,
}

#[pymethods]
impl Live {
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        frame: PyBuffer<u8>,
        action: i64,
    ) -> Result<Bound<'py, PyAny>> {
        let mut following = lock(&self.following);
        following.see(py, &frame, &self.actions.get(action)?)?;
        let Following { online, layout, .. } = &*following;
        let row = |object: &Object| -> Row {
            let Object { id, kind, position: [x, y], bounds, symbol, sighted } = *object;
            let (name, value) = (&online.kinds()[kind].name, layout.value(kind, online.status()));
            let label = layout.labels.get(kind).unwrap_or(name);
            (id, name, label, x, y, bounds.width, bounds.height, symbol, sighted, value)
        };
        Ok(Vec::from_iter(online.scene().objects.iter().map(row)).into_pyobject(py)?)
    }

    fn reset(&self) {
        lock(&self.following).online.start_episode();
    }

    fn camera(&self) -> (i32, i32) {
        lock(&self.following).online.status().camera.into()
    }

    /// The score, the opponent's, the lives, and whether the game is over.
    fn status(&self) -> (Option<i64>, Option<i64>, Option<i64>, bool) {
        let following = lock(&self.following);
        let status = following.online.status();
        (status.score, status.opponent, status.lives, status.over)
    }
}
