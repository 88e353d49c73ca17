//! How often each rule decides, how often it is right, and where to see it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::rule::{Amount, Aspect, Rule};
use super::text::Words;
use super::world::{Body, Shown, Truth, World};
use super::{Predictor, Rules};
use crate::play::{Play, scramble};

/// Steps, and those of them that were predicted rightly.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Count {
    pub steps: usize,
    pub right: usize,
}

impl Count {
    fn add(&mut self, right: bool) {
        self.steps += 1;
        self.right += usize::from(right);
    }

    pub fn accuracy(&self) -> Option<f64> {
        (self.steps > 0).then(|| self.right as f64 / self.steps as f64)
    }
}

/// One step of one object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Moment {
    /// Which of the recordings, from 0.
    pub recording: usize,
    /// The frame that the step leads into.
    pub frame: usize,
    pub id: u32,
}

/// A rule's commonest mistake.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    pub moment: Moment,
    /// What the rule said there, in words.
    pub said: String,
    /// What it should have said.
    pub happened: String,
    /// How often it misses by just that much.
    pub times: usize,
}

/// What is known of one rule.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Evidence {
    /// The steps that it decides.
    pub support: Count,
    pub held_out: Count,
    /// A step on which it is right.
    pub example: Option<Moment>,
    pub failure: Option<Failure>,
}

/// Evidence for each rule of each entity. With a `draft`, the frames after each play's end are
/// held out, and scored by what the draft says.
pub(super) fn gather(rules: &Rules, plays: &[Play], draft: Option<&Rules>) -> Vec<Vec<Evidence>> {
    let mut logs =
        Vec::from_iter(rules.characters.iter().map(|it| vec![RuleLog::default(); it.rules.len()]));
    for (recording, play) in plays.iter().enumerate() {
        let mut predictor = Predictor::new(rules, play.tracks);
        let mut rival = draft.map(|draft| Predictor::new(draft, play.tracks));
        for frame in 0..play.tracks.scenes.len() {
            predictor.advance(frame);
            predictor.world.plan();
            rival.iter_mut().for_each(|rival| rival.advance(frame));
            let rival = rival.as_mut().filter(|_| frame >= play.end).map(|rival| {
                rival.world.plan();
                &rival.world
            });
            let shown = predictor.shown.as_deref().filter(|_| frame > 0);
            for (entity, logs) in logs.iter_mut().enumerate() {
                let Some(shown) = shown else { break };
                log_steps(&predictor.world, rival, entity, shown, [recording, frame], logs);
            }
        }
    }
    let close = |(log, rule): (RuleLog, &Rule)| log.close(Words(&rules.characters), rule.aspect);
    let entities = logs.into_iter().zip(&rules.characters);
    entities.map(|(logs, it)| logs.into_iter().zip(&it.rules).map(close).collect()).collect()
}

fn log_steps(
    world: &World,
    rival: Option<&World>,
    entity: usize,
    shown: &[Shown],
    [recording, frame]: [usize; 2],
    logs: &mut [RuleLog],
) {
    let character = &world.characters[entity];
    for (at, body) in world.bodies(entity).iter().enumerate() {
        let truth = Truth::of(entity, body, shown);
        for (rule, said) in body.plan.decided.into_iter().flatten() {
            let (aspect, log) =
                (character.rules[usize::from(rule)].aspect, &mut logs[usize::from(rule)]);
            let Some(happened) = truth.says(aspect) else { continue };
            let appeared = shown.iter().find(|now| now.character == entity && !body.visible);
            let id = appeared.map_or(body.id, |now| now.id);
            log.add(Moment { recording, frame, id }, [said, happened]);
            if let Some(rival) = rival {
                let same = rival.characters.iter().position(|other| other.name == character.name);
                let twin = same.and_then(|same| rival.bodies(same).get(at));
                log.evidence
                    .held_out
                    .add(twin.is_some_and(|twin| planned(twin, aspect) == happened));
            }
        }
    }
}

fn planned(body: &Body, aspect: Aspect) -> i16 {
    match aspect {
        Aspect::Vanish => (!body.plan.visible).into(),
        Aspect::Appear => body.plan.visible.into(),
        Aspect::Entry(axis) => body.plan.position[axis],
        Aspect::Move(axis) => body.plan.position[axis].saturating_sub(body.position[axis]),
        Aspect::Rounding(axis) => (body.plan.rounds[axis] == Some(true)).into(),
        Aspect::Symbol => body.plan.symbol,
    }
}

#[derive(Clone, Default)]
struct RuleLog {
    evidence: Evidence,
    /// By how much it missed: how often, and one such step with what was said and what happened.
    mistakes: BTreeMap<i32, (usize, Moment, [i16; 2])>,
}

impl RuleLog {
    fn add(&mut self, moment: Moment, [said, happened]: [i16; 2]) {
        // Each step has the same chance of being the one that is kept.
        let replaces = |count: usize| scramble(moment.frame as u64).is_multiple_of(count as u64);
        self.evidence.support.add(said == happened);
        if said != happened {
            let miss = i32::from(happened) - i32::from(said);
            let kept = self.mistakes.entry(miss).or_insert((0, moment, [said, happened]));
            kept.0 += 1;
            if replaces(kept.0) {
                (kept.1, kept.2) = (moment, [said, happened]);
            }
        } else if replaces(self.evidence.support.right) {
            self.evidence.example = Some(moment);
        }
    }

    fn close(self, words: Words, aspect: Aspect) -> Evidence {
        let commonest = self.mistakes.into_values().max_by_key(|mistake| mistake.0);
        let failure = commonest.map(|(times, moment, values)| {
            let [said, happened] = values.map(|it| words.outcome(aspect, &Amount::constant(it)));
            Failure { moment, said, happened, times }
        });
        Evidence { failure, ..self.evidence }
    }
}
