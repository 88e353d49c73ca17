//! Finds a table's separator and header, and splits its rows.

use csv::StringRecord;

use super::{Aliases, Error, excerpt, number, plain_name};

/// In order of preference. A comma may be a decimal mark, and a space may be part of a name.
const SEPARATORS: [u8; 5] = *b"\t;|, ";
/// How many lines that are not blank may come before the header.
const SEARCHED_LINES: usize = 60;

/// What spreadsheets and people call a row that sums up the others.
const TOTALS: [&str; 12] = [
    "total",
    "totals",
    "grandtotal",
    "subtotal",
    "sum",
    "average",
    "mean",
    "summe",
    "gesamt",
    "somme",
    "totale",
    "totaal",
];
/// How many rows at a table's end may be totals. Earlier, such a word may be a name.
const LAST_ROWS: usize = 3;

pub struct Layout {
    pub header: Vec<String>,
    pub width: usize,
    pub separator: u8,
    /// The index of the first line after the header.
    first_row: usize,
}

pub fn find(text: &str, required: &[Aliases]) -> Result<Layout, String> {
    let filled = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
    let lines: Vec<(usize, &str)> = filled.take(SEARCHED_LINES).collect();
    let Some(&(_, first)) = lines.first() else { return Err("it is empty".to_owned()) };
    let found = match required {
        [] => by_shape(&lines),
        _ => by_names(&lines, required),
    };
    found.ok_or_else(|| {
        let names: Vec<&str> = required.iter().filter_map(|names| names.first().copied()).collect();
        match names[..] {
            [] => "it has no rows".to_owned(),
            _ => format!(
                "it needs a header line that names the columns `{}`, but it starts with: {}",
                names.join("`, `"),
                excerpt(first)
            ),
        }
    })
}

fn by_names(lines: &[(usize, &str)], required: &[Aliases]) -> Option<Layout> {
    let names_all = |cells: &[String]| {
        let names: Vec<String> = cells.iter().map(|cell| plain_name(cell)).collect();
        required.iter().all(|aliases| aliases.iter().any(|name| names.contains(&plain_name(name))))
    };
    // A title can mention the columns too, so prefer a line as wide as the one under it.
    let candidates = SEPARATORS.into_iter().flat_map(|separator| {
        lines.iter().enumerate().filter_map(move |(at, &(index, line))| {
            let header = split(line.trim_start_matches('#'), separator);
            let next = lines.get(at + 1).map(|next| split(next.1, separator).len());
            let rank = (separator == b' ', next.is_some_and(|next| next != header.len()));
            let layout = Layout { width: header.len(), header, separator, first_row: index + 1 };
            names_all(&layout.header).then_some(((rank, layout.width == 1, index), layout))
        })
    });
    candidates.min_by_key(|candidate| candidate.0).map(|candidate| candidate.1)
}

fn by_shape(lines: &[(usize, &str)]) -> Option<Layout> {
    let shaped = |separator: u8| {
        let rows: Vec<(usize, Vec<String>)> = lines
            .iter()
            .map(|&(index, line)| (index, split(line, separator)))
            .filter(|(_, cells)| !is_skipped(cells.iter().map(String::as_str)))
            .collect();
        let count = |width: usize| rows.iter().filter(|row| row.1.len() == width).count();
        let width = rows.iter().map(|row| row.1.len()).max_by_key(|&width| count(width))?;
        // A spreadsheet pads a title with empty cells to the table's width.
        let is_full = |cells: &[String]| {
            cells.len() == width
                && cells.iter().filter(|cell| !cell.is_empty()).count() >= width.min(2)
        };
        let is_data = |cells: &[String]| cells.iter().all(|cell| number::is_numeric(cell));
        let mut start = rows.iter().position(|row| is_full(&row.1))?;
        if let [first, second, third, ..] = &rows[start..]
            && second.0 > first.0 + 1
            && third.0 == second.0 + 1
            && is_full(&second.1)
            && !second.1.iter().any(|cell| number::is_numeric(cell))
            && third.1.iter().any(|cell| number::is_numeric(cell))
        {
            // A title that happens to hold separators stands apart from the header under it.
            start += 1;
        }
        if width == 1 {
            // One column of numbers has its header just above them, whatever comes before.
            start = rows.iter().position(|row| is_data(&row.1)).map_or(start, |at| at.max(1) - 1);
        }
        let (index, cells) = rows.into_iter().nth(start)?;
        let (header, first_row) =
            if is_data(&cells) { (Vec::new(), index) } else { (cells, index + 1) };
        Some(Layout { header, width, separator, first_row })
    };
    SEPARATORS.into_iter().filter_map(shaped).find(|layout| layout.width > 1).or(shaped(b','))
}

impl Layout {
    /// The lines that hold something and come before the header, each with why it is left out.
    pub fn lines_above(&self, text: &str) -> Vec<(&'static str, usize)> {
        let above = text.lines().take(self.first_row - usize::from(!self.header.is_empty()));
        let filled = above.zip(1..).filter(|(line, _)| line.contains(char::is_alphanumeric));
        filled.map(|(_, line)| ("text above the table", line)).collect()
    }

    /// Calls `visit` with the line number and cells of each row that holds something, and with
    /// why it is no row of data, if it is none.
    pub fn for_each_row(
        &self,
        name: &str,
        text: &str,
        mut visit: impl FnMut(usize, &StringRecord, Option<&'static str>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let start: usize = text.split_inclusive('\n').take(self.first_row).map(str::len).sum();
        let body = &text[start..];
        let filled = body.trim_end_matches(|letter: char| !letter.is_alphanumeric());
        let last_rows = filled.rmatch_indices('\n').nth(LAST_ROWS - 1).map_or(0, |(at, _)| at);
        let (mut reader, mut record) = (reader(body, self.separator), StringRecord::new());
        let mut totals_are_names = false;
        while reader.read_record(&mut record).expect("text in memory is readable") {
            let at = record.position().expect("a record that was read has a position").clone();
            // The position is from before the empty lines that the reader passed over.
            let empty = body.as_bytes()[at.byte() as usize..]
                .iter()
                .take_while(|&&byte| byte == b'\n')
                .count();
            let line = self.first_row + at.line() as usize + empty;
            if self.separator == b' ' {
                record = record.iter().filter(|cell| !cell.is_empty()).collect();
            }
            let cells = || record.iter().map(str::trim);
            let written = &body[at.byte() as usize..reader.position().byte() as usize];
            if cells().any(|cell| cell.contains('\n')) && self.swallows_rows(written) {
                let problem = "a quote opens here and is not closed, so the rows after it would be \
                               lost; close or remove it";
                return Err(Error::new(name, Some(line), problem));
            }
            let is_last = at.byte() as usize + empty >= last_rows;
            let total = cells().find(|cell| !cell.is_empty()).and_then(total_word);
            totals_are_names |= total.is_some_and(|word| word != "subtotal") && !is_last;
            let why = if cells().all(str::is_empty) {
                continue;
            } else if is_skipped(record.iter()) {
                Some("a comment")
            } else if cells().take(self.width).eq(self.header.iter().map(String::as_str)) {
                Some("a repeat of the header")
            } else {
                total.filter(|_| !totals_are_names).map(|_| "a row of totals")
            };
            visit(line, &record, why)?;
        }
        Ok(())
    }

    /// Whether a record of several lines has an open quote, or holds a line that is a row itself.
    fn swallows_rows(&self, written: &str) -> bool {
        let is_row = |line: &str| {
            let cells = Vec::from_iter(line.split(char::from(self.separator)));
            cells.len() == self.width && cells.iter().any(|cell| number::is_numeric(cell.trim()))
        };
        let inner = written.trim().lines().skip(1).filter(|line| !line.contains('"'));
        let last = written.trim().lines().last().filter(|last| {
            last.split('"').next().is_some_and(|before| self.width > 2 && is_row(before))
        });
        written.matches('"').count() % 2 == 1 || last.is_some() || inner.into_iter().any(is_row)
    }
}

/// The word of [`TOTALS`] that a cell is. `A Total` is how a spreadsheet names a subtotal.
fn total_word(cell: &str) -> Option<&'static str> {
    if cell.len() < 3 || !cell.ends_with(|last: char| last.is_alphabetic() || last == ':') {
        return None;
    }
    let name = plain_name(cell);
    TOTALS.into_iter().find(|word| *word == name).or(cell.ends_with(" Total").then_some("subtotal"))
}

/// Whether a row is blank, a comment, or the fence around a table pasted from Markdown.
fn is_skipped<'a>(mut cells: impl Iterator<Item = &'a str>) -> bool {
    let first = cells.next().unwrap_or_default().trim();
    let is_alone = cells.all(|cell| cell.trim().is_empty());
    // `#1` or `#N/A` with other cells beside it is data.
    first == "#"
        || first.starts_with("# ")
        || is_alone && (first.is_empty() || first.starts_with('#') || first.starts_with("```"))
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

fn split(line: &str, separator: u8) -> Vec<String> {
    let record = reader(line, separator).into_records().next().and_then(Result::ok);
    let cells = record.iter().flatten().map(|cell| cell.trim().trim_matches('"').to_owned());
    cells.filter(|cell| separator != b' ' || !cell.is_empty()).collect()
}
