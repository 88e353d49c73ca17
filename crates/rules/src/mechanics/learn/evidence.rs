//! How the rules fare on some play.

use std::collections::{BTreeMap, BTreeSet};

use onlooker_scene::Observations;
use serde::Serialize;

use super::happenings::{Happening, Happenings, Occurrence, Sort, What};
use super::occurrences::{self, FLIGHT};
use super::timeline::Timeline;
use crate::lists::Count;
use crate::mechanics::model::{CERTAIN, Effect, Mechanics, Motion, Odds, Rule, apart};

/// The share of the probability that is kept for outcomes that a rule does not list.
const UNLISTED: f64 = 0.02;

/// How well the rules foretell one sort of event. An event counts as foretold if it comes at the
/// usual delay after a rule's trigger.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct EventScore {
    /// How many the play holds, and how many the rules call for.
    pub happened: usize,
    pub predicted: usize,
    /// Those that are both.
    pub right: usize,
    /// How many would be right if the same number were called for at random moments.
    pub right_by_chance: f64,
}

/// What some play says of the mechanics.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Evidence {
    /// `hits` are bounces, pushes and removals; then `points` and `deaths`.
    pub events: BTreeMap<&'static str, EventScore>,
    /// How many outcomes were left to chance: whether an uncertain rule fires, which award, which speed.
    pub chance_outcomes: usize,
    /// The mean surprise at them in nats, and that if each listed outcome were as likely.
    pub log_loss: Option<f64>,
    pub uniform_log_loss: Option<f64>,
    /// By entity and rule: its triggers, and those that all its effects followed. Absent for the
    /// rules that no touch or limit triggers.
    #[serde(skip)]
    pub(crate) rules: Vec<Vec<Option<Count>>>,
}

fn name(sort: Sort) -> Option<&'static str> {
    match sort {
        Sort::Vanish => None,
        Sort::Remove | Sort::Bounce(_) | Sort::Push => Some("hits"),
        Sort::Points => Some("points"),
        Sort::LoseLife => Some("deaths"),
    }
}

struct Judge<'a> {
    timeline: &'a Timeline<'a>,
    happenings: &'a Happenings,
    taken: BTreeSet<Happening>,
    /// Each outcome's surprise, and that under even odds.
    surprises: Vec<[f64; 2]>,
    evidence: Evidence,
}

impl Mechanics {
    /// Tries each rule at every moment of some play that triggers it.
    pub fn evidence(&self, plays: &[Observations]) -> Evidence {
        let timeline = &Timeline::new(plays, &self.entities);
        let happenings = &Happenings::of(timeline, &self.entities);
        let mut judge = Judge {
            timeline,
            happenings,
            taken: BTreeSet::new(),
            surprises: Vec::new(),
            evidence: Evidence::default(),
        };
        for (at, entity) in self.entities.iter().enumerate() {
            let count = |rule: &Rule| {
                let mut found =
                    occurrences::find(timeline, happenings, &self.entities, at, &rule.trigger);
                found.retain(|it| it.contact.meets(&rule.conditions));
                (!found.is_empty()).then(|| judge.try_rule(rule, &found))
            };
            let counts = entity.rules.iter().map(count).collect();
            judge.evidence.rules.push(counts);
        }
        let Judge { mut evidence, surprises, taken, .. } = judge;
        let is_marching = |at: usize| {
            matches!(self.entities[timeline.tracklets[at].entity].motion, Motion::Marches(_))
        };
        for happening in happenings.all() {
            let name = match happening.0 {
                // Most ends are of things that leave the screen, so only those put down to a hit count.
                What::End(_) if !taken.contains(&happening) => continue,
                // A formation turns as one, and is counted by the member that reached the edge.
                What::Turn(at, _) if is_marching(at) && !taken.contains(&happening) => continue,
                What::Points => "points",
                What::LifeLost => "deaths",
                _ => "hits",
            };
            evidence.events.entry(name).or_default().happened += 1;
        }
        evidence.chance_outcomes = surprises.len();
        [evidence.log_loss, evidence.uniform_log_loss] = [0, 1].map(|at| {
            (!surprises.is_empty())
                .then(|| surprises.iter().map(|it| it[at]).sum::<f64>() / surprises.len() as f64)
        });
        evidence
    }
}

impl Judge<'_> {
    fn try_rule(&mut self, rule: &Rule, found: &[Occurrence]) -> Count {
        let mut all_followed = vec![true; found.len()];
        let chance = f64::from(rule.chance) / f64::from(CERTAIN);
        for sort in rule.effects.iter().filter_map(Sort::of) {
            let window = self.happenings.usual_window(found, sort);
            let followed = self.happenings.following(found, sort, window, &self.taken);
            all_followed.iter_mut().zip(&followed).for_each(|(all, it)| *all &= it.is_some());
            if let Some(name) = name(sort) {
                self.taken.extend(followed.iter().flatten());
                let score = self.evidence.events.entry(name).or_default();
                score.predicted += found.len();
                score.right += followed.iter().flatten().count();
                score.right_by_chance +=
                    found.iter().map(|it| self.happenings.by_chance(it, sort, window)).sum::<f64>();
            }
            for (it, (_, frame)) in
                found.iter().zip(followed).filter_map(|(it, followed)| Some((it, followed?)))
            {
                self.try_odds(rule, sort, it, frame);
            }
        }
        let surprise =
            |followed: &bool| [-if *followed { chance } else { 1.0 - chance }.ln(), 2f64.ln()];
        self.surprises.extend(all_followed.iter().filter(|_| rule.chance < CERTAIN).map(surprise));
        Count { steps: found.len(), right: all_followed.into_iter().filter(|it| *it).count() }
    }

    fn try_odds(&mut self, rule: &Rule, sort: Sort, occurrence: &Occurrence, frame: usize) {
        let cases = rule.cases.iter().filter(|case| occurrence.contact.meets(&case.conditions));
        let mut effects = cases.map(|case| &case.effect).chain(&rule.effects);
        let surprise = effects.find_map(|effect| match (effect, sort) {
            (Effect::Points(odds), Sort::Points) => {
                Some(surprise(odds, |it| *it == self.happenings.points[&frame]))
            }
            (Effect::Speed(odds), Sort::Bounce(_)) => {
                let flight = self.timeline.tracklets[occurrence.subject].after(frame + 2, FLIGHT);
                Some(surprise(odds, |it| {
                    apart(*it, flight.velocity.map(i32::abs)) <= flight.error().max(150)
                }))
            }
            _ => None,
        });
        self.surprises.extend(surprise.flatten());
    }
}

/// At the outcome that `happened`, by the odds and by even ones. Absent where there is no choice.
fn surprise<T>(odds: &Odds<T>, happened: impl Fn(&T) -> bool) -> Option<[f64; 2]> {
    let total: f64 = odds.iter().map(|it| f64::from(it.0)).sum();
    let shares = odds
        .iter()
        .find(|it| happened(&it.1))
        .map(|it| [f64::from(it.0) / total, 1.0 / odds.len() as f64]);
    (odds.len() > 1).then(|| {
        shares.map_or([UNLISTED; 2], |it| it.map(|it| it * (1.0 - UNLISTED))).map(|it| -it.ln())
    })
}
