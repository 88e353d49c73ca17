//! The one forgiving reader of text and tables as people save them.
//!
//! ```
//! use onlooker_tracks::table::Table;
//!
//! let table = Table::parse("walk.csv", "My walk\n\nTime (s);X\n0,5;12\n", &[&["x"]])?;
//! let time = table.require(&["t", "time"])?;
//! assert_eq!(table.rows().next().unwrap().number(time)?, 0.5);
//! # Ok::<(), onlooker_tracks::table::Error>(())
//! ```

mod decode;
mod layout;
mod number;

use std::path::Path;

pub use decode::{MAX_BYTES, decode, read_text};
use number::Marks;

/// What is wrong with a file, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{file}{}: {problem}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct Error {
    file: String,
    line: Option<usize>,
    problem: String,
}

impl Error {
    fn new(file: &str, line: Option<usize>, problem: impl Into<String>) -> Self {
        Self { file: file.to_owned(), line, problem: problem.into() }
    }
}

/// The names that one column may go by. Case, spaces, punctuation and units in brackets are ignored.
pub type Aliases<'a> = &'a [&'a str];

/// A table with cells parted by commas, semicolons, tabs, bars or spaces.
///
/// Title lines, blank rows, `#` comments and repeats of the header are passed over.
#[derive(Debug, Clone)]
pub struct Table {
    name: String,
    header: Vec<String>,
    width: usize,
    /// Every cell of every row, each row padded to `width`.
    cells: csv::StringRecord,
    lines: Vec<usize>,
    marks: Marks,
}

impl Table {
    /// Reads a file of at most [`MAX_BYTES`]. See [`Table::parse`].
    pub fn read(path: &Path, required: &[Aliases]) -> Result<Self, Error> {
        Self::parse(&path.display().to_string(), &read_text(path)?, required)
    }

    /// Parses decoded text, which errors call `name`.
    ///
    /// The header is the first line that names every `required` column. With none required it is
    /// the first line as wide as most; if that holds only numbers, the table has no header.
    pub fn parse(name: &str, text: &str, required: &[Aliases]) -> Result<Self, Error> {
        let layout = layout::find(text, required).map_err(|why| Error::new(name, None, why))?;
        let mut table = Self {
            name: name.to_owned(),
            header: layout.header.clone(),
            width: layout.width,
            cells: csv::StringRecord::new(),
            lines: Vec::new(),
            marks: Marks::default(),
        };
        layout.for_each_row(text, |line, cells| table.push(line, cells))?;
        Ok(table)
    }

    fn push(&mut self, line: usize, cells: &csv::StringRecord) -> Result<(), Error> {
        let cells = || cells.iter().map(str::trim);
        if cells().take(self.width).eq(self.header.iter().map(String::as_str)) {
            return Ok(());
        } else if cells().skip(self.width).any(|cell| !cell.is_empty()) {
            let problem = format!(
                "it has {} cells where the table has {} columns; put quotes around a cell that \
                 holds the separator, such as a number with a decimal comma",
                cells().count(),
                self.width
            );
            return Err(Error::new(&self.name, Some(line), problem));
        } else if self.cells.len() + self.width > MAX_BYTES as usize / 2 {
            return Err(self.error("it has too many cells; split it into smaller files"));
        }
        for cell in cells().chain(std::iter::repeat("")).take(self.width) {
            self.marks.observe(cell);
            self.cells.push_field(cell);
        }
        self.lines.push(line);
        Ok(())
    }

    /// The columns' names as written. Empty if the table has no header.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The column of the first alias that the header has. Two columns of that name are an error.
    pub fn column(&self, aliases: Aliases) -> Result<Option<usize>, Error> {
        for alias in aliases {
            let wanted = plain_name(alias);
            let mut found =
                (0..self.header.len()).filter(|&at| plain_name(&self.header[at]) == wanted);
            match (found.next(), found.next()) {
                (Some(at), None) => return Ok(Some(at)),
                (Some(_), Some(_)) => {
                    return Err(self.error(format!("two columns are named `{alias}`; rename one")));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// As [`Table::column`], for a column that must be there.
    pub fn require(&self, aliases: Aliases) -> Result<usize, Error> {
        self.column(aliases)?.ok_or_else(|| {
            let (wanted, found) = (aliases.join("` or `"), excerpt(&self.header.join(", ")));
            self.error(format!("it needs a column named `{wanted}`, but its columns are: {found}"))
        })
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        (0..self.lines.len()).map(|index| Row { table: self, index })
    }

    /// An error that names the file.
    pub fn error(&self, problem: impl Into<String>) -> Error {
        Error::new(&self.name, None, problem)
    }
}

/// One row of a [`Table`].
#[derive(Debug, Clone, Copy)]
pub struct Row<'a> {
    table: &'a Table,
    index: usize,
}

impl<'a> Row<'a> {
    /// Its line in the file, from 1.
    pub fn line(&self) -> usize {
        self.table.lines[self.index]
    }

    /// A cell without its quotes and outer spaces. Empty if the row has no such cell.
    pub fn text(&self, column: usize) -> &'a str {
        let width = self.table.width;
        if column < width { &self.table.cells[self.index * width + column] } else { "" }
    }

    /// A finite number, with a decimal point or comma and perhaps groups of thousands.
    pub fn number(&self, column: usize) -> Result<f64, Error> {
        self.table.marks.parse(self.text(column)).map_err(|why| self.cell_error(column, why))
    }

    /// A whole number. Spreadsheets' `3.0` counts as one.
    pub fn integer(&self, column: usize) -> Result<i64, Error> {
        match self.number(column)? {
            value if value.fract() == 0.0 && value.abs() < 9e15 => Ok(value as i64),
            _ => Err(self.cell_error(column, "is not a whole number")),
        }
    }

    /// An error that names the file and the line.
    pub fn error(&self, problem: impl Into<String>) -> Error {
        Error::new(&self.table.name, Some(self.line()), problem)
    }

    fn cell_error(&self, column: usize, why: &str) -> Error {
        let name = self.table.header.get(column).cloned().unwrap_or((column + 1).to_string());
        self.error(match self.text(column) {
            "" => format!("column `{name}` is empty; fill it in or remove the row"),
            text => format!("`{}` in column `{name}` {why}", excerpt(text)),
        })
    }
}

/// A column's name as it is compared: lower-case letters and digits, without units in brackets.
pub fn plain_name(name: &str) -> String {
    let name = name.split(['(', '[']).find(|part| !part.trim().is_empty()).unwrap_or_default();
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The start of some text, fit to quote in a message.
fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(100).collect();
    start.replace(char::is_control, " ") + if start.len() < text.len() { "…" } else { "" }
}

#[cfg(test)]
mod tests;
