//! Settings, restarts, and the choice of how many decisions.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Data, Error, Family, Model, Part, chameleon, lehy, need};

/// The numbers of decisions that are tried, in order, until two in a row bring no gain.
const CANDIDATES: [usize; 8] = [1, 2, 3, 4, 6, 8, 12, 16];
/// More decisions must lower the held-out loss by this share to be worth reading.
const WORTHWHILE: f64 = 0.002;
/// With fewer steps than this, none can be spared to hold out.
const FEWEST_TO_SPLIT: usize = 40;

/// Where CHAMELEON's focus weights come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Focus {
    Learned,
    /// Set by hand, as in the paper: [`Params::weights`], or those of [`Params::start`].
    Hand,
    Uniform,
}

/// Where the motor tables of Le Hy's model come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MotorTables {
    /// Fitted together, so that their product predicts the motor.
    Fitted,
    /// Each counted alone, so that their product counts the motor's own frequency many times.
    Counted,
    /// Set by hand, as in the paper: those of [`Params::start`].
    Kept,
}

/// How to learn. Start from [`Params::new`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Params {
    pub family: Family,
    /// Chosen on held-out data if absent.
    pub decisions: Option<usize>,
    /// Random starts, of which the most likely is kept.
    pub restarts: usize,
    /// The most iterations of EM from one start. Le Hy's model makes at most 8 passes.
    pub iterations: usize,
    /// EM ends once an iteration gains fewer nats a step than this.
    pub tolerance: f64,
    /// The counts that each row is given besides its own. CHAMELEON gives so many for each outcome
    /// in contention.
    pub smoothing: f64,
    /// The paper's power *n*, to which CHAMELEON's distributions are raised at each iteration.
    pub sharpening: Option<f64>,
    pub focus: Focus,
    /// A focus weight for each value of each sensor. Where there is none, it is 1.
    pub weights: Vec<Vec<f64>>,
    pub motors: MotorTables,
    /// A model to go on from, in place of random starts.
    pub start: Option<Model>,
    pub seed: u64,
}

/// News of one iteration. It may come from any thread.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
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
#[non_exhaustive]
pub struct Trial {
    pub decisions: usize,
    pub log_loss: f64,
}

/// A learned model and how it was reached.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Fit {
    pub model: Model,
    /// For each restart, the training loss at the start and after each iteration.
    pub losses: Vec<Vec<f64>>,
    /// The restart that gave the model.
    pub best: usize,
    /// Empty where the number of decisions was given.
    pub trials: Vec<Trial>,
}

pub(crate) struct Run {
    pub model: Model,
    pub losses: Vec<f64>,
}

type Watch<'a> = &'a (dyn Fn(Progress) + Sync);

impl Params {
    pub fn new(family: Family) -> Self {
        Self {
            family,
            decisions: None,
            restarts: 4,
            iterations: 200,
            tolerance: 2e-5,
            smoothing: 1.0,
            sharpening: None,
            focus: Focus::Learned,
            weights: Vec::new(),
            motors: MotorTables::Fitted,
            start: None,
            seed: 0,
        }
    }

    /// Names the first setting that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        let decisions = self.decisions.unwrap_or(1);
        need(
            (1..=crate::MAX_DECISIONS).contains(&decisions),
            "number of decisions",
            "from 1 to 32",
        )?;
        need((1..=256).contains(&self.restarts), "number of restarts", "from 1 to 256")?;
        need(self.iterations <= 100_000, "number of iterations", "100,000 at most")?;
        need(self.tolerance >= 0.0, "tolerance", "0 or more")?;
        need((0.0..=1e6).contains(&self.smoothing), "smoothing", "from 0 to 1,000,000")?;
        let power = self.sharpening.unwrap_or(1.0);
        need((1.0..=10.0).contains(&power), "sharpening power", "from 1 to 10")?;
        let is_given = self.motors != MotorTables::Kept || self.start.is_some();
        need(is_given, "motor tables to keep", "given in a model to start from")
    }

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
