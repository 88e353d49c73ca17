//! One learner's course over time, and the same over many seeds.

use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, ensure};
use onlooker_gas::{Gas, Measures, Params, Point, PointSet};
use onlooker_report::{Figure, Plot, Spread, Table};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Context, Outcome};

/// How many times in a course the measures are taken.
const MOMENTS: usize = 120;

/// How many seeds an experiment runs, and for how long.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Runs {
    pub seeds: usize,
    pub minutes: f64,
}

impl Runs {
    /// These settings if they are in range, with fewer seeds for a quick run.
    pub fn checked(self, context: &Context) -> Result<Self> {
        ensure!((2..=1000).contains(&self.seeds), "`seeds` must be from 2 to 1,000");
        ensure!((1.0..=6000.0).contains(&self.minutes), "`minutes` must be from 1 to 6,000");
        Ok(Self { seeds: if context.quick { self.seeds.min(3) } else { self.seeds }, ..self })
    }

    /// The results of `run` for each seed, in order, computed in parallel.
    pub fn each_seed<T: Send>(
        &self,
        context: &Context,
        stage: &str,
        run: impl Fn(u64) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (done, total) = (AtomicU64::new(0), self.seeds as u64);
        let results = (0..total).into_par_iter().map(|number| {
            // Far apart, so that `--seed 1` shares no run with `--seed 0`.
            let result = run(context.seed.wrapping_mul(1_000_003).wrapping_add(number));
            context.progress(stage, done.fetch_add(1, Ordering::Relaxed) + 1, total);
            result
        });
        results.collect()
    }
}

/// What a learner is taught and judged against.
#[derive(Clone, Copy)]
pub struct Syllabus<'a> {
    pub reference: &'a PointSet,
    pub minutes: f64,
    /// Inputs a second, from all teachers together.
    pub rate: f64,
    /// Node counts at which to take the measures too.
    pub counts: &'a [usize],
}

impl Syllabus<'_> {
    pub fn inputs(&self) -> usize {
        (self.minutes * 60.0 * self.rate).round() as usize
    }

    pub fn teach(
        &self,
        params: Params,
        mut positions: impl Iterator<Item = Point>,
    ) -> Result<Course> {
        let mut course = Course {
            gas: Gas::new(params)?,
            moments: Vec::new(),
            reached: vec![0.0],
            at_counts: Vec::new(),
        };
        let mut taught = 0;
        for moment in 1..=MOMENTS {
            for input in positions.by_ref().take(self.inputs() * moment / MOMENTS - taught) {
                course.gas.learn(input);
                taught += 1;
                let nodes = course.gas.positions();
                if nodes.len() == course.reached.len() {
                    course.reached.push(taught as f64 / self.rate / 60.0);
                    if self.counts.contains(&nodes.len()) {
                        course.at_counts.push(Measures::of(nodes, self.reference));
                    }
                }
            }
            let minute = self.minutes * moment as f64 / MOMENTS as f64;
            course.moments.push((minute, Measures::of(course.gas.positions(), self.reference)));
        }
        Ok(course)
    }
}

pub struct Course {
    pub gas: Gas,
    moments: Vec<(f64, Measures)>,
    /// The minute at which each node count was first reached.
    reached: Vec<f64>,
    at_counts: Vec<Measures>,
}

/// A number that describes a graph or its course.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    Nodes,
    CumulatedDistance,
    Sensitivity,
    Specificity,
    Homogeneity,
    /// The minute at which the count reaches 90% of its last value.
    Settling,
    /// The root mean square change of sensitivity between moments of the second half, in percent.
    Unrest,
}

impl Measure {
    /// The three that most of the paper's figures show.
    pub const USUAL: [Self; 3] = [Self::Nodes, Self::Sensitivity, Self::Specificity];

    pub fn name(self) -> &'static str {
        match self {
            Self::Nodes => "nodes",
            Self::CumulatedDistance => "cumulated distance",
            Self::Sensitivity => "sensitivity",
            Self::Specificity => "specificity",
            Self::Homogeneity => "homogeneity",
            Self::Settling => "minutes to settle",
            Self::Unrest => "unrest (%)",
        }
    }

    /// Its value for one graph. Not a number for those that describe a whole course.
    pub fn of(self, measures: &Measures) -> f64 {
        match self {
            Self::Nodes => measures.nodes as f64,
            Self::CumulatedDistance => measures.cumulated_distance,
            Self::Sensitivity => measures.sensitivity,
            Self::Specificity => measures.specificity,
            Self::Homogeneity => measures.homogeneity,
            Self::Settling | Self::Unrest => f64::NAN,
        }
    }
}

impl Course {
    /// A measure at the first moment from `minute` on.
    pub fn at(&self, minute: f64, measure: Measure) -> f64 {
        let at = self.moments.partition_point(|moment| moment.0 < minute - 1e-9);
        measure.of(&self.moments[at.min(MOMENTS - 1)].1)
    }

    /// A measure when the graph first had `count` nodes, if the syllabus asked and it ever did.
    pub fn at_count(&self, count: usize, measure: Measure) -> f64 {
        self.at_counts.iter().find(|at| at.nodes == count).map_or(f64::NAN, |at| measure.of(at))
    }

    /// The minute at which the graph first had `count` nodes, if it ever did.
    pub fn minute_of(&self, count: usize) -> f64 {
        self.reached.get(count).copied().unwrap_or(f64::NAN)
    }

    /// How the course ended. Nodes never stop moving, so their measures are means of the last tenth.
    pub fn result(&self, measure: Measure) -> f64 {
        let nodes = self.gas.positions().len();
        match measure {
            Measure::Nodes => nodes as f64,
            Measure::Settling => self.minute_of((nodes * 9).div_ceil(10)),
            Measure::Unrest => {
                let pairs = self.moments[MOMENTS / 2..].windows(2);
                let changes = pairs.map(|pair| pair[1].1.sensitivity / pair[0].1.sensitivity - 1.0);
                100.0 * Spread::of(changes.map(|change| change * change)).mean.sqrt()
            }
            _ => {
                Spread::of(self.moments[MOMENTS * 9 / 10..].iter().map(|at| measure.of(&at.1))).mean
            }
        }
    }
}

/// The courses of one setting, one for each seed.
pub struct Series {
    pub name: String,
    pub courses: Vec<Course>,
}

impl Series {
    pub fn each(&self, value: impl Fn(&Course) -> f64) -> Vec<f64> {
        self.courses.iter().map(value).collect()
    }

    pub fn results(&self, measure: Measure) -> Vec<f64> {
        self.each(|course| course.result(measure))
    }

    fn curve(&self, measure: Measure) -> impl Iterator<Item = (f64, Spread)> {
        (0..MOMENTS).map(move |at| {
            (
                self.courses[0].moments[at].0,
                Spread::of(self.each(|course| measure.of(&course.moments[at].1))),
            )
        })
    }
}

const RESULTS: [Measure; 5] = [
    Measure::Nodes,
    Measure::Sensitivity,
    Measure::Specificity,
    Measure::Settling,
    Measure::Unrest,
];

/// How each series ended, for `results.json`.
pub fn numbers(all: &[Series]) -> Value {
    let of = |series: &Series| {
        let results =
            RESULTS.map(|measure| (measure.name(), json!(Spread::of(series.results(measure)))));
        (series.name.clone(), Value::from_iter(results))
    };
    all.iter().map(of).collect()
}

/// Adds the curves of some series to an outcome, as a figure, a table of results and a CSV file.
pub fn show(
    outcome: &mut Outcome,
    stem: &str,
    caption: &str,
    all: &[Series],
    measures: &[Measure],
) -> Result<()> {
    let mut curves = Table::new(["series", "measure", "minutes", "mean", "deviation"]);
    let mut plots = Vec::new();
    for &measure in measures {
        let mut plot = Plot::new("").x("minutes of teaching").y(measure.name());
        for series in all {
            let mut curve: Vec<(f64, Spread)> = series.curve(measure).collect();
            curve.retain(|point| point.1.mean.is_finite());
            for (minute, Spread { mean, deviation }) in &curve {
                curves.push([
                    &series.name,
                    measure.name(),
                    &minute.to_string(),
                    &mean.to_string(),
                    &deviation.to_string(),
                ]);
            }
            plot = plot.band(&series.name, curve);
        }
        // A handful of nodes can be almost perfectly even, which would dwarf the rest.
        plots.push(if measure == Measure::Homogeneity { plot.log_y() } else { plot });
    }
    let mut table = Table::new(["series"].into_iter().chain(RESULTS.map(Measure::name)));
    for series in all {
        let cells = RESULTS.map(|measure| Spread::of(series.results(measure)).to_string());
        table.push([series.name.clone()].into_iter().chain(cells));
    }
    let seeds = all.first().map_or(0, |series| series.courses.len());
    let ends =
        format!("{caption} How the runs end: the mean ± one standard deviation of {seeds} seeds.");
    outcome.figure(stem, caption, &Figure::new(plots))?.table(stem, &ends, &table);
    outcome.csv(&format!("{stem}-curves"), &curves);
    Ok(())
}
