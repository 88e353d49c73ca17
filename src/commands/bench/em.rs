//! The EM that learns CHAMELEON.

use std::hint::black_box;

use anyhow::Result;
use onlooker_bayes::PlainHmm;

use super::{Effort, Measure};

pub const MEASURES: &[Measure] =
    &[("em_steps_per_s", "time steps × iterations of EM, with 10 states and 20 symbols", em)];

const ITERATIONS: usize = 10;

fn em(effort: Effort) -> Result<f64> {
    let steps = effort.size(100_000);
    let hmm = PlainHmm::random(10, 20, steps, 0)?;
    let seconds = effort.fastest(|| {
        black_box(hmm.run_em(ITERATIONS));
        Ok(())
    })?;
    Ok((steps * ITERATIONS) as f64 / seconds)
}
