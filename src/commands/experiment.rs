use std::path::PathBuf;

use anyhow::Result;
use onlooker_experiments::{Finished, Options, Progress, experiments};
use onlooker_report::Table;
use serde_json::{Map, Value, json};

use crate::commands::existing;
use crate::console;

/// Regenerate the papers' tables and figures, and gather them in one page
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker experiment list
  onlooker experiment all --out results
  onlooker experiment table-one --data my-recordings/ --game pong
  onlooker experiment sgng-evolution --data my-recordings/ --entity ball")]
pub struct Args {
    /// An experiment's name, `all`, or `list` to see the names
    name: String,
    /// The folder for index.html and each experiment's files
    #[arg(short, long, value_name = "DIR", default_value = "onlooker-results")]
    out: PathBuf,
    /// Files or folders to use in place of the built-in data
    #[arg(long, value_name = "PATH", num_args = 1..)]
    data: Vec<PathBuf>,
    /// The game, for data that does not name it
    #[arg(long)]
    game: Option<String>,
    /// What the sgng experiments follow in recordings or `track`'s CSV: entities' names, or `all` [default: what the player steers]
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "data")]
    entity: Vec<String>,
    /// The seed of everything random
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Changes to the settings, laid out as the settings.toml that a run writes
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// Make a small, fast run, to try things out
    #[arg(long)]
    quick: bool,
    /// Replace results that already exist
    #[arg(long)]
    force: bool,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, arguments: &[std::ffi::OsString]) -> Result<()> {
        if self.name == "list" {
            return list(self.json);
        }
        let mut options = Options::new(&self.out).with_command(arguments);
        options.data = self.data;
        options.game = self.game;
        options.entity = self.entity;
        options.seed = self.seed;
        options.settings = self.settings;
        options.quick = self.quick;
        options.existing = existing(self.force);

        let bar = console::progress(&self.name, Some(1));
        let listener = |progress: Progress| console::show_news(&bar, progress);
        let mut results = Map::new();
        let mut finish = |done: Finished| {
            results.insert(done.name.to_owned(), done.results);
            let text = format!("{}: {}\n\n{}\n", done.name, done.title, done.summary.trim_end());
            if self.json { Ok(()) } else { bar.suspend(|| console::print(text)) }
        };
        match self.name.as_str() {
            "all" => onlooker_experiments::run_all(&options, &listener, finish)?,
            name => finish(onlooker_experiments::run(name, &options, &listener)?)?,
        }
        bar.finish_and_clear();
        console::note(format_args!("wrote {}", self.out.join("index.html").display()));
        if self.json {
            console::print_json(&results.remove(&self.name).unwrap_or(Value::Object(results)))?;
        }
        Ok(())
    }
}

fn list(as_json: bool) -> Result<()> {
    let mut table = Table::new(["name", "what it shows", "--data"]);
    let mut entries = Vec::new();
    for experiment in experiments() {
        let reads: Vec<&str> = experiment.reads.iter().map(|sort| sort.name()).collect();
        table.push([experiment.name, experiment.title, &reads.join(", ")]);
        entries.push(json!({"name": experiment.name, "title": experiment.title, "data": reads}));
    }
    if as_json { console::print_json(&entries) } else { console::print(table.to_text()) }
}
