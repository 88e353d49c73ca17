//! The variables of a model, and sequences of their values.

use serde::{Deserialize, Serialize};

use crate::{Error, need};

/// The most values of one sensor, and of all the motors of one kind together.
pub const MAX_VALUES: usize = 4096;
/// The most sensors and motors together.
pub const MAX_COLUMNS: usize = 64;

/// CHAMELEON's three kinds of action.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ActionKind {
    Motion,
    Interaction,
    /// Done to oneself. It follows a high-level sensor, where the others follow a low-level one.
    Reflexive,
}

impl ActionKind {
    pub const ALL: [Self; 3] = [Self::Motion, Self::Interaction, Self::Reflexive];
}

/// One command. Le Hy's model chooses each alone; CHAMELEON chooses those of a kind together.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Motor {
    pub kind: ActionKind,
    pub values: usize,
}

/// How many values each variable takes.
///
/// A *step* holds one value for each: the high-level sensors, the low-level ones, then the motors.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Shape {
    sensors: Vec<usize>,
    /// For each sensor, the sizes of the quantities that it combines. The last varies fastest.
    factors: Vec<Vec<usize>>,
    high: usize,
    motors: Vec<Motor>,
}

impl Shape {
    /// Each list needs an entry. A sensor with one value stands for none.
    pub fn new(high: Vec<usize>, low: Vec<usize>, motors: Vec<Motor>) -> Result<Self, Error> {
        let alone = |sensors: Vec<usize>| sensors.into_iter().map(|values| vec![values]).collect();
        Self::combining(alone(high), alone(low), motors)
    }

    /// The same, for sensors whose values are all the combinations of some quantities' values, the
    /// last varying fastest. A rare combination then learns from those that share its parts.
    pub fn combining(
        high: Vec<Vec<usize>>,
        low: Vec<Vec<usize>>,
        motors: Vec<Motor>,
    ) -> Result<Self, Error> {
        let counts = [high.len(), low.len(), motors.len()];
        need(!counts.contains(&0), "sensors of each level, and the actions,", "at least one")?;
        need(counts.iter().sum::<usize>() <= MAX_COLUMNS, "sensors and actions", "64 at most")?;
        let factors = [high, low].concat();
        let combinations =
            |sizes: &Vec<usize>| sizes.iter().fold(1usize, |all, &n| all.saturating_mul(n));
        let sensors = factors.iter().map(combinations).collect();
        let shape = Self { high: counts[0], sensors, factors, motors };
        let fits = |values: usize| (1..=MAX_VALUES).contains(&values);
        need(shape.sensors.iter().all(|&n| fits(n)), "values of a sensor", "from 1 to 4,096")?;
        need(
            ActionKind::ALL.into_iter().all(|kind| fits(shape.actions(kind))),
            "combinations of the actions of one kind",
            "from 1 to 4,096",
        )?;
        Ok(shape)
    }

    /// The values of every sensor, the high-level ones first.
    pub fn sensors(&self) -> &[usize] {
        &self.sensors
    }

    pub(crate) fn factors(&self, sensor: usize) -> &[usize] {
        &self.factors[sensor]
    }

    pub fn high(&self) -> &[usize] {
        &self.sensors[..self.high]
    }

    pub fn low(&self) -> &[usize] {
        &self.sensors[self.high..]
    }

    pub fn motors(&self) -> &[Motor] {
        &self.motors
    }

    /// The length of a step.
    pub fn width(&self) -> usize {
        self.sensors.len() + self.motors.len()
    }

    /// How many combinations the motors of a kind have. The last motor's value varies fastest.
    pub fn actions(&self, kind: ActionKind) -> usize {
        let of_kind = self.motors.iter().filter(|motor| motor.kind == kind);
        of_kind.fold(1, |count, motor| count.saturating_mul(motor.values))
    }

    /// The combination of each kind that a step holds.
    pub(crate) fn join(&self, step: &[u16]) -> [usize; 3] {
        let mut joined = [0; 3];
        for (motor, &value) in self.motors.iter().zip(&step[self.sensors.len()..]) {
            let action = &mut joined[motor.kind as usize];
            *action = *action * motor.values + usize::from(value);
        }
        joined
    }

    /// Each motor's value in a combination of each kind.
    pub(crate) fn part(&self, mut joined: [usize; 3]) -> Vec<u16> {
        let mut values = vec![0; self.motors.len()];
        for (value, motor) in values.iter_mut().zip(&self.motors).rev() {
            let action = &mut joined[motor.kind as usize];
            *value = (*action % motor.values) as u16;
            *action /= motor.values;
        }
        values
    }

    /// Whether each of the first values of a step is in its range.
    pub(crate) fn admits(&self, values: &[u16]) -> bool {
        let limits = self.sensors.iter().copied().chain(self.motors.iter().map(|m| m.values));
        values.iter().zip(limits).all(|(&value, limit)| usize::from(value) < limit)
    }
}

/// Sequences of steps, such as one for each life.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Data {
    shape: Shape,
    sequences: Vec<Vec<u16>>,
}

impl Data {
    pub fn new(shape: Shape) -> Self {
        Self { shape, sequences: Vec::new() }
    }

    /// Adds a sequence, given as its steps end to end. An empty one is passed over.
    pub fn push(&mut self, steps: Vec<u16>) -> Result<(), Error> {
        let width = self.shape.width();
        let is_whole = steps.len().is_multiple_of(width);
        if !is_whole || !steps.chunks(width).all(|step| self.shape.admits(step)) {
            return Err(Error::Mismatch);
        }
        self.sequences.extend(Some(steps).filter(|steps| !steps.is_empty()));
        Ok(())
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The steps of each sequence.
    pub fn sequences(&self) -> impl Iterator<Item = std::slice::ChunksExact<'_, u16>> + Clone {
        self.sequences.iter().map(|steps| steps.chunks_exact(self.shape.width()))
    }

    /// The number of steps in all.
    pub fn steps(&self) -> usize {
        self.sequences.iter().map(Vec::len).sum::<usize>() / self.shape.width()
    }

    /// Its first `steps` steps.
    pub fn first(&self, steps: usize) -> Self {
        self.pick(|step| step < steps)
    }

    /// The steps to learn from and the steps to hold out: every fifth of twenty equal stretches.
    pub(crate) fn split(&self) -> [Self; 2] {
        let steps = self.steps();
        [false, true].map(|held| self.pick(|step| (step * 20 / steps % 5 == 2) == held))
    }

    /// The steps whose numbers `keep` likes. A gap starts a new sequence.
    fn pick(&self, keep: impl Fn(usize) -> bool) -> Self {
        let (mut picked, mut numbers) = (Self::new(self.shape.clone()), 0..);
        for sequence in self.sequences() {
            picked.sequences.push(Vec::new());
            for (step, number) in sequence.zip(&mut numbers) {
                match picked.sequences.last_mut() {
                    Some(run) if keep(number) => run.extend(step),
                    Some(run) if run.is_empty() => {}
                    _ => picked.sequences.push(Vec::new()),
                }
            }
        }
        picked.sequences.retain(|run| !run.is_empty());
        picked
    }

    /// Refuses data that is empty or of another shape.
    pub(crate) fn check(&self, shape: &Shape) -> Result<(), Error> {
        match (self.shape == *shape, self.sequences.is_empty()) {
            (false, _) => Err(Error::Mismatch),
            (true, true) => Err(Error::Empty),
            (true, false) => Ok(()),
        }
    }
}
