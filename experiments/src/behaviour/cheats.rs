//! The audit against opponents whose foresight and reaction delay were planted.

use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context as _, Result, ensure};
use onlooker_play::games::players::{Player, RandomPlayer, Starter};
use onlooker_play::games::profile::Profile;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::{TrackerModel, TrackerOptions};
use onlooker_recording::{Header, PlayerKind, Step, Writer};
use onlooker_report::{Figure, Plot, Table};
use onlooker_rules::audit::{Audit, Verdict};
use onlooker_scene::{Frame, Tracks};
use onlooker_test_core::{Pad, Paddles};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Context, Outcome};

/// About how many frames a ball stays in play against random inputs.
const RALLY: usize = 90;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    opponents: Vec<String>,
    seeds: u64,
    frames: usize,
    delays: Vec<usize>,
    waits: Vec<usize>,
}

#[derive(Serialize)]
struct Results {
    opponents: Vec<Opponent>,
}

#[derive(Serialize)]
struct Opponent {
    settings: String,
    /// The runs in which it was called clairvoyant.
    flagged: usize,
    delays_within_one: usize,
    runs: Vec<Run>,
}

#[derive(Serialize)]
struct Run {
    seed: u64,
    verdict: Verdict,
    correlation: f64,
    p: f64,
    planted_delay: usize,
    wait: usize,
    /// That of its most telling reaction.
    found_delay: Option<usize>,
}

pub fn run(context: &Context) -> Result<Outcome> {
    let settings: Settings = context.settings()?;
    ensure!(
        !settings.delays.is_empty() && !settings.waits.is_empty() && settings.frames >= 600,
        "give a delay, a wait, and at least 600 frames"
    );
    let seeds = if context.quick { settings.seeds.min(2) } else { settings.seeds };
    let done = AtomicU64::new(0);
    let opponent = |rom: &String| {
        let run = |turn: u64| {
            let seed = context.seed.wrapping_mul(seeds).wrapping_add(turn + 1);
            let delay = settings.delays[turn as usize % settings.delays.len()];
            let wait = settings.waits[turn as usize % settings.waits.len()];
            let frames = settings.frames * (RALLY + wait) / (RALLY + 60);
            let rom = format!("delay={delay} wait={wait} {rom} seed={seed}");
            let run = Run::of(random_play(&rom, seed, frames)?, seed, delay, wait);
            context.progress(
                "auditing",
                done.fetch_add(1, Ordering::Relaxed) + 1,
                seeds * settings.opponents.len() as u64,
            );
            run
        };
        let runs: Vec<Run> = (0..seeds).into_par_iter().map(run).collect::<Result<_>>()?;
        let is_near = |run: &&Run| {
            run.found_delay.is_some_and(|found| found.abs_diff(run.planted_delay) <= 1)
        };
        Ok(Opponent {
            settings: rom.clone(),
            flagged: runs.iter().filter(|run| run.verdict == Verdict::Clairvoyant).count(),
            delays_within_one: runs.iter().filter(is_near).count(),
            runs,
        })
    };
    let opponents = settings.opponents.iter().map(opponent).collect::<Result<_>>()?;
    present(&Results { opponents }, settings.frames)
}

/// The pictures that the test core would draw, with no host between.
fn random_play(rom: &str, seed: u64, frames: usize) -> Result<Source> {
    let mut game =
        Paddles::new(rom).with_context(|| format!("the test core has no game `paddles {rom}`"))?;
    let palette =
        Vec::from(Paddles::COLOURS.map(|colour| [16, 8, 0].map(|shift| (colour >> shift) as u8)));
    let mut player = Starter::without_console(&Profile::default()).around(RandomPlayer::new(seed));
    let mut writer = Writer::new(Vec::new(), &Header::new(PlayerKind::Random, 60.0))?;
    for _ in 0..frames {
        let input = player.act(&mut Vec::new())?.unwrap_or_default();
        game.advance(Pad { buttons: input.buttons().0, sticks: [0; 4] });
        let frame =
            Frame::from_parts(Paddles::SIZE[0], Paddles::SIZE[1], palette.clone(), game.picture())?;
        writer.push(&Step { frame, input, ..Step::default() }, Default::default())?;
    }
    Source::from_bytes(rom, writer.finish()?)
}

impl Run {
    fn of(source: Source, seed: u64, planted_delay: usize, wait: usize) -> Result<Self> {
        let sources = [source];
        let tracks =
            TrackerModel::fit(&sources, &TrackerOptions::default())?.track_all(&sources)?;
        let name = leftmost(&tracks[0]).context("the tracker found no opponent")?;
        let (reactions, foresight) = Audit::conduct(&tracks, name, seed);
        let (correlation, p) = (foresight.finding.effect, foresight.finding.p);
        let found_delay = reactions.first().map(|reaction| reaction.delay);
        Ok(Self {
            seed,
            verdict: foresight.verdict,
            correlation,
            p,
            planted_delay,
            wait,
            found_delay,
        })
    }
}

/// With no profile the kinds have no names, so the opponent is told by its side of the court.
fn leftmost(tracks: &Tracks) -> Option<&str> {
    let mut counts = vec![0; tracks.kinds.len()];
    let firsts = tracks
        .scenes
        .iter()
        .filter_map(|scene| scene.objects.iter().min_by_key(|it| it.position[0]));
    firsts.for_each(|object| counts[object.kind] += 1);
    Some(&tracks.kinds.iter().zip(counts).max_by_key(|(_, count)| *count)?.0.name)
}

fn present(results: &Results, frames: usize) -> Result<Outcome> {
    let mut table = Table::new([
        "settings",
        "runs",
        "flagged",
        "untested",
        "mean |r|",
        "delay exact",
        "within one frame",
    ]);
    let mut plot = Plot::new("Foresight").x("seed").y("partial correlation").y_range(-1.05, 1.05);
    for it in &results.opponents {
        let count =
            |holds: fn(&Run) -> bool| it.runs.iter().filter(|run| holds(run)).count().to_string();
        let mean = it.runs.iter().map(|run| run.correlation.abs()).sum::<f64>()
            / it.runs.len().max(1) as f64;
        table.push([
            it.settings.clone(),
            it.runs.len().to_string(),
            it.flagged.to_string(),
            count(|run| run.verdict == Verdict::Untested),
            format!("{mean:.2}"),
            count(|run| run.found_delay == Some(run.planted_delay)),
            it.delays_within_one.to_string(),
        ]);
        plot = plot.scatter(
            &it.settings.replace("opponent=", ""),
            it.runs.iter().map(|run| [run.seed as f64, run.correlation]),
        );
    }
    let caption = format!(
        "The audit of the test core's opponents, from pixels of random play: {frames} frames a run, and more where serves wait for over a second."
    );
    let mut outcome = Outcome::new(results)?;
    outcome.summary = format!("{caption}\n\n{}", table.to_text());
    outcome.table("opponents", &caption, &table);
    let caption = "How well each opponent's stance fits the part of the next serve that could not be foreseen.";
    outcome.figure("foresight", caption, &Figure::from(plot))?;
    Ok(outcome)
}
