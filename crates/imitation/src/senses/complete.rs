//! Fills in what a schema leaves out, from the training data.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use super::choose::{self, Steering};
use super::discretise::{FEW_NUMBERS, discretise, series};
use super::encoder::formula;
use super::readings::Readings;
use super::schema::{Quantity, Schema};
use super::survey::{Series, Survey, quantiles};

/// Sensors are chosen on this many steps at most, so that long play takes no longer.
const SURVEYED_STEPS: usize = 50_000;
/// An action with more different numbers than this is cut into [`ACTION_RANGES`].
const FEW_ACTION_NUMBERS: usize = 64;
const ACTION_RANGES: usize = 7;

/// Gives every quantity its values, and chooses the sensors of a level that has none.
/// The player's `delay` is learned unless it is given.
pub fn complete(
    mut schema: Schema,
    readings: &Readings,
    delay: Option<usize>,
) -> Result<(Schema, Steering)> {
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
    let steering =
        match schema.high.is_empty() || schema.low.is_empty() || !readings.steered.is_empty() {
            true => choose::sensors(&mut schema, &excerpt, &survey, delay)?,
            false => Steering::default(),
        };
    let used: Vec<String> = schema.sensors().flat_map(|s| s.reads.clone()).chain(names).collect();
    schema.quantities.retain(|name, _| used.contains(name));
    Ok((schema, steering))
}

fn given(schema: &Schema, name: &str) -> Quantity {
    schema.quantities.get(name).cloned().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::super::readings::{Cell, Column};
    use super::*;

    #[test]
    fn quantities_that_matter_only_together_share_a_sensor_and_noise_stays_out_of_it() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let row = |_| {
            let [a, b, noise] = [0; 3].map(|_| random.random_range(0..3));
            [(a + b).min(3) + 4 * i32::from(random.random_ratio(1, 5)), a, b, noise]
                .map(|value: i32| Cell::of(value.into()))
        };
        let mut columns = vec![Column::outcome("act")];
        columns.extend(["a", "b", "noise"].map(Column::sensed));
        let sequences = vec![(0..30_000).flat_map(row).collect()];
        let readings = Readings { columns, sequences, ..Readings::default() };
        let schema = complete(
            Schema::default().with_motion(vec!["act".into()]),
            &readings,
            Default::default(),
        )
        .unwrap()
        .0;
        let mut first = schema.low[0].reads.clone();
        first.sort();
        assert_eq!(first, ["a", "b"]);
    }
}
