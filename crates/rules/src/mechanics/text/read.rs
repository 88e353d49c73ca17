//! Reads the text of mechanics.

use std::str::FromStr;

use super::{AXIS_NAMES, EDGES, WAYS, feature_name};
use crate::lists::RulesError;
use crate::lists::tokens::{Cursor, each_line, unquoted};
use crate::mechanics::model::{
    CERTAIN, Case, Condition, Course, Effect, Entity, FINE, Feature, MOST_ENTITIES, MOST_OBJECTS,
    MOST_RULES, Mechanics, Motion, Odds, Pair, Rule, Side, Start, Trigger,
};

type Read<T> = Result<T, String>;

/// In pixels a frame, and in pixels.
const FASTEST: i32 = 100;
const LARGEST_SIDE: i16 = 2048;
const WIDEST_MARGIN: i16 = 64;
const MOST_CASES: usize = 256;

impl FromStr for Mechanics {
    type Err = RulesError;

    fn from_str(text: &str) -> Result<Self, RulesError> {
        // Rules may speak of kinds that come later, so the names are read first.
        let mut names = Vec::new();
        each_line(text, |mut line| {
            if line.take("kind") {
                let name = word(&mut line)?;
                if names.contains(&name) {
                    return Err(format!("{name} is here twice; remove or rename one"));
                } else if names.len() == MOST_ENTITIES {
                    return Err(format!("a game may have at most {MOST_ENTITIES} kinds"));
                }
                names.push(name);
            }
            Ok(())
        })?;
        let (mut mechanics, mut is_in_kind) = (Self::default(), false);
        each_line(text, |mut line| {
            if line.take("the game") {
                is_in_kind = false;
            } else if line.take("kind") {
                mechanics.entities.push(heading(&mut line)?);
                is_in_kind = true;
            } else if let Some(entity) = mechanics.entities.last_mut().filter(|_| is_in_kind) {
                Reader { names: &names, line: &mut line }.statement(entity)?;
            } else {
                course(&mut line, &mut mechanics.course)?;
            }
            line.end()
        })?;
        Ok(mechanics)
    }
}

fn word(line: &mut Cursor) -> Read<String> {
    let (word, rest) = line.0.split_first().ok_or_else(|| line.expected("a name"))?;
    line.0 = rest;
    Ok(unquoted(word))
}

fn count(line: &mut Cursor, least: i16) -> Read<i32> {
    line.number_in(least..=i16::MAX).map(i32::from)
}

fn heading(line: &mut Cursor) -> Read<Entity> {
    let name = word(line)?;
    line.expect("is")?;
    let kind = word(line)?;
    let heading = line.take("going").then(|| line.choose(&WAYS).map(Side::at)).transpose()?;
    Ok(Entity { name, kind, heading, size: [1; 2], range: [[-9999, 9999]; 2], ..Entity::default() })
}

fn course(line: &mut Cursor, course: &mut Course) -> Read<()> {
    let facts = [
        "it gives",
        "it ends at",
        "it ends after",
        "it waits",
        "it pauses",
        "it starts without pieces",
    ];
    let fact = line.choose(&facts)?;
    if fact == 5 {
        while line.at_number() {
            let first = count(line, 0)?;
            course.missing.push([first, if line.take("to") { count(line, 0)? } else { first }]);
        }
        return Ok(());
    }
    let number = count(line, (fact < 3).into())?;
    line.expect(
        ["lives", "points", "frames", "frames at the start", "frames after a lost life"][fact],
    )?;
    match fact {
        0 => {
            course.lives = Some(number);
            course.unshown_lives =
                if line.take("and shows") { number - count(line, 0)? } else { 0 };
        }
        1 => course.points = Some(number),
        2 => course.frames = Some(number),
        3 => course.wait = number,
        _ => course.pause = number,
    }
    Ok(())
}

/// Reads one line of a kind.
struct Reader<'a, 'b> {
    names: &'a [String],
    line: &'a mut Cursor<'b>,
}

impl Reader<'_, '_> {
    fn statement(&mut self, entity: &mut Entity) -> Read<()> {
        if self.line.take("when") {
            entity.rules.push(self.rule()?);
        } else if self.line.take("and") {
            let conditions = if self.line.take("if") { self.conditions()? } else { Vec::new() };
            let rule = entity.rules.last_mut().filter(|rule| rule.cases.len() < MOST_CASES);
            let rule = rule.ok_or(format!(
                "an `and` line must follow a `when` line, with at most {MOST_CASES} others"
            ))?;
            rule.cases.push(Case { conditions, effect: self.effect()? });
        } else if self.line.take("size") {
            entity.size[0] = self.line.number_in(1..=LARGEST_SIDE)?.into();
            self.line.take("by");
            entity.size[1] = self.line.number_in(1..=LARGEST_SIDE)?.into();
            entity.symbol = self.symbol()?;
        } else if self.line.take("ranges over") {
            for (range, axis) in entity.range.iter_mut().zip(AXIS_NAMES) {
                self.line.expect(axis)?;
                let least = self.line.number()?;
                self.line.expect("to")?;
                *range = [least.into(), count(self.line, least)?];
            }
        } else if self.line.take("starts at") {
            let [position, velocity] = self.way()?;
            entity.starts.push(Start { position, velocity, symbol: self.symbol()? });
        } else if self.line.take("it starts again after a lost life") {
            entity.restarts = true;
        } else if self.line.take("walls stop it with room") {
            let ([left, right], [up, down]) = (self.margin()?, self.margin()?);
            entity.clearance = Some([left, right, up, down]);
        } else if self.line.take("it moves by its exact rules") {
            entity.exact = true;
        } else {
            entity.motion = self.motion()?;
        }
        match (entity.rules.len() > MOST_RULES, entity.starts.len() > MOST_OBJECTS) {
            (true, _) => Err(format!("a kind may have at most {MOST_RULES} rules")),
            (_, true) => Err(format!("a kind may start with at most {MOST_OBJECTS} objects")),
            _ => Ok(()),
        }
    }

    fn motion(&mut self) -> Read<Motion> {
        let sorts = [
            "it goes straight on",
            "it follows the player 's dial",
            "the stick steers it at",
            "it follows",
            "it roams at",
            "they march as one",
        ];
        let expected = self
            .line
            .expected("a rule that starts with `when`, or a motion such as `it goes straight on`,");
        Ok(match self.line.choose(&sorts).map_err(|_| expected)? {
            0 => Motion::Straight,
            1 => Motion::Dial,
            2 => Motion::Steered {
                speed: self.speeds()?,
                keeps_going: self.line.take("and keeps going"),
            },
            3 => Motion::Follows {
                other: self.entity()?,
                speed: self.line.expect("at").and_then(|()| self.speeds())?,
            },
            4 => {
                let speed = self.speeds()?;
                self.line.expect("turning toward")?;
                Motion::Roams { speed, other: self.entity()?, chance: self.chance()? }
            }
            _ => {
                let mut steps = Vec::new();
                while steps.is_empty() || !self.line.0.is_empty() {
                    self.line.expect("at")?;
                    let speed = self.speed()?.abs();
                    self.line.expect("with")?;
                    steps.push([count(self.line, 1)?, speed]);
                    self.line.expect("left")?;
                }
                Motion::Marches(steps)
            }
        })
    }

    fn rule(&mut self) -> Read<Rule> {
        let trigger = self.trigger()?;
        let conditions = if self.line.take("and") { self.conditions()? } else { Vec::new() };
        let is_chancy = self.line.0.first().is_some_and(|word| word.ends_with('%'));
        let chance = if is_chancy { self.chance()? } else { CERTAIN };
        let mut effects = vec![self.effect()?];
        while !self.line.0.is_empty() {
            self.line.take("and");
            effects.push(self.effect()?);
        }
        Ok(Rule { conditions, ..Rule::new(trigger, chance, effects) })
    }

    fn trigger(&mut self) -> Read<Trigger> {
        let sorts = [
            "it touches",
            "it reaches the",
            "there is none",
            "there are fewer than",
            "it is",
            "a frame passes",
        ];
        Ok(match self.line.choose(&sorts)? {
            0 => {
                let mut others = Vec::new();
                while if others.is_empty() {
                    !self.line.take("a piece")
                } else {
                    self.line.take("or")
                } {
                    others.push(self.entity()?);
                }
                Trigger::Touches {
                    others,
                    margin: if self.line.take("within") { self.margin()? } else { [0; 2] },
                }
            }
            1 => {
                let side = Side::at(self.line.choose(&EDGES)?);
                self.line.expect("at")?;
                Trigger::Reaches(side, self.line.number()?.into())
            }
            sort @ (2 | 3) => {
                let count = if sort == 2 { 1 } else { count(self.line, 1)? };
                let wait = if self.line.take("for") { self.frames()? } else { 0 };
                Trigger::Fewer { count, wait, fire: self.line.take("and fire is held") }
            }
            4 => Trigger::Age(self.frames().and_then(|age| self.line.expect("old").map(|()| age))?),
            _ => Trigger::EachFrame,
        })
    }

    fn conditions(&mut self) -> Read<Vec<Condition>> {
        let names = Feature::ALL.map(|it| feature_name(it).replace("'s", " 's"));
        let mut conditions = Vec::new();
        while conditions.is_empty() || self.line.take("and") {
            let expected =
                self.line.expected("a quantity such as `its x offset` or `its count of hits`");
            let feature = Feature::ALL
                [self.line.choose(&names.each_ref().map(String::as_str)).map_err(|_| expected)?];
            let range = match (
                self.line.choose(&["is under", "is at least", "is from"])?,
                self.line.decimal()?,
            ) {
                (0, limit) => [i32::MIN, limit - 1],
                (1, least) => [least, i32::MAX],
                (_, least) => {
                    [least, self.line.expect("to under").and_then(|()| self.line.decimal())? - 1]
                }
            };
            conditions.push(Condition { feature, range });
        }
        Ok(conditions)
    }

    fn effect(&mut self) -> Read<Effect> {
        let simple = [
            ("it vanishes", Effect::Vanish),
            ("the other vanishes", Effect::Remove),
            ("a life is lost", Effect::LoseLife),
            ("they all come back", Effect::Return),
        ];
        Ok(if let Some((_, effect)) = simple.into_iter().find(|it| self.line.take(it.0)) {
            effect
        } else if self.line.take("it bounces in") {
            Effect::Bounce(self.line.choose(&AXIS_NAMES)?)
        } else if self.line.take("it steps by") {
            Effect::Shift(self.pixels()?)
        } else if self.line.take("it heads") {
            Effect::Heads(Side::at(self.line.choose(&WAYS)?))
        } else if self.line.take("its speed becomes") {
            Effect::Speed(self.odds(Self::speeds)?)
        } else if self.line.take("its velocity becomes") {
            Effect::Velocity(self.odds(Self::velocity)?)
        } else if self.line.take("it is pushed at") {
            Effect::Push(self.velocity()?, self.line.expect("for").and_then(|()| self.frames())?)
        } else if let Ok(whose) =
            self.line.choose(&["the score rises by", "the opponent 's score rises by"])
        {
            Effect::Points(self.odds(|it| Ok(i32::from(it.line.number()?) * [1, -1][whose]))?)
        } else if self.line.take("one appears") {
            let at = self.line.take("from").then(|| self.entity()).transpose()?;
            let aimed = if self.line.take("aimed") { self.chance()? } else { 0 };
            Effect::Appear {
                at,
                aimed,
                ways: self.odds(|it| it.line.expect("at").and_then(|()| it.way()))?,
            }
        } else {
            return Err(self.line.expected(
                "an effect, such as `it vanishes`, `it bounces in y` or `the score rises by 1`,",
            ));
        })
    }

    fn odds<T>(&mut self, outcome: impl Fn(&mut Self) -> Read<T>) -> Read<Odds<T>> {
        let mut odds = Vec::new();
        while odds.is_empty() || self.line.take("or") {
            let outcome = outcome(self)?;
            odds.push((if self.line.take("odds") { count(self.line, 1)? } else { 1 }, outcome));
        }
        Ok(odds)
    }

    fn entity(&mut self) -> Read<usize> {
        let name = word(self.line)?;
        let known = || Vec::from_iter(self.names.iter().map(|it| format!("{it:?}"))).join(", ");
        self.names
            .iter()
            .position(|it| *it == name)
            .ok_or_else(|| format!("no kind is named {name:?}; choose from {}", known()))
    }

    fn chance(&mut self) -> Read<i32> {
        let percent =
            self.line.0.first().and_then(|word| word.strip_suffix('%')?.parse::<f64>().ok());
        let percent = percent
            .filter(|it| (0.0..=100.0).contains(it))
            .ok_or_else(|| self.line.expected("a chance from 0% to 100%"))?;
        self.line.0 = &self.line.0[1..];
        self.line
            .expect("of the time")
            .map(|()| (percent * f64::from(CERTAIN / 100)).round() as i32)
    }

    fn frames(&mut self) -> Read<i32> {
        count(self.line, 0)
            .and_then(|frames| self.line.choose(&["frames", "frame"]).map(|_| frames))
    }

    fn symbol(&mut self) -> Read<i32> {
        if self.line.take("showing") { count(self.line, 0) } else { Ok(0) }
    }

    fn pixels(&mut self) -> Read<Pair> {
        Ok([self.line.number()?.into(), self.line.number()?.into()])
    }

    fn margin(&mut self) -> Read<Pair> {
        let mut side = || self.line.number_in(-WIDEST_MARGIN..=WIDEST_MARGIN).map(i32::from);
        Ok([side()?, side()?])
    }

    fn speed(&mut self) -> Read<i32> {
        let expected = self.line.expected(&format!("at most {FASTEST} pixels a frame"));
        self.line
            .decimal()
            .and_then(|speed| if speed.abs() <= FASTEST * FINE { Ok(speed) } else { Err(expected) })
    }

    fn velocity(&mut self) -> Read<Pair> {
        Ok([self.speed()?, self.speed()?])
    }

    fn speeds(&mut self) -> Read<Pair> {
        Ok(self.velocity()?.map(i32::abs))
    }

    /// A position and a velocity.
    fn way(&mut self) -> Read<[Pair; 2]> {
        Ok([self.pixels()?, if self.line.take("moving") { self.velocity()? } else { [0; 2] }])
    }
}
