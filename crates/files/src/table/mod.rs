//! The one forgiving reader of text and tables as people save them.
//!
//! ```
//! use onlooker_files::table::Table;
//!
//! let table = Table::parse("walk.csv", "My walk\n\nTime (s);X\n0,5;12\n", &[&["x"]])?;
//! let time = table.require(&["t", "time"])?;
//! assert_eq!(table.rows().next().unwrap().number(time)?, 0.5);
//! # Ok::<(), onlooker_files::table::Error>(())
//! ```

mod decode;
mod layout;
mod number;

use std::path::Path;

pub use decode::{MAX_BYTES, decode, read_text};
use number::Marks;

/// The largest table that is read, so that one fits in 2 GB of memory.
const MAX_ROWS: usize = 6_000_000;
const MAX_CELLS: usize = 50_000_000;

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
/// Title lines, blank rows, `#` comments, repeats of the header and rows of totals are passed
/// over, as [`Table::notes`] tells.
#[derive(Debug, Clone)]
pub struct Table {
    name: String,
    header: Vec<String>,
    width: usize,
    /// Every cell of every row, each row padded to `width`.
    cells: csv::StringRecord,
    lines: Vec<usize>,
    /// One for each column.
    marks: Vec<Marks>,
    separator: u8,
    notes: Vec<String>,
}

impl Table {
    /// Reads a file of at most [`MAX_BYTES`]. See [`Table::parse`].
    pub fn read(path: &Path, required: &[Aliases]) -> Result<Self, Error> {
        let (text, encoding) = decode::read(path)?;
        let mut table = Self::parse(&path.display().to_string(), &text, required)?;
        if !encoding.starts_with("UTF") && !text.is_ascii() {
            let advice = "if names look wrong, save it as UTF-8";
            table.notes.insert(0, format!("it is not UTF-8, and is read as {encoding}; {advice}"));
        }
        Ok(table)
    }

    /// Parses decoded text, which errors call `name`.
    ///
    /// The header is the first line that names every `required` column. With none required it is
    /// the first line as wide as most; if that holds only numbers, the table has no header.
    pub fn parse(name: &str, text: &str, required: &[Aliases]) -> Result<Self, Error> {
        let layout = layout::find(text, required).map_err(|why| Error::new(name, None, why))?;
        let rows = text.bytes().filter(|&byte| byte == b'\n').count() + 1;
        if rows > MAX_ROWS || rows * layout.width > MAX_CELLS {
            let problem = format!(
                "its {rows} lines of {} cells pass the limit of 6 million lines or 50 million \
                 cells; split it into smaller files",
                layout.width
            );
            return Err(Error::new(name, None, problem));
        }
        let mut table = Self {
            name: name.to_owned(),
            header: layout.header.clone(),
            width: layout.width,
            cells: csv::StringRecord::with_capacity(text.len(), rows * layout.width),
            lines: Vec::new(),
            marks: vec![Marks::default(); layout.width],
            separator: layout.separator,
            notes: Vec::new(),
        };
        let mut left_out = layout.lines_above(text);
        layout.for_each_row(name, text, |line, cells, why| match why {
            Some(why) => {
                left_out.push((why, line));
                Ok(())
            }
            None => table.push(line, cells),
        })?;
        table.marks.iter_mut().for_each(Marks::settle);
        left_out.sort();
        for lines in left_out.chunk_by(|a, b| a.0 == b.0) {
            let (why, first) = lines[0];
            table.notes.push(match lines.len() {
                1 => format!("line {first} is left out, as {why}"),
                count => format!("{count} lines from line {first} on are left out, each as {why}"),
            });
        }
        Ok(table)
    }

    /// What was left out or assumed in reading it, for the user to know.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    fn push(&mut self, line: usize, cells: &csv::StringRecord) -> Result<(), Error> {
        let cells = || cells.iter().map(str::trim);
        if cells().skip(self.width).any(|cell| !cell.is_empty()) {
            let problem = format!(
                "it has {} cells where the table has {} columns; put quotes around a cell that \
                 holds the separator, such as a number with a decimal comma",
                cells().count(),
                self.width
            );
            return Err(Error::new(&self.name, Some(line), problem));
        }
        for (marks, cell) in self.marks.iter_mut().zip(cells().chain(std::iter::repeat(""))) {
            marks.observe(cell);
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

    pub fn row(&self, index: usize) -> Option<Row<'_>> {
        (index < self.lines.len()).then_some(Row { table: self, index })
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
        self.number_among(column, &[])
    }

    /// As [`Row::number`]. Where its own column leaves a cell such as `1,234` open, the other
    /// columns that are `in_use` settle it, and failing those a separator of semicolons does.
    pub fn number_among(&self, column: usize, in_use: &[usize]) -> Result<f64, Error> {
        let (table, text) = (self.table, self.text(column));
        let of = |column: &usize| table.marks.get(*column).copied().unwrap_or_default();
        let others = || in_use.iter().map(of).fold(Marks::default(), Marks::join);
        let marks = of(&column).or(others).or(|| Marks::of_separator(table.separator, text));
        self.check_formula(column)?;
        marks.parse(text).map_err(|why| self.cell_error(column, why))
    }

    /// Refuses a cell that holds a spreadsheet's error, such as `#DIV/0!`. `#N/A` is a missing value.
    pub fn check_formula(&self, column: usize) -> Result<(), Error> {
        let text = self.text(column);
        let is_error = text.starts_with('#') && text.ends_with(['!', '?']) && text.len() > 4
            || text.starts_with("###")
            || text.starts_with("Err:5");
        match is_error {
            true => {
                Err(self.cell_error(column, "is a spreadsheet's error; correct or empty the cell"))
            }
            false => Ok(()),
        }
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
pub fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(100).collect();
    start.replace(char::is_control, " ") + if start.len() < text.len() { "…" } else { "" }
}

#[cfg(test)]
mod tests;

/// A user's text in a form that no spreadsheet takes for a formula.
pub fn defused(text: &str) -> std::borrow::Cow<'_, str> {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}
