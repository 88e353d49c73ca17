//! Both trackers and a trivial one, against truth.

mod baseline;
mod clips;
mod drills;
mod present;
mod score;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, ensure};
use clips::Clip;
use onlooker_play::draw::overlay::labelled_gif;
use onlooker_play::sources::tracker::{TrackerKind, TrackerModel, TrackerOptions};
use onlooker_scene::Role;
use rayon::prelude::*;
use score::Score;
use serde::{Deserialize, Serialize};

use crate::{Context, Experiment, Outcome, Sort};

pub const EXPERIMENTS: &[Experiment] = &[Experiment {
    name: "tracking",
    title: "Finding and following objects in any game",
    reads: &[Sort::Recording, Sort::Table],
    settings: include_str!("settings.toml"),
    run,
}];

const ANIMATED_FRAMES: usize = 90;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    reach: f64,
    drill_frames: u32,
    sound_truth_f1: f64,
    animations: usize,
}

#[derive(Serialize)]
struct Scored {
    name: String,
    frames: usize,
    sprite: Score,
    difference: Score,
    baseline_f1: f64,
    /// The F1 of the tracks that came with the clip, by their label.
    others: BTreeMap<String, f64>,
    moving_kinds: usize,
    displays: usize,
    /// The true object that the controlled kind follows, and on what share of its frames.
    controlled: Option<Controlled>,
    #[serde(skip)]
    animation: Option<Vec<u8>>,
}

#[derive(Serialize)]
struct Controlled {
    true_id: i64,
    recall: f64,
}

fn run(context: &Context) -> Result<Outcome> {
    let (settings, folder): (Settings, _) = (context.settings()?, tempfile::tempdir()?);
    let mut clips = clips::given(context)?;
    let simulated = clips.is_empty();
    if simulated {
        let frames = if context.quick { settings.drill_frames / 2 } else { settings.drill_frames };
        clips = clips::simulated(folder.path(), frames.max(1), context.seed)?;
    }
    let (game, done) = (context.game.filter(|_| !simulated), AtomicU64::new(0));
    let judge = |(at, clip)| {
        let scored = judge(clip, game, settings.reach, at < settings.animations && !context.quick);
        context.progress("clips", done.fetch_add(1, Ordering::Relaxed) + 1, clips.len() as u64);
        scored
    };
    let mut scored = Vec::new();
    for (clip, outcome) in
        clips.iter().zip(clips.par_iter().enumerate().map(judge).collect::<Vec<_>>())
    {
        match outcome? {
            Some(outcome) => scored.push(outcome),
            None => context
                .note(&format!("the truth of {} scores no object, so it is left out", clip.name)),
        }
    }
    ensure!(!scored.is_empty(), "no truth scores any object; put 1 in its seventh column");
    present::outcome(scored, simulated, &settings)
}

fn judge(clip: &Clip, game: Option<&str>, reach: f64, animate: bool) -> Result<Option<Scored>> {
    let track = |tracker| {
        let options = TrackerOptions::new(game, Some(tracker));
        let model = TrackerModel::fit_appearance(std::slice::from_ref(&clip.source), &options)?;
        anyhow::Ok((model.track(&clip.source)?, model.labels()))
    };
    let score = |found: &score::Marks| score::score(&clip.truth, found, reach);
    let (tracks, labels) = track(TrackerKind::Sprite)?;
    let difference = score(&score::of_tracks(&track(TrackerKind::Difference)?.0, |_| true));
    let Some((sprite, difference)) = score(&score::of_tracks(&tracks, |_| true)).zip(difference)
    else {
        return Ok(None);
    };
    let f1 = |found: &score::Marks| score(found).map_or(0.0, |score| score.f1);
    let seen = |role| {
        let shows = |kind| tracks.scenes.iter().any(|scene| scene.of_kind(kind).is_some());
        (0..tracks.kinds.len())
            .filter(|&kind| tracks.kinds[kind].role == role && shows(kind))
            .count()
    };
    let steered = score::of_tracks(&tracks, |kind| kind.controlled);
    let middle = tracks.scenes.len() / 2;
    Ok(Some(Scored {
        name: clip.name.clone(),
        frames: tracks.scenes.len(),
        sprite,
        difference,
        baseline_f1: f1(&baseline::find(&clip.source)?),
        others: clip.others.iter().map(|(label, marks)| (label.clone(), f1(marks))).collect(),
        moving_kinds: seen(Role::Moving),
        displays: seen(Role::Display),
        controlled: score::best_followed(&clip.truth, &steered, reach)
            .map(|(true_id, recall)| Controlled { true_id, recall }),
        animation: animate
            .then(|| labelled_gif(&clip.source, &tracks, &labels, middle..middle + ANIMATED_FRAMES))
            .transpose()?,
    }))
}
