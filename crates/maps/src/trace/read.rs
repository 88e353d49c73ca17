//! Traces and lists of places from tables.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use chrono::{DateTime, FixedOffset, NaiveDateTime};
use onlooker_files::table::{Aliases, Error, Row, Table, excerpt, plain_name};

use super::breaks::{Limits, steps};
use super::{Position, Segment, Trace, Traces};

/// The names that the columns of a trace file may go by.
pub const X_NAMES: Aliases = &["x", "pos_x", "position_x", "x_pos", "location_x"];
pub const Y_NAMES: Aliases = &["y", "pos_y", "position_y", "y_pos", "location_y"];
const Z_NAMES: Aliases = &["z", "pos_z", "position_z", "z_pos", "location_z"];
pub const TIME_NAMES: Aliases = &[
    "t",
    "time",
    "seconds",
    "time_s",
    "t_s",
    "timestamp",
    "time_ms",
    "t_ms",
    "timestamp_ms",
    "ms",
    "elapsed",
    "elapsed_time",
    "time_elapsed",
    "elapsed_s",
    "elapsed_seconds",
    "elapsed_ms",
    "time_sec",
    "time_seconds",
    "sec",
    "secs",
    "milliseconds",
    "game_time",
    "datetime",
];
const FRAME_NAMES: Aliases = &["frame", "tick"];
const PLAYER_NAMES: Aliases = &[
    "player",
    "player_id",
    "player_name",
    "teacher",
    "agent",
    "track",
    "track_id",
    "participant",
    "participant_id",
    "subject",
    "subject_id",
    "user",
    "user_id",
    "user_name",
    "person",
    "agent_id",
];
/// These name a player only where their values repeat.
const WEAK_PLAYER_NAMES: Aliases = &["id", "name", "entity"];
const SEGMENT_NAMES: Aliases =
    &["segment", "segment_id", "life", "episode", "episode_id", "trial", "trial_id"];

/// No coordinate or time may be larger, so that sums and squares stay exact enough.
const LARGEST: f64 = 1e15;

/// How to time a file that has no column of seconds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ReadOptions {
    /// For a file with a `frame` or `tick` column.
    pub frames_a_second: f64,
    /// For a file with no clock at all: the rows of each player.
    pub rows_a_second: f64,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { frames_a_second: 60.0, rows_a_second: 10.0 }
    }
}

/// The places in a table with columns `x`, `y` and perhaps `z`, such as waypoints or pickups.
pub fn read_points(path: &Path) -> Result<Vec<Position>, Error> {
    let table = Table::read(path, &[X_NAMES, Y_NAMES])?;
    let axes = axes(&table)?;
    table.rows().map(|row| position(row, &axes)).collect()
}

fn axes(table: &Table) -> Result<Vec<usize>, Error> {
    if table.rows().len() == 0 {
        return Err(table.error("it has a header but no positions"));
    }
    let flat = [table.require(X_NAMES)?, table.require(Y_NAMES)?];
    let is_filled = |&column: &usize| table.rows().any(|row| !row.text(column).is_empty());
    Ok(flat.into_iter().chain(table.column(Z_NAMES)?.filter(is_filled)).collect())
}

fn position(row: Row, axes: &[usize]) -> Result<Position, Error> {
    let mut position = [0.0; 3];
    for (coordinate, &column) in position.iter_mut().zip(axes) {
        *coordinate = bounded(row, row.number_among(column, axes)?)?;
    }
    Ok(position)
}

fn bounded(row: Row, value: f64) -> Result<f64, Error> {
    match value.abs() <= LARGEST {
        true => Ok(value),
        false => {
            Err(row.error(format!("{value:e} is past the limit of {LARGEST:e}; use larger units")))
        }
    }
}

/// The column that tells the time, and how many of its units make a second.
fn clock(table: &Table, options: ReadOptions) -> Result<Option<(usize, f64)>, Error> {
    let Some(column) = table.column(TIME_NAMES)? else {
        return Ok(table.column(FRAME_NAMES)?.map(|column| (column, options.frames_a_second)));
    };
    let name = table.header()[column].to_lowercase();
    let is_milliseconds =
        name.trim_end_matches([')', ']']).ends_with("ms") || name.contains("milli");
    let is_minutes = name.contains("(min") || name.contains("[min");
    let units = if is_minutes { 1.0 / 60.0 } else { 1.0 };
    Ok(Some((column, if is_milliseconds { 1000.0 } else { units })))
}

/// An ISO 8601 date and time, in UTC where it names no zone.
fn instant(text: &str) -> Option<NaiveDateTime> {
    let text = Some(text)
        .filter(|text| text.get(4..5) == Some("-"))?
        .replacen(' ', "T", 1)
        .replace(',', ".");
    let zoned = text.parse::<DateTime<FixedOffset>>().map(|time| time.naive_utc());
    zoned.or_else(|_| text.parse()).ok()
}

/// A number, a time such as `1:02:03.5` in seconds, or the seconds of a date since `epoch`.
fn time(
    row: Row,
    column: usize,
    axes: &[usize],
    epoch: Option<NaiveDateTime>,
) -> Result<f64, Error> {
    if let Some(epoch) = epoch {
        let unlike =
            || row.error("its time is not a date like the first row's; write it as that is");
        return Ok((instant(row.text(column)).ok_or_else(unlike)? - epoch).as_seconds_f64());
    }
    let parts = row.text(column).split(':').map(|part| part.replace(',', ".").parse::<f64>().ok());
    let on_clock = row.text(column).contains(':').then(|| {
        parts
            .into_iter()
            .try_fold(0.0, |sum, part| Some(sum * 60.0 + part.filter(|x| x.is_finite())?))
    });
    bounded(row, on_clock.flatten().map_or_else(|| row.number_among(column, axes), Ok)?)
}

fn extra(row: Row, column: usize) -> Option<f64> {
    row.number(column).ok().or_else(|| match row.text(column).to_lowercase().as_str() {
        "true" | "yes" => Some(1.0),
        "false" | "no" => Some(0.0),
        _ => None,
    })
}

impl Traces {
    /// Reads a table with columns `x` and `y`, and perhaps `z`, `t`, `player`, `segment` and more.
    pub fn read(path: &Path, options: ReadOptions) -> Result<Self, Error> {
        Self::from_table(&Table::read(path, &[X_NAMES, Y_NAMES])?, options)
    }

    /// As [`Traces::read`].
    pub fn from_table(table: &Table, options: ReadOptions) -> Result<Self, Error> {
        let (axes, clock) = (axes(table)?, clock(table, options)?);
        let repeats = |&column: &usize| {
            let values: BTreeSet<&str> = table.rows().map(|row| row.text(column)).collect();
            values.len() * 2 <= table.rows().len()
        };
        let player = match table.column(PLAYER_NAMES)? {
            None => table.column(WEAK_PLAYER_NAMES)?.filter(repeats),
            named => named,
        };
        let segment = table.column(SEGMENT_NAMES)?;
        let taken = [clock.map(|clock| clock.0), player, segment];
        let extras: Vec<usize> = (0..table.header().len())
            .filter(|column| !axes.contains(column) && !taken.contains(&Some(*column)))
            .filter(|&column| !plain_name(&table.header()[column]).is_empty())
            .filter(|&column| table.rows().take(1000).any(|row| extra(row, column).is_some()))
            .collect();

        let epoch = clock.and_then(|(column, _)| instant(table.rows().next()?.text(column)));
        let mut notes = table.notes().to_vec();
        let roles = [("time", taken[0]), ("player", player), ("segment", segment)];
        let columns = describe(table, &axes, roles);
        notes.extend(merged_names(table, player)?);

        let mut paths = BTreeMap::<(Label, Label), Segment>::new();
        let mut rows_of = BTreeMap::<Label, f64>::new();
        for row in table.rows() {
            let key = (Label::of(row, player)?, Label::of(row, segment)?);
            let rows_before = rows_of.entry(key.0).and_modify(|rows| *rows += 1.0).or_default();
            let path = paths.entry(key).or_default();
            path.times.push(match clock {
                Some((column, units)) => time(row, column, &axes, epoch)? / units,
                None => *rows_before / options.rows_a_second,
            });
            path.positions.push(position(row, &axes)?);
            path.extras.resize(extras.len(), Vec::new());
            for (values, &column) in path.extras.iter_mut().zip(&extras) {
                values.push(extra(row, column).unwrap_or(f64::NAN));
            }
        }

        let runs: Vec<(Label, Segment)> = paths
            .iter()
            .flat_map(|(key, path)| in_order(path).into_iter().map(|run| (key.0, run)))
            .collect();
        let clashes =
            runs.iter().flat_map(|run| steps(&run.1)).filter(|step| step.0 == 0.0 && step.1 > 0.0);
        if clashes.count() * 3 > table.rows().len() {
            return Err(table.error(
                "many rows put one player in two places at the same time; add a `player` column if \
                 they are several players, or give finer times, or remove the time column",
            ));
        }
        let mut limits = Limits::of(runs.iter().map(|run| &run.1));
        if segment.is_some() {
            // The file marks its own jumps.
            limits.speed = f64::INFINITY;
        }
        let players = runs.chunk_by(|a, b| a.0 == b.0).map(|runs| {
            let mut segments: Vec<Segment> =
                runs.iter().flat_map(|run| limits.split(&run.1)).collect();
            segments.sort_by(|a, b| a.times[0].total_cmp(&b.times[0]));
            Trace { player: runs[0].0.to_string(), segments }
        });
        Ok(Self {
            players: players.collect(),
            dimensions: axes.len(),
            on_screen: false,
            columns,
            notes,
            extra_names: extras.iter().map(|&column| plain_name(&table.header()[column])).collect(),
        })
    }
}

/// Which columns are taken for what, and which are passed over.
fn describe(table: &Table, axes: &[usize], roles: [(&str, Option<usize>); 3]) -> String {
    let name = |column: usize| format!("`{}`", excerpt(&table.header()[column]));
    let list =
        |columns: &mut dyn Iterator<Item = usize>| Vec::from_iter(columns.map(name)).join(", ");
    let mut parts = vec![format!("position from {}", list(&mut axes.iter().copied()))];
    parts.extend(roles.map(|(role, column)| match column {
        Some(column) => format!("{role} from {}", name(column)),
        None => format!("no {role} column"),
    }));
    let is_other = |at: &usize| !axes.contains(at) && roles.iter().all(|role| role.1 != Some(*at));
    let others = list(&mut (0..table.header().len()).filter(is_other));
    parts.extend((!others.is_empty()).then(|| format!("passed over: {others}")));
    parts.join("; ")
}

/// A warning if two ways of writing a player's number, such as `7` and `007`, become one player.
fn merged_names(table: &Table, player: Option<usize>) -> Result<Option<String>, Error> {
    let mut spellings = BTreeMap::new();
    for (row, column) in table.rows().filter_map(|row| Some((row, player?))) {
        let text = row.text(column);
        let first = *spellings.entry(Label::of(row, player)?).or_insert(text);
        if first != text {
            return Ok(Some(format!("the players `{first}` and `{text}` are taken as one")));
        }
    }
    Ok(None)
}

/// A path as runs of rising time: cut where a clock restarts, or sorted if its rows are in no order.
fn in_order(path: &Segment) -> Vec<Segment> {
    let mut order: Vec<usize> = (0..path.times.len()).collect();
    let rises = |a: &usize, b: &usize| path.times[*a] <= path.times[*b];
    let restarts =
        order.windows(2).filter(|pair| path.times[pair[0]] > path.times[pair[1]] + 1.0).count();
    if restarts == 0 || restarts * 20 > order.len() {
        order.sort_by(|&a, &b| path.times[a].total_cmp(&path.times[b]));
    }
    order.chunk_by(rises).map(|run| path.pick(run.iter().copied())).collect()
}

/// A player's or a segment's name. `2` comes before `10`, and is the same as `2.0`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Label<'a> {
    Number(i64),
    Text(&'a str),
}

impl<'a> Label<'a> {
    fn of(row: Row<'a>, column: Option<usize>) -> Result<Self, Error> {
        let Some(column) = column else { return Ok(Self::Number(0)) };
        match row.text(column) {
            "" => row.integer(column).map(Self::Number),
            text if text.starts_with(char::is_alphabetic) => Ok(Self::Text(text)),
            text => Ok(row.integer(column).map_or(Self::Text(text), Self::Number)),
        }
    }
}

impl std::fmt::Display for Label<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Text(text) => text.fmt(out),
        }
    }
}
