//! A model of a game, and the audit.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{bail, ensure};
use onlooker_models::audit::AuditReport;
use onlooker_models::explain::Explanation;
use onlooker_models::{GameModel, Learner};
use onlooker_pairs as pairs;
use onlooker_play::sources::source::Source;
use onlooker_report::Page;
use onlooker_rules as rules;
use pyo3::prelude::*;

use crate::job::Job;
use crate::play::{Play, sources};
use crate::tracker::{self, Tracker};
use crate::{Result, claim, to_json};

/// For how long a new model's game is played, to see whether it is one.
const TRIAL_MINUTES: f64 = 10.0;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct LearnSettings {
    game: Option<String>,
    tracker: Option<String>,
    model: String,
    seed: u64,
    most_rules: Option<usize>,
    reduce: Option<String>,
    pixels_only: bool,
}

impl LearnSettings {
    fn learner(&self) -> anyhow::Result<Learner> {
        match self.model.as_str() {
            "rules" => {
                ensure!(self.reduce.is_none(), "`reduce` is for `model=pairs`; leave it out");
                let mut params = rules::Params::default();
                params.most_rules = self.most_rules.unwrap_or(params.most_rules);
                params.seed = self.seed;
                Ok(Learner::Rules(params))
            }
            "pairs" => {
                ensure!(
                    self.most_rules.is_none(),
                    "`most_rules` is for `model=rules`; leave it out"
                );
                let mut params = pairs::Params::default();
                params.reduction =
                    self.reduce.as_deref().map_or(Ok(params.reduction), str::parse)?;
                params.seed = self.seed;
                Ok(Learner::Pairs(params))
            }
            other => bail!("`model` is {other:?}; the models are `rules` and `pairs`"),
        }
    }
}

#[pyclass(frozen)]
pub struct Model(pub Arc<GameModel>);

#[pymethods]
impl Model {
    #[staticmethod]
    fn learn(plays: Vec<PyRef<Play>>, settings: LearnSettings) -> Result<Job> {
        let (plays, learner) =
            (Source::pixels_only(sources(&plays), settings.pixels_only), settings.learner()?);
        let options = tracker::options(settings.game, settings.tracker.as_deref())?;
        Job::start(move |watch| {
            let model = GameModel::learn(&watch.reading(plays), &options, &learner)?;
            if model.mechanics().is_some() && model.tracker_model().art().is_some() {
                let trial = model.try_out(TRIAL_MINUTES, settings.seed)?;
                trial.warnings.iter().for_each(|text| watch.note(text));
            }
            Ok(Self(model.into()))
        })
    }

    #[staticmethod]
    fn open(path: PathBuf) -> Result<Job> {
        Job::start(move |_| Ok(Self(GameModel::open(&path)?.into())))
    }

    #[staticmethod]
    fn from_text(text: String) -> Result<Job> {
        Job::start(move |_| Ok(Self(GameModel::from_text(&text)?.into())))
    }

    fn to_text(&self) -> Result<String> {
        Ok(self.0.to_text()?)
    }

    fn tracker(&self) -> Tracker {
        Tracker(self.0.tracker_model().clone().into())
    }

    /// Its game's name and minimal actions, its frame rate and skip, and whether it holds rules.
    fn facts(&self) -> (&str, Option<&[u8]>, f64, u32, bool) {
        let (model, profile) = (&self.0, self.0.tracker_model().profile());
        let actions = profile.minimal_actions();
        (&profile.name, actions, model.frame_rate(), model.frame_skip(), model.rules().is_ok())
    }

    fn fidelity(&self, plays: Vec<PyRef<Play>>, seed: u64) -> Result<Job> {
        let (model, plays) = (self.0.clone(), sources(&plays));
        Job::start(move |watch| to_json(&model.fidelity(&watch.reading(plays), seed)?))
    }

    fn evaluate(&self, plays: Vec<PyRef<Play>>) -> Result<Job> {
        let (model, plays) = (self.0.clone(), sources(&plays));
        Job::start(move |watch| to_json(&model.evaluate(&watch.reading(plays))?.scores()))
    }

    fn explain(
        &self,
        plays: Vec<PyRef<Play>>,
        entity: Option<String>,
        page: Option<PathBuf>,
        force: bool,
    ) -> Result<Job> {
        let (model, plays) = (self.0.clone(), sources(&plays));
        let page = page.map(|path| claim(&path, force)).transpose()?;
        Job::start(move |watch| {
            let mut explanation = Explanation::of(&model, &watch.reading(plays))?;
            if let Some(name) = &entity {
                explanation = explanation.only(name)?;
            }
            page.iter().try_for_each(|page| page.write(explanation.to_page("The rules")?))?;
            Ok(explanation.to_json().to_string())
        })
    }

    fn summary(&self) -> Result<String> {
        Ok(Explanation::of(&self.0, &[])?.summary())
    }

    /// A page with each kind's sprites and main rules.
    fn overview(&self) -> Result<String> {
        let overview = Explanation::of(&self.0, &[])?.overview()?;
        Ok(Page::new("The learned game", vec![overview]).to_html())
    }
}

#[pyfunction]
pub fn audit(
    plays: Vec<PyRef<Play>>,
    against: Vec<PyRef<Play>>,
    game: Option<String>,
    seed: u64,
    page: Option<PathBuf>,
    force: bool,
) -> Result<Job> {
    let page = page.map(|path| claim(&path, force)).transpose()?;
    let (sets, options) = ([sources(&plays), sources(&against)], tracker::options(game, None)?);
    Job::start(move |watch| {
        let plays = watch.reading(sets.concat());
        sets.iter().try_for_each(|set| Source::check_distinct(set))?;
        let report = AuditReport::of(&plays, sets[0].len(), &options, seed)?;
        page.iter().try_for_each(|page| page.write(report.to_page()?))?;
        to_json(&report.to_json()?)
    })
}
