//! Tables whose columns are sensors and actions already.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use onlooker_bayes::ActionKind;
use onlooker_files::table::{Row, Table, plain_name};
use onlooker_maps::trace::{X_NAMES, Y_NAMES};

use crate::senses::{Actions, Cell, Column, Readings, Schema, Sensor, identifier};

/// Rows that agree in all of these columns are one sequence. Like the next, they are plain
/// data where the schema reads them.
const SEQUENCE_NAMES: [&str; 11] = [
    "sequence",
    "seq",
    "episode",
    "segment",
    "life",
    "session",
    "game",
    "player",
    "participant",
    "subject",
    "trial",
];
/// Columns that only count the rows.
const CLOCK_NAMES: [&str; 6] = ["t", "time", "step", "frame", "tick", "timestamp"];
/// Columns of remarks, whose cells say nothing of how numbers are written.
const REMARK_NAMES: [&str; 5] = ["note", "notes", "comment", "comments", "date"];
const NOTHING: [&str; 6] = ["", "na", "n/a", "nan", "null", "#n/a"];
const MOST_COLUMNS: usize = 256;
/// In bytes, for cells and for the names of columns. A model file could not hold much more.
const LONGEST_WORD: usize = 900;

/// The first word of a column's name, without any number after it.
fn prefix(name: &str) -> String {
    identifier(name).chars().take_while(|letter| letter.is_alphabetic()).collect()
}

/// The actions that the names of some columns suggest.
fn named_actions<'a>(names: impl Iterator<Item = &'a String>) -> Actions {
    let mut actions = Actions::default();
    for name in names {
        let kind = match &prefix(name)[..] {
            "action" | "motion" | "motor" => ActionKind::Motion,
            "interaction" => ActionKind::Interaction,
            "reflexive" | "reflex" => ActionKind::Reflexive,
            _ => continue,
        };
        actions.of_kind(kind).push(identifier(name));
    }
    actions
}

/// Whether a table holds positions, and not the actions themselves.
pub fn is_trace(table: &Table, schema: &Schema) -> bool {
    let has =
        |name: &str| table.header().iter().any(|column| identifier(column) == identifier(name));
    let mut declared = schema.actions.motors().map(|motor| schema.formula(motor.1)).peekable();
    let has_actions = match declared.peek() {
        Some(_) => declared.all(has),
        None => named_actions(table.header().iter()).motors().next().is_some(),
    };
    !has_actions && [X_NAMES, Y_NAMES].iter().all(|names| table.require(names).is_ok())
}

/// Takes actions, and sensors named `high…` and `low…`, from the columns' names.
pub fn suggest(schema: &mut Schema, readings: &Readings) -> Result<()> {
    let names = || readings.columns.iter().map(|column| &column.name);
    if schema.actions.motors().next().is_none() {
        schema.actions = named_actions(names());
    }
    ensure!(
        schema.actions.motors().next().is_some(),
        "the table has no columns x and y, and none whose name starts with action, motion, \
         interaction or reflexive; name its actions with `actions=A,B` or in a schema"
    );
    for (level, sensors) in [("high", &mut schema.high), ("low", &mut schema.low)] {
        if sensors.is_empty() {
            let named = names().filter(|name| prefix(name) == level);
            sensors.extend(named.map(|name| Sensor::of(vec![name.clone()])));
        }
    }
    Ok(())
}

/// Refuses a spreadsheet's error in any column that may be used.
pub fn check_formulas(table: &Table, schema: &Schema) -> Result<()> {
    let is_open = schema.high.is_empty() || schema.low.is_empty();
    let header = table.header();
    let used =
        Vec::from_iter((0..header.len()).filter(|&at| is_open || schema.mentions(&header[at])));
    Ok(table.rows().try_for_each(|row| used.iter().try_for_each(|&at| row.check_formula(at)))?)
}

/// The rows of tables that all have the first one's columns, in any order.
pub fn read(tables: &[Table], schema: &Schema) -> Result<Readings> {
    let mut reader = Reader::default();
    for table in tables {
        let header = table.header();
        if header.is_empty() || header.len() > MOST_COLUMNS || table.rows().len() == 0 {
            let advice = format!(
                "it needs a header of at most {MOST_COLUMNS} columns, and a row for each step"
            );
            return Err(table.error(advice).into());
        }
        if header.iter().any(|name| identifier(name).len() > LONGEST_WORD) {
            return Err(table
                .error("a column's name is too long; shorten it, or close its quote".to_owned())
                .into());
        }
        let is_among = |at: &usize, names: &[&str]| {
            let name = plain_name(&header[*at]);
            names.contains(&name.strip_suffix("id").unwrap_or(&name))
                && !schema.mentions(&header[*at])
        };
        let keys: Vec<usize> =
            (0..header.len()).filter(|at| is_among(at, &SEQUENCE_NAMES)).collect();
        let is_data = |at: &usize| {
            !keys.contains(at)
                && !is_among(at, &CLOCK_NAMES)
                && !plain_name(&header[*at]).is_empty()
        };
        if reader.readings.columns.is_empty() {
            let columns = (0..header.len()).filter(is_data).map(|at| Column::sensed(&header[at]));
            reader.readings.columns = columns.collect();
        }
        let place = |Column { name, .. }: &Column| {
            let mut found = (0..header.len()).filter(|&at| identifier(&header[at]) == *name);
            match (found.next(), found.next()) {
                (Some(at), None) => Ok(at),
                (Some(_), _) => {
                    Err(table.error(format!("two columns are named `{name}`; rename one")))
                }
                _ => Err(table
                    .error(format!("it has no column `{name}`; give all files the same columns"))),
            }
        };
        let places = reader.readings.columns.iter().map(place).collect::<Result<Vec<_>, _>>()?;
        reader.in_use = places.iter().copied().filter(|at| !is_among(at, &REMARK_NAMES)).collect();
        let mut sequences = BTreeMap::<Vec<&str>, usize>::new();
        for row in table.rows() {
            let fresh = reader.readings.sequences.len();
            let sequence =
                *sequences.entry(keys.iter().map(|&at| row.text(at)).collect()).or_insert(fresh);
            reader.readings.sequences.resize(fresh.max(sequence + 1), Vec::new());
            for (column, &at) in places.iter().enumerate() {
                let cell = reader.cell(row, at, column)?;
                reader.readings.sequences[sequence].push(cell);
            }
        }
    }
    Ok(reader.readings)
}

#[derive(Default)]
struct Reader {
    readings: Readings,
    words: BTreeMap<String, usize>,
    /// The present table's columns that settle how its numbers are written.
    in_use: Vec<usize>,
}

impl Reader {
    /// The cell at `at` of a row, for one of the readings' columns.
    fn cell(&mut self, row: Row, at: usize, column: usize) -> Result<Cell> {
        let text = row.text(at);
        let number = Some(text)
            .filter(|text| !text.starts_with(char::is_alphabetic))
            .map(|_| row.number_among(at, &self.in_use));
        if let Some(Ok(number)) = number {
            return Ok(Cell::of(number));
        }
        let word = text.to_lowercase();
        if NOTHING.contains(&&word[..]) {
            return Ok(Cell::ABSENT);
        }
        let Column { name, first_word, .. } = &mut self.readings.columns[column];
        if word.len() > LONGEST_WORD {
            let advice = format!(
                "a cell of `{name}` is over {LONGEST_WORD} bytes; shorten it, or close its quote"
            );
            return Err(row.error(advice).into());
        }
        first_word.get_or_insert_with(|| {
            let start: String = text.chars().take(40).collect();
            row.error(format!("`{start}` in column `{name}` is not a number")).to_string()
        });
        let fresh = self.words.len();
        if fresh == Cell::MOST_WORDS {
            return Err(row
                .error("there are over a million different words; remove columns of free text")
                .into());
        }
        let words = &mut self.readings.words;
        Ok(Cell::of_word(*self.words.entry(word).or_insert_with_key(|word| {
            words.push(word.clone());
            fresh
        })))
    }
}
