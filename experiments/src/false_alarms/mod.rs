//! How often each test and interval raises a false alarm, on simulated players.

mod nulls;

use anyhow::{Result, ensure};
use nulls::{NULLS, Null};
use onlooker_report::Table;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Context, Experiment, Outcome};

pub const EXPERIMENTS: &[Experiment] = &[Experiment {
    name: "false-alarms",
    title: "How often the tests and intervals mislead",
    reads: &[],
    settings: include_str!("settings.toml"),
    run,
}];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    runs: u32,
    quick_runs: u32,
}

/// Shares of the runs.
#[derive(Serialize)]
struct Row {
    null: &'static str,
    test: &'static str,
    runs: u32,
    false_alarms: f64,
    planted: &'static str,
    found: f64,
}

fn run(context: &Context) -> Result<Outcome> {
    let settings: Settings = context.settings()?;
    let runs = if context.quick { settings.quick_runs } else { settings.runs };
    ensure!((100..=1_000_000).contains(&runs), "the runs must be from 100 to a million");
    let mut rows = Vec::new();
    for (at, &Null { name, planted, tests, cost, simulate }) in (0..).zip(NULLS) {
        context.progress("simulating", at, NULLS.len() as u64);
        let runs = runs / cost;
        // Power needs less precision than a level does.
        let [null, found] = [(false, runs), (true, runs.div_ceil(5))].map(|(is_planted, runs)| {
            let run = |number: u32| {
                let mut random = ChaCha8Rng::seed_from_u64(context.seed);
                random.set_stream(at << 32 | u64::from(number));
                simulate(&mut random, is_planted)
            };
            let alarms: Vec<Vec<bool>> = (0..runs).into_par_iter().map(run).collect();
            let share = |test: usize| {
                alarms.iter().filter(|run| run[test]).count() as f64 / f64::from(runs)
            };
            Vec::from_iter((0..tests.len()).map(share))
        });
        let row = |(at, test): (usize, &&'static str)| Row {
            null: name,
            test,
            runs,
            false_alarms: null[at],
            planted,
            found: found[at],
        };
        rows.extend(tests.iter().enumerate().map(row));
    }
    let mut table =
        Table::new(["with no true difference", "test", "runs", "alarms", "planted", "found"]);
    for row in &rows {
        let [alarms, found] =
            [row.false_alarms, row.found].map(|share| format!("{:.1}", 100.0 * share));
        table.push([row.null, row.test, &row.runs.to_string(), &alarms, row.planted, &found]);
    }
    let caption = "Percent of simulated studies in which each test at 5% raises a false alarm, and in which it finds a planted difference.";
    let mut outcome = Outcome::new(&serde_json::json!({"rows": rows}))?;
    outcome.table("false-alarms", caption, &table).summary =
        format!("{caption}\n\n{}", table.to_text());
    Ok(outcome)
}
