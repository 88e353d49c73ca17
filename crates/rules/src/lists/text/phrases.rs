//! Reads one rule.

use std::collections::BTreeMap;

use super::tokens::{Cursor, join, split};
use super::words::{AXIS_NAMES, WAYS, Words, idioms, jump};
use crate::lists::rule::{Amount, Aspect, Condition, Rule, Values};
use crate::lists::term::{Control, Feature, MEMORY, Relation, Term};

const LONGEST_PHRASE: usize = 12;
const MOST_CONDITIONS: usize = 32;

#[derive(Clone, Copy)]
enum Meaning {
    Quantity(Term),
    Saying(Term, bool),
}

/// Every phrase that can be said of one model's kinds.
pub(super) struct Phrases<'a> {
    words: Words<'a>,
    meanings: BTreeMap<Vec<String>, Meaning>,
}

impl<'a> Phrases<'a> {
    pub fn new(words: Words<'a>) -> Self {
        let mut terms = Vec::from_iter(Feature::all(MEMORY).into_iter().map(Term::Mine));
        terms.extend(Control::all(MEMORY).into_iter().map(Term::Input));
        for kind in 0..words.0.len() {
            terms.extend(Feature::all(MEMORY).into_iter().map(|theirs| Term::Theirs(kind, theirs)));
            terms.extend(Relation::all(MEMORY).into_iter().map(|it| Term::Between(kind, it)));
            terms.push(Term::Count(kind));
        }
        let meanings = terms.into_iter().flat_map(|term| {
            let saying = |positive| (words.saying(term, positive), Meaning::Saying(term, positive));
            [(words.term(term), Meaning::Quantity(term)), saying(true), saying(false)]
        });
        let meanings =
            meanings.filter_map(|(phrase, meaning)| Some((split(&phrase?).ok()?, meaning)));
        Self { words, meanings: meanings.collect() }
    }

    /// A line gives one rule for each of its outcomes.
    pub fn rules(&self, mut line: Cursor) -> Result<Vec<Rule>, String> {
        let mut conditions = Vec::new();
        if line.choose(&["if", "otherwise", "always"])? == 0 {
            loop {
                conditions.push(self.condition(&mut line)?);
                if conditions.len() > MOST_CONDITIONS {
                    return Err(format!("a rule may have at most {MOST_CONDITIONS} conditions"));
                } else if line.choose(&["and", "then"])? == 1 {
                    break;
                }
            }
        }
        let mut rules = Vec::new();
        loop {
            let (aspect, amount) = self.outcome(&mut line)?;
            rules.push(Rule { conditions: conditions.clone(), aspect, amount });
            if !line.take("and") {
                return line.end().map(|()| rules);
            }
        }
    }

    /// The longest known phrase that comes next.
    fn phrase(&self, line: &mut Cursor) -> Result<Meaning, String> {
        let lengths = (1..=line.0.len().min(LONGEST_PHRASE)).rev();
        let mut found = lengths.filter_map(|n| Some((n, *self.meanings.get(&line.0[..n])?)));
        let Some((length, meaning)) = found.next() else { return Err(self.unknown(line)) };
        line.0 = &line.0[length..];
        Ok(meaning)
    }

    fn unknown(&self, line: &Cursor) -> String {
        let clause =
            line.0.split(|word| word == "and" || word == "then").next().unwrap_or_default();
        let likeness = |phrase: &&Vec<String>| {
            let start = join(&clause[..clause.len().min(phrase.len())]);
            (strsim::normalized_levenshtein(&start, &join(phrase)) * 1000.0) as usize
                + 15 * phrase.len()
        };
        match self.meanings.keys().max_by_key(likeness).filter(|_| !clause.is_empty()) {
            Some(nearest) => {
                format!("cannot read `{}`; did you mean `{}`?", join(clause), join(nearest))
            }
            None => line.expected("a condition or an amount"),
        }
    }

    fn condition(&self, line: &mut Cursor) -> Result<Condition, String> {
        let term = match self.phrase(line)? {
            Meaning::Quantity(term) => term,
            Meaning::Saying(
                term @ Term::Between(_, Relation::Gap(..) | Relation::ComingGap(_)),
                positive,
            ) if line.take("by") => {
                let by = line.number()?;
                line.expect("or more")?;
                return Ok(self.words.said(term, positive, by));
            }
            Meaning::Saying(term, positive) => return Ok(self.words.said(term, positive, 1)),
        };
        let negated = line.take("is not") || line.take("!=");
        let _ = negated || line.take("is") || line.take("=") || line.take("==");
        if line.take("one of") {
            let mut bits = 0;
            while bits == 0 || line.at_number() {
                bits |= 1 << line.number_in(0..=Values::LARGEST_MEMBER)?;
            }
            return Ok(Condition { term, values: Values::Set(bits), negated });
        }
        let bounds = ["at most", "<=", "at least", ">=", "under", "<", "over", ">", "from"];
        let bound = match line.at_number() {
            true => None,
            false => Some(line.choose(&bounds).map_err(|_| {
                line.expected(
                    "`is N`, `is not N`, `is at least N`, `is at most N` or `is from A to B`",
                )
            })?),
        };
        let number = line.number()?;
        let (low, high) = match bound.map(|at| at / 2) {
            None => (number, number),
            Some(0) => (i16::MIN, number),
            Some(1) => (number, i16::MAX),
            Some(2) => (i16::MIN, number - 1),
            Some(3) => (number + 1, i16::MAX),
            Some(_) => {
                line.expect("to")?;
                let other = line.number()?;
                (number.min(other), number.max(other))
            }
        };
        Ok(Condition { term, values: Values::Range(low, high), negated })
    }

    fn outcome(&self, line: &mut Cursor) -> Result<(Aspect, Amount), String> {
        if line.take("appear at") {
            return Ok((Aspect::Entry(line.choose(&AXIS_NAMES)?), self.amount(line)?));
        } else if let Some((_, aspect, amount)) = idioms().find(|idiom| line.take(&idiom.0)) {
            return Ok((aspect, amount));
        } else if line.take("jump to") {
            let axis = line.choose(&AXIS_NAMES)?;
            return Ok((Aspect::Move(axis), jump(axis, line.number()?)));
        } else if line.take("show") {
            line.take("symbol");
            return Ok((Aspect::Symbol, self.amount(line)?));
        } else if line.take("move in") {
            let axis = line.choose(&AXIS_NAMES)?;
            line.expect("by")?;
            return Ok((Aspect::Move(axis), self.amount(line)?));
        } else if line.take("move") {
            let way = line.choose(WAYS.as_flattened())?;
            line.take("by");
            let by = line.number()? * if way % 2 == 0 { -1 } else { 1 };
            return Ok((Aspect::Move(way / 2), Amount::constant(by)));
        }
        Err(line.expected(
            "an outcome, such as `move up 2`, `keep going in x`, `mirror y` or `vanish`,",
        ))
    }

    fn amount(&self, line: &mut Cursor) -> Result<Amount, String> {
        let over = if line.take("half of") {
            2
        } else if line.take("a quarter of") {
            4
        } else {
            1
        };
        let mut times = if line.take("minus") { -1 } else { 1 };
        if line.at_number() {
            times *= line.number()?;
            if !line.take("times") {
                return Ok(Amount { over, ..Amount::constant(times) });
            }
        }
        let before = *line;
        let Meaning::Quantity(term) = self.phrase(line)? else {
            return Err(before.expected("a quantity, such as `my last x move`,"));
        };
        let sign = line.choose(&["plus", "+", "minus", "-"]).map(|at| if at < 2 { 1 } else { -1 });
        let plus = if let Ok(sign) = sign { sign * line.number()? } else { 0 };
        Ok(Amount { term: Some(term), times, plus, over })
    }
}
