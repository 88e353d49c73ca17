//! The experiments about how players decide, after Tencé et al. (2012).
//!
//! Those on prediction share one runner. Each one's settings name the variants of the learner that it compares.

mod datasets;
mod play;
mod present;
mod settings;
mod trial;

use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use datasets::Dataset;
use onlooker_scene::in_parallel;
use settings::Settings;
use trial::Trial;

use crate::{Context, Experiment, Outcome, Sort};

const PLAY: &[Sort] = &[Sort::Recording, Sort::Traces, Sort::Items];

pub const EXPERIMENTS: &[Experiment] = &[
    Experiment {
        name: "imitation-planted",
        title: "Recovery of planted CHAMELEON models",
        reads: &[],
        settings: include_str!("settings/planted.toml"),
        run: |context| compare(context, datasets::planted),
    },
    Experiment {
        name: "imitation-models",
        title: "Le Hy's model against CHAMELEON with uniform, hand-set and learned focus",
        reads: PLAY,
        settings: include_str!("settings/models.toml"),
        run: |context| compare(context, datasets::played),
    },
    Experiment {
        name: "imitation-sharpening",
        title: "CHAMELEON with the paper's sharpening",
        reads: PLAY,
        settings: include_str!("settings/sharpening.toml"),
        run: |context| compare(context, datasets::played),
    },
    Experiment {
        name: "imitation-decisions",
        title: "CHAMELEON's number of decisions",
        reads: PLAY,
        settings: include_str!("settings/decisions.toml"),
        run: |context| compare(context, datasets::played),
    },
    Experiment {
        name: "imitation-amount",
        title: "CHAMELEON from more and more play",
        reads: PLAY,
        settings: include_str!("settings/amount.toml"),
        run: |context| compare(context, datasets::played),
    },
    Experiment {
        name: "imitation-sgng",
        title: "Imitation with and without SGNG sensors",
        reads: PLAY,
        settings: include_str!("settings/sgng.toml"),
        run: |context| compare(context, datasets::played),
    },
    Experiment {
        name: "imitation-play",
        title: "CHAMELEON at play, with and without each addition",
        reads: &[Sort::Recording],
        settings: include_str!("settings/play.toml"),
        run: play::run,
    },
];

/// Learns each dataset with each variant and seed.
fn compare(
    context: &Context,
    gather: fn(&Context, &Settings) -> Result<Vec<Dataset>>,
) -> Result<Outcome> {
    let settings = Settings::of(context)?;
    context.progress("sensing", 0, 1);
    let datasets = gather(context, &settings)?;
    let (variants, seeds) = (settings.variants.len(), settings.seeds);
    let (done, total) = (AtomicU64::new(0), datasets.len() * variants * seeds);
    let run = |at: usize| {
        let (dataset, variant) = (&datasets[at / seeds / variants], at / seeds % variants);
        // Far apart, so that `--seed 1` shares no run with `--seed 0`.
        let seed = context.seed.wrapping_mul(1_000_003).wrapping_add((at % seeds) as u64);
        let trial = Trial::run(dataset, &settings, &settings.variants[variant], seed);
        context.progress("learning", done.fetch_add(1, Ordering::Relaxed) + 1, total as u64);
        trial
    };
    present::outcome(&settings, &datasets, &in_parallel(0..total, run)?)
}
