//! Plain sentences that stand for rules, as `it follows the player` does. The brief is written in
//! them, and so were the mechanics of version 2.

mod events;
mod motion;
mod read;

use events::Event;
use motion::Motion;
pub(super) use read::FORMS;

use super::phrases::Read;
use crate::language::{Aspect, Character, GAME, Rule, Rules};

/// The sentences under one kind.
#[derive(Default)]
pub(super) struct Shorthand {
    motions: Vec<Motion>,
    events: Vec<Event>,
    /// In version 2: whether its decision list moved it, made it and removed it.
    pub is_exact: bool,
}

impl Shorthand {
    /// Puts the rules that they stand for above those that the kind has. A rule that says what
    /// happens otherwise takes the place of the kind's own.
    pub fn expand(&self, rules: &mut Rules, character: usize) -> Read<()> {
        let (mut new, mut known) = (Vec::new(), rules.characters[character].clone());
        let marches = self.motions.iter().any(|motion| matches!(motion, Motion::Marches(_)));
        for (number, event) in (1..).zip(&self.events) {
            let of_game = event.expand(&mut known, character, marches, number, &mut new)?;
            rules.characters[GAME].rules.splice(0..0, of_game);
        }
        self.motions.iter().for_each(|motion| motion.expand(&mut known, &mut new));
        if self.is_exact {
            let runs = |rule: &Rule| {
                matches!(rule.aspect, Aspect::Points | Aspect::Life | Aspect::Remove(_))
            };
            new.iter_mut().for_each(|rule| rule.is_off = !runs(rule));
            known = Character { restarts: false, ..rules.characters[character].clone() };
        }
        let (finals, mut all): (Vec<_>, Vec<_>) = new.into_iter().partition(Rule::is_final);
        all.append(&mut rules.characters[character].rules);
        for last in finals.into_iter().rev() {
            let old = all.iter_mut().filter(|old| old.is_final() && old.aspect == last.aspect);
            old.for_each(|old| old.is_off = true);
            all.push(last);
        }
        rules.characters[character] = Character { rules: all, ..known };
        Ok(())
    }
}
