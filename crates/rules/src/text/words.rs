//! Conditions, outcomes and rules in words.

use super::terms::{AXIS_NAMES, WAYS, quantity, saying};
use super::tokens::{decimal, name};
use crate::language::{AXES, Amount, Aspect, Axis, CERTAIN, Condition, FINE, Feature};
use crate::language::{Rule, Rules, Term, Values, Whom};

impl Rules {
    /// Everyone that a rule can speak of, by name.
    pub(super) fn names(&self) -> impl Iterator<Item = (Whom, &str)> + Clone {
        let kinds = self.characters.iter().enumerate().skip(1);
        let kinds = kinds.map(|(at, kind)| (Whom::Kind(at), &kind.name[..]));
        let groups = self.groups.iter().enumerate();
        let named = kinds.chain(groups.map(|(at, group)| (Whom::Group(at), &group.name[..])));
        let is_taken = named.clone().any(|(_, name)| name == "piece");
        named.chain([(Whom::Piece, if is_taken { "scenery-piece" } else { "piece" })])
    }

    pub(super) fn plain_name(&self, whom: Whom) -> &str {
        self.names().find(|(known, _)| *known == whom).map_or("", |(_, name)| name)
    }

    fn other(&self, term: Term) -> String {
        term.whom().map(|whom| name(self.plain_name(whom))).unwrap_or_default()
    }

    pub(super) fn condition_in_words(&self, condition: &Condition) -> String {
        let (&Condition { term, values, negated }, other) = (condition, self.other(condition.term));
        let Some(quantity) = quantity(term, &other) else {
            return saying(term, &other, condition.holds(1)).unwrap_or_default();
        };
        let not = if negated { "not " } else { "" };
        let Values::Range(low, high) = values else {
            let is_member = |member: &i32| condition.holds(member * term.unit()) != negated;
            let members =
                (0..=Values::LARGEST_MEMBER).filter(is_member).map(|member| member.to_string());
            return format!("{quantity} is {not}one of {}", Vec::from_iter(members).join(", "));
        };
        let is_gap = matches!(term, Term::Between(..));
        for positive in [true, false] {
            let Some(saying) = saying(term, &other, positive) else { break };
            let by = condition.bound().filter(|bound| bound.0 == positive);
            match by.map(|(_, bound)| if positive { bound } else { -bound }) {
                _ if !is_gap
                    && [-1, 0, 1].map(|sign| condition.holds(sign))
                        == [!positive, false, positive] =>
                {
                    return saying;
                }
                Some(1) if is_gap => return saying,
                Some(by @ 0..) if is_gap => return format!("{saying} by {by} or more"),
                _ => {}
            }
        }
        let [least, most] = [low, high].map(|bound| f64::from(bound) / f64::from(term.unit()));
        match (low, high) {
            (i32::MIN, _) => format!("{quantity} is {not}at most {most}"),
            (_, i32::MAX) => format!("{quantity} is {not}at least {least}"),
            _ if low == high => format!("{quantity} is {not}{least}"),
            _ => format!("{quantity} is {not}from {least} to {most}"),
        }
    }

    fn amount_in_words(&self, amount: &Amount) -> String {
        let [times, plus] = [amount.times, amount.plus].map(decimal);
        if amount.is_dice() {
            return format!("anywhere from {plus} to {}", plus + times - 1.0);
        }
        let sum = match amount.term.and_then(|term| quantity(term, &self.other(term))) {
            None => plus.to_string(),
            Some(term) => {
                let product = match times {
                    1.0 => term,
                    -1.0 => format!("minus {term}"),
                    _ => format!("{times} times {term}"),
                };
                match amount.plus {
                    0 => product,
                    1.. => format!("{product} plus {plus}"),
                    _ => format!("{product} minus {}", -plus),
                }
            }
        };
        let part = match amount.over {
            1 => sum,
            2 => format!("half of ({sum})"),
            _ => format!("a quarter of ({sum})"),
        };
        match amount.limit {
            Amount::UNLIMITED => part,
            limit => format!("{part}, but at most {}", decimal(limit)),
        }
    }

    pub(crate) fn outcome_in_words(&self, aspect: Aspect, amount: &Amount) -> String {
        if let Some(idiom) = idioms().find(|idiom| (idiom.1, idiom.2) == (aspect, *amount)) {
            return idiom.0;
        }
        let (words, plus) = (self.amount_in_words(amount), decimal(amount.plus));
        let (is_constant, is_yes) = (*amount == Amount::fine(amount.plus), *amount != Amount::NO);
        let named = |verbs: [&str; 2], whom| {
            format!("{} {}", verbs[usize::from(is_yes)], name(self.plain_name(whom)))
        };
        match aspect {
            Aspect::Move(axis) if is_constant => {
                format!("move {} {}", WAYS[2 * axis + usize::from(plus > 0.0)], plus.abs())
            }
            Aspect::Move(axis) if *amount == toward(Feature::Position(axis), amount.plus) => {
                format!("jump to {} {plus}", AXIS_NAMES[axis])
            }
            Aspect::Move(axis) => format!("move in {} by {words}", AXIS_NAMES[axis]),
            Aspect::Jump(axis) if *amount == toward(Feature::Destination(axis), amount.plus) => {
                format!("shift to {} {plus}", AXIS_NAMES[axis])
            }
            Aspect::Jump(axis) => format!("shift in {} by {words}", AXIS_NAMES[axis]),
            Aspect::Entry(axis) => format!("appear at {} {words}", AXIS_NAMES[axis]),
            Aspect::Launch(axis) => format!("set out in {} at {words}", AXIS_NAMES[axis]),
            Aspect::Appear => format!("appear {words} at once"),
            Aspect::Remove(whom) => named(["leave", "remove"], whom),
            Aspect::Make(kind) => named(["make no", "make"], Whom::Kind(kind)),
            Aspect::Points if plus < 0.0 => format!("give the opponent {}", -plus),
            Aspect::Points => format!("score {words}"),
            Aspect::Mode => format!("enter mode {words}"),
            _ if is_constant => format!("show symbol {words}"),
            _ => format!("show {words}"),
        }
    }

    pub(crate) fn rule_in_words(&self, rule: &Rule) -> String {
        let list = |word: &str, conditions: &[Condition]| {
            let words = Vec::from_iter(conditions.iter().map(|one| self.condition_in_words(one)));
            (!words.is_empty()).then(|| format!("{word} {}", words.join(" and ")))
        };
        let clauses = [list("when", &rule.trigger), list("if", &rule.conditions)];
        let opening = match Vec::from_iter(clauses.into_iter().flatten()).join(", ") {
            none if none.is_empty() => "otherwise".into(),
            clauses => clauses + " then",
        };
        let chance = match rule.chance {
            CERTAIN => String::new(),
            chance => format!(", {}% of the time,", decimal(chance)),
        };
        let outcome = |(weight, amount): &(i32, Amount)| match rule.odds.len() {
            1 => self.outcome_in_words(rule.aspect, amount),
            _ => format!("{} (odds {weight})", self.outcome_in_words(rule.aspect, amount)),
        };
        let outcomes = Vec::from_iter(rule.odds.iter().map(outcome)).join(" or ");
        format!("{}{opening}{chance} {outcomes}", if rule.is_off { "off: " } else { "" })
    }
}

/// The amount that takes a coordinate to a place.
pub(crate) fn toward(coordinate: Feature, place: i32) -> Amount {
    Amount::of(Term::Mine(coordinate)).times(-FINE).plus(place)
}

/// The outcomes that have a phrase of their own.
pub(super) fn idioms() -> impl Iterator<Item = (String, Aspect, Amount)> {
    let (no, yes, mine) = (Amount::NO, Amount::YES, |own| Amount::of(Term::Mine(own)));
    let fixed = [
        ("vanish", Aspect::Vanish, yes),
        ("stay in sight", Aspect::Vanish, no),
        ("appear", Aspect::Appear, yes),
        ("stay out of sight", Aspect::Appear, no),
        ("all come back", Aspect::Appear, Amount::ALL),
        ("lose a life", Aspect::Life, yes),
        ("lose no life", Aspect::Life, no),
        ("keep my symbol", Aspect::Symbol, mine(Feature::Symbol)),
    ];
    let along = move |axis: Axis| {
        let (name, line) = (AXIS_NAMES[axis], ["column", "row"][axis]);
        let (velocity, moves, rounds) =
            (mine(Feature::Velocity(axis)), Aspect::Move(axis), Aspect::Rounding(axis));
        [
            (format!("stay still in {name}"), moves, no),
            (format!("keep going in {name}"), moves, velocity),
            (format!("mirror {name}"), moves, velocity.times(-FINE)),
            (format!("keep my {name} rhythm"), moves, mine(Feature::Rhythm(axis))),
            (format!("halve the {name} gap to my dial"), moves, mine(Feature::Pull)),
            (format!("be drawn on an even {line}"), rounds, yes),
            (format!("be drawn on my exact {line}"), rounds, no),
            (format!("be drawn in {name} as before"), rounds, mine(Feature::Rounded(axis))),
        ]
    };
    let fixed = fixed.map(|(words, aspect, amount)| (words.to_owned(), aspect, amount));
    fixed.into_iter().chain(AXES.into_iter().flat_map(along))
}
