//! What an imitation experiment compares.

use anyhow::{Result, ensure};
use onlooker_bayes::{Family, Focus, MotorTables, Params, Shape};
use serde::Deserialize;

use crate::Context;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub seeds: usize,
    pub iterations: usize,
    restarts: usize,
    /// For the variants that give no number of their own.
    pub decisions: usize,
    pub variants: Vec<Variant>,
}

/// One way to learn. What it leaves out is as in `imitate learn`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variant {
    pub name: String,
    model: Option<Family>,
    decisions: Option<usize>,
    focus: Option<Focus>,
    /// The focus weights of each level's first sensors, set by hand. The others have 1.
    #[serde(default)]
    weights: Vec<f64>,
    sharpen: Option<f64>,
    motors: Option<MotorTables>,
    /// How much of the training play it gets, from the start.
    pub share: Option<f64>,
    /// Whether its sensors are chosen with no SGNG map to sense.
    #[serde(default)]
    pub without_map: bool,
}

impl Settings {
    /// The settings if they are in range, cut down for a quick run.
    pub fn of(context: &Context) -> Result<Self> {
        let mut settings: Self = context.settings()?;
        ensure!((2..=100).contains(&settings.seeds), "`seeds` must be from 2 to 100");
        ensure!(
            (1..=10_000).contains(&settings.iterations),
            "`iterations` must be from 1 to 10,000"
        );
        ensure!((1..=32).contains(&settings.variants.len()), "give from 1 to 32 `variants`");
        let mut shares = settings.variants.iter().filter_map(|variant| variant.share);
        ensure!(shares.all(|it| it > 0.0 && it <= 1.0), "a `share` must be above 0 and at most 1");
        if context.quick {
            (settings.seeds, settings.restarts) = (2, 1);
            settings.iterations = settings.iterations.min(8);
        }
        Ok(settings)
    }

    pub fn params(&self, variant: &Variant, shape: &Shape, seed: u64) -> Params {
        let mut params = Params::new(variant.model.unwrap_or(Family::Chameleon));
        params.decisions = variant.decisions.or(Some(self.decisions));
        (params.restarts, params.iterations, params.seed) = (self.restarts, self.iterations, seed);
        params.sharpening = variant.sharpen;
        params.focus = variant.focus.unwrap_or(params.focus);
        params.motors = variant.motors.unwrap_or(params.motors);
        let ranked =
            [shape.high(), shape.low()].into_iter().flat_map(|level| level.iter().enumerate());
        let weigh =
            |(rank, &values)| vec![variant.weights.get(rank).copied().unwrap_or(1.0); values];
        params.weights = ranked.map(weigh).collect();
        params
    }
}
