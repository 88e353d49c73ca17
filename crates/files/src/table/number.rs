//! Numbers as they are written in different countries.

const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// What a column's cells show about its decimal mark, which settles a cell such as `1,234`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Marks {
    point: bool,
    comma: bool,
    /// Whether a cell is a bare whole number from 1 to 999, and whether one is larger.
    small: bool,
    large: bool,
    /// For a point and for a comma, how much speaks for its marking thousands.
    groups: [u32; 2],
}

/// Where numbers are written no longer than they need be, so many of exactly three decimals and
/// none of fewer have a chance of under one in twenty.
const MANY_GROUPS: u32 = 30;

impl Marks {
    /// Spreadsheets part cells by semicolons where the comma is the decimal mark.
    pub fn of_separator(separator: u8, cell: &str) -> Self {
        Self { comma: separator == b';' && cell.contains(','), ..Self::default() }
    }

    pub fn join(self, other: Self) -> Self {
        Self { point: self.point || other.point, comma: self.comma || other.comma, ..self }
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
                None => match cell.find(['.', ',']) {
                    // A writer that leaves `5` bare would not pad `1.030` with a zero.
                    Some(at) => {
                        let groups = &mut self.groups[usize::from(cell.as_bytes()[at] == b',')];
                        *groups = groups.saturating_add(if cell.ends_with('0') {
                            MANY_GROUPS
                        } else {
                            1
                        });
                    }
                    None => match cell.trim_start_matches(['-', '+', '−', '0']).len() {
                        0 => {}
                        1..=3 => self.small = true,
                        _ => self.large = true,
                    },
                },
            }
        }
    }

    /// After the last cell. A column that mixes bare numbers under 1,000 with groups of exactly
    /// three digits marks thousands, so the other mark is the decimal one.
    pub fn settle(&mut self) {
        if self.small && !(self.large || self.point || self.comma) {
            [self.comma, self.point] = self.groups.map(|groups| groups >= MANY_GROUPS);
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
