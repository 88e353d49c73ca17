//! The rules as a plan takes them.

use crate::language::{Aspect, CERTAIN, Condition, Rule, Rules, Whom};

/// A change that is less likely than this is left out of plans.
const UNLIKELY: i32 = CERTAIN / 5;

impl Rules {
    /// Only what a plan needs: points, lives and the likely changes.
    pub fn for_planning(&self) -> Self {
        let mut rules = self.paying_at_touch();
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

    /// A pickup pays only at the touch that removes it. Were it enough to come near, a player
    /// could hover there and be paid again and again.
    pub fn paying_at_touch(&self) -> Self {
        let mut rules = self.clone();
        for (at, known) in rules.characters.iter_mut().enumerate() {
            let awards = known.rules.iter_mut().filter(|rule| rule.aspect == Aspect::Points);
            for near in awards.flat_map(|rule| rule.trigger.iter_mut().chain(&mut rule.conditions))
            {
                if let Some((whom, gap)) = near.contact().filter(|_| near.term.is_clearance())
                    && let Some(reach) = self.pickup_reach(at, whom).filter(|reach| *reach < gap)
                {
                    *near = Condition::at_most(near.term, reach);
                }
            }
        }
        rules
    }

    /// Where one of two is the player, the clearance at which its touch removes the other.
    fn pickup_reach(&self, one: usize, other: Whom) -> Option<i32> {
        let reach = |[player, pickup]: [usize; 2]| {
            let ends =
                self.characters[pickup].running().filter(|rule| rule.aspect == Aspect::Vanish);
            let touches = ends.filter_map(Rule::contact).filter(|met| met.0 == Whom::Kind(player));
            touches.map(|(_, gap)| gap).max().filter(|_| self.characters[player].is_confined)
        };
        let pairs = self.members(&other).iter().flat_map(|other| [[one, *other], [*other, one]]);
        pairs.filter_map(reach).max()
    }
}
