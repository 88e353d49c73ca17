//! The settings of learning, and what one run from one start gives.

use serde::{Deserialize, Serialize};

use crate::{Error, Family, Model, need};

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

pub(crate) struct Run {
    pub model: Model,
    pub losses: Vec<f64>,
}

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
}
