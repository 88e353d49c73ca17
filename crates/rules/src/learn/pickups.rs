//! Ties the award of a touch to the vanishing that the same touch brings. Were it enough to come
//! near, a player could hover by a pickup and be paid again and again.

use super::odds::{firings, share_out, stake_of};
use super::quantile;
use crate::game::TOUCH_DOUBT;
use crate::language::{Aspect, CERTAIN, Condition, Feature, Relation, Rule, Rules, Term, Whom};
use crate::timeline::{Stake, Timeline};

/// The share of a rule's awards that must come with the vanishing, and how many at least.
const TOGETHER: f32 = 0.7;
const FEWEST: f32 = 2.5;
/// A plan does not count on a vanishing that is less likely, and so would never be paid.
const LEAST_CHANCE: i32 = CERTAIN / TOUCH_DOUBT;

/// Makes such awards wait for the vanishing, and dates the points from it.
pub(super) fn tie(timeline: &Timeline, rules: &mut Rules) {
    // Each rule of a gain with its tied forms, by their places in one trial of them all.
    let (mut trial, mut suspects) = (rules.clone(), Vec::new());
    for (at, known) in rules.characters.iter().enumerate() {
        let all = known.rules.iter().enumerate();
        for (loose, rule) in all.filter(|(_, rule)| stake_of(rule) == Some(Stake::Gain)) {
            let tried = &mut trial.characters[at].rules;
            let first = tried.len();
            tried.extend(tied_forms(rules, at, rule));
            suspects.push((at, loose, first..tried.len()));
        }
    }
    if suspects.iter().all(|(.., forms)| forms.is_empty()) {
        return;
    }
    let mut firings = firings(timeline, &trial);
    let (own, mut chances): (Vec<_>, Vec<_>) = suspects
        .iter()
        .map(|&(at, loose, _)| {
            let chance = rules.characters[at].rules[loose].chance as f32 / CERTAIN as f32;
            (firings.remove(&[at, loose]).unwrap_or_default(), chance)
        })
        .unzip();
    let credits = share_out(timeline, Stake::Gain, &own, &mut chances);
    let gains = &timeline.events[Stake::Gain as usize];
    let mut lags = vec![0; gains.len()];
    for (((at, loose, forms), own), credits) in suspects.into_iter().zip(own).zip(credits) {
        let paid: f32 = credits.iter().map(|credit| credit.1).sum();
        let onsets = own.firings.iter().filter(|firing| firing.1).count();
        // The awards that a form keeps, times the share of its firings that have one, must be
        // nearly as much as now.
        let mut least = TOGETHER * paid * paid / onsets.max(1) as f32;
        for tied in forms {
            let held = &firings[&[at, tied]];
            let lagged = |&(gain, share): &(usize, f32)| {
                let date = gains[gain].0;
                Some((gain, share, held.near(date).first()?.0 as i32 - date as i32))
            };
            let lagged = Vec::from_iter(credits.iter().filter_map(lagged));
            let kept: f32 = lagged.iter().map(|(_, share, _)| share).sum();
            let merit = kept * kept / held.firings.len().max(1) as f32;
            if kept >= FEWEST.max(TOGETHER * paid) && merit >= least {
                least = merit;
                rules.characters[at].rules[loose] = trial.characters[at].rules[tied].clone();
                lagged.into_iter().for_each(|(gain, _, lag)| lags[gain] = lag);
            }
        }
    }
    // The points may have been dated from a mere coming near.
    let delay = &mut rules.course.points_delay;
    *delay = (*delay - quantile(lags, 0.5).unwrap_or(0)).max(0);
    tell_once(rules);
}

/// Each of two may have been blamed for one touch. By separate luck it would at times pay twice.
fn tell_once(rules: &mut Rules) {
    let mut told = Vec::new();
    for (at, known) in rules.characters.iter_mut().enumerate() {
        known.rules.retain(|rule| {
            let Some(parties) = parties(at, rule) else { return true };
            let is_new = !told.contains(&parties);
            told.push(parties);
            is_new
        });
    }
}

/// Who vanishes at whose touch, if a rule of points asks for no more than that.
fn parties(owner: usize, rule: &Rule) -> Option<[Whom; 2]> {
    let (whom, _) = rule.contact().filter(|_| rule.aspect == Aspect::Points)?;
    match rule.conditions[..] {
        [_, last] if last.term == Term::Mine(Feature::Leaving) => Some([Whom::Kind(owner), whom]),
        [_, last] if last.term.feature() == Some(Feature::Leaving) => {
            Some([whom, Whom::Kind(owner)])
        }
        _ => None,
    }
}

/// A rule of points at a touch, made to wait for each of the two that vanishes at that touch.
fn tied_forms(rules: &Rules, owner: usize, rule: &Rule) -> Vec<Rule> {
    let Some((whom, gap)) = rule.contact() else { return Vec::new() };
    // The clearance at which one vanishes at another's touch.
    let reach = |one: usize, other: usize| {
        let is_end = |end: &&Rule| end.aspect == Aspect::Vanish && end.chance >= LEAST_CHANCE;
        let touches = rules.characters[one].running().filter(is_end).filter_map(Rule::contact);
        touches.filter(|(met, _)| rules.members(met).contains(&other)).map(|(_, gap)| gap).max()
    };
    let tied = |leaving: Term| {
        let reaches = rules.members(&whom).iter().map(|other| match leaving {
            Term::Mine(_) => reach(owner, *other),
            _ => reach(*other, owner),
        });
        let reach = reaches.collect::<Option<Vec<_>>>()?.into_iter().max()?;
        let mut tied = rule.clone();
        tied.conditions.retain(|old| !old.term.is_clearance() || old.term.whom() != Some(whom));
        let near = Condition::at_most(Term::Between(whom, Relation::Sweep), gap.max(reach));
        tied.conditions.extend([near, Condition::at_least(leaving, 1)]);
        Some(tied)
    };
    let leavings = [Term::Mine(Feature::Leaving), Term::Theirs(whom, Feature::Leaving)];
    leavings.into_iter().filter_map(tied).collect()
}
