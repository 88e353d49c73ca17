//! The commands about how a player decides.

mod judge;
mod learn;
mod play;
mod score;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use onlooker_imitation::{Imitator, Play, Schema};
use onlooker_maps::are_recordings;
use onlooker_play::games::game::{Game, GameOptions};

use crate::commands::inputs::open_sources;
use crate::commands::sessions::cache;
use crate::console;

/// Learn how a player decides, and let the model play
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker imitate learn 1.olr 2.olr 3.olr -o me.toml
  onlooker imitate score me.toml 4.olr
  onlooker imitate play me.toml -o copy.olr
  onlooker imitate judge me.toml 4.olr --out verdict")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Learn(learn::Args),
    Score(score::Args),
    Play(play::Args),
    Judge(judge::Args),
}

impl Args {
    pub fn run(self) -> Result<()> {
        match self.command {
            Command::Learn(args) => args.run(),
            Command::Score(args) => args.run(),
            Command::Play(args) => args.run(),
            Command::Judge(args) => args.run(),
        }
    }
}

/// Play to learn from or to score.
#[derive(clap::Args)]
struct DataArgs {
    /// Recordings, traces (tables with x and y), or tables of sensors and actions
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Take these players of the traces only; they still see the others
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    players: Vec<String>,
}

impl DataArgs {
    /// The play, and a bar that shows while it is read.
    fn open(&self, game: Option<&str>, schema: &Schema) -> Result<(Play, ProgressBar)> {
        if are_recordings(&self.data)? {
            ensure!(self.players.is_empty(), "--players picks from traces, not from recordings");
            let (sources, bar) = open_sources(&self.data, game, 1)?;
            return Ok((Play::Recordings(sources), bar));
        }
        let bar = console::progress("reading", None);
        let play = Play::read_tables(&self.data, schema, &self.players)?;
        for (path, notes) in self.data.iter().zip(play.notes()) {
            bar.suspend(|| notes.iter().for_each(|it| warn(&format!("{}: {it}", path.display()))));
        }
        Ok((play, bar))
    }

    /// Names the files, for an error that is about them all.
    fn blame(&self, verb: &str) -> String {
        let others = if self.data.len() > 1 { " and the other files" } else { "" };
        format!("cannot {verb} {}{others}", self.data[0].display())
    }
}

fn warn(text: &str) {
    console::note(format_args!("warning: {text}"));
}

/// The name of the game that a model was learned from, if it is known.
fn game_of(imitator: &Imitator) -> Option<&str> {
    imitator.senses().profile().map(|profile| &profile.name[..]).filter(|name| !name.is_empty())
}

/// Where a model plays.
#[derive(clap::Args)]
struct ConsoleArgs {
    /// A game's name or a ROM's file, where the model does not name its game
    #[arg(long, value_name = "GAME|ROM")]
    game: Option<PathBuf>,
    /// A libretro core in place of the pinned Stella
    #[arg(long, value_name = "PATH")]
    core: Option<PathBuf>,
}

impl ConsoleArgs {
    fn find(&self, imitator: &Imitator) -> Result<Game> {
        let profile = imitator.senses().profile().context(
            "the model was learned from tables, and there is no game to play them in; learn one \
             from recordings",
        )?;
        let name = self.game.as_deref().or(game_of(imitator).map(Path::new));
        let name = name.context("the model does not name its game; give that with --game")?;
        let options = GameOptions { core: self.core.clone(), ..Default::default() };
        let mut game = Game::find(name, &options, &cache()?)?;
        if game.profile.name.is_empty() || game.profile.name == profile.name {
            // It may be the user's own, with a start-up that the built-in one lacks.
            game.profile = profile.clone();
        }
        Ok(game)
    }
}
