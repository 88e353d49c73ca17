//! The rules as a plan takes them.

use crate::language::{Aspect, CERTAIN, Rule, Rules};

/// A change that is less likely than this is left out of plans.
const UNLIKELY: i32 = CERTAIN / 5;

impl Rules {
    /// Only what a plan needs: points, lives and the likely changes.
    pub fn for_planning(&self) -> Self {
        let mut rules = self.clone();
        let is_stake = |rule: &Rule| matches!(rule.aspect, Aspect::Points | Aspect::Life);
        for known in &mut rules.characters {
            known.rules.retain(|rule| {
                !rule.is_off
                    && (is_stake(rule)
                        || rule.chance >= UNLIKELY / if rule.contact().is_some() { 2 } else { 1 })
            });
        }
        rules
    }
}
