use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use onlooker_files::output::Output;
use onlooker_host::Core;
use onlooker_models::GameModel;
use onlooker_models::planner::{GameResult, PlannerPlayer};
use onlooker_play::games::game::{Game, GameOptions};
use onlooker_play::games::players::{Player, RandomPlayer, ScriptedPlayer, Starter};
use onlooker_play::games::record::{record, restate};
use onlooker_recording::PlayerKind;
use serde_json::json;

use super::{LabelArgs, PAPER_FRAMES};
use crate::commands::OutputArgs;
use crate::commands::inputs::files_read;
use crate::window::{self, Briefing, HumanPlayer, Keymap};
use crate::{console, interrupt};

/// Play a game and record every frame and input
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker record pong -o me.olr --participant P01
  onlooker record breakout -o study/P01-1.olr --participant P01 --study --games 3
  onlooker record pong -o bot.olr --player scripted --seed 7
  onlooker record ms_pacman -o maze.olr --player random --frames 36000
  onlooker record breakout -o plan.olr --player planner --model breakout.toml --games 5")]
pub struct Args {
    /// A game's name, such as pong or ms_pacman, or a ROM's file
    #[arg(value_name = "GAME|ROM")]
    game: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
    /// Who plays
    #[arg(long, default_value = "human")]
    player: Who,
    /// End after this many frames [default: no limit for a person or with --games, else 4561]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=u32::MAX.into()))]
    frames: Option<u64>,
    /// The seed of an automatic player
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// For the planner: a file that `learn` wrote
    #[arg(long, value_name = "FILE", required_if_eq("player", "planner"))]
    model: Option<PathBuf>,
    /// End after this many games
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    games: Option<u16>,
    /// For a participant: brief them, count down, start the game and end at game over
    #[arg(long)]
    study: bool,
    /// A text file of your own instructions, shown before the first game of a study
    #[arg(long, value_name = "FILE", requires = "study")]
    instructions: Option<PathBuf>,
    /// A libretro core in place of the pinned Stella
    #[arg(long, value_name = "PATH")]
    core: Option<PathBuf>,
    /// Set one of the core's options; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_value)]
    core_option: Vec<(String, String)>,
    /// A profile's .toml file, or the game whose profile to use
    #[arg(long, value_name = "FILE|GAME")]
    profile: Option<String>,
    /// Keep the console's memory too, to score trackers against
    #[arg(long)]
    ram: bool,
    #[command(flatten)]
    labels: LabelArgs,
    /// A TOML file that remaps the keys [default: ONLOOKER_CONFIG, else onlooker/config.toml in your config folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print the number of frames, and for a person the pace, as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Who {
    /// You, in a window
    Human,
    /// A Pong player that sees only pixels
    Scripted,
    /// Random inputs, for any game
    Random,
    /// Looks ahead in the game that --model has learned, and sees only pixels
    Planner,
}

fn key_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}

fn now() -> Option<String> {
    let seconds = SystemTime::now().duration_since(UNIX_EPOCH).ok()?.as_secs();
    Some(format!("{:?}", chrono::DateTime::from_timestamp(seconds as i64, 0)?))
}

impl Args {
    pub fn run(self) -> Result<()> {
        const NO_WINDOW: &str = "a person needs a window to play in; without one, use --player scripted or --player random";
        let profile = self.profile.as_deref().map(Path::new);
        let inputs = files_read(
            &[],
            &[
                Some(&self.game),
                self.core.as_deref(),
                self.model.as_deref(),
                profile,
                self.config.as_deref(),
                self.instructions.as_deref(),
            ],
        );
        let output = self.output.claim(&inputs)?;
        ensure!(
            self.model.is_none() || self.player == Who::Planner,
            "--model is for --player planner"
        );
        ensure!(
            !self.study || self.player == Who::Human,
            "--study is for a person; leave out --player"
        );
        let briefing =
            self.study.then(|| Briefing::new(self.instructions.as_deref())).transpose()?;
        let games = self.games.map(usize::from).or(self.study.then_some(1));
        let model = self.model.as_deref().map(GameModel::open).transpose()?;
        let mut keymap = None;
        if self.player == Who::Human {
            keymap = Some(Keymap::load(self.config.as_deref())?);
            window::check_display().context(NO_WINDOW)?;
        }
        let game = self.find_game()?;
        let mut core = game.start()?;
        let report = if let Some(keymap) = keymap {
            let seat = window::Seat::open("Onlooker", core.info(), keymap).context(NO_WINDOW)?;
            let mut player = HumanPlayer::new(&game, seat);
            if let Some(games) = games {
                player = player.for_games(&game, games, briefing)?;
            }
            let frames = self.record(&game, &mut core, &mut player, PlayerKind::Human, &output)?;
            let pace = player.pace();
            drop(player);
            restate(&output, |header| header.late_frames = Some(pace.late))?;
            console::note(&pace);
            json!({"frames": frames, "late_frames": pace.late, "fps": pace.fps, "target_fps": pace.target})
        } else if let Some(model) = model {
            let games = games.unwrap_or(usize::MAX);
            let mut player = PlannerPlayer::new(&model, &game, self.seed)?.for_games(games);
            let frames = self.record(&game, &mut core, &mut player, PlayerKind::Model, &output)?;
            let results = GameResult::all(&player.starter);
            console::note(format_args!("{}", GameResult::in_words(&results)));
            json!({"frames": frames, "games": results})
        } else {
            let (mut player, kind): (Box<dyn Player>, _) = match self.player {
                Who::Scripted => {
                    (Box::new(ScriptedPlayer::new(&game, self.seed)?), PlayerKind::Scripted)
                }
                _ => (Box::new(RandomPlayer::new(self.seed)), PlayerKind::Random),
            };
            let starter =
                if games.is_some() { Starter::rehearsed(&game)? } else { Starter::new(&game) };
            let mut player = starter.around(&mut *player).for_games(games.unwrap_or(usize::MAX));
            json!({"frames": self.record(&game, &mut core, &mut player, kind, &output)?})
        };
        if self.json { console::print_json(&report) } else { Ok(()) }
    }

    fn find_game(&self) -> Result<Game> {
        let options = GameOptions {
            core: self.core.clone(),
            core_options: self.core_option.iter().cloned().collect(),
            profile: self.profile.clone(),
            ..Default::default()
        };
        let mut game = Game::find(&self.game, &options, &super::cache()?)?;
        game.config.ram = self.ram;
        game.config.sound = cfg!(feature = "sound") && self.player == Who::Human;
        Ok(game)
    }

    fn record(
        &self,
        game: &Game,
        core: &mut Core,
        player: &mut dyn Player,
        kind: PlayerKind,
        output: &Output,
    ) -> Result<u64> {
        let automatic = kind != PlayerKind::Human;
        let mut header = game.header(core.info(), kind)?;
        header.seed = automatic.then_some(self.seed);
        header.date = now().filter(|_| !automatic);
        self.labels.apply(&mut header);
        let frames = self.frames.or((automatic && self.games.is_none()).then_some(PAPER_FRAMES));
        let bar = console::progress("recording", frames);
        interrupt::catch();
        let count = record(core, player, &header, output, frames, |count| {
            bar.set_position(count);
            if interrupt::requested() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        drop(bar);
        ensure!(count > 0, "the session ended before its first frame, so nothing was written");
        console::note(format_args!(
            "recorded {count} frames of {kind} play in {}",
            output.path().display()
        ));
        Ok(count)
    }
}
