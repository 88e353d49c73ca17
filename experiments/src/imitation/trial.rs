//! One variant's learning of one dataset, from one seed.

use std::collections::BTreeMap;
use std::sync::Mutex;

use anyhow::{Context, Result};
use onlooker_bayes::{Baseline, Progress};

use super::datasets::Dataset;
use super::settings::{Settings, Variant};

/// Losses are in nats a step.
pub struct Trial {
    /// The losses on the training play and on the held-out play, at each of [`moments`].
    pub course: Vec<[f64; 2]>,
    /// On the held-out play: of the previous action alone, and of the planted model.
    pub baseline: f64,
    pub truth: Option<f64>,
    pub steps: usize,
    pub sensors: Vec<String>,
}

/// The iterations at which a model is scored. Most happens early, so they spread out.
pub fn moments(iterations: usize) -> Vec<usize> {
    let next = |&at: &usize| (at < iterations).then(|| (at + 1 + at / 3).min(iterations));
    std::iter::successors(Some(1), next).collect()
}

impl Trial {
    pub fn run(
        dataset: &Dataset,
        settings: &Settings,
        variant: &Variant,
        seed: u64,
    ) -> Result<Self> {
        let split = dataset.split(variant, seed)?;
        let steps = (split.training.steps() as f64 * variant.share.unwrap_or(1.0)).ceil() as usize;
        let (training, held_out) = (split.training.first(steps), &split.held_out);
        let (moments, scored) = (moments(settings.iterations), Mutex::new(BTreeMap::new()));
        let watch = |Progress { restart, iteration, loss, model, .. }: Progress| {
            if moments.contains(&iteration) {
                let losses = [loss, model.log_loss(held_out).expect("one schema made both parts")];
                scored.lock().expect("no holder panics").insert((restart, iteration), losses);
            }
        };
        let fit = settings.params(variant, training.shape(), seed).fit(&training, &watch);
        let fit = fit.with_context(|| format!("in the variant `{}`", variant.name))?;
        let (scored, climb) =
            (scored.into_inner().expect("no holder panics"), &fit.losses[fit.best]);
        // A run that has ended keeps its last model.
        let last = [climb[climb.len() - 1], fit.model.log_loss(held_out)?];
        Ok(Self {
            course: moments
                .iter()
                .map(|&at| *scored.get(&(fit.best, at)).unwrap_or(&last))
                .collect(),
            baseline: Baseline::fit(&training).log_loss(held_out)?,
            truth: split.truth.as_ref().map(|truth| truth.log_loss(held_out)).transpose()?,
            steps,
            sensors: split.sensors.clone(),
        })
    }

    /// The held-out loss in the end.
    pub fn loss(&self) -> f64 {
        self.course[self.course.len() - 1][1]
    }
}
