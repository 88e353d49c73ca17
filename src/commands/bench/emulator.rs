//! The figures that need the core.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use onlooker_files::output::{Existing, Output};
use onlooker_play::games::game::{Game, GameOptions};
use onlooker_play::games::players::{Player, RandomPlayer, ScriptedPlayer, Starter};
use onlooker_play::games::record::record;
use onlooker_play::sources::source::Source;
use onlooker_recording::PlayerKind;

use super::{Effort, Measure, tracking};
use crate::commands::sessions::{PAPER_FRAMES, cache};

/// The seed of the first bundled recording, whose inputs the bare core is given.
const SEED: u64 = 1;

pub const MEASURES: &[Measure] = &[
    ("bare_core_fps", "the core alone, with its pictures thrown away", bare_core),
    ("record_fps", "the same play chosen, emulated and recorded, on two threads", recording),
    ("sprite_invaders_fps", "as sprite_fps, on random play of Space Invaders", invaders),
];

fn find(name: &str) -> Result<Game> {
    Game::find(name.as_ref(), &GameOptions::default(), &cache()?)
}

fn bare_core(effort: Effort) -> Result<f64> {
    let (game, mut pads) = (find("pong")?, Vec::new());
    Source::samples()[0].read_range(0..effort.size(PAPER_FRAMES as usize) as u64, |_, step| {
        pads.push(step.input.pads);
        Ok(())
    })?;
    let seconds = effort.least(|| Ok(game.start()?.time_alone(&pads)?))?;
    Ok(pads.len() as f64 / seconds)
}

/// Records from power-on, and gives the time from the first frame until the file is complete.
fn record_into(
    path: &Path,
    game: &Game,
    (player, kind): (&mut dyn Player, PlayerKind),
    frames: usize,
) -> Result<Duration> {
    let (mut core, output) = (game.start()?, Output::claim(path, Existing::Replace, &[])?);
    let (header, start) = (game.header(core.info(), kind)?, Instant::now());
    record(
        &mut core,
        player,
        &header,
        &output,
        Some(frames as u64),
        |_| ControlFlow::Continue(()),
    )?;
    Ok(start.elapsed())
}

fn recording(effort: Effort) -> Result<f64> {
    let (game, folder) = (find("pong")?, tempfile::tempdir()?);
    let frames = effort.size(PAPER_FRAMES as usize);
    let seconds = effort.least(|| {
        let player = &mut Starter::new(&game).around(ScriptedPlayer::new(&game, SEED)?);
        record_into(&folder.path().join("pong.olr"), &game, (player, PlayerKind::Scripted), frames)
    })?;
    Ok(frames as f64 / seconds)
}

fn invaders(effort: Effort) -> Result<f64> {
    let (game, folder) = (find("space_invaders")?, tempfile::tempdir()?);
    let (path, player) =
        (folder.path().join("play.olr"), &mut Starter::new(&game).around(RandomPlayer::new(SEED)));
    record_into(&path, &game, (player, PlayerKind::Random), effort.size(PAPER_FRAMES as usize))?;
    tracking::with_known_looks(effort, &Source::open(&path)?)
}
