//! The learned game beside the real one: their pace under random inputs, the events of unseen play,
//! and what a planner scores in the real game by looking ahead in the learned one.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use onlooker_models::explain::Explanation;
use onlooker_models::planner::{GameResult, PlannerPlayer};
use onlooker_models::simulate::{Following, Session};
use onlooker_models::{GameModel, Learner, Scores, Trial};
use onlooker_play::games::game::{Game, GameOptions};
use onlooker_play::games::players::{Player, RandomPlayer};
use onlooker_play::games::record::play;
use onlooker_play::games::setup::Cache;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::TrackerOptions;
use onlooker_report::{Table, format_number};
use serde::{Deserialize, Serialize};

use crate::{Context, Outcome};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    real_minutes: u32,
    learned_minutes: u32,
    planner_games: usize,
    planner_frames: u64,
}

#[derive(Serialize)]
struct Results {
    game: String,
    learned: Trial,
    /// Absent where the recordings name no game.
    real: Option<Pace>,
    planner: Vec<GameResult>,
    /// On the last recording, if there are several: the scores, and each kind's median horizon.
    held_out: Option<Scores>,
    horizons: BTreeMap<String, usize>,
}

/// Over the games that ended.
#[derive(Serialize)]
struct Pace {
    games: usize,
    points_a_minute: f64,
    games_a_minute: f64,
}

pub fn run(context: &Context) -> Result<Outcome> {
    let (mut settings, sources): (Settings, _) = (context.settings()?, context.recordings()?);
    ensure!(settings.learned_minutes > 0, "give the learned game at least a minute");
    let (mut training, test) = sources.split_at(sources.len().max(2) - 1);
    if context.quick {
        training = &training[..1];
        settings = Settings { real_minutes: 2, learned_minutes: 2, planner_games: 0, ..settings };
    }
    context.progress("learning", 0, 3);
    let options = TrackerOptions::new(context.game, None);
    let model = GameModel::learn(training, &options, &Learner::Rules(Default::default()))?;
    let mut results = Results {
        game: model.tracker_model().profile().name.clone(),
        learned: model.try_out(settings.learned_minutes.into(), context.seed)?,
        real: None,
        planner: Vec::new(),
        held_out: test.first().map(|_| model.evaluate(test)).transpose()?.map(|it| it.scores()),
        horizons: test.first().map(|test| horizons(&model, test)).transpose()?.unwrap_or_default(),
    };
    if !results.game.is_empty() {
        let note = |text: &str| context.note(text);
        let game = Game::find(results.game.as_ref(), &GameOptions::default(), &Cache::new(&note)?)?;
        let run = |player: &mut dyn Player, frames| {
            play(&mut game.start()?, player, Some(frames), |_| Ok(ControlFlow::Continue(())))
        };
        context.progress("playing at random", 1, 3);
        let mut random = model.starter(&game)?.around(RandomPlayer::new(context.seed));
        run(&mut random, u64::from(settings.real_minutes) * 3600)?;
        results.real = Pace::of(&GameResult::all(&random.starter));
        context.progress("planning", 2, 3);
        if let games @ 1.. = settings.planner_games {
            let mut planner = PlannerPlayer::new(&model, &game, context.seed)?.for_games(games);
            run(&mut planner, settings.planner_frames.saturating_mul(games as u64))?;
            results.planner = GameResult::all(&planner.starter);
        }
    }
    present(&results, &model)
}

fn horizons(model: &GameModel, test: &Source) -> Result<BTreeMap<String, usize>> {
    let plan = Following { frames: Some(1), ..Default::default() };
    let followed = Session::new(model, 0)?.follow(test, plan, |_| Ok(()))?;
    Ok(followed
        .entities
        .into_iter()
        .filter_map(|(name, it)| Some((name, it.median_horizon?)))
        .collect())
}

impl Pace {
    fn of(games: &[GameResult]) -> Option<Self> {
        let minutes = games.iter().map(|it| it.frames as f64).sum::<f64>() / 3600.0;
        let points_a_minute = games.iter().map(|it| it.score as f64).sum::<f64>() / minutes;
        let games = games.len();
        (games > 0).then(|| Self { games, points_a_minute, games_a_minute: games as f64 / minutes })
    }
}

fn present(results: &Results, model: &GameModel) -> Result<Outcome> {
    let mut table = Table::new(["measure", "learned game", "real game"]);
    let mut add = |name: &str, figures: [Option<f64>; 2]| {
        table.push(
            [name.to_owned()]
                .into_iter()
                .chain(figures.map(|it| it.map(format_number).unwrap_or_default())),
        );
    };
    let (learned, real) = (&results.learned, results.real.as_ref());
    add(
        "points a minute, random inputs",
        [Some(learned.points_a_minute), real.map(|it| it.points_a_minute)],
    );
    add(
        "games a minute, random inputs",
        [Some(learned.games_a_minute), real.map(|it| it.games_a_minute)],
    );
    if let games @ 1.. = results.planner.len() {
        let mean = results.planner.iter().map(|it| it.score as f64).sum::<f64>() / games as f64;
        add(&format!("the planner's mean score over {games} games"), [None, Some(mean)]);
    }
    for (name, frames) in &results.horizons {
        add(
            &format!("median frames that {name} keeps within 4 pixels"),
            [Some(*frames as f64), None],
        );
    }
    let caption = "Learned from all the recordings but the last, on which horizons and events are measured.\n\
                   The real game's scores and ends are read from its pixels.";
    let events = results.held_out.as_ref().and_then(Scores::events_text).unwrap_or_default();
    let mut outcome = Outcome::new(results)?;
    outcome.summary =
        format!("{caption}\n\n{}\n\n{events}\n{}", table.to_text(), learned.warnings.join("\n"));
    outcome.table("pace", caption, &table).file("model.toml", model.to_text()?);
    outcome.page.code(events).append(Explanation::of(model, &[])?.overview()?);
    Ok(outcome)
}
