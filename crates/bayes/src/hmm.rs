//! A plain hidden Markov model, for comparing EM's speed with other libraries'.

use crate::{ActionKind, Data, Error, Family, Model, Motor, Part, Shape, chameleon};

/// CHAMELEON with sensors that never change, which leaves an ordinary HMM, and data for it.
#[derive(Debug, Clone)]
pub struct PlainHmm {
    start: Model,
    data: Data,
}

impl PlainHmm {
    /// One sequence of `steps` symbols drawn from a random HMM, and another HMM to start from.
    pub fn random(states: usize, symbols: usize, steps: usize, seed: u64) -> Result<Self, Error> {
        let motor = Motor { kind: ActionKind::Motion, values: symbols };
        let shape = Shape::new(vec![1], vec![1], vec![motor])?;
        let model = |seed| Model::random(Family::Chameleon, shape.clone(), states, seed);
        let data = model(seed)?.simulate(1, steps, seed);
        data.check(&shape)?;
        Ok(Self { start: model(!seed)?, data })
    }

    /// The model that EM starts from.
    pub fn start(&self) -> &Model {
        &self.start
    }

    pub fn symbols(&self) -> Vec<u16> {
        self.data.sequences().flatten().map(|step| step[2]).collect()
    }

    /// Runs exactly `iterations` of Baum-Welch on the calling thread, with no smoothing, through
    /// the code that learns CHAMELEON. Gives the log-likelihood before each.
    pub fn run_em(&self, iterations: usize) -> Vec<f64> {
        let mut model = self.start.clone();
        let sweeper = chameleon::Sweeper::new(&self.data);
        let iterate = |_| {
            let expected = sweeper.expect(&model);
            let log_likelihood = expected.log_likelihood;
            let kept: Vec<_> = (0..2).map(Part::Focus).collect();
            model = chameleon::maximise(&model, expected, &kept, 0.0);
            log_likelihood
        };
        (0..iterations).map(iterate).collect()
    }
}
