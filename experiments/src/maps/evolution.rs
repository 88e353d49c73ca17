//! Figure 9: the node count and the cumulated distance over time.

use anyhow::Result;
use serde::Deserialize;

use super::claims::{Claim, Expect, Verdict, report};
use super::course::{Measure, Runs, Series, Syllabus, numbers, show};
use super::world::{RATE, Teacher, World};
use crate::{Context, Outcome};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    runs: Runs,
}

pub fn run(context: &Context) -> Result<Outcome> {
    let runs = context.settings::<Settings>()?.runs.checked(context)?;
    let worlds = World::all(context)?;
    let (mut claims, mut all) = (Vec::new(), Vec::new());
    for world in &worlds {
        let syllabus = Syllabus {
            reference: &world.reference,
            minutes: runs.minutes,
            rate: RATE,
            counts: &[],
        };
        let teach = |seed| syllabus.teach(world.params, world.positions(Teacher::of(seed)));
        let series = Series {
            name: world.name.clone(),
            courses: runs.each_seed(context, &world.name, teach)?,
        };

        let on = |text: &str| format!("On the {}, {text}", world.name);
        // The paper's times for its simple and its complex map.
        let limit = if world.dimensions == 2 { 10.0 } else { 25.0 };
        let settles = on(&format!("the count settles in about {limit} minutes"));
        let distances = [0.0, runs.minutes]
            .map(|minute| series.each(|course| course.at(minute, Measure::CumulatedDistance)));
        let least_unrest = series.results(Measure::Unrest).into_iter().fold(f64::NAN, f64::min);
        claims.extend([
            Claim::within(
                "9",
                settles,
                [1.5, 2.0].map(|factor| [limit / factor, limit * factor]),
                "minutes to 90% of the last count",
                &series.results(Measure::Settling),
            ),
            Claim::compare(
                "9",
                on("the cumulated distance falls"),
                Expect::Falls,
                "first and last",
                &distances,
            ),
            Claim::new(
                "9",
                on("nodes never stop moving"),
                Verdict::of(least_unrest > 0.1, least_unrest > 0.0),
                format!("least unrest of any seed: {least_unrest:.2}%"),
            ),
        ]);
        all.push(series);
    }
    let mut outcome = report(&worlds[0].account, runs.seeds, &claims, numbers(&all))?;
    let measures = [Measure::Nodes, Measure::CumulatedDistance];
    show(&mut outcome, "figure-9-time-evolution", "Figure 9: time evolution.", &all, &measures)?;
    Ok(outcome)
}
