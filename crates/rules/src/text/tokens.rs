//! A line as words, whatever its case, spacing, punctuation and style of quotes.

use crate::RulesError;
use crate::language::{CERTAIN, FINE, LARGEST};

const LONGEST_LINE: usize = 10_000;
/// Stands for a comma between two digits, which may be meant as a decimal point.
const TIGHT_COMMA: &str = ",";

/// A kind that has one of these for its name is written in quotes.
const RESERVED: &str =
    "and then if i my me is the plus minus times left right up down fire  scenery";

/// A kind's name as one word.
pub fn name(name: &str) -> String {
    let plain = |letter: char| matches!(letter, 'a'..='z' | '0'..='9' | '_' | '-');
    let starts_well = name.starts_with(|letter: char| letter.is_ascii_lowercase());
    if starts_well && name.chars().all(plain) && !RESERVED.split(' ').any(|word| word == name) {
        return name.into();
    }
    let escape = |letter: char| match letter.is_control() || "\"'\\“”".contains(letter) {
        true => letter.escape_unicode().to_string(),
        false => letter.into(),
    };
    format!("\"{}\"", name.chars().map(escape).collect::<String>())
}

/// Names in quotes stay whole, and a comment is left off.
pub fn split(line: &str) -> Result<Vec<String>, String> {
    if line.len() > LONGEST_LINE {
        return Err(format!("it is over {LONGEST_LINE} bytes long; put one rule on each line"));
    }
    let (mut tokens, mut word, mut letters) = (Vec::new(), String::new(), line.chars());
    loop {
        let letter = letters.next().filter(|letter| *letter != '#');
        let is_break =
            |letter: char| letter.is_whitespace() || ",;:()'’\"“”\u{feff}".contains(letter);
        if letter.is_none_or(is_break) && !word.is_empty() {
            tokens.push(std::mem::take(&mut word).trim_end_matches('.').to_owned());
        }
        let is_digit = |letter: char| letter.is_ascii_digit();
        match letter {
            Some(',')
                if line[..line.len() - letters.as_str().len() - 1].ends_with(is_digit)
                    && letters.as_str().starts_with(is_digit) =>
            {
                tokens.push(TIGHT_COMMA.into())
            }
            None => return Ok(tokens),
            Some('"' | '“' | '”') => tokens.push(name(&quoted(&mut letters)?)),
            Some('\'' | '’') => word.push('\''),
            Some('−' | '–') => word.push('-'),
            Some(letter) if !is_break(letter) => word.extend(letter.to_lowercase()),
            Some(_) => {}
        }
    }
}

fn quoted(letters: &mut std::str::Chars) -> Result<String, String> {
    let mut name = String::new();
    loop {
        match letters.next().ok_or("a name lacks its closing quote")? {
            '"' | '“' | '”' => return Ok(name),
            '\\' => {
                let code: String = letters.by_ref().take_while(|letter| *letter != '}').collect();
                let code =
                    code.strip_prefix("u{").and_then(|hex| u32::from_str_radix(hex, 16).ok());
                name.push(
                    code.and_then(char::from_u32)
                        .ok_or("write a backslash in a name as \\u{5c}")?,
                );
            }
            letter => name.push(letter),
        }
    }
}

/// The name that a word stands for.
pub fn unquoted(word: &str) -> String {
    word.strip_prefix('"').and_then(|rest| quoted(&mut rest.chars()).ok()).unwrap_or(word.into())
}

/// The words that are still to be read.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [String]);

impl Cursor<'_> {
    /// Moves past a phrase if it comes next.
    pub fn take(&mut self, phrase: &str) -> bool {
        let length = phrase.split(' ').count();
        let found =
            self.0.len() >= length && self.0.iter().zip(phrase.split(' ')).all(|(a, b)| a == b);
        self.0 = &self.0[if found { length } else { 0 }..];
        found
    }

    /// Which of some phrases comes next.
    pub fn choose(&mut self, phrases: &[&str]) -> Result<usize, String> {
        let found = phrases.iter().position(|phrase| self.take(phrase));
        found.ok_or_else(|| self.expected(&format!("`{}`", phrases.join("` or `"))))
    }

    pub fn expect(&mut self, phrase: &str) -> Result<(), String> {
        self.choose(&[phrase]).map(drop)
    }

    pub fn at_number(&self) -> bool {
        self.0.first().is_some_and(|word| word.parse::<f64>().is_ok_and(f64::is_finite))
    }

    fn thousandths(&mut self) -> Result<i32, String> {
        let number = self.0.first().and_then(|word| word.parse::<f64>().ok());
        let number = number.filter(|number| number.abs() <= LARGEST.into());
        let number = number
            .ok_or_else(|| self.expected(&format!("a number from -{LARGEST} to {LARGEST}")))?;
        self.0 = &self.0[1..];
        Ok((number * f64::from(FINE)).round() as i32)
    }

    /// A number in thousandths.
    pub fn decimal(&mut self) -> Result<i32, String> {
        if let [whole, comma, part, ..] = self.0
            && comma == TIGHT_COMMA
        {
            return Err(format!(
                "`{whole},{part}` may be one number or two; write `{whole}.{part}` or `{whole} {part}`"
            ));
        }
        self.thousandths()
    }

    pub fn number(&mut self) -> Result<i32, String> {
        let (before, fine) = (*self, self.thousandths()?);
        self.take(TIGHT_COMMA);
        (fine % FINE == 0).then_some(fine / FINE).ok_or_else(|| before.expected("a whole number"))
    }

    pub fn number_in(&mut self, range: std::ops::RangeInclusive<i32>) -> Result<i32, String> {
        let (before, number) = (*self, self.number()?);
        let wanted =
            || before.expected(&format!("a number from {} to {}", range.start(), range.end()));
        range.contains(&number).then_some(number).ok_or_else(wanted)
    }

    /// A count and its noun, which may lack its `s`.
    pub fn count_of(&mut self, least: i32, nouns: [&str; 2]) -> Result<i32, String> {
        let count = self.number_in(least..=LARGEST)?;
        self.choose(&nouns).map(|_| count)
    }

    pub fn frames(&mut self) -> Result<i32, String> {
        self.count_of(0, ["frames", "frame"])
    }

    /// `40% of the time`, or else certainty.
    pub fn chance(&mut self) -> Result<i32, String> {
        let Some(percent) = self.0.first().and_then(|word| word.strip_suffix('%')) else {
            return Ok(CERTAIN);
        };
        let percent = percent.parse::<f64>().ok().filter(|percent| (0.0..=100.0).contains(percent));
        let percent = percent.ok_or_else(|| self.expected("a chance from 0% to 100%"))?;
        self.0 = &self.0[1..];
        self.expect("of the time").map(|()| (percent * f64::from(CERTAIN / 100)).round() as i32)
    }

    /// Some outcomes parted by `or`, each perhaps with its odds.
    pub fn odds<T>(
        &mut self,
        mut outcome: impl FnMut(&mut Self) -> Result<T, String>,
    ) -> Result<Vec<(i32, T)>, String> {
        let mut odds = Vec::new();
        while odds.is_empty() || self.take("or") {
            let outcome = outcome(self)?;
            odds.push((if self.take("odds") { self.number_in(1..=LARGEST)? } else { 1 }, outcome));
        }
        Ok(odds)
    }

    /// An error that offers the one of some forms which the words are most like.
    pub fn unlike(&self, forms: impl IntoIterator<Item = String>) -> String {
        let words = join(self.0);
        let likeness = |form: &String| {
            let start = join(&self.0[..self.0.len().min(form.split(' ').count())]);
            (strsim::normalized_levenshtein(&start, form) * 1000.0) as usize
                + 3 * form.len().min(30)
        };
        let nearest = forms.into_iter().max_by_key(likeness).unwrap_or_default();
        format!("cannot read `{words}`; did you mean `{nearest}`?")
    }

    pub fn end(&self) -> Result<(), String> {
        if self.0.is_empty() { Ok(()) } else { Err(self.expected("nothing more")) }
    }

    pub fn expected(&self, what: &str) -> String {
        match self.0.is_empty() {
            true => format!("expected {what} at the end"),
            false => format!("expected {what} at `{}`", join(&self.0[..self.0.len().min(8)])),
        }
    }
}

pub fn join(words: &[String]) -> String {
    words.join(" ").replace(" 's", "'s").chars().take(120).collect()
}

/// Reads each line that has words. A problem is given its line.
pub fn each_line(
    text: &str,
    mut read: impl FnMut(usize, Cursor) -> Result<(), String>,
) -> Result<(), RulesError> {
    for (line, words) in (1..).zip(text.lines()) {
        let done = split(words).and_then(|words| match words.is_empty() {
            true => Ok(()),
            false => read(line, Cursor(&words)),
        });
        done.map_err(|problem| RulesError::Line { line, problem })?;
    }
    Ok(())
}

/// Thousandths as a number with no needless digits.
pub fn decimal(thousandths: i32) -> f64 {
    f64::from(thousandths) / f64::from(FINE)
}
