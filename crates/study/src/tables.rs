//! A summary as tables.

use std::collections::BTreeSet;

use onlooker_report::{Estimate, Table, format_number, format_p};

use crate::comparison::{Comparison, Factor};
use crate::labels::shown;
use crate::summary::Summary;

/// The longest name that heads a column.
const LONGEST_HEADING: usize = 8;

/// One table, in the forms that people and programs read.
pub struct Sheet {
    pub name: &'static str,
    pub caption: String,
    /// To read, and to print in a paper.
    pub shown: Table,
    /// With every column, and one number to a cell.
    pub data: Table,
}

fn known(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn cells(estimate: Option<Estimate>) -> [String; 3] {
    let end = |at: usize| Some(estimate?.interval?[at]);
    [estimate.map(|own| own.value), end(0), end(1)].map(|number| known(number.map(format_number)))
}

/// A sheet that shows only the columns that hold anything.
fn sheet(name: &'static str, caption: &str, header: &[&str], rows: Vec<Vec<String>>) -> Sheet {
    let filled = (0..header.len())
        .filter(|at| rows.is_empty() || rows.iter().any(|row| !row[*at].is_empty()));
    let filled = Vec::from_iter(filled);
    let (mut shown, mut data) =
        (Table::new(filled.iter().map(|at| header[*at])), Table::new(header));
    for row in &rows {
        shown.push(filled.iter().map(|at| &row[*at]));
        // A file's text must not be able to send commands to the terminal.
        data.push(row.iter().map(|cell| cell.replace(char::is_control, " ")));
    }
    Sheet { name, caption: caption.into(), shown, data }
}

impl Summary {
    /// The episodes, the lives, the participants, and the comparison if there is one.
    pub fn sheets(&self) -> Vec<Sheet> {
        let always = [self.episodes(), self.lives(), self.people()];
        always.into_iter().chain(self.comparison.as_ref().map(Comparison::sheet)).collect()
    }

    fn episodes(&self) -> Sheet {
        let header = [
            "file",
            "participant",
            "episode",
            "start",
            "end",
            "seconds",
            "score",
            "lives_lost",
            "reaction_frames",
            "finished",
            "game",
            "condition",
        ];
        let mut rows = Vec::new();
        for session in &self.sessions {
            for (number, episode) in (1u32..).zip(&session.episodes) {
                let seconds =
                    session.frame_rate.map(|rate| (episode.end - episode.start) as f64 / rate);
                rows.push(vec![
                    session.file.clone(),
                    session.participant.clone(),
                    number.to_string(),
                    episode.start.to_string(),
                    episode.end.to_string(),
                    known(seconds.map(|seconds| format!("{seconds:.1}"))),
                    known(episode.score),
                    known(episode.lives_lost),
                    known(session.reaction_frames),
                    episode.finished.to_string(),
                    session.game.clone(),
                    session.condition.clone(),
                ]);
            }
        }
        sheet(
            "episodes",
            "Each game. One that is not finished is left out of every mean.",
            &header,
            rows,
        )
    }

    fn lives(&self) -> Sheet {
        let header = [
            "file",
            "participant",
            "episode",
            "life",
            "start",
            "end",
            "seconds",
            "finished",
            "game",
            "condition",
        ];
        let mut rows = Vec::new();
        for session in &self.sessions {
            for (number, episode) in (1u32..).zip(&session.episodes) {
                let lives = session
                    .lives
                    .iter()
                    .filter(|life| (episode.start..episode.end).contains(&life.start));
                rows.extend((1u32..).zip(lives).map(|(count, life)| {
                    vec![
                        session.file.clone(),
                        session.participant.clone(),
                        number.to_string(),
                        count.to_string(),
                        life.start.to_string(),
                        life.end.to_string(),
                        known(life.seconds.map(|seconds| format!("{seconds:.2}"))),
                        episode.finished.to_string(),
                        session.game.clone(),
                        session.condition.clone(),
                    ]
                }));
            }
        }
        sheet("lives", "Each life that was lost, with its seconds of live play.", &header, rows)
    }

    fn people(&self) -> Sheet {
        let [low, high] = ["low", "high"].map(|end| Table::grouped("95%", end));
        let header =
            ["game", "participant", "measure", "n", "of", "mean", &low, &high, "condition"];
        let mut rows = Vec::new();
        for person in &self.participants {
            let mut add = |counted: [&str; 3], mean| {
                let names = [&person.game, shown(&person.participant)].into_iter().chain(counted);
                rows.push(
                    names
                        .map(String::from)
                        .chain(cells(mean))
                        .chain([person.condition.clone()])
                        .collect(),
                );
            };
            if person.measures.is_empty() {
                add(["score", "0", "games"], None);
            }
            for own in &person.measures {
                add([own.measure.into(), &own.count.to_string(), own.unit.into()], Some(own.mean));
            }
        }
        let caption = "Each participant's means, with Student's 95% intervals over their sessions, or over the finished games of a lone session.";
        sheet("participants", caption, &header, rows)
    }
}

impl Comparison {
    fn sheet(&self) -> Sheet {
        let names = self.sides.each_ref().map(|side| side.join(", "));
        let mut header = Vec::from(["game", "measure", "n of"].map(String::from));
        header.extend(
            names.iter().flat_map(|side| ["n", "mean"].map(|name| Table::grouped(side, name))),
        );
        for group in ["difference", "Hedges' g"] {
            header.extend(["value", "low", "high"].map(|name| Table::grouped(group, name)));
        }
        let mut data =
            Table::new(header.into_iter().chain(["p", "p uncorrected"].map(String::from)));

        let is_short = names.iter().all(|name| name.chars().count() <= LONGEST_HEADING);
        let heads = if is_short { names.clone() } else { ["A", "B"].map(String::from) };
        let games = BTreeSet::from_iter(self.differences.iter().map(|own| shown(&own.game)));
        let mut table =
            Table::new(["measure", "n", &heads[0], &heads[1], "difference", "Hedges' g", "p"]);
        for own in &self.differences {
            let [measure, unit]: [&str; 2] = [own.measure.into(), own.unit.into()];
            let mut row = Vec::from([&own.game, measure, unit].map(String::from));
            row.extend(
                (0..2).flat_map(|at| [own.counts[at].to_string(), format_number(own.means[at])]),
            );
            let p_values = [own.p, own.p_uncorrected].map(|p| known(p.map(format_number)));
            data.push(
                row.into_iter()
                    .chain(cells(Some(own.difference)))
                    .chain(cells(own.hedges_g))
                    .chain(p_values),
            );
            let ([m, n], unit) = (own.counts, unit.replace("participants", "people"));
            table.push([
                if games.len() > 1 {
                    format!("{}: {measure}", shown(&own.game))
                } else {
                    measure.into()
                },
                if own.paired { format!("{m} {unit}, paired") } else { format!("{m}+{n} {unit}") },
                format_number(own.means[0]),
                format_number(own.means[1]),
                own.difference.to_string(),
                known(own.hedges_g),
                format_p(own.p.unwrap_or(f64::NAN)),
            ]);
        }
        let [first, second] = [0, 1].map(|at| {
            if is_short { names[at].clone() } else { format!("{} ({})", heads[at], names[at]) }
        });
        let mut caption = vec![format!(
            "{}{first} less {second}, in {}. The intervals hold together at 95%, and p is two-sided with Holm's correction.",
            if self.by == Factor::Condition { "Condition " } else { "" },
            Vec::from_iter(games).join(" and ")
        )];
        let any = |paired| self.differences.iter().any(|own| own.paired == paired);
        caption.extend(any(true).then(|| "Paired rows have the paired t-test.".into()));
        caption.extend(
            any(false).then(|| {
                "Unpaired sides must pass both Welch's test and a permutation test.".into()
            }),
        );
        caption.extend(self.notes.iter().cloned());
        Sheet {
            name: "comparison",
            caption: caption.join(" ").replace(char::is_control, " "),
            shown: table,
            data,
        }
    }
}
