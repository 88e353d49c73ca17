//! The content of `results.json`. Accuracies are shares from 0 to 1.

use std::ops::Range;

use onlooker_models::EntityScore;
use onlooker_pairs::{Reduction, Trial};
use onlooker_report::Estimate;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum Protocol {
    Paper,
    PaperLookingBack,
    CausalFolds,
    HeldOut,
}

impl Protocol {
    pub const ALL: [Self; 4] =
        [Self::Paper, Self::PaperLookingBack, Self::CausalFolds, Self::HeldOut];

    pub fn name(self) -> &'static str {
        match self {
            Self::Paper => "paper",
            Self::PaperLookingBack => "paper-looking-back",
            Self::CausalFolds => "causal-folds",
            Self::HeldOut => "held-out",
        }
    }

    /// Its name in tables, where "paper" would be taken for the paper's own figures.
    pub fn label(self) -> &'static str {
        if self == Self::Paper { "folds" } else { self.name() }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Paper => "interpolated, velocity towards the next sighting, random folds",
            Self::PaperLookingBack => "interpolated, velocity from the last sighting, random folds",
            Self::CausalFolds => "past frames only, random folds",
            Self::HeldOut => "past frames only, an unseen recording",
        }
    }
}

impl From<Protocol> for &str {
    fn from(protocol: Protocol) -> Self {
        protocol.name()
    }
}

#[derive(Serialize)]
pub struct Results {
    pub folds: usize,
    pub recordings: Vec<Recording>,
    pub cells: Vec<Cell>,
    pub readings: Vec<Reading>,
    /// Empty where no recording is held out.
    pub rules: Vec<RulesCell>,
}

/// How the rules did on one entity.
#[derive(Clone, Serialize)]
pub struct RulesCell {
    pub protocol: Protocol,
    pub row: String,
    pub entity: String,
    #[serde(flatten)]
    pub score: EntityScore,
    pub interval: Option<[f64; 2]>,
}

#[derive(Serialize)]
pub struct Recording {
    pub name: String,
    /// None for the one that is held out.
    pub row: Option<String>,
    pub player: String,
    pub frames: usize,
}

#[derive(Serialize)]
pub struct Cell {
    pub protocol: Protocol,
    pub row: String,
    pub entity: String,
    /// The best of `methods`, as the paper reports.
    #[serde(flatten)]
    pub best: MethodScore,
    pub baseline: f64,
    pub baseline_name: &'static str,
    pub samples: usize,
    /// The paper's figure for this row and entity.
    pub published: Option<f64>,
    /// No reduction first.
    pub methods: Vec<MethodScore>,
}

#[derive(Clone, Copy, Serialize)]
pub struct MethodScore {
    pub method: Reduction,
    pub accuracy: f64,
    /// The accuracy's 95% interval, over stretches of the tested play.
    pub interval: Option<[f64; 2]>,
    pub event_accuracy: Option<f64>,
    pub retained: f64,
}

pub fn interval(stretches: &[[f64; 2]]) -> Option<[f64; 2]> {
    Estimate::of_clusters(stretches)?.interval
}

impl Cell {
    /// There is at least one trial.
    pub fn new(
        protocol: Protocol,
        row: String,
        entity: &str,
        trials: &[Trial],
        published_percent: Option<f64>,
    ) -> Self {
        let methods = Vec::from_iter(trials.iter().map(|trial| MethodScore {
            method: trial.method,
            accuracy: trial.tally.accuracy().unwrap_or_default(),
            interval: interval(&trial.stretches.counts()),
            event_accuracy: trial.tally.event_accuracy(),
            retained: trial.retained,
        }));
        let best = methods.iter().max_by(|a, b| {
            a.accuracy.total_cmp(&b.accuracy).then(b.retained.total_cmp(&a.retained))
        });
        let tally = trials[0].tally;
        Self {
            protocol,
            row,
            entity: entity.into(),
            best: *best.unwrap_or(&methods[0]),
            baseline: tally.baseline().unwrap_or_default(),
            baseline_name: tally.best_baseline().name(),
            samples: tally.samples(),
            published: published_percent.map(|percent| (percent * 100.0).round() / 1e4),
            methods,
        }
    }
}

/// A row's name, such as `2` or `1+2+3`.
pub fn label(row: Range<usize>) -> String {
    Vec::from_iter(row.map(|at| (at + 1).to_string())).join("+")
}

/// The accuracy with no reduction under one reading of the protocol.
#[derive(Serialize)]
pub struct Reading {
    pub protocol: Protocol,
    pub row: String,
    pub entity: String,
    pub accuracy: f64,
    pub baseline: f64,
    /// The accuracy on the steps that the baseline gets wrong.
    pub event_accuracy: Option<f64>,
}

impl Reading {
    pub fn new(protocol: Protocol, row: String, entity: &str, trial: &Trial) -> Self {
        let [accuracy, baseline] =
            [trial.tally.accuracy(), trial.tally.baseline()].map(Option::unwrap_or_default);
        let event_accuracy = trial.tally.event_accuracy();
        Self { protocol, row, entity: entity.into(), accuracy, baseline, event_accuracy }
    }
}
