use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::escape_html;

/// A header and rows of text. Columns of numbers align to the right.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { header: header.into_iter().map(|name| name.to_string()).collect(), rows: Vec::new() }
    }

    /// Adds a row. A short one is padded with empty cells.
    pub fn push(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        self.rows.push(cells.into_iter().map(|cell| cell.to_string()).collect());
    }

    /// Aligned columns for a terminal, with no final line break.
    pub fn to_text(&self) -> String {
        let columns: Vec<(usize, bool)> = (0..self.width())
            .map(|at| {
                let cells = self.lines().map(|line| cell(line, at).chars().count());
                (cells.max().unwrap_or(0), self.is_numeric(at))
            })
            .collect();
        let lines = self.lines().map(|line| {
            let cells = columns.iter().enumerate().map(|(at, &(width, numeric))| {
                let text = cell(line, at).replace(char::is_control, " ");
                if numeric { format!("{text:>width$}") } else { format!("{text:<width$}") }
            });
            cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
        });
        lines.collect::<Vec<_>>().join("\n")
    }

    /// CSV in which text that a spreadsheet would run as a formula starts with an apostrophe.
    pub fn to_csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let width = self.width();
        for line in self.lines() {
            let cells = (0..width).map(|at| defuse(cell(line, at)));
            writer.write_record(cells).expect("rows of one width go into memory");
        }
        let bytes = writer.into_inner().expect("memory needs no flush");
        String::from_utf8(bytes).expect("the cells were text")
    }

    /// A `<table>` element.
    pub fn to_html(&self) -> String {
        let classes: Vec<&str> = (0..self.width())
            .map(|at| if self.is_numeric(at) { " class=\"number\"" } else { "" })
            .collect();
        let mut html = String::from("<table>\n");
        for (index, line) in self.lines().enumerate() {
            let tag = if index == 0 { "th" } else { "td" };
            html.push_str("<tr>");
            for (at, class) in classes.iter().enumerate() {
                let _ = write!(html, "<{tag}{class}>{}</{tag}>", escape_html(cell(line, at)));
            }
            html.push_str("</tr>\n");
        }
        html + "</table>"
    }

    fn lines(&self) -> impl Iterator<Item = &Vec<String>> {
        std::iter::once(&self.header).chain(&self.rows)
    }

    fn width(&self) -> usize {
        self.lines().map(Vec::len).max().unwrap_or(0)
    }

    fn is_numeric(&self, column: usize) -> bool {
        let cells = || self.rows.iter().map(|row| cell(row, column));
        let is_number = |text: &str| {
            let first = text.split([' ', '%']).next().unwrap_or_default();
            first.replace(',', "").parse::<f64>().is_ok()
                && !text.contains(|letter: char| letter.is_alphabetic() && letter != 'e')
        };
        cells().any(is_number)
            && cells().all(|text| is_number(text) || matches!(text, "" | "-" | "–"))
    }
}

fn cell(line: &[String], at: usize) -> &str {
    line.get(at).map_or("", String::as_str)
}

fn defuse(text: &str) -> String {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    if is_number { text.to_owned() } else { onlooker_tracks::text::defused(text).into_owned() }
}

/// A number for reading: three significant digits or all its whole ones, and no trailing zeros.
pub fn format_number(value: f64) -> String {
    if !value.is_finite() {
        return "–".to_owned();
    } else if value == 0.0 {
        return "0".to_owned();
    } else if !(1e-5..1e9).contains(&value.abs()) {
        return format!("{value:.2e}").replace(".00e", "e");
    }
    let decimals = (2.0 - value.abs().log10().floor()).max(0.0) as usize;
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_every_form() {
        let mut table = Table::new(["name", "share"]);
        table.push(["=SUM(A1)", "-0.5"]);
        table.push(["<b>,", "12"]);
        assert_eq!(table.to_csv(), "name,share\n'=SUM(A1),-0.5\n\"<b>,\",12\n");
        assert_eq!(table.to_text(), "name      share\n=SUM(A1)   -0.5\n<b>,         12");
        assert!(table.to_html().contains("<td>&lt;b&gt;,</td><td class=\"number\">12</td>"));
    }

    #[test]
    fn numbers_keep_three_digits() {
        let shown = [0.0006, 0.12345, 12.0, 16000.4, 1e-7, f64::NAN].map(format_number);
        assert_eq!(shown, ["0.0006", "0.123", "12", "16000", "1e-7", "–"]);
    }
}
