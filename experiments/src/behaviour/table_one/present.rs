//! The results as tables, plots and words.

use std::collections::BTreeSet;

use anyhow::Result;
use onlooker_report::{Figure, Plot, Section, Table};
use onlooker_scene::Stretches;

use super::results::{Cell, MethodScore, Protocol, Reading, Results, RulesCell};
use super::rules;
use crate::Outcome;

pub fn outcome(
    results: &Results,
    rules: Option<&rules::Row>,
    animation: Vec<u8>,
) -> Result<Outcome> {
    let mut outcome = Outcome::new(results)?;
    let rows =
        Vec::from_iter(results.cells.chunk_by(|a, b| (a.protocol, &a.row) == (b.protocol, &b.row)));
    // The row of each protocol that learned from the most play.
    let largest = rows.chunk_by(|a, b| a[0].protocol == b[0].protocol);
    let largest = Vec::from_iter(largest.filter_map(|rows| rows.last().copied()));

    let shown = results.recordings.last().map_or("", |recording| &recording.name);
    outcome.picture("tracked-play.gif", &format!("Tracked play from {shown}."), animation);
    rules.iter().for_each(|row| row.introduce(&mut outcome));

    let caption = caption(results);
    let (main, mut own) = (table_one(results, true), Table::new(RULES_COLUMNS));
    for cell in results.rules.iter().filter(|cell| rows[0].iter().any(|c| c.entity == cell.entity))
    {
        let names = [cell.protocol.label(), &cell.row, &cell.entity].map(String::from);
        own.push(names.into_iter().chain(rules_figures(cell)));
    }
    let mut parts = vec![textwrap::fill(&caption, 80), table_one(results, false).to_text()];
    parts.extend((!results.rules.is_empty()).then(|| own.to_text()));
    outcome.summary = parts.join("\n\n");
    outcome.page.heading("Table I").table(&caption, &main);
    outcome.file("table-one.tex", main.to_latex(&caption));
    outcome.file("table-one.csv", tidy(&results.cells, |cell| std::slice::from_ref(&cell.best)));

    rules.iter().for_each(|row| row.present(&mut outcome));

    outcome.page.heading("What the tracker saw");
    outcome.table("recordings", "The recordings of Table I.", &recordings(results));

    outcome.page.heading("Accuracy against size");
    let plots = largest.iter().flat_map(|row| row.iter().map(size_plot));
    let caption = "Each reduction method's accuracy and the share of the pairs that it keeps.";
    outcome.figure("accuracy-against-size", caption, &Figure::new(plots).columns(rows[0].len()))?;
    let mut details = Section::new("Every method in every row");
    for row in &rows {
        let (protocol, name) = (row[0].protocol, &row[0].row);
        let caption = format!(
            "Each reduction method's accuracy and the pairs that it keeps, in percent, learning \
             from play {name}. The protocol is: {}.",
            protocol.description()
        );
        let (stem, table) = (format!("methods {} {name}", protocol.label()), methods(row));
        details.table(&caption, &table);
        outcome.table_files(&stem, &caption, &table);
    }
    outcome.page.folded(details);
    outcome.file("methods.csv", tidy(&results.cells, |cell| &cell.methods));

    outcome.page.heading("How much the protocol matters");
    let caption = "Accuracy in percent of Fink et al.'s learner with no reduction, beside the best \
                   trivial guess, from the kindest reading of their protocol to an unseen recording.";
    outcome.table("protocols", caption, &readings(&results.readings));
    Ok(outcome)
}

fn percent(share: f64) -> String {
    format!("{:.1}", share * 100.0)
}

fn with_interval(share: f64, interval: Option<[f64; 2]>) -> String {
    let ends = interval.map(|ends| ends.map(percent));
    percent(share) + &ends.map(|[low, high]| format!(" [{low}, {high}]")).unwrap_or_default()
}

fn caption(results: &Results) -> String {
    let players = BTreeSet::from_iter(results.recordings.iter().map(|play| play.player.as_str()));
    let held_out = match results.recordings.iter().find(|recording| recording.row.is_none()) {
        Some(test) => format!("past frames only, tested on an unseen recording, {}", test.name),
        None => "left out, since it needs a second recording".into(),
    };
    format!(
        "Percent of next steps predicted exactly on {} play, with 95% intervals over stretches of \
         {} frames. Folds: {} random folds of interpolated frames, which show the future. \
         Held-out: {held_out}. Rerun is the learner of Fink et al. (2007) on this play, at its best \
         on the test among no reduction and {} reduction methods. Published is their figure, on \
         their own play. Guess is the best trivial guess, such as the last move again.",
        Vec::from_iter(players).join(" and "),
        Stretches::FRAMES,
        results.folds,
        results.cells[0].methods.len() - 1
    )
}

const RULES_COLUMNS: [&str; 5] = ["test", "play", "entity", "Onlooker's rules", "guess"];

/// The rules see play through another tracker, so they have a guess of their own.
fn rules_figures(cell: &RulesCell) -> [String; 2] {
    let accuracy = cell.score.accuracy.map(|share| with_interval(share, cell.interval));
    [accuracy, cell.score.baseline.map(percent)].map(Option::unwrap_or_default)
}

fn table_one(results: &Results, with_rules: bool) -> Table {
    let rules = |cell: &Cell| {
        let key = (cell.protocol, &cell.row, &cell.entity);
        results.rules.iter().find(|own| with_rules && (own.protocol, &own.row, &own.entity) == key)
    };
    let mut header = Vec::from(["test", "play", "entity"].map(String::from));
    header.extend(
        ["rerun", "guess", "published"].map(|name| Table::grouped("Fink et al.'s learner", name)),
    );
    // Without a profile the two trackers name their kinds differently, and nothing pairs up.
    if results.cells.iter().any(|cell| rules(cell).is_some()) {
        header.extend(["accuracy", "guess"].map(|name| Table::grouped(RULES_COLUMNS[3], name)));
    }
    let mut table = Table::new(header);
    for cell in &results.cells {
        let published = cell.published.filter(|_| cell.protocol == Protocol::Paper);
        let mut row = Vec::from([cell.protocol.label(), &cell.row, &cell.entity].map(String::from));
        row.push(with_interval(cell.best.accuracy, cell.best.interval));
        row.extend([percent(cell.baseline), published.map(percent).unwrap_or_default()]);
        table.push(row.into_iter().chain(rules(cell).into_iter().flat_map(rules_figures)));
    }
    table
}

fn recordings(results: &Results) -> Table {
    let mut table = Table::new(["play", "recording", "player", "frames"]);
    for play in &results.recordings {
        let row = play.row.as_deref().unwrap_or("held out");
        table.push([row, &play.name, &play.player, &play.frames.to_string()]);
    }
    table
}

fn size_plot(cell: &Cell) -> Plot {
    let mut scores = cell.methods.clone();
    // Where labels collide the earlier one stays, so the best come first.
    scores.sort_by(|a, b| b.accuracy.total_cmp(&a.accuracy));
    let points = scores.iter().map(|score| [score.retained * 100.0, score.accuracy * 100.0]);
    let plot = Plot::new(format!("{}, {}, play {}", cell.entity, cell.protocol.label(), cell.row))
        .x("pairs kept (%)")
        .y("accuracy (%)")
        .scatter("method", points.clone())
        .notes(points.zip(scores.iter().map(|score| score.method.to_string())))
        .rule_y("trivial guess", cell.baseline * 100.0);
    match cell.published.filter(|_| cell.protocol == Protocol::Paper) {
        Some(published) => plot.rule_y("published", published * 100.0).coloured([213, 94, 0]),
        None => plot,
    }
}

fn methods(row: &[Cell]) -> Table {
    let columns = row
        .iter()
        .flat_map(|cell| ["right", "kept"].map(|name| Table::grouped(&cell.entity, name)));
    let mut table = Table::new(["method".to_owned()].into_iter().chain(columns));
    for (at, first) in row[0].methods.iter().enumerate() {
        let scores = row.iter().map(|cell| cell.methods[at]);
        let figures = scores.flat_map(|score| [score.accuracy, score.retained]).map(percent);
        table.push([first.method.to_string()].into_iter().chain(figures));
    }
    table
}

/// CSV with a line for each chosen method of each cell.
fn tidy(cells: &[Cell], chosen: fn(&Cell) -> &[MethodScore]) -> String {
    let columns = ["protocol", "row", "entity", "method", "accuracy", "retained", "baseline"];
    let mut table = Table::new(columns.into_iter().chain(["low", "high"]));
    for cell in cells {
        for score in chosen(cell) {
            let names = [cell.protocol.name(), &cell.row, &cell.entity, score.method.name()];
            let shares = [score.accuracy, score.retained, cell.baseline].into_iter();
            let shares = shares.chain(score.interval.into_iter().flatten());
            table
                .push(names.map(String::from).into_iter().chain(shares.map(|s| format!("{s:.4}"))));
        }
    }
    table.to_csv()
}

fn readings(readings: &[Reading]) -> Table {
    let rows =
        Vec::from_iter(readings.chunk_by(|a, b| (a.protocol, &a.row) == (b.protocol, &b.row)));
    let columns = rows[0]
        .iter()
        .flat_map(|reading| ["rerun", "guess"].map(|name| Table::grouped(&reading.entity, name)));
    let mut table = Table::new(["protocol", "play"].map(String::from).into_iter().chain(columns));
    for row in rows {
        let figures = row.iter().flat_map(|reading| [reading.accuracy, reading.baseline]);
        let names = [row[0].protocol.description().into(), row[0].row.clone()];
        table.push(names.into_iter().chain(figures.map(percent)));
    }
    table
}
