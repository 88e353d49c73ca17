//! How a player decides: Le Hy's model (2004) and CHAMELEON (Tencé et al., 2012).
//!
//! Both are hidden Markov models whose hidden state is a *decision*. Discrete sensors steer the
//! decision, and the decision and the sensors together choose discrete actions.
//!
//! ```
//! use onlooker_bayes::{ActionKind, Data, Family, Motor, Params, Shape};
//!
//! let motor = Motor { kind: ActionKind::Motion, values: 2 };
//! let mut data = Data::new(Shape::new(vec![1], vec![2], vec![motor])?);
//! // Each step lists the high-level sensors, the low-level ones and the motors.
//! data.push((0..200).flat_map(|step| [0, step % 2, step % 2]).collect())?;
//! let fit = Params::new(Family::Chameleon).fit(&data, &|_| {})?;
//! assert!(fit.model.log_loss(&data)? < 0.05);
//! # Ok::<(), onlooker_bayes::Error>(())
//! ```

mod agent;
mod baseline;
mod chameleon;
mod data;
mod filter;
mod fit;
mod hmm;
mod lehy;
mod likelihood;
mod model;
mod params;
mod smoothing;
mod table;

pub use agent::{Agent, Choice};
pub use baseline::Baseline;
pub use data::{ActionKind, Data, MAX_COLUMNS, MAX_VALUES, Motor, Shape};
pub use filter::Filter;
pub use fit::{Fit, Progress, Trial};
pub use hmm::PlainHmm;
pub use model::{Family, MAX_CELLS, MAX_DECISIONS, Model, Part};
pub use params::{Focus, MotorTables, Params};
pub use table::Table;

/// No probability counts as less than this, so that an impossible step costs much but not all.
const FLOOR: f64 = 1e-12;

/// Why a model could not be made, learned or scored.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the {name} must be {allowed}")]
    Parameter { name: &'static str, allowed: &'static str },
    #[error("the data do not fit the model's sensors and actions")]
    Mismatch,
    #[error("there are no steps of play")]
    Empty,
    #[error(
        "the tables would hold {0} numbers, over the limit of {MAX_CELLS}; use fewer decisions, \
         sensors or values"
    )]
    TooLarge(usize),
}

fn need(holds: bool, name: &'static str, allowed: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Parameter { name, allowed }) }
}
