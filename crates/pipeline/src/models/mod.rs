//! Behaviour models joined to the tracker that they were learned through.

mod file;
mod scores;
mod testimony;

use anyhow::{Result, bail};
use onlooker_behaviour::pairs::{self, Pairs};
use onlooker_behaviour::rules::{self, Rules};
use onlooker_behaviour::{Forecast, Model};

pub use scores::{EntityScore, Evaluation, Scores};
pub(crate) use testimony::{Excerpt, Testimony};

use crate::source::{ATARI_FRAME_RATE, Source};
use crate::watch::{Lens, LensOptions};

/// A learner with its settings.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Learner {
    Rules(rules::Params),
    Pairs(pairs::Params),
}

#[derive(Debug, Clone)]
enum Behaviour {
    Rules { rules: Rules, testimonies: Vec<Testimony>, frame_rate: f64 },
    Pairs(Pairs),
}

/// A model with all that is needed to use it on a new recording.
#[derive(Debug, Clone)]
pub struct GameModel {
    lens: Lens,
    behaviour: Behaviour,
}

impl GameModel {
    /// Tracks the recordings and learns what each kind of object does.
    pub fn learn(sources: &[Source], options: &LensOptions, learner: &Learner) -> Result<Self> {
        let lens = Lens::study(sources, options)?;
        let tracks = lens.track_all(sources)?;
        let behaviour = match learner {
            Learner::Rules(params) => {
                let (rules, evidence) = params.fit_and_check(&tracks)?;
                let testimonies = Testimony::all(&rules, evidence, sources, &tracks);
                Behaviour::Rules { rules, testimonies, frame_rate: tracks[0].frame_rate }
            }
            Learner::Pairs(params) => Behaviour::Pairs(params.fit(&tracks)?),
        };
        Ok(Self { lens, behaviour })
    }

    pub fn lens(&self) -> &Lens {
        &self.lens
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
                bail!("the model holds pairs, not rules; learn one with --model rules")
            }
        }
    }

    pub(crate) fn testimonies(&self) -> &[Testimony] {
        if let Behaviour::Rules { testimonies, .. } = &self.behaviour { testimonies } else { &[] }
    }

    /// Of the play that its rules were learned from.
    pub(crate) fn frame_rate(&self) -> f64 {
        if let Behaviour::Rules { frame_rate, .. } = self.behaviour {
            frame_rate
        } else {
            ATARI_FRAME_RATE
        }
    }

    /// Tracks the recordings and predicts each of their steps from the frames before it.
    pub fn evaluate(&self, sources: &[Source]) -> Result<Evaluation> {
        let tracks = self.lens.track_all(sources)?;
        let forecasts = tracks.iter().map(|tracks| Forecast::of(self.model(), tracks)).collect();
        Ok(Evaluation { entities: self.model().entities(), forecasts })
    }
}
