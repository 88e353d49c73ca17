//! The rules that a sentence of motion stands for.

use crate::language::{AXES, Amount, Aspect, Axis, CERTAIN, Character, Common, Condition, FINE};
use crate::language::{Feature, Pair, Relation, Rule, Side, Term, Whom};

/// A way is a turning only if it runs this far. Less is the slack in a corridor.
const TURNING: i32 = 6;
/// How often one that wanders takes a new way.
const WHIM: i32 = CERTAIN / 20;

/// An axis with a speed of 0 is left to other rules.
pub(super) enum Motion {
    Straight,
    Dial,
    Steered {
        speed: Pair,
        keeps_going: bool,
    },
    /// With a speed below 0 it flees.
    Follows {
        other: Whom,
        speed: Pair,
    },
    /// It takes a new way at each junction: by `chance` one toward `other`, else any but back.
    Roams {
        speed: Pair,
        other: Whom,
        chance: i32,
    },
    /// Each pair is a number of them, and the speed while no more are left.
    Marches(Vec<Pair>),
    Steady(Side, i32),
    Wanders(Pair),
    Falls(i32),
}

fn mine(feature: Feature) -> Term {
    Term::Mine(feature)
}

fn moves(conditions: impl Into<Vec<Condition>>, axis: Axis, by: i32) -> Rule {
    Rule::new(conditions, Aspect::Move(axis), Amount::fine(by))
}

fn keep_going(axis: Axis) -> Rule {
    Rule::new([], Aspect::Move(axis), Amount::of(mine(Feature::Velocity(axis))))
}

fn pushed(side: Side) -> Condition {
    Condition::beyond(Term::Common(Common::Stick(side.axis, 0)), side, side.sign())
}

fn open(side: Side) -> Condition {
    Condition::at_least(mine(Feature::Room(side)), TURNING)
}

fn resting(axis: Axis) -> Condition {
    Condition::is(mine(Feature::Velocity(axis)), 0)
}

/// That it has gone far enough since it left an axis, so that one junction gives it one choice.
fn past_junction(axis: Axis, speed: Pair) -> Condition {
    Condition::at_least(
        mine(Feature::SinceChange(axis)),
        TURNING * FINE / speed[1 - axis].abs().max(FINE / 10),
    )
}

impl Motion {
    pub fn expand(&self, known: &mut Character, rules: &mut Vec<Rule>) {
        let used = |speed: Pair| AXES.into_iter().filter(move |axis| speed[*axis] != 0);
        let sides = |speed: Pair| Side::ALL.into_iter().filter(move |side| speed[side.axis] != 0);
        let glide = |axis: Axis| _ = known.speeds[axis].get_or_insert_default();
        match *self {
            Self::Straight => {
                AXES.into_iter().for_each(glide);
                rules.extend(AXES.map(keep_going));
            }
            Self::Dial => {
                let pull =
                    |axis| Rule::new([], Aspect::Move(axis), Amount::of(mine(Feature::Pull)));
                rules.extend(known.dial.map(|dial| pull(dial.axis)));
            }
            Self::Steered { speed, keeps_going } => {
                used(speed).filter(|axis| speed[*axis] % FINE != 0).for_each(glide);
                let idle = AXES.map(|axis| Condition::is(Term::Common(Common::Stick(axis, 0)), 0));
                if known.margins.is_some() && keeps_going {
                    let turns = |side: Side| {
                        vec![
                            pushed(side),
                            open(side),
                            resting(side.axis),
                            past_junction(side.axis, speed),
                        ]
                    };
                    let goes = |side: Side| vec![pushed(side), open(side), resting(1 - side.axis)];
                    rules.extend(in_corridors(
                        speed,
                        sides(speed).flat_map(|side| {
                            [(side, turns(side), CERTAIN), (side, goes(side), CERTAIN)]
                        }),
                    ));
                } else {
                    rules.extend(sides(speed).map(|side| {
                        moves([pushed(side)], side.axis, side.sign() * speed[side.axis])
                    }));
                    rules.extend(
                        used(speed)
                            .filter(|_| keeps_going)
                            .map(|axis| Rule { conditions: idle.into(), ..keep_going(axis) }),
                    );
                    rules.extend(used(speed).map(|axis| moves([], axis, 0)));
                }
            }
            Self::Follows { other, speed } => {
                for axis in used(speed) {
                    let (gap, near) = (
                        Term::Between(other, Relation::Gap(axis, 0)),
                        (speed[axis].abs() + FINE - 1) / FINE,
                    );
                    rules.extend([
                        moves([Condition::is(Term::Count(other), 0)], axis, 0),
                        moves([Condition::at_least(gap, near)], axis, speed[axis]),
                        moves([Condition::at_most(gap, -near)], axis, -speed[axis]),
                        Rule::new(
                            [],
                            Aspect::Move(axis),
                            Amount::of(gap).times(FINE * speed[axis].signum()),
                        ),
                    ]);
                }
            }
            Self::Roams { speed, other, chance } => {
                used(speed).for_each(glide);
                rules.extend(in_corridors(
                    speed,
                    Side::ALL.into_iter().flat_map(|side| roaming(side, speed, other, chance)),
                ));
            }
            Self::Marches(ref steps) => {
                let first = known.starts.first().map_or([FINE, 0], |start| start.velocity);
                let (axis, mut steps) =
                    (usize::from(first[1].abs() > first[0].abs()), steps.clone());
                known.speeds[axis].get_or_insert_default();
                steps.sort_unstable();
                for (at, [count, speed]) in steps.iter().enumerate() {
                    let fewer = (at + 1 < steps.len())
                        .then_some(Condition::at_most(mine(Feature::Staying), *count));
                    let onward = Amount::of(mine(Feature::Direction(axis))).times(*speed);
                    rules.push(Rule::new(Vec::from_iter(fewer), Aspect::Move(axis), onward));
                }
            }
            Self::Steady(side, speed) => rules.push(moves([], side.axis, side.sign() * speed)),
            Self::Wanders(speed) => {
                for axis in used(speed) {
                    let odds =
                        [-1, 1].map(|sign| (1 + axis as i32, Amount::fine(sign * speed[axis])));
                    rules.extend([
                        Rule { chance: WHIM, odds: odds.into(), ..keep_going(axis) },
                        keep_going(axis),
                    ]);
                }
            }
            Self::Falls(gain) => rules.push(Rule::new(
                [],
                Aspect::Move(1),
                Amount::of(mine(Feature::Velocity(1))).plus(gain),
            )),
        }
        known.is_confined |=
            matches!(self, Self::Steered { .. } | Self::Follows { .. } | Self::Roams { .. });
    }
}

/// When one that roams takes the way to a side, and with what chance.
fn roaming(side: Side, speed: Pair, other: Whom, chance: i32) -> [(Side, Vec<Condition>, i32); 4] {
    let (axis, stuck) = (side.axis, vec![open(side), resting(0), resting(1)]);
    let toward = Condition::beyond(Term::Between(other, Relation::Gap(axis, 0)), side, side.sign());
    let fork = vec![open(side), resting(axis), past_junction(axis, speed)];
    // A fork lasts some frames, which share its chance.
    let share = |chance: i32| {
        (f64::from(chance) * f64::from(speed[1 - axis].abs()) / 3.0 / f64::from(FINE)) as i32
    };
    let at_once = Condition::at_least(mine(Feature::SinceMove(axis)), TURNING);
    [
        (side, [&fork[..], &[toward]].concat(), share(chance).min(CERTAIN)),
        (side, fork, share(CERTAIN / 2).min(CERTAIN)),
        (side, [&stuck[..], &[at_once]].concat(), CERTAIN / 2),
        (side, stuck, CERTAIN / 20),
    ]
}

/// Rules that go along one axis at a time, given when to take each way and with what chance.
fn in_corridors(speed: Pair, ways: impl Iterator<Item = (Side, Vec<Condition>, i32)>) -> Vec<Rule> {
    let take = |(side, conditions, chance): (Side, _, _)| Rule {
        chance,
        ..moves(conditions, side.axis, side.sign() * speed[side.axis])
    };
    let (across, down): (Vec<_>, Vec<_>) =
        ways.map(take).partition(|rule| rule.aspect == Aspect::Move(0));
    // Written alike, a stop in x and a start in y win their chance together.
    let stops = Vec::from_iter(
        down.iter()
            .map(|rule| Rule { chance: rule.chance, ..moves(rule.conditions.clone(), 0, 0) }),
    );
    let halts = Vec::from_iter(
        across
            .iter()
            .map(|rule| Rule { chance: rule.chance, ..moves(rule.conditions.clone(), 1, 0) }),
    );
    [across, stops, halts, down, AXES.map(keep_going).into()].concat()
}
