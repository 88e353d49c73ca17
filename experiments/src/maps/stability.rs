//! Figure 10: ten hours of learning, and then a new wing.

use anyhow::{Result, ensure};
use onlooker_gas::{Gas, Growth, Params, Point, PointSet, mean_distance};
use onlooker_report::{Figure, Plot, Spread};
use serde::Deserialize;
use serde_json::json;

use super::claims::{Claim, Expect, Verdict, report};
use super::course::{Course, Measure, Runs, Series, Syllabus, numbers, show};
use super::world::{RATE, Wing, World};
use crate::{Context, Outcome};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    runs: Runs,
    early_minutes: f64,
    wing_minutes: usize,
    wing_appeal: f64,
    gng_interval: u64,
}

const LEARNERS: [&str; 3] = ["SGNG", "SGNG as printed", "GNG"];
/// SGNG again, with a simulated teacher who seeks the wing out once it opens.
const CURIOUS: &str = "SGNG, curious teacher";

/// A course with the wing shut, and what followed its opening.
struct Trial {
    course: Course,
    /// At each minute, the mean distance to a node from the wing's reference points over the rest's.
    ratios: Vec<f64>,
    /// The last of those, were there a node at every place that the teacher has visited since.
    least_ratio: f64,
    /// The graph at the end, and the positions since the opening.
    after: (Gas, Vec<Point>),
}

fn trial(
    world: &World,
    params: Params,
    minutes: f64,
    wing_minutes: usize,
    appeal: f64,
    seed: u64,
) -> Result<Trial> {
    let Wing { reference, rest } = world.wing();
    let syllabus =
        Syllabus { reference: &PointSet::new(rest.clone()), minutes, rate: RATE, counts: &[] };
    let mut positions = world.positions_with_wing(seed, syllabus.inputs(), appeal);
    let course = syllabus.teach(params, positions.by_ref())?;
    let a_minute = 60 * RATE as usize;
    let (mut gas, later) =
        (course.gas.clone(), positions.take(wing_minutes * a_minute).collect::<Vec<_>>());
    let ratios = [&[][..]].into_iter().chain(later.chunks(a_minute)).map(|inputs| {
        inputs.iter().for_each(|&input| gas.learn(input));
        let nodes = PointSet::new(gas.positions());
        mean_distance(&reference, &nodes) / mean_distance(&rest, &nodes)
    });
    let ratios = ratios.collect();
    let visited = PointSet::distinct(later.iter().chain(gas.positions()).copied());
    let least_ratio =
        mean_distance(&reference, &visited) / mean_distance(&rest, &PointSet::new(gas.positions()));
    Ok(Trial { course, ratios, least_ratio, after: (gas, later) })
}

fn ratios_by_minute(trials: &[Trial]) -> Vec<Vec<f64>> {
    let at = |minute: usize| trials.iter().map(|trial| trial.ratios[minute]).collect();
    (0..trials[0].ratios.len()).map(at).collect()
}

/// The courses of each of [`LEARNERS`] on one map.
struct Study {
    series: Vec<Series>,
    /// `ratios[learner][minute][seed]`
    ratios: Vec<Vec<Vec<f64>>>,
    least_ratios: Vec<f64>,
    picture: Figure,
}

impl Study {
    fn new(context: &Context, world: &World, settings: &Settings) -> Result<Self> {
        let (runs, mut literal) = (settings.runs, world.params);
        if let Growth::Sgng { literal, .. } = &mut literal.growth {
            *literal = true;
        }
        let (mut series, mut ratios, mut plots) = (Vec::new(), Vec::new(), Vec::new());
        let mut least_ratios = Vec::new();
        for (name, params) in
            LEARNERS.into_iter().zip([world.params, literal, Params::gng(settings.gng_interval)])
        {
            let stage = format!("{name} on the {}", world.name);
            let trials = runs.each_seed(context, &stage, |seed| {
                trial(world, params, runs.minutes, settings.wing_minutes, 1.0, seed)
            })?;
            ratios.push(ratios_by_minute(&trials));
            if name == LEARNERS[0] {
                least_ratios.extend(trials.iter().map(|trial| trial.least_ratio));
            }
            let (gas, later) = &trials[0].after;
            let mut backdrop = world.backdrop(later);
            backdrop.reference = &[];
            plots.push(backdrop.gas_view(name, gas.positions(), &gas.edges()));
            series.push(Series {
                name: name.to_owned(),
                courses: trials.into_iter().map(|trial| trial.course).collect(),
            });
        }
        if world.is_simulated() {
            let Settings { wing_minutes, wing_appeal, .. } = *settings;
            let trials = runs.each_seed(context, CURIOUS, |seed| {
                trial(world, world.params, runs.minutes, wing_minutes, wing_appeal, seed)
            })?;
            ratios.push(ratios_by_minute(&trials));
        }
        let mut curves = Plot::new("distance to a node: wing over rest")
            .x("minutes since the wing opened")
            .log_y();
        for (name, ratios) in LEARNERS.iter().chain([&CURIOUS]).zip(&ratios) {
            curves = curves.band(
                name,
                (0..).map(f64::from).zip(ratios.iter().map(|seeds| Spread::of(seeds.clone()))),
            );
        }
        plots.push(curves.rule_y("aim", 1.25));
        Ok(Self { series, ratios, least_ratios, picture: Figure::new(plots) })
    }

    fn claims(&self, world: &World, settings: &Settings) -> Vec<Claim> {
        let (sgng, gng) = (&self.series[0], &self.series[2]);
        let (early, late) = (settings.early_minutes, settings.runs.minutes);
        let on = |text: &str| format!("On the {}, {text}", world.name);
        let then_and_now = |series: &Series, measure| {
            [early, late].map(|minute| series.each(|course| course.at(minute, measure)))
        };
        let growth = sgng.each(|course| {
            100.0 * (course.at(late, Measure::Nodes) / course.at(early, Measure::Nodes) - 1.0)
        });
        let counts = Spread::of(sgng.results(Measure::Nodes));
        let variation = counts.deviation / counts.mean;
        let capped = self
            .series
            .iter()
            .flat_map(|series| &series.courses)
            .filter(|course| course.gas.is_full())
            .count();
        let span = format!("at {early} and {late} minutes");
        let learns_wing =
            on(&format!("a new wing is learned in {} minutes", settings.wing_minutes));
        let mut claims = vec![
            Claim::within(
                "10",
                on("the count stays level"),
                [[-5.0, 5.0], [-10.0, 10.0]],
                &format!("growth from {early} to {late} minutes (%)"),
                &growth,
            ),
            Claim::compare(
                "10",
                on("the graph still improves"),
                Expect::Rises,
                &format!("sensitivity {span}"),
                &then_and_now(sgng, Measure::Sensitivity),
            ),
            Claim::new(
                "10",
                on("similar play gives similar counts"),
                Verdict::of(variation <= 0.1, variation <= 0.2),
                format!("nodes: {counts} (limit 10%)"),
            ),
            Claim::compare(
                "24",
                on("GNG keeps growing"),
                Expect::Rises,
                &format!("nodes {span}"),
                &then_and_now(gng, Measure::Nodes),
            ),
            Claim::new(
                "ours",
                on("no run reaches its cap"),
                Verdict::of(capped == 0, false),
                format!("runs at the cap of {}: {capped}", world.params.max_nodes),
            ),
            Claim::at_most(
                "ours",
                learns_wing,
                [1.25, 2.0],
                "distance to a node, wing over rest",
                &self.ratios[0][settings.wing_minutes],
            ),
            Claim::at_most(
                "ours",
                "The same, with a node at every place in it that the teacher visited".to_owned(),
                [1.25, 2.0],
                "distance to a node, wing over rest",
                &self.least_ratios,
            ),
        ];
        claims.extend(self.ratios.get(LEARNERS.len()).map(|ratios| {
            let text = format!(
                "The same, if the teacher likes the wing {} times as much",
                settings.wing_appeal
            );
            Claim::at_most(
                "ours",
                text,
                [1.25, 2.0],
                "distance to a node, wing over rest",
                &ratios[settings.wing_minutes],
            )
        }));
        claims
    }
}

pub fn run(context: &Context) -> Result<Outcome> {
    let mut settings: Settings = context.settings()?;
    settings.runs = settings.runs.checked(context)?;
    ensure!(settings.wing_minutes <= 600, "`wing_minutes` must be at most 600");
    ensure!(
        (1e-3..=1e6).contains(&settings.wing_appeal),
        "`wing_appeal` must be from 0.001 to a million"
    );
    let worlds = World::all(context)?;
    let studies = worlds
        .iter()
        .map(|world| Study::new(context, world, &settings))
        .collect::<Result<Vec<_>>>()?;
    let pairs = || worlds.iter().zip(&studies);
    let claims: Vec<Claim> =
        pairs().flat_map(|(world, study)| study.claims(world, &settings)).collect();
    let results = pairs().map(|(world, study)| {
        let mut results = numbers(&study.series);
        for (name, ratios) in LEARNERS.iter().chain([&CURIOUS]).zip(&study.ratios) {
            results[name]["wing ratio"] = json!(Spread::of(ratios[settings.wing_minutes].clone()));
        }
        (&world.name, results)
    });
    let mut outcome = report(
        &worlds[0].account,
        settings.runs.seeds,
        &claims,
        serde_json::Value::from_iter(results),
    )?;
    for (world, study) in pairs() {
        let (name, stem) = (&world.name, world.name.replace(' ', "-"));
        outcome.page.heading(format!("The {name}"));
        let caption = "Figure 10, with the wing shut. \"As printed\" is the paper's figure 5, with no floor to errors.";
        show(
            &mut outcome,
            &format!("figure-10-long-run-{stem}"),
            caption,
            &study.series,
            &Measure::USUAL,
        )?;
        let caption = format!(
            "The first seed's graphs {} minutes after the wing opens.",
            settings.wing_minutes
        );
        outcome.figure(&format!("wing-{stem}"), &caption, &study.picture)?;
    }
    Ok(outcome)
}
