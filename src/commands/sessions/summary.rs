use std::path::{Path, PathBuf};

use anyhow::Result;
use onlooker_play::sources::source::{ImportOptions, Source};
use onlooker_scene::in_parallel;
use onlooker_study::{LeftOut, Measure, Question, Session, Summary, SummaryFiles, recordings_in};

use crate::commands::existing;
use crate::commands::inputs::{announce, files_read};
use crate::console;

/// Give each episode's score and each participant's measures
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker summary me.olr
  onlooker summary study/*.olr -o episodes.csv
  onlooker summary study --compare P01,P02 P03,P04 --report results
  onlooker summary study --conditions quiet noisy --measure score")]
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
    /// Compare two conditions, within the participants who played both
    #[arg(long, num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set, conflicts_with = "compare")]
    conditions: Vec<String>,
    /// Compare only these of score, life, presses, press and reaction; fewer make each test stronger
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    measure: Vec<Measure>,
    /// Write a page to this folder, each table as CSV and LaTeX, and the learning curves as PDF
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

fn warn(text: impl std::fmt::Display) {
    console::note(format_args!("warning: {text}"));
}

impl Args {
    pub fn run(self) -> Result<()> {
        let files = recordings_in(&self.files, &warn)?;
        let read = files_read(&files, &[self.game.as_deref().map(Path::new)]);
        let question = Question::new(&self.compare, &self.conditions, &self.measure)?;
        let (file, report) = (self.output.as_deref(), self.report.as_deref());
        let outputs =
            SummaryFiles::claim(file, report, question.is_some(), existing(self.force), &read)?;
        let mut summary = self.read(&files)?;
        summary.warnings().iter().for_each(warn);
        summary.comparison = question.map(|asked| asked.answer(&summary.sessions)).transpose()?;
        outputs.write(&summary)?;
        let sheets = summary.sheets();
        match (self.json, self.csv) {
            (true, _) => console::print_json(&summary),
            (_, true) => console::print(sheets[0].data.to_csv().trim_end()),
            _ => {
                let shown = sheets.iter().filter(|sheet| sheet.name != "lives");
                let texts = shown.map(|sheet| {
                    format!("{}\n{}", textwrap::fill(&sheet.caption, 80), sheet.shown.to_text())
                });
                console::print(Vec::from_iter(texts).join("\n\n"))
            }
        }
    }

    /// A file that was found in a folder and cannot be read is left out. One that was named is an error.
    fn read(&self, files: &[PathBuf]) -> Result<Summary> {
        let options = ImportOptions { game: self.game.clone(), ..Default::default() };
        let opened = in_parallel(files, |path| anyhow::Ok(Source::open_with(path, &options)))?;
        let (sources, bar) = announce(opened.iter().flatten().cloned().collect(), 2);
        let sources = Source::pixels_only(sources, self.pixels_only);
        let mut read = Session::of_each(&sources, self.game.as_deref()).into_iter();
        drop(bar);
        let has_any = read.as_slice().iter().any(Result::is_ok);
        let results = opened
            .into_iter()
            .map(|source| source.and_then(|_| read.next().expect("each that opened was read")));
        let (mut sessions, mut left_out) = (Vec::new(), Vec::new());
        for (path, result) in files.iter().zip(results) {
            match result {
                Err(error) if has_any && !self.files.contains(path) => left_out.push(LeftOut {
                    file: path.display().to_string(),
                    reason: format!("{error:#}"),
                }),
                result => sessions.push(result?),
            }
        }
        Ok(Summary::new(sessions, left_out))
    }
}
