//! The commands about what objects do.

mod audit;
mod eval;
mod explain;
mod explore;
mod learn;
mod simulate;

use std::path::{Path, PathBuf};

use anyhow::Result;
use onlooker_files::output::{Existing, Output};
use onlooker_report::GENERATOR_TAG;

#[derive(clap::Subcommand)]
pub enum Command {
    Learn(learn::Args),
    Explore(explore::Args),
    Eval(eval::Args),
    Explain(explain::Args),
    Audit(audit::Args),
    Simulate(simulate::Args),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Learn(args) => args.run(),
            Self::Explore(args) => args.run(),
            Self::Eval(args) => args.run(),
            Self::Explain(args) => args.run(),
            Self::Audit(args) => args.run(),
            Self::Simulate(args) => args.run(),
        }
    }
}

/// The flags of a command that prints its findings and writes a page of clips.
#[derive(clap::Args)]
struct PageArgs {
    /// The page to write [default: named after the first file, in this folder; none with --json]
    #[arg(short, long, value_name = "FILE", visible_alias = "out")]
    output: Option<PathBuf>,
    /// Write no page
    #[arg(long, conflicts_with = "output")]
    no_page: bool,
    /// Replace files that already exist
    #[arg(long)]
    force: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl PageArgs {
    /// By default the page has the first input's name with another `ending`. A page that an
    /// earlier run wrote there is renewed.
    fn claim(&self, inputs: &[PathBuf], ending: &str) -> Result<Option<Output>> {
        let is_ours = |path: &Path| {
            std::fs::read_to_string(path).is_ok_and(|page| page.contains(GENERATOR_TAG))
        };
        let (path, existing) = (inputs[0].with_extension(ending), super::existing(self.force));
        match &self.output {
            Some(path) => Output::claim(path, existing, inputs).map(Some),
            None if self.no_page || self.json || !inputs[0].exists() => Ok(None),
            None => {
                let path = Path::new(path.file_name().unwrap_or(ending.as_ref()));
                Output::claim(
                    path,
                    if is_ours(path) { Existing::Replace } else { existing },
                    inputs,
                )
                .map(Some)
            }
        }
    }
}
