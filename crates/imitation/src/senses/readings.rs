//! Play as rows of named measurements, before any is made discrete.

use std::collections::VecDeque;

/// How many steps back a formula may look.
pub const LONGEST_LAG: usize = 32;

/// A number, a word or nothing, in four bytes. Words and nothing are kinds of NaN.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell(u32);

impl Cell {
    pub const ABSENT: Self = Self(0x7FC0_0000);
    pub const MOST_WORDS: usize = 1 << 20;

    pub fn of(number: f64) -> Self {
        // Adding zero turns -0 into 0.
        let number = number as f32 + 0.0;
        if number.is_finite() { Self(number.to_bits()) } else { Self::ABSENT }
    }

    /// The word at an index of [`Readings::words`].
    pub fn of_word(index: usize) -> Self {
        Self(Self::ABSENT.0 + 1 + index as u32)
    }

    pub fn number(self) -> Option<f32> {
        Some(f32::from_bits(self.0)).filter(|number| !number.is_nan())
    }

    pub fn word(self) -> Option<usize> {
        let index = self.0.wrapping_sub(Self::ABSENT.0 + 1) as usize;
        (index < Self::MOST_WORDS).then_some(index)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Column {
    /// As [`identifier`] gives it.
    pub name: String,
    /// Whether it tells what the player does at this step, so that no sensor may read it yet.
    pub is_outcome: bool,
    /// Whether it adds so little to the others that only a schema's own sensors read it.
    pub is_spare: bool,
    /// In a table, its first cell that is no number, with the file and line.
    pub first_word: Option<String>,
}

impl Column {
    pub fn sensed(name: &str) -> Self {
        Self { name: identifier(name), ..Self::default() }
    }

    pub fn outcome(name: &str) -> Self {
        Self { is_outcome: true, ..Self::sensed(name) }
    }
}

/// A name as formulas write it: lower-case letters, digits, `.` and `_`.
pub fn identifier(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_alphanumeric() && letter != '.');
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_lowercase();
    if name.starts_with(char::is_alphabetic) { name } else { format!("_{name}") }
}

/// One row for each step: what the player could know, and what the player then did.
#[derive(Debug, Clone, Default)]
pub struct Readings {
    pub columns: Vec<Column>,
    pub words: Vec<String>,
    /// Each sequence's rows, end to end.
    pub sequences: Vec<Vec<Cell>>,
    /// On a screen, the axes along which the player is steered, the main one first.
    pub steered: Vec<&'static str>,
}

impl Readings {
    pub fn column(&self, name: &str) -> Option<usize> {
        let name = identifier(name);
        self.columns.iter().position(|column| column.name == name)
    }

    /// The names of the columns that hold nothing on any step.
    pub fn empty_columns(&self) -> impl Iterator<Item = &str> {
        let rows = || self.sequences.iter().flat_map(|rows| rows.chunks(self.columns.len()));
        let columns = self.columns.iter().enumerate();
        let empty = columns.filter(move |&(at, _)| rows().all(|row| row[at] == Cell::ABSENT));
        empty.map(|(_, column)| column.name.as_str())
    }

    pub fn steps(&self) -> usize {
        self.sequences.iter().map(Vec::len).sum::<usize>() / self.columns.len().max(1)
    }

    /// Shows every row with the memory of those before it in its sequence.
    pub fn for_each(&self, mut visit: impl FnMut(&[Cell], &Memory)) {
        for sequence in &self.sequences {
            let mut memory = Memory::default();
            for row in sequence.chunks(self.columns.len()) {
                visit(row, &memory);
                memory.push(row);
            }
        }
    }

    /// About `steps` steps, in stretches from all over.
    pub fn excerpt(&self, steps: usize) -> Self {
        const STRETCH: usize = 2000;
        let stretches =
            self.sequences.iter().flat_map(|rows| rows.chunks(STRETCH * self.columns.len()));
        let sequences = match self.steps().div_ceil(steps) {
            0 | 1 => self.sequences.clone(),
            one_in => stretches.step_by(one_in).map(<[Cell]>::to_vec).collect(),
        };
        let (columns, words) = (self.columns.clone(), self.words.clone());
        Self { columns, words, sequences, steered: self.steered.clone() }
    }
}

/// The latest rows of a sequence.
#[derive(Debug, Clone, Default)]
pub struct Memory {
    /// The newest first.
    rows: VecDeque<Vec<Cell>>,
    /// For each column, how many of the latest rows agree.
    held: Vec<u32>,
}

impl Memory {
    pub fn push(&mut self, row: &[Cell]) {
        self.held.resize(row.len(), 0);
        let last = self.rows.front().map_or(row, Vec::as_slice);
        for ((held, new), old) in self.held.iter_mut().zip(row).zip(last) {
            *held = if new == old { held.saturating_add(1) } else { 1 };
        }
        let oldest = (self.rows.len() == LONGEST_LAG).then(|| self.rows.pop_back());
        let mut kept = oldest.flatten().unwrap_or_default();
        row.clone_into(&mut kept);
        self.rows.push_front(kept);
    }

    /// A column's cell `lag` steps ago, from 1.
    pub fn past(&self, column: usize, lag: usize) -> Cell {
        self.rows.get(lag - 1).map_or(Cell::ABSENT, |row| row[column])
    }

    pub fn held(&self, column: usize) -> Cell {
        self.held.get(column).map_or(Cell::ABSENT, |&held| Cell::of(held.into()))
    }
}
