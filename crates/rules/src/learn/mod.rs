//! The one learner. It reads each kind's facts off the play, learns a decision list for each of its
//! questions by minimum description length, and blames points and deaths on objects.

mod blame;
mod course;
mod exits;
mod hiding;
mod list;
pub(crate) mod odds;
mod pickups;
mod question;
mod sample;
mod search;
mod split;
mod survey;
mod vocabulary;
mod wrecks;

use list::{Ladder, List};
use onlooker_scene::{Layout, Observations, Role, Tracks};
use question::Question;
use rayon::prelude::*;
use sample::{Sample, Subject};

use crate::RulesError;
use crate::dial::Dial;
use crate::language::{AXES, Amount, Aspect, Character, Feature, Rule, Rules, Term, Whom};
use crate::text::MOST_RULES;
use crate::timeline::Timeline;

/// Dials whose paces differ by less than one part in this many are the same.
const SAME_GAIN: i32 = 50;

const MOST_JITTER: f32 = 0.05;
const LEAST_EXACTNESS: f32 = 0.9;

/// How to learn rules.
#[derive(Debug, Clone, PartialEq)]
pub struct Params {
    /// The most rules for one kind.
    pub most_rules: usize,
    /// Picks the steps that are kept of long play.
    pub seed: u64,
}

impl Default for Params {
    fn default() -> Self {
        Self { most_rules: 40, seed: 0 }
    }
}

impl Params {
    /// Learns from play that was tracked by one tracker. A fifth of it, in stretches of a few
    /// seconds, is kept from the search: a rule must hold there too.
    pub fn fit(&self, plays: &[Observations]) -> Result<Rules, RulesError> {
        if !(1..=MOST_RULES).contains(&self.most_rules) {
            return Err(RulesError::MostRules(self.most_rules));
        }
        let mut followed = plays.iter().flat_map(|play| play.tracks.scenes.iter().rev().skip(1));
        if followed.all(|scene| scene.objects.is_empty()) {
            return Err(RulesError::NothingToLearn);
        }
        let (mut rules, mut timeline) = survey::survey(plays);
        let samples = Sample::take(&timeline, &rules, self.seed);
        let lists =
            samples.par_iter().with_max_len(1).map(|sample| lists(&timeline, &rules, sample));
        let (lists, blamed): (Vec<_>, _) =
            rayon::join(|| lists.collect(), || blame::blame(&timeline, &samples));
        let mut ranked = vec![Vec::new(); rules.characters.len()];
        for (sample, list) in samples.iter().zip(lists) {
            ranked[sample.character].extend(list);
        }
        blamed
            .into_iter()
            .for_each(|(character, rule)| ranked[character].push(vec![(f32::MAX, vec![rule])]));
        for (known, ranked) in rules.characters.iter_mut().zip(ranked) {
            let spare = exits::room(ranked.iter().flatten().flat_map(|(_, rules)| rules));
            known.rules = strongest(ranked, self.most_rules.saturating_sub(spare));
        }
        exits::tie(&timeline, &mut rules);
        odds::allow_for_chance(&timeline, &mut rules);
        pickups::tie(&timeline, &mut rules);
        timeline.date(&rules.course, &rules.characters);
        odds::weigh(&timeline, &mut rules);
        survey::settle(&mut rules);
        Ok(rules)
    }

    /// The same from tracks alone, with no pieces, points or lives.
    pub fn fit_tracks(&self, recordings: &[Tracks]) -> Result<Rules, RulesError> {
        self.fit(&Vec::from_iter(recordings.iter().map(bare)))
    }
}

pub(crate) fn bare(tracks: &Tracks) -> Observations {
    let layout = Layout { walls: tracks.scenery.clone(), ..Layout::default() };
    Observations::new(tracks.clone(), layout, vec![Default::default(); tracks.scenes.len()])
}

/// The lists of one sample's questions.
fn lists(timeline: &Timeline, rules: &Rules, sample: &Sample) -> Vec<Ladder> {
    let known = &rules.characters[sample.character];
    let (is_player, [first, second]) = (timeline.is_player(known), sample.axes);
    // Each question with its most rules, and how much a nat of it matters to a game.
    let questions: &[(Aspect, usize, f32)] = match sample.subject {
        _ if known.role == Role::Display => &[],
        Subject::Absent => &[
            (Aspect::Appear, 3, 4.0),
            (Aspect::Entry(0), 3, 2.0),
            (Aspect::Entry(1), 3, 2.0),
            (Aspect::Launch(0), 3, 2.0),
            (Aspect::Launch(1), 3, 2.0),
        ],
        Subject::Bodies => &[
            (Aspect::Move(first), 12, 1.0),
            (Aspect::Move(second), 12, 1.0),
            (Aspect::Jump(0), 3, 1.0),
            (Aspect::Jump(1), 3, 1.0),
            (Aspect::Rounding(0), 4, 1.0),
            (Aspect::Rounding(1), 4, 1.0),
            (Aspect::Remove(Whom::Piece), 2, 8.0),
            if is_player { (Aspect::Symbol, 6, 0.1) } else { (Aspect::Vanish, 5, 3.0) },
        ],
    };
    let learn = |&(aspect, most, weight): &(Aspect, usize, f32)| {
        let list = Question::new(timeline, sample, aspect).map(|question| answer(question, most));
        Vec::from_iter(list.into_iter().flatten().map(|(gain, rules)| (gain * weight, rules)))
    };
    questions.par_iter().with_max_len(1).map(learn).collect()
}

/// Uneven steps that no rules foretell exactly are taken roughly, so that rules go on what matters.
fn answer(mut question: Question, most: usize) -> Ladder {
    let is_uneven = question.jitter() > MOST_JITTER;
    let exact = (!is_uneven || question.sample.is_favoured).then(|| List::learn(&question, most));
    if let Some(exact) = exact.filter(|list| !is_uneven || list.accuracy() >= LEAST_EXACTNESS) {
        return exact.ladder();
    }
    question.is_rough = true;
    List::learn(&question, most).ladder()
}

/// At most so many rules in all, by shortening the list whose weakest rule is worth least.
fn strongest(mut ladders: Vec<Ladder>, most: usize) -> Vec<Rule> {
    let worth = |ladder: &Ladder| ladder.last().map_or(f32::INFINITY, |(worth, _)| *worth);
    while ladders
        .iter()
        .filter_map(|ladder| ladder.last())
        .map(|(_, rules)| rules.len())
        .sum::<usize>()
        > most
    {
        ladders.iter_mut().min_by(|a, b| worth(a).total_cmp(&worth(b))).and_then(Vec::pop);
    }
    let mut rules = Vec::from_iter(
        ladders.into_iter().filter_map(|mut ladder| ladder.pop()).flat_map(|(_, rules)| rules),
    );
    rules.sort_by_key(|rule| rule.aspect.index());
    rules
}

impl Rules {
    /// How far a frame of the stick turns the first dial, if there is one.
    pub fn dial_gain(&self) -> Option<f64> {
        self.characters
            .iter()
            .find_map(|known| Some(f64::from(known.dial?.gain.abs()) * known.dial?.skip as f64))
    }

    /// Measures each dial again on play from another emulator, whose paddles may turn at another
    /// pace or by another stick. Exceptions to the dials are dropped.
    pub fn remeasure_dials(&mut self, tracks: &Tracks) {
        for known in &mut self.characters {
            let Some((old, kind)) = known.dial.zip(tracks.kind_named(&known.kind)) else {
                continue;
            };
            let sightings = tracks.scenes.iter().map(|scene| {
                (
                    scene.action.buttons.direction(),
                    scene.of_kind(kind).map(|object| object.position),
                )
            });
            let is_unlike = |new: &Dial| {
                new.stick != old.stick || (new.gain - old.gain).abs() * SAME_GAIN > old.gain.abs()
            };
            let dial = Dial::fit(&[sightings.collect()], old.skip).filter(is_unlike).unwrap_or(old);
            // An exception that holds the object still at one place would trap every plan there.
            known.rules.retain(|rule| rule.aspect != Aspect::Move(dial.axis));
            known.rules.push(Rule::new(
                [],
                Aspect::Move(dial.axis),
                Amount::of(Term::Mine(Feature::Pull)),
            ));
            known.dial = Some(dial);
        }
    }
}

/// The value that this share of some values falls short of.
fn quantile(values: impl IntoIterator<Item = i32>, share: f64) -> Option<i32> {
    let mut values = Vec::from_iter(values);
    let at = (values.len().checked_sub(1)? as f64 * share).round() as usize;
    Some(*values.select_nth_unstable(at).1)
}

/// The share of some things that hold, or 0 of none.
fn share(holding: impl IntoIterator<Item = bool>) -> f64 {
    let (part, whole) = holding
        .into_iter()
        .fold((0, 0), |(part, whole), holds| (part + u32::from(holds), whole + 1u32));
    f64::from(part) / f64::from(whole.max(1))
}

/// Each value with the sum of its weights, the heaviest first.
fn tally<T: Ord + Copy>(values: impl IntoIterator<Item = (T, f32)>) -> Vec<(T, f32)> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable_by_key(|(value, _)| *value);
    let sum = |same: &[(T, f32)]| (same[0].0, same.iter().map(|(_, weight)| weight).sum::<f32>());
    let mut sums = Vec::from_iter(values.chunk_by(|a, b| a.0 == b.0).map(sum));
    sums.sort_by(|a, b| b.1.total_cmp(&a.1));
    sums
}

fn commonest<T: Ord + Copy>(values: impl IntoIterator<Item = T>) -> Option<T> {
    tally(values.into_iter().map(|value| (value, 1.0))).first().map(|(value, _)| *value)
}

/// Whether a character has been at more than one place along each axis.
fn mobile(known: &Character) -> [bool; 2] {
    AXES.map(|axis| known.range.is_some_and(|range| range[axis][0] < range[axis][1]))
}
