//! Each part of the mechanics in words, in full or in brief.

use super::{AXIS_NAMES, EDGES, WAYS, feature_name};
use crate::lists::tokens::name;
use crate::mechanics::model::{
    CERTAIN, Case, Condition, Course, Effect, Entity, FINE, Motion, Odds, Pair, Rule, Start,
    Trigger,
};

fn decimal(thousandths: i32) -> f64 {
    f64::from(thousandths) / f64::from(FINE)
}

fn fine([x, y]: Pair) -> String {
    format!("{} {}", decimal(x), decimal(y))
}

fn odds<T>(odds: &Odds<T>, words: impl Fn(&T) -> String) -> String {
    let weighed = |(weight, it): &(i32, T)| match odds.len() {
        1 => words(it),
        _ => format!("{} (odds {})", words(it), weight.min(&30_000)),
    };
    Vec::from_iter(odds.iter().map(weighed)).join(" or ")
}

/// Such as `a, b and c`.
fn list(mut parts: Vec<String>, last_joint: &str) -> String {
    let last = parts.pop().unwrap_or_default();
    if parts.is_empty() { last } else { format!("{} {last_joint} {last}", parts.join(", ")) }
}

pub(super) fn course(course: &Course) -> Vec<String> {
    let frames = |count: i32| Some(count).filter(|count| *count > 0);
    let runs =
        Vec::from_iter(course.missing.iter().map(|[first, last]| format!("{first} to {last}")));
    let lines = [
        course.lives.map(|lives| {
            format!("it gives {lives} lives, and shows {}", lives - course.unshown_lives)
        }),
        course.points.map(|points| format!("it ends at {points} points")),
        course.frames.map(|frames| format!("it ends after {frames} frames")),
        frames(course.wait).map(|frames| format!("it waits {frames} frames at the start")),
        frames(course.pause).map(|frames| format!("it pauses {frames} frames after a lost life")),
    ];
    let missing =
        runs.chunks(10).map(|some| format!("it starts without pieces {}", some.join(", ")));
    lines.into_iter().flatten().chain(missing).collect()
}

#[derive(Clone, Copy)]
pub(super) struct Words<'a> {
    pub entities: &'a [Entity],
    /// Leaves out what only a program needs.
    pub brief: bool,
}

impl Words<'_> {
    fn name(self, entity: usize) -> String {
        let plain = &self.entities[entity].name;
        if self.brief { format!("the {plain}") } else { name(plain) }
    }

    /// What the full form adds.
    fn detail(self, text: String) -> String {
        if self.brief { String::new() } else { text }
    }

    pub fn entity(self, entity: &Entity) -> Vec<String> {
        let going =
            entity.heading.map(|way| format!(" going {}", WAYS[way.index()])).unwrap_or_default();
        let [[left, right], [top, bottom]] = entity.range;
        let mut lines = vec![
            format!("kind {} is {}{going}", name(&entity.name), name(&entity.kind)),
            format!("size {} by {}, showing {}", entity.size[0], entity.size[1], entity.symbol),
            format!("ranges over x {left} to {right}, y {top} to {bottom}"),
        ];
        let start = |&Start { position: [x, y], velocity, symbol }: &Start| {
            format!("starts at {x} {y}, moving {}, showing {symbol}", fine(velocity))
        };
        lines.extend(entity.starts.iter().map(start));
        lines.extend(entity.restarts.then(|| "it starts again after a lost life".into()));
        lines.extend(
            entity
                .clearance
                .map(|[a, b, c, d]| format!("walls stop it, with room {a} {b} {c} {d}")),
        );
        lines.extend(entity.exact.then(|| "it moves by its exact rules".into()));
        lines.push(self.motion(entity));
        for rule in &entity.rules {
            lines.push(self.rule(rule));
            lines.extend(rule.cases.iter().map(|case| format!("  {}", self.case(case))));
        }
        lines
    }

    pub fn motion(self, entity: &Entity) -> String {
        let at = |speed: Pair| self.detail(format!(" at {}", fine(speed)));
        let ways = |speed: Pair| match speed.map(|it| it != 0) {
            [true, false] if self.brief => " left and right",
            [false, true] if self.brief => " up and down",
            _ => "",
        };
        let walls =
            if self.brief && entity.clearance.is_some() { ", between the walls" } else { "" };
        match entity.motion {
            Motion::Straight => "it goes straight on".into(),
            Motion::Dial => "it follows the player's dial".into(),
            Motion::Steered { speed, keeps_going } => {
                let going = if keeps_going { ", and keeps going" } else { "" };
                format!("the stick steers it{}{}{walls}{going}", ways(speed), at(speed))
            }
            Motion::Follows { other, speed } => {
                format!("it follows {}{}{}", self.name(other), ways(speed), at(speed))
            }
            Motion::Roams { speed, other, chance } => {
                format!(
                    "it roams{}{walls}, turning toward {} {}% of the time",
                    at(speed),
                    self.name(other),
                    decimal(chance)
                )
            }
            Motion::Marches(ref steps) if self.brief => {
                format!(
                    "they march as one{}",
                    if steps.len() > 1 { ", faster as fewer are left" } else { "" }
                )
            }
            Motion::Marches(ref steps) => {
                let step =
                    |[count, speed]: &Pair| format!("at {} with {count} left", decimal(*speed));
                format!("they march as one, {}", Vec::from_iter(steps.iter().map(step)).join(", "))
            }
        }
    }

    pub fn rule(self, rule: &Rule) -> String {
        self.sentence(&rule.trigger, rule)
    }

    /// Whether two rules have the same effects on meeting different edges, or different objects.
    pub fn are_alike(self, a: &Rule, b: &Rule) -> bool {
        let meet_alike = match (&a.trigger, &b.trigger) {
            (Trigger::Reaches(..), Trigger::Reaches(..)) => true,
            (Trigger::Touches { others: a, .. }, Trigger::Touches { others: b, .. }) => {
                a.is_empty() == b.is_empty()
            }
            _ => std::ptr::eq(a, b),
        };
        meet_alike && self.outcome(a) == self.outcome(b)
    }

    /// Some rules that are alike, as one.
    pub fn rules(self, rules: &[&Rule]) -> String {
        let (mut edges, mut others) = (Vec::new(), Vec::new());
        for rule in rules {
            match &rule.trigger {
                Trigger::Reaches(side, _) => edges.push(EDGES[side.index()].into()),
                Trigger::Touches { others: more, .. } => others.extend(more),
                _ => {}
            }
        }
        match (edges.is_empty(), others.is_empty()) {
            (false, _) => {
                format!("when it reaches the {} edge{}", list(edges, "or"), self.outcome(rules[0]))
            }
            (_, false) => self.sentence(&Trigger::Touches { others, margin: [0; 2] }, rules[0]),
            _ => self.rule(rules[0]),
        }
    }

    fn sentence(self, trigger: &Trigger, rule: &Rule) -> String {
        let conditions =
            rule.conditions.iter().map(|it| self.detail(format!(" and {}", condition(it))));
        format!(
            "when {}{}{}",
            self.trigger(trigger),
            String::from_iter(conditions),
            self.outcome(rule)
        )
    }

    fn outcome(self, rule: &Rule) -> String {
        let chance = match rule.chance {
            CERTAIN => String::new(),
            _ if self.brief => ", now and then".into(),
            chance => format!(", {}% of the time", decimal(chance)),
        };
        let effects = Vec::from_iter(rule.effects.iter().map(|it| self.effect(it, &rule.trigger)));
        if self.brief {
            format!("{chance}, {}", list(effects, "and"))
        } else {
            format!("{chance}: {}", effects.join("; "))
        }
    }

    pub fn case(self, case: &Case) -> String {
        let effect = self.effect(&case.effect, &Trigger::EachFrame);
        match Vec::from_iter(case.conditions.iter().map(condition)).join(" and ").as_str() {
            "" => format!("and {effect}"),
            conditions => format!("and if {conditions}: {effect}"),
        }
    }

    fn trigger(self, trigger: &Trigger) -> String {
        match *trigger {
            Trigger::Touches { ref others, margin: [x, y] } => {
                let others = match &others[..] {
                    [] => "a piece".into(),
                    [first, _, _, ..] if self.brief => {
                        format!("{} or one like it", self.name(*first))
                    }
                    _ => Vec::from_iter(others.iter().map(|it| self.name(*it))).join(" or "),
                };
                format!("it touches {others}{}", self.detail(format!(" within {x} {y}")))
            }

            Trigger::Reaches(side, limit) => {
                format!("it reaches the {} at {limit}", EDGES[side.index()])
            }
            Trigger::Fewer { count, wait, fire } => {
                let fewer = if count == 1 {
                    "there is none".into()
                } else {
                    format!("there are fewer than {count}")
                };
                let fire = if fire { " and fire is held" } else { "" };
                format!("{fewer}{}{fire}", self.detail(format!(" for {} frames", wait.min(30_000))))
            }
            Trigger::Age(frames) => format!("it is {} frames old", frames.min(30_000)),
            Trigger::EachFrame => "a frame passes".into(),
        }
    }

    fn effect(self, effect: &Effect, trigger: &Trigger) -> String {
        match effect {
            Effect::Vanish => "it vanishes".into(),
            Effect::Remove => match trigger {
                Trigger::Touches { others, .. } if self.brief && others.len() < 2 => {
                    format!(
                        "{} vanishes",
                        others.first().map_or("the piece".into(), |it| self.name(*it))
                    )
                }
                _ => "the other vanishes".into(),
            },
            Effect::Bounce(axis) => {
                format!("it bounces{}", self.detail(format!(" in {}", AXIS_NAMES[*axis])))
            }
            Effect::Shift(by) if self.brief => {
                format!(
                    "steps {}",
                    crate::mechanics::model::Side::of(*by).map_or("", |it| WAYS[it.index()])
                )
            }
            Effect::Shift([x, y]) => format!("it steps by {x} {y}"),
            Effect::Heads(side) => format!("it heads {}", WAYS[side.index()]),
            Effect::Speed(speeds) => format!("its speed becomes {}", odds(speeds, |it| fine(*it))),
            Effect::Velocity(_) if self.brief => "it changes course".into(),
            Effect::Velocity(velocities) => {
                format!("its velocity becomes {}", odds(velocities, |it| fine(*it)))
            }
            Effect::Push(velocity, _) if self.brief => {
                format!(
                    "it is knocked {}",
                    crate::mechanics::model::Side::of(*velocity)
                        .map_or("still", |it| WAYS[it.index()])
                )
            }
            Effect::Push(velocity, frames) => {
                format!("it is pushed at {} for {frames} frames", fine(*velocity))
            }
            Effect::Points(points) => {
                let sign = if points.iter().all(|it| it.1 < 0) { -1 } else { 1 };
                let amounts = points.iter().map(|it| sign * it.1);
                let amount = match (amounts.clone().min(), amounts.max()) {
                    (Some(least), Some(most)) if self.brief && least < most => {
                        format!("{least} to {most}")
                    }
                    _ => odds(points, |it| (sign * it).to_string()),
                };
                format!("the {}score rises by {amount}", if sign < 0 { "opponent's " } else { "" })
            }
            Effect::LoseLife => "a life is lost".into(),
            Effect::Appear { at, aimed, ways } => {
                let aimed = if *aimed > 0 {
                    format!(" aimed {}% of the time,", decimal(*aimed))
                } else {
                    String::new()
                };
                let from = at.map(|at| format!(" from {}", self.name(at))).unwrap_or_default();
                let way = |[[x, y], velocity]: &[Pair; 2]| {
                    format!("at {x} {y} moving {}", fine(*velocity))
                };
                format!("one appears{from}{}", self.detail(format!("{aimed} {}", odds(ways, way))))
            }
            Effect::Return => "they all come back".into(),
        }
    }
}

/// Its upper end is left out, so that the ranges of a tree read in round numbers.
fn condition(&Condition { feature, range }: &Condition) -> String {
    let feature = feature_name(feature);
    match range {
        [i32::MIN, most] => format!("{feature} is under {}", decimal(most.saturating_add(1))),
        [least, i32::MAX] => format!("{feature} is at least {}", decimal(least)),
        [least, most] => {
            format!("{feature} is from {} to under {}", decimal(least), decimal(most + 1))
        }
    }
}
