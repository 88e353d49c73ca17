use std::fmt::Write;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::html::escape_html;
use crate::latex;

/// Parts a group's name from its column's in a heading. It is ASCII's group separator.
const GROUP_END: char = '\u{1d}';
/// The rows of LaTeX that fit on a page. A longer table is cut into several.
const PAGE_ROWS: usize = 36;
/// A column of LaTeX with a longer cell is wrapped.
const WIDEST_CELL: usize = 32;
/// Each font size, and the letters of it that fit across a page.
const FONT_SIZES: [(&str, usize); 3] = [("small", 76), ("footnotesize", 84), ("scriptsize", 94)];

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
            let room = columns[span.clone()].iter().map(|column| column.0 + 2).sum::<usize>() - 2;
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
        // Spreadsheets part cells at semicolons too, and the writer quotes its comment mark.
        let mut writer = csv::WriterBuilder::new().comment(Some(b';')).from_writer(Vec::new());
        let width = self.width();
        for line in self.lines() {
            let cells = (0..width).map(|at| {
                defuse(
                    &line
                        .get(at)
                        .map_or_else(String::new, |text| text.replace([GROUP_END, '\t'], " ")),
                )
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

    /// A numbered table under its caption, which needs the booktabs package and no other.
    ///
    /// It is no float, so it can stand in the text or inside a `table` environment.
    pub fn to_latex(&self, caption: &str) -> String {
        let (size, columns) = self.latex_layout();
        let row = |line: &Vec<String>| {
            let cells = (0..self.width()).map(|at| match cell(line, at) {
                text if self.is_numeric(at) && is_number(text) => {
                    latex::escape(text).replace('-', "$-$")
                }
                text => latex::escape(text),
            });
            Vec::from_iter(cells).join(" & ") + " \\\\\n"
        };
        let head = self.latex_groups() + &row(&self.header);
        let mut caption = Some(latex::escape(caption)).filter(|text| !text.is_empty());
        let page = |rows: &[Vec<String>]| {
            let caption = caption.take().map_or_else(String::new, |text| {
                format!("\\expandafter\\def\\csname @captype\\endcsname{{table}}\n\\caption{{{text}}}\\smallskip\n")
            });
            format!(
                "\\noindent\\begin{{minipage}}{{\\linewidth}}\\centering\n{caption}\
                 \\{size}\\setlength{{\\tabcolsep}}{{3pt}}\n\\begin{{tabular}}{{{columns}}}\n\
                 \\toprule\n{head}\\midrule\n{}\\bottomrule\n\\end{{tabular}}\n\
                 \\end{{minipage}}\\vspace{{\\bigskipamount}}\n",
                String::from_iter(rows.iter().map(row))
            )
        };
        let pages = self.rows.chunks(PAGE_ROWS).chain(self.rows.is_empty().then_some(&[][..]));
        Vec::from_iter(pages.map(page)).join("\n")
    }

    /// The largest font size at which it fits a page, and the `tabular`'s columns.
    fn latex_layout(&self) -> (&'static str, String) {
        let widest = |at| self.lines().map(|line| cell(line, at).chars().count()).max();
        let widths = Vec::from_iter((0..self.width()).map(|at| widest(at).unwrap_or(0) + 1));
        let is_prose = |at: usize| widths[at] > WIDEST_CELL && !self.is_numeric(at);
        let prose: usize = (0..widths.len()).filter(|at| is_prose(*at)).map(|at| widths[at]).sum();
        let total: usize = widths.iter().sum();
        let fitting = FONT_SIZES.into_iter().find(|size| total <= size.1);
        let (size, room) = fitting.unwrap_or(FONT_SIZES[FONT_SIZES.len() - 1]);
        let spare = (0.9 - (total - prose) as f64 / room as f64).max(0.25);
        let column = |at: usize| match self.is_numeric(at) {
            true => "r".to_owned(),
            false if fitting.is_none() && is_prose(at) => {
                format!("p{{{:.2}\\linewidth}}", spare * widths[at] as f64 / prose as f64)
            }
            false => "l".to_owned(),
        };
        (size, (0..widths.len()).map(column).collect())
    }

    /// The row of headings over groups of columns, if there are any.
    fn latex_groups(&self) -> String {
        let (mut headings, mut rules) = (Vec::new(), String::new());
        for (name, span) in self.groups() {
            let heading = latex::escape(name);
            headings.push(format!("\\multicolumn{{{}}}{{c}}{{{heading}}}", span.len()));
            if !name.is_empty() {
                let _ = write!(rules, "\\cmidrule(lr){{{}-{}}}", span.start + 1, span.end);
            }
        }
        if headings.is_empty() {
            rules
        } else {
            format!("{} \\\\\n{rules}\n", headings.join(" & "))
        }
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
        cells().any(is_number)
            && cells().all(|text| is_number(text) || matches!(text, "" | "-" | "–"))
    }
}

fn cell(line: &[String], at: usize) -> &str {
    line.get(at).and_then(|text| text.rsplit(GROUP_END).next()).unwrap_or("")
}

/// A number, perhaps with a unit's sign, a spread or an interval.
fn is_number(text: &str) -> bool {
    let first = text.trim_start_matches('<').split([' ', '%']).next().unwrap_or_default();
    first.replace(',', "").parse::<f64>().is_ok()
        && !text.contains(|letter: char| letter.is_alphabetic() && letter != 'e')
}

fn defuse(text: &str) -> String {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    if is_number { text.to_owned() } else { onlooker_files::table::defused(text).into_owned() }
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
        assert_eq!(Table::new(["x;=1+1"]).to_csv(), "\"x;=1+1\"\n");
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
        let latex = table.to_latex("");
        assert!(latex.contains("\\multicolumn{2}{c}{a\\&b} \\\\\n\\cmidrule(lr){2-3}\n"));
        assert!(latex.contains("{}[x]\\_\\textbackslash{} & 1 & 2"));
    }
}
