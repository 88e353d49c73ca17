//! Behaviour models joined to the tracker that they were learned through.

pub mod agent;
pub mod audit;
mod evidence;
pub mod explain;
mod fidelity;
mod file;
mod overlay;
mod pilot;
pub mod planner;
mod scores;
pub mod simulate;
mod simulator;
mod trial;

pub use agent::Agent;
use anyhow::{Result, bail};
pub(crate) use evidence::{Excerpt, RuleEvidence};
pub use fidelity::{Fidelity, Pace};
use onlooker_pairs as pairs;
use onlooker_pairs::Pairs;
use onlooker_play::sources::source::{ATARI_FRAME_RATE, Source};
use onlooker_play::sources::tracker::{TrackerModel, TrackerOptions};
use onlooker_rules::{Params, Rules};
use onlooker_scene::{Forecast, Model, Observations};
pub use overlay::overlay;
pub use scores::{EntityScore, Evaluation, Scores};
pub use simulator::Simulator;
pub use trial::Trial;

/// A learner with its settings.
#[derive(Debug, Clone)]
pub enum Learner {
    Rules(Params),
    Pairs(pairs::Params),
}

/// Rules with what the play that they were learned from says of them.
#[derive(Debug, Clone)]
struct Attested {
    rules: Rules,
    evidence: Vec<RuleEvidence>,
    unexplained: Vec<String>,
}

impl Attested {
    fn by(rules: Rules, sources: &[Source], plays: &[Observations]) -> Self {
        let report = rules.report(plays);
        let evidence = RuleEvidence::all(&rules, report.rules, sources, plays);
        Self { rules, evidence, unexplained: report.unexplained }
    }
}

#[derive(Debug, Clone)]
enum Behaviour {
    Rules(Attested),
    Pairs(Pairs),
}

/// A model with all that is needed to use it on a new recording.
#[derive(Debug, Clone)]
pub struct GameModel {
    tracker: TrackerModel,
    behaviour: Behaviour,
    /// Of the play that it was learned from. Older files of pairs do not say.
    frame_rate: Option<f64>,
    /// Of that play, where it does not follow from the rate as on the Atari.
    frame_skip: Option<u32>,
}

impl GameModel {
    /// Tracks the recordings and learns what each kind of object does.
    pub fn learn(sources: &[Source], options: &TrackerOptions, learner: &Learner) -> Result<Self> {
        Source::check_learnable(sources)?;
        Source::common_rate(sources)?;
        Self::learn_through(TrackerModel::fit(&Source::split(sources)?, options)?, sources, learner)
    }

    fn learn_through(tracker: TrackerModel, sources: &[Source], learner: &Learner) -> Result<Self> {
        let frame_rate = Source::common_rate(sources)?;
        let frame_skip = sources.iter().find_map(|source| source.header().frame_skip);
        let (sources, plays) = tracker.observe_games(sources)?;
        let behaviour = match learner {
            Learner::Rules(params) => {
                Behaviour::Rules(Attested::by(params.fit(&plays)?, &sources, &plays))
            }
            Learner::Pairs(params) => Behaviour::Pairs(
                params.fit(&Vec::from_iter(plays.into_iter().map(|play| play.tracks)))?,
            ),
        };
        let model = Self { tracker, behaviour, frame_rate, frame_skip: None };
        Ok(Self { frame_skip: frame_skip.filter(|&skip| skip != model.frame_skip()), ..model })
    }

    pub fn tracker_model(&self) -> &TrackerModel {
        &self.tracker
    }

    pub fn model(&self) -> &dyn Model {
        match &self.behaviour {
            Behaviour::Rules(attested) => &attested.rules,
            Behaviour::Pairs(pairs) => pairs,
        }
    }

    /// Its rules, for the uses that pairs cannot serve.
    pub fn rules(&self) -> Result<&Rules> {
        Ok(&self.attested()?.rules)
    }

    fn attested(&self) -> Result<&Attested> {
        match &self.behaviour {
            Behaviour::Rules(attested) => Ok(attested),
            Behaviour::Pairs(_) => {
                bail!("the model holds pairs, not rules; learn one with `model=rules`")
            }
        }
    }

    /// What runs its game. Absent for pairs.
    pub fn mechanics(&self) -> Option<&Rules> {
        self.rules().ok()
    }

    /// Lets `use_it` ask the model about one play, whose pieces and walls rules may read.
    fn predicting<T>(&self, play: &Observations, use_it: impl FnOnce(&dyn Model) -> T) -> T {
        match &self.behaviour {
            Behaviour::Rules(attested) => use_it(&attested.rules.predictor(play)),
            Behaviour::Pairs(pairs) => use_it(pairs),
        }
    }

    /// Of the play that its rules were learned from.
    pub fn frame_rate(&self) -> f64 {
        self.frame_rate.unwrap_or(ATARI_FRAME_RATE)
    }

    /// How many of the console's frames each of its own stands for.
    pub fn frame_skip(&self) -> u32 {
        self.frame_skip.unwrap_or((ATARI_FRAME_RATE / self.frame_rate()).round().max(1.0) as u32)
    }

    /// Each episode with its tracks. Play of another rate or another game is refused.
    pub(crate) fn track_episodes(
        &self,
        sources: &[Source],
    ) -> Result<(Vec<Source>, Vec<Observations>)> {
        if let Some(rate) = self.frame_rate {
            sources.iter().try_for_each(|source| source.check_rate(rate, "the model"))?;
        }
        sources.iter().try_for_each(Source::check_actions)?;
        let (episodes, plays) = self.tracker.observe_games(sources)?;
        let tracks = Vec::from_iter(plays.iter().map(|play| &play.tracks));
        if let Some(source) = Source::first_empty(&episodes, &tracks) {
            bail!(
                "none of the model's objects ever shows in {}; give play of the model's game, at \
                 the size and in the colours that it was learned from",
                source.path().display()
            );
        }
        Ok((episodes, plays))
    }

    /// Tracks the recordings and predicts each of their steps from the frames before it.
    pub fn evaluate(&self, sources: &[Source]) -> Result<Evaluation> {
        let (episodes, plays) = self.track_episodes(sources)?;
        let starts = episodes.iter().map(Source::start).collect();
        let forecast = |play| self.predicting(play, |model| Forecast::of(model, &play.tracks));
        let forecasts = plays.iter().map(forecast).collect();
        // The paper's tracker reads no points or lives.
        let rules = self.mechanics().filter(|_| self.tracker.art().is_some());
        let events = rules.map(|rules| rules.report(&plays).events);
        let ahead =
            rules.map(|rules| self.game(rules, 0)).transpose()?.map(|game| game.ahead(&plays));
        Ok(Evaluation { entities: self.model().entities(), forecasts, starts, events, ahead })
    }
}
