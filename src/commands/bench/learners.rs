//! The learners.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Result, ensure};
use onlooker_bayes as bayes;
use onlooker_gas::{Gas, Point};
use onlooker_imitation::{Imitator, Play, SenseOptions, Senses};
use onlooker_models::{GameModel, Learner};
use onlooker_pairs as pairs;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::{TrackerKind, TrackerModel, TrackerOptions};
use onlooker_rules as rules;
use onlooker_scene::situation::Situations;
use onlooker_scene::{Case, Model};

use super::{Effort, Measure, on_threads};

pub const MEASURES: &[Measure] = &[
    ("learned_game_fps", "the learned game against random inputs, without drawing", learned_game),
    ("nearest_pairs_per_s", "the ball's steps predicted from three recordings' pairs", nearest),
    (
        "learn_rules_s",
        "seconds to learn rules from three recordings, tracking included",
        learn_rules,
    ),
    ("imitate_learn_s", "seconds to imitate 15 minutes of play, on two threads", imitate),
    ("sgng_inputs_per_s", "inputs learned by a gas of 100 nodes", sgng),
];

fn nearest(effort: Effort) -> Result<f64> {
    let (sources, mut options) = (Source::samples(), TrackerOptions::default());
    options.tracker = Some(TrackerKind::Difference);
    let tracks = TrackerModel::fit(&sources, &options)?.track_all(&sources)?;
    let model = pairs::Params::default().fit(&tracks[..3])?;
    let (unseen, ball) = (Situations::causal(&tracks[3]), 0);
    let cases = [Case::all(&unseen, ball)];
    let seconds = effort.fastest(|| {
        black_box(model.predict(&tracks[3], &unseen, &cases));
        Ok(())
    })?;
    Ok(cases[ball].len() as f64 / seconds)
}

fn learn_rules(effort: Effort) -> Result<f64> {
    let sources = &Source::samples()[..if effort.quick { 1 } else { 3 }];
    let learner = Learner::Rules(rules::Params::default());
    effort.fastest(|| GameModel::learn(sources, &TrackerOptions::default(), &learner).map(drop))
}

fn imitate(effort: Effort) -> Result<f64> {
    // The four recordings hold five minutes.
    let sources = Source::samples().into_iter().cycle().take(if effort.quick { 1 } else { 12 });
    let (play, mut params) =
        (Play::Recordings(sources.collect()), bayes::Params::new(bayes::Family::Chameleon));
    params.decisions = effort.quick.then_some(1);
    let (options, start) =
        (SenseOptions { calibrate: !effort.quick, ..Default::default() }, Instant::now());
    on_threads(2, || {
        let (senses, data) = Senses::fit(&play, &options)?;
        Imitator::learn(senses, &data, &params, &|_| {})
    })?;
    Ok(start.elapsed().as_secs_f64())
}

fn sgng(effort: Effort) -> Result<f64> {
    // A curve that never closes, through a box 8,000 by 8,000 by 1,000, in steps of about 44.
    let place = |step: usize| -> Point {
        [(4000.0, 0.0101), (4000.0, 0.0117), (500.0, 0.0043)]
            .map(|(reach, pace): (f64, f64)| reach * (pace * step as f64).sin())
    };
    let inputs: Vec<Point> = (0..effort.size(1_000_000)).map(place).collect();
    let mut params = onlooker_gas::Params::sgng().with_errors(100_000.0, 0.001);
    params.max_nodes = 100;
    let mut gas = Gas::new(params)?;
    inputs.iter().for_each(|&input| gas.learn(input));
    ensure!(gas.is_full(), "the gas did not grow to 100 nodes");
    let seconds = effort.fastest(|| {
        inputs.iter().for_each(|&input| gas.learn(input));
        Ok(())
    })?;
    Ok(inputs.len() as f64 / seconds)
}

fn learned_game(effort: Effort) -> Result<f64> {
    let samples = &crate::Play::samples()[..if effort.quick { 1 } else { 3 }];
    let mut game = crate::simulate(crate::learn(samples)?, 1)?;
    let holds =
        Vec::from_iter(onlooker_play::games::players::RandomInputs::new(1).take(effort.size(5000)));
    let seconds = effort.fastest(|| {
        for &(buttons, frames) in &holds {
            for _ in 0..frames {
                if game.step(buttons).over {
                    game.reset(None);
                }
            }
        }
        Ok(())
    })?;
    Ok(holds.iter().map(|hold| f64::from(hold.1)).sum::<f64>() / seconds)
}
