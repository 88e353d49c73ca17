//! Fills in what a schema leaves out, from the training data.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use onlooker_bayes::MAX_VALUES;

use super::choose;
use super::encoder::{Scale, formula};
use super::readings::{Cell, Readings};
use super::schema::{Quantity, Schema};
use super::survey::{Series, Survey, quantiles};

/// Sensors are chosen on this many steps at most, so that long play takes no longer.
const SURVEYED_STEPS: usize = 50_000;
/// A sensor with more different numbers than this is cut into ranges.
pub const FEW_NUMBERS: usize = 8;
/// The same for an action, which is cut into [`ACTION_RANGES`].
const FEW_ACTION_NUMBERS: usize = 64;
const ACTION_RANGES: usize = 7;

/// Gives every quantity its values, and chooses the sensors of a level that has none.
pub fn complete(mut schema: Schema, readings: &Readings) -> Result<Schema> {
    schema.check()?;
    let excerpt = readings.excerpt(SURVEYED_STEPS);
    let names: Vec<String> = schema.actions.motors().map(|motor| motor.1.clone()).collect();
    let mut motors = Vec::new();
    for name in &names {
        let (formula, given) = (formula(&schema, name, readings)?, given(&schema, name));
        let cells = formula.read_all(readings);
        let quantity = discretise(name, given, &cells, readings, FEW_ACTION_NUMBERS, |ranges| {
            quantiles(&cells, ranges.unwrap_or(ACTION_RANGES))
        })?;
        motors.push(series(&quantity, &formula.read_all(&excerpt), readings));
        schema.quantities.insert(name.clone(), quantity);
    }
    ensure!(
        motors.iter().any(Series::varies),
        "the actions ({}) never change, so there is nothing to imitate; give play with inputs",
        names.join(", ")
    );
    let survey = Survey::new(&motors);
    let read: BTreeSet<String> = schema.sensors().flat_map(|sensor| sensor.reads.clone()).collect();
    for name in &read {
        let (formula, given) = (formula(&schema, name, readings)?, given(&schema, name));
        let cells = formula.read_all(readings);
        let quantity = discretise(name, given, &cells, readings, FEW_NUMBERS, |ranges| {
            survey.edges(&formula.read_all(&excerpt), ranges.unwrap_or(FEW_NUMBERS))
        })?;
        schema.quantities.insert(name.clone(), quantity);
    }
    if schema.high.is_empty() || schema.low.is_empty() {
        choose::sensors(&mut schema, &excerpt, &survey)?;
    }
    let used: Vec<String> = schema.sensors().flat_map(|s| s.reads.clone()).chain(names).collect();
    schema.quantities.retain(|name, _| used.contains(name));
    Ok(schema)
}

fn given(schema: &Schema, name: &str) -> Quantity {
    schema.quantities.get(name).cloned().unwrap_or_default()
}

pub fn series(quantity: &Quantity, cells: &[Cell], readings: &Readings) -> Series {
    let scale = Scale::new(quantity, &readings.words);
    Series {
        values: cells.iter().map(|&cell| scale.sense(cell)).collect(),
        count: scale.count.into(),
    }
}

/// Lists the words, or up to `few` numbers, that a quantity takes. More numbers are `cut`.
pub fn discretise(
    name: &str,
    mut quantity: Quantity,
    cells: &[Cell],
    readings: &Readings,
    few: usize,
    cut: impl FnOnce(Option<usize>) -> Vec<f64>,
) -> Result<Quantity> {
    if quantity.edges.is_none() && quantity.values.is_none() {
        let mut seen = BTreeSet::new();
        for &cell in cells.iter().filter(|&&cell| cell != Cell::ABSENT) {
            if cell.word().is_some() || seen.len() <= few {
                seen.insert(cell);
            }
        }
        let words: Vec<usize> = seen.iter().filter_map(|cell| cell.word()).collect();
        let mut numbers: Vec<f32> = seen.iter().filter_map(|cell| cell.number()).collect();
        numbers.sort_by(f32::total_cmp);
        if !words.is_empty()
            && (words.len() >= MAX_VALUES || seen.len() > few && !numbers.is_empty())
        {
            let column = readings.column(name).map(|at| &readings.columns[at]);
            let place = column.and_then(|column| column.first_word.as_deref());
            bail!(
                "{}, so `{name}` holds too many different values to list; correct that, or list \
                 its `values` in a schema",
                place.unwrap_or("some values are words")
            );
        } else if words.is_empty() && (quantity.bins.is_some() || !(1..=few).contains(&seen.len()))
        {
            quantity.edges = Some(cut(quantity.bins.take()));
        } else {
            let words = words.into_iter().map(|word| readings.words[word].clone());
            quantity.values = Some(numbers.iter().map(f32::to_string).chain(words).collect());
        }
    }
    let has_other = quantity.values.is_some() || cells.contains(&Cell::ABSENT);
    quantity.other.get_or_insert(has_other);
    Ok(quantity)
}
