//! Inputs as CSV, one row a frame.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, bail};
use onlooker_frame::{Buttons, Input};
use onlooker_tracks::table::{self, Aliases, Row, Table};

use onlooker_games::ale;

/// Its name in an exported folder of frames.
pub const FILE: &str = "inputs.csv";
pub const HEADER: &str = "frame,action,buttons,pointer_x,pointer_y,left_x,left_y,right_x,right_y,\
                          p2_buttons,p2_left_x,p2_left_y,p2_right_x,p2_right_y";

const FRAME: Aliases = &["frame", "step", "frame_id", "timestep"];
const ACTION: Aliases = &["action", "actions", "act", "action_id", "code"];
const AXES: [&str; 4] = ["left_x", "left_y", "right_x", "right_y"];

pub fn write_row(out: &mut impl Write, frame: u64, code: u8, input: &Input) -> std::io::Result<()> {
    let [first, second] = input.pads;
    let [x, y] = input.pointer.map(|place| place.map(|at| at.to_string())).unwrap_or_default();
    let sticks = |sticks: [i16; 4]| sticks.map(|axis| axis.to_string()).join(",");
    let (a, b) = (sticks(first.sticks), sticks(second.sticks));
    writeln!(out, "{frame},{code},{},{x},{y},{a},{},{b}", first.buttons, second.buttons)
}

/// The action codes and the pad states, where the file has each.
pub type Columns = (Option<Vec<i64>>, Option<Vec<Input>>);

pub fn read(path: &Path) -> Result<Columns> {
    let (name, text) = (path.display().to_string(), table::read_text(path)?);
    let table = Table::parse(&name, &text, &[ACTION]).or_else(|no_actions| {
        let bare_list = |table: &Table| table.header().is_empty() && table.width() == 1;
        let other = Table::parse(&name, &text, &[&["buttons"]]).ok();
        other.or(Table::parse(&name, &text, &[]).ok().filter(bare_list)).ok_or(no_actions)
    })?;
    let mut rows: Vec<Row> = table.rows().collect();
    if let Some(column) = table.column(FRAME)? {
        rows = in_frame_order(rows, column)?;
    }
    let action = if table.header().is_empty() { Some(0) } else { table.column(ACTION)? };
    let codes =
        action.map(|column| rows.iter().map(|row| code(row, column)).collect::<Result<_>>());
    let pads = table.column(&["buttons"])?.map(|_| pad_states(&table, &rows));
    Ok((codes.transpose()?, pads.transpose()?))
}

fn in_frame_order(rows: Vec<Row>, column: usize) -> Result<Vec<Row>> {
    let numbered = rows.into_iter().map(|row| Ok((row.integer(column)?, row)));
    let mut numbered = numbered.collect::<Result<Vec<_>>>()?;
    numbered.sort_by_key(|(frame, _)| *frame);
    if let Some(pair) = numbered.windows(2).find(|pair| pair[1].0 != pair[0].0 + 1) {
        let (before, after) = (pair[0].0, pair[1].0);
        bail!(
            pair[1].1.error(format!("frame {after} follows frame {before}; give one row a frame"))
        );
    }
    Ok(numbered.into_iter().map(|(_, row)| row).collect())
}

fn code(row: &Row, column: usize) -> Result<i64> {
    let name = table::plain_name(row.text(column));
    let named = ale::NAMES.iter().position(|known| *known == name);
    Ok(named.map_or_else(|| row.integer(column), |code| Ok(code as i64))?)
}

fn pad_states(table: &Table, rows: &[Row]) -> Result<Vec<Input>> {
    let mut inputs = vec![Input::default(); rows.len()];
    let short = |row: &Row, column| -> Result<i16> {
        let too_large = |_| row.error("a stick or pointer value must be within ±32767");
        Ok(row.integer(column)?.try_into().map_err(too_large)?)
    };
    for (port, prefix) in ["", "p2_"].into_iter().enumerate() {
        let column = |name: &str| table.column(&[&format!("{prefix}{name}")]);
        let (buttons, axes) = (column("buttons")?, AXES.map(column));
        for (row, input) in rows.iter().zip(&mut inputs) {
            let pad = &mut input.pads[port];
            if let Some(text) = buttons.map(|column| row.text(column)).filter(|t| !t.is_empty()) {
                pad.buttons =
                    text.parse::<Buttons>().map_err(|error| row.error(error.to_string()))?;
            }
            for (stick, column) in pad.sticks.iter_mut().zip(&axes) {
                *stick = column.clone()?.map_or(Ok(0), |column| short(row, column))?;
            }
        }
    }
    if let Some((x, y)) = table.column(&["pointer_x"])?.zip(table.column(&["pointer_y"])?) {
        for (row, input) in rows.iter().zip(&mut inputs).filter(|(row, _)| !row.text(x).is_empty())
        {
            input.pointer = Some([short(row, x)?, short(row, y)?]);
        }
    }
    Ok(inputs)
}
