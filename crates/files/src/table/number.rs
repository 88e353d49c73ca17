//! Numbers as they are written in different countries.

const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// What a column's cells show about its decimal mark, which settles a cell such as `1,234`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Marks {
    point: bool,
    comma: bool,
}

impl Marks {
    /// Spreadsheets part cells by semicolons where the comma is the decimal mark.
    pub fn of_separator(separator: u8, cell: &str) -> Self {
        Self { point: false, comma: separator == b';' && cell.contains(',') }
    }

    pub fn join(self, other: Self) -> Self {
        Self { point: self.point || other.point, comma: self.comma || other.comma }
    }

    /// These marks if they settle it, and else the others.
    pub fn or(self, others: impl FnOnce() -> Self) -> Self {
        if self.point != self.comma { self } else { others() }
    }

    pub fn observe(&mut self, cell: &str) {
        if is_numeric(cell) {
            match decimal_mark(cell) {
                Some('.') => self.point = true,
                Some(_) => self.comma = true,
                None => {}
            }
        }
    }

    /// The value of a cell, or the end of a sentence that says why it has none.
    pub fn parse(self, cell: &str) -> Result<f64, &'static str> {
        const NOT_A_NUMBER: &str = "is not a finite number; correct it or remove the row";
        let finite = |value: f64| value.is_finite().then_some(value).ok_or(NOT_A_NUMBER);
        if let (false, Ok(value)) = (self.comma, cell.parse()) {
            return finite(value);
        } else if !is_numeric(cell) {
            return Err(NOT_A_NUMBER);
        }
        let mark = match (decimal_mark(cell), self.point, self.comma) {
            (Some(mark), ..) => mark,
            (None, false, true) => ',',
            (None, true, false) => '.',
            _ if !cell.contains(',') => '.',
            _ => {
                return Err(
                    "could have a decimal comma or a thousands mark; write it with a point",
                );
            }
        };
        let cell = cell.trim_start_matches('\'').replace('−', "-");
        let (whole, fraction) = cell.split_once(mark).unwrap_or((&cell, ""));
        let is_spacer = |letter: char| SPACERS.contains(&letter) || ".,".contains(letter);
        if whole.split(is_spacer).skip(1).any(|group| group.len() != 3) {
            return Err(NOT_A_NUMBER);
        }
        let point = if fraction.is_empty() { "" } else { "." };
        let plain = whole.replace(is_spacer, "") + point + fraction;
        plain.parse().map_err(|_| NOT_A_NUMBER).and_then(finite)
    }
}

/// Whether a cell is made of what numbers are made of.
pub fn is_numeric(cell: &str) -> bool {
    cell.bytes().any(|byte| byte.is_ascii_digit())
        && !cell.starts_with(['e', 'E'])
        && cell.chars().all(|letter| {
            matches!(letter, '0'..='9' | '.' | ',' | '-' | '+' | '−' | 'e' | 'E')
                || SPACERS.contains(&letter)
        })
}

/// The decimal mark, if the cell has one that cannot be a thousands mark.
fn decimal_mark(cell: &str) -> Option<char> {
    let at = cell.rfind(['.', ','])?;
    let (before, mark, after) = (&cell[..at], char::from(cell.as_bytes()[at]), &cell[at + 1..]);
    let lead = before.trim_start_matches(['-', '+', '−']);
    let could_group = after.len() == 3
        && after.bytes().all(|byte| byte.is_ascii_digit())
        && (1..=3).contains(&lead.len())
        && !lead.starts_with('0');
    (!could_group && !before.contains(mark)).then_some(mark)
}
