use std::path::{Path, PathBuf};

use anyhow::Result;
use onlooker_files::output::Output;
use onlooker_study::{recordings_in, summarise};

use crate::commands::existing;
use crate::commands::inputs::{files_read, open_sources, outcomes_unless};
use crate::console;

/// Give each episode's score and each participant's measures
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker summary me.olr
  onlooker summary study/*.olr -o episodes.csv
  onlooker summary study --compare P01,P02 P03,P04 --report results")]
pub struct Args {
    /// Recordings, folders of them, or anything that `import` reads; they may be of different games
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A game's name or a profile's .toml file, where the recordings do not name the game
    #[arg(long)]
    game: Option<String>,
    /// Also write here: all of it if the name ends in .json or .html, or else the episodes, as .tex or CSV
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Compare two participants, or two groups, each with commas between its names
    #[arg(long, num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set)]
    compare: Vec<String>,
    /// Write a page with learning curves to this folder, and each table as CSV and LaTeX
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// Replace a file that already exists
    #[arg(long)]
    force: bool,
    /// Read scores, lives and ends from the pixels, even where a file has its own
    #[arg(long)]
    pixels_only: bool,
    /// Print JSON
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print CSV
    #[arg(long)]
    csv: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let files = recordings_in(&self.files)?;
        let read = files_read(&files, &[self.game.as_deref().map(Path::new)]);
        let claim = |path: PathBuf| Output::claim(&path, existing(self.force), &read);
        let mut outputs =
            Vec::from_iter(self.output.clone().map(claim).transpose()?.map(|it| (0, it)));
        if let Some(folder) = &self.report {
            outputs.push((0, claim(folder.join("index.html"))?));
            let stems = ["episodes", "participants", "comparison"];
            for (table, stem) in
                stems.iter().enumerate().take(if self.compare.is_empty() { 2 } else { 3 })
            {
                for end in ["csv", "tex"] {
                    outputs.push((table, claim(folder.join(format!("{stem}.{end}")))?));
                }
            }
        }
        let (sources, bar) = open_sources(&files, self.game.as_deref(), 2)?;
        let sources = outcomes_unless(self.pixels_only, sources);
        let mut summary = summarise(&sources, self.game.as_deref())?;
        drop(bar);
        if let [first, second] = &self.compare[..] {
            let names =
                |side: &String| side.split(',').map(|name| name.trim().to_owned()).collect();
            summary.compare([first, second].map(names))?;
        }
        for session in &summary.sessions {
            for warning in &session.warnings {
                console::note(format_args!("warning: {}: {warning}", session.file));
            }
        }
        let mut tables = vec![summary.episodes_table(), summary.participants_table()];
        tables.extend(summary.comparison_table());
        for (table, output) in outputs {
            let end = output.path().extension().unwrap_or_default().to_ascii_lowercase();
            output.write(match end.to_str() {
                Some("json") => serde_json::to_string_pretty(&summary)? + "\n",
                Some("html") => summary.to_page()?,
                Some("tex") => tables[table].to_latex(""),
                _ => tables[table].to_csv(),
            })?;
        }
        match (self.json, self.csv) {
            (true, _) => console::print_json(&summary),
            (_, true) => console::print(tables[0].to_csv().trim_end()),
            _ => console::print(Vec::from_iter(tables.iter().map(|it| it.to_text())).join("\n\n")),
        }
    }
}
