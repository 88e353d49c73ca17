//! Times EM on a plain HMM of 10 states and 20 symbols, on one thread.
//!
//! Its argument is the number of time steps, a million by default.

use std::time::Instant;

use onlooker_bayes::{Error, PlainHmm};

const ITERATIONS: usize = 10;

fn main() -> Result<(), Error> {
    let steps = std::env::args().nth(1).and_then(|text| text.parse().ok()).unwrap_or(1_000_000);
    let hmm = PlainHmm::random(10, 20, steps, 0)?;
    let began = Instant::now();
    let log_likelihoods = hmm.run_em(ITERATIONS);
    let rate = (steps * ITERATIONS) as f64 / began.elapsed().as_secs_f64();
    println!("{rate:.0} steps a second; log-likelihoods {log_likelihoods:.0?}");
    Ok(())
}
