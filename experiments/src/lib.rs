//! One runner for each table and curve.
//!
//! An [`Experiment`] is a function from a [`Context`] to an [`Outcome`], and a TOML file of
//! settings. [`run`] writes its files into a folder, and renews the page that the folder's
//! experiments share.

mod behaviour;
mod false_alarms;
mod harness;
mod imitation;
mod maps;
mod tracking;

pub use harness::{Context, Finished, Options, Outcome, Progress, Sort, run, run_all};

/// A runner and what it needs.
#[derive(Debug, Clone, Copy)]
pub struct Experiment {
    /// Its name on the command line, and the name of its folder.
    pub name: &'static str,
    /// Its heading on the page and its line in the list.
    pub title: &'static str,
    /// The sorts of file that it takes from `--data`. Those that hold play are the main ones.
    pub reads: &'static [Sort],
    /// Its TOML file, which [`Context::settings`] parses.
    pub settings: &'static str,
    pub run: fn(&Context) -> anyhow::Result<Outcome>,
}

impl Experiment {
    /// The sorts of which it needs one, if it is given any data.
    fn needs(&self) -> impl Iterator<Item = Sort> {
        self.reads.iter().copied().filter(|sort| matches!(sort, Sort::Recording | Sort::Traces))
    }
}

/// Every experiment, in the order of the page.
pub fn experiments() -> impl Iterator<Item = &'static Experiment> {
    [
        behaviour::EXPERIMENTS,
        tracking::EXPERIMENTS,
        maps::EXPERIMENTS,
        imitation::EXPERIMENTS,
        false_alarms::EXPERIMENTS,
    ]
    .into_iter()
    .flatten()
}

/// The experiment of this name.
pub fn find(name: &str) -> anyhow::Result<&'static Experiment> {
    experiments().find(|experiment| experiment.name == name).ok_or_else(|| {
        let names: Vec<&str> = experiments().map(|experiment| experiment.name).collect();
        anyhow::anyhow!("no experiment is named `{name}`; choose all, {}", names.join(", "))
    })
}
