//! A model laid out for the E-step, and that step's sums laid out as tables again.

use super::Expected;
use super::lanes::Lanes;
use crate::ActionKind::{Interaction, Motion, Reflexive};
use crate::{FLOOR, Model, Part, Table};

/// A high-level sensor's tables by value, or sums laid out like them.
pub(super) struct High<const N: usize> {
    pub focus: Vec<f64>,
    /// Weight times P(next | last): a row for each last decision, a lane for each next.
    pub onward: Vec<Lanes<N>>,
    /// The same, transposed. Unused in sums.
    pub back: Vec<Lanes<N>>,
    pub reflex: Vec<Lanes<N>>,
}

/// The same for a low-level sensor.
pub(super) struct Low<const N: usize> {
    pub focus: Vec<Lanes<N>>,
    pub motion: Vec<Lanes<N>>,
    pub interaction: Vec<Lanes<N>>,
}

/// A model with its decisions as lanes.
pub(super) struct Packed<const N: usize> {
    pub decisions: usize,
    /// How many actions there are of each kind.
    pub actions: [usize; 3],
    pub start: Lanes<N>,
    pub high: Vec<High<N>>,
    pub low: Vec<Low<N>>,
}

impl<const N: usize> Packed<N> {
    pub fn of(model: &Model) -> Self {
        let (shape, decisions) = (model.shape(), model.decisions());
        // A row for each value and outcome, a lane for each decision.
        let by_outcome = |part, padding| -> Vec<Lanes<N>> {
            let table = model.table(part);
            let [values, _, outcomes] = table.size();
            let cell = |at: usize, lane| table.row(at / outcomes, lane)[at % outcomes].max(FLOOR);
            (0..values * outcomes)
                .map(|at| Lanes::of(decisions, padding, |d| cell(at, d)))
                .collect()
        };
        let high = |(sensor, &values): (usize, &usize)| {
            let focus: Vec<f64> = (0..values).map(|v| model.focus(sensor, v as u16, 0)).collect();
            let turned = by_outcome(Part::Decision(sensor), 0.0).into_iter().enumerate();
            let back: Vec<_> = turned.map(|(at, row)| row * focus[at / decisions]).collect();
            let onward = |at: usize| {
                let last = at % decisions;
                Lanes::of(decisions, 0.0, |next| back[at - last + next].0[last])
            };
            let onward = (0..back.len()).map(onward).collect();
            High { focus, onward, back, reflex: by_outcome(Part::Action(sensor, Reflexive), 0.0) }
        };
        let low = |sensor| Low {
            focus: by_outcome(Part::Focus(sensor), 1.0),
            motion: by_outcome(Part::Action(sensor, Motion), 1.0),
            interaction: by_outcome(Part::Action(sensor, Interaction), 1.0),
        };
        Self {
            decisions,
            actions: [Motion, Interaction, Reflexive].map(|kind| shape.actions(kind)),
            start: Lanes::of(decisions, 0.0, |lane| model.table(Part::Start).row(0, 0)[lane]),
            high: shape.high().iter().enumerate().map(high).collect(),
            low: (shape.high().len()..shape.sensors().len()).map(low).collect(),
        }
    }

    pub fn zeroed(&self) -> Self {
        let zeros = |like: &[Lanes<N>]| vec![Lanes::ZERO; like.len()];
        let high = |like: &High<N>| High {
            focus: vec![0.0; like.focus.len()],
            onward: zeros(&like.onward),
            back: Vec::new(),
            reflex: zeros(&like.reflex),
        };
        let low = |like: &Low<N>| Low {
            focus: zeros(&like.focus),
            motion: zeros(&like.motion),
            interaction: zeros(&like.interaction),
        };
        let (high, low) =
            (self.high.iter().map(high).collect(), self.low.iter().map(low).collect());
        Self { start: Lanes::ZERO, high, low, ..*self }
    }

    pub fn width(&self) -> usize {
        self.high.len() + self.low.len() + 3
    }

    /// Writes these sums out as tables of counts.
    pub fn unpack(&self, tables: &Self, Expected { counts, chances, .. }: &mut Expected) {
        let decisions = self.decisions;
        let fill = |table: &mut Table, rows: &[Lanes<N>]| {
            for (at, row) in table.rows_mut().enumerate() {
                let rows = &rows[at / decisions * row.len()..];
                row.iter_mut().zip(rows).for_each(|(cell, row)| *cell = row.0[at % decisions]);
            }
        };
        let row_sums = |table: &Table, length: usize| -> Vec<f64> {
            table.cells.chunks(length).map(|row| row.iter().sum()).collect()
        };
        counts.table_mut(Part::Start).cells.copy_from_slice(&self.start.0[..decisions]);
        for (sensor, (sums, high)) in self.high.iter().zip(&tables.high).enumerate() {
            let table = counts.table_mut(Part::Decision(sensor));
            for (row, (&sum, &onward)) in table.rows_mut().zip(sums.onward.iter().zip(&high.onward))
            {
                row.copy_from_slice(&(sum * onward).0[..decisions]);
            }
            counts.table_mut(Part::Focus(sensor)).cells = row_sums(table, decisions * decisions);
            fill(counts.table_mut(Part::Action(sensor, Reflexive)), &sums.reflex);
            chances[sensor].cells.clone_from(&sums.focus);
        }
        for (sensor, sums) in (self.high.len()..).zip(&self.low) {
            fill(counts.table_mut(Part::Action(sensor, Interaction)), &sums.interaction);
            let table = counts.table_mut(Part::Action(sensor, Motion));
            fill(table, &sums.motion);
            counts.table_mut(Part::Focus(sensor)).cells = row_sums(table, self.actions[0]);
            fill(&mut chances[sensor], &sums.focus);
        }
    }
}
