//! Ties a death at an edge to the leaving of what caused it. Left to separate luck, a missed ball
//! would often go at no cost, and a life would go while it was still in play.

use std::collections::BTreeSet;

use super::quantile;
use crate::language::{Amount, Aspect, Condition, Feature, Rule, Rules, Side, Term};
use crate::timeline::{Stake, Timeline, Tracklet};

/// The share of the departures by an edge that must come with a death, and how many at least.
const TOGETHER: f64 = 0.7;
const FEWEST: usize = 3;

/// How many rules [`tie`] may add to these.
pub(super) fn room<'r>(rules: impl Iterator<Item = &'r Rule>) -> usize {
    let edges = rules.filter(|rule| rule.aspect == Aspect::Life).filter_map(Rule::edge);
    BTreeSet::from_iter(edges.map(|(side, _)| side.index())).len()
}

/// Replaces the rules of such an edge by a certain vanishing, and a death that waits for it.
pub(super) fn tie(timeline: &Timeline, rules: &mut Rules) {
    let others = rules.characters.iter_mut().enumerate();
    for (at, known) in others.filter(|(_, known)| !timeline.is_player(known)) {
        for side in Side::ALL {
            let limit = |rule: &Rule, aspect| {
                rule.edge()
                    .filter(|edge| rule.aspect == aspect && edge.0 == side)
                    .map(|edge| edge.1)
            };
            let limits = known.rules.iter().filter_map(|rule| limit(rule, Aspect::Life));
            let Some(near) = limits.min_by_key(|limit| limit * side.sign()) else { continue };
            let Some(exit) = exit(timeline, at, side, near) else { continue };
            // A rule of both ends of its range may have been learned from this one alone.
            let back = Side { onward: !side.onward, ..side };
            let leaves_both_ways = known.range.is_some_and(|range| {
                let far = beyond(timeline, at, back, range[side.axis][back.end()]);
                far.filter(|one| timeline.ends_in_play(one)).count() >= FEWEST
            });
            known.rules.retain(|rule| {
                let is_of_ends = rule.aspect == Aspect::Vanish && rule.ends() == Some(side.axis);
                limit(rule, Aspect::Life).or(limit(rule, Aspect::Vanish)).is_none()
                    && (leaves_both_ways || !is_of_ends)
            });
            let past =
                |limit| Condition::beyond(Term::Mine(Feature::Ahead(side.axis)), side, limit);
            let leaving = Condition::at_least(Term::Mine(Feature::Leaving), 1);
            let tied = [
                Rule::new([past(exit)], Aspect::Vanish, Amount::YES),
                Rule::new([past(near), leaving], Aspect::Life, Amount::YES),
            ];
            known.rules.splice(..0, tied);
            known.rules.sort_by_key(|rule| rule.aspect.index());
        }
    }
}

/// The first place at which a kind's objects no longer show, if leaving beyond a limit takes a life.
fn exit(timeline: &Timeline, character: usize, side: Side, limit: i32) -> Option<i32> {
    let is_fatal = |one: &&Tracklet| {
        let mut deaths = timeline.events[Stake::Death as usize].iter();
        deaths.any(|(date, _)| date.abs_diff(one.end()) <= timeline.slack())
    };
    let (fatal, others): (Vec<_>, Vec<_>) =
        beyond(timeline, character, side, limit).partition(is_fatal);
    let all = fatal.len() + others.iter().filter(|one| timeline.ends_in_play(one)).count();
    let is_tied = fatal.len() >= FEWEST && fatal.len() as f64 >= TOGETHER * all as f64;
    let last_seen = fatal.iter().map(|one| one.place(one.end())[side.axis] * side.sign());
    quantile(last_seen, 0.9).filter(|_| is_tied).map(|furthest| (furthest + 1) * side.sign())
}

/// A kind's tracklets that end beyond a limit.
fn beyond<'t>(
    timeline: &'t Timeline,
    character: usize,
    side: Side,
    limit: i32,
) -> impl Iterator<Item = &'t Tracklet> {
    timeline.of(character).filter(move |one| one.ends_beyond(side, limit))
}
