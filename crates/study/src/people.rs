//! Each participant's measures.

use std::collections::BTreeMap;

use onlooker_report::Estimate;
use serde::Serialize;

use crate::measures::{Measure, Sample, Unit};
use crate::session::Session;

/// The mean of one measure.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Mean {
    pub measure: Measure,
    pub unit: Unit,
    pub count: usize,
    #[serde(flatten)]
    pub mean: Estimate,
}

/// One person's play of one game under one condition.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Participant {
    pub participant: String,
    pub game: String,
    pub condition: String,
    pub measures: Vec<Mean>,
}

/// The sessions of each game, participant and condition, by date where all have one.
pub(crate) fn grouped(sessions: &[Session]) -> BTreeMap<[&str; 3], Vec<&Session>> {
    let mut groups = BTreeMap::<_, Vec<&Session>>::new();
    for session in sessions {
        let key = [&session.game[..], &session.participant, &session.condition];
        groups.entry(key).or_default().push(session);
    }
    for group in groups.values_mut().filter(|group| group.iter().all(|own| own.date.is_some())) {
        group.sort_by(|a, b| a.date.cmp(&b.date));
    }
    groups
}

pub(crate) fn participants(sessions: &[Session]) -> Vec<Participant> {
    let participant = |(key, sessions): ([&str; 3], Vec<&Session>)| {
        let mean = |measure| {
            let sample = Sample::of(measure, [&sessions]);
            let (unit, values) = (sample.unit(), sample.values(sample.unit()));
            let mut mean = Estimate::mean(&values)?;
            // Values that happen to be equal say nothing of the spread.
            mean.interval = mean.interval.filter(|[low, high]| high - low > 1e-9 * high.abs());
            Some(Mean { measure, unit, count: values.len(), mean })
        };
        let [game, participant, condition] = key.map(String::from);
        let measures = Measure::ALL.into_iter().filter_map(mean).collect();
        Participant { participant, game, condition, measures }
    };
    grouped(sessions).into_iter().map(participant).collect()
}
