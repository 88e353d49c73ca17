//! The model file: one TOML document, with the schema and labelled tables first.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use onlooker_bayes::{Baseline, Family, Model, Part};
use onlooker_files::table::{MAX_BYTES, read_text};
use onlooker_files::versioned::Format;
use serde::{Deserialize, Serialize};
use toml::Value;
use toml_writer::{ToTomlValue, TomlStringBuilder};

use super::{Calibration, Imitator, Schema, Senses, World};

const FORMAT: Format = Format {
    name: "onlooker-imitation",
    version: 5,
    what: "a model that `onlooker imitate learn` wrote, first",
};
const LEGEND: &str = "\
# A model of a player. Its tables may be edited.
# A row's key is a decision, then after | the value of the sensor that the table is named for.
# Its numbers weigh the table's columns, in any proportions. Focus tables hold one weight a row.
# Ranges include their lower edge. To rename a decision, replace its name throughout.

";

#[derive(Serialize)]
struct Front<'a> {
    format: &'a str,
    version: u64,
    model: Family,
    decisions: &'a [String],
    schema: &'a Schema,
}

#[derive(Serialize)]
struct Back<'a> {
    calibration: Option<&'a Calibration>,
    baseline: Counts,
    world: &'a World,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(rename = "format")]
    _format: String,
    version: u64,
    model: Family,
    decisions: Vec<String>,
    schema: Schema,
    tables: BTreeMap<String, Rows>,
    calibration: Option<Calibration>,
    baseline: Counts,
    #[serde(default)]
    world: World,
}

type Rows = BTreeMap<String, Value>;

/// The motors' values at one step and at the next, and how often that was so.
#[derive(Serialize, Deserialize)]
struct Counts {
    counts: Vec<(Vec<u16>, Vec<u16>, u64)>,
}

/// The names of a table and of its parts.
pub(super) struct Labels {
    pub title: String,
    /// A key for each value and decision, with those two.
    rows: Vec<(String, [usize; 2])>,
    pub columns: Vec<String>,
}

impl Imitator {
    /// A sensor's short name, such as `low 2`.
    pub(super) fn sensor_name(&self, sensor: usize) -> String {
        match sensor.checked_sub(self.senses.schema.high.len()) {
            None => format!("high {}", sensor + 1),
            Some(low) => format!("low {}", low + 1),
        }
    }

    /// None for the table of a kind of action that has no motor.
    pub(super) fn labels(&self, part: Part) -> Option<Labels> {
        let schema = &self.senses.schema;
        let reads =
            |sensor: usize| schema.sensors().nth(sensor).map_or(&[][..], |it| &it.reads[..]);
        let motors: Vec<_> = schema.actions.motors().collect();
        let decisions = self.decisions.clone();
        let (title, by, columns) = match part {
            Part::Start => ("first decision".to_owned(), None, decisions),
            Part::Transition => ("next decision".to_owned(), None, decisions),
            Part::Decision(sensor) => ("next decision".to_owned(), Some(sensor), decisions),
            Part::Focus(sensor) => ("focus".to_owned(), Some(sensor), vec!["weight".to_owned()]),
            Part::Sensor(sensor) => (self.sensor_name(sensor), None, schema.labels(reads(sensor))),
            Part::Action(sensor, kind) => {
                let names: Vec<String> =
                    motors.iter().filter(|m| m.0 == kind).map(|m| m.1.clone()).collect();
                names.first()?;
                (format!("{kind:?}").to_lowercase(), Some(sensor), schema.labels(&names))
            }
            Part::Motor { sensor, motor } => {
                let name = motors[motor].1;
                (format!("motor {name}"), Some(sensor), schema.labels(std::slice::from_ref(name)))
            }
        };
        let is_by_decision = match part {
            Part::Focus(sensor) => sensor >= schema.high.len(),
            part => part != Part::Start,
        };
        let values = by.map(|sensor| schema.labels(reads(sensor)));
        let [value_count, decision_count, _] = self.model.table(part).size();
        let row = |at: usize| {
            let (decision, value) = (at / value_count, at % value_count);
            let key = match (is_by_decision.then(|| &self.decisions[decision]), &values) {
                (Some(decision), Some(values)) => format!("{decision} | {}", values[value]),
                (Some(decision), None) => decision.clone(),
                (None, Some(values)) => values[value].clone(),
                (None, None) => "always".to_owned(),
            };
            (key, [value, decision])
        };
        let title =
            by.map_or(title.clone(), |sensor| format!("{title} by {}", self.sensor_name(sensor)));
        Some(Labels { title, rows: (0..value_count * decision_count).map(row).collect(), columns })
    }

    /// The text of its file. Numbers keep four digits.
    pub fn to_text(&self) -> Result<String> {
        let (model, schema) = (self.model.family(), &self.senses.schema);
        let front = Front {
            format: FORMAT.name,
            version: FORMAT.version,
            model,
            decisions: &self.decisions,
            schema,
        };
        let mut text = LEGEND.to_owned() + &toml::to_string(&front)?;
        for part in self.model.parts() {
            let Some(Labels { title, rows, columns }) = self.labels(part) else { continue };
            let columns: Vec<String> = columns.iter().map(|column| quote(column)).collect();
            writeln!(text, "\n[tables.{}]\ncolumns = [{}]", quote(&title), columns.join(", "))?;
            for (key, [value, decision]) in rows {
                let numbers: Vec<String> =
                    self.model.table(part).row(value, decision).iter().map(short).collect();
                writeln!(text, "{} = [{}]", quote(&key), numbers.join(", "))?;
            }
        }
        let counts = self.baseline.counts.iter().flat_map(|(before, row)| {
            row.iter().map(|(action, &count)| (before.clone(), action.clone(), count as u64))
        });
        let back = Back {
            calibration: self.calibration.as_ref(),
            baseline: Counts { counts: counts.collect() },
            world: &self.senses.world,
        };
        write!(
            text,
            "\n# Of the rest, only a calibration's power, heed and caution are for editing: higher ones play more surely, or more safely.\n{}",
            toml::to_string(&back)?
        )?;
        ensure!(
            text.len() as u64 <= MAX_BYTES,
            "the model would be over the limit of {} MiB; use fewer decisions or sensor values",
            MAX_BYTES >> 20
        );
        Ok(text)
    }

    /// Reads a model file, with any changes that a person has made to it.
    pub fn open(path: &Path) -> Result<Self> {
        let text = read_text(path).context("cannot read the model")?;
        Self::from_text(&text).with_context(|| format!("cannot use the model {}", path.display()))
    }

    pub fn from_text(text: &str) -> Result<Self> {
        let mut document: Document = FORMAT.parse_toml(text)?;
        if document.version == 1 {
            document.world.frame_rate = Some(onlooker_play::sources::source::ATARI_FRAME_RATE);
        }
        document.world.load_rules()?;
        let Document { model, decisions, schema, mut tables, calibration, baseline, world, .. } =
            document;
        schema.check()?;
        ensure!(
            decisions.iter().collect::<BTreeSet<_>>().len() == decisions.len(),
            "two decisions have one name; rename one"
        );
        let names = schema
            .quantities
            .iter()
            .flat_map(|(name, it)| it.values.iter().flatten().chain([name]));
        ensure!(
            names.chain(&decisions).all(|name| name.len() <= 1000),
            "a name is over 1,000 bytes; shorten it"
        );
        let model = Model::uniform(model, schema.shape()?, decisions.len())?;
        if let Some(calibration) = &calibration {
            calibration.check(crate::policy::actions(model.shape())?.len())?;
        }
        let mut read = Self {
            calibration,
            senses: Senses { schema, world, fitting: Default::default() },
            model,
            decisions,
            baseline: Baseline::default(),
        };
        for part in read.model.parts() {
            let Some(labels) = read.labels(part) else { continue };
            let title = &labels.title;
            let rows = tables
                .remove(title)
                .with_context(|| format!("it has no table `{title}`; put that back"))?;
            read.fill(part, &labels, rows).with_context(|| format!("in the table `{title}`"))?;
        }
        if let Some(title) = tables.keys().next() {
            bail!("its schema has no use for the table `{title}`; remove that");
        }
        for (before, action, count) in baseline.counts {
            read.baseline.counts.entry(before).or_default().insert(action, count as f64);
        }
        Ok(read)
    }

    fn fill(&mut self, part: Part, labels: &Labels, mut rows: Rows) -> Result<()> {
        ensure!(
            rows.remove("columns") == Some(labels.columns.clone().into()),
            "its `columns` must be, in order: {}",
            labels.columns.join("; ")
        );
        for (key, [value, decision]) in &labels.rows {
            let row = rows
                .remove(key)
                .with_context(|| format!("there is no row `{key}`; put it back"))?;
            let number =
                |value: &Value| value.as_float().or(value.as_integer().map(|whole| whole as f64));
            let cells = row.as_array().map_or(std::slice::from_ref(&row), Vec::as_slice);
            let numbers: Option<Vec<f64>> = cells.iter().map(number).collect();
            let numbers =
                numbers.with_context(|| format!("the row `{key}` must be a list of numbers"))?;
            self.model
                .set_row(part, *value, *decision, &numbers)
                .with_context(|| format!("in the row `{key}`"))?;
        }
        match rows.keys().next() {
            Some(key) => bail!("`{key}` names no decision and value; remove that row"),
            None => Ok(()),
        }
    }
}

/// A TOML string that can be a key too.
fn quote(text: &str) -> String {
    TomlStringBuilder::new(text).as_basic().to_toml_value()
}

fn short(number: &f64) -> String {
    match format!("{number:.3e}").parse::<f64>() {
        Ok(rounded) if rounded >= 1e-3 || rounded == 0.0 => rounded.to_string(),
        _ => format!("{number:.2e}"),
    }
}
