//! The user's traces or recordings as a teacher.

use std::path::Path;

use anyhow::{Result, ensure};
use onlooker_gas::{Point, PointSet, distance, mean_distance};
use onlooker_maps::trace::{Segment, Trace, Traces, read_points};
use onlooker_maps::{STRETCH_SECONDS, Subject, TrainingOptions, TrainingSet, shuffled};
use rand::Rng;

use crate::{Context, Sort};

/// The paper's inputs a second.
pub const RATE: f64 = 10.0;
const FEWEST_PLACES: usize = 32;
/// Fewer places than this give a node too little to settle on.
const PLACES_A_NODE: usize = 8;
/// Places further from a map's samples than this share of its size are on some other map.
const FOREIGN: f64 = 0.04;

pub struct Recorded {
    /// The players of all files, without bots if there are others.
    pub traces: Traces,
    /// Their positions at the usual rate.
    pub samples: Vec<Point>,
    /// The reference file that fits the traces best, if one fits.
    pub reference: Option<Vec<Point>>,
    /// What was used and what was left out, in words.
    pub account: String,
}

impl Recorded {
    /// Reads the largest trace file, and those that lie on the same map. None without `--data`.
    pub fn read(context: &Context) -> Result<Option<Self>> {
        let mut files = Vec::new();
        for (name, mut traces) in sessions(context)? {
            let mut humans = traces.clone();
            if humans.remove_bots() && !humans.players.is_empty() {
                traces = humans;
            }
            let samples = TrainingSet::new(std::slice::from_ref(&traces), RATE, false)?.inputs;
            files.push((name, traces, samples));
        }
        let Some(largest) = files.iter().max_by_key(|file| file.2.len()) else { return Ok(None) };
        let ground = PointSet::distinct(largest.2.iter().copied());
        ensure!(
            ground.points().len() >= FEWEST_PLACES,
            "{} has under {FEWEST_PLACES} different places; give more play, or `entity=all`",
            largest.0
        );
        let [low, high] = bounds(ground.points());
        let limit = FOREIGN * distance(low, high);
        let mut all = Self {
            traces: Traces { on_screen: largest.1.on_screen, ..Traces::default() },
            samples: Vec::new(),
            reference: None,
            account: String::new(),
        };
        let (mut used, mut left_out) = (Vec::new(), Vec::new());
        for (name, traces, samples) in files {
            let is_foreign = !traces.on_screen && mean_distance(&samples, &ground) > limit;
            if is_foreign || traces.on_screen != all.traces.on_screen {
                left_out.push(name);
                continue;
            }
            all.traces.dimensions = all.traces.dimensions.max(traces.dimensions);
            all.traces.players.extend(traces.players);
            all.samples.extend(samples);
            used.push(name);
        }
        // The files need not share their other columns.
        let segments = all.traces.players.iter_mut().flat_map(|trace| &mut trace.segments);
        segments.for_each(|segment| segment.extras.clear());
        let who = match (all.traces.on_screen, context.entity) {
            (false, _) => "the players".to_owned(),
            (true, []) => "the paths of what the player steers".to_owned(),
            (true, names) => format!("the paths of {}", names.join(", ")),
        };
        all.account = format!("The teachers are {who} in {}.", used.join(", "));

        let mut references = Vec::new();
        for path in context.data(Sort::Reference) {
            let mut points = read_points(&path)?;
            points
                .iter_mut()
                .filter(|_| all.traces.dimensions == 2)
                .for_each(|point| point[2] = 0.0);
            references.push((mean_distance(&points, &ground), name(&path), points));
        }
        references.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (gap, name, points) in references {
            if all.reference.is_none() && gap <= limit && points.len() >= 4 {
                all.account += &format!(" The reference points are those of {name}.");
                all.reference = Some(points);
            } else {
                left_out.push(name);
            }
        }
        if !left_out.is_empty() {
            let warning = format!("Left out, as not fitting this map: {}.", left_out.join(", "));
            context.note(&warning);
            all.account += &format!(" {warning}");
        }
        Ok(Some(all))
    }

    /// As many of the `wanted` nodes as its places can fill.
    pub fn nodes(&self, wanted: usize) -> usize {
        wanted.min(PointSet::distinct(self.samples.iter().copied()).points().len() / PLACES_A_NODE)
    }

    /// One player's segments, or everyone's, replayed for ever in ever new orders.
    pub fn replay(
        &self,
        player: Option<usize>,
        rate: f64,
        mut random: impl Rng,
    ) -> impl Iterator<Item = Point> {
        let players = self.traces.players.iter().enumerate();
        let chosen = players.filter(|(at, _)| player.is_none_or(|player| player == *at));
        let segments = chosen.flat_map(|(_, trace)| &trace.segments);
        let paths = Vec::from_iter(segments.map(|segment| segment.resample(rate).positions));
        let rounds = std::iter::repeat_with(move || {
            shuffled(&Vec::from_iter(paths.iter().map(Vec::as_slice)), rate, &mut random)
        });
        rounds.take_while(|round| !round.is_empty()).flatten()
    }
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

/// The name and the traces of each of the user's files.
fn sessions(context: &Context) -> Result<Vec<(String, Traces)>> {
    let mut options = TrainingOptions::default();
    (options.subject, options.tracker.game) =
        (Subject::named(context.entity), context.game.map(Into::into));
    let (tables, mut files) = (context.data(Sort::Traces), Vec::new());
    for path in &tables {
        let read = onlooker_maps::read_tables(std::slice::from_ref(path), &options, &|text| {
            text.starts_with("warning").then(|| context.note(text));
        })?;
        files.push((name(path), read));
    }
    if !tables.is_empty() && !context.data(Sort::Recording).is_empty() {
        context.note("the maps are of the tables alone, since recordings have other units");
    } else if !context.data(Sort::Recording).is_empty() {
        let sources = context.recordings()?;
        let mut episodes = onlooker_maps::tracked(&sources, &options)?.into_iter();
        for source in &sources {
            files.push((source.name(), episodes.by_ref().take(source.episodes().len()).collect()));
        }
    }
    let join = |(name, mut parts): (String, Vec<Traces>)| match parts[0].on_screen {
        true => (name.clone(), as_one_player(name, &parts)),
        false => (name, parts.remove(0)),
    };
    Ok(files.into_iter().map(join).collect())
}

/// A screen has one player, whose play comes in stretches as a shooter's does in lives.
fn as_one_player(player: String, episodes: &[Traces]) -> Traces {
    let mut segments = Vec::new();
    for segment in episodes.iter().flat_map(Traces::segments) {
        let stretch =
            |at: &usize| ((segment.times[*at] - segment.times[0]) / STRETCH_SECONDS) as u64;
        for samples in
            Vec::from_iter(0..segment.times.len()).chunk_by(|a, b| stretch(a) == stretch(b))
        {
            let span = samples[0]..samples[0] + samples.len();
            let (times, positions) = (&segment.times[span.clone()], &segment.positions[span]);
            segments.push(Segment {
                times: times.into(),
                positions: positions.into(),
                extras: vec![],
            });
        }
    }
    let players = vec![Trace { player, segments }];
    Traces { players, dimensions: 2, on_screen: true, ..Traces::default() }
}

/// The lowest and the highest corner of the box around some points.
pub fn bounds(points: &[Point]) -> [Point; 2] {
    [f64::min, f64::max].map(|pick| {
        std::array::from_fn(|axis| points.iter().map(|point| point[axis]).fold(f64::NAN, pick))
    })
}
