//! Times EM on a plain HMM of 10 states and 20 symbols, for a million steps on one thread.
//!
//! It prints JSON with the figures, the start and the symbols, so that a peer can do the same work.

use std::time::Instant;

use onlooker_bayes::{ActionKind, Error, Part, PlainHmm};

const STEPS: usize = 1_000_000;
const ITERATIONS: usize = 10;

/// The most memory that this process has held, where the system tells it.
fn peak_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}

fn main() -> Result<(), Error> {
    let hmm = PlainHmm::random(10, 20, STEPS, 0)?;
    let (mut seconds, mut log_likelihoods) = (f64::INFINITY, Vec::new());
    for _ in 0..3 {
        let began = Instant::now();
        log_likelihoods = hmm.run_em(ITERATIONS);
        seconds = seconds.min(began.elapsed().as_secs_f64());
    }
    let rows = |part| -> Vec<&[f64]> {
        let table = hmm.start().table(part);
        (0..table.size()[1]).map(|state| table.row(0, state)).collect()
    };
    let report = serde_json::json!({
        "steps_per_s": (STEPS * ITERATIONS) as f64 / seconds,
        "peak_mb": peak_megabytes(),
        "log_likelihoods": log_likelihoods,
        "before_first": rows(Part::Start)[0],
        "transitions": rows(Part::Decision(0)),
        "emissions": rows(Part::Action(1, ActionKind::Motion)),
        "symbols": hmm.symbols(),
    });
    println!("{report}");
    Ok(())
}
