//! Trials as results, tables and curves.

use anyhow::Result;
use onlooker_report::{Figure, Plot, Section, Spread, Table};
use serde::Serialize;
use serde_json::json;

use super::datasets::Dataset;
use super::settings::{Settings, Variant};
use super::trial::{Trial, moments};
use crate::Outcome;

/// How one variant did on one dataset's held-out play, over the seeds.
#[derive(Serialize)]
struct Row<'a> {
    data: &'a str,
    variant: &'a str,
    training_steps: usize,
    log_loss: Spread,
    baseline_log_loss: Spread,
    percent_below_baseline: Spread,
    #[serde(skip_serializing_if = "Option::is_none")]
    over_truth: Option<Spread>,
    sensors: &'a [String],
    #[serde(skip)]
    trials: &'a [Trial],
}

impl<'a> Row<'a> {
    fn of(dataset: &'a Dataset, variant: &'a Variant, trials: &'a [Trial]) -> Self {
        let spread = |value: fn(&Trial) -> f64| Spread::of(trials.iter().map(value));
        let excesses: Option<Vec<f64>> =
            trials.iter().map(|it| Some(it.loss() - it.truth?)).collect();
        Self {
            data: &dataset.name,
            variant: &variant.name,
            training_steps: trials[0].steps,
            log_loss: spread(Trial::loss),
            baseline_log_loss: spread(|it| it.baseline),
            percent_below_baseline: spread(|it| 100.0 * (1.0 - it.loss() / it.baseline)),
            over_truth: excesses.map(Spread::of),
            sensors: &trials[0].sensors,
            trials,
        }
    }
}

/// `trials` go by dataset, then variant, then seed.
pub fn outcome(settings: &Settings, datasets: &[Dataset], trials: &[Trial]) -> Result<Outcome> {
    let pairs =
        datasets.iter().flat_map(|dataset| settings.variants.iter().map(move |it| (dataset, it)));
    let rows = pairs.zip(trials.chunks(settings.seeds));
    let rows: Vec<Row> =
        rows.map(|((dataset, variant), it)| Row::of(dataset, variant, it)).collect();
    let mut outcome = Outcome::new(&json!({"seeds": settings.seeds, "rows": rows}))?;

    let header = ["data", "variant", "steps", "log loss", "baseline", "below baseline (%)"];
    let mut table =
        Table::new(header.into_iter().chain(rows[0].over_truth.map(|_| "over the truth")));
    for row in &rows {
        let spreads = [row.log_loss, row.baseline_log_loss, row.percent_below_baseline];
        let spreads = spreads.into_iter().chain(row.over_truth).map(|it| it.to_string());
        let labels = [row.data, row.variant, &row.training_steps.to_string()].map(str::to_owned);
        table.push(labels.into_iter().chain(spreads));
    }
    let caption = format!(
        "Nats a step on held-out play, as the mean and deviation of {} seeds. The baseline knows \
         only the previous action. Unless its name says otherwise, a model has {} decisions.",
        settings.seeds, settings.decisions
    );
    outcome.table("losses", &caption, &table).summary = table.to_text();

    let mut points = Table::new(["data", "variant", "play", "iteration", "mean", "deviation"]);
    for (dataset, rows) in datasets.iter().zip(rows.chunks(settings.variants.len())) {
        outcome.page.heading(&dataset.name).text(&dataset.account);
        let figure = curves(rows, &moments(settings.iterations), &mut points);
        let caption = "Time evolution. An iteration of Le Hy's model is a pass over the play.";
        outcome.figure(&outcome.unused(&format!("loss on {}", dataset.name)), caption, &figure)?;
        let mut kinds: Vec<&Row> = rows.iter().filter(|row| !row.sensors.is_empty()).collect();
        kinds.dedup_by_key(|row| row.sensors);
        for row in kinds {
            let mut sensors = Section::new(format!("The sensors of \"{}\"", row.variant));
            sensors.text("They were chosen on the whole of the training play.");
            sensors.code(row.sensors.join("\n"));
            outcome.page.folded(sensors);
        }
    }
    outcome.file("curves.csv", points.to_csv());
    Ok(outcome)
}

/// The losses over time, which are added to `points` too.
fn curves(rows: &[Row], moments: &[usize], points: &mut Table) -> Figure {
    let mut plots = Vec::new();
    for (part, play) in ["training", "held-out"].into_iter().enumerate() {
        // Each seed plants another model, so only the gap to it can be compared.
        let floor = |trial: &Trial| trial.truth.filter(|_| part == 1);
        let is_gap = floor(&rows[0].trials[0]).is_some();
        let unit = if is_gap { "nats a step over the truth" } else { "nats a step" };
        let mut plot = Plot::new(format!("Loss on {play} play")).x("iteration").y(unit).log_x();
        for row in rows {
            let mut curve = Vec::new();
            for (at, &iteration) in moments.iter().enumerate() {
                let loss = |it: &Trial| it.course[at][part] - floor(it).unwrap_or(0.0);
                let spread = Spread::of(row.trials.iter().map(loss));
                let numbers =
                    [iteration as f64, spread.mean, spread.deviation].map(|it| it.to_string());
                points.push(
                    [row.data, row.variant, play].map(str::to_owned).into_iter().chain(numbers),
                );
                curve.push((iteration as f64, spread));
            }
            plot = plot.band(row.variant, curve);
        }
        let baseline = rows.iter().map(|row| row.baseline_log_loss.mean).fold(f64::NAN, f64::min);
        plots.push(if part == 1 && !is_gap { plot.rule_y("baseline", baseline) } else { plot });
    }
    Figure::new(plots)
}
