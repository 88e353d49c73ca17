use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context as _, Result};
use onlooker_play::sources::source::{ImportOptions, Source};
use serde::de::DeserializeOwned;

use super::data::{DataFile, Input, Sort};

/// News from a running experiment. It may come from any thread.
#[derive(Debug, Clone, Copy)]
pub enum Progress<'a> {
    /// `done` of `total` parts of some stage are finished.
    Step { experiment: &'a str, stage: &'a str, done: u64, total: u64 },
    /// Something that the user should read.
    Note(&'a str),
}

/// What a runner is given.
pub struct Context<'a> {
    pub seed: u64,
    /// The game that the user named, for data that does not name its own.
    pub game: Option<&'a str>,
    /// What the maps follow in recordings and tracks.
    pub entity: &'a [String],
    /// Asks for a small run, for `demo` and tests.
    pub quick: bool,
    pub(super) name: &'a str,
    pub(super) settings: &'a str,
    pub(super) data: &'a [DataFile],
    pub(super) built_in: Mutex<Vec<Input>>,
    pub(super) listener: &'a (dyn Fn(Progress) + Sync),
}

impl Context<'_> {
    /// The experiment's TOML file, or the user's in its place.
    pub fn settings<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(self.settings).context("its settings are not valid")
    }

    /// The user's files of one sort, in the order given. With none, a runner uses its own data.
    pub fn data(&self, sort: Sort) -> Vec<PathBuf> {
        self.data.iter().filter(|file| file.sort == sort).map(|file| file.path.clone()).collect()
    }

    /// The user's recordings, each of which must differ, or else the bundled ones.
    pub fn recordings(&self) -> Result<Vec<Source>> {
        let (paths, mut options) = (self.data(Sort::Recording), ImportOptions::default());
        options.game = self.game.map(Into::into);
        let open = |path: &PathBuf| Source::open_with(path, &options);
        let sources = match paths.is_empty() {
            true => Source::samples(),
            false => paths.iter().map(open).collect::<Result<_>>()?,
        };
        Source::check_distinct(&sources)?;
        for source in &sources {
            source.warnings().iter().for_each(|text| self.note(&format!("warning: {text}")));
            if paths.is_empty() {
                self.used(&source.name(), &source.sha256()?);
            }
        }
        Ok(sources)
    }

    /// Lists built-in data among the inputs on the page. The user's files are listed already.
    pub fn used(&self, name: &str, sha256: &str) {
        let input = Input { name: name.to_owned(), sha256: sha256.to_owned() };
        self.built_in.lock().expect("no holder of the lock panics").push(input);
    }

    /// Says that `done` of `total` parts of a stage are finished.
    pub fn progress(&self, stage: &str, done: u64, total: u64) {
        (self.listener)(Progress::Step { experiment: self.name, stage, done, total });
    }

    /// Tells the user something at once.
    pub fn note(&self, text: &str) {
        (self.listener)(Progress::Note(text));
    }
}
