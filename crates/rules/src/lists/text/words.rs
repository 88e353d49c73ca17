//! The words for each term, condition and outcome. The reader looks these up, so they stand once.

use super::tokens::name;
use crate::lists::rule::{Amount, Aspect, Character, Condition, Rule, Values};
use crate::lists::term::{Axis, Control, Feature, Relation, Term};

pub(super) const AXIS_NAMES: [&str; 2] = ["x", "y"];
/// By axis, then toward smaller and larger coordinates.
pub(super) const WAYS: [[&str; 2]; 2] = [["left", "right"], ["up", "down"]];
const SIDES: [[&str; 2]; 2] = [["left of", "right of"], ["above", "below"]];
fn ago(frames: usize) -> String {
    match frames {
        0 => String::new(),
        1 => " 1 frame ago".into(),
        _ => format!(" {frames} frames ago"),
    }
}

/// Speaks of the kinds of one model.
#[derive(Clone, Copy)]
pub(crate) struct Words<'a>(pub &'a [Character]);

impl Words<'_> {
    fn kind(self, kind: usize) -> String {
        name(&self.0[kind].name)
    }

    /// The name of a quantity. A term that is only true or false has none.
    pub(super) fn term(self, term: Term) -> Option<String> {
        let axis = |axis: Axis| AXIS_NAMES[axis];
        Some(match term {
            Term::Mine(own) => owned(own, ["I", "me", "my"])?,
            Term::Theirs(kind, theirs) => {
                let kind = self.kind(kind);
                owned(theirs, [&kind, &kind, &format!("{kind}'s")])?
            }
            Term::Between(kind, relation) => {
                let kind = self.kind(kind);
                match relation {
                    Relation::Gap(a, 0) => format!("the {} gap to {kind}", axis(a)),
                    Relation::Gap(a, n) => {
                        format!("the {} gap to where {kind} was{}", axis(a), ago(n))
                    }
                    Relation::FineGap(a) => format!("the exact {} gap to {kind}", axis(a)),
                    Relation::ComingGap(a) => format!("the coming {} gap to {kind}", axis(a)),
                    Relation::Distance(a) => format!("the {} distance to {kind}", axis(a)),
                    Relation::Touching => return None,
                }
            }
            Term::Count(kind) => format!("the number of {}", self.kind(kind)),
            Term::Input(Control::Stick(a, n)) => format!("the {} stick{}", axis(a), ago(n)),
            Term::Input(Control::Fire(_)) => return None,
            Term::Input(Control::SinceStick(a)) => {
                format!("the time since the {} stick changed", axis(a))
            }
            Term::Input(Control::SinceFire) => "the time since fire was pressed".into(),
            Term::Input(Control::SinceReset) => "the time since reset was held".into(),
            Term::Input(Control::Pointer(a)) => format!("the {} gap to the pointer", axis(a)),
        })
    }

    /// A plain way to say that a term is positive, or with `positive` false the opposite: that it
    /// is negative if it has a sign, and otherwise that it is zero.
    pub(super) fn saying(self, term: Term, positive: bool) -> Option<String> {
        let (way, not) = (usize::from(positive), if positive { "" } else { "not " });
        let state = |wanted, [is, owner]: [&str; 2]| {
            Some(match wanted {
                Feature::Odd(a) => format!("{owner} {} is {}", AXIS_NAMES[a], ["even", "odd"][way]),
                Feature::Rounded(a) => {
                    format!("{is} {not}being drawn on even {}", ["columns", "rows"][a])
                }
                Feature::Direction(a) => format!("{is} heading {}", WAYS[a][way]),
                Feature::Turning(a) => format!("{is} {not}turning back in {}", AXIS_NAMES[a]),
                Feature::Leaving => format!("{is} {not}about to vanish"),
                Feature::Visible => format!("{is} {} sight", ["out of", "in"][way]),
                Feature::OnScenery => format!("{is} {not}on scenery"),
                _ => return None,
            })
        };
        Some(match term {
            Term::Mine(own) => state(own, ["I am", "my"])?,
            Term::Theirs(kind, theirs) => state(
                theirs,
                [&format!("{} is", self.kind(kind)), &format!("{}'s", self.kind(kind))],
            )?,
            Term::Between(kind, relation) => {
                let kind = self.kind(kind);
                match relation {
                    Relation::Touching => format!("I am {not}touching {kind}"),
                    Relation::Gap(a, 0) => format!("{kind} is {} me", SIDES[a][way]),
                    Relation::Gap(a, n) => format!("{kind}{} was {} me", ago(n), SIDES[a][way]),
                    Relation::ComingGap(a) => format!("{kind} is about to be {} me", SIDES[a][way]),
                    _ => return None,
                }
            }
            Term::Input(Control::Stick(a, 0)) => format!("{} is held", WAYS[a][way]),
            Term::Input(Control::Stick(a, n)) => format!("{} was held{}", WAYS[a][way], ago(n)),
            Term::Input(Control::Fire(0)) => format!("fire is {not}held"),
            Term::Input(Control::Fire(n)) => format!("fire was {not}held{}", ago(n)),
            _ => return None,
        })
    }

    /// The condition that a saying stands for, where the term is at least `by` from zero.
    pub(super) fn said(self, term: Term, positive: bool, by: i16) -> Condition {
        let most = if self.term(term).is_some() { -by } else { 0 };
        let (low, high) = if positive { (by, i16::MAX) } else { (i16::MIN, most) };
        Condition { term, values: Values::Range(low, high), negated: false }
    }

    fn condition(self, condition: &Condition) -> String {
        let Condition { term, values, negated } = *condition;
        let Some(quantity) = self.term(term) else {
            return self.saying(term, condition.holds(1)).unwrap_or_default();
        };
        let not = if negated { "not " } else { "" };
        let Values::Range(low, high) = values else {
            let members = (0..=Values::LARGEST_MEMBER).filter(|value| values.contains(*value));
            return format!(
                "{quantity} is {not}one of {}",
                Vec::from_iter(members.map(|it| it.to_string())).join(", ")
            );
        };
        let is_gap = matches!(term, Term::Between(..));
        for (positive, by) in [(true, low), (false, high.saturating_neg())] {
            let open = if positive { high == i16::MAX } else { low == i16::MIN };
            let is_sign =
                [-1, 0, 1].map(|value| condition.holds(value)) == [!positive, false, positive];
            match self.saying(term, positive) {
                Some(saying) if !is_gap && is_sign => return saying,
                Some(saying) if is_gap && open && !negated && by == 1 => return saying,
                Some(saying) if is_gap && open && !negated && by >= 0 => {
                    return format!("{saying} by {by} or more");
                }
                _ => {}
            }
        }
        match (low, high) {
            (i16::MIN, _) => format!("{quantity} is {not}at most {high}"),
            (_, i16::MAX) => format!("{quantity} is {not}at least {low}"),
            _ if low == high => format!("{quantity} is {not}{low}"),
            _ => format!("{quantity} is {not}from {low} to {high}"),
        }
    }

    fn amount(self, amount: &Amount) -> String {
        let Amount { times, plus, over, .. } = *amount;
        let sum = match amount.term.and_then(|term| self.term(term)) {
            None => plus.to_string(),
            Some(term) => {
                let product = match times {
                    1 => term,
                    -1 => format!("minus {term}"),
                    _ => format!("{times} times {term}"),
                };
                match plus {
                    0 => product,
                    1.. => format!("{product} plus {plus}"),
                    _ => format!("{product} minus {}", plus.unsigned_abs()),
                }
            }
        };
        match over {
            1 => sum,
            2 => format!("half of ({sum})"),
            _ => format!("a quarter of ({sum})"),
        }
    }

    pub fn outcome(self, aspect: Aspect, amount: &Amount) -> String {
        if let Some(idiom) = idioms().find(|idiom| (idiom.1, idiom.2) == (aspect, *amount)) {
            return idiom.0;
        }
        let (words, plus) = (self.amount(amount), amount.plus);
        let is_constant = *amount == Amount::constant(plus);
        match aspect {
            Aspect::Entry(axis) => format!("appear at {} {words}", AXIS_NAMES[axis]),
            Aspect::Move(axis) if is_constant => {
                format!("move {} {}", WAYS[axis][usize::from(plus > 0)], plus.unsigned_abs())
            }
            Aspect::Move(axis) if *amount == jump(axis, plus) => {
                format!("jump to {} {plus}", AXIS_NAMES[axis])
            }
            Aspect::Move(axis) => format!("move in {} by {words}", AXIS_NAMES[axis]),
            _ if is_constant => format!("show symbol {words}"),
            _ => format!("show {words}"),
        }
    }

    pub fn rule(self, rule: &Rule) -> String {
        let outcome = self.outcome(rule.aspect, &rule.amount);
        let conditions = Vec::from_iter(rule.conditions.iter().map(|it| self.condition(it)));
        match conditions.is_empty() {
            true => format!("otherwise {outcome}"),
            false => format!("if {} then {outcome}", conditions.join(" and ")),
        }
    }
}

pub(super) fn jump(axis: Axis, to: i16) -> Amount {
    Amount { times: -1, plus: to, ..Amount::of(Term::Mine(Feature::Position(axis))) }
}

/// The outcomes that have a phrase of their own.
pub(super) fn idioms() -> impl Iterator<Item = (String, Aspect, Amount)> {
    let [no, yes] = [0, 1].map(Amount::constant);
    let mine = |own| Amount::of(Term::Mine(own));
    let fixed = [
        ("vanish", Aspect::Vanish, yes),
        ("stay in sight", Aspect::Vanish, no),
        ("appear", Aspect::Appear, yes),
        ("stay out of sight", Aspect::Appear, no),
        ("keep my symbol", Aspect::Symbol, mine(Feature::Symbol)),
    ];
    let along = move |(axis, name): (Axis, &str)| {
        let last = mine(Feature::Move(axis, 1));
        let idioms = [
            (format!("stay still in {name}"), no),
            (format!("keep going in {name}"), last),
            (format!("mirror {name}"), Amount { times: -1, ..last }),
            (format!("keep my {name} rhythm"), mine(Feature::Rhythm(axis))),
            (format!("halve the {name} gap to my dial"), mine(Feature::Pull)),
        ];
        let line = ["column", "row"][axis];
        let roundings = [
            (format!("be drawn on an even {line}"), yes),
            (format!("be drawn on my exact {line}"), no),
            (format!("be drawn in {name} as before"), mine(Feature::Rounded(axis))),
        ];
        let moves =
            idioms.into_iter().map(move |(words, amount)| (words, Aspect::Move(axis), amount));
        moves.chain(roundings.map(|(words, amount)| (words, Aspect::Rounding(axis), amount)))
    };
    let fixed = fixed.map(|(words, aspect, amount)| (words.to_owned(), aspect, amount));
    fixed.into_iter().chain(AXIS_NAMES.into_iter().enumerate().flat_map(along))
}

/// A feature's name, given its owner as a subject, an object and a possessive.
fn owned(wanted: Feature, [subject, object, owner]: [&str; 3]) -> Option<String> {
    let axis = AXIS_NAMES[wanted.axis().unwrap_or(0)];
    Some(match wanted {
        Feature::Position(_) => format!("{owner} {axis}"),
        Feature::Ahead(_) => format!("{owner} projected {axis}"),
        Feature::Move(_, 1) => format!("{owner} last {axis} move"),
        Feature::Move(_, frames) => format!("{owner} {axis} move{}", ago(frames)),

        Feature::Speed(_) => format!("{owner} {axis} speed"),

        Feature::Stride(_) => format!("{owner} {axis} stride"),
        Feature::Direction(_) => format!("{owner} {axis} direction"),
        Feature::Rhythm(_) => format!("{owner} {axis} rhythm"),
        Feature::Setting => format!("{owner} dial setting"),
        Feature::Pull => format!("{owner} dial move"),
        Feature::Coming(_) => format!("{owner} coming {axis} move"),
        Feature::SinceMove(_) => format!("the time since {subject} moved in {axis}"),
        Feature::Overdue(_) => format!("{owner} {axis} lateness"),
        Feature::SinceChange(_) => format!("the time since {owner} {axis} move changed"),
        Feature::SinceTurn(_) => format!("the time since {subject} turned in {axis}"),
        Feature::SinceAppearing => format!("the time since {subject} appeared"),
        Feature::SinceVanishing => format!("the time since {subject} vanished"),
        Feature::SinceSymbol => format!("the time since {subject} changed symbol"),
        Feature::Beat(period) => format!("{owner} beat of {period}"),
        Feature::Tick(period) => format!("{owner} tick of {period}"),
        Feature::Symbol => format!("{owner} symbol"),
        Feature::PreviousSymbol => format!("{owner} previous symbol"),
        Feature::NextSymbol => format!("{owner} next symbol"),
        Feature::Room(a, onward) => format!("the room {} {object}", SIDES[a][usize::from(onward)]),
        Feature::Odd(_)
        | Feature::Rounded(_)
        | Feature::Turning(_)
        | Feature::Leaving
        | Feature::Visible
        | Feature::OnScenery => {
            return None;
        }
    })
}
