//! Reads one plain sentence.

use super::Shorthand;
use super::events::{Effect, Event, Trigger};
use super::motion::Motion;
use crate::language::{
    AXES, CERTAIN, Condition, FINE, Feature, Group, LARGEST, MOST_OBJECTS, Pair,
};
use crate::language::{Relation, Rules, Side, Term, Whom};
use crate::text::facts::{margin, parent, speed, way};
use crate::text::phrases::{Phrases, Read};
use crate::text::terms::{AXIS_NAMES, WAYS};
use crate::text::tokens::Cursor;
use crate::text::{EDGES, MOST_KINDS, SPANS};

const MOST_CASES: usize = 256;

/// One of each sort, for the message about a line that is none.
pub(in crate::text) const FORMS: [&str; 12] = [
    "it goes straight on",
    "it moves left, at 1 pixel a frame",
    "it follows the player",
    "it flees the player",
    "it follows the player's dial",
    "it wanders, at 1 pixel a frame",
    "it falls, gaining 1 pixel a frame",
    "it roams at 1 1, turning toward the player 20% of the time",
    "they march as one, at 0.5 with 36 left",
    "the stick steers it left and right, at 2 pixels a frame",
    "when it touches the player: it vanishes",
    "if fire is held then vanish",
];

impl Shorthand {
    /// False if the line is no such sentence. Kinds that it joins with `or` become a group.
    pub(in crate::text) fn read(&mut self, rules: &mut Rules, line: &mut Cursor) -> Read<bool> {
        let mut ahead = *line;
        if ahead.take("when") && ahead.choose(&["it", "there", "a frame"]).is_ok() {
            line.take("when");
            self.events.extend(events(rules, line)?);
        } else if line.take("and") {
            let event = self.events.last_mut().filter(|event| event.cases.len() < MOST_CASES);
            let event = event.ok_or(format!(
                "an `and` line must follow a `when` line, with at most {MOST_CASES} others"
            ))?;
            let conditions = conditions(rules, line, "if", event.trigger)?;
            event.cases.push((conditions, effect(rules, line)?));
        } else if line.take("it moves by its exact rules") {
            self.is_exact = true;
        } else {
            let Some(motion) = motion(rules, line)? else { return Ok(false) };
            self.motions.push(motion);
        }
        Ok(true)
    }
}

/// A speed along each axis: `at 2 0`, or `left and right, at 2 pixels a frame`. It is 1 by default.
fn speeds(line: &mut Cursor) -> Read<Pair> {
    let axis = line.choose(&SPANS).ok().or(line.take("'s height").then_some(1));
    let mut pair = [FINE; 2];
    if line.take("at") {
        pair[0] = speed(line)?;
        pair[1] = if line.take("by") || line.at_number() { speed(line)? } else { pair[0] };
        let _ = line.choose(&["pixels a frame", "pixel a frame"]);
    }
    Ok(AXES.map(|along| if axis.is_none_or(|axis| axis == along) { pair[along] } else { 0 }))
}

fn motion(rules: &Rules, line: &mut Cursor) -> Read<Option<Motion>> {
    Ok(Some(if line.take("it goes straight on") {
        Motion::Straight
    } else if line.take("it follows the player 's dial") {
        Motion::Dial
    } else if let Ok(way) = line.choose(&["the stick steers it", "it scrolls against the stick"]) {
        let speed = speeds(line)?.map(|speed| speed * [1, -1][way]);
        Motion::Steered { speed, keeps_going: line.take("and keeps going") }
    } else if let Ok(way) = line.choose(&["it follows", "it flees"]) {
        Motion::Follows {
            other: rules.read_name(line)?,
            speed: speeds(line)?.map(|speed| speed * [1, -1][way]),
        }
    } else if line.take("it roams") {
        let speed = speeds(line)?.map(i32::abs);
        let (other, chance) = match line.take("turning toward") {
            true => (rules.read_name(line)?, line.chance()?),
            false => (Whom::Piece, 0),
        };
        Motion::Roams { speed, other, chance }
    } else if line.take("they march as one") {
        let mut steps = Vec::new();
        while steps.is_empty() || !line.0.is_empty() {
            let speed = line.expect("at").and_then(|()| speed(line))?.abs();
            steps.push([line.expect("with").and_then(|()| line.count_of(1, ["left"; 2]))?, speed]);
        }
        Motion::Marches(steps)
    } else if line.take("it moves") {
        let side = Side::at(line.choose(&WAYS)?);
        Motion::Steady(side, speeds(line)?[0])
    } else if line.take("it wanders") {
        Motion::Wanders(speeds(line)?)
    } else if line.take("it falls gaining") {
        let gain = speed(line)?;
        line.choose(&["pixels a frame", "pixel a frame"])?;
        Motion::Falls(gain)
    } else {
        return Ok(None);
    }))
}

/// One for each thing that triggers it.
fn events(rules: &mut Rules, line: &mut Cursor) -> Read<Vec<Event>> {
    let triggers = triggers(rules, line)?;
    let conditions = conditions(rules, line, "and", triggers[0])?;
    let chance = if line.take("at times") { CERTAIN / 2 } else { line.chance()? };
    let mut effects = vec![effect(rules, line)?];
    while !line.0.is_empty() {
        line.take("and");
        effects.push(effect(rules, line)?);
    }
    let event = |trigger| Event {
        trigger,
        conditions: conditions.clone(),
        chance,
        effects: effects.clone(),
        cases: Vec::new(),
    };
    Ok(triggers.into_iter().map(event).collect())
}

fn triggers(rules: &mut Rules, line: &mut Cursor) -> Read<Vec<Trigger>> {
    let sorts = [
        "it touches",
        "it reaches",
        "it meets a wall",
        "there is none",
        "there are fewer than",
        "it is",
        "a frame passes",
    ];
    Ok(match line.choose(&sorts)? {
        0 => {
            let others = line.odds(|line| rules.read_name(line))?;
            let whom = group_of(rules, others.into_iter().map(|(_, whom)| whom).collect())?;
            vec![Trigger::Touches(whom, if line.take("within") { margin(line)? } else { [0; 2] })]
        }
        1 => {
            let edge = |line: &mut Cursor| {
                let side = Side::at(line.expect("the").and_then(|()| line.choose(&EDGES))?);
                Ok(Trigger::Reaches(side, line.expect("at").and_then(|()| line.number())?))
            };
            line.odds(edge)?.into_iter().map(|(_, trigger)| trigger).collect()
        }
        2 => AXES.map(Trigger::MeetsWall).into(),
        sort @ (3 | 4) => {
            let count =
                if sort == 3 { 1 } else { line.number_in(1..=LARGEST)?.min(MOST_OBJECTS as i32) };
            vec![Trigger::Fewer { count, wait: if line.take("for") { line.frames()? } else { 0 } }]
        }
        5 => vec![Trigger::Age(line.frames().and_then(|age| line.expect("old").map(|()| age))?)],
        _ => vec![Trigger::EachFrame],
    })
}

fn group_of(rules: &mut Rules, others: Vec<Whom>) -> Read<Whom> {
    if let [only] = others[..] {
        return Ok(only);
    } else if others.contains(&Whom::Piece) || rules.groups.len() >= MOST_KINDS {
        return Err("give each of these a line of its own".into());
    }
    let members = Vec::from_iter(others.iter().flat_map(|whom| rules.members(whom)).copied());
    if rules.groups.iter().all(|group| group.members != members) {
        let mut names = (1..).map(|number| format!("group-{number}"));
        let name = names.find(|name| rules.names().all(|(_, taken)| taken != name));
        rules.groups.push(Group { name: name.unwrap_or_default(), members: members.clone() });
    }
    Ok(Whom::Group(rules.groups.iter().position(|group| group.members == members).unwrap_or(0)))
}

/// Those after an `opening` word, parted by `and`: of a touch, or any that a rule can have.
fn conditions(
    rules: &Rules,
    line: &mut Cursor,
    opening: &str,
    trigger: Trigger,
) -> Read<Vec<Condition>> {
    let other = if let Trigger::Touches(whom, _) = trigger { whom } else { Whom::Piece };
    let mut terms = vec![
        ("its count of hits".to_owned(), Term::Mine(Feature::Hits)),
        ("the other 's first row".into(), Term::Theirs(other, Feature::Origin)),
        ("the other 's area".into(), Term::Theirs(other, Feature::Area)),
    ];
    for axis in AXES {
        let along = [
            ("offset", Term::Between(other, Relation::Gap(axis, 0))),
            ("distance", Term::Between(other, Relation::Distance(axis))),
            ("velocity", Term::Mine(Feature::Velocity(axis))),
            ("speed", Term::Mine(Feature::Speed(axis))),
            ("rebound", Term::Mine(Feature::Rebound(axis))),
        ];
        terms.extend(along.map(|(word, term)| (format!("its {} {word}", AXIS_NAMES[axis]), term)));
    }
    let mut conditions = Vec::new();
    while line.take(if conditions.is_empty() { opening } else { "and" }) {
        let Some((_, term)) = terms.iter().find(|(words, _)| line.take(words)) else {
            conditions.push(Phrases { rules, prefers_kinds: false }.condition(line)?);
            continue;
        };
        // The least value in the term's units that is not under a number.
        let least =
            |line: &mut Cursor| Ok::<_, String>(-(-line.decimal()?).div_euclid(FINE / term.unit()));
        let [low, high] =
            match (line.choose(&["is under", "is at least", "is from"])?, least(line)?) {
                (0, limit) => [None, Some(limit - 1)],
                (1, least) => [Some(least), None],
                (_, low) => {
                    [Some(low), Some(line.expect("to under").and_then(|()| least(line))? - 1)]
                }
            };
        // An offset is from the other to it, and a gap the other way.
        let is_offset = matches!(term, Term::Between(_, Relation::Gap(..)));
        let [low, high] =
            if is_offset { [high, low].map(|end| end.map(|end| -end)) } else { [low, high] };
        conditions.push(Condition::within(
            *term,
            low.unwrap_or(i32::MIN),
            high.unwrap_or(i32::MAX),
        ));
    }
    Ok(conditions)
}

fn effect(rules: &Rules, line: &mut Cursor) -> Read<Effect> {
    let velocity = |line: &mut Cursor| Ok([speed(line)?, speed(line)?]);
    let simple = [
        ("it vanishes", Effect::Vanish),
        ("the other vanishes", Effect::Remove),
        ("the piece vanishes", Effect::Remove),
        ("a life is lost", Effect::LoseLife),
        ("they all come back", Effect::Return),
    ];
    Ok(if let Some((_, effect)) = simple.into_iter().find(|(words, _)| line.take(words)) {
        effect
    } else if line.take("it bounces") {
        Effect::Bounce(line.take("in").then(|| line.choose(&AXIS_NAMES)).transpose()?)
    } else if line.take("it steps by") {
        Effect::Shift([line.number()?, line.number()?])
    } else if line.take("it heads") {
        Effect::Heads(Side::at(line.choose(&WAYS)?))
    } else if line.take("its speed becomes") {
        Effect::Speed(line.odds(|line| velocity(line).map(|pair| pair.map(i32::abs)))?)
    } else if line.take("its velocity becomes") {
        Effect::Velocity(line.odds(velocity)?)
    } else if line.take("it is pushed at") {
        Effect::Push(velocity(line)?, line.expect("for").and_then(|()| line.frames())?)
    } else if let Ok(whose) = line.choose(&["the score rises by", "the opponent 's score rises by"])
    {
        Effect::Points(line.odds(|line| Ok(line.number()? * [1, -1][whose]))?)
    } else if line.take("one appears") {
        let parent = line.take("from").then(|| parent(rules, line)).transpose()?;
        let has_ways = line.0.first().is_some_and(|word| word == "at");
        let ways = has_ways.then(|| line.odds(|line| line.expect("at").and_then(|()| way(line))));
        Effect::Appear(parent, ways.transpose()?.unwrap_or_default())
    } else {
        return Err(line.expected(
            "an effect, such as `it vanishes`, `it bounces in y` or `the score rises by 1`,",
        ));
    })
}
