//! Greedy forward selection of sensors: small sets of quantities that together foretell the action.
//!
//! CHAMELEON attends to one sensor of a level at a time, so whatever must be weighed together has
//! to be in one sensor. Each grows greedily while its cross-validated loss falls.

use anyhow::Result;
use onlooker_bayes::MAX_VALUES;
use onlooker_scene::in_parallel;
use rayon::prelude::*;

use super::aim::{self, Catch};
use super::discretise::{FEW_NUMBERS, discretise, series};
use super::encoder::formula;
use super::formula::Formula;
use super::readings::Readings;
use super::schema::{Quantity, Schema, Sensor};
use super::survey::{Forecast, Series, Survey, quantiles};

/// The most ranges of a quantity's fine form and of its rough one.
const FINE: usize = 9;
const ROUGH: usize = 3;
/// An aim is offered in this many ranges of equal counts too.
const EVEN: usize = 10;
/// A quantity joins a sensor only if it lowers the loss by this share.
const WORTHWHILE: f64 = 0.004;
/// Players and frame-skipping programs may act only every so many steps.
const BEATS: std::ops::RangeInclusive<usize> = 2..=5;
/// A speed is offered as it was this many steps ago too, which tells of a recent turn.
const LATELY: usize = 8;
/// A player steers by the forecast if it lowers the loss by this share.
const FORESEEING: f64 = 0.02;
/// A beat that lowers the loss by this share is part of every sensor that steers.
const STRONG_BEAT: f64 = 0.1;
/// The most things, such as kinds of object, that get a sensor only because they have none.
const MOST_LEFT_OUT: usize = 6;

/// How many sensors of a level to grow, and how many values each may have.
struct Budget {
    sensors: usize,
    values: usize,
}
const LOW: Budget = Budget { sensors: 3, values: 400 };
const STEERING_VALUES: usize = 700;
const HIGH: Budget = Budget { sensors: 3, values: 48 };

struct Candidate {
    name: String,
    /// Its name, but for being rough.
    measure: String,
    quantity: Quantity,
    series: Series,
    /// Whether it is a motor's last value.
    is_last: bool,
    /// Whether it tells what the player has been doing, and so foretells more of the same.
    is_own: bool,
}

impl Candidate {
    fn is_aim(&self) -> bool {
        self.measure.contains(".aim_") || self.measure.ends_with(".miss")
    }
}

/// What the choice of sensors showed of the player.
#[derive(Debug, Clone, Default)]
pub struct Steering {
    /// How many steps late it sees, where there is something to steer by.
    pub delay: Option<usize>,
    /// Where it steers by the place at which something will reach it.
    pub catch: Option<Catch>,
}

/// Fills each level of `schema` that has no sensor. Its actions must be complete.
pub fn sensors(
    schema: &mut Schema,
    readings: &Readings,
    survey: &Survey,
    given_delay: Option<usize>,
) -> Result<Steering> {
    let (mut measures, aim_delay) = aim::formulas(readings, survey, given_delay);
    // The best aim comes first, and then its miss if it has one.
    let names = measures.get(..2).filter(|aims| aims[1].0.ends_with(".miss"));
    let of_miss = names.map_or(Vec::new(), |aims| {
        let time = aim::delayed(&aims[1].0.replace(".miss", ".time"), aim_delay.unwrap_or(0));
        vec![
            vec![aims[1].0.clone(), time],
            vec![aims[0].0.clone()],
            vec![format!("self.{}", readings.steered[0])],
        ]
    });
    let catch = names.and_then(|aims| {
        Catch::of(aims[1].1.as_ref()?, &aims[1].0.replace(".miss", ".time"), readings)
    });
    let (routes, route_delay) = aim::routes(readings, survey, given_delay);
    let of_routes = Vec::from_iter(routes.iter().map(|route| vec![route.clone()]));
    measures.extend(routes.into_iter().filter(|_| route_delay > 0).map(|route| (route, None)));
    let candidates = candidates(schema, readings, survey, measures, aim_delay.unwrap_or(0))?;
    let chooser = Chooser { candidates, survey };
    let nothing = survey.forecast([]);
    // A decision can remember the last action, so a high-level sensor should add to that.
    let last = chooser.grow(&nothing, 100, &[], |candidate| candidate.is_last);
    let remembered = chooser.combine(&nothing, &last);
    let styles = [(of_miss, aim_delay, catch), (of_routes, Some(route_delay), None)];
    let styles = styles.into_iter().filter_map(|(cores, delay, catch)| {
        let (loss, sensors) = chooser.steering(&cores, &last)?;
        Some((loss, sensors, Steering { delay, catch }))
    });
    let plain = (0.0, Vec::new(), Steering { delay: aim_delay, catch: None });
    let (_, mut low, steering) = styles.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or(plain);
    let steers = !low.is_empty();
    if schema.low.is_empty() {
        let budget = Budget { sensors: LOW.sensors + usize::from(steers) - low.len(), ..LOW };
        low.extend(chooser.level(&budget, &nothing, |_| true));
        low.extend(chooser.left_out(&low, last.first().copied()));
        schema.low = chooser.declare(low, schema);
    }
    if schema.high.is_empty() {
        let high = chooser.level(&HIGH, &remembered, |it| !(it.is_last || it.is_own && steers));
        schema.high = chooser.declare(high, schema);
    }
    Ok(steering)
}

/// Each of the `measures` is a name, with a formula where that is something else.
fn candidates(
    schema: &Schema,
    readings: &Readings,
    survey: &Survey,
    mut measures: Vec<(String, Option<String>)>,
    delay: usize,
) -> Result<Vec<Candidate>> {
    let mut acted = Vec::new();
    for (_, name) in schema.actions.motors() {
        acted.extend(formula(schema, name, readings)?.present_columns());
    }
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
            }
            let is_speed = name.ends_with(".vx") || name.ends_with(".vy");
            let late = (is_speed || name.ends_with(".time")) && delay > 0;
            let lags = [(late, delay), (is_speed && delay != LATELY, LATELY)];
            measures
                .extend(lags.iter().filter(|it| it.0).map(|it| (aim::delayed(name, it.1), None)));
        }
    }
    let forms = |(measure, reads): &(String, Option<String>)| -> Result<Vec<Candidate>> {
        // On a screen a past input is absent only at the start, which is not worth a value.
        let is_input = acted.iter().any(|at| measure.contains(&readings.columns[*at].name));
        let other = (is_input && !readings.steered.is_empty()).then_some(false);
        let given = Quantity { reads: reads.clone(), other, ..Quantity::default() };
        let given = schema.quantities.get(measure).cloned().unwrap_or(given);
        let text = given.reads.clone().unwrap_or(measure.clone());
        let Ok(formula) = Formula::parse(&text, readings) else { return Ok(Vec::new()) };
        let cells = formula.read_all(readings);
        let mut asked = vec![(measure.clone(), given)];
        if cells.iter().all(|cell| cell.word().is_none()) && !measure.contains('%') {
            let rough =
                Quantity { reads: Some(text), bins: Some(ROUGH), other, ..Quantity::default() };
            asked.push((format!("rough {measure}"), rough));
        }
        if reads.is_some() && !schema.quantities.contains_key(measure) {
            let edges = Some(quantiles(&cells, EVEN));
            asked.push((
                format!("even {measure}"),
                Quantity { reads: reads.clone(), edges, ..Quantity::default() },
            ));
        }
        let is_own = is_input || measure.contains("self.v");
        let mut forms = Vec::<Candidate>::new();
        for (name, given) in asked {
            let cut = |ranges: Option<usize>| survey.edges(&cells, ranges.unwrap_or(FINE));
            let quantity = discretise(&name, given, &cells, readings, FEW_NUMBERS, cut)?;
            let is_new = name.starts_with("even ")
                || forms.iter().all(|fine| quantity.count() < fine.quantity.count());
            let series = series(&quantity, &cells, readings);
            if is_new && quantity.count() <= LOW.values && series.varies() {
                let is_last = name.ends_with("[-1]");
                forms.push(Candidate {
                    name,
                    measure: measure.clone(),
                    quantity,
                    series,
                    is_last,
                    is_own,
                });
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

    /// A sensor grown around the `last` action and each of some `cores`, from the game alone: what the
    /// player has been doing predicts better, but corrects no mistake in play. There are none unless
    /// the first core, which is a forecast, foretells the action. With them comes its loss.
    fn steering(&self, cores: &[Vec<String>], last: &[usize]) -> Option<(f64, Vec<Vec<usize>>)> {
        let named = |name: &str| self.candidates.iter().position(|it| it.name == name);
        let form = |measure: &String| named(&format!("even {measure}")).or(named(measure));
        let cores: Option<Vec<Vec<usize>>> =
            cores.iter().map(|it| it.iter().map(form).collect()).collect();
        let cores = cores.filter(|cores| !cores.is_empty())?;
        let nothing = self.survey.forecast([]);
        let mut known = self.combine(&nothing, last);
        let mut last = last.to_vec();
        let beat = self.best(&known, |it| it.measure.contains('%'));
        if let Some((_, beat)) = beat.filter(|it| it.0 < known.loss * (1.0 - STRONG_BEAT)) {
            known = self.combine(&known, &[beat]);
            last.push(beat);
        }
        (self.size(&last) * self.size(&cores[0]) <= MAX_VALUES).then_some(())?;
        let loss = self.combine(&known, &cores[0]).loss;
        (loss <= known.loss * (1.0 - FORESEEING)).then_some(())?;
        let cores = cores.iter().map(|core| [&last[..], core].concat());
        let grow = |core: Vec<usize>| {
            self.grow(&nothing, STEERING_VALUES, &core, |it| !it.is_own && !it.is_aim())
        };
        Some((loss, cores.filter(|core| self.size(core) <= STEERING_VALUES).map(grow).collect()))
    }

    /// One sensor of at most `values` values, which keeps its `core` and adds to what is `known`.
    fn grow(
        &self,
        known: &Forecast,
        values: usize,
        core: &[usize],
        is_allowed: impl Fn(&Candidate) -> bool + Sync,
    ) -> Vec<usize> {
        let (mut loss, mut members) = (self.combine(known, core).loss, core.to_vec());
        loop {
            // Adds a candidate, perhaps in place of a member or after making a member rough.
            let mut starts = vec![members.clone()];
            for at in core.len()..members.len() {
                let (mut without, mut rougher) = (members.clone(), members.clone());
                let member: &Candidate = &self.candidates[without.remove(at)];
                rougher[at] += 1;
                starts.push(without);
                if self
                    .candidates
                    .get(rougher[at])
                    .is_some_and(|next| next.name == format!("rough {}", member.name))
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
            let sensor = self.grow(known, budget.values, &[], |it| is_allowed(it) && is_free(it));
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
