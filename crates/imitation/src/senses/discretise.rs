//! Discretisation: the values or ranges that a quantity is sensed as.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use onlooker_bayes::MAX_VALUES;

use super::encoder::Scale;
use super::readings::{Cell, Readings};
use super::schema::Quantity;
use super::survey::Series;

/// A sensor with more different numbers than this is cut into ranges.
pub const FEW_NUMBERS: usize = 8;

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
