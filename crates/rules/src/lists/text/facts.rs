//! The lines that stand before a kind's rules: its size, range, start, symbols and dial.

use super::tokens::Cursor;
use super::words::AXIS_NAMES;
use crate::lists::MOST_OBJECTS;
use crate::lists::dial::{Dial, FINE, LONGEST_LAG};
use crate::lists::rule::{Character, Start};

const LARGEST_SIDE: i16 = 2048;
const SUCCESSORS_A_LINE: usize = 10;

pub(super) fn write(character: &Character) -> Vec<String> {
    let mut lines = vec![format!("size {} by {}", character.size[0], character.size[1])];
    lines.extend(character.range.map(|[[left, right], [top, bottom]]| {
        format!("ranges over x {left} to {right}, y {top} to {bottom}")
    }));
    lines.extend(character.longest_absence.map(|frames| format!("returns within {frames} frames")));
    for Start { position: [x, y], velocity: [dx, dy], symbol } in &character.starts {
        lines.push(format!("starts at {x} {y}, moving {dx} {dy}, showing {symbol}"));
    }
    let successors =
        Vec::from_iter(character.successors.iter().map(|(a, b)| format!("{a} to {b}")));
    lines.extend(
        successors.chunks(SUCCESSORS_A_LINE).map(|some| format!("symbols go {}", some.join(", "))),
    );
    lines.extend(character.dial.as_ref().map(dial));
    lines
}

pub(super) fn dial(dial: &Dial) -> String {
    let Dial { lag, every, grid, bias, limits: [least, most], .. } = *dial;
    let [gain, low, high] =
        [dial.gain, dial.stops[0], dial.stops[1]].map(|fine| f64::from(fine) / f64::from(FINE));
    let [axis, stick] = [dial.axis, dial.stick].map(|axis| AXIS_NAMES[axis]);
    format!(
        "dial for {axis}: the {stick} stick turns it {gain} a frame, from {low} to {high}, lag {lag}, \
         read every {every} in steps of {grid} plus {bias}, within {least} to {most}"
    )
}

/// False if the line states no fact.
pub(super) fn read(character: &mut Character, mut line: Cursor) -> Result<bool, String> {
    let line = &mut line;
    if line.take("size") {
        let width = line.number_in(1..=LARGEST_SIDE)?;
        line.take("by");
        character.size = [width, line.number_in(1..=LARGEST_SIDE)?];
    } else if line.take("ranges over") {
        let mut along = |name| line.expect(name).and_then(|()| span(line));
        character.range = Some([along("x")?, along("y")?]);
    } else if line.take("returns within") {
        character.longest_absence = Some(line.number_in(1..=i16::MAX)?);
        line.take("frames");
    } else if line.take("starts at") {
        let position = [line.number()?, line.number()?];
        let velocity = if line.take("moving") { [line.number()?, line.number()?] } else { [0; 2] };
        let symbol = if line.take("showing") { line.number_in(0..=i16::MAX)? } else { 0 };
        character.starts.push(Start { position, velocity, symbol });
        if character.starts.len() > MOST_OBJECTS {
            return Err(format!("a kind may start with at most {MOST_OBJECTS} objects"));
        }
    } else if line.take("symbols go") {
        while !line.0.is_empty() {
            let from = line.number()?;
            line.expect("to")?;
            character.successors.insert(from, line.number()?);
        }
    } else if line.take("dial for") {
        character.dial = Some(read_dial(line)?);
    } else {
        return Ok(false);
    }
    line.end().map(|()| true)
}

fn span(line: &mut Cursor) -> Result<[i16; 2], String> {
    let least = line.number()?;
    line.expect("to")?;
    Ok([least, line.number_in(least..=i16::MAX)?])
}

fn read_dial(line: &mut Cursor) -> Result<Dial, String> {
    let axis = line.choose(&AXIS_NAMES)?;
    line.expect("the")?;
    let stick = line.choose(&AXIS_NAMES)?;
    let mut decimal = |label| line.expect(label).and_then(|()| line.decimal());
    let (gain, stops) = (decimal("stick turns it")?, [decimal("a frame from")?, decimal("to")?]);
    let mut whole =
        |label, range| line.expect(label).and_then(|()| line.number_in(range)).map(i32::from);
    let lag = whole("lag", 0..=LONGEST_LAG as i16)? as usize;
    let (every, grid) = (whole("read every", 1..=60)?, whole("in steps of", 1..=2)?);
    let bias = whole("plus", -100..=100)?;
    line.expect("within")?;
    Ok(Dial {
        axis,
        stick,
        gain,
        stops,
        lag,
        every,
        grid,
        bias,
        limits: span(line)?.map(i32::from),
    })
}
