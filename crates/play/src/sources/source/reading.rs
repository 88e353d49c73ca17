//! Works out how imported actions are meant, from how the player answers them.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use onlooker_recording::ActionSet;
use onlooker_recording::import::{Align, Contents, Motion, Response};

use super::joins::Stretch;
use super::pictures::{Pictures, difference};
use crate::games::ale::FULL_SET;
use crate::games::manifest::MANIFEST;
use crate::games::profile::Profile;

/// The evidence is weighed after this many pictures, and at each doubling up to the most.
const FIRST_LOOK: usize = 256;
const MOST_PICTURES: usize = 8192;
/// The t value that ends the looking early, and the one that will do when all has been seen.
/// Chance gives about 4, among so many movers and lags.
const PLAIN: f64 = 12.0;
const ENOUGH: f64 = 7.0;
/// The most environments whose steps are looked for in turn.
const MOST_ENVIRONMENTS: usize = 16;

/// Each is absent where the evidence is not clear.
#[derive(Debug, Clone, Copy)]
pub struct Reading {
    pub set: Option<ActionSet>,
    pub align: Option<Align>,
}

/// One way to number the actions: what each code is in the full set.
type Numbering<'a> = &'a [u8];

pub struct Evidence<'a> {
    pub contents: &'a Contents,
    pub profile: &'a Profile,
    pub frame_skip: Option<u32>,
    /// Each picture that has an action, with that action's step.
    pairs: Vec<(usize, usize)>,
}

impl<'a> Evidence<'a> {
    pub fn new(
        contents: &'a Contents,
        profile: &'a Profile,
        frame_skip: Option<u32>,
        stretches: &[Stretch],
    ) -> Self {
        let pairs = stretches
            .iter()
            .flat_map(|stretch| stretch.pictures.clone().zip(stretch.steps.clone()));
        Self { contents, profile, frame_skip, pairs: pairs.collect() }
    }

    /// Fills in what is not `stated`.
    pub fn settle(&self, stated: Reading, pictures: &mut Pictures) -> Result<Reading> {
        let (mut reading, numberings) = (stated, self.numberings(stated.set));
        if numberings.len() == 1 && stated.set.is_none() {
            reading.set = Some(ActionSet::Full);
        }
        let codes = self.contents.codes.as_deref().unwrap_or_default();
        if codes.windows(2).all(|two| two[0] == two[1]) {
            // An action that never changes is the same on either picture.
            reading.align.get_or_insert(Align::LedTo);
        }
        let pairs = &self.pairs[..self.pairs.len().min(MOST_PICTURES)];
        let pushes =
            Vec::from_iter(numberings.iter().map(|numbering| self.pushes(numbering, pairs)));
        if !codes.is_empty() && !self.contents.is_export {
            self.check_one_environment(&numberings, pictures)?;
        }
        let mut motion = Motion::default();
        while (reading.set.is_none() || reading.align.is_none()) && motion.pictures() < pairs.len()
        {
            let end = (2 * motion.pictures()).max(FIRST_LOOK).min(pairs.len());
            for &(picture, _) in &pairs[motion.pictures()..end] {
                motion.push(pictures.get(picture)?);
            }
            let least = if end == pairs.len() { ENOUGH } else { PLAIN };
            let responses = Vec::from_iter(pushes.iter().map(|pushes| motion.response(pushes)));
            let best = responses
                .iter()
                .max_by(|a, b| fit(a).total_cmp(&fit(b)))
                .expect("there is a numbering");
            if best.strength() >= least * least {
                reading.set = reading.set.or(self.action_set(&responses));
                reading.align = reading.align.or(self.alignment(best, least));
            }
        }
        reading.set = reading.set.or(self.fills_minimal_set().then_some(ActionSet::Minimal));
        Ok(reading)
    }

    /// The stated numbering, or else the full set and each minimal one that would read otherwise.
    fn numberings(&self, stated: Option<ActionSet>) -> Vec<Numbering<'a>> {
        let used = self.used();
        let fits = |set: &Numbering| used.last().is_none_or(|&highest| highest < set.len());
        let mut minimal = match self.profile.minimal_actions() {
            Some(set) => vec![set],
            // Play uses most of its own set, and leaves wide gaps only in the full one.
            None => {
                let sets =
                    MANIFEST.roms.games.values().filter_map(|rom| rom.minimal_actions.as_deref());
                let is_used = |set: &Numbering| stated.is_some() || 3 * used.len() >= 2 * set.len();
                BTreeSet::from_iter(sets.filter(fits).filter(is_used)).into_iter().collect()
            }
        };
        match stated {
            Some(ActionSet::Minimal) if !minimal.is_empty() => return minimal,
            Some(_) => minimal.clear(),
            None => minimal
                .retain(|set| fits(set) && used.iter().any(|&code| usize::from(set[code]) != code)),
        }
        [vec![&FULL_SET[..]], minimal].concat()
    }

    /// The codes that were written as numbers.
    fn used(&self) -> BTreeSet<usize> {
        let steps = self.pairs.iter().map(|pair| pair.1).filter(|&step| !self.is_named(step));
        steps.filter_map(|step| Some(*self.contents.codes.as_ref()?.get(step)? as usize)).collect()
    }

    fn is_named(&self, step: usize) -> bool {
        self.contents.named.get(step) == Some(&true)
    }

    fn pushes(&self, numbering: Numbering, pairs: &[(usize, usize)]) -> Vec<[i8; 2]> {
        let direction = |code: u8| {
            self.profile.buttons_of(code, ActionSet::Full).unwrap_or_default().direction()
        };
        let directions = FULL_SET.map(|code| direction(code).map(|way| way as i8));
        let push = |step: usize| {
            let numbering = if self.is_named(step) { &FULL_SET } else { numbering };
            let code = numbering.get(*self.contents.codes.as_ref()?.get(step)? as usize)?;
            Some(directions[usize::from(*code)])
        };
        pairs.iter().map(|pair| push(pair.1).unwrap_or_default()).collect()
    }

    /// The first response is to the full set.
    fn action_set(&self, responses: &[Response]) -> Option<ActionSet> {
        let (full, minimal) =
            (fit(&responses[0]), responses[1..].iter().map(fit).fold(0.0, f64::max));
        if self.profile.minimal_actions().is_none() {
            // Some other game's set is bound to read the directions alike.
            (full >= 0.95 * minimal && responses[0].is_forward).then_some(ActionSet::Full)
        } else if full.max(minimal) > 1.4 * full.min(minimal) {
            Some(if full > minimal { ActionSet::Full } else { ActionSet::Minimal })
        } else {
            self.fills_minimal_set().then_some(ActionSet::Minimal)
        }
    }

    /// Whether the play uses every action of the game's minimal set, and no other.
    fn fills_minimal_set(&self) -> bool {
        let count = self.profile.minimal_actions().map(<[u8]>::len);
        self.pairs.len() >= FIRST_LOOK
            && count == Some(self.used().len())
            && count == self.used().last().map(|last| last + 1)
    }

    fn alignment(&self, response: &Response, least: f64) -> Option<Align> {
        let Response { t_values, stride, alternates, .. } = *response;
        let peak = Some(t_values.into_iter().fold(0.0, f64::max)).filter(|&peak| peak >= least)?;
        let onset = t_values.iter().position(|t| t.abs() > (0.1 * peak).max(2.5))?;
        let is_clear = t_values[onset] > (0.2 * peak).max(4.0);
        if onset == 0 && is_clear {
            return Some(Align::LedTo);
        }
        // Many games take a frame to show a push, which looks like an action taken on the picture.
        // The lag hides within a step only where frames are skipped, and the player then strides.
        let codes = self.contents.codes.as_deref().unwrap_or_default();
        let changes = Vec::from_iter((1..codes.len()).filter(|&at| codes[at] != codes[at - 1]));
        let (is_held, is_export) =
            (changes.len() * 4 < codes.len(), self.contents.is_named_as_export);
        let (is_every_frame, is_skipped) = match self.frame_skip {
            Some(skip) => (skip == 1, skip > 2),
            None if alternates => (is_held || onset > 1, false),
            None => (
                is_held && stride < if is_export { 5.0 } else { 1.5 },
                onset == 1 && stride > if is_held { 6.0 } else { 3.5 },
            ),
        };
        // A game that reads its stick on every other frame is a frame later for half the pushes,
        // or for all of them if they come on the wrong frames.
        let even = changes.iter().filter(|&&at| at % 2 == 0).count();
        let is_locked = alternates && even.min(changes.len() - even) * 5 < changes.len();
        let lag = MANIFEST.roms.games.get(&self.profile.name).and_then(|rom| rom.input_lag);
        let is_late = peak >= 10.0 && lag.is_some_and(|lag| onset > lag + usize::from(is_locked));
        // Silence before the onset counts only where an answer of its size would have been heard.
        let loudest_before = t_values[..onset].iter().fold(0.0, |most, t| t.abs().max(most));
        let is_sudden = t_values[onset] > (3.5 * loudest_before).max(5.5);
        // Long pushes turn a paddle's knob past its stop, and turning it back takes a step too.
        let may_be_slack = onset == 1 && changes.len() * 8 < codes.len();
        if onset > 0 && is_sudden && (is_skipped && !may_be_slack || is_late) {
            Some(Align::TakenOn)
        } else {
            (is_every_frame && (is_export || is_clear && lag == Some(onset)))
                .then_some(Align::LedTo)
        }
    }

    /// Refuses the steps of several environments in turn. A game that flickers also looks more like
    /// itself two pictures back, but its player answers the actions in between too.
    fn check_one_environment(
        &self,
        numberings: &[Numbering],
        pictures: &mut Pictures,
    ) -> Result<()> {
        const PLACES: usize = 3;
        let mut distances = [0; MOST_ENVIRONMENTS + 1];
        let room = self.pairs.len().saturating_sub(MOST_ENVIRONMENTS + 1);
        for start in (1..=PLACES).map(|place| room * place / PLACES).filter(|_| room > 100) {
            let first = pictures.get(self.pairs[start].0)?.clone();
            for (gap, sum) in distances.iter_mut().enumerate().skip(1) {
                *sum +=
                    difference(pictures.get(self.pairs[start + gap].0)?, &first, 0..first.height());
            }
        }
        let Some(count) =
            (2..=MOST_ENVIRONMENTS).find(|&gap| distances[gap] * 5 < distances[1] * 4)
        else {
            return Ok(());
        };
        let turn = |first: usize| {
            Vec::from_iter(
                self.pairs.iter().copied().skip(first).step_by(count).take(4 * FIRST_LOOK),
            )
        };
        let (mut own, mut other, mut motion) = (turn(0), turn(1), Motion::default());
        own.truncate(other.len());
        other.truncate(own.len());
        own.iter().try_for_each(|pair| pictures.get(pair.0).map(|frame| motion.push(frame)))?;
        let strength = |pairs: &[_]| {
            let of =
                |numbering: &Numbering| motion.response(&self.pushes(numbering, pairs)).strength();
            numberings.iter().map(of).fold(0.0, f64::max)
        };
        // In one play, the actions before and after these would each explain some of the same moves.
        let before = [&[own[0]], &turn(count - 1)[..]].concat();
        let rivals = strength(&other).max(strength(&before));
        if strength(&own) > (ENOUGH * ENOUGH).max(3.0 * rivals) {
            bail!(
                "it holds the steps of {count} environments in turn; save each environment's apart, \
                 as with obs[0::{count}]"
            );
        }
        Ok(())
    }
}

/// Scenery scrolls against the push, so a mover that goes backward still counts for something.
fn fit(response: &Response) -> f64 {
    response.strength() * if response.is_forward { 1.0 } else { 0.5 }
}
