//! What a model predicted on some recordings, as scores and as rows.

use std::collections::BTreeMap;
use std::io::Write;

use onlooker_files::table::defused;
use onlooker_report::Table;
use onlooker_rules::{Ahead, Events};
use onlooker_scene::{Forecast, Learned, Step, Tally};
use serde::Serialize;

/// A model's predictions on some recordings.
#[derive(Debug, Clone)]
pub struct Evaluation {
    pub(super) entities: Vec<Learned>,
    /// By episode, then by entity.
    pub(super) forecasts: Vec<Vec<Forecast>>,
    /// The first frame of each episode in its recording.
    pub(crate) starts: Vec<u64>,
    pub(crate) events: Option<Events>,
    pub(crate) ahead: Option<Vec<Ahead>>,
}

/// The scores over all the recordings.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Scores {
    pub protocol: &'static str,
    pub entities: BTreeMap<String, EntityScore>,
    /// How rules foretell hits, points and deaths, and outcomes by chance.
    #[serde(flatten)]
    pub events: Option<Events>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ahead: Option<Vec<Ahead>>,
}

/// Shares are from 0 to 1, and missing where there was nothing to count.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct EntityScore {
    pub accuracy: Option<f64>,
    /// The accuracy on the steps that the baseline gets wrong.
    pub event_accuracy: Option<f64>,
    /// The accuracy of the best trivial guess.
    pub baseline: Option<f64>,
    pub baseline_name: &'static str,
    pub samples: usize,
    pub events: usize,
    /// How many pairs or rules.
    pub size: usize,
}

impl Evaluation {
    pub fn scores(&self) -> Scores {
        let score = |(entity, learned): (usize, &Learned)| {
            let mut tally = Tally::default();
            self.forecasts.iter().for_each(|forecasts| tally += forecasts[entity].tally);
            let score = EntityScore {
                accuracy: tally.accuracy(),
                event_accuracy: tally.event_accuracy(),
                baseline: tally.baseline(),
                baseline_name: tally.best_baseline().name(),
                samples: tally.samples(),
                events: tally.events(),
                size: learned.size,
            };
            (learned.name.clone(), score)
        };
        Scores {
            protocol: "held-out",
            events: self.events.clone(),
            ahead: self.ahead.clone(),
            entities: self.entities.iter().enumerate().map(score).collect(),
        }
    }

    /// An entity's right and all predictions in each stretch of play.
    pub fn stretches(&self, name: &str) -> Vec<[f64; 2]> {
        let entity = self.entities.iter().position(|entity| entity.name == name);
        let forecasts = self.forecasts.iter().filter_map(|forecasts| forecasts.get(entity?));
        forecasts.flat_map(|forecast| forecast.stretches.counts()).collect()
    }

    /// Writes `frame,entity,visible,dx,dy` for each predicted step, in order of frame. The column
    /// `id` follows if a kind has several objects at once, and `recording` if there are several.
    pub fn write_predictions(&self, out: impl Write) -> std::io::Result<()> {
        let crowded = |forecast: &Forecast| {
            forecast.steps.windows(2).any(|steps| steps[0].0.frame == steps[1].0.frame)
        };
        let recordings = self.starts.iter().filter(|&&start| start == 0).count();
        let extras = [self.forecasts.iter().flatten().any(crowded), recordings > 1];
        let mut out = csv::Writer::from_writer(out);
        let mut write = |fixed: [&str; 5], extra: [&str; 2]| {
            let extra = extra.into_iter().zip(extras).filter(|(_, wanted)| *wanted);
            out.write_record(fixed.into_iter().chain(extra.map(|(cell, _)| cell)))
        };
        write(["frame", "entity", "visible", "dx", "dy"], ["id", "recording"])?;
        let mut recording = 0;
        for (&start, forecasts) in self.starts.iter().zip(&self.forecasts) {
            recording += u32::from(start == 0);
            let named = self.entities.iter().zip(forecasts).flat_map(|(entity, forecast)| {
                forecast.steps.iter().map(move |(case, step)| (&entity.name, case, step))
            });
            let mut steps = Vec::from_iter(named);
            steps.sort_by_key(|(_, case, _)| case.frame);
            for (name, case, step) in steps {
                let visible = if *step == Step::Hidden { "0" } else { "1" };
                let [dx, dy] = if let Step::Move(by) = step { *by } else { [0, 0] };
                write(
                    [
                        &(start + case.frame as u64).to_string(),
                        &defused(name),
                        visible,
                        &dx.to_string(),
                        &dy.to_string(),
                    ],
                    [
                        &case.id.map(|id| id.to_string()).unwrap_or_default(),
                        &u32::to_string(&recording),
                    ],
                )?;
            }
        }
        out.flush()
    }
}

impl Scores {
    /// The events that matter, the log loss and the errors ahead, for reading. Absent for pairs.
    pub fn events_text(&self) -> Option<String> {
        let evidence = self.events.as_ref()?;
        let mut table = Table::new(["event", "happened", "predicted", "right", "right by chance"]);
        for (name, it) in &evidence.events {
            let counts = [it.happened, it.predicted, it.right].map(|count| count.to_string());
            table.push(
                [name.to_string()]
                    .into_iter()
                    .chain(counts)
                    .chain([format!("{:.1}", it.right_by_chance)]),
            );
        }
        let loss = evidence.log_loss.zip(evidence.uniform_log_loss).map(|(loss, even)| {
            format!(
                "\n\nLog loss of {} outcomes by chance: {loss:.3} nats ({even:.3} at even odds).",
                evidence.chance_outcomes
            )
        });
        let mut errors = Table::new(["frames ahead", "pixels off", "at constant velocity"]);
        for Ahead { frames, error, constant_velocity_error: steady } in self.ahead.iter().flatten()
        {
            errors.push([frames.to_string(), format!("{error:.2}"), format!("{steady:.2}")]);
        }
        Some(format!("{}{}\n\n{}", table.to_text(), loss.unwrap_or_default(), errors.to_text()))
    }

    /// The scores in percent, for reading.
    pub fn table(&self) -> Table {
        let percent = |share: Option<f64>| {
            share.map(|share| format!("{:.1}", share * 100.0)).unwrap_or_default()
        };
        let mut table = Table::new([
            "entity",
            "accuracy",
            "baseline",
            "on events",
            "events",
            "samples",
            "size",
            "baseline is",
        ]);
        for (name, score) in &self.entities {
            let shares = [score.accuracy, score.baseline, score.event_accuracy].map(percent);
            let counts = [score.events, score.samples, score.size].map(|count| count.to_string());
            table.push(
                [&[name.clone()][..], &shares, &counts, &[score.baseline_name.into()]].concat(),
            );
        }
        table
    }
}
