//! Learning CHAMELEON by expectation-maximisation.

mod kernel;
mod lanes;
mod packed;

pub(crate) use kernel::Sweeper;
use rand::Rng;

use crate::params::Run;
use crate::smoothing::estimate;
use crate::{Data, FLOOR, Focus, Model, Params, Part, Table};

/// What the E-step finds.
pub(crate) struct Expected {
    pub log_likelihood: f64,
    /// Expected counts in place of each table. For the focus: how often each value held it.
    counts: Model,
    /// For each sensor: how often each value would have held the focus with a weight of 1.
    chances: Vec<Table>,
}

pub(crate) fn log_likelihood(model: &Model, data: &Data) -> f64 {
    Sweeper::new(data).log_likelihood(model)
}

/// A random start. Each decision gets its own leanings on what the player does overall.
pub(crate) fn scatter(model: &mut Model, data: &Data, smoothing: f64, random: &mut impl Rng) {
    for part in model.parts() {
        let table = model.table_mut(part);
        match part {
            Part::Decision(_) => {
                table.scatter(random);
                table.make_sticky();
            }
            Part::Action(sensor, kind) => {
                let [values, decisions, outcomes] = table.size();
                let mut pooled = Table::filled([values, 1, outcomes], 0.0);
                for step in data.sequences().flatten() {
                    let action = data.shape().join(step)[kind as usize];
                    pooled.row_mut(step[sensor].into(), 0)[action] += 1.0;
                }
                estimate(&mut pooled, data.shape().factors(sensor), smoothing.max(1.0));
                for (at, row) in table.rows_mut().enumerate() {
                    row.copy_from_slice(pooled.row(at / decisions, 0));
                }
                table.scatter(random);
            }
            _ => {}
        }
    }
}

/// Climbs from `model` until the likelihood stops rising.
pub(crate) fn learn(
    mut model: Model,
    data: &Data,
    params: &Params,
    watch: &dyn Fn(usize, f64, &Model),
) -> Run {
    let mut kept = model.parts();
    kept.retain(|part| matches!(part, Part::Focus(_)) && params.focus != Focus::Learned);
    let (sweeper, steps) = (Sweeper::new(data), data.steps() as f64);
    let mut expected = sweeper.expect(&model);
    let mut losses = vec![-expected.log_likelihood / steps];
    watch(0, losses[0], &model);
    let mut latest = model.clone();
    for iteration in 1..=params.iterations {
        latest = maximise(&latest, expected, &kept, params.smoothing);
        if let Some(power) = params.sharpening {
            let parts = latest.parts().into_iter().filter(|part| !matches!(part, Part::Focus(_)));
            parts.for_each(|part| latest.table_mut(part).sharpen(power));
        }
        expected = sweeper.expect(&latest);
        let (before, mut loss) = (losses[iteration - 1], -expected.log_likelihood / steps);
        // Smoothing gives up some likelihood, so a step can lead down. The likelier model is kept.
        if loss > before && params.smoothing > 0.0 && params.sharpening.is_none() {
            loss = before;
        } else {
            model.clone_from(&latest);
        }
        losses.push(loss);
        watch(iteration, loss, &model);
        // The first steps from a random start can be flat too.
        if (before - loss).abs() < params.tolerance && iteration >= 20 {
            break;
        }
    }
    Run { model, losses }
}

/// The M-step. The tables in `kept` stay as they are.
pub(crate) fn maximise(old: &Model, expected: Expected, kept: &[Part], smoothing: f64) -> Model {
    let Expected { counts: mut model, chances, .. } = expected;
    for part in model.parts() {
        let table = model.table_mut(part);
        match part {
            _ if kept.contains(&part) => table.clone_from(old.table(part)),
            Part::Focus(sensor) => reweigh(table, &chances[sensor], smoothing),
            Part::Decision(sensor) | Part::Action(sensor, _) => {
                estimate(table, old.shape().factors(sensor), smoothing);
            }
            _ => estimate(table, &[], smoothing),
        }
    }
    if kept.is_empty() {
        let (high, all) = (old.shape().high().len(), old.shape().sensors().len());
        rescale(&mut model, 0..high, 0);
        (0..old.decisions()).for_each(|decision| rescale(&mut model, high..all, decision));
    }
    model
}

/// A minorise-maximise step for focus weights, which cannot lower the likelihood. Smoothing draws
/// a rare value's weight toward that of its whole sensor.
fn reweigh(held: &mut Table, chances: &Table, smoothing: f64) {
    let [values, decisions, _] = held.size();
    let smoothing = smoothing.max(FLOOR);
    for decision in 0..decisions {
        let total = |table: &Table| (0..values).map(|v| table.row(v, decision)[0]).sum::<f64>();
        let typical = (total(held) + FLOOR) / (total(chances) + FLOOR);
        for value in 0..values {
            let weight = &mut held.row_mut(value, decision)[0];
            *weight =
                (*weight + smoothing) / (chances.row(value, decision)[0] + smoothing / typical);
        }
    }
}

/// Only the ratios among rivals for one focus matter, so the largest weight is made 1.
fn rescale(model: &mut Model, rivals: std::ops::Range<usize>, decision: usize) {
    let cells = |sensor| (0..model.shape().sensors()[sensor]).map(move |value| (sensor, value));
    let cells: Vec<(usize, usize)> = rivals.flat_map(cells).collect();
    let weights = cells.iter().map(|&(sensor, value)| model.focus(sensor, value as u16, decision));
    let largest = weights.fold(FLOOR, f64::max);
    for (sensor, value) in cells {
        model.table_mut(Part::Focus(sensor)).row_mut(value, decision)[0] /= largest;
    }
}
