//! Prints a self-contained page with a table, and a curve over five runs.
//!
//! `cargo run -p onlooker-report --example page > page.html`

use onlooker_report::{Error, Figure, Page, Plot, Section, Spread, Table};

fn main() -> Result<(), Error> {
    let over_runs = |step: f64| Spread::of((1..=5).map(|run| f64::from(run) / (step + 4.0)));
    let curve = (0..40).map(f64::from).map(|step| (step, over_runs(step)));
    let plot = Plot::new("A made-up loss").x("step").y("loss").band("five runs", curve);

    let mut table = Table::new(["step", "loss"]);
    for step in [0.0, 39.0] {
        table.push([step.to_string(), over_runs(step).to_string()]);
    }
    let mut section = Section::new("Results");
    section.table("Mean and deviation.", &table).figure("It falls.", &Figure::from(plot))?;
    print!("{}", Page::new("An example", vec![section]).to_html());
    Ok(())
}
