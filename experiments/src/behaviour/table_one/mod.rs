//! Table I: how often the paper's learner predicts each entity's next step.

mod present;
mod results;
mod rules;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, ensure};
use onlooker_pairs::{Distance, Params, Reduction, Trial};
use onlooker_play::draw::overlay::tracked_gif;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::{TrackerKind, TrackerModel, TrackerOptions};
use onlooker_scene::situation::{Situations, Slope};
use onlooker_scene::{Role, Tracks};
use rayon::prelude::*;
use results::{Cell, Protocol, Reading, Recording, Results, label};
use serde::Deserialize;

use crate::{Context, Outcome};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    entities: Vec<String>,
    methods: Vec<Reduction>,
    quick_methods: Vec<Reduction>,
    neighbours: usize,
    folds: usize,
    animation_frames: usize,
    distance: Distance,
    published: BTreeMap<String, BTreeMap<String, f64>>,
}

pub fn run(context: &Context) -> Result<Outcome> {
    let settings: Settings = context.settings()?;
    let sources = context.recordings()?;
    // A lone recording leaves nothing to hold out.
    let training = (sources.len() - 1).max(1);

    context.progress("tracking", 0, 1);
    let options = TrackerOptions::new(context.game, Some(TrackerKind::Difference));
    let tracker = TrackerModel::fit(&sources[..training], &options)?;
    // Each of the paper's sequences is unbroken play.
    let longest_game = |source: &Source| {
        let games = tracker.games(std::slice::from_ref(source))?;
        if games.len() > 1 {
            context.note(&format!(
                "{} holds {} games; its longest is used",
                source.name(),
                games.len()
            ));
        }
        anyhow::Ok(games.into_iter().max_by_key(Source::frames).unwrap_or_else(|| source.clone()))
    };
    let sources = sources.iter().map(longest_game).collect::<Result<Vec<_>>>()?;
    let tracks = tracker.track_all(&sources)?;
    for (source, tracks) in sources.iter().zip(&tracks) {
        let moves = tracks.scenes.iter().skip(1).any(|scene| !scene.objects.is_empty());
        ensure!(moves, "nothing moves in {}; give a longer recording of play", source.name());
    }

    let study = Study::new(context, &settings, &tracks, training)?;
    let recording = |(at, (source, tracks)): (usize, (&Source, &Tracks))| Recording {
        name: source.name(),
        row: (at < training).then(|| (at + 1).to_string()),
        player: source.header().player.to_string(),
        frames: tracks.scenes.len(),
    };
    let rules = sources
        .get(training)
        .map(|test| rules::Row::of(context, &sources[..training], test))
        .transpose()?;
    let results = Results {
        folds: settings.folds,
        recordings: sources.iter().zip(&tracks).enumerate().map(recording).collect(),
        cells: study.cells(context)?,
        readings: study.readings()?,
        rules: rules.as_ref().map_or_else(Vec::new, |row| row.cells.clone()),
    };

    let last = sources.len() - 1;
    let frames = tracks[last].scenes.len();
    let shown = settings.animation_frames.clamp(1, frames);
    let start = (frames - shown) / 2;
    let animation = tracked_gif(&sources[last], &tracks[last], start..start + shown)?;
    present::outcome(&results, rules.as_ref(), animation)
}

/// The tracked play and the learner, ready to be measured.
struct Study<'a> {
    settings: &'a Settings,
    params: Params,
    /// No reduction, then the methods to compare.
    methods: Vec<Reduction>,
    entities: Vec<String>,
    training: &'a [Tracks],
    held_out: Option<Situations>,
}

impl<'a> Study<'a> {
    fn new(
        context: &Context,
        settings: &'a Settings,
        tracks: &'a [Tracks],
        training: usize,
    ) -> Result<Self> {
        let params = Params {
            distance: settings.distance.clone(),
            neighbours: settings.neighbours,
            seed: context.seed,
            ..Default::default()
        };
        let chosen = if context.quick { &settings.quick_methods } else { &settings.methods };
        let reducing = chosen.iter().copied().filter(|method| *method != Reduction::None);
        let mut entities = settings.entities.clone();
        if entities.iter().all(|name| tracks[0].kind_named(name).is_none()) {
            context.note("these are not Pong's entities; if the game is Pong, add --game pong");
            let moving = tracks[0].kinds.iter().filter(|kind| kind.role == Role::Moving);
            entities = moving.map(|kind| kind.name.clone()).collect();
        }
        ensure!(!entities.is_empty(), "no moving object was found; give recordings of play");
        Ok(Self {
            settings,
            params,
            methods: [Reduction::None].into_iter().chain(reducing).collect(),
            entities,
            training: &tracks[..training],
            held_out: tracks.get(training).map(Situations::causal),
        })
    }

    /// Each training recording alone, then all together.
    fn rows(&self) -> impl Iterator<Item = Range<usize>> {
        let count = self.training.len();
        (0..count).map(|at| at..at + 1).chain((count > 1).then_some(0..count))
    }

    fn situations(&self, protocol: Protocol, row: Range<usize>) -> Vec<Situations> {
        let form = |tracks| match protocol {
            Protocol::Paper => Situations::interpolated(tracks, Slope::Ahead),
            Protocol::PaperLookingBack => Situations::interpolated(tracks, Slope::Behind),
            Protocol::CausalFolds | Protocol::HeldOut => Situations::causal(tracks),
        };
        self.training[row].iter().map(form).collect()
    }

    fn trials(
        &self,
        protocol: Protocol,
        row: Range<usize>,
        entity: &str,
        methods: &[Reduction],
    ) -> Result<Vec<Trial>> {
        let plays = self.situations(protocol, row);
        let plays = Vec::from_iter(&plays);
        Ok(match self.held_out.as_ref().filter(|_| protocol == Protocol::HeldOut) {
            Some(test) => self.params.hold_out(&plays, test, entity, methods)?,
            None => self.params.cross_validate(&plays, entity, methods, self.settings.folds)?,
        })
    }

    /// Every combination of a protocol that the recordings allow, a row and an entity.
    fn jobs(&self, protocols: &[Protocol]) -> Vec<(Protocol, Range<usize>, &str)> {
        let mut jobs = Vec::new();
        for &protocol in protocols {
            if protocol != Protocol::HeldOut || self.held_out.is_some() {
                for row in self.rows() {
                    jobs.extend(
                        self.entities.iter().map(|name| (protocol, row.clone(), &name[..])),
                    );
                }
            }
        }
        jobs
    }

    fn cells(&self, context: &Context) -> Result<Vec<Cell>> {
        let (jobs, done) = (self.jobs(&[Protocol::Paper, Protocol::HeldOut]), AtomicU64::new(0));
        let total = jobs.len() as u64;
        context.progress("learning", 0, total);
        let cell = |(protocol, row, entity): (Protocol, Range<usize>, &str)| {
            let trials = self.trials(protocol, row.clone(), entity, &self.methods)?;
            context.progress("learning", done.fetch_add(1, Ordering::Relaxed) + 1, total);
            let row = label(row);
            let published = self.settings.published.get(&row).and_then(|row| row.get(entity));
            Ok(Cell::new(protocol, row, entity, &trials, published.copied()))
        };
        jobs.into_par_iter().map(cell).collect()
    }

    /// What each step from the paper protocol to the held-out one costs, with no reduction.
    fn readings(&self) -> Result<Vec<Reading>> {
        let reading = |(protocol, row, entity): (Protocol, Range<usize>, &str)| {
            let trials = self.trials(protocol, row.clone(), entity, &[Reduction::None])?;
            Ok(Reading::new(protocol, label(row), entity, &trials[0]))
        };
        self.jobs(&Protocol::ALL).into_par_iter().map(reading).collect()
    }
}
