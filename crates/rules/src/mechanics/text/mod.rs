//! Mechanics as text that a designer can edit and load again.

mod read;
mod write;

use std::fmt;

use write::Words;

use crate::lists::Count;
use crate::mechanics::Evidence;
use crate::mechanics::model::{Effect, Feature, Mechanics, Motion, Rule, WAYS};

const EDGES: [&str; 4] = ["left", "right", "top", "bottom"];
const AXIS_NAMES: [&str; 2] = ["x", "y"];
/// The most rules of one kind that a summary shows.
const MOST_MAIN: usize = 5;

fn feature_name(feature: Feature) -> String {
    match feature {
        Feature::Offset(axis) => format!("its {} offset", AXIS_NAMES[axis]),
        Feature::Distance(axis) => format!("its {} distance", AXIS_NAMES[axis]),
        Feature::Velocity(axis) => format!("its {} velocity", AXIS_NAMES[axis]),
        Feature::Speed(axis) => format!("its {} speed", AXIS_NAMES[axis]),
        Feature::Rebound(axis) => format!("its {} rebound", AXIS_NAMES[axis]),
        Feature::Hits => "its count of hits".into(),
        Feature::Origin => "the other's first row".into(),
        Feature::Area => "the other's area".into(),
    }
}

/// One rule in words.
#[derive(Debug, Clone, PartialEq)]
pub struct Sentence {
    /// As the model's file has it.
    pub rule: String,
    /// For one of its kind's main rules: the same with no pixels, odds or margins.
    pub summary: Option<String>,
    /// How often it was triggered, and how often its effects followed.
    pub support: Option<Count>,
}

impl Mechanics {
    /// A key to the lines, as TOML comments.
    pub const LEGEND: &str = "\
# The lines under `mechanics` run the game. Edit, add or delete them, as in
#   when it touches player: it bounces in y; the score rises by 5
#   when it reaches the bottom at 200: it vanishes; a life is lost
# A kind that `moves by its exact rules` is moved by its lines under `rules`, which also foretell
# the next frame of real play.
";

    /// The names of the tracker's kinds that it has entities of, in order.
    pub fn kinds(&self) -> Vec<&str> {
        let mut kinds = Vec::from_iter(self.entities.iter().map(|it| it.kind.as_str()));
        kinds.dedup();
        kinds
    }

    /// Whether a kind is moved by its decision list.
    pub fn is_exact(&self, kind: &str) -> bool {
        self.entities.iter().any(|it| it.kind == kind && it.exact)
    }

    /// The score and the number of frames at which a game ends, where it does.
    pub fn limits(&self) -> [Option<i64>; 2] {
        [self.course.points, self.course.frames].map(|limit| limit.map(i64::from))
    }

    /// How the game starts and ends, in words.
    pub fn course(&self) -> Vec<String> {
        write::course(&self.course)
            .into_iter()
            .filter(|line| !line.starts_with("it starts without"))
            .collect()
    }

    /// The motion and the rules of one of the tracker's kinds, with their support in some play.
    pub fn sentences(&self, kind: &str, evidence: Option<&Evidence>) -> Vec<Sentence> {
        let (full, brief) = (
            Words { entities: &self.entities, brief: false },
            Words { entities: &self.entities, brief: true },
        );
        let mut all = Vec::new();
        for (at, entity) in self.entities.iter().enumerate().filter(|it| it.1.kind == kind) {
            let of_way = |text: String| {
                entity
                    .heading
                    .map_or(text.clone(), |way| format!("going {}, {text}", WAYS[way.index()]))
            };
            let mut add = |rank, rule: String, summary: Option<String>, support| {
                all.push((rank, Sentence { rule, summary: summary.map(of_way), support }));
            };
            let is_still = entity.motion == Motion::Straight
                && entity.rules.is_empty()
                && entity.starts.iter().all(|it| it.velocity == [0; 2]);
            if !is_still {
                let rank = if entity.motion == Motion::Straight { 4 } else { 0 };
                add(rank, full.motion(entity), Some(brief.motion(entity)), None);
            }
            for (number, rule) in entity.rules.iter().enumerate() {
                // One sentence tells of all the rules that differ only in what is met.
                let alike =
                    Vec::from_iter(entity.rules.iter().filter(|it| brief.are_alike(it, rule)));
                let summary = std::ptr::eq(alike[0], rule).then(|| brief.rules(&alike));
                let support = evidence.and_then(|it| *it.rules.get(at)?.get(number)?);
                add(rank(rule), full.rule(rule), summary, support);
                rule.cases.iter().for_each(|case| add(0, full.case(case), None, None));
            }
        }
        let mut main = Vec::from_iter((0..all.len()).filter(|at| all[*at].1.summary.is_some()));
        main.sort_by_key(|at| all[*at].0);
        main.into_iter().skip(MOST_MAIN).for_each(|at| all[at].1.summary = None);
        all.into_iter().map(|it| it.1).collect()
    }
}

/// From 0 for the rules that matter most to a player.
fn rank(rule: &Rule) -> u8 {
    let rank = |effect: &Effect| match effect {
        Effect::Points(_) | Effect::LoseLife => 0,
        Effect::Appear { .. } | Effect::Bounce(_) | Effect::Push(..) => 1,
        Effect::Remove | Effect::Velocity(_) => 2,
        _ => 3,
    };
    rule.effects.iter().map(rank).min().unwrap_or(3)
}

impl fmt::Display for Mechanics {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "the game")?;
        write::course(&self.course).iter().try_for_each(|line| writeln!(out, "  {line}"))?;
        let words = Words { entities: &self.entities, brief: false };
        self.entities
            .iter()
            .try_for_each(|entity| writeln!(out, "\n{}", words.entity(entity).join("\n  ")))
    }
}
