//! The model to beat: a first-order Markov chain of actions.

use std::collections::BTreeMap;

use crate::{Data, Error};

/// Predicts all the motors together from their values at the step before, and from nothing else.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Baseline {
    /// How often each action followed each action. At a sequence's start the earlier one is empty.
    pub counts: BTreeMap<Vec<u16>, BTreeMap<Vec<u16>, f64>>,
}

impl Baseline {
    pub fn fit(data: &Data) -> Self {
        let mut counts = BTreeMap::<&[u16], BTreeMap<&[u16], f64>>::new();
        for (before, action) in pairs(data) {
            *counts.entry(before).or_default().entry(action).or_default() += 1.0;
        }
        let owned = |(before, row): (&[u16], BTreeMap<&[u16], f64>)| {
            (before.to_vec(), row.into_iter().map(|(action, n)| (action.to_vec(), n)).collect())
        };
        Self { counts: counts.into_iter().map(owned).collect() }
    }

    /// Nats a step. Witten-Bell smoothing falls back on each action's frequency, then on chance.
    pub fn log_loss(&self, data: &Data) -> Result<f64, Error> {
        data.check(data.shape())?;
        let mut overall = BTreeMap::<Vec<u16>, f64>::new();
        for (action, count) in self.counts.values().flatten() {
            *overall.entry(action.clone()).or_default() += count;
        }
        let with_total = |row| (row, BTreeMap::values(row).sum::<f64>());
        let rows: BTreeMap<&[u16], _> =
            self.counts.iter().map(|(before, row)| (&before[..], with_total(row))).collect();
        let overall = with_total(&overall);
        let chance = data.shape().motors().iter().map(|motor| 1.0 / motor.values as f64).product();
        let surprise = |(before, action): (&[u16], &[u16])| {
            let refine = |fallback: f64, &(row, total): &(&BTreeMap<Vec<u16>, f64>, f64)| {
                let kinds = row.len().max(1) as f64;
                (row.get(action).unwrap_or(&0.0) + kinds * fallback) / (total + kinds)
            };
            -[&overall].into_iter().chain(rows.get(before)).fold(chance, refine).ln()
        };
        Ok(pairs(data).map(surprise).sum::<f64>() / data.steps() as f64)
    }
}

fn pairs(data: &Data) -> impl Iterator<Item = (&[u16], &[u16])> {
    let sensors = data.shape().sensors().len();
    data.sequences().flat_map(move |steps| {
        let actions = steps.map(move |step| &step[sensors..]);
        std::iter::once(&[][..]).chain(actions.clone()).zip(actions)
    })
}
