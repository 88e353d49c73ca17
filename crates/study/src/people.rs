//! Each participant's measures, and comparisons by Welch's interval and Hedges' g.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use onlooker_report::{Contrast, Estimate, Spread};
use serde::Serialize;

use crate::{Session, Summary};

/// A measure's name, what one value of it is taken from, and its values in a session.
pub(crate) type Measure = (&'static str, &'static str, fn(&Session) -> Vec<f64>);

pub(crate) const MEASURES: [Measure; 5] = [
    ("score", "games", |it| {
        it.episodes.iter().filter_map(|game| Some(game.score? as f64)).collect()
    }),
    ("life (s)", "lives", |it| it.life_seconds.clone()),
    ("presses a minute", "sessions", |it| Vec::from_iter(it.presses_a_minute)),
    ("press (ms)", "sessions", |it| Vec::from_iter(it.press_seconds.map(|seconds| seconds * 1e3))),
    ("reaction (ms)", "sessions", |it| {
        Vec::from_iter(
            it.reaction_frames.zip(it.frame_rate).map(|(frames, rate)| frames / rate * 1e3),
        )
    }),
];

/// The mean of one measure.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Mean {
    pub measure: &'static str,
    /// What was counted: games, lives or sessions.
    pub unit: &'static str,
    pub count: usize,
    #[serde(flatten)]
    pub mean: Estimate,
}

/// One person's play of one game.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Participant {
    pub participant: String,
    pub game: String,
    pub measures: Vec<Mean>,
}

/// One measure of two sides.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Difference {
    pub game: String,
    pub measure: &'static str,
    /// What was counted: participants where both sides have several.
    pub unit: &'static str,
    pub counts: [usize; 2],
    pub means: [f64; 2],
    /// The first side's mean less the second's.
    pub difference: Estimate,
    /// Absent where a side has one value, or nothing varies.
    pub hedges_g: Option<Estimate>,
}

/// Two participants or groups, measure by measure.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Comparison {
    pub sides: [Vec<String>; 2],
    pub differences: Vec<Difference>,
}

/// The sessions of each game and participant, by date where all have one.
pub(crate) fn grouped(sessions: &[Session]) -> BTreeMap<(&str, &str), Vec<&Session>> {
    let mut groups = BTreeMap::<_, Vec<&Session>>::new();
    for session in sessions {
        groups.entry((&session.game[..], session.participant.trim())).or_default().push(session);
    }
    for group in groups.values_mut().filter(|group| group.iter().all(|it| it.date.is_some())) {
        group.sort_by(|a, b| a.date.cmp(&b.date));
    }
    groups
}

pub(crate) fn participants(sessions: &[Session]) -> Vec<Participant> {
    let participant = |((game, name), sessions): ((&str, &str), Vec<&Session>)| {
        let mean = |(measure, unit, values): Measure| {
            let values = Vec::from_iter(sessions.iter().copied().flat_map(values));
            Some(Mean { measure, unit, count: values.len(), mean: Estimate::mean(&values)? })
        };
        let measures = MEASURES.into_iter().filter_map(mean).collect();
        Participant { participant: name.into(), game: game.into(), measures }
    };
    grouped(sessions).into_iter().map(participant).collect()
}

fn contrast(values: &[Vec<f64>; 2]) -> (Estimate, Option<Estimate>) {
    let contrast = Contrast::between([&values[0], &values[1]]);
    (contrast.difference(0.05), contrast.hedges_g(0.05))
}

impl Summary {
    /// Fills in [`Self::comparison`] for two sides, each of one participant or several.
    pub fn compare(&mut self, sides: [Vec<String>; 2]) -> Result<()> {
        let groups = grouped(&self.sessions);
        let (known, mut seen) =
            (BTreeSet::from_iter(groups.keys().map(|key| key.1)), BTreeSet::new());
        for name in sides.iter().flatten() {
            ensure!(known.contains(&name[..]), "no session is of {name:?}; choose from {known:?}");
            ensure!(seen.insert(name), "{name:?} is named twice; put each participant on one side");
        }
        let mut differences = Vec::new();
        for game in BTreeSet::from_iter(groups.keys().map(|key| key.0)) {
            for (measure, unit, values) in MEASURES {
                let of = |name: &String| {
                    let sessions = groups.get(&(game, &name[..]))?.iter().copied();
                    Some(Vec::from_iter(sessions.flat_map(values))).filter(|it| !it.is_empty())
                };
                let people =
                    sides.each_ref().map(|side| Vec::from_iter(side.iter().filter_map(of)));
                // One person's games are alike, so in a group each person counts once.
                let are_groups = people.iter().any(|side| side.len() > 1);
                let mean = |own: &Vec<f64>| Spread::of(own.iter().copied()).mean;
                let values = people.map(|side| match are_groups {
                    true => side.iter().map(mean).collect(),
                    false => side.concat(),
                });
                if values.iter().all(|side| !side.is_empty()) {
                    let (difference, hedges_g) = contrast(&values);
                    differences.push(Difference {
                        game: game.into(),
                        measure,
                        unit: if are_groups { "participants" } else { unit },
                        counts: values.each_ref().map(Vec::len),
                        means: values.each_ref().map(mean),
                        difference,
                        hedges_g,
                    });
                }
            }
        }
        ensure!(!differences.is_empty(), "the two sides played no game in common; choose others");
        self.comparison = Some(Comparison { sides, differences });
        Ok(())
    }
}
