//! Learns how a rule's outcome depends on the touch: a small classification tree, grown while a
//! split shortens the prequential code of the outcomes.

use std::collections::BTreeSet;

use super::happenings::{Happening, Happenings, Occurrence, Sort};
use super::occurrences::{self, FLIGHT};
use super::timeline::Timeline;
use super::{code_length, common, share, tally};
use crate::mechanics::model::{
    Case, Condition, Contact, Effect, Entity, Feature, Motion, Odds, Pair, Rule, Side, Trigger,
    apart,
};
use crate::mechanics::velocity::Flight;

/// What a split must save, in nats, to pay for naming its feature and threshold.
const PRICE: f64 = 5.0;
const DEPTH: usize = 4;
/// A shorter flight does not show its speed.
const FEWEST_FRAMES: usize = 10;
/// Speeds this near, in thousandths of a pixel, are one.
const SAME_SPEED: i32 = 160;
/// If this share of touches leaves something as it was, it is taken to do so as a rule.
const UNCHANGED: f64 = 0.75;

/// Gives every rule of touching its cases.
pub(super) fn fit(timeline: &Timeline, happenings: &Happenings, entities: &mut [Entity]) {
    for entity in 0..entities.len() {
        for at in 0..entities[entity].rules.len() {
            let rule = &entities[entity].rules[at];
            if !matches!(rule.trigger, Trigger::Touches { .. }) {
                continue;
            }
            let mut found =
                occurrences::find(timeline, happenings, entities, entity, &rule.trigger);
            found.retain(|it| it.contact.meets(&rule.conditions));
            if rule.effects.contains(&Effect::Remove) {
                // A graze that removed nothing would be credited with the effects of the next hit.
                let window = happenings.usual_window(&found, Sort::Remove);
                let mut removed = happenings
                    .following(&found, Sort::Remove, window, &BTreeSet::new())
                    .into_iter();
                found.retain(|_| removed.next().flatten().is_some());
            }
            let hits = |sort: Sort| {
                let window = happenings.usual_window(&found, sort);
                let followed = happenings.following(&found, sort, window, &BTreeSet::new());
                Vec::from_iter(
                    found.iter().zip(followed).filter_map(|(it, followed)| Some((it, followed?.1))),
                )
            };
            let mut cases = Vec::new();
            if let Some(axis) =
                rule.bounce().filter(|_| entities[entity].motion == Motion::Straight)
            {
                cases.extend(rebounds(timeline, &hits(Sort::Bounce(axis)), axis));
            }
            cases.extend(points(rule, happenings, &hits(Sort::Points)));
            entities[entity].rules[at].cases = cases;
        }
    }
}

/// The odds of some awards.
pub(super) fn awards(points: impl Iterator<Item = i32>) -> Odds<i32> {
    let mut odds = tally(points, i32::eq);
    let total: i32 = odds.iter().map(|it| it.0).sum();
    odds.retain(|it| it.0 >= 2 && it.0 * 30 >= total || total < 8);
    odds.truncate(8);
    if odds.is_empty() { vec![(1, 1)] } else { odds }
}

fn points(rule: &Rule, happenings: &Happenings, hits: &[(&Occurrence, usize)]) -> Vec<Case> {
    if !rule.effects.iter().any(|it| matches!(it, Effect::Points(_))) {
        return Vec::new();
    }
    let samples =
        Vec::from_iter(hits.iter().map(|(it, frame)| (it.contact, happenings.points[frame])));
    let leaves = tree(samples, &[Feature::Origin, Feature::Area], DEPTH)
        .into_iter()
        .filter(|leaf| !leaf.0.is_empty());
    leaves
        .map(|(conditions, odds)| Case { conditions, effect: Effect::Points(common(odds, 4)) })
        .collect()
}

/// How a bounce sets the way across its axis, and the speeds.
fn rebounds(timeline: &Timeline, hits: &[(&Occurrence, usize)], axis: usize) -> Vec<Case> {
    let flight = |(it, frame): &(&Occurrence, usize)| {
        (it.contact, timeline.tracklets[it.subject].after(frame + 2, FLIGHT))
    };
    let mut flights: Vec<(Contact, Flight)> =
        hits.iter().map(flight).filter(|it| it.1.frames >= FEWEST_FRAMES).collect();
    flights.sort_by_key(|it| std::cmp::Reverse(it.1.frames));
    let is_like = |a: &Pair, b: &Pair| apart(*a, *b) <= SAME_SPEED;
    let known = tally(flights.iter().map(|it| it.1.simplest().map(i32::abs)), is_like);
    let class = |velocity: Pair| {
        let speed = velocity.map(i32::abs);
        known.iter().map(|it| it.1).find(|it| is_like(it, &speed)).unwrap_or(speed)
    };
    let (mut cases, across) = (Vec::new(), 1 - axis);

    let ways = flights.iter().filter(|it| it.1.velocity[across].abs() > SAME_SPEED);
    let ways = Vec::from_iter(ways.map(|(contact, after)| (*contact, after.velocity[across] > 0)));
    if share(ways.iter().map(|(contact, onward)| (contact.velocity[across] > 0) == *onward))
        < UNCHANGED
    {
        let leaves =
            tree(ways, &[Feature::Offset(across), Feature::Velocity(across)], 2).into_iter();
        let heads = |(conditions, odds): (_, Odds<bool>)| Case {
            conditions,
            effect: Effect::Heads(Side { axis: across, onward: odds[0].1 }),
        };
        cases.extend(leaves.filter(|leaf| !leaf.0.is_empty()).map(heads));
    }

    let is_kept = |(contact, after): &(Contact, Flight)| {
        apart(contact.velocity.map(i32::abs), class(after.velocity)) <= 2 * SAME_SPEED
    };
    let mostly_kept = share(flights.iter().map(is_kept)) >= UNCHANGED;
    let speeds = flights
        .iter()
        .map(|it| (it.0, Some(class(it.1.velocity)).filter(|_| !mostly_kept || !is_kept(it))));
    let features = [
        Feature::Hits,
        Feature::Distance(across),
        Feature::Offset(across),
        Feature::Origin,
        Feature::Speed(axis),
        Feature::Speed(across),
    ];
    for (conditions, odds) in
        tree(speeds.collect(), &features, DEPTH).into_iter().filter(|leaf| leaf.1[0].1.is_some())
    {
        let speeds =
            common(odds, 4).into_iter().filter_map(|(weight, speed)| Some((weight, speed?)));
        cases.push(Case { conditions, effect: Effect::Speed(speeds.collect()) });
    }
    cases
}

/// A condition without which an effect seldom follows, if there is one.
pub(super) fn precondition(
    occurrences: &[Occurrence],
    followed: &[Option<Happening>],
) -> Option<Condition> {
    let samples =
        occurrences.iter().zip(followed).map(|(it, followed)| (it.contact, followed.is_some()));
    match &tree(samples.collect(), &[Feature::Rebound(0), Feature::Rebound(1), Feature::Area], 1)[..]
    {
        [a, b] if a.1[0].1 != b.1[0].1 => Some(if a.1[0].1 { a.0[0] } else { b.0[0] }),
        _ => None,
    }
}

/// The leaves, each with its conditions and the odds of its outcomes.
fn tree<T: Copy + PartialEq>(
    samples: Vec<(Contact, T)>,
    features: &[Feature],
    depth: usize,
) -> Vec<(Vec<Condition>, Odds<T>)> {
    let odds = tally(samples.iter().map(|it| it.1), T::eq);
    let split = features
        .iter()
        .filter(|_| depth > 0)
        .filter_map(|it| Some((best_split(&samples, &odds, *it)?, *it)));
    let Some(((_, least), feature)) = split.rev().max_by(|a, b| a.0.0.total_cmp(&b.0.0)) else {
        return Vec::from_iter((!odds.is_empty()).then_some((Vec::new(), odds)));
    };
    let (high, low): (Vec<_>, Vec<_>) =
        samples.into_iter().partition(|it| it.0.value(feature) >= least);
    let mut leaves = Vec::new();
    for (part, range) in [(low, [i32::MIN, least - 1]), (high, [least, i32::MAX])] {
        for (mut conditions, odds) in tree(part, features, depth - 1) {
            match conditions.iter_mut().find(|it| it.feature == feature) {
                Some(it) => it.range = [it.range[0].max(range[0]), it.range[1].min(range[1])],
                None => conditions.insert(0, Condition { feature, range }),
            }
            leaves.push((conditions, odds));
        }
    }
    leaves
}

/// The nats that the best threshold on a feature saves, if it pays, and the least value above it.
fn best_split<T: PartialEq>(
    samples: &[(Contact, T)],
    odds: &Odds<T>,
    feature: Feature,
) -> Option<(f64, i32)> {
    let class = |outcome: &T| odds.iter().position(|it| it.1 == *outcome).unwrap_or(0);
    let mut rows = Vec::from_iter(samples.iter().map(|it| (it.0.value(feature), class(&it.1))));
    rows.sort_unstable();
    let (mut below, mut above) =
        (vec![0; odds.len()], Vec::from_iter(odds.iter().map(|it| it.0 as usize)));
    let (whole, mut best) = (code_length(&above), None::<(f64, i32)>);
    for pair in rows.windows(2) {
        below[pair[0].1] += 1;
        above[pair[0].1] -= 1;
        if pair[0].0 < pair[1].0 {
            let saved = whole - code_length(&below) - code_length(&above);
            best = best
                .filter(|best| best.0 >= saved)
                .or(Some((saved, roundest(pair[0].0, pair[1].0))));
        }
    }
    best.filter(|best| best.0 > PRICE)
}

/// The roundest number that is over `low` and at most `high`, near the middle.
fn roundest(low: i32, high: i32) -> i32 {
    let rounded = |step: i32| (low.midpoint(high).div_euclid(step) + 1) * step;
    [1000, 500, 100].map(rounded).into_iter().find(|it| *it <= high).unwrap_or(high)
}
