use std::path::PathBuf;

use anyhow::Result;
use onlooker_files::output::Output;
use onlooker_imitation::Imitator;
use onlooker_imitation::judge::{Hearing, JudgementFiles, Key, NewGames, Verdicts};

use super::{ConsoleArgs, game_of};
use crate::commands::existing;
use crate::commands::inputs::open_sources;
use crate::console;

/// Test how believable a model's play is, beside its teacher's and random play
///
/// It writes index.html, results.json, the measures as CSV and LaTeX, and the model's games.
/// Give judges the folder hand-out, and score the files that they save with --answers.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker imitate judge me.toml 4.olr 5.olr 6.olr --out verdict
  onlooker imitate judge me.toml 4.olr --played copy.olr --out verdict
  onlooker imitate judge --out verdict --answers ann.json bo.json")]
pub struct Args {
    /// A file that `imitate learn` wrote from recordings
    #[arg(required_unless_present = "answers")]
    model: Option<PathBuf>,
    /// Sessions of the teacher that the model has not seen; an AUC needs three
    #[arg(required_unless_present = "answers")]
    teacher: Vec<PathBuf>,
    /// The folder to write, or with --answers the one whose key.json to read
    #[arg(short, long, alias = "output", value_name = "DIR", default_value = "judgement")]
    out: PathBuf,
    /// Replace files that already exist
    #[arg(long)]
    force: bool,
    /// How many new games the model plays, and the random player too
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=1000))]
    games: u64,
    /// The length of each [default: one whole game]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(600..=1_000_000))]
    frames: Option<u64>,
    /// Judge these recordings in place of new games, with no emulator
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["games", "frames", "ConsoleArgs"])]
    played: Vec<PathBuf>,
    /// How many clips of each player the blind test shows
    #[arg(long, value_name = "N", default_value_t = JudgementFiles::CLIPS, value_parser = clap::value_parser!(u16).range(1..=100))]
    clips: u16,
    /// Score files that the blind test saved
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["model", "played"])]
    answers: Vec<PathBuf>,
    /// With --answers: also write the table as verdicts.csv and verdicts.tex in the folder
    #[arg(long, requires = "answers")]
    tables: bool,
    /// The seed of the games, the classifier's folds and the choice of clips
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    console: ConsoleArgs,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let Some(model) = &self.model else {
            let verdicts = Key::open(&self.out.join("key.json"))?.score(&self.answers)?;
            for file in &verdicts.repeats {
                console::note(format_args!(
                    "warning: {file} is left out, since its judge is already counted"
                ));
            }
            if self.tables {
                let claim =
                    |name| Output::claim(&self.out.join(name), existing(self.force), &self.answers);
                let (csv, latex) = (claim("verdicts.csv")?, claim("verdicts.tex")?);
                csv.write(verdicts.table().to_csv())?;
                latex.write(verdicts.table().to_latex(Verdicts::CAPTION))?;
            }
            return if self.json {
                console::print_json(&verdicts)
            } else {
                console::print(verdicts.table().to_text())
            };
        };
        let imitator = Imitator::open(model)?;
        let inputs: Vec<PathBuf> =
            self.teacher.iter().chain(&self.played).chain([model]).cloned().collect();
        let claim = |name: &str| Output::claim(&self.out.join(name), existing(self.force), &inputs);
        let files = JudgementFiles::claim(&self.out, existing(self.force), &inputs)?;
        let new_games = (1..=self.games).filter(|_| self.played.is_empty());
        let outputs = new_games.map(|number| claim(&format!("model-{number}.olr")));
        let outputs = &outputs.collect::<Result<Vec<_>>>()?;

        let open = |paths| open_sources(paths, game_of(&imitator), 1).map(|opened| opened.0);
        let hearing = if outputs.is_empty() {
            Hearing::of_played(&imitator, open(&self.teacher)?, open(&self.played)?, self.seed)?
        } else {
            let (game, teacher) = (&self.console.find(&imitator)?, open(&self.teacher)?);
            let bar = console::progress("playing", self.frames.map(|frames| self.games * frames));
            let frames = self.frames.unwrap_or(0);
            let games = NewGames { game, outputs, frames, progress: &|| bar.inc(1) };
            Hearing::of_new_games(&imitator, teacher, &games, self.seed)?
        };
        let judgement = files.write(&hearing, self.clips.into(), &|text| console::note(text))?;
        console::note(format_args!("see {}", self.out.join("index.html").display()));
        match self.json {
            true => console::print_json(&judgement),
            false => console::print(judgement.table().to_text()),
        }
    }
}
