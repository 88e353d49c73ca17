//! Reads one rule.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::terms::{AXIS_NAMES, WAYS, quantity, said, saying};
use super::tokens::{Cursor, join, name, split, unquoted};
use super::words::{idioms, toward};
use crate::language::{Amount, Aspect, Common, Condition, FINE, Feature, LARGEST, MEMORY};
use crate::language::{Relation, Rule, Rules, Term, Values, Whom};

pub(super) type Read<T> = Result<T, String>;

const LONGEST_PHRASE: usize = 12;
const MOST_CONDITIONS: usize = 32;
/// Stands in a phrase for whom it speaks of.
const SOMEONE: &str = "@";

/// A phrase's term. A saying also has the sign that it gives that.
type Meaning = (Term, Option<bool>);

static PHRASES: LazyLock<BTreeMap<Vec<String>, Meaning>> = LazyLock::new(|| {
    let (features, whom) = (Feature::all(MEMORY).into_iter(), Whom::Piece);
    let terms = features.flat_map(|feature| [Term::Mine(feature), Term::Theirs(whom, feature)]);
    let terms = terms
        .chain(Relation::all(MEMORY).into_iter().map(|relation| Term::Between(whom, relation)))
        .chain(Common::all(MEMORY).into_iter().map(Term::Common))
        .chain([Term::Count(whom)]);
    let phrases = terms.flat_map(|term| {
        let saying = |sign| (saying(term, SOMEONE, sign), (term, Some(sign)));
        [(quantity(term, SOMEONE), (term, None)), saying(true), saying(false)]
    });
    phrases.filter_map(|(phrase, meaning)| Some((split(&phrase?).ok()?, meaning))).collect()
});

impl Rules {
    /// Whom one word names: by its own name, or else by the tracker's.
    fn named(&self, word: &str, prefers_kinds: bool) -> Option<Whom> {
        let word = unquoted(word);
        let own = self.names().find(|(_, name)| *name == word).map(|(whom, _)| whom);
        let kind = self.characters.iter().skip(1).position(|known| known.kind == word);
        let kind = kind.map(|at| Whom::Kind(at + 1));
        if prefers_kinds { kind.or(own) } else { own.or(kind) }
    }

    /// A name, which may be several words with no quotes, and may follow an article.
    pub(super) fn read_name(&self, line: &mut Cursor) -> Read<Whom> {
        for skipped in
            0..=usize::from(line.0.first().is_some_and(|word| word == "the" || word == "a"))
        {
            let rest = &line.0[skipped..];
            let spelled = self.names().filter_map(|(whom, name)| Some((split(name).ok()?, whom)));
            let spelled = spelled.filter(|(words, _)| !words.is_empty() && rest.starts_with(words));
            let longest =
                spelled.map(|(words, whom)| (words.len(), whom)).max_by_key(|found| found.0);
            let quoted =
                rest.first().and_then(|word| self.named(word, false)).map(|whom| (1, whom));
            if let Some((length, whom)) = longest.filter(|found| found.0 > 1).or(quoted).or(longest)
            {
                line.0 = &rest[length..];
                return Ok(whom);
            }
        }
        let known = Vec::from_iter(self.names().map(|(_, name)| format!("{name:?}")));
        Err(format!("{}; choose from {}", line.expected("a kind's name"), known.join(", ")))
    }

    pub(super) fn read_kind(&self, line: &mut Cursor) -> Read<usize> {
        match (*line, self.read_name(line)?) {
            (_, Whom::Kind(kind)) => Ok(kind),
            (before, _) => Err(before.expected("the name of one kind")),
        }
    }
}

/// Reads the rules of one game.
#[derive(Clone, Copy)]
pub(super) struct Phrases<'a> {
    pub rules: &'a Rules,
    /// Whether a name is the tracker's before it is a character's, as in version 2's lists.
    pub prefers_kinds: bool,
}

impl Phrases<'_> {
    /// A line gives one rule for each question that it answers.
    pub fn rules(&self, mut line: Cursor) -> Read<Vec<Rule>> {
        let (line, mut clauses) = (&mut line, [Vec::new(), Vec::new()]);
        let is_off = line.take("off");
        for (clause, word) in clauses.iter_mut().zip(["when", "if"]) {
            while line.take(if clause.is_empty() { word } else { "and" }) {
                clause.push(self.condition(line)?);
                if clause.len() > MOST_CONDITIONS {
                    return Err(format!("a rule may have at most {MOST_CONDITIONS} conditions"));
                }
            }
        }
        let is_bare = clauses.iter().all(Vec::is_empty);
        line.choose(if is_bare {
            &["if", "when", "otherwise", "always"]
        } else {
            &["and", "then"]
        })?;
        let ([trigger, conditions], chance, mut rules) = (clauses, line.chance()?, Vec::new());
        while rules.is_empty() || line.take("and") {
            let outcomes = line.odds(|line| self.outcome(line))?;
            let aspect = outcomes[0].1.0;
            if outcomes.iter().any(|(_, (other, _))| *other != aspect) {
                return Err(
                    "the outcomes beside an `or` must answer one question; give each a line".into(),
                );
            } else if aspect.is_of_birth() && !trigger.is_empty() {
                return Err("a rule of appearing has no object to watch; start it with `if`".into());
            }
            let odds = outcomes.into_iter().map(|(weight, (_, amount))| (weight, amount)).collect();
            let (trigger, conditions) = (trigger.clone(), conditions.clone());
            rules.push(Rule { trigger, conditions, chance, aspect, odds, is_off });
        }
        line.end().map(|()| rules)
    }

    /// The longest known phrase that comes next.
    fn phrase(&self, line: &mut Cursor) -> Read<Meaning> {
        let words = &line.0[..line.0.len().min(LONGEST_PHRASE)];
        let named = |at: usize| Some((at, self.rules.named(&words[at], self.prefers_kinds)?));
        let readings = (0..words.len()).filter_map(named).map(Some).chain([None]);
        let longest = |reading: Option<(usize, Whom)>| {
            let mut words = words.to_vec();
            reading.into_iter().for_each(|(at, _)| words[at] = SOMEONE.into());
            let (length, &(term, sign)) = (1..=words.len())
                .rev()
                .find_map(|length| Some((length, PHRASES.get(&words[..length])?)))?;
            let whom = reading.map(|(_, whom)| whom);
            let term = match term {
                Term::Theirs(_, feature) => Term::Theirs(whom?, feature),
                Term::Between(_, relation) => Term::Between(whom?, relation),
                Term::Count(_) => Term::Count(whom?),
                term => term,
            };
            Some((length, term, sign))
        };
        let found = readings.filter_map(longest).max_by_key(|found| found.0);
        let (length, term, sign) = found.ok_or_else(|| self.unknown(line))?;
        line.0 = &line.0[length..];
        Ok((term, sign))
    }

    fn unknown(&self, line: &Cursor) -> String {
        let clause =
            line.0.split(|word| word == "and" || word == "then").next().unwrap_or_default();
        if clause.is_empty() {
            return line.expected("a condition or an amount");
        }
        let likeness = |(_, known): &(Whom, &str)| {
            let each = clause.iter().map(|word| strsim::normalized_levenshtein(word, &name(known)));
            (each.fold(0.0, f64::max) * 1000.0) as usize
        };
        let nearest = self.rules.names().max_by_key(likeness).map_or("", |(_, name)| name);
        Cursor(clause)
            .unlike(PHRASES.keys().map(|words| join(words).replace(SOMEONE, &name(nearest))))
    }

    pub fn condition(&self, line: &mut Cursor) -> Read<Condition> {
        match self.phrase(line)? {
            (term, None) => comparison(term, line),
            (term @ Term::Between(_, Relation::Gap(..) | Relation::ComingGap(_)), Some(sign))
                if line.take("by") =>
            {
                let by = line.number()?;
                line.expect("or more").map(|()| said(term, sign, by))
            }
            (term, Some(sign)) => Ok(said(term, sign, 1)),
        }
    }

    fn outcome(&self, line: &mut Cursor) -> Read<(Aspect, Amount)> {
        let axis = |line: &mut Cursor, then: &[&str]| {
            let axis = line.choose(&AXIS_NAMES)?;
            then.iter().try_for_each(|word| line.expect(word)).map(|()| axis)
        };
        let mut after = *line;
        Ok(if line.take("appear at") {
            (Aspect::Entry(axis(line, &[])?), self.amount(line)?)
        } else if after.take("appear") && after.at_number() {
            *line = after;
            (Aspect::Appear, Amount::whole(line.count_of(0, ["at once"; 2])?))
        } else if let Some((_, aspect, amount)) = idioms().find(|idiom| line.take(&idiom.0)) {
            (aspect, amount)
        } else if line.take("set out in") {
            (Aspect::Launch(axis(line, &["at"])?), self.amount(line)?)
        } else if line.take("jump to") {
            let axis = axis(line, &[])?;
            (Aspect::Move(axis), toward(Feature::Position(axis), line.decimal()?))
        } else if line.take("shift to") {
            let axis = axis(line, &[])?;
            (Aspect::Jump(axis), toward(Feature::Destination(axis), line.decimal()?))
        } else if line.take("shift in") {
            (Aspect::Jump(axis(line, &["by"])?), self.amount(line)?)
        } else if line.take("show") {
            line.take("symbol");
            (Aspect::Symbol, self.amount(line)?)
        } else if line.take("enter mode") {
            (Aspect::Mode, self.amount(line)?)
        } else if let Ok(whose) = line.choose(&["score", "give the opponent"]) {
            (Aspect::Points, Amount::whole(line.number()? * [1, -1][whose]))
        } else if let Ok(does) = line.choose(&["leave", "remove"]) {
            (Aspect::Remove(self.rules.read_name(line)?), Amount::whole(does as i32))
        } else if let Ok(does) = line.choose(&["make no", "make"]) {
            (Aspect::Make(self.rules.read_kind(line)?), Amount::whole(does as i32))
        } else if line.take("move in") {
            (Aspect::Move(axis(line, &["by"])?), self.amount(line)?)
        } else if line.take("move") {
            let way = line.choose(&WAYS)?;
            line.take("by");
            (Aspect::Move(way / 2), Amount::fine(line.decimal()? * [-1, 1][way % 2]))
        } else {
            return Err(line
                .expected("an outcome, such as `move up 2`, `mirror y`, `vanish` or `score 5`,"));
        })
    }

    fn amount(&self, line: &mut Cursor) -> Read<Amount> {
        if line.take("anywhere from") {
            let least = line.number_in(-LARGEST / 4..=LARGEST / 4)?;
            line.expect("to")?;
            return Ok(Amount::anywhere(least, line.number_in(least..=LARGEST / 4)?));
        }
        let over = line.choose(&["half of", "a quarter of"]).map_or(1, |part| [2, 4][part]);
        let mut times = if line.take("minus") { -FINE } else { FINE };
        if line.at_number() {
            times = times.signum() * line.decimal()?;
            if !line.take("times") {
                return Ok(Amount { over, ..Amount::fine(times) });
            }
        }
        let before = *line;
        let (term, None) = self.phrase(line)? else {
            return Err(before.expected("a quantity, such as `my last x move`,"));
        };
        let sign = line.choose(&["plus", "+", "minus", "-"]).map(|at| if at < 2 { 1 } else { -1 });
        let plus = if let Ok(sign) = sign { sign * line.decimal()? } else { 0 };
        let limit =
            if line.take("but at most") { line.decimal()?.abs() } else { Amount::UNLIMITED };
        Ok(Amount { term: Some(term), times, plus, over, limit })
    }
}

/// What follows a quantity in a condition.
fn comparison(term: Term, line: &mut Cursor) -> Read<Condition> {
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
            line.expected("`is N`, `is not N`, `is at least N`, `is at most N` or `is from A to B`")
        })?),
    };
    let value = |line: &mut Cursor| if term.is_fine() { line.decimal() } else { line.number() };
    let number = value(line)?;
    let (low, high) = match bound.map(|at| at / 2) {
        None => (number, number),
        Some(0) => (i32::MIN, number),
        Some(1) => (number, i32::MAX),
        Some(2) => (i32::MIN, number - 1),
        Some(3) => (number + 1, i32::MAX),
        Some(_) => {
            let other = line.expect("to").and_then(|()| value(line))?;
            (number.min(other), number.max(other))
        }
    };
    Ok(Condition { term, values: Values::Range(low, high), negated })
}
