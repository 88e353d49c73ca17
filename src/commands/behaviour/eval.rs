use std::path::PathBuf;

use anyhow::Result;
use onlooker_files::output::Output;
use onlooker_models::GameModel;

use crate::commands::existing;
use crate::commands::inputs::{files_read, open_sources};
use crate::console;

/// Score a model's predictions on recordings, beside the best trivial guess
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker eval pong.toml unseen.olr
  onlooker eval pong.toml unseen.olr --json --predictions steps.csv")]
pub struct Args {
    /// A file that `learn` wrote
    model: PathBuf,
    /// Recordings that the model did not learn from
    #[arg(required = true, value_name = "RECORDING")]
    recordings: Vec<PathBuf>,
    /// Write each predicted step as CSV: frame,entity,visible,dx,dy
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    /// Replace files that already exist
    #[arg(long)]
    force: bool,
    /// Print the scores as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let inputs = files_read(&self.recordings, &[Some(&self.model)]);
        let claim = |path: PathBuf| Output::claim(&path, existing(self.force), &inputs);
        let predictions = self.predictions.map(claim).transpose()?;
        let model = GameModel::open(&self.model)?;
        let (sources, bar) = open_sources(&self.recordings, None, 1)?;
        let evaluation = model.evaluate(&sources)?;
        drop(bar);
        if let Some(output) = predictions {
            output.write_with(|file| Ok(evaluation.write_predictions(file)?))?;
            console::note(format_args!("wrote {}", output.path().display()));
        }
        let scores = evaluation.scores();
        if self.json {
            return console::print_json(&scores);
        }
        console::print(format_args!(
            "Percent of steps predicted exactly, from past frames only.\n\
             Events are the steps that the baseline gets wrong.\n\n{}{}",
            scores.table().to_text(),
            scores.events_text().map(|text| format!("\n\n{text}")).unwrap_or_default()
        ))
    }
}
