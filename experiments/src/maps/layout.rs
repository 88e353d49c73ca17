//! Figures 6 to 8: the learned maps against their reference points.

use anyhow::Result;
use onlooker_gas::{Point, Walks, distance};
use onlooker_report::Spread;
use serde::Deserialize;

use super::claims::{Claim, report};
use super::course::{Measure, Runs, Series, Syllabus, numbers};
use super::world::{RATE, Teacher, World};
use crate::{Context, Outcome};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    flat: Runs,
    multi_storey: Runs,
}

/// The mean distance from a point to the nearest other.
fn spacing(points: &[Point]) -> f64 {
    let gap = |&point: &Point| {
        points
            .iter()
            .map(|&other| distance(point, other))
            .filter(|&gap| gap > 0.0)
            .fold(f64::NAN, f64::min)
    };
    Spread::of(points.iter().map(gap)).mean
}

pub fn run(context: &Context) -> Result<Outcome> {
    let Settings { flat, multi_storey } = context.settings()?;
    let worlds = World::all(context)?;
    let (mut claims, mut all, mut figures) = (Vec::new(), Vec::new(), Vec::new());
    for world in &worlds {
        let (runs, figure) =
            if world.dimensions == 2 { (flat, "6, 8") } else { (multi_storey, "7") };
        let runs = runs.checked(context)?;
        let syllabus = Syllabus {
            reference: &world.reference,
            minutes: runs.minutes,
            rate: RATE,
            counts: &[],
        };
        let teacher = |seed| world.positions(Teacher::of(seed));
        let taught = runs.each_seed(context, &world.name, |seed| {
            Ok((seed, syllabus.teach(world.params, teacher(seed))?))
        })?;
        let (seeds, courses): (Vec<_>, Vec<_>) = taught.into_iter().unzip();
        let series = Series { name: world.name.clone(), courses };

        let reference = world.reference.points();
        let (count, spacing) = (reference.len() as f64, spacing(reference));
        let missed =
            series.each(|course| course.result(Measure::CumulatedDistance) / count / spacing);
        let strayed = series.each(|course| 1.0 / course.result(Measure::Specificity) / spacing);
        let miscount = series
            .results(Measure::Nodes)
            .iter()
            .map(|nodes| (nodes / count).max(count / nodes))
            .collect::<Vec<_>>();
        let on = |text: &str| format!("On the {}, {text}", world.name);
        claims.extend([
            Claim::at_most(
                figure,
                on("nodes cover the reference points"),
                [0.75, 1.0],
                "reference point to node, in reference spacings",
                &missed,
            ),
            Claim::at_most(
                figure,
                on("nodes lie near reference points"),
                [0.75, 1.0],
                "node to reference point, in reference spacings",
                &strayed,
            ),
            Claim::at_most(
                figure,
                on("there are about as many of each"),
                [1.5, 2.0],
                "larger count over smaller",
                &miscount,
            ),
        ]);

        let samples: Vec<Point> = teacher(seeds[0]).take(syllabus.inputs()).collect();
        let gas = &series.courses[0].gas;
        let paths = world.paths(&samples);
        let paths: Vec<&[Point]> = paths.iter().map(Vec::as_slice).collect();
        let views = world.backdrop(&samples).views(&Walks::count(
            gas.positions(),
            &gas.edges(),
            &paths,
            RATE,
        ));
        let caption = format!(
            "Figure {figure}: the first seed's graph of the {} after {} minutes.",
            world.name, runs.minutes
        );
        figures.push((world.name.replace(' ', "-"), caption, views));
        all.push(series);
    }
    let mut outcome = report(&worlds[0].account, all[0].courses.len(), &claims, numbers(&all))?;
    for (stem, caption, views) in &figures {
        outcome.figure(stem, caption, views)?;
    }
    Ok(outcome)
}
