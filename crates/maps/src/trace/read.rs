//! Traces and lists of places from tables.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use onlooker_files::table::{Aliases, Error, Row, Table, excerpt, plain_name};

use super::breaks::{Limits, quantile, steps};
use super::clock::Clock;
use super::players::{self, Label};
use super::{Position, Segment, Trace, Traces};

/// The names that the columns of a trace file may go by.
pub const X_NAMES: Aliases = &["x", "pos_x", "position_x", "x_pos", "location_x"];
pub const Y_NAMES: Aliases = &["y", "pos_y", "position_y", "y_pos", "location_y"];
const Z_NAMES: Aliases = &["z", "pos_z", "position_z", "z_pos", "location_z"];
const SEGMENT_NAMES: Aliases =
    &["segment", "segment_id", "episode", "episode_id", "trial", "trial_id"];

/// No coordinate may be larger, so that sums and squares stay exact enough.
const LARGEST: f64 = 1e15;

/// How to time a file that does not say.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ReadOptions {
    /// The ticks, rows or other units of time in a second.
    pub source_rate: Option<f64>,
    /// The rows that are counted as a second where there is neither a clock nor a stated rate.
    pub assumed_rows: f64,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { source_rate: None, assumed_rows: 10.0 }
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
        let (axes, mut notes) = (axes(table)?, table.notes().to_vec());
        let mut clock = Clock::read(table, &axes, options.source_rate)?;
        let positions =
            table.rows().map(|row| position(row, &axes)).collect::<Result<Vec<_>, _>>()?;
        let (time, segment) = (clock.as_ref().map(|clock| clock.column), segment_column(table)?);
        let mut order = Vec::from_iter(0..positions.len());
        clock.iter().for_each(|clock| {
            order.sort_by(|&a, &b| clock.seconds[a].total_cmp(&clock.seconds[b]))
        });
        let is_free =
            |column: &usize| !axes.contains(column) && ![time, segment].contains(&Some(*column));
        let player = players::column(
            table,
            &Vec::from_iter((0..table.width()).filter(is_free)),
            &positions,
            &order,
        )?;
        let taken = [time, player, segment];
        let extras: Vec<usize> = (0..table.header().len())
            .filter(|column| !axes.contains(column) && !taken.contains(&Some(*column)))
            .filter(|&column| !plain_name(&table.header()[column]).is_empty())
            .filter(|&column| table.rows().take(1000).any(|row| extra(row, column).is_some()))
            .collect();

        let columns =
            describe(table, &axes, [("time", time), ("player", player), ("segment", segment)]);

        let (mut members, mut counts) = (BTreeMap::<_, Vec<usize>>::new(), BTreeMap::new());
        // With no clock, each player's rows are counted.
        let mut counted = Vec::new();
        for (at, row) in table.rows().enumerate() {
            let key = (Label::of(row, player)?, Label::of(row, segment)?);
            members.entry(key).or_default().push(at);
            if clock.is_none() {
                let before = *counts.entry(key.0).and_modify(|rows| *rows += 1.0).or_insert(0.0);
                counted.push(before / options.source_rate.unwrap_or(options.assumed_rows));
            }
        }
        if let Some(clock) = &mut clock {
            let gaps = |rows: &Vec<usize>| {
                let mut times = Vec::from_iter(rows.iter().map(|&at| clock.seconds[at]));
                // Where a clock restarts, sorting would mix its runs.
                if times.windows(2).filter(|two| two[0] > two[1]).count() * 20 > times.len() {
                    times.sort_by(f64::total_cmp);
                }
                Vec::from_iter(times.windows(2).map(|two| two[1] - two[0]).filter(|&gap| gap > 0.0))
            };
            let gap = quantile(members.values().flat_map(gaps).collect(), 0.5).unwrap_or(0.0);
            notes.extend(clock.settle(table, gap)?);
        }
        let seconds = clock.as_ref().map_or(&counted, |clock| &clock.seconds);
        let path = |rows: &[usize]| {
            let cell = |at: usize, column| {
                table.row(at).and_then(|row| extra(row, column)).unwrap_or(f64::NAN)
            };
            Segment {
                times: rows.iter().map(|&at| seconds[at]).collect(),
                positions: rows.iter().map(|&at| positions[at]).collect(),
                extras: extras
                    .iter()
                    .map(|&column| rows.iter().map(|&at| cell(at, column)).collect())
                    .collect(),
            }
        };
        let runs: Vec<(Label, Segment)> = members
            .into_iter()
            .flat_map(|(key, rows)| in_order(&path(&rows)).into_iter().map(move |run| (key.0, run)))
            .collect();
        let clashes =
            runs.iter().flat_map(|run| steps(&run.1)).filter(|step| step.0 == 0.0 && step.1 > 0.0);
        if clashes.count() * 3 > table.rows().len() {
            return Err(table.error(
                "many rows put one player in two places at the same time; add a `player` column if \
                 they are several players, or give finer times, or remove the time column",
            ));
        }
        let longest = runs.iter().map(|run| &run.1.positions).max_by_key(|path| path.len());
        if longest.is_some_and(|path| players::are_in_turn(path)) {
            return Err(table.error(
                "its rows leap to and fro, as those of several players in turn do; add a `player` \
                 column that tells them apart",
            ));
        }
        let limits = Limits::of(runs.iter().map(|run| &run.1));
        let players = runs.chunk_by(|a, b| a.0 == b.0).map(|runs| {
            let mut segments: Vec<Segment> =
                runs.iter().flat_map(|run| limits.split(&run.1)).collect();
            segments.sort_by(|a, b| a.times[0].total_cmp(&b.times[0]));
            Trace { player: runs[0].0.to_string(), segments }
        });
        Ok(Self {
            players: players.collect(),
            dimensions: axes.len(),
            assumed_ticks: match &clock {
                Some(clock) => clock.assumed_ticks,
                None => options.source_rate.is_none().then_some(options.assumed_rows),
            },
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

/// The column that parts segments. A `life` counts only if it counts up, as hit points do not.
fn segment_column(table: &Table) -> Result<Option<usize>, Error> {
    let counts_up = |&column: &usize| {
        let values = BTreeSet::from_iter(table.rows().map(|row| row.integer(column).ok()));
        let first = table.rows().next().and_then(|row| row.integer(column).ok());
        let is_run = values.iter().zip(values.iter().skip(1)).all(|(a, b)| a.map(|a| a + 1) == *b);
        is_run && values.first() == Some(&first)
    };
    Ok(table.column(SEGMENT_NAMES)?.or(table.column(&["life"])?.filter(counts_up)))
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
