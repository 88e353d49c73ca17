//! Play to a model of its player, and that model back to play.
//!
//! A *world* measures play as rows of readings, a [`Schema`] makes those discrete, and
//! `onlooker_bayes` learns from the result.

mod calibration;
mod decisions;
mod file;
pub mod judge;
mod page;
mod player;
mod policy;
mod rhythm;
mod senses;
mod stepper;
mod worlds;

use anyhow::{Context, Result, ensure};
use decisions::Account;
use onlooker_bayes::{Baseline, Data, Family, Fit, Model, Params, Progress};
use onlooker_maps::Map;
use onlooker_play::games::profile::Profile;
use onlooker_play::sources::tracker::TrackerModel;
pub use player::ModelPlayer;
use rhythm::Calibration;
pub use senses::Schema;
use senses::{Encoder, LONGEST_LAG, Steering, complete};
use serde::Serialize;
pub use stepper::Stepper;
pub use worlds::{Play, SenseOptions, pickups_for};
use worlds::{Practice, World};

/// A complete schema, with the tracker, map and pickups that its quantities are measured by.
#[derive(Debug, Clone)]
pub struct Senses {
    schema: Schema,
    world: World,
    fitting: Fitting,
}

/// What is known of the play that senses were fitted to, and is not kept in a file.
#[derive(Debug, Clone, Default)]
struct Fitting {
    steering: Steering,
    practice: Option<Practice>,
}

impl Senses {
    /// Learns how to sense such play, and gives its steps.
    pub fn fit(play: &Play, options: &SenseOptions) -> Result<(Self, Data)> {
        ensure!(
            options.delay <= Some(LONGEST_LAG),
            "the delay must be from 0 to {LONGEST_LAG} steps"
        );
        let mut schema = options.schema.clone();
        let (mut world, readings, practice) = World::fit(play, options, &mut schema)?;
        world.remember(play)?;
        let (schema, steering) = complete(schema, &readings, options.delay)?;
        let data = Encoder::new(&schema, &readings)?.encode(&readings)?;
        Ok((Self { schema, world, fitting: Fitting { steering, practice } }, data))
    }

    /// The steps of other play. Each step's sensors depend on nothing that came after its start.
    /// `note` hears of values that the schema does not list.
    pub fn steps(&self, play: &Play, note: &dyn Fn(&str)) -> Result<Data> {
        let readings = self.world.read(play, &self.schema)?;
        let encoder = Encoder::new(&self.schema, &readings);
        let encoder = encoder.context("the data do not fit the model's schema")?;
        let data = encoder.encode(&readings)?;
        encoder.unlisted(&readings).iter().for_each(|text| note(text));
        if matches!(play, Play::Tables(_)) {
            let used = readings.empty_columns().filter(|name| self.schema.mentions(name));
            used.for_each(|name| note(&format!("the model reads `{name}`, which is empty")));
        }
        Ok(data)
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// What each sensor reads, the high-level ones first.
    pub fn names(&self) -> Vec<String> {
        let name =
            |reads: &[String]| if reads.is_empty() { "nothing".into() } else { reads.join(", ") };
        self.schema.sensors().map(|sensor| name(&sensor.reads)).collect()
    }

    /// The game, where it senses recordings.
    pub fn profile(&self) -> Option<&Profile> {
        self.tracker_model().map(TrackerModel::profile)
    }

    pub fn tracker_model(&self) -> Option<&TrackerModel> {
        self.world.tracker.as_ref()
    }

    /// How many steps late [`Self::fit`] found the player to see what it steers by.
    pub fn delay(&self) -> Option<usize> {
        self.fitting.steering.delay
    }

    pub fn map(&self) -> Option<&Map> {
        self.world.map.as_ref()
    }
}

/// A model of a player, with all that is needed to score it on new play or let it play.
#[derive(Debug, Clone)]
pub struct Imitator {
    senses: Senses,
    model: Model,
    /// A name for each decision.
    decisions: Vec<String>,
    baseline: Baseline,
    calibration: Option<Calibration>,
}

/// Nats a step on some play.
#[derive(Debug, Clone, Serialize)]
pub struct Score {
    pub model: Family,
    pub log_loss: f64,
    /// Of a model that knows only the previous action, learned from the same play.
    pub baseline_log_loss: f64,
    pub steps: usize,
    pub sequences: usize,
}

impl Imitator {
    /// Learns from steps that `senses` gave. The schema's focus weights replace those of `params`.
    /// Decisions that never occur are dropped.
    pub fn learn(
        senses: Senses,
        data: &Data,
        params: &Params,
        watch: &(dyn Fn(Progress) + Sync),
    ) -> Result<(Self, Fit)> {
        let mut params = params.clone();
        params.weights = senses.schema.weights()?;
        let mut fit = params.fit(data, watch)?;
        let account = loop {
            let account = Account::of(&fit.model, data)?;
            let kept = account.occurring();
            if kept.is_empty() || kept.len() == fit.model.decisions() {
                break account;
            }
            params.start = Some(fit.model.keeping(&kept)?);
            fit.model = params.fit(data, watch)?.model;
        };
        let mut imitator = Self {
            decisions: account.names(&senses.schema),
            baseline: Baseline::fit(data),
            senses: senses.clone(),
            model: fit.model.clone(),
            calibration: None,
        };
        let can_play = |it: &&Practice| policy::Policy::new(&imitator, &it.kinds, 0).is_ok();
        if let Some(practice) = senses.fitting.practice.as_ref().filter(can_play) {
            imitator.calibration = Some(Calibration::fit(&imitator, data, practice, params.seed)?);
        }
        Ok((imitator, fit))
    }

    /// Goes on learning from this model's tables, with its senses, its decisions and its calibration.
    pub fn refine(
        &self,
        data: &Data,
        params: &Params,
        watch: &(dyn Fn(Progress) + Sync),
    ) -> Result<(Self, Fit)> {
        let mut params = params.clone();
        (params.start, params.weights) = (Some(self.model.clone()), self.senses.schema.weights()?);
        let fit = params.fit(data, watch)?;
        let mut refined =
            Self { model: fit.model.clone(), baseline: Baseline::fit(data), ..self.clone() };
        refined.senses.fitting = Fitting::default();
        Ok((refined, fit))
    }

    /// Notes more play that it has learned from, which the judge will not take for unseen.
    pub fn remember(&mut self, play: &Play) -> Result<()> {
        self.senses.world.remember(play)
    }

    /// What each decision is called.
    pub fn decisions(&self) -> &[String] {
        &self.decisions
    }

    /// The power to which its odds are raised in play, if it was calibrated.
    pub fn power(&self) -> Option<f64> {
        self.calibration.as_ref().map(|it| it.power)
    }

    /// How much it heeds the outlook's route in play, if it was calibrated so. 1 is not at all.
    pub fn heed(&self) -> Option<f64> {
        self.calibration.as_ref()?.heed
    }

    pub fn senses(&self) -> &Senses {
        &self.senses
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Predicts each step's action from its sensors and the steps before it.
    pub fn score(&self, data: &Data) -> Result<Score> {
        Ok(Score {
            model: self.model.family(),
            log_loss: self.model.log_loss(data)?,
            baseline_log_loss: self.baseline.log_loss(data)?,
            steps: data.steps(),
            sequences: data.sequences().count(),
        })
    }
}
