use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::Result;
use onlooker_experiments::Options;
use onlooker_files::output::{Existing, Output};
use onlooker_models::GameModel;
use onlooker_models::explain::Explanation;
use onlooker_play::games::game::{Game, GameOptions};
use onlooker_play::games::players::{ScriptedPlayer, Starter};
use onlooker_play::games::record::record;
use onlooker_recording::PlayerKind;
use rayon::prelude::*;

use super::existing;
use super::sessions::{PAPER_FRAMES, cache};
use crate::console;

/// Three to learn from, and one held out.
const SESSIONS: u64 = 4;

/// Run the main job: record scripted Pong, track it, regenerate Table I, and learn the game's rules
#[derive(clap::Args)]
#[command(after_help = "Example:\n  onlooker demo --out results")]
pub struct Args {
    /// The folder for index.html, the recordings and the results
    #[arg(short, long, value_name = "DIR", default_value = "onlooker-results")]
    out: PathBuf,
    /// The seed of everything random; 0 plays the bundled recordings anew
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Replace results that already exist
    #[arg(long)]
    force: bool,
}

impl Args {
    pub fn run(self, arguments: &[std::ffi::OsString]) -> Result<()> {
        let mut options = Options::new(&self.out).with_command(arguments);
        (options.seed, options.quick, options.existing) = (self.seed, true, existing(self.force));
        let seeds =
            (1..=SESSIONS).map(|session| self.seed.wrapping_mul(SESSIONS).wrapping_add(session));
        let sessions = seeds.map(|seed| Ok((seed, claim(&self.out, seed, options.existing)?)));
        let sessions = sessions.collect::<Result<Vec<_>>>()?;
        match cache().and_then(|cache| Game::find("pong".as_ref(), &GameOptions::default(), &cache))
        {
            Ok(game) => {
                console::note(format_args!(
                    "Recording {SESSIONS} sessions of scripted Pong on Stella"
                ));
                record_all(&game, &sessions)?;
                options.data =
                    sessions.iter().map(|(_, output)| output.path().to_owned()).collect();
            }
            Err(error) => console::note(format_args!(
                "warning: {error:#}\nThe core could not be installed, so the demo goes on from the bundled recordings."
            )),
        }
        console::note("Tracking them from pixels, and learning each object");
        let bar = console::progress("table-one", Some(1));
        let done = onlooker_experiments::run("table-one", &options, &|news| {
            console::show_news(&bar, news)
        })?;
        drop(bar);
        console::print(format_args!("\n{}\n\n{}\n", done.title, done.summary.trim_end()))?;
        let model = self.out.join("table-one/rules.toml");
        let brief = Explanation::of(&GameModel::open(&model)?, &[])?.summary();
        console::print(format_args!(
            "Pong's rules, learned from pixels\n\n{}\n\nNext\n  \
             open {} for the table, the rules and clips of both games\n  \
             play the learned game: onlooker simulate {}\n  \
             learn another by playing it: onlooker explore breakout -o breakout.toml",
            brief.trim_end(),
            done.page.display(),
            model.display()
        ))
    }
}

fn claim(folder: &Path, seed: u64, existing: Existing) -> Result<Output> {
    Output::claim(&folder.join(format!("recordings/pong-scripted-{seed}.olr")), existing, &[])
}

fn record_all(game: &Game, sessions: &[(u64, Output)]) -> Result<()> {
    let bar = console::progress("recording", Some(SESSIONS * PAPER_FRAMES));
    sessions.par_iter().try_for_each(|(seed, output)| {
        let (mut core, mut player) =
            (game.start()?, Starter::new(game).around(ScriptedPlayer::new(game, *seed)?));
        let mut header = game.header(core.info(), PlayerKind::Scripted)?;
        header.seed = Some(*seed);
        let progress = |_| {
            bar.inc(1);
            ControlFlow::Continue(())
        };
        record(&mut core, &mut player, &header, output, Some(PAPER_FRAMES), progress).map(drop)
    })
}
