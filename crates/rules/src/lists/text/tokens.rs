//! A line as words, whatever its case, spacing, punctuation and style of quotes.

use crate::lists::RulesError;
use crate::lists::rule::LARGEST;

const LONGEST_LINE: usize = 10_000;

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
        match letter {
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

    /// A number in thousandths.
    pub fn decimal(&mut self) -> Result<i32, String> {
        let number = self.0.first().and_then(|word| word.parse::<f64>().ok());
        let number = number.filter(|number| number.abs() <= LARGEST.into());
        let number = number
            .ok_or_else(|| self.expected(&format!("a number from -{LARGEST} to {LARGEST}")))?;
        self.0 = &self.0[1..];
        Ok((number * 1000.0).round() as i32)
    }

    pub fn number(&mut self) -> Result<i16, String> {
        let before = *self;
        match self.decimal()? {
            fine if fine % 1000 == 0 => Ok((fine / 1000) as i16),
            _ => Err(before.expected("a whole number")),
        }
    }

    pub fn number_in(&mut self, range: std::ops::RangeInclusive<i16>) -> Result<i16, String> {
        let (before, number) = (*self, self.number()?);
        let wanted =
            || before.expected(&format!("a number from {} to {}", range.start(), range.end()));
        range.contains(&number).then_some(number).ok_or_else(wanted)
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
    mut read: impl FnMut(Cursor) -> Result<(), String>,
) -> Result<(), RulesError> {
    for (line, words) in (1..).zip(text.lines()) {
        let done = split(words).and_then(|words| match words.is_empty() {
            true => Ok(()),
            false => read(Cursor(&words)),
        });
        done.map_err(|problem| RulesError::Line { line, problem })?;
    }
    Ok(())
}
