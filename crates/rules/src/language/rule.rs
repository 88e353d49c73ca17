//! What a rule is.

use super::{Axis, CERTAIN, Common, FINE, Feature, LARGEST, Relation, Side, Term, Whom};

/// The question that a rule answers. For each, the first rule that holds and wins its chance decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Aspect {
    /// The velocity, by which it then moves.
    Move(Axis),
    /// A move on top of that, which leaves the velocity as it is.
    Jump(Axis),
    /// 1 to be drawn on the even coordinate before an odd one.
    Rounding(Axis),
    Symbol,
    /// 1 to vanish and 0 to stay.
    Vanish,
    /// 1 to remove the nearest of these.
    Remove(Whom),
    /// Below 0 they are the opponent's.
    Points,
    /// 1 to lose one.
    Life,
    /// A number that only rules read. Setting it starts a timer.
    Mode,
    /// 1 to make an object of this character, which comes from this one.
    Make(usize),
    /// How many new objects come, or [`Amount::ALL`]. It is asked of the kind, once a frame.
    Appear,
    /// A new object's coordinate.
    Entry(Axis),
    /// A new object's velocity.
    Launch(Axis),
}

impl Aspect {
    pub const COUNT: usize = 18;

    /// Aspects that differ only in whom they affect are one question.
    pub fn index(self) -> usize {
        match self {
            Self::Move(axis) => axis,
            Self::Jump(axis) => 2 + axis,
            Self::Rounding(axis) => 4 + axis,
            Self::Symbol => 6,
            Self::Vanish => 7,
            Self::Remove(_) => 8,
            Self::Points => 9,
            Self::Life => 10,
            Self::Mode => 11,
            Self::Make(_) => 12,
            Self::Appear => 13,
            Self::Entry(axis) => 14 + axis,
            Self::Launch(axis) => 16 + axis,
        }
    }

    /// What happens where no rule decides.
    pub fn otherwise(self) -> Amount {
        match self {
            Self::Entry(axis) => Amount::of(Term::Mine(Feature::Ahead(axis))),
            Self::Symbol => Amount::of(Term::Mine(Feature::Symbol)),
            _ => Amount::NO,
        }
    }

    /// Whether it is decided before the events of a step, which may then read it.
    pub fn is_motion(self) -> bool {
        matches!(self, Self::Move(_) | Self::Jump(_) | Self::Rounding(_))
    }

    pub fn is_of_birth(self) -> bool {
        matches!(self, Self::Appear | Self::Entry(_) | Self::Launch(_))
    }
}

/// Holds while a term has one of some values, or while it has not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Condition {
    pub term: Term,
    pub values: Values,
    pub negated: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Values {
    /// From the first to the second, in the term's units. The ends of `i32` stand for no bound.
    Range(i32, i32),
    /// A bit for each of the whole numbers from 0 to [`Values::LARGEST_MEMBER`].
    Set(u128),
}

impl Values {
    pub const LARGEST_MEMBER: i32 = 127;
}

impl Condition {
    pub const fn within(term: Term, low: i32, high: i32) -> Self {
        Self { term, values: Values::Range(low, high), negated: false }
    }

    pub const fn is(term: Term, value: i32) -> Self {
        Self::within(term, value, value)
    }

    pub const fn at_least(term: Term, least: i32) -> Self {
        Self::within(term, least, i32::MAX)
    }

    pub const fn at_most(term: Term, most: i32) -> Self {
        Self::within(term, i32::MIN, most)
    }

    /// That a term is at least so far toward a side.
    pub const fn beyond(term: Term, side: Side, limit: i32) -> Self {
        if side.onward { Self::at_least(term, limit) } else { Self::at_most(term, limit) }
    }

    pub const fn not(self) -> Self {
        Self { negated: !self.negated, ..self }
    }

    #[inline]
    pub fn holds(&self, value: i32) -> bool {
        self.negated
            != match self.values {
                Values::Range(low, high) => (low <= value) & (value <= high),
                Values::Set(bits) => {
                    let (member, rest) = (value / self.term.unit(), value % self.term.unit());
                    (0..=Values::LARGEST_MEMBER).contains(&member)
                        && rest == 0
                        && bits >> member & 1 == 1
                }
            }
    }

    /// For a bound on one side: whether it is the larger values that it lets through, and the bound.
    pub fn bound(&self) -> Option<(bool, i32)> {
        match (self.values, self.negated) {
            (Values::Range(i32::MIN, most), false) => Some((false, most)),
            (Values::Range(least, i32::MAX), false) => Some((true, least)),
            _ => None,
        }
    }

    /// Whom it asks to be near, and within how many pixels.
    pub fn contact(&self) -> Option<(Whom, i32)> {
        let (whom, relation) = match self.term {
            Term::Between(whom, relation) => (whom, relation),
            Term::Mine(Feature::Taking) => (Whom::Piece, Relation::Touching),
            _ => return None,
        };
        match (relation, self.values, self.negated) {
            (Relation::Touching, ..) => self.holds(1).then_some((whom, 0)),
            (
                Relation::Clearance | Relation::Approach | Relation::Sweep | Relation::Apart(_),
                Values::Range(_, most @ ..=16),
                false,
            ) => Some((whom, most)),
            _ => None,
        }
    }
}

/// `(times × term + plus) / over`, in thousandths. A division rounds down to a whole number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Amount {
    pub term: Option<Term>,
    pub times: i32,
    pub plus: i32,
    /// 1, 2 or 4.
    pub over: i32,
    /// It goes no further than this either way, as a pursuer has its top speed.
    pub limit: i32,
}

impl Amount {
    pub const UNLIMITED: i32 = LARGEST * FINE;
    pub const NO: Self = Self::whole(0);
    pub const YES: Self = Self::whole(1);
    /// As many appear as the game starts with, and where they start.
    pub const ALL: Self = Self::whole(-1);

    pub const fn fine(plus: i32) -> Self {
        Self { term: None, times: FINE, plus, over: 1, limit: Self::UNLIMITED }
    }

    pub const fn whole(number: i32) -> Self {
        Self::fine(number * FINE)
    }

    pub const fn of(term: Term) -> Self {
        Self { term: Some(term), ..Self::NO }
    }

    pub const fn times(self, times: i32) -> Self {
        Self { times, ..self }
    }

    pub const fn plus(self, plus: i32) -> Self {
        Self { plus, ..self }
    }

    /// Any whole number from one to another, each as likely.
    pub const fn anywhere(least: i32, most: i32) -> Self {
        Self::of(Term::Common(Common::Dice)).times((most - least + 1) * FINE).plus(least * FINE)
    }

    pub fn is_dice(&self) -> bool {
        self.term == Some(Term::Common(Common::Dice))
    }

    pub fn constant(&self) -> Option<i32> {
        self.term.is_none().then(|| self.value(0))
    }

    /// Given the term's value.
    #[inline]
    pub fn value(&self, term: i32) -> i32 {
        let product = i64::from(self.times) * i64::from(term);
        let product = if self.term.is_some_and(Term::is_fine) { product / 1000 } else { product };
        let most = i64::from(Self::UNLIMITED);
        let sum = (product + i64::from(self.plus)).clamp(-most, most) as i32;
        let part = if self.over == 1 { sum } else { sum.div_euclid(self.over * FINE) * FINE };
        part.min(self.limit).max(-self.limit)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Rule {
    /// If there are any, it fires only in the frame in which all of these begin to hold.
    pub trigger: Vec<Condition>,
    pub conditions: Vec<Condition>,
    pub chance: i32,
    pub aspect: Aspect,
    /// Each amount with its weight. Never empty.
    pub odds: Vec<(i32, Amount)>,
    /// It is kept, and does not run.
    pub is_off: bool,
}

impl Rule {
    pub fn new(conditions: impl Into<Vec<Condition>>, aspect: Aspect, amount: Amount) -> Self {
        let (trigger, conditions, odds) = (Vec::new(), conditions.into(), vec![(1, amount)]);
        Self { trigger, conditions, chance: CERTAIN, aspect, odds, is_off: false }
    }

    pub fn all_conditions(&self) -> impl Iterator<Item = &Condition> + Clone {
        self.trigger.iter().chain(&self.conditions)
    }

    pub fn terms(&self) -> impl Iterator<Item = Term> {
        let amounts = self.odds.iter().filter_map(|(_, amount)| amount.term);
        self.all_conditions().map(|condition| condition.term).chain(amounts)
    }

    /// Whether no rule below it is ever reached.
    pub fn is_final(&self) -> bool {
        !self.is_off && self.chance == CERTAIN && self.all_conditions().next().is_none()
    }

    /// Whether it gives points or takes a life as something vanishes.
    pub fn awaits_leaving(&self) -> bool {
        let is_leaving =
            |one: &Condition| one.term.feature() == Some(Feature::Leaving) && !one.holds(0);
        matches!(self.aspect, Aspect::Points | Aspect::Life)
            && self.all_conditions().any(is_leaving)
    }

    /// Its likeliest amount, the first of equals.
    pub fn likeliest(&self) -> Amount {
        self.odds.iter().rev().max_by_key(|(weight, _)| *weight).map_or(Amount::NO, |odds| odds.1)
    }

    /// Whom it asks to be nearest to, and within how many pixels.
    pub fn contact(&self) -> Option<(Whom, i32)> {
        self.all_conditions().filter_map(Condition::contact).min_by_key(|contact| contact.1)
    }

    /// The first of its [`Self::edges`], if it asks for no contact.
    pub fn edge(&self) -> Option<(Side, i32)> {
        self.edges().next().filter(|_| self.contact().is_none())
    }

    /// Each side and coordinate that it asks its own object to be beyond.
    pub fn edges(&self) -> impl Iterator<Item = (Side, i32)> {
        let edge = |condition: &Condition| {
            let Term::Mine(
                Feature::Position(axis)
                | Feature::Ahead(axis)
                | Feature::Outermost(Side { axis, .. }),
            ) = condition.term
            else {
                return None;
            };
            let (onward, limit) = condition.bound()?;
            Some((Side { axis, onward }, limit))
        };
        let along = |edge: &(Side, i32)| self.aspect != Aspect::Move(1 - edge.0.axis);
        self.all_conditions().filter_map(edge).filter(along)
    }

    /// The axis along which it asks its own object to be at either end of its range.
    pub fn ends(&self) -> Option<Axis> {
        self.all_conditions().find_map(|condition| match (condition.term, condition.bound()) {
            (Term::Mine(Feature::Leeway(axis)), Some((false, _))) => Some(axis),
            _ => None,
        })
    }

    /// Whether it sends an object back along an axis: by a mirror, or away from an edge.
    pub fn reverses(&self, axis: Axis) -> bool {
        let amount = self.likeliest();
        let is_own = |feature| amount.term == Some(Term::Mine(feature));
        let mirrors = [Feature::Velocity, Feature::Stride, Feature::Direction]
            .into_iter()
            .any(|feature| is_own(feature(axis)));
        let leaves =
            |(side, _): (Side, i32)| amount.constant().is_some_and(|by| by * side.sign() < 0);
        let is_steered = self.terms().any(|term| matches!(term, Term::Common(Common::Stick(..))));
        self.aspect == Aspect::Move(axis)
            && (mirrors && amount.times < 0 || self.edge().is_some_and(leaves) && !is_steered)
    }
}
