//! Play to a model of its player, and that model back to play.
//!
//! A *world* measures play as rows of readings, a [`Schema`] makes those discrete, and
//! `onlooker_bayes` learns from the result.

mod file;
pub mod judge;
mod page;
mod player;
mod senses;
mod worlds;

use anyhow::{Context, Result};
use onlooker_bayes::{Baseline, Data, Family, Fit, Model, Params, Progress};
use serde::Serialize;

use onlooker_games::profile::Profile;
use onlooker_maps::Map;
use onlooker_sources::tracker::TrackerModel;
pub use player::ModelPlayer;
pub use senses::Schema;
use senses::{Encoder, complete};
use worlds::World;
pub use worlds::{Play, SenseOptions, pickups_for};

/// A complete schema, with the tracker, map and pickups that its quantities are measured by.
#[derive(Debug, Clone)]
pub struct Senses {
    schema: Schema,
    world: World,
    /// How often the studied play was perturbed, with the baseline of that play as it was recorded.
    perturbed: Option<(usize, Baseline)>,
}

impl Senses {
    /// Learns how to sense such play, and gives its steps.
    pub fn fit(play: &Play, options: &SenseOptions) -> Result<(Self, Data)> {
        let mut schema = options.schema.clone();
        let (world, readings) = World::fit(play, options, &mut schema)?;
        let perturbed = world.perturb(&readings, options)?;
        let taught = perturbed.as_ref().map_or(&readings, |perturbed| &perturbed.0);
        let schema = complete(schema, taught)?;
        let encoder = Encoder::new(&schema, taught)?;
        let data = encoder.encode(taught)?;
        // Shoves would only handicap the baseline.
        let recorded = |(_, count)| anyhow::Ok((count, Baseline::fit(&encoder.encode(&readings)?)));
        let perturbed = perturbed.map(recorded).transpose()?;
        Ok((Self { schema, world, perturbed }, data))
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

    /// How often [`Self::fit`] shoved the player aside in the steps that it gave.
    pub fn shoves(&self) -> usize {
        self.perturbed.as_ref().map_or(0, |perturbed| perturbed.0)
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
}

/// Nats a step on some play.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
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
    pub fn learn(
        senses: Senses,
        data: &Data,
        params: &Params,
        watch: &(dyn Fn(Progress) + Sync),
    ) -> Result<(Self, Fit)> {
        let mut params = params.clone();
        params.weights = senses.schema.weights()?;
        let fit = params.fit(data, watch)?;
        let decisions = (1..=fit.model.decisions()).map(|number| format!("d{number}")).collect();
        let baseline =
            senses.perturbed.as_ref().map_or_else(|| Baseline::fit(data), |it| it.1.clone());
        Ok((Self { senses, model: fit.model.clone(), decisions, baseline }, fit))
    }

    /// Goes on learning from this model's tables, with its senses and its decisions' names.
    pub fn refine(
        &self,
        data: &Data,
        params: &Params,
        watch: &(dyn Fn(Progress) + Sync),
    ) -> Result<(Self, Fit)> {
        let mut params = params.clone();
        params.start = Some(self.model.clone());
        let senses = Senses { perturbed: None, ..self.senses.clone() };
        let (refined, fit) = Self::learn(senses, data, &params, watch)?;
        Ok((Self { decisions: self.decisions.clone(), ..refined }, fit))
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

// The names of the first release.
#[doc(hidden)]
impl Senses {
    pub fn study(play: &Play, options: &SenseOptions) -> Result<(Self, Data)> {
        Self::fit(play, options)
    }

    pub fn lens(&self) -> Option<&TrackerModel> {
        self.tracker_model()
    }
}
