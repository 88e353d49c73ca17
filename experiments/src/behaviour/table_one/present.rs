//! The results as tables, plots and words.

use anyhow::Result;
use onlooker_report::{Figure, Plot, Section, Table};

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

    let (main, caption) = (table_one(&rows, &results.rules), caption(results));
    let protocols = protocols(results);
    outcome.summary = format!("{caption}\n\n{}\n\n{}", main.to_text(), protocols.join("\n"));
    outcome.page.heading("Table I").table(caption.replace('\n', " "), &main);
    outcome.file("table-one.tex", main.to_latex());
    outcome.file("table-one.csv", tidy(&results.cells, |cell| std::slice::from_ref(&cell.best)));
    for protocol in &protocols {
        outcome.page.text(protocol.replace('\n', " "));
    }
    outcome.page.text(
        "A prediction is right when visibility and the whole-pixel move both match. The baseline \
         is the best of three guesses: stays still, same move as last frame, and same move as two \
         frames ago. Picking the best method on the test data is optimistic, so every method is \
         shown below. The published figures are from other play, under a protocol that the paper \
         does not state.",
    );

    rules.iter().for_each(|row| row.present(&mut outcome));

    outcome.page.heading("What the tracker saw").table("", &recordings(results));

    outcome.page.heading("Accuracy against size");
    let plots = largest.iter().flat_map(|row| row.iter().map(size_plot));
    let caption = "Each reduction method's accuracy and the share of the pairs that it keeps.";
    outcome.figure("accuracy-against-size", caption, &Figure::new(plots).columns(rows[0].len()))?;
    let mut details = Section::new("Every method in every row");
    for row in &rows {
        let (protocol, name) = (row[0].protocol.name(), &row[0].row);
        details.table(format!("Row {name}, {protocol} protocol, in percent."), &methods(row));
    }
    outcome.page.folded(details);
    outcome.file("methods.csv", tidy(&results.cells, |cell| &cell.methods));

    outcome.page.heading("How much the protocol matters");
    let caption = "Accuracy in percent with no reduction, from the kindest reading of the paper \
                   to what a user of the model gets.";
    outcome.page.table(caption, &readings(&results.readings));
    Ok(outcome)
}

fn percent(share: f64) -> String {
    format!("{:.1}", share * 100.0)
}

fn caption(results: &Results) -> String {
    let mut players = Vec::from_iter(results.recordings.iter().map(|play| play.player.as_str()));
    players.sort_unstable();
    players.dedup();
    format!(
        "Accuracy in percent on {} play.\n\
         Ours is the best of no reduction and {} reduction methods, base is the best\n\
         trivial guess, and paper is the figure that the paper published.",
        players.join(" and "),
        results.cells[0].methods.len() - 1
    )
}

fn protocols(results: &Results) -> [String; 2] {
    let folds = results.folds;
    let held_out = results.recordings.iter().find(|recording| recording.row.is_none());
    [
        format!("paper: {folds} random folds of interpolated frames, which show the future."),
        match held_out {
            Some(test) => format!(
                "held-out: past frames only, tested on {}.\nThe rules are Onlooker's own learner.",
                test.name
            ),
            None => "held-out: left out, since it needs a second recording.".into(),
        },
    ]
}

fn table_one(rows: &[&[Cell]], rules: &[RulesCell]) -> Table {
    let columns = rows[0]
        .iter()
        .flat_map(|cell| ["ours", "base", "paper"].map(|name| Table::grouped(&cell.entity, name)));
    let mut table = Table::new(["protocol", "row"].map(String::from).into_iter().chain(columns));
    for row in rows {
        let figures = row.iter().flat_map(|cell| {
            let published = cell.published.filter(|_| cell.protocol == Protocol::Paper);
            [Some(cell.best.accuracy), Some(cell.baseline), published]
        });
        let figures = figures.map(|share| share.map(percent).unwrap_or_default());
        table.push([row[0].protocol.name().into(), row[0].row.clone()].into_iter().chain(figures));
    }
    // Without a profile the two trackers name their kinds differently, and there is no such row.
    let scores = rows[0].iter().map(|cell| rules.iter().find(|it| it.entity == cell.entity));
    if let Some(scores) = scores.collect::<Option<Vec<_>>>() {
        let figures =
            scores.iter().flat_map(|cell| [cell.score.accuracy, cell.score.baseline, None]);
        let figures = figures.map(|share| share.map(percent).unwrap_or_default());
        table.push(["held-out, rules".into(), scores[0].row.clone()].into_iter().chain(figures));
    }
    table
}

fn recordings(results: &Results) -> Table {
    let mut table = Table::new(["row", "recording", "player", "frames"]);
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
    let plot = Plot::new(format!("{}, {}, row {}", cell.entity, cell.protocol.name(), cell.row))
        .x("pairs kept (%)")
        .y("accuracy (%)")
        .scatter("method", points.clone())
        .notes(points.zip(scores.iter().map(|score| score.method.to_string())))
        .rule_y("baseline", cell.baseline * 100.0);
    match cell.published.filter(|_| cell.protocol == Protocol::Paper) {
        Some(published) => plot.rule_y("the paper's", published * 100.0).coloured([213, 94, 0]),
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
    let mut table = Table::new(columns);
    for cell in cells {
        for score in chosen(cell) {
            let names = [cell.protocol.name(), &cell.row, &cell.entity, score.method.name()];
            let shares = [score.accuracy, score.retained, cell.baseline];
            table
                .push(names.map(String::from).into_iter().chain(shares.map(|s| format!("{s:.4}"))));
        }
    }
    table.to_csv()
}

fn readings(readings: &[Reading]) -> Table {
    let rows =
        Vec::from_iter(readings.chunk_by(|a, b| (a.protocol, &a.row) == (b.protocol, &b.row)));
    let columns =
        rows[0].iter().flat_map(|it| ["ours", "base"].map(|name| Table::grouped(&it.entity, name)));
    let mut table = Table::new(["reading", "row"].map(String::from).into_iter().chain(columns));
    for row in rows {
        let figures = row.iter().flat_map(|reading| [reading.accuracy, reading.baseline]);
        let names = [row[0].protocol.description().into(), row[0].row.clone()];
        table.push(names.into_iter().chain(figures.map(percent)));
    }
    table
}
