//! Finds how far ahead a player looks.
//!
//! A player steers by where a thing will be, and by where the pushes already made will take the
//! player. So an *aim* is an offset, plus some frames of each velocity and some of the last pushes.

use std::fmt::Write;

use rayon::prelude::*;

use super::complete::series;
use super::formula::Formula;
use super::readings::{Cell, Readings};
use super::schema::Quantity;
use super::survey::{Series, Survey};

/// The most offsets that are worked into aims.
const MOST_AIMS: usize = 4;
/// How many of the last pushes count.
const PUSHES: usize = 4;
/// The search moves one weight at a time, by each of these in turn.
const STRIDES: [f32; 5] = [8.0, 4.0, 2.0, 2.0, 1.0];
const RANGES: usize = 9;

/// Names and formulas. There are none but for play on a screen.
pub fn formulas(readings: &Readings, survey: &Survey) -> Vec<(String, Option<String>)> {
    let read = |text: &str| Some(Formula::parse(text, readings).ok()?.read_all(readings));
    let ranged = |cells: &[Cell], ranges| {
        let quantity = Quantity { edges: Some(survey.edges(cells, ranges)), ..Quantity::default() };
        series(&quantity, cells, readings)
    };
    let mut searches = Vec::new();
    for thing in readings.columns.iter().filter_map(|column| column.name.strip_suffix(".distance"))
    {
        for (axis, across) in [("x", "y"), ("y", "x")] {
            let mut names = vec![
                format!("{thing}.{axis}"),
                format!("{thing}.v{axis}"),
                format!("self.v{axis}"),
            ];
            names.extend((1..=PUSHES).map(|lag| format!("push.{axis}[-{lag}]")));
            let terms: Option<Vec<Vec<Cell>>> = names.iter().map(|name| read(name)).collect();
            let Some((terms, approach)) = terms.zip(read(&format!("{thing}.v{across}"))) else {
                continue;
            };
            if terms[3].iter().any(|push| push.number().is_some_and(|push| push != 0.0)) {
                let known = ranged(&terms[3], 3).with(&ranged(&approach, 2));
                let loss = survey.loss(&known.with(&ranged(&terms[0], RANGES)));
                searches.push((loss, format!("{thing}.aim_{axis}"), names, terms, known));
            }
        }
    }
    searches.sort_by(|a, b| a.0.total_cmp(&b.0));
    searches.truncate(MOST_AIMS);
    let search =
        |(_, name, names, terms, known): (f64, String, Vec<String>, Vec<Vec<Cell>>, Series)| {
            let weights = descend(terms.len(), |weights| {
                let term = |step: usize, at: usize| {
                    weights[at] * terms[at][step].number().unwrap_or(f32::NAN)
                };
                let sum =
                    |step| Cell::of((0..terms.len()).map(|at| term(step, at)).sum::<f32>().into());
                let cells: Vec<Cell> = (0..terms[0].len()).map(sum).collect();
                survey.loss(&known.with(&ranged(&cells, RANGES)))
            });
            let mut formula = names[0].clone();
            for (weight, name) in weights.iter().zip(&names).skip(1).filter(|term| *term.0 != 0.0) {
                let _ = write!(
                    formula,
                    " {} {} * {name}",
                    if *weight < 0.0 { '-' } else { '+' },
                    weight.abs()
                );
            }
            (name, Some(formula))
        };
    searches.into_par_iter().map(search).collect()
}

/// Weights of low loss, the first being 1.
fn descend(terms: usize, loss: impl Fn(&[f32]) -> f64) -> Vec<f32> {
    let mut weights = vec![0.0; terms];
    weights[0] = 1.0;
    let mut least = loss(&weights);
    for (stride, at) in
        STRIDES.into_iter().flat_map(|stride| (1..terms).map(move |at| (stride, at)))
    {
        for change in [stride, -stride] {
            weights[at] += change;
            let tried = loss(&weights);
            if tried < least {
                least = tried;
                break;
            }
            weights[at] -= change;
        }
    }
    weights
}
