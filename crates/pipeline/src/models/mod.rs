//! Behaviour models joined to the tracker that they were learned through.

mod file;
mod scores;

use anyhow::Result;
use onlooker_behaviour::pairs::{self, Pairs};
use onlooker_behaviour::{Forecast, Model};

pub use scores::{EntityScore, Evaluation, Scores};

use crate::source::Source;
use crate::watch::{Lens, LensOptions};

/// A learner with its settings.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Learner {
    Pairs(pairs::Params),
}

#[derive(Debug, Clone)]
enum Behaviour {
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
            Learner::Pairs(params) => Behaviour::Pairs(params.fit(&tracks)?),
        };
        Ok(Self { lens, behaviour })
    }

    pub fn lens(&self) -> &Lens {
        &self.lens
    }

    pub fn model(&self) -> &dyn Model {
        match &self.behaviour {
            Behaviour::Pairs(pairs) => pairs,
        }
    }

    /// Tracks the recordings and predicts each of their steps from the frames before it.
    pub fn evaluate(&self, sources: &[Source]) -> Result<Evaluation> {
        let tracks = self.lens.track_all(sources)?;
        let forecasts = tracks.iter().map(|tracks| Forecast::of(self.model(), tracks)).collect();
        Ok(Evaluation { entities: self.model().entities(), forecasts })
    }
}
