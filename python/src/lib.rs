//! The native half of the Python package. It converts types, and makes calls to the library.
//!
//! `python/onlooker` is the half that people use, and `_onlooker/native.pyi` lists this one.
#![cfg(feature = "module")]

mod actions;
mod agent;
mod game;
mod job;
mod model;
mod play;
mod players;
mod record;
mod slots;
mod tracker;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use job::Job;
use onlooker_experiments::{self as experiments, Options, Progress};
use onlooker_files::output::{Existing, Output};
use pyo3::prelude::*;
use serde_json::json;

pyo3::import_exception!(_onlooker, Error);
pyo3::import_exception!(_onlooker, MissingFile);

const ENOENT: i32 = 2;

/// An error of the library, on its way to being an exception.
pub struct Failure(anyhow::Error);

type Result<T> = std::result::Result<T, Failure>;

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl From<Failure> for PyErr {
    fn from(Failure(error): Failure) -> Self {
        let message = format!("{error:#}").replace("=true`", "=True`");
        // Most of the library's errors keep only the words of their cause.
        let is_missing = message.contains(&std::io::Error::from_raw_os_error(ENOENT).to_string());
        if is_missing { MissingFile::new_err(message) } else { Error::new_err(message) }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn existing(force: bool) -> Existing {
    if force { Existing::Replace } else { Existing::Keep }
}

fn claim(path: &Path, force: bool) -> anyhow::Result<Output> {
    Output::claim(path, existing(force), &[])
}

fn to_json(value: &impl serde::Serialize) -> anyhow::Result<String> {
    Ok(serde_json::to_string(value)?)
}

/// Writes a whole file or none of it.
#[pyfunction]
fn write(path: PathBuf, bytes: &[u8], force: bool) -> Result<()> {
    Ok(claim(&path, force)?.write(bytes)?)
}

#[pyfunction]
fn run_command(arguments: Vec<OsString>) -> u8 {
    onlooker::run_command(&arguments)
}

#[pyfunction]
fn set_program(path: PathBuf) {
    onlooker_host::set_program(path);
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct ExperimentSettings {
    out: PathBuf,
    data: Vec<PathBuf>,
    game: Option<String>,
    entity: Vec<String>,
    seed: u64,
    settings: Option<PathBuf>,
    quick: bool,
    force: bool,
    command: String,
}

#[pyfunction]
fn experiment(name: String, settings: ExperimentSettings) -> Result<Job> {
    let mut options = Options::new(settings.out);
    options.data = settings.data;
    options.game = settings.game;
    options.entity = settings.entity;
    options.seed = settings.seed;
    options.settings = settings.settings;
    options.quick = settings.quick;
    options.existing = existing(settings.force);
    options.command = settings.command;
    Job::start(move |watch| {
        let listener = |progress: Progress| match progress {
            Progress::Step { stage, done, total, .. } => watch.stage(stage, done, Some(total)),
            Progress::Note(text) => watch.note(text),
        };
        if name != "all" {
            return to_json(&experiments::run(&name, &options, &listener)?.results);
        }
        let mut results = serde_json::Map::new();
        experiments::run_all(&options, &listener, |done| {
            results.insert(done.name.to_owned(), done.results);
            Ok(())
        })?;
        to_json(&results)
    })
}

#[pyfunction]
fn list_experiments() -> String {
    let entry = |experiment: &experiments::Experiment| {
        let reads = Vec::from_iter(experiment.reads.iter().map(|sort| sort.name()));
        json!({"name": experiment.name, "title": experiment.title, "data": reads})
    };
    serde_json::Value::from_iter(experiments::experiments().map(entry)).to_string()
}

#[pymodule]
mod native {
    #[pymodule_export]
    use super::{experiment, list_experiments, run_command, set_program, write};
    #[pymodule_export]
    use crate::actions::{action_codes, action_of_keys};
    #[pymodule_export]
    use crate::agent::{Agent, Refit};
    #[pymodule_export]
    use crate::game::{Game, Moment, Observer};
    #[pymodule_export]
    use crate::job::Job;
    #[pymodule_export]
    use crate::model::{Model, audit};
    #[pymodule_export]
    use crate::play::{Play, is_play, summary};
    #[pymodule_export]
    use crate::players::{Imitator, Map};
    #[pymodule_export]
    use crate::record::{Recorder, record};
    #[pymodule_export]
    use crate::tracker::{Live, Tracker};

    #[pymodule_export]
    const ACTION_NAMES: [&str; 18] = onlooker_recording::ActionList::NAMES;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
