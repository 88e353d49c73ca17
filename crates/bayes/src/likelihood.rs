//! How well a model of either family predicts some play.

use crate::{Data, Error, Family, Filter, Model, chameleon};

impl Model {
    /// The mean surprise in nats of each step's actions, given its sensors and all earlier steps.
    pub fn log_loss(&self, data: &Data) -> Result<f64, Error> {
        data.check(self.shape())?;
        let log_likelihood = match self.family() {
            Family::Chameleon => chameleon::log_likelihood(self, data),
            Family::LeHy => {
                let of_sequence = |steps: std::slice::ChunksExact<u16>| {
                    let mut filter = Filter::new(self);
                    steps.map(|step| filter.advance(step).ln()).sum::<f64>()
                };
                data.sequences().map(of_sequence).sum()
            }
        };
        Ok((-log_likelihood / data.steps() as f64).max(0.0))
    }
}
