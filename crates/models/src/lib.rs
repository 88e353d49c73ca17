//! Behaviour models joined to the tracker that they were learned through.

pub mod audit;
mod evidence;
pub mod explain;
mod file;
mod scores;
pub mod simulate;

use anyhow::{Result, bail};
use onlooker_behaviour::pairs::{self, Pairs};
use onlooker_behaviour::rules::{self, Rules};
use onlooker_behaviour::{Forecast, Model};
use onlooker_tracks::Tracks;

pub(crate) use evidence::{Excerpt, RuleEvidence};
pub use scores::{EntityScore, Evaluation, Scores};

use onlooker_sources::source::{ATARI_FRAME_RATE, Source};
use onlooker_sources::tracker::{TrackerModel, TrackerOptions};

/// A learner with its settings.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Learner {
    Rules(rules::Params),
    Pairs(pairs::Params),
}

#[derive(Debug, Clone)]
enum Behaviour {
    Rules { rules: Rules, rule_evidence: Vec<RuleEvidence> },
    Pairs(Pairs),
}

/// A model with all that is needed to use it on a new recording.
#[derive(Debug, Clone)]
pub struct GameModel {
    tracker: TrackerModel,
    behaviour: Behaviour,
    /// Of the play that it was learned from. Older files of pairs do not say.
    frame_rate: Option<f64>,
}

impl GameModel {
    /// Tracks the recordings and learns what each kind of object does.
    pub fn learn(sources: &[Source], options: &TrackerOptions, learner: &Learner) -> Result<Self> {
        let (frame_rate, sources) = (Source::common_rate(sources)?, &Source::split(sources)?);
        let tracker = TrackerModel::fit(sources, options)?;
        let tracks = tracker.track_all(sources)?;
        let behaviour = match learner {
            Learner::Rules(params) => {
                let (rules, evidence) = params.fit_and_check(&tracks)?;
                let rule_evidence = RuleEvidence::all(&rules, evidence, sources, &tracks);
                Behaviour::Rules { rules, rule_evidence }
            }
            Learner::Pairs(params) => Behaviour::Pairs(params.fit(&tracks)?),
        };
        Ok(Self { tracker, behaviour, frame_rate })
    }

    pub fn tracker_model(&self) -> &TrackerModel {
        &self.tracker
    }

    #[doc(hidden)]
    pub fn lens(&self) -> &TrackerModel {
        self.tracker_model()
    }

    pub fn model(&self) -> &dyn Model {
        match &self.behaviour {
            Behaviour::Rules { rules, .. } => rules,
            Behaviour::Pairs(pairs) => pairs,
        }
    }

    /// Its rules, for the uses that pairs cannot serve.
    pub fn rules(&self) -> Result<&Rules> {
        match &self.behaviour {
            Behaviour::Rules { rules, .. } => Ok(rules),
            Behaviour::Pairs(_) => {
                bail!("the model holds pairs, not rules; learn one with `model=rules`")
            }
        }
    }

    pub(crate) fn rule_evidence(&self) -> &[RuleEvidence] {
        if let Behaviour::Rules { rule_evidence, .. } = &self.behaviour {
            rule_evidence
        } else {
            &[]
        }
    }

    /// Of the play that its rules were learned from.
    pub(crate) fn frame_rate(&self) -> f64 {
        self.frame_rate.unwrap_or(ATARI_FRAME_RATE)
    }

    /// Each episode with its tracks. Play of another rate or another game is refused.
    pub(crate) fn track_episodes(&self, sources: &[Source]) -> Result<(Vec<Source>, Vec<Tracks>)> {
        if let Some(rate) = self.frame_rate {
            sources.iter().try_for_each(|source| source.check_rate(rate, "the model"))?;
        }
        let episodes = Source::split(sources)?;
        let tracks = self.tracker.track_all(&episodes)?;
        if let Some(source) = Source::first_empty(&episodes, &tracks) {
            bail!(
                "none of the model's objects ever shows in {}; give play of the model's game, at \
                 the size and in the colours that it was learned from",
                source.path().display()
            );
        }
        Ok((episodes, tracks))
    }

    /// Tracks the recordings and predicts each of their steps from the frames before it.
    pub fn evaluate(&self, sources: &[Source]) -> Result<Evaluation> {
        let (episodes, tracks) = self.track_episodes(sources)?;
        let starts = episodes.iter().map(Source::start).collect();
        let forecasts = tracks.iter().map(|tracks| Forecast::of(self.model(), tracks)).collect();
        Ok(Evaluation { entities: self.model().entities(), forecasts, starts })
    }
}
