//! Learns mechanics from tracked play: first how each entity moves, then the events that account
//! for what else happens, and last whatever only running the game can settle.

mod births;
mod cases;
mod course;
mod effects;
mod evidence;
mod happenings;
mod motion;
mod occurrences;
mod timeline;
mod tune;

pub use evidence::{EventScore, Evidence};
use happenings::Happenings;
use onlooker_scene::{Model, Observations, Role};
use timeline::Timeline;

use crate::lists::Rules;
use crate::mechanics::model::{Entity, MOST_RULES, Mechanics, Odds};

impl Mechanics {
    /// Learns from play that was tracked by one tracker. `rules` are the decision lists of that play.
    pub fn fit(plays: &[Observations], rules: &Rules) -> Self {
        let Some(first) = plays.first() else { return Self::of_lists(rules) };
        let (timeline, mut entities) = Timeline::discover(plays);
        motion::fit(&timeline, &mut entities, rules, first);
        let happenings = Happenings::of(&timeline, &entities);
        let fatal = effects::fit(&timeline, &happenings, &mut entities);
        let course = course::fit(&timeline, &mut entities, &fatal, first);
        births::fit(&timeline, &mut entities, &fatal, &course, &first.layout.walls);
        entities.iter_mut().for_each(|entity| entity.rules.truncate(MOST_RULES));
        let mut mechanics = Self { course, entities };
        // Cases depend on just when a touch is taken to begin, which the tuning moves.
        cases::fit(&timeline, &happenings, &mut mechanics.entities);
        tune::margins(&mut mechanics, rules, plays);
        cases::fit(&timeline, &happenings, &mut mechanics.entities);
        tune::choose_exact(&mut mechanics, rules, plays);
        let shown = first.tracks.kinds.iter().enumerate().filter(|it| it.1.role == Role::Display);
        mechanics.entities.extend(shown.filter_map(|(kind, _)| course::fixture(first, kind)));
        mechanics
    }

    /// Mechanics that leave everything to some decision lists, and have no points or end.
    pub fn of_lists(rules: &Rules) -> Self {
        let entity = |(at, list): (usize, onlooker_scene::Learned)| Entity {
            kind: list.name.clone(),
            name: list.name,
            size: rules.size(at),
            exact: true,
            ..Entity::default()
        };
        Self {
            entities: rules.entities().into_iter().enumerate().map(entity).collect(),
            ..Self::default()
        }
    }
}

/// The value that this share of some values falls short of.
fn quantile(values: impl IntoIterator<Item = i32>, share: f64) -> Option<i32> {
    let mut values = Vec::from_iter(values);
    let at = (values.len().checked_sub(1)? as f64 * share).round() as usize;
    Some(*values.select_nth_unstable(at).1)
}

fn median(values: impl IntoIterator<Item = i32>) -> Option<i32> {
    quantile(values, 0.5)
}

/// The share of some things that hold, or 0 of none.
fn share(holding: impl IntoIterator<Item = bool>) -> f64 {
    let (part, whole) =
        holding.into_iter().fold((0, 0), |(part, whole), it| (part + u32::from(it), whole + 1u32));
    f64::from(part) / f64::from(whole.max(1))
}

/// Counts some values, the commonest first. Each joins the first before it that it is `like`.
fn tally<T>(values: impl IntoIterator<Item = T>, like: impl Fn(&T, &T) -> bool) -> Odds<T> {
    let mut odds: Odds<T> = Vec::new();
    for value in values {
        match odds.iter_mut().find(|known| like(&known.1, &value)) {
            Some(known) => known.0 += 1,
            None => odds.push((1, value)),
        }
    }
    odds.sort_by_key(|it| -it.0);
    odds
}

/// Drops the outcomes that are so rare beside the commonest that they are likelier tracking errors.
fn common<T>(mut odds: Odds<T>, most: usize) -> Odds<T> {
    let least = odds.first().map_or(0, |it| (it.0 / 8 + 1).max(it.0.min(3) - 1));
    odds.retain(|it| it.0 >= least);
    odds.truncate(most);
    odds
}

/// The prequential code length of some counts of outcomes, in nats: the summed surprise at each
/// outcome given only those before it, by the Krichevsky-Trofimov estimator. A rule is therefore
/// always judged on play that it has not yet seen.
fn code_length(counts: &[usize]) -> f64 {
    let prior = counts.len() as f64 / 2.0;
    let each = counts.iter().map(|count| libm::lgamma(*count as f64 + 0.5) - libm::lgamma(0.5));
    libm::lgamma(counts.iter().sum::<usize>() as f64 + prior)
        - libm::lgamma(prior)
        - each.sum::<f64>()
}
