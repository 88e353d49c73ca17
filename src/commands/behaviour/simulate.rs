use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use onlooker_files::output::Output;
use onlooker_models::GameModel;
use onlooker_models::simulate::{Following, Session, Statistics};
use onlooker_play::draw::export::Export;
use onlooker_play::draw::overlay::{Canvas, Overlay};
use onlooker_play::games::players::{RandomPlayer, Starter};
use onlooker_play::sources::source::Source;
use onlooker_recording::import::extension;
use onlooker_recording::{Header, PlayerKind, Reader, Step, Writer};
use onlooker_report::Table;

use crate::commands::existing;
use crate::commands::inputs::{files_read, open_sources};
use crate::commands::sessions::PAPER_FRAMES;
use crate::console;
use crate::window::{Keymap, Viewer, check_display, play_learned};

const FORMS: [&str; 4] = ["olr", "gif", "mp4", "npz"];

/// Run a model's rules as a game, drawn with its learned sprites and with no emulator
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker simulate pong.toml
  onlooker simulate pong.toml --follow unseen.olr --frames 600 -o beside.gif
  onlooker simulate pong.toml --player random --frames 36000 --json")]
pub struct Args {
    /// A file that `learn` wrote
    model: PathBuf,
    /// Who plays
    #[arg(long, default_value = "human")]
    player: Who,
    /// Take the inputs of a recording, and show its real frames on the left
    #[arg(long, value_name = "RECORDING", conflicts_with = "player")]
    follow: Option<PathBuf>,
    /// The last real frame that the simulation is shown [default: about ten seconds in]
    #[arg(long, value_name = "FRAME", requires = "follow", value_parser = frames(0))]
    start: Option<u64>,
    /// Set the simulation back to the real game after every N frames
    #[arg(long, value_name = "N", requires = "follow", value_parser = frames(1))]
    resync: Option<u64>,
    /// End after this many frames [default: 4561 for the random player, else no limit]
    #[arg(long, value_name = "N", value_parser = frames(1))]
    frames: Option<u64>,
    /// Keep the frames, as .olr, .gif, .mp4 or .npz
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace files that already exist
    #[arg(long)]
    force: bool,
    /// The seed of the random player, and of the game's own chance
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// A TOML file that remaps the keys, as for `record`
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print what happened as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Who {
    /// You, in a window
    Human,
    /// Random inputs, with no window
    Random,
}

fn frames(least: u64) -> clap::builder::RangedU64ValueParser {
    clap::value_parser!(u64).range(least..=u32::MAX.into())
}

impl Args {
    pub fn run(self) -> Result<()> {
        self.output.iter().try_for_each(|target| self.check_output(target))?;
        let model = GameModel::open(&self.model)?;
        let game = Session::new(&model, self.seed)
            .with_context(|| format!("cannot simulate {}", self.model.display()))?;
        let is_watched = self.follow.is_some() && self.output.is_none() && !self.json;
        if is_watched || (self.follow.is_none() && self.player == Who::Human) {
            check_display().context("this needs a window; without one, use --player random, or --follow with -o or --json")?;
        }
        // Frames go to a recording first, which can then be watched or turned into any form.
        let scratch = onlooker_files::output::draft_folder(&std::env::temp_dir()).context(
            "cannot write in the temporary folder; set TMPDIR to one that you can write in",
        )?;
        let film =
            (is_watched || self.output.is_some()).then(|| scratch.path().join("simulated.olr"));
        let statistics = self.play(game, film.as_deref())?;
        if let Some(end) = statistics.episode_end {
            console::note(format_args!(
                "the game that was followed ends at frame {end}; follow another with --start"
            ));
        }
        match (&self.output, &film) {
            (Some(target), Some(film)) => {
                ensure!(
                    statistics.frames > 0,
                    "the session ended before its first frame, so nothing was written"
                );
                let frames = Export::of(&Source::open(film)?).to(target, existing(self.force))?;
                console::note(format_args!("wrote {frames} frames to {}", target.display()));
            }
            (None, Some(film)) => {
                let (reader, mut overlay) = (Reader::open(film)?, Overlay::default());
                (overlay.aspect, overlay.layers.inputs) = (reader.header().aspect, true);
                crate::interrupt::catch();
                Viewer::open("real and simulated", reader, overlay, 0, true)?.run()?;
            }
            _ => {}
        }
        if self.json {
            console::print_json(&statistics)
        } else {
            console::print(summary(&statistics))
        }
    }

    fn check_output(&self, target: &Path) -> Result<()> {
        let shown = target.display();
        ensure!(
            FORMS.contains(&extension(target).as_str()),
            "{shown}: end the name in .olr, .gif, .mp4 or .npz"
        );
        let inputs =
            files_read(self.follow.as_slice(), &[Some(&self.model), self.config.as_deref()]);
        Output::claim(target, existing(self.force), &inputs).map(drop)
    }

    fn play(&self, game: Session, film: Option<&Path>) -> Result<Statistics> {
        let alone = Canvas::aspect_for(game.size());
        if let Some(path) = &self.follow {
            let (sources, _bar) = open_sources(std::slice::from_ref(path), None, 2)?;
            let (mut plan, mut header) = (Following::default(), game.header(PlayerKind::Model));
            (plan.start, plan.frames, plan.resync) = (self.start, self.frames, self.resync);
            (header.aspect, header.action_set) =
                (Some(2.0 * alone), sources[0].header().action_set);
            header.actions.clone_from(&sources[0].header().actions);
            return filmed(film, &header, |each| game.follow(&sources[0], plan, each));
        }
        match self.player {
            Who::Human => {
                let keymap = Keymap::load(self.config.as_deref())?;
                crate::interrupt::catch();
                let (header, frames) =
                    (game.header(PlayerKind::Human), self.frames.unwrap_or(u64::MAX));
                filmed(film, &header, |each| play_learned(game, keymap, frames, each))
            }
            Who::Random => {
                let (mut player, mut header) = (
                    Starter::without_console(game.profile()).around(RandomPlayer::new(self.seed)),
                    game.header(PlayerKind::Random),
                );
                header.seed = Some(self.seed);
                filmed(film, &header, |each| {
                    game.play(&mut player, self.frames.unwrap_or(PAPER_FRAMES), each)
                })
            }
        }
    }
}

/// Runs a game, and records its steps if there is a `film` to record them in.
fn filmed(
    film: Option<&Path>,
    header: &Header,
    play: impl FnOnce(&mut dyn FnMut(&Step) -> Result<()>) -> Result<Statistics>,
) -> Result<Statistics> {
    let Some(film) = film else { return play(&mut |_| Ok(())) };
    let failed = || format!("cannot write {} (check the free space)", film.display());
    let mut writer = Writer::new(BufWriter::new(File::create(film).with_context(failed)?), header)?;
    let statistics = play(&mut |step| writer.push(step, Default::default()).with_context(failed))?;
    writer.finish().with_context(failed)?.into_inner().with_context(failed)?;
    Ok(statistics)
}

fn summary(statistics: &Statistics) -> String {
    let followed = statistics.entities.values().any(|it| it.median_horizon.is_some());
    let horizon = if followed { "frames within 4 pixels (median)" } else { "" };
    let mut table = Table::new(["entity", "appearances", "symbol changes", horizon]);
    for (name, counts) in &statistics.entities {
        let horizon = counts.median_horizon.map(|frames| frames.to_string()).unwrap_or_default();
        table.push([
            name.clone(),
            counts.appearances.to_string(),
            counts.symbol_changes.to_string(),
            horizon,
        ]);
    }
    let Statistics { frames, points, lives_lost, episodes, .. } = statistics;
    format!(
        "{frames} simulated frames: {points} points, {lives_lost} lives lost, {episodes} games ended\n\n{}",
        table.to_text()
    )
}
