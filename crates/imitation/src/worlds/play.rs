//! The three sorts of play that can be imitated, and the options for measuring them.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use onlooker_files::table::Table;
use onlooker_maps::trace::{ReadOptions, Traces, X_NAMES, Y_NAMES};
use onlooker_maps::{self as maps, Map};
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::TrackerOptions;

use super::tables;
use crate::senses::Schema;

/// What some players did.
#[derive(Debug, Clone)]
pub enum Play {
    Recordings(Vec<Source>),
    /// Sessions, and the players in them to imitate: all, if none is named.
    Traces(Vec<Traces>, Vec<String>),
    /// A row for each step, and a column for each sensor and action.
    Tables(Vec<Table>),
}

impl Play {
    /// Reads traces, or tables of steps where they hold the actions of `schema` themselves.
    pub fn read_tables(paths: &[PathBuf], schema: &Schema, players: &[String]) -> Result<Self> {
        let read = |path: &PathBuf| {
            // The header of traces is found more surely by its names.
            Table::read(path, &[X_NAMES, Y_NAMES]).or_else(|_| Table::read(path, &[]))
        };
        let tables = paths.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        if !tables.first().is_some_and(|table| tables::is_trace(table, schema)) {
            ensure!(
                players.is_empty(),
                "`players=A,B` picks from traces, and these are tables of steps"
            );
            tables.iter().try_for_each(|table| tables::check_formulas(table, schema))?;
            return Ok(Self::Tables(tables));
        }
        let traces = tables.iter().map(|table| Traces::from_table(table, ReadOptions::default()));
        let sessions = traces.collect::<Result<Vec<_>, _>>()?;
        maps::check_players(&sessions, players)?;
        Ok(Self::Traces(sessions, players.to_vec()))
    }

    /// For each table, what was left out, merged or assumed in reading it.
    pub fn notes(&self) -> Vec<&[String]> {
        match self {
            Self::Recordings(_) => Vec::new(),
            Self::Traces(sessions, _) => sessions.iter().map(|traces| &traces.notes[..]).collect(),
            Self::Tables(tables) => tables.iter().map(Table::notes).collect(),
        }
    }
}

/// The file of pickups that goes with `match.csv` by its name: `match_items.csv`.
pub fn pickups_for(traces: &Path) -> PathBuf {
    let mut name = traces.file_stem().unwrap_or_default().to_owned();
    name.push("_items.csv");
    traces.with_file_name(name)
}

/// How play is measured. Start from the default.
#[derive(Debug, Clone)]
pub struct SenseOptions {
    pub schema: Schema,
    pub tracker: TrackerOptions,
    /// Steps a second in traces.
    pub rate: f64,
    /// A table of where the pickups are in traces.
    pub pickups: Option<PathBuf>,
    /// The map whose nodes are sensed. By default one is learned from the teachers.
    pub map: Option<Map>,
    /// The size of a learned map. With 0 there is none.
    pub nodes: Option<usize>,
    /// Whether to sense what the learned rules foretell: where things will pass, and the ways.
    pub forecast: bool,
    /// How many steps late the player sees things. By default it is learned.
    pub delay: Option<usize>,
    /// Whether to match the teacher's skill and rhythm, by playing the learned game.
    pub calibrate: bool,
}

impl Default for SenseOptions {
    fn default() -> Self {
        let (schema, tracker) = Default::default();
        Self {
            schema,
            tracker,
            rate: 10.0,
            pickups: None,
            map: None,
            nodes: None,
            forecast: true,
            delay: None,
            calibrate: true,
        }
    }
}
