//! Rules on games of which nothing is known, learned from random play.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, ensure};
use onlooker_files::output::{Existing, Output};
use onlooker_play::games::game::{Game, GameOptions};
use onlooker_play::games::players::{RandomPlayer, Starter};
use onlooker_play::games::record::record;
use onlooker_play::games::setup::Cache;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::{TrackerModel, TrackerOptions};
use onlooker_recording::PlayerKind;
use onlooker_report::{Section, Table};
use onlooker_rules::Params;
use onlooker_scene::{Forecast, Model, Role, Tally};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Context, Outcome};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    games: Vec<String>,
    learned_frames: u64,
    tested_frames: u64,
}

#[derive(Serialize)]
struct Results {
    games: Vec<GameScore>,
}

/// Errors are shares of the steps, averaged over the kinds of moving object.
#[derive(Serialize)]
struct GameScore {
    game: String,
    error: f64,
    baseline_error: f64,
    /// The error over the baseline's.
    ratio: f64,
    /// The same with displays counted among the kinds.
    ratio_with_displays: f64,
    /// The mean of each moving kind's own ratio, over those whose baseline errs at all.
    mean_of_ratios: f64,
    kinds: Vec<KindScore>,
}

#[derive(Serialize)]
struct KindScore {
    name: String,
    role: Role,
    error: f64,
    baseline_error: f64,
    rules: usize,
}

pub fn run(context: &Context) -> Result<Outcome> {
    let mut settings: Settings = context.settings()?;
    ensure!(
        settings.learned_frames.min(settings.tested_frames) >= 600,
        "give at least 600 frames to each session"
    );
    if context.quick {
        (settings.learned_frames, settings.tested_frames) = (2400, 600);
    }
    let note = |text: &str| context.note(text);
    let (cache, folder, done) = (Cache::new(&note)?, tempfile::tempdir()?, AtomicU64::new(0));
    let find = |name: &String| Game::find(name.as_ref(), &GameOptions::default(), &cache);
    let games = settings.games.iter().map(find).collect::<Result<Vec<_>>>()?;
    let score = |(at, (name, game)): (usize, (&String, &Game))| {
        let session = |turn: u64, frames| {
            let path = folder.path().join(format!("{at}-{turn}.olr"));
            random_play(game, context.seed.wrapping_mul(2).wrapping_add(turn), frames, &path)
        };
        let sources = [session(1, settings.learned_frames)?, session(2, settings.tested_frames)?];
        let score = GameScore::of(name, &sources, context.seed);
        context.progress("games", done.fetch_add(1, Ordering::Relaxed) + 1, games.len() as u64);
        score
    };
    let games =
        settings.games.par_iter().zip(&games).enumerate().map(score).collect::<Result<_>>()?;
    present(&Results { games }, &settings)
}

fn random_play(game: &Game, seed: u64, frames: u64, path: &Path) -> Result<Source> {
    let (mut core, mut player) =
        (game.start()?, Starter::new(game).around(RandomPlayer::new(seed)));
    let (header, output) =
        (game.header(core.info(), PlayerKind::Random)?, Output::claim(path, Existing::Keep, &[])?);
    record(&mut core, &mut player, &header, &output, Some(frames), |_| ControlFlow::Continue(()))?;
    Source::open(path)
}

impl GameScore {
    /// Learns from the first source, and tests on the second.
    fn of(game: &str, sources: &[Source; 2], seed: u64) -> Result<Self> {
        let tracker = TrackerModel::fit(&sources[..1], &TrackerOptions::default())?;
        let games = |at: usize| tracker.observe_games(&sources[at..=at]).map(|(_, plays)| plays);
        let (rules, tests) = (Params { seed, ..Default::default() }.fit(&games(0)?)?, games(1)?);
        let mut tallies = vec![Tally::default(); rules.entities().len()];
        for forecasts in tests.iter().map(|test| Forecast::of(&rules.predictor(test), &test.tracks))
        {
            tallies
                .iter_mut()
                .zip(forecasts)
                .for_each(|(tally, forecast)| *tally += forecast.tally);
        }
        let (test, scored) = (&tests[0].tracks, rules.entities().into_iter().zip(tallies));
        let kinds = Vec::from_iter(scored.filter_map(|(learned, tally)| {
            Some(KindScore {
                role: test.kinds[test.kind_named(&learned.name)?].role,
                error: 1.0 - tally.accuracy()?,
                baseline_error: 1.0 - tally.baseline()?,
                name: learned.name,
                rules: learned.size,
            })
        }));
        let moving = || kinds.iter().filter(|kind| kind.role == Role::Moving);
        let (error, baseline_error) =
            (mean(moving().map(|it| it.error)), mean(moving().map(|it| it.baseline_error)));
        let eventful = moving().filter(|kind| kind.baseline_error > 0.0);
        Ok(Self {
            game: game.into(),
            error,
            baseline_error,
            ratio: error / baseline_error,
            ratio_with_displays: mean(kinds.iter().map(|it| it.error))
                / mean(kinds.iter().map(|it| it.baseline_error)),
            mean_of_ratios: mean(eventful.map(|kind| kind.error / kind.baseline_error)),
            kinds,
        })
    }
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

fn present(results: &Results, settings: &Settings) -> Result<Outcome> {
    let percent = |share: f64| format!("{:.2}", 100.0 * share);
    let mut table = Table::new([
        "game",
        "moving kinds",
        "error",
        "baseline's",
        "ratio",
        "with displays",
        "mean of ratios",
    ]);
    let mut details = Table::new(["game", "kind", "role", "error", "baseline's", "rules"]);
    for it in &results.games {
        let moving = it.kinds.iter().filter(|kind| kind.role == Role::Moving).count();
        let ratios = [it.ratio, it.ratio_with_displays, it.mean_of_ratios]
            .map(|ratio| format!("{ratio:.2}"));
        table.push(
            [it.game.clone(), moving.to_string(), percent(it.error), percent(it.baseline_error)]
                .into_iter()
                .chain(ratios),
        );
        for kind in &it.kinds {
            let role = format!("{:?}", kind.role).to_lowercase();
            details.push([
                it.game.clone(),
                kind.name.clone(),
                role,
                percent(kind.error),
                percent(kind.baseline_error),
                kind.rules.to_string(),
            ]);
        }
    }
    let caption = format!(
        "Held-out error in percent, averaged over the kinds of moving object. The rules are learned\n\
         from {} frames of random play, and tested on {} frames of another session.",
        settings.learned_frames, settings.tested_frames
    );
    let (mut outcome, mut folded) = (Outcome::new(results)?, Section::new("Every kind"));
    outcome.summary = format!("{caption}\n\n{}", table.to_text());
    outcome.table("games", &caption, &table).table_files("kinds", &caption, &details);
    folded.table("", &details);
    outcome.page.folded(folded);
    Ok(outcome)
}
