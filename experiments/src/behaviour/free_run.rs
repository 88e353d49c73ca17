//! Models run freely on a held-out recording's inputs, and the rules play a long game.

use anyhow::{Result, ensure};
use onlooker_models::simulate::{Session, Statistics};
use onlooker_models::{GameModel, Learner, Simulator};
use onlooker_pairs as pairs;
use onlooker_play::games::players::{RandomPlayer, Starter};
use onlooker_play::sources::tracker::TrackerOptions;
use onlooker_report::{Figure, Plot, Table};
use onlooker_rules as rules;
use onlooker_scene::{Horizon, Role};
use serde::{Deserialize, Serialize};

use crate::{Context, Outcome};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    entity: String,
    game_frames: u64,
}

#[derive(Serialize)]
struct Results {
    runs: Vec<Runs>,
    game: Statistics,
}

#[derive(Serialize)]
struct Runs {
    entity: String,
    model: &'static str,
    median: Option<usize>,
    quartiles: [Option<usize>; 2],
    /// From each start.
    frames: Vec<usize>,
}

pub fn run(context: &Context) -> Result<Outcome> {
    let (settings, sources): (Settings, _) = (context.settings()?, context.recordings()?);
    ensure!(
        sources.len() > 1,
        "it needs one recording to learn from and one to hold out; give two or more"
    );
    let (training, test) = (
        &sources[..if context.quick { 1 } else { sources.len() - 1 }],
        &sources[sources.len() - 1],
    );
    context.progress("learning", 0, 2);
    let (mut of_rules, mut of_pairs) = (rules::Params::default(), pairs::Params::default());
    (of_rules.seed, of_pairs.seed) = (context.seed, context.seed);
    let model = GameModel::learn(
        training,
        &TrackerOptions::new(context.game, None),
        &Learner::Rules(of_rules),
    )?;
    let (pairs, play) = (
        of_pairs.fit(&model.tracker_model().track_all(&model.tracker_model().games(training)?)?)?,
        model.tracker_model().observe(test)?,
    );
    let (learned, unseen) = (Simulator::new(model.clone(), 0)?, &play.tracks);

    context.progress("running", 1, 2);
    let is_named = unseen.kind_named(&settings.entity).is_some();
    let mut runs = Vec::new();
    for kind in unseen
        .kinds
        .iter()
        .filter(|it| if is_named { it.name == settings.entity } else { it.role == Role::Moving })
    {
        let horizons = [
            ("rules", learned.horizon(&play, &kind.name)),
            ("pairs", pairs.horizon(unseen, &kind.name)),
            ("constant velocity", Horizon::of_constant_velocity(unseen, &kind.name)),
        ];
        runs.extend(horizons.into_iter().filter(|it| !it.1.frames.is_empty()).map(
            |(model, horizon)| Runs {
                entity: kind.name.clone(),
                model,
                median: horizon.median(),
                quartiles: [0.25, 0.75].map(|share| horizon.quantile(share)),
                frames: horizon.frames,
            },
        ));
    }
    ensure!(
        !runs.is_empty(),
        "{} has nothing to follow for {} frames; hold out a longer recording",
        test.name(),
        Horizon::LONGEST
    );
    let game = Session::new(&model, 0)?;
    let frames = if context.quick { settings.game_frames / 10 } else { settings.game_frames };
    let mut random =
        Starter::without_console(game.profile()).around(RandomPlayer::new(context.seed));
    let game = game.play(&mut random, frames, |_| Ok(()))?;
    present(&Results { runs, game }, &test.name())
}

fn present(results: &Results, test: &str) -> Result<Outcome> {
    let mut table =
        Table::new(["entity", "model", "starts", "lower quartile", "median", "upper quartile"]);
    for it in &results.runs {
        let figures = [Some(it.frames.len()), it.quartiles[0], it.median, it.quartiles[1]];
        table.push(
            [it.entity.clone(), it.model.into()]
                .into_iter()
                .chain(figures.map(|it| it.unwrap_or(0).to_string())),
        );
    }
    let caption = format!(
        "Frames for which the simulated object stays within {} pixels of the real one, on the inputs\n\
         of {test}. Runs start every {} frames, and are cut off at {}.",
        Horizon::TOLERANCE,
        Horizon::SPACING,
        Horizon::LONGEST
    );
    let mut game = Table::new(["entity", "appearances", "symbol changes", "the last at frame"]);
    for (name, it) in &results.game.entities {
        let last = it.last_event.map(|frame| frame.to_string()).unwrap_or_default();
        game.push([name.clone(), it.appearances.to_string(), it.symbol_changes.to_string(), last]);
    }
    let played =
        format!("A simulated game of {} frames, against random inputs.", results.game.frames);
    let mut outcome = Outcome::new(results)?;
    outcome.summary = format!("{caption}\n\n{}\n\n{played}\n\n{}", table.to_text(), game.to_text());
    let plots = results.runs.chunk_by(|a, b| a.entity == b.entity).map(survival);
    outcome.table("horizons", &caption, &table);
    outcome.figure(
        "survival",
        "The share of the runs that are still near the real object.",
        &Figure::new(plots),
    )?;
    outcome.table("game", &played, &game);
    Ok(outcome)
}

fn survival(runs: &[Runs]) -> Plot {
    let plot = Plot::new(&runs[0].entity)
        .x("frames run freely")
        .y("runs still near (%)")
        .y_range(0.0, 100.0);
    runs.iter().fold(plot, |plot, it| {
        let lasting =
            |frames: usize| it.frames.iter().filter(|length| **length >= frames).count() as f64;
        let points = (0..=Horizon::LONGEST)
            .step_by(5)
            .map(|frames| [frames as f64, 100.0 * lasting(frames) / lasting(0)]);
        plot.line(it.model, points)
    })
}
