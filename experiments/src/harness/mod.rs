//! Runs experiments and writes what they find.

mod context;
mod data;
mod outcome;
mod record;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
pub use context::{Context, Progress};
use data::DataFile;
pub use data::Sort;
use onlooker_files::output::{Existing, Output};
use onlooker_report::shared_name;
pub use outcome::Outcome;
use record::{RECORD_FILE, Record, VERSION};
use serde_json::{Value, json};

use crate::Experiment;

/// Where and how to run. Start from [`Options::new`].
#[derive(Debug, Clone)]
pub struct Options {
    /// The folder for `index.html` and for each experiment's own folder.
    pub out: PathBuf,
    /// Files and folders to use in place of the built-in data.
    pub data: Vec<PathBuf>,
    pub game: Option<String>,
    /// What the maps follow in recordings and tracks: entities' names, or `all`.
    pub entity: Vec<String>,
    pub seed: u64,
    /// Asks for a small run, for `demo` and tests.
    pub quick: bool,
    /// A TOML file whose keys replace those of the built-in settings.
    pub settings: Option<PathBuf>,
    pub existing: Existing,
    /// The command that the page shows. By default, this process's own.
    pub command: String,
}

impl Options {
    pub fn new(out: impl Into<PathBuf>) -> Self {
        Self {
            out: out.into(),
            data: Vec::new(),
            game: None,
            entity: Vec::new(),
            seed: 0,
            quick: false,
            settings: None,
            existing: Existing::Keep,
            command: String::new(),
        }
        .with_command(&Vec::from_iter(std::env::args_os()))
    }

    /// Has the page show these arguments, of which the first is the program. Paths that lead out
    /// of the current folder are cut short, since the page is shared.
    pub fn with_command(self, arguments: &[OsString]) -> Self {
        let split = |word: &OsString| {
            let word = word.to_string_lossy();
            let flag = match word.find('=') {
                Some(at) if word.starts_with("--") => at + 1,
                _ if word.starts_with("-o") => 2,
                _ => 0,
            };
            (word[..flag].to_owned(), PathBuf::from(&word[flag..]))
        };
        let (flags, values): (Vec<_>, Vec<_>) = arguments.iter().skip(1).map(split).unzip();
        let words = flags.into_iter().zip(&values);
        let words = words.map(|(flag, value)| shell_word(&(flag + &shared_name(value, &values))));
        Self { command: words.fold("onlooker".to_owned(), |line, word| line + " " + &word), ..self }
    }
}

fn shell_word(word: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_./=:,+".contains(letter);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

/// An experiment whose files are written.
#[derive(Debug, Clone)]
pub struct Finished {
    pub name: &'static str,
    pub title: &'static str,
    /// The text to print.
    pub summary: String,
    /// The content of its `results.json`.
    pub results: Value,
    /// The common page.
    pub page: PathBuf,
}

type Listener<'a> = &'a (dyn Fn(Progress) + Sync);

/// Runs the experiment called `name` into `options.out`, and renews the page there.
pub fn run(name: &str, options: &Options, listener: Listener) -> Result<Finished> {
    let experiment = crate::find(name)?;
    let data = data::gather(&options.data)?;
    let sorts: Vec<&str> = experiment.reads.iter().map(|sort| sort.name()).collect();
    let usable = share_of(experiment, &data);
    let stray = data.iter().find(|file| file.named && !experiment.reads.contains(&file.sort));
    if !data.is_empty() && sorts.is_empty() {
        bail!("{name} makes its own data; leave out --data");
    } else if let Some(file) = stray {
        bail!(
            "{name} reads {}, but by its name and columns {} is among {}; leave it out or check its header",
            sorts.join(" and "),
            file.path.display(),
            file.sort.name()
        );
    } else if !data.is_empty() && usable.is_empty() {
        let needed = experiment.needs().map(Sort::name).collect::<Vec<_>>().join(" or ");
        bail!("{name} needs {needed}, and --data names none; add some, or leave out --data");
    }
    Job::claim(experiment, usable, options)?.run(options, listener)
}

/// Runs every experiment, each on the files that it can use or else on its own data.
///
/// One that fails does not stop the others: the error at the end names each that did.
pub fn run_all(
    options: &Options,
    listener: Listener,
    mut on_finish: impl FnMut(Finished) -> Result<()>,
) -> Result<()> {
    ensure!(options.settings.is_none(), "a settings file suits one experiment; name that one");
    let data = data::gather(&options.data)?;
    let jobs = crate::experiments()
        .map(|experiment| Job::claim(experiment, share_of(experiment, &data), options))
        .collect::<Result<Vec<_>>>()?;
    let is_used =
        |file: &DataFile| jobs.iter().flat_map(|job| &job.data).any(|used| used.path == file.path);
    if let Some(file) = data.iter().find(|file| file.named && !is_used(file)) {
        bail!("no experiment can use {}; leave it out or check its header", file.path.display());
    }
    let mut failures = Vec::new();
    for job in jobs {
        if !data.is_empty() && job.data.is_empty() {
            let name = job.experiment.name;
            listener(Progress::Note(&format!("{name} can use none of --data, so it uses its own")));
        }
        match job.run(options, listener) {
            Ok(finished) => on_finish(finished)?,
            Err(error) => failures.push(format!("{error:#}")),
        }
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

/// The files that an experiment reads, or none if the sort that it needs is missing.
fn share_of(experiment: &Experiment, data: &[DataFile]) -> Vec<DataFile> {
    let has_main = data.iter().any(|file| experiment.needs().any(|sort| sort == file.sort));
    data.iter().filter(|file| has_main && experiment.reads.contains(&file.sort)).cloned().collect()
}

/// An experiment whose output is known to be writable.
struct Job {
    experiment: &'static Experiment,
    data: Vec<DataFile>,
    settings: String,
    folder: PathBuf,
    results: Output,
    index: Output,
}

impl Job {
    fn claim(
        experiment: &'static Experiment,
        data: Vec<DataFile>,
        options: &Options,
    ) -> Result<Self> {
        let settings = match &options.settings {
            Some(path) => overlay(experiment.settings, path)?,
            None => experiment.settings.to_owned(),
        };
        let folder = options.out.join(experiment.name);
        let index = record::claim_index(&options.out, options.existing)?;
        let results = Output::claim(&folder.join("results.json"), options.existing, &[])?;
        Ok(Self { experiment, data, settings, folder, results, index })
    }

    fn run(self, options: &Options, listener: Listener) -> Result<Finished> {
        let Experiment { name, title, .. } = *self.experiment;
        let mut inputs = self.data.iter().map(DataFile::input).collect::<Result<Vec<_>>>()?;
        let context = Context {
            seed: options.seed,
            game: options.game.as_deref(),
            entity: &options.entity,
            quick: options.quick,
            name,
            settings: &self.settings,
            data: &self.data,
            built_in: Default::default(),
            listener,
        };
        let mut outcome =
            (self.experiment.run)(&context).with_context(|| format!("{name} failed"))?;
        for input in context.built_in.into_inner().expect("no holder of the lock panics") {
            if !inputs.iter().any(|known| known.sha256 == input.sha256) {
                inputs.push(input);
            }
        }

        outcome.file("settings.toml", self.settings.as_str());
        let mut results =
            json!({"version": VERSION, "experiment": name, "seed": options.seed, "inputs": inputs});
        results.as_object_mut().expect("made as an object").extend(outcome.results);
        let record = Record {
            version: VERSION,
            title: title.to_owned(),
            command: options.command.clone(),
            seed: options.seed,
            inputs,
            files: outcome.files.iter().map(|file| file.0.clone()).collect(),
            content: outcome.page,
        };
        outcome.files.push((RECORD_FILE.to_owned(), serde_json::to_vec(&record)?));
        self.write_files(&outcome.files, options.existing)?;
        self.results.write(serde_json::to_string_pretty(&results)? + "\n")?;
        record::write_index(&options.out, &self.index, listener)?;
        let page = self.index.path().to_owned();
        Ok(Finished { name, title, summary: outcome.summary, results, page })
    }

    /// Writes a run's files, and removes those of the run that it replaces.
    fn write_files(&self, files: &[(String, Vec<u8>)], existing: Existing) -> Result<()> {
        let inputs: Vec<PathBuf> = self.data.iter().map(|file| file.path.clone()).collect();
        let claim = |name: &str| Output::claim(&self.folder.join(name), existing, &inputs);
        let outputs = files.iter().map(|file| claim(&file.0)).collect::<Result<Vec<_>>>()?;
        let earlier = Record::read(&self.folder.join(RECORD_FILE)).map(|record| record.files);
        outputs.iter().zip(files).try_for_each(|(output, file)| output.write(&file.1))?;
        for name in earlier.unwrap_or_default() {
            let is_plain = Path::new(&name).file_name() == Some(name.as_ref());
            if is_plain && files.iter().all(|file| file.0 != name) && claim(&name).is_ok() {
                // A stale picture does no harm if it cannot be removed.
                let _ = std::fs::remove_file(self.folder.join(name));
            }
        }
        Ok(())
    }
}

/// The built-in settings with the keys of the user's file in their place.
fn overlay(built_in: &str, path: &Path) -> Result<String> {
    fn merge(base: &mut toml::Table, changes: toml::Table) {
        for (key, change) in changes {
            match (base.get_mut(&key), change) {
                (Some(toml::Value::Table(inner)), toml::Value::Table(change)) => {
                    merge(inner, change)
                }
                (_, change) => drop(base.insert(key, change)),
            }
        }
    }
    let text = onlooker_files::table::read_text(path)?;
    let changes = text.parse().with_context(|| format!("{} is not valid TOML", path.display()))?;
    let mut settings = built_in.parse()?;
    merge(&mut settings, changes);
    Ok(settings.to_string())
}
