//! Finds what a player steers by, and how late.
//!
//! A player compares where a thing will be, as it looked a moment ago, with where the pushes
//! already made will take the player. In an *aim* the thing flies on for some frames. In a *miss*
//! it flies on until it reaches the player, as the learned rules foretell.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::discretise::series;
use super::formula::Formula;
use super::readings::{Cell, Readings};
use super::schema::Quantity;
use super::survey::{Forecast, Survey};

/// The columns of the routes to a reward, with and without a care for danger.
pub const ROUTES: [&str; 4] = ["way.bold", "way.bold_turn", "way.wary", "way.wary_turn"];

/// The most things and axes that are worked into aims.
const MOST_AIMS: usize = 4;
/// The steps of look-ahead and of delay that are tried.
const LEADS: [u8; 7] = [0, 2, 4, 6, 8, 12, 16];
const DELAYS: [usize; 11] = [0, 2, 4, 6, 8, 10, 12, 14, 17, 20, 24];
const RANGES: usize = 9;

/// A thing is about to reach the player when it is so many steps off.
const IMMINENT: f32 = 4.0;

/// Where a player likes to meet what is coming.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catch {
    /// The formula of its miss.
    pub reads: String,
    /// The middle and half the width of the narrowest range that holds a third of its last misses.
    pub centre: f64,
    pub slack: f64,
    /// The steps of its usual short push: the lower quartile. To start one is to make all of it.
    pub tap: u32,
}

impl Catch {
    /// From the formulas of a miss and of the time until it.
    pub fn of(miss: &str, time: &str, readings: &Readings) -> Option<Self> {
        let [misses, times] =
            [miss, time].map(|text| Some(Formula::parse(text, readings).ok()?.read_all(readings)));
        let is_imminent =
            |time: &Cell| time.number().is_some_and(|steps| steps > 0.0 && steps <= IMMINENT);
        let late = misses?.into_iter().zip(times?).filter(|(_, time)| is_imminent(time));
        let mut misses = Vec::from_iter(late.filter_map(|(miss, _)| miss.number()));
        misses.sort_by(f32::total_cmp);
        let spans = misses
            .windows(misses.len() / 3 + 1)
            .map(|third| [third[0], third[third.len() - 1]].map(f64::from));
        let [low, high] = spans.min_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])))?;
        let pushes = Formula::parse(&format!("push.{}", readings.steered.first()?), readings)
            .ok()?
            .read_all(readings);
        let holds = pushes.chunk_by(|a, b| a == b).filter(|hold| hold[0] != Cell::of(0.0));
        let mut taps = Vec::from_iter(holds.map(|hold| hold.len() as u32));
        taps.sort_unstable();
        Some(Self {
            tap: taps.get(taps.len() / 4).copied().unwrap_or(1),
            reads: miss.into(),
            centre: low.midpoint(high).round(),
            slack: ((high - low) / 2.0).round().max(1.0),
        })
    }

    /// What a move of so many pixels is worth at some miss, where a usual move has a `stride`.
    pub fn advantage(&self, miss: f64, by: f64, stride: f64) -> f64 {
        let beyond = |by: f64| ((miss - self.centre - by).abs() - self.slack).max(0.0);
        let urgency = (1.0 + beyond(0.0) / (2.0 * self.slack)).min(3.0);
        urgency * ((beyond(0.0) - beyond(by)) / stride).clamp(-1.0, 1.0)
    }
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
    given: Option<usize>,
) -> (Vec<(String, Option<String>)>, Option<usize>) {
    let search = Search { readings, survey, known: survey.of_last_action() };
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
    (aims.map(|(name, formula, _)| (name, Some(formula))).collect(), Some(delay))
}

/// The two routes of the outlook that best foretell the action, as seen after the delay that does.
pub fn routes(readings: &Readings, survey: &Survey, given: Option<usize>) -> (Vec<String>, usize) {
    let known = survey.of_last_action();
    let judge = |name: String| {
        let cells = Formula::parse(&name, readings).ok()?.read_all(readings);
        let values = Some(readings.words.clone());
        let series = series(&Quantity { values, ..Quantity::default() }, &cells, readings);
        series.varies().then(|| (survey.extend(&known, &series).loss, name))
    };
    let ranked = |delay: usize| {
        let names = ROUTES.iter().filter(|_| !readings.steered.is_empty());
        let mut routes = Vec::from_iter(names.filter_map(|route| judge(delayed(route, delay))));
        routes.sort_by(|a, b| a.0.total_cmp(&b.0));
        Some((routes.first()?.0, routes, delay))
    };
    let delays = given.map_or(DELAYS.into(), |delay| vec![delay]);
    let best = delays.into_par_iter().filter_map(ranked).min_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or((Vec::new(), 0), |(_, routes, delay)| {
        (routes.into_iter().take(2).map(|(_, name)| name).collect(), delay)
    })
}
