//! How fast each stage runs on this machine.

mod em;
mod emulator;
mod learners;
mod tracking;

use std::time::{Duration, Instant};

use anyhow::Result;
use onlooker_report::Table;
use serde_json::{Map, Value};

use crate::console;

/// Measure the speed of each stage, on scripted Pong and one thread unless a line says otherwise
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker bench
  onlooker bench --json --only difference_fps track_file_fps")]
pub struct Args {
    /// Measure only these keys
    #[arg(long, value_name = "KEY", num_args = 1.., value_parser = keys())]
    only: Vec<String>,
    /// Run each stage once, on less data: a check that it runs, not a measurement
    #[arg(long)]
    quick: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// One figure: its key, what it counts, and how it is measured.
type Measure = (&'static str, &'static str, fn(Effort) -> Result<f64>);

fn measures() -> impl Iterator<Item = &'static Measure> {
    [tracking::MEASURES, emulator::MEASURES, learners::MEASURES, em::MEASURES].into_iter().flatten()
}

fn keys() -> Vec<&'static str> {
    measures().map(|measure| measure.0).collect()
}

#[derive(Clone, Copy)]
struct Effort {
    quick: bool,
}

impl Effort {
    /// The seconds of the fastest of several runs, since a busy machine only ever adds time.
    fn fastest(self, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
        self.least(|| {
            let start = Instant::now();
            work().map(|()| start.elapsed())
        })
    }

    /// Like [`Self::fastest`], for work that says how long its own part took.
    fn least(self, mut work: impl FnMut() -> Result<Duration>) -> Result<f64> {
        let (start, mut runs, mut least) = (Instant::now(), 1, work()?);
        while !self.quick && (runs < 3 || start.elapsed() < Duration::from_secs(1)) {
            (runs, least) = (runs + 1, least.min(work()?));
        }
        Ok(least.as_secs_f64())
    }

    fn size(self, full: usize) -> usize {
        if self.quick { full / 20 } else { full }
    }
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(work)
}

impl Args {
    pub fn run(self) -> Result<()> {
        if cfg!(debug_assertions) {
            console::note("warning: this build has debug checks; use --release for true figures");
        }
        let wanted = |measure: &&Measure| {
            self.only.is_empty() || self.only.iter().any(|key| key == measure.0)
        };
        let bar = console::progress("measuring", Some(measures().filter(wanted).count() as u64));
        let (mut figures, mut table) =
            (Map::new(), Table::new(["key", "figure", "what it counts"]));
        for &(key, meaning, measure) in measures().filter(wanted) {
            let figure = on_threads(1, || measure(Effort { quick: self.quick }))?;
            let figure = if figure < 100.0 { (figure * 1e3).round() / 1e3 } else { figure.round() };
            table.push([key, &figure.to_string(), meaning]);
            figures.insert(key.to_owned(), Value::from(figure));
            bar.inc(1);
        }
        drop(bar);
        if self.json { console::print_json(&figures) } else { console::print(table.to_text()) }
    }
}
