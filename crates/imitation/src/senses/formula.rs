//! What a quantity reads: `ball.y + 4 * ball.vy`, `stick[-1]` or `held(stick) % 3`.

use anyhow::{Context, Result, anyhow, ensure};

use super::readings::{Cell, LONGEST_LAG, Memory, Readings};

const MOST_TERMS: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq)]
enum When {
    Now,
    Ago(usize),
    /// For how many steps before this one the column has not changed.
    Held,
}

#[derive(Debug, Clone, Copy)]
struct Term {
    weight: f32,
    column: usize,
    when: When,
}

/// A weighted sum of columns, and perhaps its remainder.
#[derive(Debug, Clone)]
pub struct Formula {
    terms: Vec<Term>,
    modulus: Option<u8>,
}

impl Formula {
    pub fn parse(text: &str, readings: &Readings) -> Result<Self> {
        // Names are matched by their letters alone, so a stray sign would pass unnoticed.
        ensure!(text.matches('[').count() == text.matches(']').count(), "close each [ with ]");
        // A column's name may hold anything, as long as it stands alone.
        let has_syntax = text.contains("[-") || text.trim().starts_with(['-', '+']);
        if let Some(column) = readings.column(text).filter(|_| !has_syntax) {
            return Ok(Self {
                terms: vec![Term { weight: 1.0, column, when: When::Now }],
                modulus: None,
            });
        }
        let (sum, modulus) = text.split_once('%').map_or((text, None), |(a, b)| (a, Some(b)));
        let modulus = modulus.map(|text| text.trim().parse().ok().filter(|&modulus| modulus > 1));
        let modulus =
            modulus.map(|m| m.context("% needs a whole number from 2 to 255")).transpose()?;
        let (mut terms, mut start) = (Vec::new(), 0);
        for (at, letter) in sum.char_indices().chain([(sum.len(), '+')]) {
            let before = sum[start..at].trim();
            let ends_term = matches!(letter, '+' | '-') && !before.ends_with('[');
            if at == sum.len() || ends_term && !before.is_empty() {
                ensure!(terms.len() < MOST_TERMS, "a sum may have {MOST_TERMS} terms at most");
                terms.push(Term::parse(before, readings)?);
                start = at;
            }
        }
        Ok(Self { terms, modulus })
    }

    /// The columns that it reads at the step itself.
    pub fn present_columns(&self) -> impl Iterator<Item = usize> {
        self.terms.iter().filter(|term| term.when == When::Now).map(|term| term.column)
    }

    /// The columns whose cells it takes, now or from the past.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.terms.iter().filter(|term| term.when != When::Held).map(|term| term.column)
    }

    /// Whether it passes one cell on as it is, so that a word stays a word.
    pub fn is_plain(&self) -> bool {
        matches!(self.terms[..], [Term { weight: 1.0, .. }]) && self.modulus.is_none()
    }

    /// Absent where any term is.
    pub fn read(&self, row: &[Cell], memory: &Memory) -> Cell {
        let cell = |term: &Term| match term.when {
            When::Now => row[term.column],
            When::Ago(lag) => memory.past(term.column, lag),
            When::Held => memory.held(term.column),
        };
        if self.is_plain() {
            return cell(&self.terms[0]);
        }
        let sum: Option<f32> = self.terms.iter().map(|t| Some(t.weight * cell(t).number()?)).sum();
        let wrap = |sum: f32| self.modulus.map_or(sum, |modulus| sum.rem_euclid(modulus.into()));
        sum.map_or(Cell::ABSENT, |sum| Cell::of(wrap(sum).into()))
    }

    /// Its value at every step.
    pub fn read_all(&self, readings: &Readings) -> Vec<Cell> {
        let mut cells = Vec::with_capacity(readings.steps());
        readings.for_each(|row, memory| cells.push(self.read(row, memory)));
        cells
    }
}

impl Term {
    fn parse(text: &str, readings: &Readings) -> Result<Self> {
        let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
        let text = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (weight, text) = text.split_once('*').unwrap_or(("1", text));
        let weight = weight.trim().parse::<f32>().ok().filter(|weight| weight.is_finite());
        let weight = weight.context("write a weight before its name, as in 4 * ball.vy")?;
        ensure!(!text.contains('*'), "give a name one weight at most, as in 4 * ball.vy");
        let text = text.trim();
        let held = text.strip_prefix("held(").and_then(|name| name.strip_suffix(')'));
        let (name, when) = match (held, text.strip_suffix(']').and_then(|t| t.rsplit_once('['))) {
            (Some(name), _) => (name, When::Held),
            (None, Some((name, lag))) => {
                let lag = lag.trim().strip_prefix('-').and_then(|lag| lag.trim().parse().ok());
                let lag = lag.filter(|lag| (1..=LONGEST_LAG).contains(lag));
                (
                    name,
                    When::Ago(
                        lag.with_context(|| format!("look back from [-1] to [-{LONGEST_LAG}]"))?,
                    ),
                )
            }
            (None, None) => (text, When::Now),
        };
        let column = readings.column(name).ok_or_else(|| {
            let names: Vec<&str> = readings.columns.iter().take(120).map(|c| &c.name[..]).collect();
            anyhow!("the data have nothing named `{name}`; choose from {}", names.join(", "))
        })?;
        Ok(Self { weight: sign * weight, column, when })
    }
}

#[cfg(test)]
mod tests {
    use super::super::readings::Column;
    use super::*;

    #[test]
    fn formulas_read_the_present_and_the_past() {
        let rows = [1.0, 10.0, 1.0, 20.0, 1.0, 30.0, 2.0, 40.0].map(Cell::of).to_vec();
        let columns = vec![Column::sensed("a"), Column::sensed("Top Speed (m/s)")];
        let readings = Readings { columns, sequences: vec![rows], ..Readings::default() };
        let last =
            |text| Formula::parse(text, &readings).map(|f| f.read_all(&readings)[3].number());
        for (text, value) in [
            ("Top Speed (m/s)", Some(40.0)),
            ("-a + 0.5 * top_speed_m_s[-2] - 3*a[ -1 ]", Some(5.0)),
            ("held(a)", Some(3.0)),
            ("held(a) % 2", Some(1.0)),
            ("a + a[-4]", None),
        ] {
            assert_eq!(last(text).unwrap(), value, "{text}");
        }
        for text in ["", "b", "a[1]", "a[-33]", "a * 2", "a % 0", "a[", "2 * * a"] {
            assert!(last(text).is_err(), "{text}");
        }
    }
}
