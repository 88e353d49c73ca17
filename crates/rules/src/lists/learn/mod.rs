//! Learns a decision list for every kind, by minimum description length.

mod bits;
mod list;
mod outcomes;
mod sample;
mod search;
mod split;
mod survey;

use list::List;
use onlooker_scene::Role;
use outcomes::Question;
use rayon::prelude::*;
use sample::Sample;
use split::Splitter;
use survey::Survey;

use super::Params;
use super::rule::{Amount, Aspect, Character, Rule};
use super::term::{Axis, Feature, Term};
use crate::play::Play;

/// How many searches for a rule may go into one list.
const EFFORT: usize = 600;
/// More kinds of moving object than this share the effort of so many.
const FULL_KINDS: usize = 4;
/// A search that starts from a draft needs one part in this many of it.
const REFINING: usize = 4;

/// The rules of every kind that shows in the play. The search starts from those of a `draft`.
pub(super) fn characters(plays: &[Play], params: &Params, draft: &[Character]) -> Vec<Character> {
    let surveys = Survey::all(plays);
    let mut characters = Vec::from_iter(surveys.iter().map(|survey| survey.character.clone()));
    let same_kinds = draft.iter().map(|it| &it.name).eq(characters.iter().map(|it| &it.name));
    let is_planner =
        |at: &usize| surveys[*at].single && surveys[*at].character.role == Role::Moving;
    let moving = characters.iter().filter(|it| it.role == Role::Moving).count();
    let effort =
        EFFORT * FULL_KINDS / moving.max(FULL_KINDS) / if same_kinds { REFINING } else { 1 };
    let learn = |subject: usize, characters: &[Character]| {
        let terms = survey::terms(plays, &surveys, subject);
        let planners = Vec::from_iter((0..subject).filter(is_planner));
        let sample =
            Sample::take(plays, characters, &surveys, subject, &planners, terms, params.seed);
        let draft = draft.get(subject).filter(|_| same_kinds).map_or(&[][..], |it| &it.rules);
        rules(sample, &surveys[subject], params, draft, effort)
    };
    // Later kinds may use the plans of single ones, so those are learned in turn.
    let (planners, rest): (Vec<_>, Vec<_>) = (0..characters.len()).partition(is_planner);
    for subject in planners {
        characters[subject].rules = learn(subject, &characters);
    }
    let learned: Vec<_> = rest.par_iter().map(|subject| learn(*subject, &characters)).collect();
    rest.into_iter().zip(learned).for_each(|(subject, rules)| characters[subject].rules = rules);
    characters
}

fn rules(
    mut sample: Sample,
    survey: &Survey,
    params: &Params,
    draft: &[Rule],
    effort: usize,
) -> Vec<Rule> {
    let [first, second]: [Axis; 2] =
        if survey.unrest[0] <= survey.unrest[1] { [0, 1] } else { [1, 0] };
    let is_display = survey.character.role == Role::Display;
    let most = params.most_rules;
    // Each aspect may take a share of the rules that are left.
    let aspects = [
        (Aspect::Vanish, 5),
        (Aspect::Appear, 6),
        (Aspect::Entry(0), 10),
        (Aspect::Entry(1), 8),
        (Aspect::Move(first), 2),
        (Aspect::Move(second), if survey.shorts.is_empty() { 1 } else { 2 }),
        (Aspect::Rounding(0), 2),
        (Aspect::Rounding(1), 1),
        (Aspect::Symbol, if is_display { 1 } else { 4 }),
    ];
    let (mut rules, mut decided) = (Vec::new(), Vec::new());
    for (aspect, share) in aspects {
        let question = Question::new(&sample, aspect);
        let room = (most - rules.len()).div_ceil(share);
        let usable = |term| match term {
            Term::Mine(Feature::Coming(axis) | Feature::Turning(axis)) => decided.contains(&axis),
            _ => true,
        };
        let mut learned = Vec::new();
        if room > 0 && question.right(&aspect.otherwise()) != question.rows {
            let splitter = Splitter::new(&sample, &question.rows, usable);
            let draft =
                Vec::from_iter(draft.iter().filter(|rule| rule.terms().all(usable)).cloned());
            let cosmetic = aspect == Aspect::Symbol && !is_display;
            let effort = if cosmetic { effort / 16 } else { effort };
            // Comings, goings and scores are rare, and a game does not run without them.
            let penalty = match aspect {
                Aspect::Move(_) => 1.4,
                Aspect::Rounding(_) => 1.0,
                Aspect::Symbol if cosmetic => 10.0,
                Aspect::Symbol => 0.3,
                _ => 0.6,
            };
            learned = List::new(&question, splitter, &draft, effort).learn(room, penalty);
        }
        if let Aspect::Move(axis) = aspect {
            // A condition on following the dial would leave places from which nothing moves it.
            let pull = Amount::of(Term::Mine(Feature::Pull));
            learned
                .last_mut()
                .filter(|it| it.amount == pull)
                .into_iter()
                .for_each(|it| it.conditions.clear());
            let coming = predictions(&question, &learned);
            let strides = sample.column(Term::Mine(Feature::Stride(axis))).unwrap_or(&coming);
            let turns = |(by, stride): (&i16, &i16)| i16::from(by.signum() * stride.signum() < 0);
            let turning = coming.iter().zip(strides).map(turns).collect();
            sample.set_column(Term::Mine(Feature::Turning(axis)), turning);
            sample.set_column(Term::Mine(Feature::Coming(axis)), coming);
            decided.push(axis);
        }
        rules.append(&mut learned);
    }
    rules
}

/// What some rules say on each row.
fn predictions(question: &Question, rules: &[Rule]) -> Vec<i16> {
    let mut said = question.values(&question.aspect.otherwise());
    for rule in rules.iter().rev() {
        let holding = rule.conditions.iter().map(|condition| question.sample.holding(condition));
        let (holding, values) = (Vec::from_iter(holding), question.values(&rule.amount));
        for row in (0..said.len()).filter(|row| holding.iter().all(|rows| rows.has(*row))) {
            said[row] = values[row];
        }
    }
    said
}
