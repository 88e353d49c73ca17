//! A model of either family, as a set of named tables.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::table::normalise;
use crate::{ActionKind, Error, Shape, Table, need};

pub const MAX_DECISIONS: usize = 32;
/// The most numbers in all the tables of a model.
pub const MAX_CELLS: usize = 4_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    Chameleon,
    LeHy,
}

/// One table of a model. Sensors are numbered as in [`Shape::sensors`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// The decision before the first step.
    Start,
    /// CHAMELEON's weights for a sensor's values: θ for a high-level one, and λ, which is by
    /// decision too, for a low-level one. Each row is one weight.
    Focus(usize),
    /// CHAMELEON's next decision, by a high-level sensor and the last decision.
    Decision(usize),
    /// CHAMELEON's action of one kind, by a sensor and the decision.
    Action(usize, ActionKind),
    /// Le Hy's next decision, by the last one.
    Transition,
    /// Le Hy's value of a sensor, by the decision.
    Sensor(usize),
    /// Le Hy's value of a motor, by a sensor and the decision.
    Motor { sensor: usize, motor: usize },
}

/// Every row of a model is a distribution, but for the focus weights.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    family: Family,
    shape: Shape,
    decisions: usize,
    /// In the order of [`Self::parts`].
    tables: Vec<Table>,
}

impl Model {
    /// A model in which everything is as likely as everything else.
    pub fn uniform(family: Family, shape: Shape, decisions: usize) -> Result<Self, Error> {
        need((1..=MAX_DECISIONS).contains(&decisions), "number of decisions", "from 1 to 32")?;
        let mut model = Self { family, shape, decisions, tables: Vec::new() };
        let sizes: Vec<_> = model.parts().into_iter().map(|part| model.size_of(part)).collect();
        let cells = sizes.iter().map(|size| size.iter().product::<usize>()).sum();
        if cells > MAX_CELLS {
            return Err(Error::TooLarge(cells));
        }
        model.tables =
            sizes.iter().map(|&size| Table::filled(size, 1.0 / size[2] as f64)).collect();
        Ok(model)
    }

    /// A model of random habits, to plant in data and find again.
    pub fn random(
        family: Family,
        shape: Shape,
        decisions: usize,
        seed: u64,
    ) -> Result<Self, Error> {
        let mut model = Self::uniform(family, shape, decisions)?;
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        for part in model.parts() {
            let table = model.table_mut(part);
            table.cells.fill_with(|| 0.02 + random.random::<f64>().powi(3));
            match part {
                Part::Focus(_) => continue,
                Part::Action(..) => table.scatter(&mut random),
                _ => table.rows_mut().for_each(normalise),
            }
            if matches!(part, Part::Decision(_) | Part::Transition) {
                table.make_sticky();
            }
        }
        Ok(model)
    }

    /// The model with only some of its decisions.
    pub fn keeping(&self, kept: &[usize]) -> Result<Self, Error> {
        need(kept.iter().all(|it| *it < self.decisions), "decisions to keep", "its own")?;
        let mut model = Self::uniform(self.family, self.shape.clone(), kept.len())?;
        for part in self.parts() {
            let (table, [values, rows, _]) = (self.table(part), model.size_of(part));
            let is_by_decision = table.size()[1] == self.decisions;
            for (value, at) in (0..values).flat_map(|value| (0..rows).map(move |at| (value, at))) {
                let old = table.row(value, if is_by_decision { kept[at] } else { 0 });
                let new = model.table_mut(part).row_mut(value, at);
                if matches!(part, Part::Start | Part::Transition | Part::Decision(_)) {
                    new.iter_mut().zip(kept).for_each(|(cell, next)| *cell = old[*next]);
                    normalise(new);
                } else {
                    new.copy_from_slice(old);
                }
            }
        }
        Ok(model)
    }

    pub fn family(&self) -> Family {
        self.family
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    pub fn decisions(&self) -> usize {
        self.decisions
    }

    /// The tables that it has.
    pub fn parts(&self) -> Vec<Part> {
        use ActionKind::{Interaction, Motion, Reflexive};
        let mut parts = vec![Part::Start];
        parts.extend((self.family == Family::LeHy).then_some(Part::Transition));
        for sensor in 0..self.shape.sensors().len() {
            let action = |kind| Part::Action(sensor, kind);
            match self.family {
                Family::Chameleon if self.is_high(sensor) => {
                    parts.extend([Part::Focus(sensor), Part::Decision(sensor), action(Reflexive)]);
                }
                Family::Chameleon => {
                    parts.extend([Part::Focus(sensor), action(Motion), action(Interaction)]);
                }
                Family::LeHy => {
                    let motors = 0..self.shape.motors().len();
                    parts.push(Part::Sensor(sensor));
                    parts.extend(motors.map(|motor| Part::Motor { sensor, motor }));
                }
            }
        }
        parts
    }

    /// # Panics
    ///
    /// It may, if `part` is not one of [`Self::parts`].
    pub fn table(&self, part: Part) -> &Table {
        &self.tables[self.slot(part)]
    }

    pub(crate) fn table_mut(&mut self, part: Part) -> &mut Table {
        let slot = self.slot(part);
        &mut self.tables[slot]
    }

    /// Replaces a row of a table. A distribution may be given in any proportions.
    pub fn set_row(
        &mut self,
        part: Part,
        value: usize,
        decision: usize,
        numbers: &[f64],
    ) -> Result<(), Error> {
        let row = self.table_mut(part).row_mut(value, decision);
        need(numbers.len() == row.len(), "numbers of a row", "one for each column")?;
        let is_usable = numbers.iter().all(|number| (0.0..=1e9).contains(number));
        need(is_usable, "numbers of a row", "from 0 to 1,000,000,000")?;
        let is_weight = matches!(part, Part::Focus(_));
        need(is_weight || numbers.iter().sum::<f64>() > 0.0, "sum of a row", "above 0")?;
        row.copy_from_slice(numbers);
        if !is_weight {
            normalise(row);
        }
        Ok(())
    }

    pub(crate) fn is_high(&self, sensor: usize) -> bool {
        sensor < self.shape.high().len()
    }

    /// The weight of a sensor's value in the draw for the focus.
    pub(crate) fn focus(&self, sensor: usize, value: u16, decision: usize) -> f64 {
        let decision = if self.is_high(sensor) { 0 } else { decision };
        self.table(Part::Focus(sensor)).row(value.into(), decision)[0].max(crate::FLOOR)
    }

    fn slot(&self, part: Part) -> usize {
        let lehy = |sensor: usize| 2 + sensor * (1 + self.shape.motors().len());
        match part {
            Part::Start => 0,
            Part::Transition => 1,
            Part::Focus(sensor) => 1 + 3 * sensor,
            Part::Decision(sensor) | Part::Action(sensor, ActionKind::Motion) => 2 + 3 * sensor,
            Part::Action(sensor, _) => 3 + 3 * sensor,
            Part::Sensor(sensor) => lehy(sensor),
            Part::Motor { sensor, motor } => lehy(sensor) + 1 + motor,
        }
    }

    fn size_of(&self, part: Part) -> [usize; 3] {
        let (values, decisions) = (self.shape.sensors(), self.decisions);
        match part {
            Part::Start => [1, 1, decisions],
            Part::Focus(sensor) if self.is_high(sensor) => [values[sensor], 1, 1],
            Part::Focus(sensor) => [values[sensor], decisions, 1],
            Part::Decision(sensor) => [values[sensor], decisions, decisions],
            Part::Action(sensor, kind) => [values[sensor], decisions, self.shape.actions(kind)],
            Part::Transition => [1, decisions, decisions],
            Part::Sensor(sensor) => [1, decisions, values[sensor]],
            Part::Motor { sensor, motor } => {
                [values[sensor], decisions, self.shape.motors()[motor].values]
            }
        }
    }
}
