//! The lines that stand before a kind's rules, and those that say how a game starts and ends.

use super::phrases::Read;
use super::terms::AXIS_NAMES;
use super::tokens::{Cursor, decimal, name};
use crate::dial::{Dial, LONGEST_LAG};
use crate::language::{AXES, CERTAIN, Character, Course, FINE, LARGEST, MOST_OBJECTS, Pair};
use crate::language::{Parent, Rules, Start};

const LARGEST_SIDE: i32 = 2048;
const WIDEST_MARGIN: i32 = 64;
/// In pixels a frame.
const FASTEST: i32 = 100;
const ITEMS_A_LINE: usize = 10;

/// How each fact of a kind begins, for the message about a line that is none.
pub(super) const FORMS: [&str; 14] = [
    "size 8 by 10",
    "ranges over x 0 to 159, y 0 to 209",
    "stays within x 0 to 159, y 0 to 209",
    "walls stop it, with room 0 0 0 0",
    "it lands on walls",
    "they move in step",
    "glides in x at 0.5 or 1.5",
    "hides for up to 4 frames",
    "it is a wreck when showing 3 or 4",
    "returns within 60 frames",
    "at most 4 at once",
    "comes from player",
    "starts at 80 100, moving 0 0, showing 0",
    "it starts again after a lost life",
];

fn counted(count: i32, nouns: [&str; 2]) -> String {
    format!("{count} {}", nouns[usize::from(count == 1)])
}

fn frames(count: i32) -> String {
    counted(count, ["frames", "frame"])
}

/// Those that a player would want to know, and then the rest.
pub(super) fn of_course(course: &Course) -> [Vec<String>; 2] {
    let lasting = |count: i32| (count > 0).then(|| frames(count));
    let main = [
        course.lives.map(|lives| {
            format!(
                "it gives {}, and shows {}",
                counted(lives, ["lives", "life"]),
                lives - course.unshown_lives
            )
        }),
        course.points.map(|points| format!("it ends at {}", counted(points, ["points", "point"]))),
        course.frames.map(|count| format!("it ends after {}", frames(count))),
        lasting(course.wait).map(|frames| format!("it waits {frames} at the start")),
        lasting(course.pause).map(|frames| format!("it pauses {frames} after a lost life")),
    ];
    let delays = [(course.points_delay, "points"), (course.life_delay, "a lost life")];
    let delays = delays.map(|(delay, what)| {
        lasting(delay).map(|frames| format!("it tells of {what} {frames} late"))
    });
    let runs =
        Vec::from_iter(course.missing.iter().map(|[first, last]| format!("{first} to {last}")));
    let missing = runs
        .chunks(ITEMS_A_LINE)
        .map(|some| format!("it starts without pieces {}", some.join(", ")));
    [main.into_iter().flatten().collect(), delays.into_iter().flatten().chain(missing).collect()]
}

/// False if the line states no fact of the game.
pub(super) fn read_course(course: &mut Course, line: &mut Cursor) -> Read<bool> {
    if line.take("it gives") {
        let lives = line.count_of(1, ["lives", "life"])?;
        let shown = if line.take("and shows") { line.number_in(0..=LARGEST)? } else { lives };
        (course.lives, course.unshown_lives) = (Some(lives), lives - shown);
    } else if line.take("it ends at") {
        course.points = Some(line.count_of(1, ["points", "point"])?);
    } else if line.take("it ends after") {
        // A game may last longer than any other number in a rule.
        let count = line.0.first().and_then(|word| word.parse().ok()).filter(|count| *count > 0);
        course.frames = Some(count.ok_or_else(|| line.expected("a whole number of frames"))?);
        line.0 = &line.0[1..];
        line.choose(&["frames", "frame"])?;
    } else if line.take("it waits") {
        course.wait = line.frames()?;
        line.expect("at the start")?;
    } else if line.take("it pauses") {
        course.pause = line.frames()?;
        line.expect("after a lost life")?;
    } else if line.take("it tells of") {
        let what = line.choose(&["points", "a lost life"])?;
        *[&mut course.points_delay, &mut course.life_delay][what] = line.frames()?;
        line.expect("late")?;
    } else if line.take("it starts without pieces") {
        while line.at_number() {
            let first = line.number_in(0..=LARGEST)?;
            course
                .missing
                .push([first, if line.take("to") { line.number_in(0..=LARGEST)? } else { first }]);
        }
    } else {
        return Ok(false);
    }
    Ok(true)
}

pub(super) fn of_kind(rules: &Rules, known: &Character) -> Vec<String> {
    let showing = (known.symbol != 0).then(|| format!(", showing {}", known.symbol));
    let verb = if known.is_confined { "stays within" } else { "ranges over" };
    let glides = |axis: usize| {
        let speeds = known.speeds[axis].as_ref()?.iter().map(|speed| decimal(*speed).to_string());
        let speeds = Vec::from_iter(speeds).join(" or ");
        Some(format!(
            "glides in {}{}{speeds}",
            AXIS_NAMES[axis],
            if speeds.is_empty() { "" } else { " at " }
        ))
    };
    let wrecks = Vec::from_iter(known.wrecks.iter().map(i32::to_string)).join(" or ");
    let lines = [
        Some(format!("size {} by {}{}", known.size[0], known.size[1], showing.unwrap_or_default())),
        known.range.map(|[[left, right], [top, bottom]]| {
            format!("{verb} x {left} to {right}, y {top} to {bottom}")
        }),
        known.margins.map(|[a, b, c, d]| format!("walls stop it, with room {a} {b} {c} {d}")),
        known.lands.then(|| "it lands on walls".into()),
        known.is_in_step.then(|| "they move in step".into()),
        glides(0),
        glides(1),
        (known.hides > 0).then(|| format!("hides for up to {}", frames(known.hides))),
        (!wrecks.is_empty()).then(|| format!("it is a wreck when showing {wrecks}")),
        known.longest_absence.map(|count| format!("returns within {}", frames(count))),
        (known.most != 1).then(|| format!("at most {} at once", known.most)),
        known.parent.map(|Parent { character, aimed }| {
            let aimed = (aimed > 0).then(|| format!(", aimed {}% of the time", decimal(aimed)));
            format!(
                "comes from {}{}",
                name(&rules.characters[character].name),
                aimed.unwrap_or_default()
            )
        }),
        known.restarts.then(|| "it starts again after a lost life".into()),
        known.dial.as_ref().map(dial),
    ];
    let starts = known.starts.iter().map(|Start { position: [x, y], velocity, symbol }| {
        let [dx, dy] = velocity.map(decimal);
        format!("starts at {x} {y}, moving {dx} {dy}, showing {symbol}")
    });
    let successors =
        Vec::from_iter(known.successors.iter().map(|(from, to)| format!("{from} to {to}")));
    let successors =
        successors.chunks(ITEMS_A_LINE).map(|some| format!("symbols go {}", some.join(", ")));
    lines.into_iter().flatten().chain(starts).chain(successors).collect()
}

pub(super) fn dial(dial: &Dial) -> String {
    let Dial { lag, every, grid, bias, limits: [least, most], .. } = *dial;
    let [gain, low, high] = [dial.gain, dial.stops[0], dial.stops[1]].map(decimal);
    let [axis, stick] = [dial.axis, dial.stick].map(|axis| AXIS_NAMES[axis]);
    let skip =
        if dial.skip > 1 { format!(", {} frames at a time", dial.skip) } else { String::new() };
    format!(
        "dial for {axis}: the {stick} stick turns it {gain} a frame, from {low} to {high}, lag {lag}, \
         read every {every} in steps of {grid} plus {bias}, within {least} to {most}{skip}"
    )
}

/// False if the line states no fact of a kind.
pub(super) fn read_kind(rules: &Rules, known: &mut Character, line: &mut Cursor) -> Read<bool> {
    let symbol =
        |line: &mut Cursor| if line.take("showing") { line.number_in(0..=LARGEST) } else { Ok(0) };
    if line.take("size") {
        let width = line.number_in(1..=LARGEST_SIDE)?;
        line.take("by");
        (known.size, known.symbol) = ([width, line.number_in(1..=LARGEST_SIDE)?], symbol(line)?);
    } else if let Ok(verb) = line.choose(&["ranges over", "stays within"]) {
        let mut along = |name| line.expect(name).and_then(|()| span(line));
        (known.range, known.is_confined) = (Some([along("x")?, along("y")?]), verb == 1);
    } else if line.take("walls stop it") {
        let [across, down] =
            if line.take("with room") { [margin(line)?, margin(line)?] } else { [[0; 2]; 2] };
        known.margins = Some([across[0], across[1], down[0], down[1]]);
    } else if line.take("it lands on walls") {
        known.lands = true;
    } else if line.take("they move in step") {
        known.is_in_step = true;
    } else if line.take("glides in") {
        let axis = line.choose(&AXIS_NAMES)?;
        let speeds = if line.take("at") { line.odds(speed)? } else { Vec::new() };
        known.speeds[axis] = Some(speeds.into_iter().map(|(_, speed)| speed.abs()).collect());
    } else if line.take("hides for up to") {
        known.hides = line.frames()?;
    } else if line.take("it is a wreck when showing") {
        known.wrecks.push(line.number_in(0..=LARGEST)?);
        while line.take("or") {
            known.wrecks.push(line.number_in(0..=LARGEST)?);
        }
    } else if line.take("returns within") {
        known.longest_absence = Some(line.number_in(1..=LARGEST)?);
        let _ = line.choose(&["frames", "frame"]);
    } else if line.take("at most") {
        known.most = line.number_in(0..=MOST_OBJECTS as i32)? as usize;
        line.expect("at once")?;
    } else if line.take("comes from") {
        known.parent = Some(parent(rules, line)?);
    } else if line.take("it starts again after a lost life") {
        known.restarts = true;
    } else if line.take("starts at") {
        let [position, velocity] = way(line)?;
        known.starts.push(Start { position, velocity, symbol: symbol(line)? });
        if known.starts.len() > MOST_OBJECTS {
            return Err(format!("a kind may start with at most {MOST_OBJECTS} objects"));
        }
    } else if line.take("symbols go") {
        while !line.0.is_empty() {
            let from = line.number()?;
            line.expect("to")?;
            known.successors.insert(from, line.number()?);
        }
    } else if line.take("dial for") {
        known.dial = Some(read_dial(line)?);
    } else {
        return Ok(false);
    }
    Ok(true)
}

pub(super) fn parent(rules: &Rules, line: &mut Cursor) -> Read<Parent> {
    let character = rules.read_kind(line)?;
    Ok(Parent {
        character,
        aimed: if line.take("aimed") { line.chance()?.min(CERTAIN) } else { 0 },
    })
}

pub(super) fn speed(line: &mut Cursor) -> Read<i32> {
    let (before, speed) = (*line, line.decimal()?);
    let too_fast = || before.expected(&format!("at most {FASTEST} pixels a frame"));
    (speed.abs() <= FASTEST * FINE).then_some(speed).ok_or_else(too_fast)
}

/// A position and a velocity.
pub(super) fn way(line: &mut Cursor) -> Read<[Pair; 2]> {
    let position = [line.number()?, line.number()?];
    Ok([position, if line.take("moving") { [line.decimal()?, line.decimal()?] } else { [0; 2] }])
}

pub(super) fn margin(line: &mut Cursor) -> Read<Pair> {
    let [x, y] = AXES.map(|_| line.number_in(-WIDEST_MARGIN..=WIDEST_MARGIN));
    Ok([x?, y?])
}

fn span(line: &mut Cursor) -> Read<Pair> {
    let least = line.number()?;
    line.expect("to")?;
    Ok([least, line.number_in(least..=LARGEST)?])
}

fn read_dial(line: &mut Cursor) -> Read<Dial> {
    let axis = line.choose(&AXIS_NAMES)?;
    line.expect("the")?;
    let stick = line.choose(&AXIS_NAMES)?;
    let mut decimal = |label| line.expect(label).and_then(|()| line.decimal());
    let (gain, stops) = (decimal("stick turns it")?, [decimal("a frame from")?, decimal("to")?]);
    let mut whole = |label, range| line.expect(label).and_then(|()| line.number_in(range));
    let lag = whole("lag", 0..=LONGEST_LAG as i32)? as usize;
    let (every, grid) = (whole("read every", 1..=60)?, whole("in steps of", 1..=2)?);
    let bias = whole("plus", -100..=100)?;
    let limits = line.expect("within").and_then(|()| span(line))?;
    let mut skip = 1;
    if line.at_number() {
        skip = line.number_in(1..=60)? as usize;
        line.expect("frames at a time")?;
    }
    Ok(Dial { axis, stick, gain, stops, lag, skip, every, grid, bias, limits })
}
