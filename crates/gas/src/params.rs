use serde::{Deserialize, Serialize};

use crate::Error;

/// The highest cap on the node count.
pub const MAX_NODES: usize = 1_000_000;

/// When and where nodes are added, which is what tells the two learners apart.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "learner", rename_all = "lowercase", deny_unknown_fields)]
pub enum Growth {
    /// The winner splits once its summed distance to inputs passes `max_error`.
    Sgng {
        max_error: f64,
        /// Taken off every node's error at each input.
        error_decay: f64,
        /// Follows the paper's figure 5 as printed: errors sink below 0, and new nodes get no edges.
        literal: bool,
    },
    /// The node of highest summed squared distance splits every `interval` inputs.
    Gng {
        interval: u64,
        /// The share of their errors that a new node's two parents keep.
        split_keep: f64,
        /// The share of every error that is kept at each input.
        error_keep: f64,
    },
}

/// A learner's settings. Start from [`Params::sgng`] or [`Params::gng`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Params {
    pub growth: Growth,
    /// The share of the way to the input that the nearest node moves.
    pub winner_step: f64,
    /// The same for that node's neighbours.
    pub neighbour_step: f64,
    /// An edge goes once its ends have won this many inputs since they were last the nearest two.
    pub max_age: u32,
    /// No node is added beyond this count.
    pub max_nodes: usize,
    /// Removes a node that has won none of this many inputs.
    pub forget_after: Option<u64>,
    /// Passes over more and more inputs, up to 7 in 8, once this many have added no node.
    pub slow_after: Option<u64>,
}

impl Params {
    /// The paper's values, which suit Unreal Tournament's units at 10 inputs a second.
    pub fn sgng() -> Self {
        Self {
            growth: Growth::Sgng { max_error: 16_000.0, error_decay: 6.0, literal: false },
            winner_step: 0.03,
            neighbour_step: 0.0006,
            max_age: 75,
            max_nodes: 100_000,
            forget_after: None,
            slow_after: None,
        }
    }

    /// GNG with the steps and age of [`Params::sgng`], as in the paper's comparison.
    pub fn gng(interval: u64) -> Self {
        Self {
            growth: Growth::Gng { interval, split_keep: 0.5, error_keep: 0.995 },
            ..Self::sgng()
        }
    }

    /// SGNG with this maximum error and decay, and all else unchanged.
    pub fn with_errors(self, max_error: f64, error_decay: f64) -> Self {
        let literal = matches!(self.growth, Growth::Sgng { literal: true, .. });
        Self { growth: Growth::Sgng { max_error, error_decay, literal }, ..self }
    }

    /// SGNG's maximum error and decay.
    pub fn errors(&self) -> Option<(f64, f64)> {
        match self.growth {
            Growth::Sgng { max_error, error_decay, .. } => Some((max_error, error_decay)),
            Growth::Gng { .. } => None,
        }
    }

    /// Names the first setting that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        let need = |holds: bool, name, allowed| match holds {
            true => Ok(()),
            false => Err(Error::Parameter { name, allowed }),
        };
        let share = |value: f64, name| need((0.0..=1.0).contains(&value), name, "from 0 to 1");
        share(self.winner_step, "winner step")?;
        share(self.neighbour_step, "neighbour step")?;
        need((2..=MAX_NODES).contains(&self.max_nodes), "node cap", "from 2 to 1,000,000")?;
        need(self.forget_after != Some(0), "wait before forgetting a node", "at least 1")?;
        need(self.slow_after != Some(0), "wait before slowing", "at least 1")?;
        match self.growth {
            Growth::Sgng { max_error, error_decay, .. } => {
                need(max_error > 0.0 && max_error < 1e100, "maximum error", "a number above 0")?;
                need((0.0..1e100).contains(&error_decay), "error decay", "a number, 0 or more")
            }
            Growth::Gng { interval, split_keep, error_keep } => {
                need(interval > 0, "interval", "at least 1")?;
                share(split_keep, "share of error kept at a split")?;
                share(error_keep, "share of error kept at each input")
            }
        }
    }
}
