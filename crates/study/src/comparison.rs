//! Two participants, groups or conditions, measure by measure.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use onlooker_report::{Contrast, Estimate, holm};
use serde::Serialize;

use crate::labels::{find_all, shown};
use crate::measures::{Measure, Sample, Unit};
use crate::presses::Device;
use crate::session::Session;

/// The chance of any false alarm in a whole comparison.
const ALPHA: f64 = 0.05;

/// What the sides are named by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Factor {
    Participant,
    Condition,
}

/// One measure of two sides.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Difference {
    pub game: String,
    pub measure: Measure,
    pub unit: Unit,
    /// Whether each participant is on both sides.
    pub paired: bool,
    pub counts: [usize; 2],
    pub means: [f64; 2],
    /// The first side's mean less the second's. All the intervals hold together at 95%.
    pub difference: Estimate,
    /// Absent where a side has one value, or nothing varies.
    pub hedges_g: Option<Estimate>,
    /// Two-sided, with Holm's correction for the other differences.
    pub p: Option<f64>,
    pub p_uncorrected: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Comparison {
    pub by: Factor,
    pub sides: [Vec<String>; 2],
    pub differences: Vec<Difference>,
    /// Who and what is left out, and why.
    pub notes: Vec<String>,
}

/// One side's sessions of one game, by participant.
type People<'a> = BTreeMap<&'a str, Vec<&'a Session>>;

/// What a user asks to have compared.
pub struct Question<'a> {
    by: Factor,
    sides: [&'a str; 2],
    measures: Vec<Measure>,
}

impl<'a> Question<'a> {
    /// Two groups of `participants`, or two `conditions`, or neither. No `measures` means all.
    pub fn new(
        participants: &'a [String],
        conditions: &'a [String],
        measures: &[Measure],
    ) -> Result<Option<Self>> {
        let (by, sides) = match (participants, conditions) {
            ([first, second], []) => (Factor::Participant, [&first[..], second]),
            ([], [first, second]) => (Factor::Condition, [&first[..], second]),
            ([], []) if measures.is_empty() => return Ok(None),
            _ => anyhow::bail!("name two sides, with either `compare=A B` or `conditions=A B`"),
        };
        let is_wanted = |measure: &Measure| measures.is_empty() || measures.contains(measure);
        Ok(Some(Self { by, sides, measures: Measure::ALL.into_iter().filter(is_wanted).collect() }))
    }

    pub fn answer(&self, sessions: &[Session]) -> Result<Comparison> {
        Comparison::of(sessions, self.by, self.sides, &self.measures)
    }
}

impl Comparison {
    /// Each side is a label, or several with commas between them.
    pub fn of(
        sessions: &[Session],
        by: Factor,
        sides: [&str; 2],
        measures: &[Measure],
    ) -> Result<Self> {
        let label = |session: &Session| match by {
            Factor::Participant => session.participant.clone(),
            Factor::Condition => session.condition.clone(),
        };
        let labels = BTreeSet::from_iter(sessions.iter().map(label));
        ensure!(
            labels.iter().any(|label| !label.is_empty()),
            "no session names its {0}; record or import them with `{0}=NAME`",
            format!("{by:?}").to_lowercase()
        );
        let known = labels.iter().map(String::as_str).collect();
        let (sides, mut seen) =
            ([find_all(sides[0], &known)?, find_all(sides[1], &known)?], BTreeSet::new());
        for name in sides.iter().flatten() {
            ensure!(seen.insert(name), "{name:?} is named twice; put it on one side");
        }
        let (mut tests, mut notes) = (Vec::new(), Vec::new());
        for game in BTreeSet::from_iter(sessions.iter().map(|session| &session.game)) {
            let people = sides.each_ref().map(|side| {
                let mut people = People::new();
                for own in
                    sessions.iter().filter(|own| own.game == *game && side.contains(&label(own)))
                {
                    people.entry(&own.participant).or_default().push(own);
                }
                people
            });
            if people.iter().any(People::is_empty) {
                let names =
                    Vec::from_iter(people.iter().flat_map(People::keys).map(|name| shown(name)));
                notes.extend((!names.is_empty()).then(|| {
                    format!(
                        "The sessions of {} by {} are left out: the other side has none.",
                        shown(game),
                        names.join(", ")
                    )
                }));
                continue;
            }
            let mut all = people.iter().flat_map(People::values).flatten();
            let has_mouse = all.any(|session| session.device == Some(Device::Mouse));
            if has_mouse && measures.iter().any(|measure| measure.needs_keys()) {
                notes.push(format!(
                    "Presses and reactions in {} are not compared: some sessions used the mouse.",
                    shown(game)
                ));
            }
            for &measure in measures.iter().filter(|measure| !(has_mouse && measure.needs_keys())) {
                tests.extend(Test::of(game, measure, &people, &mut notes));
            }
        }
        ensure!(
            !tests.is_empty(),
            "the two sides have no measure of one game in common; choose others, or name the game \
             of imported play with `game=NAME`. {}",
            notes.join(" ")
        );
        let p_values = Vec::from_iter(tests.iter().filter_map(|test| test.contrast.p()));
        let (alpha, mut corrected) =
            (ALPHA / p_values.len().max(1) as f64, holm(&p_values).into_iter());
        let difference = |Test { game, measure, unit, paired, contrast }| Difference {
            game,
            measure,
            unit,
            paired,
            counts: contrast.counts,
            means: contrast.means,
            difference: contrast.difference(alpha),
            hedges_g: contrast.hedges_g(alpha),
            p: contrast.p().and_then(|_| corrected.next()),
            p_uncorrected: contrast.p(),
        };
        Ok(Self { by, sides, differences: tests.into_iter().map(difference).collect(), notes })
    }
}

struct Test {
    game: String,
    measure: Measure,
    unit: Unit,
    paired: bool,
    contrast: Contrast,
}

impl Test {
    /// Where anyone is on both sides, only they count, so that people are not taken for conditions.
    fn of(
        game: &str,
        measure: Measure,
        people: &[People; 2],
        notes: &mut Vec<String>,
    ) -> Option<Self> {
        let has = |side: &People, name: &str| {
            side.get(name)
                .is_some_and(|own| own.iter().any(|session| !measure.of(session).is_empty()))
        };
        let names = BTreeSet::from_iter(people.iter().flat_map(People::keys).copied());
        let is_on_both = |name: &str| people.iter().all(|side| has(side, name));
        let is_within = names.iter().any(|name| is_on_both(name));
        let (counted, missing): (Vec<&str>, Vec<&str>) =
            names.iter().partition(|name| match is_within {
                true => is_on_both(name),
                false => people.iter().any(|side| has(side, name)),
            });
        if !missing.is_empty() && (!counted.is_empty() || measure == Measure::Score) {
            let lacking =
                if measure.needs_keys() { "no such measure" } else { "no finished game with it" };
            notes.push(format!(
                "Left out of {} in {}, for {lacking}{}: {}.",
                <&str>::from(measure),
                shown(game),
                if is_within { " on one side" } else { "" },
                Vec::from_iter(missing.into_iter().map(shown)).join(", ")
            ));
        }
        let samples = people
            .each_ref()
            .map(|side| Sample::of(measure, counted.iter().filter_map(|name| side.get(name))));
        let unit = samples[0].unit().max(samples[1].unit());
        let [first, second] = samples.each_ref().map(|sample| sample.values(unit));
        let paired = is_within && unit == Unit::Participants;
        let test = if paired { Contrast::paired } else { Contrast::between };
        (!first.is_empty() && !second.is_empty()).then(|| Self {
            game: game.into(),
            measure,
            unit,
            paired,
            contrast: test([&first, &second]),
        })
    }
}
