use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use onlooker_files::output::Output;
use onlooker_models::agent::Explorer;
use onlooker_models::explain::Explanation;
use onlooker_models::planner::GameResult;
use onlooker_play::games::game::{Game, GameOptions};
use onlooker_play::games::record::{play, record};
use onlooker_recording::PlayerKind;

use crate::commands::inputs::files_read;
use crate::commands::sessions::cache;
use crate::commands::{OutputArgs, existing};
use crate::{console, interrupt};

/// Learn a game by playing it, from its pixels alone, and print it in brief
///
/// Ctrl-C keeps the model so far.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker explore breakout -o breakout.toml
  onlooker explore my-game.bin -o mine.toml --frames 100000 --keep play.olr")]
pub struct Args {
    /// A game's name, such as pong or ms_pacman, or a ROM's file
    #[arg(value_name = "GAME|ROM")]
    game: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
    /// How many frames to play; 3600 are a minute of the game's time
    #[arg(long, value_name = "N", default_value_t = 18_000, value_parser = clap::value_parser!(u64).range(1..=u32::MAX.into()))]
    frames: u64,
    /// The seed of everything random
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Also record its play
    #[arg(long, value_name = "PLAY.olr")]
    keep: Option<PathBuf>,
    /// A libretro core in place of the pinned Stella
    #[arg(long, value_name = "PATH")]
    core: Option<PathBuf>,
    /// A profile's .toml file, or the game whose profile to use
    #[arg(long, value_name = "FILE|GAME")]
    profile: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let profile = self.profile.as_deref().map(Path::new);
        let inputs = files_read(&[], &[Some(&self.game), self.core.as_deref(), profile]);
        let output = self.output.claim(&inputs)?;
        let claim = |path: &Path| Output::claim(path, existing(self.output.force), &inputs);
        let kept = self.keep.as_deref().map(claim).transpose()?;
        ensure!(
            self.keep.as_deref().map(std::path::absolute).transpose()?
                != Some(std::path::absolute(output.path())?),
            "{} is named for both the model and the play; rename one",
            output.path().display()
        );
        let options = GameOptions { core: self.core, profile: self.profile, ..Default::default() };
        let game = Game::find(&self.game, &options, &cache()?)?;
        let mut core = game.start()?;
        let mut header = game.header(core.info(), PlayerKind::Model)?;
        header.seed = Some(self.seed);
        let mut player = Explorer::new(&game, header.pace(), self.seed)?;

        let bar = console::progress("exploring", Some(self.frames));
        interrupt::catch();
        let go_on = || {
            bar.inc(1);
            if interrupt::requested() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let frames = match &kept {
            Some(kept) => {
                record(&mut core, &mut player, &header, kept, Some(self.frames), |_| go_on())
            }
            None => play(&mut core, &mut player, Some(self.frames), |_| Ok(go_on())),
        }?;
        bar.set_message("learning");
        let agent = &mut player.player.0;
        let model = match agent.model().cloned() {
            Some(so_far) if interrupt::requested() => so_far,
            Some(so_far) => agent.refit().cloned().unwrap_or(so_far),
            None => agent.refit()?.clone(),
        };
        output.write(model.to_text()?)?;
        drop(bar);

        let scores = GameResult::in_words(&GameResult::all(&player.starter));
        console::note(format_args!("played {frames} frames; {scores}"));
        console::note(format_args!("wrote {}", output.path().display()));
        let trial = model.try_out(super::learn::TRIAL_MINUTES, self.seed)?;
        trial.warnings.iter().for_each(|text| console::note(format_args!("warning: {text}")));
        console::print(Explanation::of(&model, &[])?.summary())
    }
}
