use std::fmt::Write;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::escape_html;

/// Parts a group's name from its column's in a heading. It is ASCII's group separator.
const GROUP_END: char = '\u{1d}';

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

    /// The heading of a column that stands, with its neighbours, under a common one.
    pub fn grouped(group: &str, name: &str) -> String {
        format!("{group}{GROUP_END}{name}")
    }

    /// Adds a row. A short one is padded with empty cells.
    pub fn push(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        self.rows.push(cells.into_iter().map(|cell| cell.to_string()).collect());
    }

    /// Aligned columns for a terminal, with no final line break.
    pub fn to_text(&self) -> String {
        let mut columns: Vec<(usize, bool)> = (0..self.width())
            .map(|at| {
                let cells = self.lines().map(|line| cell(line, at).chars().count());
                (cells.max().unwrap_or(0), self.is_numeric(at))
            })
            .collect();
        let mut groups = Vec::new();
        for (name, span) in self.groups() {
            let room = columns[span.clone()].iter().map(|it| it.0 + 2).sum::<usize>() - 2;
            columns[span.start].0 += name.chars().count().saturating_sub(room);
            let rule = if name.is_empty() { " " } else { "-" };
            let rule = rule.repeat(room.saturating_sub(name.chars().count()));
            groups.push(name.replace(char::is_control, " ") + &rule.replacen('-', " ", 1));
        }
        let groups = (!groups.is_empty()).then(|| groups.join("  ").trim_end().to_owned());
        let lines = self.lines().map(|line| {
            let cells = columns.iter().enumerate().map(|(at, &(width, numeric))| {
                let text = cell(line, at).replace(char::is_control, " ");
                if numeric { format!("{text:>width$}") } else { format!("{text:<width$}") }
            });
            cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
        });
        groups.into_iter().chain(lines).collect::<Vec<_>>().join("\n")
    }

    /// CSV in which text that a spreadsheet would run as a formula starts with an apostrophe.
    pub fn to_csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let width = self.width();
        for line in self.lines() {
            let cells = (0..width).map(|at| {
                defuse(&line.get(at).map_or_else(String::new, |it| it.replace(GROUP_END, " ")))
            });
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
        let heading = |(name, span): (&str, Range<usize>)| {
            format!("<th colspan=\"{}\">{}</th>", span.len(), escape_html(name))
        };
        let groups = String::from_iter(self.groups().into_iter().map(heading));
        if !groups.is_empty() {
            let _ = writeln!(html, "<tr>{groups}</tr>");
        }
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

    /// A `tabular` that needs the booktabs package and no other.
    pub fn to_latex(&self) -> String {
        let columns = 0..self.width();
        let aligns = columns.clone().map(|at| if self.is_numeric(at) { 'r' } else { 'l' });
        let mut latex = format!("\\begin{{tabular}}{{{}}}\n\\toprule\n", String::from_iter(aligns));
        let (mut headings, mut rules) = (Vec::new(), String::new());
        for (name, span) in self.groups() {
            headings.push(format!(
                "\\multicolumn{{{}}}{{c}}{{{}}}",
                span.len(),
                escape_latex(name)
            ));
            if !name.is_empty() {
                let _ = write!(rules, "\\cmidrule(lr){{{}-{}}}", span.start + 1, span.end);
            }
        }
        if !headings.is_empty() {
            let _ = writeln!(latex, "{} \\\\\n{rules}", headings.join(" & "));
        }
        for (index, line) in self.lines().enumerate() {
            let cells = Vec::from_iter(columns.clone().map(|at| escape_latex(cell(line, at))));
            let rule = if index == 0 { "\\midrule\n" } else { "" };
            let _ = write!(latex, "{} \\\\\n{rule}", cells.join(" & "));
        }
        latex + "\\bottomrule\n\\end{tabular}\n"
    }

    /// Each run of columns under one heading, which may be empty. Nothing if none is grouped.
    fn groups(&self) -> Vec<(&str, Range<usize>)> {
        let mut groups: Vec<(&str, Range<usize>)> = Vec::new();
        for (at, heading) in self.header.iter().enumerate() {
            let name = heading.split_once(GROUP_END).map_or("", |parts| parts.0);
            match groups.last_mut() {
                Some((last, span)) if *last == name => span.end += 1,
                _ => groups.push((name, at..at + 1)),
            }
        }
        if groups.iter().all(|group| group.0.is_empty()) { Vec::new() } else { groups }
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
    line.get(at).and_then(|text| text.rsplit(GROUP_END).next()).unwrap_or("")
}

fn escape_latex(text: &str) -> String {
    // A row's first `[` or `*` would be read as an argument of the line break before it.
    let mut latex = String::from(if text.trim_start().starts_with(['[', '*']) { "{}" } else { "" });
    for letter in text.chars() {
        match letter {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => latex.extend(['\\', letter]),
            '\\' => latex.push_str("\\textbackslash{}"),
            '~' => latex.push_str("\\textasciitilde{}"),
            '^' => latex.push_str("\\textasciicircum{}"),
            '<' => latex.push_str("\\textless{}"),
            '>' => latex.push_str("\\textgreater{}"),
            '|' => latex.push_str("\\textbar{}"),
            '±' => latex.push_str("$\\pm$"),
            '–' => latex.push_str("--"),
            _ if letter.is_control() => latex.push(' '),
            _ => latex.push(letter),
        }
    }
    latex
}

fn defuse(text: &str) -> String {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    if is_number { text.to_owned() } else { onlooker_files::table::defused(text).into_owned() }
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
    fn grouped_headings_span_their_columns() {
        let mut table =
            Table::new(["row", &Table::grouped("a&b", "ours"), &Table::grouped("a&b", "base")]);
        table.push(["[x]_\\", "1", "2"]);
        assert_eq!(table.to_text(), "       a&b ------\nrow    ours  base\n[x]_\\     1     2");
        assert!(table.to_csv().starts_with("row,a&b ours,a&b base\n"));
        assert!(table.to_html().contains("<th colspan=\"2\">a&amp;b</th>"));
        let latex = table.to_latex();
        assert!(latex.contains("\\multicolumn{2}{c}{a\\&b} \\\\\n\\cmidrule(lr){2-3}\n"));
        assert!(latex.contains("{}[x]\\_\\textbackslash{} & 1 & 2"));
    }

    #[test]
    fn numbers_keep_three_digits() {
        let shown = [0.0006, 0.12345, 12.0, 16000.4, 1e-7, f64::NAN].map(format_number);
        assert_eq!(shown, ["0.0006", "0.123", "12", "16000", "1e-7", "–"]);
    }
}
