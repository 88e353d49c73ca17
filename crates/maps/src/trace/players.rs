//! Which rows of a table are whose.

use std::collections::BTreeMap;

use onlooker_files::table::{Aliases, Error, Row, Table};
use onlooker_gas::distance;

use super::Position;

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
/// The rows from which an unnamed column of players is found.
const SAMPLE: usize = 20_000;
const MOST_IN_TURN: usize = 32;

/// The column of players: one that is so named, or else the one of `others` that parts a path
/// which leaps to and fro into smooth ones. `order` is the rows in order of time.
pub fn column(
    table: &Table,
    others: &[usize],
    positions: &[Position],
    order: &[usize],
) -> Result<Option<usize>, Error> {
    if let Some(column) = table.column(PLAYER_NAMES)? {
        return Ok(Some(column));
    }
    let order = &order[..order.len().min(SAMPLE)];
    let sample =
        Vec::from_iter(order.iter().filter_map(|&at| Some((table.row(at)?, positions[at]))));
    // The mean step of the paths that a column gives, if its values repeat.
    let stride = |column: Option<usize>| {
        let (mut last, mut total) = (BTreeMap::new(), 0.0);
        for (row, place) in &sample {
            let before = last.insert(column.map(|column| row.text(column)), *place);
            total += before.map_or(0.0, |before| distance(before, *place));
        }
        (last.len() * 2 <= sample.len()).then(|| total / (sample.len() - last.len()) as f64)
    };
    let weak = table.column(WEAK_PLAYER_NAMES)?.filter(|&column| stride(Some(column)).is_some());
    let joined = stride(None).unwrap_or(0.0);
    let parted =
        others.iter().chain(&weak).filter_map(|&column| Some((stride(Some(column))?, column)));
    // Rounded, so that of two columns that part the same players, the first is taken.
    let best = parted
        .filter(|(stride, _)| 2.0 * stride < joined)
        .min_by_key(|(stride, _)| (1e3 * stride / joined) as u64);
    Ok(best.map(|(_, column)| column).or(weak))
}

/// Whether a path is nearer to where it was some steps ago than to its last place.
pub fn are_in_turn(path: &[Position]) -> bool {
    let path = &path[..path.len().min(SAMPLE)];
    let usual = |gap: usize| {
        let mut steps = Vec::from_iter(path.windows(gap + 1).map(|run| distance(run[0], run[gap])));
        let middle = steps.len() / 2;
        *steps.select_nth_unstable_by(middle, f64::total_cmp).1
    };
    let most = MOST_IN_TURN.min(path.len() / 10);
    // One who laps a short circuit also comes back, but first goes further.
    let is_leaping = || usual(2) < 1.5 * usual(1);
    most >= 2
        && is_leaping()
        && (2..=most).map(usual).any(|near| near > 0.0 && 3.0 * near < usual(1))
}

/// A player's or a segment's name. `2` comes before `10`, and is the same as `2.0` but not `002`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Label<'a> {
    Number(i64),
    Text(&'a str),
}

impl<'a> Label<'a> {
    pub fn of(row: Row<'a>, column: Option<usize>) -> Result<Self, Error> {
        let Some(column) = column else { return Ok(Self::Number(0)) };
        match row.text(column) {
            "" => row.integer(column).map(Self::Number),
            text if text.starts_with(char::is_alphabetic) => Ok(Self::Text(text)),
            text if matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]) => Ok(Self::Text(text)),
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
