//! What a rule of motion amounts to, as an onlooker would put it.

use crate::language::{
    Amount, Aspect, Axis, Character, Common, Condition, Feature, Relation, Rule, Term, Whom,
};

/// How a rule of motion makes an object go.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Gait {
    Dial,
    /// With the stick, or against it.
    Steered(bool),
    /// Toward another, or away.
    Follows(Whom, bool),
    Falls,
    Steady(bool),
    Straight,
    Wanders,
}

/// Whether a rule sends an object at a set speed away from what it touches.
pub(crate) fn is_rebound(known: &Character, rule: &Rule, axis: Axis) -> bool {
    let goes_on = |other: &Rule| {
        other.is_final() && gait(other, axis).is_some_and(|(gait, _)| gait == Gait::Straight)
    };
    let is_along = |other: &Rule| other.aspect == Aspect::Move(axis) && goes_on(other);
    let is_set = rule.likeliest().constant().is_some_and(|by| by != 0);
    let has_mirror = |other: &Rule| {
        other.reverses(1 - axis)
            && other.contact().map(|met| met.0) == rule.contact().map(|met| met.0)
    };
    is_set
        && rule.contact().is_some()
        && known.running().any(is_along)
        && !known.running().any(has_mirror)
        && !rule
            .terms()
            .any(|term| matches!(term, Term::Mine(Feature::Turning(_) | Feature::Coming(_))))
}

/// With its speed. Absent for a rule that stops an object, or turns it at something.
pub(crate) fn gait(rule: &Rule, axis: Axis) -> Option<(Gait, i32)> {
    let amount = rule.likeliest();
    let speed = if amount.term.is_some() { amount.times } else { amount.plus };
    let is_stick = |term| matches!(term, Term::Common(Common::Stick(along, _)) if along == axis);
    let is_another_s_move =
        |term| matches!(term, Term::Theirs(_, feature) if is_own_move(Term::Mine(feature), axis));
    let gait = match amount.term {
        Some(gap) if is_gap(gap, axis) && amount.limit < Amount::UNLIMITED => {
            return Some((Gait::Follows(gap.whom()?, speed > 0), amount.limit));
        }
        _ if rule.reverses(axis) || rule.contact().is_some() => return None,
        Some(Term::Mine(Feature::Pull)) => Gait::Dial,
        Some(term) if is_stick(term) => Gait::Steered(speed > 0),
        Some(Term::Mine(Feature::Velocity(1))) if amount.plus > 0 => {
            return rule.is_final().then_some((Gait::Falls, amount.plus));
        }
        // What goes on for as long as the stick is held is told of by the rule that starts it.
        Some(_) if rule.terms().any(|term| term == Term::Common(Common::SinceStick(axis))) => {
            return None;
        }
        Some(term) if is_own_move(term, axis) && speed > 0 => Gait::Straight,
        Some(_) => return None,
        None if speed == 0 => return None,
        None => match (way(rule, is_stick), way(rule, |term| is_gap(term, axis))) {
            (Some((_, way)), _) => Gait::Steered(way * speed > 0),
            (_, Some((term, way))) => Gait::Follows(term.whom()?, way * speed > 0),
            _ if let Some((term, way)) = way(rule, is_another_s_move) => {
                (way * speed > 0).then_some(Gait::Follows(term.whom()?, true))?
            }
            _ if rule.all_conditions().any(|one| is_own_move(one.term, axis)) => Gait::Straight,
            _ if rule.odds.iter().any(|(_, other)| other.plus.signum() == -speed.signum()) => {
                Gait::Wanders
            }
            // The wall stops that move.
            _ if rule.all_conditions().any(is_at_wall) => return None,
            _ => Gait::Steady(speed > 0),
        },
    };
    Some((gait, speed.abs()))
}

/// For a rule that turns an object round by where another is: toward that, or away.
pub(crate) fn pursuit(rule: &Rule, axis: Axis) -> Option<Gait> {
    let (gap, side) = way(rule, |term| is_gap(term, axis)).filter(|_| rule.contact().is_none())?;
    let (_, heading) = way(rule, |term| term == Term::Mine(Feature::Direction(axis)))?;
    rule.reverses(axis).then_some(Gait::Follows(gap.whom()?, side != heading))
}

fn is_own_move(term: Term, axis: Axis) -> bool {
    use Feature::{Direction, Move, Rhythm, Stride, Velocity};
    matches!(term, Term::Mine(Velocity(along) | Direction(along) | Stride(along) | Rhythm(along) | Move(along, _)) if along == axis)
}

fn is_gap(term: Term, axis: Axis) -> bool {
    use Relation::{ComingGap, FineGap, Gap};
    matches!(term, Term::Between(_, Gap(along, _) | ComingGap(along) | FineGap(along)) if along == axis)
}

/// The first of some terms that a rule asks to have a sign, and that sign.
fn way(rule: &Rule, wanted: impl Fn(Term) -> bool) -> Option<(Term, i32)> {
    rule.all_conditions().filter(|condition| wanted(condition.term)).find_map(|condition| {
        let lean = |far: i32| i32::from(condition.holds(far)) - i32::from(condition.holds(-far));
        let mut ways = (1..=9).rev().map(|far| lean(far * condition.term.unit()));
        Some((condition.term, ways.find(|way| *way != 0)?))
    })
}

pub(crate) fn is_at_wall(condition: &Condition) -> bool {
    matches!(condition.term, Term::Mine(Feature::Headroom(_) | Feature::Room(_)))
        && !condition.holds(8)
}

/// Whether a rule is only for an object that does not move along an axis.
pub(crate) fn is_at_rest(rule: &Rule, axis: Axis) -> bool {
    let is_zero = |one: &Condition| one.holds(0) && !one.holds(1) && !one.holds(-1);
    rule.all_conditions().any(|one| one.term == Term::Mine(Feature::Velocity(axis)) && is_zero(one))
}
