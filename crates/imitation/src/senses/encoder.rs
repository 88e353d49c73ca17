//! Readings to the discrete steps of a model. Training, scoring and live play all come through here.

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow, bail, ensure};
use onlooker_bayes::{Data, MAX_VALUES, Motor, Shape};

use super::formula::Formula;
use super::readings::{Cell, Memory, Readings};
use super::schema::{Quantity, Schema, Sensor};

impl Schema {
    /// A quantity of a schema that has been completed.
    pub(crate) fn quantity(&self, name: &str) -> Result<&Quantity> {
        let found = self.quantities.get(name).filter(|quantity| quantity.listed() > 0);
        found.ok_or_else(|| anyhow!("`{name}` needs `edges` or `values` under `quantities`"))
    }

    fn count(&self, names: &[String]) -> Result<usize> {
        let count = names.iter().try_fold(1usize, |count, name| {
            self.quantity(name).map(|quantity| count.saturating_mul(quantity.count()))
        })?;
        ensure!(
            count <= MAX_VALUES,
            "{} have {count} combinations, over the limit of {MAX_VALUES}; give them fewer values",
            names.join(", ")
        );
        Ok(count)
    }

    pub(crate) fn shape(&self) -> Result<Shape> {
        let factors = |sensor: &Sensor| {
            self.count(&sensor.reads)?;
            sensor.reads.iter().map(|name| Ok(self.quantity(name)?.count())).collect()
        };
        let counts = |sensors: &[Sensor]| sensors.iter().map(factors).collect::<Result<_>>();
        let motor =
            |(kind, name): (_, &String)| Ok(Motor { kind, values: self.quantity(name)?.count() });
        let motors = self.actions.motors().map(motor).collect::<Result<_>>()?;
        Ok(Shape::combining(counts(&self.high)?, counts(&self.low)?, motors)?)
    }

    /// The name of each combination of some quantities' values. The last varies fastest.
    pub(crate) fn labels(&self, names: &[String]) -> Vec<String> {
        let extend = |combinations: Vec<String>, name: &String| {
            let labels = self.quantities.get(name).map(Quantity::labels).unwrap_or_default();
            let longer = combinations.iter().flat_map(|start| {
                let comma = if start.is_empty() { "" } else { ", " };
                labels.iter().map(move |label| format!("{start}{comma}{name} {label}"))
            });
            longer.collect()
        };
        if names.is_empty() {
            vec!["always".into()]
        } else {
            names.iter().fold(vec![String::new()], extend)
        }
    }

    /// The focus weight of each value of each sensor.
    pub(crate) fn weights(&self) -> Result<Vec<Vec<f64>>> {
        let of = |sensor: &Sensor| match (&sensor.focus[..], self.count(&sensor.reads)?) {
            ([], count) => Ok(vec![1.0; count]),
            (&[weight], count) => Ok(vec![weight; count]),
            (weights, count) if weights.len() == count => Ok(weights.to_vec()),
            (weights, count) => bail!(
                "the sensor that reads {} has {count} values but {} `focus` weights; give one, or \
                 one for each of: {}",
                sensor.reads.join(", "),
                weights.len(),
                self.labels(&sensor.reads)[..count.min(20)].join("; ")
            ),
        };
        self.sensors().map(of).collect()
    }
}

/// Which of a quantity's values a cell is.
#[derive(Debug, Clone)]
pub struct Scale {
    edges: Option<Vec<f32>>,
    /// Each listed value as a number, or as a word of the readings, in order of the cells.
    cells: Vec<(Cell, u16)>,
    other: Option<u16>,
    pub count: u16,
}

impl Scale {
    pub fn new(quantity: &Quantity, words: &[String]) -> Self {
        let cell = |(at, value): (usize, &String)| {
            let lower = value.to_lowercase();
            let word = words.iter().position(|word| *word == lower).map(Cell::of_word);
            Some((word.or(value.parse().ok().map(Cell::of))?, at as u16))
        };
        let mut cells: Vec<_> =
            quantity.values.iter().flatten().enumerate().filter_map(cell).collect();
        cells.sort();
        Self {
            edges: quantity.edges.as_ref().map(|edges| edges.iter().map(|&e| e as f32).collect()),
            cells,
            other: quantity.has_other().then_some(quantity.listed() as u16),
            count: quantity.count() as u16,
        }
    }

    fn find(&self, cell: Cell) -> Option<u16> {
        let listed = match &self.edges {
            Some(edges) => cell.number().map(|x| edges.partition_point(|&edge| edge <= x) as u16),
            None => self.cells.binary_search_by_key(&cell, |c| c.0).ok().map(|at| self.cells[at].1),
        };
        listed.or(self.other)
    }

    /// What fits no value, where there is no other one, counts as the middle value.
    pub fn sense(&self, cell: Cell) -> u16 {
        self.find(cell).unwrap_or(self.count / 2)
    }
}

#[derive(Debug, Clone)]
struct Gauge {
    name: String,
    formula: Formula,
    scale: Scale,
}

/// A complete schema, bound to the columns of some readings.
#[derive(Debug, Clone)]
pub struct Encoder {
    shape: Shape,
    sensors: Vec<Vec<Gauge>>,
    motors: Vec<Gauge>,
}

/// The formula of a quantity, which must make sense of the columns that it reads.
pub fn formula(schema: &Schema, name: &str, readings: &Readings) -> Result<Formula> {
    let formula =
        Formula::parse(schema.formula(name), readings).with_context(|| format!("in `{name}`"))?;
    let is_ranged = |quantity: &Quantity| quantity.edges.is_some() || quantity.bins.is_some();
    let needs_numbers = !formula.is_plain() || schema.quantities.get(name).is_some_and(is_ranged);
    let word = formula.columns().find_map(|column| readings.columns[column].first_word.as_ref());
    match word.filter(|_| needs_numbers) {
        Some(word) => bail!("{word}, but `{name}` needs numbers; correct it, or list its `values`"),
        None => Ok(formula),
    }
}

impl Encoder {
    pub fn new(schema: &Schema, readings: &Readings) -> Result<Self> {
        let shape = schema.shape()?;
        let gauge = |name: &String| {
            let scale = Scale::new(schema.quantity(name)?, &readings.words);
            Ok(Gauge { name: name.clone(), formula: formula(schema, name, readings)?, scale })
        };
        let motors: Vec<Gauge> =
            schema.actions.motors().map(|m| gauge(m.1)).collect::<Result<_>>()?;
        let sensors = schema.sensors().map(|sensor| sensor.reads.iter().map(gauge).collect());
        let sensors: Vec<Vec<Gauge>> = sensors.collect::<Result<_>>()?;
        let acted: Vec<usize> =
            motors.iter().flat_map(|motor| motor.formula.present_columns()).collect();
        for Gauge { name, formula, .. } in sensors.iter().flatten() {
            let is_leak = |at: &usize| readings.columns[*at].is_outcome || acted.contains(at);
            if let Some(column) = formula.present_columns().find(is_leak) {
                let column = &readings.columns[column].name;
                bail!(
                    "a sensor reads `{name}`, which gives away the action to be predicted; read \
                     the step before, `{column}[-1]`"
                );
            }
        }
        Ok(Self { shape, sensors, motors })
    }

    /// Each sensor's value. No outcome in `row` is read.
    pub fn sense<'a>(&'a self, row: &'a [Cell], memory: &'a Memory) -> impl Iterator<Item = u16> {
        self.sensors.iter().map(move |gauges| {
            let join = |value, Gauge { formula, scale, .. }: &Gauge| {
                value * scale.count + scale.sense(formula.read(row, memory))
            };
            gauges.iter().fold(0, join)
        })
    }

    /// Each motor's value, once `row` has its outcomes.
    pub fn motors<'a>(&'a self, row: &'a [Cell], memory: &'a Memory) -> impl Iterator<Item = u16> {
        self.motors.iter().map(|it| it.scale.sense(it.formula.read(row, memory)))
    }

    /// A sentence for each quantity that takes values which it does not list.
    pub fn unlisted(&self, readings: &Readings) -> BTreeSet<String> {
        let tell = |Gauge { name, formula, scale }: &Gauge| {
            let mut cells = formula.read_all(readings);
            cells.retain(|&cell| cell != Cell::ABSENT && scale.find(cell) == scale.other);
            let (first, steps) = (cells.first()?, cells.len());
            let word = first.word().map(|word| readings.words[word].chars().take(40).collect());
            let first: String = word.or(first.number().map(|number| number.to_string()))?;
            Some(format!(
                "in {steps} steps `{name}` has a value that the model does not know, such as \
                 {first:?}; those count as (other)"
            ))
        };
        let gauges = self.sensors.iter().flatten().chain(&self.motors);
        gauges.filter(|gauge| gauge.scale.edges.is_none()).filter_map(tell).collect()
    }

    pub fn encode(&self, readings: &Readings) -> Result<Data> {
        let mut data = Data::new(self.shape.clone());
        for rows in &readings.sequences {
            let rows = rows.chunks(readings.columns.len());
            let mut steps = Vec::with_capacity(rows.len() * self.shape.width());
            let mut memory = Memory::default();
            for row in rows {
                steps.extend(self.sense(row, &memory));
                for Gauge { name, formula, scale } in &self.motors {
                    steps.push(scale.find(formula.read(row, &memory)).with_context(|| {
                        format!(
                            "the action `{name}` is absent or none of its values at some step; \
                             mend the data, or learn with `other = true` for it in the schema"
                        )
                    })?);
                }
                memory.push(row);
            }
            data.push(steps)?;
        }
        Ok(data)
    }
}
