//! Reads the text of a game's rules, and translates that of older versions.

use std::str::FromStr;

use onlooker_scene::Role;

use super::phrases::{Phrases, Read};
use super::shorthand::{self, Shorthand};
use super::terms::WAYS;
use super::tokens::{Cursor, each_line, unquoted};
use super::{MOST_KINDS, MOST_RULES, facts};
use crate::RulesError;
use crate::language::{
    AXES, Amount, Aspect, Character, Feature, GAME, Group, Rule, Rules, Side, Term, Values, Whom,
};

const LONGEST_NAME: usize = 200;
/// An object keeps one bit for each.
const MOST_TRIGGERS: usize = 64;
/// Before version 3, times stopped counting here.
const OLD_LONGEST_TIME: i32 = 600;

/// Some lines of a file.
#[derive(Debug, Clone, Copy)]
pub struct Text<'a> {
    pub lines: &'a str,
    /// The number of the first of them in that file.
    pub first: usize,
}

impl Text<'_> {
    fn each_line(self, mut read: impl FnMut(usize, Cursor) -> Read<()>) -> Result<(), RulesError> {
        each_line(self.lines, |line, words| read(self.first + line - 1, words)).map_err(|error| {
            match error {
                RulesError::Line { line, problem } => {
                    RulesError::Line { line: self.first + line - 1, problem }
                }
                other => other,
            }
        })
    }

    /// The kinds that it has headings of. Rules may speak of those that come later.
    fn headings(self, known: Option<&[&str]>) -> Result<Vec<Character>, RulesError> {
        let mut all: Vec<Character> = Vec::new();
        self.each_line(|_, line| {
            let Some(new) = heading(line)? else { return Ok(()) };
            if all.iter().any(|old| old.name == new.name) {
                return Err(format!("{} is here twice; remove or rename one", new.name));
            } else if all.len() == MOST_KINDS {
                return Err(format!("a model may have at most {MOST_KINDS} kinds"));
            } else if let Some(known) = known.filter(|known| !known.contains(&&new.kind[..])) {
                return Err(format!(
                    "the tracker has no kind {:?}; choose from {}",
                    new.kind,
                    known.join(", ")
                ));
            }
            all.push(new);
            Ok(())
        })?;
        Ok(all)
    }
}

impl FromStr for Rules {
    type Err = RulesError;

    fn from_str(lines: &str) -> Result<Self, RulesError> {
        Self::read(Text { lines, first: 1 }, None)
    }
}

impl Rules {
    /// `kinds` are the tracker's, if they are known.
    pub fn read(text: Text, kinds: Option<&[&str]>) -> Result<Self, RulesError> {
        let mut reader = Reader::new(text.headings(kinds)?, text)?;
        reader.read(text, false)?;
        reader.finish()
    }

    /// Translates the decision lists of version 1, or those of version 2 with its mechanics. There
    /// the lists that did not run the game are switched off.
    pub fn translate(
        lists: Text,
        mechanics: Option<Text>,
        kinds: Option<&[&str]>,
    ) -> Result<Self, RulesError> {
        let mut named = mechanics.map(|text| text.headings(kinds)).transpose()?.unwrap_or_default();
        let (mut characters, mut unnamed) = (Vec::new(), Vec::new());
        for mut listed in lists.headings(None)? {
            let own = Vec::from_iter(named.extract_if(.., |known| known.kind == listed.kind));
            if own.is_empty() {
                unnamed.push(characters.len() + 1);
                while named.iter().chain(&characters).any(|known| known.name == listed.name) {
                    listed.name.push('2');
                }
            }
            let role = listed.role;
            characters.extend(own.is_empty().then_some(listed));
            characters.extend(own.into_iter().map(|known| Character { role, ..known }));
        }
        characters.extend(named);
        let (mut reader, mut old) =
            (Reader::new(characters.clone(), lists)?, Reader::new(characters, lists)?);
        mechanics.iter().try_for_each(|text| reader.read(*text, false))?;
        old.read(lists, true)?;
        let (exact, listed) = (|at: &usize| reader.sentences[*at].1.is_exact, old.rules.characters);
        let mut runs =
            Vec::from_iter((1..listed.len()).filter(|at| mechanics.is_none() || exact(at)));
        let read =
            Vec::from_iter(runs.iter().flat_map(|at| &listed[*at].rules).flat_map(Rule::terms));
        runs.extend(
            unnamed
                .iter()
                .filter(|at| read.iter().any(|term| term.whom() == Some(Whom::Kind(**at)))),
        );
        for (at, mut listed) in listed.into_iter().enumerate().skip(1) {
            let known = &mut reader.rules.characters[at];
            retire(&mut listed.rules, !runs.contains(&at));
            // One that came back went on as it had gone.
            let goes_on = |axis| {
                Rule::new([], Aspect::Launch(axis), Amount::of(Term::Mine(Feature::Velocity(axis))))
            };
            let comes_back = [Aspect::Appear, Aspect::Entry(0), Aspect::Entry(1)]
                .into_iter()
                .any(|aspect| listed.decides(aspect));
            listed.rules.extend(AXES.into_iter().filter(|_| comes_back).map(goes_on));
            match runs.contains(&at) {
                true => *known = listed,
                false => known.rules = listed.rules,
            }
        }
        reader.finish()
    }
}

impl Rules {
    /// The rules that one line of an older version has become, each with its character's name.
    pub fn reworded(&self, kind: &str, line: &str) -> Vec<[String; 2]> {
        let mut blank = self.clone();
        blank.characters.iter_mut().for_each(|known| known.rules.clear());
        let of_character = |(at, known): (usize, &Character)| {
            let sentences = self.characters.iter().map(|_| Default::default()).collect();
            let mut reader = Reader { rules: blank.clone(), sentences, overrides: Vec::new() };
            let is_listed = !line.starts_with("when");
            Text { lines: line, first: 1 }
                .each_line(|_, line| reader.statement(at, line, is_listed))
                .ok()?;
            let mut read = reader.finish().ok()?.characters.swap_remove(at).rules;
            retire(if is_listed { &mut read } else { &mut [] }, false);
            let is_read = |own: &&Rule| {
                read.iter().any(|rule| Rule { is_off: own.is_off, ..rule.clone() } == **own)
            };
            Some(Vec::from_iter(
                known
                    .rules
                    .iter()
                    .filter(is_read)
                    .map(|rule| [known.name.clone(), self.rule_in_words(rule)]),
            ))
        };
        self.characters
            .iter()
            .enumerate()
            .filter(|(_, known)| known.kind == kind)
            .filter_map(of_character)
            .flatten()
            .collect()
    }
}

/// Gives old rules today's times, and switches them off if asked or if they were never reached.
fn retire(rules: &mut [Rule], is_off: bool) {
    for at in 0..rules.len() {
        rules[at].is_off = is_off || shadow(&rules[..at], &rules[at]).is_some();
        for condition in
            rules[at].conditions.iter_mut().filter(|condition| condition.term.is_time())
        {
            if let Values::Range(low, high @ OLD_LONGEST_TIME..) = &mut condition.values {
                (*low, *high) = ((*low).max(0), i32::MAX);
            }
        }
    }
}

/// The place of a rule among those `above` that keeps one from ever being reached.
fn shadow(above: &[Rule], rule: &Rule) -> Option<usize> {
    above.iter().position(|above| above.is_final() && above.aspect.index() == rule.aspect.index())
}

struct Reader {
    rules: Rules,
    /// For each character: the line of its heading, and its plain sentences.
    sentences: Vec<(usize, Shorthand)>,
    /// The characters and questions that an `always` line has settled.
    overrides: Vec<(usize, usize)>,
}

impl Reader {
    fn new(kinds: Vec<Character>, text: Text) -> Result<Self, RulesError> {
        if kinds.is_empty() {
            let problem = "there are no rules; start with `object NAME`".into();
            return Err(RulesError::Line { line: text.first, problem });
        }
        let characters = [vec![Character::game()], kinds].concat();
        let sentences = characters.iter().map(|_| (text.first, Shorthand::default())).collect();
        Ok(Self {
            rules: Rules { course: Default::default(), characters, groups: Vec::new() },
            sentences,
            overrides: Vec::new(),
        })
    }

    /// In the lists of old versions, names are the tracker's.
    fn read(&mut self, text: Text, is_old: bool) -> Result<(), RulesError> {
        text.each_line(|_, mut line| if line.take("group") { self.group(line) } else { Ok(()) })?;
        let mut current = GAME;
        text.each_line(|number, mut line| {
            if let Some(new) = heading(line)? {
                let is_it = |known: &Character| {
                    if is_old { known.kind == new.kind } else { known.name == new.name }
                };
                current =
                    self.rules.characters.iter().skip(1).position(is_it).map_or(GAME, |at| at + 1);
                self.sentences[current].0 = number;
            } else if line.take("the game") {
                current = GAME;
                line.end()?;
            } else if !line.take("group") {
                self.statement(current, line, is_old)?;
            }
            Ok(())
        })
    }

    fn group(&mut self, mut line: Cursor) -> Read<()> {
        let name = word(&mut line)?;
        if self.rules.names().any(|(_, known)| known == name)
            || self.rules.groups.len() == MOST_KINDS
        {
            return Err(format!(
                "{name} is here twice, or is past the {MOST_KINDS}th group; remove it"
            ));
        }
        line.expect("is")?;
        let members = line.odds(|line| self.rules.read_kind(line))?;
        self.rules
            .groups
            .push(Group { name, members: members.into_iter().map(|(_, kind)| kind).collect() });
        line.end()
    }

    fn statement(&mut self, current: usize, mut line: Cursor, is_old: bool) -> Read<()> {
        let mut known = std::mem::replace(&mut self.rules.characters[current], Character::game());
        let stand_in = &mut self.rules.characters[current];
        (stand_in.name, stand_in.kind) = (known.name.clone(), known.kind.clone());
        let is_fact = match current {
            GAME => facts::read_course(&mut self.rules.course, &mut line),
            _ => facts::read_kind(&self.rules, &mut known, &mut line),
        };
        self.rules.characters[current] = known;
        if is_fact?
            || current != GAME && self.sentences[current].1.read(&mut self.rules, &mut line)?
        {
            return line.end();
        }
        if line.clone().choose(&["if", "when", "otherwise", "always", "off"]).is_err() {
            let of_game = [
                "it gives 3 lives",
                "it ends at 21 points",
                "it ends after 8000 frames",
                "object NAME",
            ];
            let of_kind = [&shorthand::FORMS[..], &facts::FORMS].concat();
            return Err(line.unlike(
                if current == GAME { &of_game[..] } else { &of_kind }
                    .iter()
                    .map(|form| form.to_string()),
            ));
        }
        let is_override = line.clone().take("always");
        for mut rule in (Phrases { rules: &self.rules, prefers_kinds: is_old }).rules(line)? {
            let own = &self.rules.characters[current].rules;
            rule.is_off |= self.overrides.contains(&(current, rule.aspect.index()));
            self.overrides
                .extend((is_override && rule.is_final()).then_some((current, rule.aspect.index())));
            if let Some(above) = shadow(own, &rule).filter(|_| !is_old && !rule.is_off) {
                return Err(format!(
                    "it is never reached; move it above `{}`",
                    self.rules.rule_in_words(&own[above])
                ));
            } else if current == GAME && !matches!(rule.aspect, Aspect::Points | Aspect::Life) {
                return Err("the game itself can only score or lose a life; move the rule under an `object`".into());
            } else if own.len() == MOST_RULES {
                return Err(format!("a kind may have at most {MOST_RULES} rules"));
            }
            self.rules.characters[current].rules.push(rule);
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Rules, RulesError> {
        for (character, (line, sentences)) in self.sentences.iter().enumerate() {
            let fault = |problem| RulesError::Line { line: *line, problem };
            sentences.expand(&mut self.rules, character).map_err(fault)?;
            let rules = &self.rules.characters[character].rules;
            let triggers =
                std::collections::BTreeSet::from_iter(rules.iter().map(|rule| &rule.trigger));
            if triggers.len() > MOST_TRIGGERS || rules.len() > MOST_RULES {
                return Err(fault(format!(
                    "a kind may have at most {MOST_RULES} rules, with {} sorts of `when`",
                    MOST_TRIGGERS - 1
                )));
            }
        }
        Ok(self.rules)
    }
}

fn word(line: &mut Cursor) -> Read<String> {
    let first = line.0.split_first().filter(|(word, _)| word.len() <= LONGEST_NAME);
    let (word, rest) = first.ok_or_else(|| line.expected("one short name"))?;
    line.0 = rest;
    Ok(unquoted(word))
}

fn heading(mut line: Cursor) -> Read<Option<Character>> {
    let Ok(role) = line.choose(&["display", "object", "kind"]) else { return Ok(None) };
    let mut known =
        Character::new(&word(&mut line)?, if role == 0 { Role::Display } else { Role::Moving });
    if line.take("is") {
        known.kind = word(&mut line)?;
    }
    known.heading = line.take("going").then(|| line.choose(&WAYS).map(Side::at)).transpose()?;
    line.end().map_err(|error| error + "; put a name with spaces in double quotes")?;
    Ok(Some(known))
}
