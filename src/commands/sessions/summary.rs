use std::path::{Path, PathBuf};

use anyhow::Result;
use onlooker_files::output::Output;
use onlooker_report::Table;
use onlooker_study::{Summary, summarise};

use crate::commands::existing;
use crate::commands::inputs::{files_read, open_sources};
use crate::console;

/// Give each episode's length, score and lives lost, read from the pixels
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker summary me.olr
  onlooker summary study/*.olr -o episodes.csv")]
pub struct Args {
    /// Recordings, or anything that `import` reads; they may be of different games
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A game's name or a profile's .toml file, where the recordings do not name the game
    #[arg(long)]
    game: Option<String>,
    /// Also write the episodes here: as JSON if the name ends in .json, or else as CSV
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Replace a file that already exists
    #[arg(long)]
    force: bool,
    /// Print JSON
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print CSV
    #[arg(long)]
    csv: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let read = files_read(&self.files, &[self.game.as_deref().map(Path::new)]);
        let claim = |path: &PathBuf| Output::claim(path, existing(self.force), &read);
        let output = self.output.as_ref().map(claim).transpose()?;
        let (sources, bar) = open_sources(&self.files, self.game.as_deref(), 1)?;
        let summary = summarise(&sources, self.game.as_deref())?;
        drop(bar);
        for session in &summary.sessions {
            for warning in &session.warnings {
                console::note(format_args!("warning: {}: {warning}", session.file));
            }
        }
        let mut table = Table::new(Summary::COLUMNS);
        // A file's text must not be able to send commands to the terminal.
        summary
            .rows()
            .for_each(|row| table.push(row.map(|cell| cell.replace(char::is_control, " "))));
        if let Some(output) = output {
            let is_json =
                output.path().extension().is_some_and(|end| end.eq_ignore_ascii_case("json"));
            output.write(if is_json {
                serde_json::to_string_pretty(&summary)? + "\n"
            } else {
                table.to_csv()
            })?;
        }
        match (self.json, self.csv) {
            (true, _) => console::print_json(&summary),
            (_, true) => console::print(table.to_csv().trim_end()),
            _ => console::print(table.to_text().trim_end()),
        }
    }
}
