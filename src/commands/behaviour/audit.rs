use std::path::PathBuf;

use anyhow::Result;
use onlooker_models::audit::AuditReport;
use onlooker_play::sources::source::Source;

use super::PageArgs;
use crate::commands::inputs::{TrackerArgs, files_read, open_sources};
use crate::console;

/// Say how predictable each character is, what it reacts to, what it hides, and whether it cheats
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker audit one.olr two.olr
  onlooker audit old-build.olr --against new-build.olr -o changes.html")]
pub struct Args {
    /// Recordings of one game
    #[arg(required = true, value_name = "RECORDING")]
    recordings: Vec<PathBuf>,
    /// A second set of recordings, to report what changed from the first
    #[arg(long, value_name = "RECORDING", num_args = 1..)]
    against: Vec<PathBuf>,
    #[command(flatten)]
    tracker: TrackerArgs,
    /// The seed of everything random
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    page: PageArgs,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let inputs = [&self.recordings[..], &self.against].concat();
        let page = self.page.claim(&files_read(&inputs, &[self.tracker.file()]), "audit.html")?;
        let (sources, bar) = open_sources(&inputs, self.tracker.game.as_deref(), 1)?;
        let (first, second) = sources.split_at(self.recordings.len());
        [first, second].into_iter().try_for_each(Source::check_distinct)?;
        bar.set_message("auditing");
        let report = AuditReport::of(&sources, first.len(), &self.tracker.options(), self.seed)?;
        drop(bar);
        match self.page.json {
            true => console::print_json(&report.to_json()?)?,
            false => console::print(report.to_text())?,
        }
        if let Some(page) = page {
            page.write(report.to_page()?)?;
            console::note(format_args!("wrote {}", page.path().display()));
        }
        Ok(())
    }
}
