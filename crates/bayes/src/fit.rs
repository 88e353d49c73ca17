//! Random restarts, and the choice of how many decisions on held-out data.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::Serialize;

use crate::params::Run;
use crate::{Data, Error, Family, Focus, Model, Params, Part, chameleon, lehy};

/// The numbers of decisions that are tried, in order, until two in a row bring no gain.
const CANDIDATES: [usize; 8] = [1, 2, 3, 4, 6, 8, 12, 16];
/// More decisions must lower the held-out loss by this share to be worth reading.
const WORTHWHILE: f64 = 0.002;
/// With fewer steps than this, none can be spared to hold out.
const FEWEST_TO_SPLIT: usize = 40;

/// News of one iteration. It may come from any thread.
#[derive(Debug, Clone, Copy)]
pub struct Progress<'a> {
    /// Whether this run only serves to choose the number of decisions.
    pub is_trial: bool,
    pub restart: usize,
    pub iteration: usize,
    /// Nats a step on the training data.
    pub loss: f64,
    pub model: &'a Model,
}

/// How one number of decisions did on the held-out fifth of the training data.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Trial {
    pub decisions: usize,
    pub log_loss: f64,
}

/// A learned model and how it was reached.
#[derive(Debug, Clone)]
pub struct Fit {
    pub model: Model,
    /// For each restart, the training loss at the start and after each iteration.
    pub losses: Vec<Vec<f64>>,
    /// The restart that gave the model.
    pub best: usize,
    /// Empty where the number of decisions was given.
    pub trials: Vec<Trial>,
}

type Watch<'a> = &'a (dyn Fn(Progress) + Sync);

impl Params {
    /// Learns from `data`. The result depends on the seed, and not on the number of threads.
    pub fn fit(&self, data: &Data, watch: Watch) -> Result<Fit, Error> {
        self.check()?;
        data.check(self.start.as_ref().map_or(data.shape(), Model::shape))?;
        let (decisions, trials) = match self.start.as_ref().map(Model::decisions).or(self.decisions)
        {
            Some(decisions) => (decisions, Vec::new()),
            None => self.choose_decisions(data, watch)?,
        };
        Ok(Fit { trials, ..self.restart(data, decisions, false, watch)? })
    }

    fn choose_decisions(&self, data: &Data, watch: Watch) -> Result<(usize, Vec<Trial>), Error> {
        let (mut best, mut trials) = (0, Vec::<Trial>::new());
        if data.steps() < FEWEST_TO_SPLIT {
            return Ok((1, trials));
        }
        let [taught, held_out] = data.split();
        let brief = Self {
            restarts: self.restarts.min(2),
            tolerance: 5.0 * self.tolerance,
            ..self.clone()
        };
        for decisions in CANDIDATES {
            let fit = match brief.restart(&taught, decisions, true, watch) {
                Err(Error::TooLarge(_)) if decisions > 1 => break,
                fit => fit?,
            };
            let log_loss = fit.model.log_loss(&held_out)?;
            trials.push(Trial { decisions, log_loss });
            if log_loss < trials[best].log_loss * (1.0 - WORTHWHILE) - 1e-4 {
                best = trials.len() - 1;
            } else if trials.len() > best + 2 {
                break;
            }
        }
        Ok((trials[best].decisions, trials))
    }

    fn restart(
        &self,
        data: &Data,
        decisions: usize,
        is_trial: bool,
        watch: Watch,
    ) -> Result<Fit, Error> {
        let blank = self.blank(data, decisions)?;
        let run = |restart: usize| {
            let (mut model, mut random) = (blank.clone(), ChaCha8Rng::seed_from_u64(self.seed));
            random.set_stream(restart as u64);
            let tell = |iteration, loss, model: &Model| {
                watch(Progress { is_trial, restart, iteration, loss, model });
            };
            match (model.family(), &self.start) {
                (_, Some(_)) => {}
                (Family::Chameleon, None) => {
                    chameleon::scatter(&mut model, data, self.smoothing, &mut random)
                }
                (Family::LeHy, None) => lehy::scatter(&mut model, &mut random),
            }
            match model.family() {
                Family::Chameleon => chameleon::learn(model, data, self, &tell),
                Family::LeHy => lehy::learn(model, data, self, &tell),
            }
        };
        let restarts = if self.start.is_some() { 1 } else { self.restarts };
        let mut runs: Vec<Run> = (0..restarts).into_par_iter().with_max_len(1).map(run).collect();
        let last = |at: &usize| runs[*at].losses[runs[*at].losses.len() - 1];
        let best = (0..restarts).min_by(|a, b| last(a).total_cmp(&last(b))).unwrap_or(0);
        let losses = runs.iter().map(|run| run.losses.clone()).collect();
        Ok(Fit { model: runs.swap_remove(best).model, losses, best, trials: Vec::new() })
    }

    /// The model before any random start, with its focus weights set.
    fn blank(&self, data: &Data, decisions: usize) -> Result<Model, Error> {
        let uniform = || Model::uniform(self.family, data.shape().clone(), decisions);
        let mut model = self.start.clone().map_or_else(uniform, Ok)?;
        let keeps_weights = self.start.is_some() && self.focus != Focus::Uniform;
        if model.family() == Family::LeHy || keeps_weights {
            return Ok(model);
        }
        for sensor in 0..data.shape().sensors().len() {
            let given = self.weights.get(sensor).filter(|_| self.focus != Focus::Uniform);
            let [values, rows, _] = model.table(Part::Focus(sensor)).size();
            for at in 0..values * rows {
                let weight = given.and_then(|weights| weights.get(at / rows)).unwrap_or(&1.0);
                model.set_row(Part::Focus(sensor), at / rows, at % rows, &[*weight])?;
            }
        }
        Ok(model)
    }
}
