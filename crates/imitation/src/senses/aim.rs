//! Finds what a player steers by.
//!
//! A player compares where a thing will be with where the pushes already made will take the
//! player. So an *aim* is an offset, plus some frames of the thing's velocity, less that drift.

use std::fmt::Write;

use rayon::prelude::*;

use super::discretise::series;
use super::formula::Formula;
use super::readings::Readings;
use super::response::{LAGS, response};
use super::schema::Quantity;
use super::survey::Survey;

/// The most offsets that are worked into aims.
const MOST_AIMS: usize = 4;
/// A push's remaining effect is left out once it is under this share of its whole effect.
const SPENT: f64 = 0.1;
/// The frames of look-ahead that are tried.
const LEADS: [u8; 7] = [0, 2, 4, 6, 8, 12, 16];
const RANGES: usize = 9;

/// Names and formulas. There are none but for play on a screen.
pub fn formulas(readings: &Readings, survey: &Survey) -> Vec<(String, Option<String>)> {
    let ranged = |text: &str, ranges| {
        let cells = Formula::parse(text, readings).ok()?.read_all(readings);
        let quantity =
            Quantity { edges: Some(survey.edges(&cells, ranges)), ..Quantity::default() };
        Some(series(&quantity, &cells, readings))
    };
    let mut aims = Vec::new();
    for (axis, across) in [("x", "y"), ("y", "x")] {
        let Some(drift) = drift(readings, axis) else { continue };
        let search = |thing: &str| {
            let known = survey.forecast([&ranged(&format!("{thing}.v{across}"), 2)?]);
            let tried = LEADS.into_iter().filter_map(|lead| {
                let formula = match lead {
                    0 => format!("{thing}.{axis}{drift}"),
                    _ => format!("{thing}.{axis} + {lead} * {thing}.v{axis}{drift}"),
                };
                Some((survey.extend(&known, &ranged(&formula, RANGES)?).loss, formula))
            });
            let (loss, formula) = tried.min_by(|a, b| a.0.total_cmp(&b.0))?;
            Some((loss, format!("{thing}.aim_{axis}"), formula))
        };
        let things = readings
            .columns
            .par_iter()
            .filter(|it| !it.is_spare)
            .filter_map(|it| it.name.strip_suffix(".distance"));
        aims.par_extend(things.filter_map(search));
    }
    aims.sort_by(|a, b| a.0.total_cmp(&b.0));
    aims.into_iter().take(MOST_AIMS).map(|(_, name, formula)| (name, Some(formula))).collect()
}

/// The terms that take off what past pushes have yet to move the player. None on an axis along
/// which the player never pushes.
///
/// They come from how the player's object answers pushes, and not from what the player does next,
/// which would fit the player's rhythm in place of the game.
fn drift(readings: &Readings, axis: &str) -> Option<String> {
    let answers = response(readings, axis)?;
    let mut terms = String::new();
    for lag in 1..LAGS {
        let left: f64 = answers[lag..].iter().sum();
        if left > (SPENT * answers.iter().sum::<f64>()).max(0.25) {
            let _ = write!(terms, " - {left:.1} * push.{axis}[-{lag}]");
        }
    }
    Some(terms)
}
