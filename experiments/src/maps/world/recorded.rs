//! The user's traces as a teacher.

use anyhow::{Result, ensure};
use onlooker_gas::{Point, PointSet, distance, mean_distance};
use onlooker_maps::TrainingSet;
use onlooker_maps::trace::{ReadOptions, Segment, Traces, read_points};
use rand::Rng;
use rand::seq::SliceRandom;

use super::RATE;
use crate::{Context, Sort};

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
        let name =
            |path: &std::path::Path| path.file_name().unwrap_or_default().display().to_string();
        let mut files = Vec::new();
        for path in context.data(Sort::Traces) {
            let mut traces = Traces::read(&path, ReadOptions::default())?;
            let mut humans = traces.clone();
            if humans.remove_bots() && !humans.players.is_empty() {
                traces = humans;
            }
            let samples = TrainingSet::new(std::slice::from_ref(&traces), RATE, false)?.inputs;
            files.push((name(&path), traces, samples));
        }
        let Some(largest) = files.iter().max_by_key(|file| file.2.len()) else { return Ok(None) };
        let ground = PointSet::distinct(largest.2.iter().copied());
        ensure!(
            ground.points().len() >= 200,
            "{} has under 200 different places; give more play",
            largest.0
        );
        let [low, high] = bounds(ground.points());
        let limit = FOREIGN * distance(low, high);
        let mut all = Self {
            traces: Traces::default(),
            samples: Vec::new(),
            reference: None,
            account: String::new(),
        };
        let (mut used, mut left_out) = (Vec::new(), Vec::new());
        for (name, traces, samples) in files {
            if mean_distance(&samples, &ground) > limit {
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
        all.account = format!("The teachers are the players of {}.", used.join(", "));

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

    /// One player's segments, or everyone's, replayed for ever in ever new orders.
    pub fn replay(
        &self,
        player: Option<usize>,
        rate: f64,
        mut random: impl Rng,
    ) -> impl Iterator<Item = Point> {
        let players = self.traces.players.iter().enumerate();
        let chosen = players.filter(|(at, _)| player.is_none_or(|player| player == *at));
        let mut paths: Vec<Segment> = chosen
            .flat_map(|(_, trace)| &trace.segments)
            .map(|segment| segment.resample(rate))
            .collect();
        let rounds = std::iter::repeat_with(move || {
            paths.shuffle(&mut random);
            paths.iter().flat_map(|path| &path.positions).copied().collect::<Vec<_>>()
        });
        rounds.take_while(|round| !round.is_empty()).flatten()
    }
}

/// The lowest and the highest corner of the box around some points.
pub fn bounds(points: &[Point]) -> [Point; 2] {
    [f64::min, f64::max].map(|pick| {
        std::array::from_fn(|axis| points.iter().map(|point| point[axis]).fold(f64::NAN, pick))
    })
}
