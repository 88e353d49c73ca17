//! Turns counts into distributions that make sense where counts are few.
//!
//! A row borrows from what the other decisions do at its sensor value, bent by its own decision's
//! leanings. A sensor value borrows in turn from each of the quantities that it combines.

use crate::Table;
use crate::table::{add, normalise};

/// Rounds of proportional fitting.
const ROUNDS: usize = 4;
/// A leaning is (observed + this) / (expected + this), so that few counts move it little.
const DOUBT: f64 = 1.0;
/// The share of an empty row's prior that ignores its decision. An agent that meets a value which the
/// teacher never met in that decision has gone astray, and must follow the sensor to get back.
const ASTRAY: f64 = 0.5;

/// Each row gains `smoothing` counts for each outcome that is in earnest contention there.
/// `factors` are the sizes of the quantities that the sensor combines.
pub(crate) fn estimate(table: &mut Table, factors: &[usize], smoothing: f64) {
    let [values, decisions, outcomes] = table.size();
    if outcomes == 1 {
        return table.cells.fill(1.0);
    }
    let mut pooled = Table::filled([values, 1, outcomes], 0.0);
    let mut observed = Table::filled([1, decisions, outcomes], 0.0);
    for (at, row) in table.cells.chunks_exact(outcomes).enumerate() {
        add(pooled.row_mut(at / decisions, 0), row, 1.0);
        add(observed.row_mut(0, at % decisions), row, 1.0);
    }
    let usual = by_factors(&pooled, factors);
    let contenders: Vec<f64> = usual.cells.chunks_exact(outcomes).map(contenders).collect();

    let mut others = table.clone();
    let mut expected = Table::filled(observed.size(), 0.0);
    for (at, row) in others.rows_mut().enumerate() {
        let (value, steps) = (at / decisions, row.iter().sum());
        row.iter_mut()
            .zip(pooled.row(value, 0))
            .for_each(|(own, all)| *own = (all - *own).max(0.0));
        add(row, usual.row(value, 0), smoothing.max(1.0) * contenders[value]);
        normalise(row);
        add(expected.row_mut(0, at % decisions), row, steps);
    }
    let leanings = leanings(&observed.cells, &expected.cells);

    let mut bent = vec![0.0; outcomes];
    for (at, row) in table.rows_mut().enumerate() {
        let (value, decision) = (at / decisions, at % decisions);
        let pairs = others.row(value, decision).iter().zip(&leanings[decision * outcomes..]);
        bent.iter_mut().zip(pairs).for_each(|(share, (other, leaning))| *share = other * leaning);
        normalise(&mut bent);
        // Even with no smoothing, an empty row needs something to be.
        let weight = (smoothing * contenders[value]).max(f64::MIN_POSITIVE.sqrt());
        let lost = ASTRAY * weight / (weight + row.iter().sum::<f64>());
        add(row, &bent, weight * (1.0 - lost));
        add(row, others.row(value, decision), weight * lost);
        normalise(row);
    }
}

/// A log-linear fit to each value's counts, with one term for each factor.
fn by_factors(pooled: &Table, factors: &[usize]) -> Table {
    let [values, _, outcomes] = pooled.size();
    let mut overall = vec![1.0 / outcomes as f64; outcomes];
    pooled.cells.chunks_exact(outcomes).for_each(|row| add(&mut overall, row, 1.0));
    normalise(&mut overall);
    let mut fit = pooled.clone();
    fit.rows_mut().for_each(|row| row.copy_from_slice(&overall));
    // A lone factor would only repeat the value's own counts.
    if factors.len() < 2 {
        return fit;
    }
    let mut terms: Vec<Vec<f64>> = factors.iter().map(|size| vec![1.0; size * outcomes]).collect();
    for _ in 0..ROUNDS {
        let mut stride = values;
        for (term, size) in terms.iter_mut().zip(factors) {
            stride /= size;
            let start = |value: usize| value / stride % size * outcomes;
            let (mut observed, mut expected) = (vec![0.0; term.len()], vec![0.0; term.len()]);
            for (value, row) in fit.rows_mut().enumerate() {
                let counts = pooled.row(value, 0);
                row.iter_mut().zip(&term[start(value)..]).for_each(|(share, old)| *share /= old);
                add(&mut observed[start(value)..], counts, 1.0);
                add(&mut expected[start(value)..], row, counts.iter().sum());
            }
            *term = leanings(&observed, &expected);
            for (value, row) in fit.rows_mut().enumerate() {
                row.iter_mut().zip(&term[start(value)..]).for_each(|(share, new)| *share *= new);
                normalise(row);
            }
        }
    }
    fit
}

fn leanings(observed: &[f64], expected: &[f64]) -> Vec<f64> {
    observed.iter().zip(expected).map(|(seen, due)| (seen + DOUBT) / (due + DOUBT)).collect()
}

/// About how many outcomes share the probability: the perplexity of order one half.
fn contenders(row: &[f64]) -> f64 {
    row.iter().map(|share| share.sqrt()).sum::<f64>().powi(2)
}
