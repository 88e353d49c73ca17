//! The rules that a sentence which starts with `when` stands for.

use std::mem::discriminant;

use crate::language::{AXES, Amount, Aspect, Axis, Character, Condition, FINE, Feature, LARGEST};
use crate::language::{Pair, Parent, Relation, Rule, Side, Term, Values, Whom};
use crate::text::phrases::Read;

/// The most sets of one sentence's cases that can hold together.
const MOST_MIXES: usize = 128;

pub(super) type Odds<T> = Vec<(i32, T)>;

#[derive(Clone)]
pub(super) struct Event {
    pub trigger: Trigger,
    pub conditions: Vec<Condition>,
    pub chance: i32,
    pub effects: Vec<Effect>,
    /// Each joins the effects, or replaces the one of its sort, where its conditions hold.
    pub cases: Vec<(Vec<Condition>, Effect)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trigger {
    Touches(Whom, Pair),
    /// It gets as far as a coordinate, heading that way.
    Reaches(Side, i32),
    MeetsWall(Axis),
    /// Their number is under `count`, and has not changed for `wait` frames.
    Fewer {
        count: i32,
        wait: i32,
    },
    Age(i32),
    EachFrame,
}

#[derive(Clone, PartialEq)]
pub(super) enum Effect {
    Vanish,
    /// What it touched vanishes.
    Remove,
    /// By default along the axis of what it met.
    Bounce(Option<Axis>),
    Shift(Pair),
    Heads(Side),
    /// New speeds, with the signs that it has.
    Speed(Odds<Pair>),
    Velocity(Odds<Pair>),
    /// A velocity that overrides its motion for some frames.
    Push(Pair, i32),
    Points(Odds<i32>),
    LoseLife,
    /// A position and a velocity. With none, the kind's own rules give them.
    Appear(Option<Parent>, Odds<[Pair; 2]>),
    Return,
}

impl Effect {
    /// Effects of one group make rules together.
    fn group(&self) -> usize {
        match self {
            Self::Bounce(_) | Self::Heads(_) | Self::Speed(_) | Self::Velocity(_) => 0,
            Self::Points(_) => 1,
            _ => 2,
        }
    }
}

fn mine(feature: Feature) -> Term {
    Term::Mine(feature)
}

impl Event {
    /// Adds its rules to `rules`, and gives those that are the game's own. `mode` is one that no
    /// other event of the kind uses.
    pub fn expand(
        &self,
        known: &mut Character,
        character: usize,
        marches: bool,
        mode: i32,
        rules: &mut Vec<Rule>,
    ) -> Read<Vec<Rule>> {
        let cause = [self.cause(character, marches), self.conditions.clone()].concat();
        // What only removes things may fire again at once, on the next of them.
        let only_removes = self.effects.contains(&Effect::Remove)
            && self.effects.iter().all(|one| one.group() > 0);
        let repeats =
            only_removes || matches!(self.trigger, Trigger::EachFrame | Trigger::Fewer { .. });
        let rule = |conditions: &[Condition], aspect, odds| {
            let (trigger, first): (_, &[_]) =
                if repeats { (Vec::new(), &cause) } else { (cause.clone(), &[]) };
            Rule {
                trigger,
                conditions: [first, conditions].concat(),
                chance: self.chance,
                aspect,
                odds,
                is_off: false,
            }
        };
        let first = rules.len();
        for (conditions, effects) in self.mixes(0)? {
            let moves =
                AXES.into_iter().filter_map(|axis| Some((axis, self.velocity(&effects, axis)?)));
            rules.extend(moves.map(|(axis, odds)| rule(&conditions, Aspect::Move(axis), odds)));
        }
        for (conditions, effects) in self.mixes(1)? {
            rules.extend(points(&effects).map(|odds| rule(&conditions, Aspect::Points, odds)));
        }
        let plain = self.effects.iter().map(|effect| (&[][..], effect));
        for (conditions, effect) in self
            .cases
            .iter()
            .rev()
            .map(|(conditions, effect)| (&conditions[..], effect))
            .chain(plain)
        {
            let one = |aspect, amount| rule(conditions, aspect, vec![(1, amount)]);
            match (effect, self.trigger) {
                (Effect::Vanish, _) => rules.push(one(Aspect::Vanish, Amount::YES)),
                (Effect::LoseLife, _) => rules.push(one(Aspect::Life, Amount::YES)),
                (Effect::Remove, Trigger::Touches(whom, _)) => {
                    rules.push(one(Aspect::Remove(whom), Amount::YES))
                }
                (Effect::Shift(by), _) => {
                    let axes = AXES.into_iter().filter(|axis| by[*axis] != 0);
                    rules.extend(axes.map(|axis| one(Aspect::Jump(axis), Amount::whole(by[axis]))));
                }
                (Effect::Push(velocity, frames), _) => {
                    let lasts = [
                        Condition::is(mine(Feature::Mode), mode),
                        Condition::at_most(mine(Feature::SinceMode), frames - 1),
                    ];
                    rules.push(one(Aspect::Mode, Amount::whole(mode)));
                    rules.extend(AXES.map(|axis| {
                        Rule::new(lasts, Aspect::Move(axis), Amount::fine(velocity[axis]))
                    }));
                }
                (Effect::Return, Trigger::Fewer { .. }) => {
                    rules.push(one(Aspect::Appear, Amount::ALL))
                }
                (Effect::Return, _) => rules.push(Rule::new(
                    [Condition::is(mine(Feature::Staying), 0)],
                    Aspect::Appear,
                    Amount::ALL,
                )),
                (Effect::Appear(parent, ways), trigger) => {
                    let mut appears = one(Aspect::Make(character), Amount::YES);
                    let mut places = Vec::new();
                    if let Trigger::Fewer { count, .. } = trigger {
                        (known.most, known.parent) =
                            (known.most.max(count as usize), parent.or(known.parent));
                        (appears.aspect, places) = (Aspect::Appear, appears.conditions.clone());
                    }
                    rules.push(appears);
                    rules.extend(entries(&places, *parent, ways));
                }
                _ => {}
            }
        }
        // With none of them left to ask, it is the game that scores.
        let is_of_game = |rule: &mut Rule| {
            matches!(self.trigger, Trigger::Fewer { .. })
                && matches!(rule.aspect, Aspect::Points | Aspect::Life)
        };
        let mut of_game = Vec::from_iter(rules.extract_if(first.., is_of_game));
        for condition in of_game.iter_mut().flat_map(|rule| &mut rule.conditions) {
            if let Term::Mine(feature) = condition.term {
                condition.term = Term::Theirs(Whom::Kind(character), feature);
            }
        }
        Ok(of_game)
    }

    fn cause(&self, character: usize, marches: bool) -> Vec<Condition> {
        match self.trigger {
            Trigger::Touches(whom, [x, y]) if x == y => {
                vec![Condition::at_most(Term::Between(whom, Relation::Clearance), x - 1)]
            }
            Trigger::Touches(whom, margin) => AXES
                .map(|axis| {
                    Condition::at_most(Term::Between(whom, Relation::Apart(axis)), margin[axis] - 1)
                })
                .into(),
            Trigger::Reaches(side, limit) => {
                let place =
                    if marches { Feature::Outermost(side) } else { Feature::Position(side.axis) };
                let heading =
                    Condition::beyond(mine(Feature::Direction(side.axis)), side, side.sign());
                vec![Condition::beyond(mine(place), side, limit), heading]
            }
            Trigger::MeetsWall(axis) => vec![Condition::at_most(mine(Feature::Headroom(axis)), -1)],
            Trigger::Fewer { count, wait } => {
                let steady =
                    (wait > 0).then_some(Condition::at_least(mine(Feature::SinceCount), wait));
                [Condition::at_most(Term::Count(Whom::Kind(character)), count - 1)]
                    .into_iter()
                    .chain(steady)
                    .collect()
            }
            Trigger::Age(age) => vec![Condition::at_least(mine(Feature::SinceAppearing), age)],
            Trigger::EachFrame => Vec::new(),
        }
    }

    /// For each set of a group's cases that can hold together, the largest first: their conditions,
    /// and the effects that there then are.
    fn mixes(&self, group: usize) -> Read<Vec<(Vec<Condition>, Vec<&Effect>)>> {
        let mut mixes: Vec<(Vec<Condition>, Vec<&Effect>)> = vec![Default::default()];
        for (conditions, effect) in self.cases.iter().filter(|case| case.1.group() == group) {
            let with = |(old, effects): &(Vec<_>, Vec<_>)| {
                Some((joined(old, conditions)?, [&effects[..], &[effect]].concat()))
            };
            let more = Vec::from_iter(mixes.iter().filter_map(with));
            mixes.retain(|_| !conditions.is_empty());
            mixes.extend(more);
            if mixes.len() > MOST_MIXES {
                return Err(
                    "too many of its `and if` lines can hold at once; write them as rules".into()
                );
            }
        }
        mixes.sort_by_key(|(_, effects)| std::cmp::Reverse(effects.len()));
        for (_, effects) in &mut mixes {
            let stands = |own: &&Effect| {
                own.group() == group
                    && effects.iter().all(|case| discriminant(*case) != discriminant(*own))
            };
            let own = Vec::from_iter(self.effects.iter().filter(stands));
            effects.splice(0..0, own);
        }
        Ok(mixes)
    }

    /// What some effects make of the velocity along an axis, if anything.
    fn velocity(&self, effects: &[&Effect], axis: Axis) -> Option<Odds<Amount>> {
        let met = match self.trigger {
            Trigger::Reaches(Side { axis, .. }, _) | Trigger::MeetsWall(axis) => axis,
            _ => 1,
        };
        // The sign is the old one or a set one, and the speed the old one or new ones.
        let (mut sign, mut is_set, mut speeds) = (1, false, None);
        for effect in effects {
            match effect {
                Effect::Bounce(along) if along.unwrap_or(met) == axis => sign = -sign,
                Effect::Heads(side) if side.axis == axis => (sign, is_set) = (side.sign(), true),
                Effect::Speed(odds) => speeds = Some(odds),
                Effect::Velocity(odds) => (sign, is_set, speeds) = (1, true, Some(odds)),
                _ => {}
            }
        }
        let amount = |speed: i32| match is_set {
            true => Amount::fine(sign * speed),
            false => Amount::of(mine(Feature::Direction(axis))).times(sign * speed),
        };
        let old = mine(if is_set { Feature::Speed(axis) } else { Feature::Velocity(axis) });
        match speeds {
            Some(odds) => {
                Some(odds.iter().map(|(weight, speed)| (*weight, amount(speed[axis]))).collect())
            }
            None => (is_set || sign < 0).then(|| vec![(1, Amount::of(old).times(sign * FINE))]),
        }
    }
}

/// Both lists of conditions as one, unless they cannot both hold.
fn joined(old: &[Condition], new: &[Condition]) -> Option<Vec<Condition>> {
    let mut all = old.to_vec();
    for new in new {
        let same = all.iter_mut().find(|old| old.term == new.term && !old.negated && !new.negated);
        match (same.map(|old| &mut old.values), new.values) {
            (Some(Values::Range(low, high)), Values::Range(least, most)) => {
                (*low, *high) = (least.max(*low), most.min(*high));
                (low <= high).then_some(())?;
            }
            _ => all.push(*new),
        }
    }
    Some(all)
}

/// The odds of one award with the likeliest of any others added.
fn points(effects: &[&Effect]) -> Option<Odds<Amount>> {
    let mut awards = effects
        .iter()
        .filter_map(|effect| if let Effect::Points(odds) = effect { Some(odds) } else { None });
    let (first, more) = (awards.next()?, awards.map(|odds| odds[0].1).sum::<i32>());
    Some(
        first
            .iter()
            .map(|(weight, points)| {
                (*weight, Amount::whole((points + more).clamp(-LARGEST, LARGEST)))
            })
            .collect(),
    )
}

/// The rules of where a new object is and how it moves. Their odds are alike, and so fall alike.
fn entries(conditions: &[Condition], parent: Option<Parent>, ways: &Odds<[Pair; 2]>) -> Vec<Rule> {
    let rule = |aspect, amount: &dyn Fn(&[Pair; 2]) -> Amount| Rule {
        odds: ways.iter().map(|(weight, way)| (*weight, amount(way))).collect(),
        ..Rule::new(conditions, aspect, Amount::NO)
    };
    let along = |axis: Axis| {
        let from = |parent: Parent| {
            Amount::of(Term::Theirs(Whom::Kind(parent.character), Feature::Position(axis)))
        };
        let origin = parent.map_or(Amount::NO, from);
        [
            rule(Aspect::Entry(axis), &|way| origin.plus(way[0][axis] * FINE)),
            rule(Aspect::Launch(axis), &|way| Amount::fine(way[1][axis])),
        ]
    };
    AXES.into_iter().filter(|_| !ways.is_empty()).flat_map(along).collect()
}
