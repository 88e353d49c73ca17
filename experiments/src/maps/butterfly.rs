//! Figures 19 to 23: GNG against SGNG on the butterfly curve, in order and shuffled.

use std::f64::consts::TAU;

use anyhow::{Result, ensure};
use onlooker_gas::{Gas, Params, Point, PointSet, distance, tune};
use onlooker_maps::Backdrop;
use onlooker_report::{Figure, Plot, Spread};
use rand::Rng;
use rand::seq::SliceRandom;
use serde::Deserialize;

use super::claims::{Claim, Expect, Verdict, report};
use super::course::Measure::{self, Homogeneity, Nodes, Sensitivity, Specificity};
use super::course::{Course, Runs, Series, Syllabus, numbers, show};
use super::random::random;
use super::world::RATE;
use crate::{Context, Outcome};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    runs: Runs,
    nodes: usize,
    angle_steps: Vec<f64>,
    gng_intervals: Vec<u64>,
    max_error_factors: Vec<f64>,
}

const INDICATORS: [Measure; 3] = [Sensitivity, Specificity, Homogeneity];

/// The paper's equation 3 with the brackets that make it a butterfly.
fn butterfly(angle: f64) -> Point {
    let radius = 100.0 * (angle.cos().exp() - 2.0 * (4.0 * angle).cos());
    [radius * angle.cos(), radius * angle.sin(), 0.0]
}

/// Points about 5 units apart along the curve.
fn reference() -> PointSet {
    let mut points: Vec<Point> =
        (0..100_000).map(|at| butterfly(f64::from(at) * TAU / 1e5)).collect();
    points.dedup_by(|next, kept| distance(*next, *kept) < 5.0);
    PointSet::new(points)
}

/// The curve from a random start, `step` radians at a time.
#[derive(Clone, Copy)]
struct Order {
    step: f64,
    shuffled: bool,
}

impl Order {
    fn name(self) -> String {
        if self.shuffled {
            "shuffled".to_owned()
        } else {
            format!("in order at step {}", self.step)
        }
    }

    fn inputs(self, count: usize, seed: u64) -> Vec<Point> {
        let mut random = random(seed, 0);
        let start = random.random_range(0.0..TAU);
        let mut inputs: Vec<Point> =
            (0..count).map(|at| butterfly(start + at as f64 * self.step)).collect();
        if self.shuffled {
            inputs.shuffle(&mut random);
        }
        inputs
    }
}

/// Both sweeps on one order of inputs.
struct Study {
    order: Order,
    /// SGNG as tuned, and then at each factor of its maximum error.
    sgng: Vec<Series>,
    /// GNG at each interval.
    gng: Vec<Series>,
    /// The GNG that is most sensitive at the tuned SGNG's count, as the paper picks it.
    best: usize,
    growth: Figure,
}

impl Study {
    fn new(
        context: &Context,
        settings: &Settings,
        order: Order,
        syllabus: Syllabus,
    ) -> Result<Self> {
        let first_inputs = order.inputs(syllabus.inputs(), context.seed);
        let tuned = tune(Params::sgng(), &first_inputs, settings.nodes, Some(1))?.params;
        let (max_error, decay) = tuned.errors().expect("tuning gives SGNG");
        let factors: Vec<f64> =
            [1.0].into_iter().chain(settings.max_error_factors.clone()).collect();
        let by_seed = settings.runs.each_seed(context, &order.name(), |seed| {
            let inputs = order.inputs(syllabus.inputs(), seed);
            let sgng = factors.iter().map(|factor| {
                syllabus.teach(tuned.with_errors(max_error * factor, decay), inputs.iter().copied())
            });
            let mut courses = sgng.collect::<Result<Vec<Course>>>()?;
            let counts: Vec<usize> =
                courses.iter().map(|course| course.gas.positions().len()).collect();
            for &interval in &settings.gng_intervals {
                let mut params = Params::gng(interval);
                // Far enough for every comparison, and for twice SGNG's count as in the paper.
                params.max_nodes =
                    counts.iter().fold(2 * counts[0], |most, &count| most.max(count)).max(2);
                courses.push(
                    Syllabus { counts: &counts, ..syllabus }
                        .teach(params, inputs.iter().copied())?,
                );
            }
            Ok(courses.into_iter())
        });
        let mut by_seed = by_seed?;
        let mut series = |name| Series {
            name,
            courses: by_seed.iter_mut().filter_map(Iterator::next).collect(),
        };
        let mut sgng: Vec<Series> =
            factors.iter().map(|factor| series(format!("SGNG ×{factor}"))).collect();
        let gng: Vec<Series> =
            settings.gng_intervals.iter().map(|every| series(format!("GNG η={every}"))).collect();
        sgng[0].name = "SGNG".to_owned();
        let score =
            |at: usize| Spread::of(at_equal_count(&gng[at], &sgng[0], Sensitivity)).mean.max(0.0);
        let best = (0..gng.len()).max_by(|&a, &b| score(a).total_cmp(&score(b))).unwrap_or(0);
        let learners = [("SGNG", tuned), ("GNG", *gng[best].courses[0].gas.params())];
        Ok(Self {
            order,
            sgng,
            gng,
            best,
            growth: growth(learners, &first_inputs, syllabus.reference)?,
        })
    }

    fn claims(&self) -> Vec<Claim> {
        let (sgng, gng, name) = (&self.sgng[0], &self.gng[self.best], self.order.name());
        let what = format!("SGNG, {}", gng.name);
        let claim = |figure, text: &str, expect, values: [Vec<f64>; 2]| {
            Claim::compare(figure, format!("{text}, {name}"), expect, &what, &values)
        };
        let equal = |measure| [sgng.results(measure), at_equal_count(gng, sgng, measure)];
        let last = |measure| [sgng.results(measure), gng.results(measure)];
        if self.order.shuffled {
            let count = |course: &Course| course.gas.positions().len();
            let pairs = || sgng.courses.iter().zip(&gng.courses);
            let minutes = [
                sgng.results(Measure::Settling),
                pairs().map(|(sgng, gng)| gng.minute_of((count(sgng) * 9).div_ceil(10))).collect(),
            ];
            return vec![
                claim("22", "GNG ends more sensitive", Expect::Rises, last(Sensitivity)),
                claim("22", "GNG ends more specific", Expect::Rises, last(Specificity)),
                claim(
                    "22",
                    "Sensitivities are close at an equal count",
                    Expect::Same,
                    equal(Sensitivity),
                ),
                claim(
                    "22",
                    "Specificities are close at an equal count",
                    Expect::Same,
                    equal(Specificity),
                ),
                claim(
                    "22",
                    "SGNG takes fewer minutes to grow to 90% of its count",
                    Expect::Rises,
                    minutes,
                ),
            ];
        }
        let contests = self.sgng.iter().flat_map(|sgng| {
            self.gng.iter().flat_map(move |gng| {
                INDICATORS
                    .map(|measure| [sgng.results(measure), at_equal_count(gng, sgng, measure)])
            })
        });
        let contests: Vec<_> = contests
            .filter(|values| values.iter().flatten().all(|value| value.is_finite()))
            .collect();
        let (wins, total) = (
            contests.iter().filter(|values| Expect::Falls.judge(*values) == Verdict::Holds).count(),
            contests.len(),
        );
        vec![
            claim(
                "19",
                "SGNG is more sensitive at an equal count",
                Expect::Falls,
                equal(Sensitivity),
            ),
            claim(
                "19",
                "SGNG is more specific at an equal count",
                Expect::Falls,
                equal(Specificity),
            ),
            claim(
                "19",
                "SGNG is more homogeneous at an equal count",
                Expect::Falls,
                equal(Homogeneity),
            ),
            claim(
                "19",
                "SGNG is more sensitive than the larger GNG at the end",
                Expect::Falls,
                last(Sensitivity),
            ),
            Claim::new(
                "21",
                format!("SGNG almost always wins the sweep, {name}"),
                Verdict::of(wins > 0 && wins * 5 >= total * 4, wins * 2 > total),
                format!("clear wins: {wins} of {total} (limit 80%)"),
            ),
        ]
    }

    /// Figure 21: each indicator against the node count.
    fn sweep(&self) -> Figure {
        let mean_count = |series: &Series| Spread::of(series.results(Nodes)).mean;
        let mut by_count: Vec<&Series> = self.sgng.iter().collect();
        by_count.sort_by(|a, b| mean_count(a).total_cmp(&mean_count(b)));
        Figure::new(INDICATORS.map(|measure| {
            let own =
                by_count.iter().map(|sgng| (mean_count(sgng), Spread::of(sgng.results(measure))));
            self.gng.iter().fold(
                Plot::new(measure.name()).x("nodes").band("SGNG", own),
                |plot, gng| {
                    let rival = |sgng: &&Series| {
                        (mean_count(sgng), Spread::of(at_equal_count(gng, sgng, measure)))
                    };
                    plot.band(&gng.name, by_count.iter().map(rival))
                },
            )
        }))
    }
}

/// For each seed, GNG's measure when it had as many nodes as SGNG ends with.
fn at_equal_count(gng: &Series, sgng: &Series, measure: Measure) -> Vec<f64> {
    let pairs = gng.courses.iter().zip(&sgng.courses);
    pairs.map(|(gng, sgng)| gng.at_count(sgng.gas.positions().len(), measure)).collect()
}

/// Figures 20 and 23: both graphs at three times.
fn growth(learners: [(&str, Params); 2], inputs: &[Point], curve: &PointSet) -> Result<Figure> {
    let backdrop =
        Backdrop { samples: curve.points(), reference: &[], dimensions: 2, y_down: false };
    let mut plots = Vec::new();
    for (name, params) in learners {
        let (mut gas, mut taught) = (Gas::new(params)?, 0);
        for until in [25, 5, 1].map(|part| inputs.len() / part) {
            inputs[taught..until].iter().for_each(|&input| gas.learn(input));
            taught = until;
            let title = format!("{name}: {until} inputs, {} nodes", gas.positions().len());
            plots.push(backdrop.gas_view(&title, gas.positions(), &gas.edges()));
        }
    }
    Ok(Figure::new(plots).panel_size(380, 380))
}

pub fn run(context: &Context) -> Result<Outcome> {
    let mut settings: Settings = context.settings()?;
    settings.runs = settings.runs.checked(context)?;
    ensure!(
        !settings.angle_steps.is_empty() && !settings.gng_intervals.is_empty(),
        "a list of settings is empty"
    );
    settings.angle_steps.truncate(if context.quick { 1 } else { usize::MAX });
    let syllabus = Syllabus {
        reference: &reference(),
        minutes: settings.runs.minutes,
        rate: RATE,
        counts: &[],
    };
    let ordered = settings.angle_steps.iter().map(|&step| Order { step, shuffled: false });
    let orders = ordered.chain([Order { step: settings.angle_steps[0], shuffled: true }]);
    let studies = orders
        .map(|order| Study::new(context, &settings, order, syllabus))
        .collect::<Result<Vec<_>>>()?;

    let claims: Vec<Claim> = studies.iter().flat_map(Study::claims).collect();
    let results = studies.iter().map(|study| {
        (study.order.name(), serde_json::json!([numbers(&study.sgng), numbers(&study.gng)]))
    });
    let account = format!(
        "The inputs are synthetic: the butterfly curve, at 10 a second. The paper gives no step of the \
         angle, so several are tried. SGNG is tuned to {} nodes, and meets the GNG whose interval η makes \
         it most sensitive at that count. GNG stops at twice that count, or at the sweep's largest.",
        settings.nodes
    );
    let mut outcome =
        report(&account, settings.runs.seeds, &claims, serde_json::Value::from_iter(results))?;
    for mut study in studies {
        let (name, sweep) = (study.order.name(), study.sweep());
        let [curves, graphs] = if study.order.shuffled { [22, 23] } else { [19, 20] };
        let stem = |figure: u32, what: &str| format!("figure {figure} {what} {name}");
        let rivals = [study.sgng.swap_remove(0), study.gng.swap_remove(study.best)];
        outcome.page.heading(format!("The butterfly {name}"));
        let caption = format!("Figure {curves}: the indicators over time.");
        show(
            &mut outcome,
            &stem(curves, "indicators"),
            &caption,
            &rivals,
            &[Nodes, Sensitivity, Specificity, Homogeneity],
        )?;
        outcome.figure(
            &stem(graphs, "graphs"),
            &format!("Figure {graphs}: one run of each learner."),
            &study.growth,
        )?;
        outcome.figure(
            &stem(21, "sweep"),
            "Figure 21: SGNG at several maximum errors, and GNG at the same counts.",
            &sweep,
        )?;
    }
    Ok(outcome)
}
