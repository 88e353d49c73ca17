//! Finds what a player steers by, and how late.
//!
//! A player compares where a thing will be, as it looked a moment ago, with where the pushes
//! already made will take the player. In an *aim* the thing flies on for some frames. In a *miss*
//! it flies on until it reaches the player, as the learned rules foretell.

use rayon::prelude::*;

use super::discretise::series;
use super::formula::Formula;
use super::readings::Readings;
use super::schema::Quantity;
use super::survey::{Forecast, Survey};

/// The most things and axes that are worked into aims.
const MOST_AIMS: usize = 4;
/// The steps of look-ahead and of delay that are tried.
const LEADS: [u8; 7] = [0, 2, 4, 6, 8, 12, 16];
const DELAYS: [usize; 11] = [0, 2, 4, 6, 8, 10, 12, 14, 17, 20, 24];
const RANGES: usize = 9;

/// What is known beforehand of how the player steers.
#[derive(Clone, Copy, Default)]
pub struct Style {
    /// In steps. If absent it is learned.
    pub delay: Option<usize>,
    /// Whether to build the first sensors around a forecast, where there is one.
    pub looks_ahead: bool,
}

/// A thing, and an axis along which the player is steered.
#[derive(Clone, Copy)]
struct Target<'a> {
    thing: &'a str,
    axis: &'a str,
    /// Whether the thing's forecast is along that axis.
    is_foreseen: bool,
}

/// A name, a formula and its cross-validated loss.
type Aim = (String, String, f64);

/// A reading as it was some steps ago.
pub fn delayed(name: &str, delay: usize) -> String {
    if delay == 0 { name.to_owned() } else { format!("{name}[-{delay}]") }
}

impl Target<'_> {
    /// Its miss where there is no `lead`.
    fn formula(&self, lead: Option<u8>, delay: usize) -> String {
        let Self { thing, axis, .. } = self;
        let seen = |name: String| delayed(&name, delay);
        let offset = seen(format!("{thing}.{axis}"));
        let mut sum = match (lead, delay) {
            (None, _) => format!("{} - self.{axis}", seen(format!("{thing}.meet"))),
            (_, 0) => offset,
            _ => format!("{offset} + {} - self.{axis}", seen(format!("self.{axis}"))),
        };
        if let Some(lead @ 1..) = lead {
            sum += &format!(" + {lead} * {}", seen(format!("{thing}.v{axis}")));
        }
        format!("{sum} - self.drift_{axis}")
    }
}

struct Search<'a> {
    readings: &'a Readings,
    survey: &'a Survey,
    /// The last action, so that an aim is judged by the changes that it foretells.
    known: Forecast,
}

impl Search<'_> {
    fn judge(&self, name: String, formula: String) -> Option<Aim> {
        let cells = Formula::parse(&formula, self.readings).ok()?.read_all(self.readings);
        let quantity =
            Quantity { edges: Some(self.survey.edges(&cells, RANGES)), ..Quantity::default() };
        let series = series(&quantity, &cells, self.readings);
        series.varies().then(|| (name, formula, self.survey.extend(&self.known, &series).loss))
    }

    /// A target's best aim among some leads, and its miss.
    fn aims(&self, target: Target, leads: &[u8], delay: usize) -> Vec<Aim> {
        let Target { thing, axis, is_foreseen } = target;
        let aim = |lead: &u8| {
            self.judge(format!("{thing}.aim_{axis}"), target.formula(Some(*lead), delay))
        };
        let aim = leads.par_iter().filter_map(aim).min_by(|a, b| a.2.total_cmp(&b.2));
        let miss =
            is_foreseen.then(|| self.judge(format!("{thing}.miss"), target.formula(None, delay)));
        aim.into_iter().chain(miss.flatten()).collect()
    }

    fn loss(&self, target: Target, leads: &[u8], delay: usize) -> f64 {
        self.aims(target, leads, delay).iter().map(|aim| aim.2).fold(f64::MAX, f64::min)
    }
}

/// Names and formulas, with their delay if there are any. A delay that is given is not searched for.
pub fn formulas(
    readings: &Readings,
    survey: &Survey,
    style: Style,
) -> (Vec<(String, Option<String>)>, Option<usize>) {
    let search = Search { readings, survey, known: survey.of_last_action() };
    let given = style.delay;
    let things = readings.columns.iter().filter(|it| !it.is_spare);
    let things = things.filter_map(|it| it.name.strip_suffix(".distance"));
    let targets = things.flat_map(|thing| {
        readings.steered.iter().enumerate().map(move |(nth, axis)| Target {
            thing,
            axis,
            is_foreseen: nth == 0,
        })
    });
    let targets = Vec::from_iter(targets).into_par_iter();
    let rough = |target| (search.loss(target, &[0, 8], given.unwrap_or(4)), target);
    let mut targets: Vec<_> = targets.map(rough).filter(|it| it.0 < f64::MAX).collect();
    targets.sort_by(|a, b| a.0.total_cmp(&b.0));
    let Some(&(_, first)) = targets.first() else { return (Vec::new(), None) };
    let delay = given.unwrap_or_else(|| {
        let losses = DELAYS.par_iter().map(|&delay| (search.loss(first, &LEADS, delay), delay));
        losses.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |best| best.1)
    });
    let aims = targets.iter().take(MOST_AIMS).flat_map(|it| search.aims(it.1, &LEADS, delay));
    // A close follower's delay varies from game to game, and then the present is the steadier guide.
    let follows_late = delay > 0 && !style.looks_ahead;
    let prompt = search.aims(first, &LEADS, 0).into_iter().take(follows_late.into());
    let aims = aims.chain(prompt.map(|it| (format!("present {}", it.0), it.1, it.2)));
    (aims.map(|(name, formula, _)| (name, Some(formula))).collect(), Some(delay))
}
