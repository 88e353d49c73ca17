//! Rules as text that a designer can edit and load again.

mod facts;
mod phrases;
pub mod tokens;
mod words;

use std::fmt;
use std::str::FromStr;

use onlooker_files::versioned::first_line;
use onlooker_scene::Role;
use phrases::Phrases;
use tokens::{Cursor, each_line};
pub(crate) use words::Words;

use super::rule::Character;
use super::{MOST_KINDS, MOST_RULES, Rules, RulesError};

const LONGEST_NAME: usize = 200;

impl Rules {
    /// A key to the lines, as TOML comments.
    pub const LEGEND: &str = "\
# Edit, add or delete the lines under `rules`. For each question (whether an object shows, its move
# in x, its move in y, its symbol) the first rule that holds decides. y grows downward.
#   if ball is above me by 3 or more and my y is at least 40 then move up 2
#   if I am touching player then mirror x
#   otherwise keep going in x
# The tables after the rules hold the game's looks, and the evidence that `explain` shows.
";

    /// Reads rules that are a string of a TOML `document`. A mistake is given that document's line.
    pub fn read(text: &toml::Spanned<String>, document: &str) -> Result<Self, RulesError> {
        parse_within(text, document)
    }

    /// A kind's usual width and height.
    pub fn size(&self, entity: usize) -> [i32; 2] {
        self.characters[entity].size.map(i32::from)
    }

    /// A kind's dial in words, if it has one.
    pub fn dial(&self, entity: usize) -> Option<String> {
        self.characters[entity].dial.as_ref().map(facts::dial)
    }
}

/// Parses a string of a TOML `document`. A mistake is given that document's line.
pub fn parse_within<T: FromStr<Err = RulesError>>(
    text: &toml::Spanned<String>,
    document: &str,
) -> Result<T, RulesError> {
    text.get_ref().parse().map_err(|error| match error {
        RulesError::Line { line, problem } => {
            RulesError::Line { line: first_line(document, text) + line - 1, problem }
        }
        other => other,
    })
}

impl fmt::Display for Rules {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, character) in self.characters.iter().enumerate() {
            let role = if character.role == Role::Moving { "object" } else { "display" };
            writeln!(
                out,
                "{}{role} {}",
                if at > 0 { "\n" } else { "" },
                tokens::name(&character.name)
            )?;
            for line in facts::write(character).into_iter().chain(self.sentences(at)) {
                writeln!(out, "  {line}")?;
            }
        }
        Ok(())
    }
}

impl FromStr for Rules {
    type Err = RulesError;

    fn from_str(text: &str) -> Result<Self, RulesError> {
        // Rules may speak of kinds that come later, so the names are read first.
        let mut named = Vec::new();
        each_line(text, |line| {
            if let Some(character) = heading(line)? {
                if named.iter().any(|known: &Character| known.name == character.name) {
                    return Err(format!("{} is here twice; remove or rename one", character.name));
                } else if named.len() == MOST_KINDS {
                    return Err(format!("a model may have at most {MOST_KINDS} kinds"));
                }
                named.push(character);
            }
            Ok(())
        })?;
        let (phrases, mut characters) = (Phrases::new(Words(&named)), Vec::new());
        each_line(text, |line| {
            if let Some(character) = heading(line)? {
                characters.push(character);
                return Ok(());
            }
            let character =
                characters.last_mut().ok_or("start with `object NAME` or `display NAME`")?;
            if !facts::read(character, line)? {
                character.rules.extend(phrases.rules(line)?);
            }
            match character.rules.len() > MOST_RULES {
                true => Err(format!("a kind may have at most {MOST_RULES} rules")),
                false => Ok(()),
            }
        })?;
        if characters.is_empty() {
            let problem = "there are no rules; start with `object NAME`".into();
            return Err(RulesError::Line { line: 1, problem });
        }
        Ok(Self { characters })
    }
}

fn heading(mut line: Cursor) -> Result<Option<Character>, String> {
    let Ok(role) = line.choose(&["object", "display"]) else { return Ok(None) };
    match line.0 {
        [name] if name.len() <= LONGEST_NAME => {
            Ok(Some(Character::new(tokens::unquoted(name), [Role::Moving, Role::Display][role])))
        }
        _ => Err(line.expected("one short name, in double quotes if it has spaces,")),
    }
}
