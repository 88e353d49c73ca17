//! Greedy forward selection of sensors: small sets of quantities that together foretell the action.
//!
//! CHAMELEON attends to one sensor of a level at a time, so whatever must be weighed together has
//! to be in one sensor. Each grows greedily while its cross-validated loss falls.

use anyhow::Result;
use onlooker_tracks::in_parallel;
use rayon::prelude::*;

use super::aim;
use super::discretise::{FEW_NUMBERS, discretise, series};
use super::encoder::formula;
use super::formula::Formula;
use super::readings::Readings;
use super::schema::{Quantity, Schema, Sensor};
use super::survey::{Forecast, Series, Survey};

/// The most ranges of a quantity's fine form and of its rough one.
const FINE: usize = 9;
const ROUGH: usize = 3;
/// A quantity joins a sensor only if it lowers the loss by this share.
const WORTHWHILE: f64 = 0.004;
/// Players and frame-skipping programs may act only every so many steps.
const BEATS: std::ops::RangeInclusive<usize> = 2..=5;
/// Players react late, so velocities are offered as they were this many steps ago too.
const REACTION: usize = 8;
/// The most things, such as kinds of object, that get a sensor only because they have none.
const MOST_LEFT_OUT: usize = 6;

/// How many sensors of a level to grow, and how many values each may have.
struct Budget {
    sensors: usize,
    values: usize,
}
const LOW: Budget = Budget { sensors: 3, values: 400 };
const HIGH: Budget = Budget { sensors: 3, values: 48 };

struct Candidate {
    name: String,
    /// Its name, but for being rough.
    measure: String,
    quantity: Quantity,
    series: Series,
    /// Whether it is a motor's last value.
    is_last: bool,
}

impl Candidate {
    fn is_aim(&self) -> bool {
        self.measure.contains(".aim_")
    }
}

/// Fills each level of `schema` that has no sensor. Its actions must be complete.
pub fn sensors(schema: &mut Schema, readings: &Readings, survey: &Survey) -> Result<()> {
    let chooser = Chooser { candidates: candidates(schema, readings, survey)?, survey };
    let nothing = survey.forecast([]);
    // A decision can remember the last action, so a high-level sensor should add to that.
    let last = chooser.grow(&nothing, 100, |candidate| candidate.is_last);
    let remembered = chooser.combine(&nothing, &last);
    if schema.low.is_empty() {
        let mut low = chooser.level(&LOW, &nothing, |_| true);
        low.extend(chooser.left_out(&low, last.first().copied()));
        schema.low = chooser.declare(low, schema);
    }
    if schema.high.is_empty() {
        let high = chooser.level(&HIGH, &remembered, |candidate| !candidate.is_last);
        schema.high = chooser.declare(high, schema);
    }
    Ok(())
}

fn candidates(schema: &Schema, readings: &Readings, survey: &Survey) -> Result<Vec<Candidate>> {
    let mut acted = Vec::new();
    for (_, name) in schema.actions.motors() {
        acted.extend(formula(schema, name, readings)?.present_columns());
    }
    // Each is a name, with a formula where that is something else.
    let mut measures: Vec<(String, Option<String>)> = aim::formulas(readings, survey);
    for (at, column) in readings.columns.iter().enumerate() {
        let name = &column.name;
        if acted.contains(&at) {
            let history = [format!("{name}[-1]"), format!("{name}[-2]"), format!("held({name})")];
            let beats = BEATS.map(|beat| format!("held({name}) % {beat}"));
            measures.extend(history.into_iter().chain(beats).map(|name| (name, None)));
        } else if !column.is_outcome && !column.is_spare {
            measures.push((name.clone(), None));
            if let Some(axis) = [".vx", ".vy"].into_iter().find(|axis| name.ends_with(axis)) {
                measures.push((format!("{name} - self{axis}"), None));
                measures.push((format!("{name}[-{REACTION}]"), None));
            }
        }
    }
    let forms = |(measure, reads): &(String, Option<String>)| -> Result<Vec<Candidate>> {
        let given = Quantity { reads: reads.clone(), ..Quantity::default() };
        let given = schema.quantities.get(measure).cloned().unwrap_or(given);
        let text = given.reads.clone().unwrap_or(measure.clone());
        let Ok(formula) = Formula::parse(&text, readings) else { return Ok(Vec::new()) };
        let cells = formula.read_all(readings);
        let mut asked = vec![(measure.clone(), given)];
        if cells.iter().all(|cell| cell.word().is_none()) && !measure.contains('%') {
            let rough = Quantity { reads: Some(text), bins: Some(ROUGH), ..Quantity::default() };
            asked.push((format!("rough {measure}"), rough));
        }
        let mut forms = Vec::<Candidate>::new();
        for (name, given) in asked {
            let cut = |ranges: Option<usize>| survey.edges(&cells, ranges.unwrap_or(FINE));
            let quantity = discretise(&name, given, &cells, readings, FEW_NUMBERS, cut)?;
            let is_new = forms.iter().all(|fine| quantity.count() < fine.quantity.count());
            let series = series(&quantity, &cells, readings);
            if is_new && quantity.count() <= LOW.values && series.varies() {
                let is_last = name.ends_with("[-1]");
                forms.push(Candidate { name, measure: measure.clone(), quantity, series, is_last });
            }
        }
        Ok(forms)
    };
    Ok(in_parallel(&measures, forms)?.into_iter().flatten().collect())
}

struct Chooser<'a> {
    candidates: Vec<Candidate>,
    survey: &'a Survey,
}

impl Chooser<'_> {
    fn combine(&self, known: &Forecast, members: &[usize]) -> Forecast {
        let extend = |known, &at: &usize| self.survey.extend(&known, &self.candidates[at].series);
        members.iter().fold(known.clone(), extend)
    }

    /// How many values a sensor of these candidates has.
    fn size(&self, members: &[usize]) -> usize {
        members.iter().map(|&at| self.candidates[at].series.count).product()
    }

    /// The allowed candidate that does best beside `known`, with its loss.
    fn best(
        &self,
        known: &Forecast,
        is_allowed: impl Fn(&Candidate) -> bool + Sync,
    ) -> Option<(f64, usize)> {
        let allowed = self.candidates.par_iter().enumerate().filter(|(_, it)| is_allowed(it));
        let losses = allowed.map(|(at, it)| (self.survey.extend(known, &it.series).loss, at));
        losses.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
    }

    /// One sensor of at most `values` values, which adds to what is `known`.
    fn grow(
        &self,
        known: &Forecast,
        values: usize,
        is_allowed: impl Fn(&Candidate) -> bool + Sync,
    ) -> Vec<usize> {
        let (mut loss, mut members) = (known.loss, Vec::<usize>::new());
        loop {
            // Adds a candidate, perhaps in place of a member or after making a member rough.
            let mut starts = vec![members.clone()];
            for at in 0..members.len() {
                let (mut without, mut rougher) = (members.clone(), members.clone());
                let member: &Candidate = &self.candidates[without.remove(at)];
                rougher[at] += 1;
                starts.push(without);
                if self
                    .candidates
                    .get(rougher[at])
                    .is_some_and(|next| next.measure == member.measure)
                {
                    starts.push(rougher);
                }
            }
            let extend = |mut start: Vec<usize>| {
                let size = self.size(&start);
                let fits = |it: &Candidate| {
                    let is_new = start.iter().all(|&at| self.candidates[at].measure != it.measure);
                    is_new && size * it.series.count <= values && is_allowed(it)
                };
                let (loss, at) = self.best(&self.combine(known, &start), fits)?;
                start.push(at);
                Some((loss, start))
            };
            match starts.into_iter().filter_map(extend).min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some(best) if best.0 < loss * (1.0 - WORTHWHILE) => (loss, members) = best,
                _ => return members,
            }
        }
    }

    /// Sensors that share nothing but the last action and aims.
    fn level(
        &self,
        budget: &Budget,
        known: &Forecast,
        is_allowed: impl Fn(&Candidate) -> bool + Sync,
    ) -> Vec<Vec<usize>> {
        let mut sensors: Vec<Vec<usize>> = Vec::new();
        while sensors.len() < budget.sensors {
            let used = || sensors.iter().flatten().map(|&at| &self.candidates[at]);
            let is_free = |it: &Candidate| {
                it.is_last || it.is_aim() || used().all(|used| used.measure != it.measure)
            };
            let sensor = self.grow(known, budget.values, |it| is_allowed(it) && is_free(it));
            if sensors.contains(&sensor) || sensor.is_empty() && !sensors.is_empty() {
                break;
            }
            sensors.push(sensor);
        }
        sensors
    }

    /// A sensor for each thing that none of `sensors` reads, with a motor's `last` value.
    fn left_out(&self, sensors: &[Vec<usize>], last: Option<usize>) -> Vec<Vec<usize>> {
        let thing = |it: &Candidate| it.measure.split('.').next().unwrap_or_default().to_owned();
        let mut read: Vec<String> =
            sensors.iter().flatten().map(|&at| thing(&self.candidates[at])).collect();
        let (known, mut added) =
            (self.combine(&self.survey.forecast([]), last.as_slice()), Vec::new());
        while added.len() < MOST_LEFT_OUT {
            let is_new = |it: &Candidate| {
                let is_history = it.measure.contains(['[', '(']);
                !is_history
                    && !read.contains(&thing(it))
                    && self.size(last.as_slice()) * it.series.count <= LOW.values
            };
            let Some((_, at)) = self.best(&known, is_new) else { break };
            read.push(thing(&self.candidates[at]));
            added.push(last.into_iter().chain([at]).collect());
        }
        added
    }

    fn declare(&self, sensors: Vec<Vec<usize>>, schema: &mut Schema) -> Vec<Sensor> {
        let mut name = |at: usize| {
            let Candidate { name, quantity, .. } = &self.candidates[at];
            schema.quantities.insert(name.clone(), quantity.clone());
            name.clone()
        };
        sensors
            .into_iter()
            .map(|members| Sensor::of(members.into_iter().map(&mut name).collect()))
            .collect()
    }
}
