//! The time of each row of a table, in whatever form and unit it is written.

use chrono::{DateTime, NaiveDateTime};
use onlooker_files::table::{Aliases, Error, Row, Table, excerpt};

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
    "date_time",
    "time_us",
    "timestamp_us",
    "time_ns",
    "timestamp_ns",
    "unix_time",
    "utc",
    "minutes",
];
const TICK_NAMES: Aliases = &["frame", "tick", "frame_id", "frame_number", "ticks", "step"];

/// Units a second, by the last word of a column's name.
const UNITS: [(f64, &[&str]); 6] = [
    (1.0, &["s", "sec", "secs", "seconds"]),
    (1e3, &["ms", "msec", "millis", "milliseconds"]),
    (1e6, &["us", "µs", "μs", "usec", "micros", "microseconds"]),
    (1e9, &["ns", "nanos", "nanoseconds"]),
    (1.0 / 60.0, &["min", "mins", "minutes"]),
    (1.0 / 3600.0, &["h", "hours"]),
];
/// Unix time from 2001 to 2128, in seconds.
const UNIX_TIMES: std::ops::Range<f64> = 1e9..5e9;
/// Rows are usually from 250 a second to one in four seconds apart.
const LONGEST_GAP: f64 = 4.0;
/// Ticks of an unknown rate are sampled as if they came at this one.
pub const USUAL_TICKS: f64 = 60.0;

/// A table's column of time.
pub struct Clock {
    pub column: usize,
    /// For each row.
    pub seconds: Vec<f64>,
    /// Present where nobody has said how long a tick lasts: the ticks that are counted as a second.
    pub assumed_ticks: Option<f64>,
    /// Whether the unit is still open, for [`Self::settle`].
    is_open: bool,
}

impl Clock {
    /// `stated` is the units a second, for a column that does not say. `axes` settle decimal marks.
    pub fn read(table: &Table, axes: &[usize], stated: Option<f64>) -> Result<Option<Self>, Error> {
        let time = table.column(TIME_NAMES)?;
        let Some(column) = time.or(if time.is_none() { table.column(TICK_NAMES)? } else { None })
        else {
            return Ok(None);
        };
        let first = table.rows().next().map_or("", |row| row.text(column));
        let epoch = instant(first);
        let mut seconds = table
            .rows()
            .map(|row| value(row, column, axes, epoch))
            .collect::<Result<Vec<_>, _>>()?;
        let (name, start) = (
            table.header()[column].to_lowercase(),
            seconds.iter().copied().fold(f64::MAX, f64::min),
        );
        let last_word = name
            .rsplit(|letter: char| !letter.is_alphabetic())
            .find(|word| !word.is_empty())
            .unwrap_or_default();
        let last_word = last_word
            .trim_start_matches("timestamp")
            .trim_start_matches("time")
            .trim_start_matches("elapsed");
        let named = UNITS.iter().find(|unit| unit.1.contains(&last_word)).map(|unit| unit.0);
        let unix =
            [1.0, 1e3, 1e6, 1e9].into_iter().find(|units| UNIX_TIMES.contains(&(start / units)));
        let is_written_out = epoch.is_some() || first.contains(':');
        let known = if time.is_some() {
            is_written_out.then_some(1.0).or(named).or(stated).or(unix)
        } else {
            stated
        };
        let assumed_ticks = (time.is_none() && stated.is_none()).then_some(USUAL_TICKS);
        let units = known.or(assumed_ticks).unwrap_or(1.0);
        // Counting from the start keeps the fractions of a large time exact.
        let origin = if unix.is_some() { start } else { 0.0 };
        seconds.iter_mut().for_each(|time| *time = (*time - origin) / units);
        Ok(Some(Self {
            column,
            seconds,
            assumed_ticks,
            is_open: known.or(assumed_ticks).is_none(),
        }))
    }

    /// Takes the unit that makes the usual `gap` between one player's rows a usual one.
    pub fn settle(&mut self, table: &Table, gap: f64) -> Result<Option<String>, Error> {
        if !self.is_open || gap <= LONGEST_GAP {
            return Ok(None);
        }
        let name = &table.header()[self.column];
        let units = [(1e3, "milliseconds"), (1e6, "microseconds"), (1e9, "nanoseconds")];
        let found = units.into_iter().find(|(units, _)| gap <= LONGEST_GAP * units);
        // A logger may well take a row every so many whole seconds.
        let is_slow =
            |units: f64| [5.0, 6.0, 10.0, 15.0, 20.0, 30.0, 60.0].contains(&(gap * 1e3 / units));
        let Some((units, word)) = found.filter(|(units, _)| !is_slow(*units)) else {
            return Err(table.error(format!(
                "its rows are {gap} apart in `{name}`, whose unit cannot be told; name the column \
                 `seconds` or `ms`, or give its units a second with `source_rate=N`"
            )));
        };
        self.seconds.iter_mut().for_each(|time| *time /= units);
        Ok(Some(format!("its rows are {gap} apart in `{name}`, which is read as {word}")))
    }
}

/// An ISO 8601 date and time, extended or basic, in UTC where it names no zone.
fn instant(text: &str) -> Option<NaiveDateTime> {
    text.get(8..)?.contains(['T', 't', ' ', '_']).then_some(())?;
    let text = text
        .to_uppercase()
        .replacen([' ', '_'], "T", 1)
        .replace(',', ".")
        .replace("UTC", "Z")
        .replace(' ', "");
    // Java adds the zone's name in brackets.
    let text = text.split('[').next()?;
    let forms = [
        "%Y-%m-%dT%H:%M:%S%.f",
        "%Y%m%dT%H%M%S%.f",
        "%Y-%m-%dT%H:%M",
        "%Y/%m/%dT%H:%M:%S%.f",
        "%Y-%jT%H:%M:%S%.f",
        "%G-W%V-%uT%H:%M:%S%.f",
    ];
    forms.into_iter().find_map(|form| {
        let (local, zone) = NaiveDateTime::parse_and_remainder(text, form).ok()?;
        let zoned = || {
            DateTime::parse_from_str(text, &format!("{form}%#z")).ok().map(|time| time.naive_utc())
        };
        if zone.is_empty() { Some(local) } else { zoned() }
    })
}

/// A number, a time such as `1:02:03.5` in seconds, or the seconds of a date since `epoch`.
fn value(
    row: Row,
    column: usize,
    axes: &[usize],
    epoch: Option<NaiveDateTime>,
) -> Result<f64, Error> {
    let text = row.text(column);
    if let Some(epoch) = epoch {
        let unlike =
            || row.error("its time is not a date like the first row's; write it as that is");
        return Ok((instant(text).ok_or_else(unlike)? - epoch).as_seconds_f64());
    }
    let on_clock = text.contains(':').then(|| {
        let parts = text.trim_start_matches("0 days ").trim_matches(['T', 'Z']).split(':');
        let mut parts = parts.map(|part| part.replace(',', ".").parse::<f64>().ok());
        parts.try_fold(0.0, |sum, part| Some(sum * 60.0 + part?)).filter(|sum| sum.is_finite())
    });
    if text.contains(':') && on_clock.flatten().is_none() {
        let text = excerpt(text);
        return Err(row.error(format!("`{text}` is no time that is read; write seconds, or ISO 8601 as in 2024-05-01T12:00:00.5")));
    }
    match on_clock.flatten().map_or_else(|| row.number_among(column, axes), Ok)? {
        time if time.abs() < 1e19 => Ok(time),
        time => Err(row.error(format!("{time:e} is no time; correct it or remove the row"))),
    }
}
