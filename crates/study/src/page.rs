//! A summary as tables and as a page.

use std::collections::BTreeSet;

use anyhow::Result;
use onlooker_report::{Estimate, Figure, Page, Plot, Section, Spread, Table, format_number};

use crate::Summary;
use crate::people::{MEASURES, grouped};

fn cells(estimate: Option<Estimate>) -> [String; 3] {
    let end = |at: usize| Some(estimate?.interval?[at]);
    [estimate.map(|it| it.value), end(0), end(1)]
        .map(|it| it.map(format_number).unwrap_or_default())
}

fn shown(name: &str) -> &str {
    if name.is_empty() { "(unnamed)" } else { name }
}

impl Summary {
    /// A row for each episode.
    pub fn episodes_table(&self) -> Table {
        let mut table = Table::new(Self::COLUMNS);
        // A file's text must not be able to send commands to the terminal.
        self.rows().for_each(|row| table.push(row.map(|cell| cell.replace(char::is_control, " "))));
        table
    }

    /// A row for each measure of each participant.
    pub fn participants_table(&self) -> Table {
        let [low, high] = ["low", "high"].map(|end| Table::grouped("95%", end));
        let mut table =
            Table::new(["game", "participant", "measure", "n", "of", "mean", &low, &high]);
        for person in &self.participants {
            for it in &person.measures {
                let count = it.count.to_string();
                let names = [&person.game, shown(&person.participant), it.measure, &count, it.unit];
                table.push(names.map(String::from).into_iter().chain(cells(Some(it.mean))));
            }
        }
        table
    }

    /// A row for each measure that was compared.
    pub fn comparison_table(&self) -> Option<Table> {
        let comparison = self.comparison.as_ref()?;
        let mut header = Vec::from(["game", "measure", "n of"].map(String::from));
        for side in &comparison.sides {
            header.extend(["n", "mean"].map(|name| Table::grouped(&side.join(", "), name)));
        }
        for group in ["difference", "Hedges' g"] {
            header.extend(["value", "low", "high"].map(|name| Table::grouped(group, name)));
        }
        let mut table = Table::new(header);
        for it in &comparison.differences {
            let mut row = Vec::from([&it.game, it.measure, it.unit].map(String::from));
            for (count, mean) in it.counts.into_iter().zip(it.means) {
                row.extend([count.to_string(), format_number(mean)]);
            }
            table.push(row.into_iter().chain(cells(Some(it.difference))).chain(cells(it.hedges_g)));
        }
        Some(table)
    }

    /// One HTML file: the comparison, the participants, their learning curves and every episode.
    pub fn to_page(&self) -> Result<String> {
        let mut sections = Vec::new();
        if let Some(table) = self.comparison_table() {
            let mut section = Section::new("Comparison");
            let caption = "The first side less the second, with 95% intervals. Hedges' g is that \
                           difference in standard deviations.";
            section.table(caption, &table);
            sections.push(section);
        }
        let mut people = Section::new("Participants");
        people.table(
            "Means and their 95% intervals, from pixels and inputs.",
            &self.participants_table(),
        );
        let (mut curves, groups) = (Section::new("Learning curves"), grouped(&self.sessions));
        for game in BTreeSet::from_iter(groups.keys().map(|key| key.0)) {
            let mut plots = Vec::new();
            for (measure, _, values) in MEASURES {
                let (mut plot, mut has_points) = (Plot::new(measure).x("session"), false);
                for (&(_, name), sessions) in groups.iter().filter(|group| group.0.0 == game) {
                    let means = sessions.iter().map(|it| Spread::of(values(it)).mean);
                    let points =
                        (1..).zip(means).map(|(number, mean): (u32, _)| [number.into(), mean]);
                    let points =
                        Vec::from_iter(points.filter(|point: &[f64; 2]| point[1].is_finite()));
                    has_points |= !points.is_empty();
                    plot = plot.line(shown(name), points.clone()).scatter(shown(name), points);
                }
                plots.extend(has_points.then_some(plot));
            }
            let caption = format!("The mean of each session of {}.", shown(game));
            curves.figure(caption, &Figure::new(plots).columns(2))?;
        }
        let mut episodes = Section::new("Episodes");
        episodes.table("", &self.episodes_table());
        for session in &self.sessions {
            for warning in &session.warnings {
                episodes.text(format!("{}: {warning}.", session.file));
            }
        }
        sections.extend([people, curves, episodes]);
        Ok(Page::new("Study", sections).to_html())
    }
}
