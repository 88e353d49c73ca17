//! Figure 24: GNG against SGNG on a map.

use anyhow::Result;
use onlooker_gas::Params;
use serde::Deserialize;

use super::claims::{Claim, Expect, report};
use super::course::{Measure, Runs, Series, Syllabus, numbers, show};
use super::world::{RATE, Teacher, World};
use crate::{Context, Outcome};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    runs: Runs,
    early_minutes: f64,
    gng_interval: u64,
}

pub fn run(context: &Context) -> Result<Outcome> {
    use Measure::{Nodes, Sensitivity, Specificity};

    let Settings { runs, early_minutes, gng_interval } = context.settings()?;
    let (runs, world) = (runs.checked(context)?, World::main(context)?);
    let pairs = runs.each_seed(context, "both learners", |seed| {
        let syllabus = Syllabus {
            reference: &world.reference,
            minutes: runs.minutes,
            rate: RATE,
            counts: &[],
        };
        let sgng = syllabus.teach(world.params, world.positions(Teacher::of(seed)))?;
        let syllabus = Syllabus { counts: &[sgng.gas.positions().len()], ..syllabus };
        Ok((syllabus.teach(Params::gng(gng_interval), world.positions(Teacher::of(seed)))?, sgng))
    })?;
    let gng_at_equal_count = pairs
        .iter()
        .map(|(gng, sgng)| gng.at_count(sgng.gas.positions().len(), Sensitivity))
        .collect();
    let (gng, sgng) = pairs.into_iter().unzip();
    let all = [("SGNG", sgng), ("GNG", gng)]
        .map(|(name, courses)| Series { name: name.to_owned(), courses });
    let [sgng, gng] = &all;

    let early =
        |measure| [sgng, gng].map(|series| series.each(|course| course.at(early_minutes, measure)));
    let last = |measure| [sgng, gng].map(|series| series.results(measure));
    let second_half = |series: &Series| {
        [0.5, 1.0].map(|share| series.each(|course| course.at(share * runs.minutes, Nodes)))
    };
    let soon = format!("SGNG, GNG at {early_minutes} minutes");
    let claim = |text, expect, what: &str, values: [Vec<f64>; 2]| {
        Claim::compare("24", text, expect, what, &values)
    };
    let claims = [
        claim(
            "GNG's count grows steadily",
            Expect::Rises,
            "nodes halfway and at the end",
            second_half(gng),
        ),
        claim(
            "SGNG's count is stable",
            Expect::Same,
            "nodes halfway and at the end",
            second_half(sgng),
        ),
        claim("SGNG is sensitive sooner", Expect::Falls, &soon, early(Sensitivity)),
        claim(
            "SGNG is more sensitive at an equal count",
            Expect::Falls,
            "SGNG, GNG",
            [sgng.results(Sensitivity), gng_at_equal_count],
        ),
        claim(
            "GNG's sensitivity overtakes it in the end",
            Expect::Rises,
            "SGNG, GNG",
            last(Sensitivity),
        ),
        claim("SGNG is specific sooner", Expect::Falls, &soon, early(Specificity)),
        claim("Their specificities end the same", Expect::Same, "SGNG, GNG", last(Specificity)),
    ];
    let mut outcome = report(&world.account, runs.seeds, &claims, numbers(&all))?;
    let caption =
        format!("Figure 24, on the {}. GNG adds a node every {gng_interval} inputs.", world.name);
    show(&mut outcome, "figure-24-gng-against-sgng", &caption, &all, &Measure::USUAL)?;
    Ok(outcome)
}
