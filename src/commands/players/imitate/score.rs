use std::path::PathBuf;

use anyhow::{Context, Result};
use onlooker_imitation::Imitator;
use onlooker_report::Table;

use super::{DataArgs, game_of, warn};
use crate::console;

/// Score a model on play that it has not seen
///
/// Each action is predicted from the frames and actions before it. The baseline knows only the
/// previous action.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker imitate score me.toml 4.olr
  onlooker imitate score team.toml match.csv --players 4,5,6,7 --json")]
pub struct Args {
    /// A file that `imitate learn` wrote
    model: PathBuf,
    #[command(flatten)]
    data: DataArgs,
    /// The game of imported play, where the model does not name it
    #[arg(long)]
    game: Option<String>,
    /// Print log_loss and baseline_log_loss, in nats a step, as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let imitator = Imitator::open(&self.model)?;
        let game = self.game.as_deref().or(game_of(&imitator));
        let (play, bar) = self.data.open(game, imitator.senses().schema())?;
        let steps = imitator
            .senses()
            .steps(&play, &|text| bar.suspend(|| warn(text)))
            .with_context(|| self.data.blame("score"))?;
        let score = imitator.score(&steps)?;
        drop(bar);
        if self.json {
            return console::print_json(&score);
        }
        let mut table = Table::new([format!("over {} steps", score.steps), "nats a step".into()]);
        table.push(["the model".into(), format!("{:.4}", score.log_loss)]);
        table.push(["the previous action alone".into(), format!("{:.4}", score.baseline_log_loss)]);
        console::print(table.to_text())
    }
}
