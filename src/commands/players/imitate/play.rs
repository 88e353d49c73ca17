use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use onlooker_files::output::Output;
use onlooker_imitation::judge::Trajectory;
use onlooker_imitation::{Imitator, ModelPlayer};
use onlooker_play::games::players::Player;
use onlooker_play::games::record::record;
use onlooker_play::sources::source::Source;
use onlooker_recording::PlayerKind;
use serde_json::json;

use super::ConsoleArgs;
use crate::commands::sessions::PAPER_FRAMES;
use crate::commands::{OutputArgs, existing};
use crate::window::{self, Keymap, Seat, Spectator};
use crate::{console, interrupt};

/// Let a model play in the emulator, from pixels, and record the session
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker imitate play me.toml -o copy.olr
  onlooker imitate play me.toml -o copy.olr --headless --frames 20000 --seed 3
  onlooker imitate play maze.toml -o run.olr --learn-map maze.json")]
pub struct Args {
    /// A file that `imitate learn` wrote from recordings
    model: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
    /// Play at full speed with no window, as it does where there is no display
    #[arg(long)]
    headless: bool,
    /// End after this many frames [default: 4561, unless --games is given]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=u32::MAX.into()))]
    frames: Option<u64>,
    /// End after this many games
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    games: Option<u32>,
    /// The seed of the model's choices
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Let the model's map go on learning from where it goes, and write that map here
    #[arg(long, value_name = "G.json")]
    learn_map: Option<PathBuf>,
    #[command(flatten)]
    console: ConsoleArgs,
    /// Keep the console's memory too, to score the play against
    #[arg(long)]
    ram: bool,
    /// Print the number of frames, and for a ball game the returns and points, as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let imitator = Imitator::open(&self.model)?;
        let others = [&self.console.game, &self.console.core].into_iter().flatten();
        let inputs: Vec<PathBuf> = others.chain([&self.model]).cloned().collect();
        let output = self.output.claim(&inputs)?;
        ensure!(
            self.learn_map.as_ref() != Some(&self.output.output),
            "give the map a file of its own"
        );
        let claim = |path: &PathBuf| Output::claim(path, existing(self.output.force), &inputs);
        let map_file = self.learn_map.as_ref().map(claim).transpose()?;

        let has_window = !self.headless && window::check_display().is_ok();
        let mut game = self.console.find(&imitator)?;
        (game.config.ram, game.config.sound) = (self.ram, cfg!(feature = "sound") && has_window);
        let (mut player, mut core) = (
            ModelPlayer::new(&imitator, &game, self.seed)?
                .for_games(self.games.unwrap_or(u32::MAX) as usize),
            game.start()?,
        );
        if map_file.is_some() {
            player.player.learn_map(core.info().frame_rate)?;
        }
        let mut header = game.header(core.info(), PlayerKind::Model)?;
        header.seed = Some(self.seed);
        let seat = has_window
            .then(|| Seat::open("Onlooker", core.info(), Keymap::load(None)?))
            .transpose()?;

        let limit = self.frames.or(self.games.is_none().then_some(PAPER_FRAMES));
        let bar = console::progress("playing", limit);
        interrupt::catch();
        let mut session = |player: &mut dyn Player| {
            record(&mut core, player, &header, &output, limit, |count| {
                bar.set_position(count);
                if interrupt::requested() {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            })
        };
        let frames = match seat {
            Some(seat) => session(&mut Spectator::new(seat, &mut player))?,
            None => session(&mut player)?,
        };
        drop(bar);
        ensure!(frames > 0, "the session ended before its first frame, so nothing was written");
        if let Some((file, map)) = map_file.zip(player.player.map()) {
            file.write(map.to_json()?)?;
        }

        let watch = |tracker| Trajectory::of(tracker, &Source::open(output.path())?);
        let rallies =
            imitator.senses().tracker_model().map(watch).transpose()?.and_then(|it| it.rallies());
        let tally = rallies.map(|it| {
            format!(
                ": {} balls returned, {} points won and {} lost",
                it.returns, it.points_won, it.points_lost
            )
        });
        let (path, tally) = (output.path().display(), tally.unwrap_or_default());
        console::note(format_args!("recorded {frames} frames of model play in {path}{tally}"));
        if self.json {
            console::print_json(&json!({"frames": frames, "rallies": rallies}))
        } else {
            Ok(())
        }
    }
}
