//! Inputs as CSV, one row a frame.

use std::path::Path;

use anyhow::{Result, bail};
use onlooker_files::table::{self, Aliases, Row, Table};
use onlooker_recording::import::Contents;
use onlooker_recording::{ActionList, End, Outcome};
use onlooker_scene::{Buttons, Input};

/// Its name in an exported folder of frames.
pub const FILE: &str = "inputs.csv";
pub const HEADER: [&str; 14] = [
    "frame",
    "action",
    "buttons",
    "pointer_x",
    "pointer_y",
    "left_x",
    "left_y",
    "right_x",
    "right_y",
    "p2_buttons",
    "p2_left_x",
    "p2_left_y",
    "p2_right_x",
    "p2_right_y",
];

pub(crate) const FRAME: Aliases = &["frame", "step", "frame_id", "timestep"];
pub(crate) const ACTION: Aliases = &["action", "actions", "act", "action_id", "code"];
const REWARD: Aliases = &["reward", "rewards", "unclipped_reward"];
const TERMINAL: Aliases = &["terminal", "terminals", "terminated", "done", "dones"];
const TRUNCATION: Aliases = &["truncated", "truncation", "truncations"];
const LIVES: Aliases = &["lives", "ale_lives"];
const EPISODE: Aliases = &["episode", "episode_id"];
/// How Atari-HEAD writes a missing value.
const MISSING: &str = "null";
const AXES: [&str; 4] = ["left_x", "left_y", "right_x", "right_y"];

/// The columns after [`HEADER`]'s, for play that has rewards or episodes.
pub const OUTCOME_HEADER: [&str; 4] = ["reward", "terminal", "truncated", "lives"];

pub fn write_row(
    out: &mut csv::Writer<impl std::io::Write>,
    frame: u64,
    code: u8,
    input: &Input,
    outcome: Option<&Outcome>,
) -> std::io::Result<()> {
    let pointer = [0, 1].map(|axis| input.pointer.map(|place| place[axis]));
    let [first, second] = input.pads;
    let inputs = (frame, code, first.buttons, pointer, first.sticks, second);
    Ok(match outcome {
        Some(Outcome { reward, end, lives, .. }) => {
            let flags = [End::Terminated, End::Truncated].map(|kind| u8::from(*end == Some(kind)));
            out.serialize((inputs, reward.map(|reward| reward.to_string()), flags, lives))
        }
        None => out.serialize(inputs),
    }?)
}

/// The action codes, pad states and outcomes, where the file has each.
pub fn read(path: &Path) -> Result<Contents> {
    let (name, text) = (path.display().to_string(), table::read_text(path)?);
    let table = Table::parse(&name, &text, &[ACTION]).or_else(|no_actions| {
        let bare_list = |table: &Table| table.header().is_empty() && table.width() == 1;
        let keys = [&["buttons"], &["left"], &["right"], &["up"], &["down"], &["fire"]];
        let other = keys.into_iter().find_map(|key| Table::parse(&name, &text, &[key]).ok());
        other.or(Table::parse(&name, &text, &[]).ok().filter(bare_list)).ok_or(no_actions)
    })?;
    let mut rows: Vec<Row> = table.rows().collect();
    if let Some(column) = table.column(FRAME)? {
        rows = in_frame_order(rows, column, table.column(EPISODE)?)?;
    }
    steps(&table, &rows)
}

pub(crate) fn steps(table: &Table, rows: &[Row]) -> Result<Contents> {
    let mut contents = Contents { warnings: table.notes().to_vec(), ..Default::default() };
    let action = if table.header().is_empty() { Some(0) } else { table.column(ACTION)? };
    let codes =
        action.map(|column| rows.iter().map(|row| code(row, column)).collect::<Result<_>>());
    let pads = table.column(&["buttons"])?.map(|_| pad_states(table, rows));
    (contents.codes, contents.inputs) = (codes.transpose()?, pads.transpose()?);
    contents.named =
        rows.iter().map(|row| action.is_some_and(|column| named(row, column).is_some())).collect();
    if contents.codes.is_none() && contents.inputs.is_none() {
        contents.codes = held_keys(table, rows)?;
        contents.named.fill(true);
        let known = [FRAME, REWARD, TERMINAL, TRUNCATION, LIVES, EPISODE].concat();
        let is_read = |name: &&String| {
            let name = table::plain_name(name);
            let mut all = known.iter().chain(&ActionList::KEYS);
            name.is_empty() || all.any(|known| table::plain_name(known) == name)
        };
        let others =
            table.header().iter().filter(|name| contents.codes.is_some() && !is_read(name));
        contents.warnings.extend(Vec::from_iter(others.map(|name| {
            let name = table::excerpt(name);
            format!(
                "the column `{name}` is passed over; if it is the game's button, name it `fire`"
            )
        })));
    }
    contents.outcomes = outcomes(table, rows)?;
    let missing =
        rows.iter().filter(|row| action.is_some_and(|at| row.text(at) == MISSING)).count();
    if missing > 0 {
        contents
            .warnings
            .push(format!("{missing} actions are `{MISSING}`, and are read as no input"));
    }
    Ok(contents)
}

fn outcomes(table: &Table, rows: &[Row]) -> Result<Vec<Outcome>> {
    let (reward, episode) = (table.column(REWARD)?, table.column(EPISODE)?);
    let (terminal, truncation) = (table.column(TERMINAL)?, table.column(TRUNCATION)?);
    let lives = table.column(LIVES)?;
    let (mut outcomes, mut current) = (Vec::<Outcome>::new(), None);
    for row in rows {
        if let Some(name) = filled(row, episode).map(|column| row.text(column))
            && current.replace(name).is_some_and(|before| before != name)
            && let Some(last) = outcomes.last_mut()
        {
            last.end.get_or_insert(End::Truncated);
        }
        let reward = filled(row, reward).map(|column| row.number(column)).transpose()?;
        let lives = filled(row, lives).map(|column| row.integer(column)).transpose()?;
        let outcome = Outcome::new(reward, flag(row, terminal)?, flag(row, truncation)?);
        outcomes.push(Outcome { lives: lives.and_then(|count| count.try_into().ok()), ..outcome });
    }
    Ok(if outcomes.iter().all(|outcome| *outcome == Outcome::default()) {
        Vec::new()
    } else {
        outcomes
    })
}

/// The count of frames may start afresh with each episode.
fn in_frame_order(rows: Vec<Row>, column: usize, episode: Option<usize>) -> Result<Vec<Row>> {
    if let Some(episode) = episode {
        let episodes = rows.chunk_by(|a, b| a.text(episode) == b.text(episode));
        let sorted = episodes.map(|rows| in_frame_order(rows.to_vec(), column, None));
        return Ok(sorted.collect::<Result<Vec<_>>>()?.concat());
    }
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

/// The code in the full set, where the cell is one of ALE's names.
fn named(row: &Row, column: usize) -> Option<u8> {
    Some(row.text(column))
        .filter(|text| !text.starts_with(|first: char| first.is_ascii_digit()))
        .and_then(ActionList::code_of)
}

/// The code in the full set of each row, where the table has a column for each key that is held.
fn held_keys(table: &Table, rows: &[Row]) -> Result<Option<Vec<i64>>> {
    let columns = ActionList::KEYS.iter().map(|key| table.column(&[&key.to_lowercase()]));
    let columns = columns.collect::<Result<Vec<_>, _>>()?;
    if columns.iter().all(Option::is_none) {
        return Ok(None);
    }
    let code = |row: &Row| {
        let mut held = [false; 5];
        for (held, column) in held.iter_mut().zip(&columns) {
            *held = flag(row, *column)?;
        }
        Ok(ActionList::code_of_keys(held).into())
    };
    rows.iter().map(code).collect::<Result<_>>().map(Some)
}

fn filled(row: &Row, column: Option<usize>) -> Option<usize> {
    column.filter(|&column| !["", MISSING].contains(&row.text(column)))
}

fn flag(row: &Row, column: Option<usize>) -> Result<bool> {
    let Some(text) = filled(row, column).map(|at| row.text(at)) else { return Ok(false) };
    match text.to_lowercase().as_str() {
        "true" | "yes" | "1" | "1.0" => Ok(true),
        "false" | "no" | "0" | "0.0" => Ok(false),
        _ => {
            let text = table::excerpt(text);
            bail!(row.error(format!("`{text}` is no yes or no; write True or False, or 1 or 0")))
        }
    }
}

fn code(row: &Row, column: usize) -> Result<i64> {
    let code = named(row, column).or(row.text(column).eq_ignore_ascii_case(MISSING).then_some(0));
    if code.is_none() && row.text(column).contains(char::is_alphabetic) {
        let text = table::excerpt(row.text(column));
        bail!(row.error(format!(
            "`{text}` is no action; write a code, or one of ALE's names such as UPFIRE"
        )));
    }
    Ok(code.map_or_else(|| row.integer(column), |code| Ok(code as i64))?)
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
