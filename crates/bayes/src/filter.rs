//! The forward algorithm: what an onlooker believes of the decision, step by step.

use crate::table::{add, normalise};
use crate::{ActionKind, Error, FLOOR, Family, Model, Part, lehy};

/// Follows one sequence, using no later step. It is written plainly, as a check on EM's kernel.
#[derive(Debug, Clone)]
pub struct Filter<'a> {
    model: &'a Model,
    belief: Vec<f64>,
    focus: Vec<f64>,
}

impl<'a> Filter<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, belief: model.table(Part::Start).row(0, 0).to_vec(), focus: Vec::new() }
    }

    /// Takes in a step, and gives the probability that its actions had.
    pub fn observe(&mut self, step: &[u16]) -> Result<f64, Error> {
        let shape = self.model.shape();
        let fits = step.len() == shape.width() && shape.admits(step);
        if fits { Ok(self.advance(step)) } else { Err(Error::Mismatch) }
    }

    /// The probability that each of some actions, a value for each motor, is the next step's.
    /// The focus weights of the first low-level sensors are multiplied by those of `attention`.
    pub fn foresee(
        &self,
        sensors: &[u16],
        actions: &[Vec<u16>],
        attention: &[f64],
    ) -> Result<Vec<f64>, Error> {
        let (model, shape) = (self.model, self.model.shape());
        let mut step = [sensors, &vec![0; shape.motors().len()]].concat();
        let mut joined = Vec::with_capacity(actions.len());
        for action in actions {
            step.splice(sensors.len().., action.iter().copied());
            if sensors.len() != shape.sensors().len()
                || step.len() != shape.width()
                || !shape.admits(&step)
            {
                return Err(Error::Mismatch);
            }
            joined.push(shape.join(&step));
        }
        if model.family() == Family::LeHy {
            let odds = |action: &Vec<u16>| self.lehy(&[sensors, action].concat()).iter().sum();
            return Ok(actions.iter().map(odds).collect());
        }
        let (mut odds, high) = (vec![0.0; actions.len()], shape.high().len());
        let mut reflexes = vec![0.0; shape.actions(ActionKind::Reflexive)];
        for decision in 0..self.belief.len() {
            let row = |part, sensor: usize, row| model.table(part).row(sensors[sensor].into(), row);
            let acts = |sensor, kind| row(Part::Action(sensor, kind), sensor, decision);
            let weight = |sensor: usize| {
                let factor = sensor.checked_sub(high).and_then(|low| attention.get(low));
                model.focus(sensor, sensors[sensor], decision) * factor.unwrap_or(&1.0)
            };
            let total =
                (0..high).map(weight).sum::<f64>() * (high..sensors.len()).map(weight).sum::<f64>();
            reflexes.fill(0.0);
            for sensor in 0..high {
                let from =
                    |(last, belief)| belief * row(Part::Decision(sensor), sensor, last)[decision];
                let chance: f64 = self.belief.iter().enumerate().map(from).sum();
                add(
                    &mut reflexes,
                    acts(sensor, ActionKind::Reflexive),
                    chance * weight(sensor) / total,
                );
            }
            for sensor in high..sensors.len() {
                let [moves, deeds] =
                    [ActionKind::Motion, ActionKind::Interaction].map(|it| acts(sensor, it));
                let weight = weight(sensor);
                for (odds, [motion, interaction, reflex]) in odds.iter_mut().zip(&joined) {
                    *odds += weight * moves[*motion] * deeds[*interaction] * reflexes[*reflex];
                }
            }
        }
        Ok(odds)
    }

    /// The probability of each decision at the latest step.
    pub fn belief(&self) -> &[f64] {
        &self.belief
    }

    /// For each sensor, the probability that it held its level's focus. Empty for Le Hy's model.
    pub fn focus(&self) -> &[f64] {
        &self.focus
    }

    pub(crate) fn advance(&mut self, step: &[u16]) -> f64 {
        self.belief = match self.model.family() {
            Family::Chameleon => self.chameleon(step),
            Family::LeHy => self.lehy(step),
        };
        let probability: f64 = self.belief.iter().sum();
        normalise(&mut self.belief);
        probability.max(f64::MIN_POSITIVE)
    }

    /// The joint probability of each decision and the step's actions.
    fn chameleon(&mut self, step: &[u16]) -> Vec<f64> {
        let (model, decisions) = (self.model, self.belief.len());
        let (sensors, high) = (model.shape().sensors().len(), model.shape().high().len());
        let actions = model.shape().join(step);
        // For each sensor and decision: that it has the focus, and all that then follows from it.
        let mut terms = vec![0.0; sensors * decisions];
        let mut levels = [vec![0.0; decisions], vec![0.0; decisions]];
        for decision in 0..decisions {
            for (level, members) in [0..high, high..sensors].into_iter().enumerate() {
                let weight = |sensor: usize| model.focus(sensor, step[sensor], decision);
                let total: f64 = members.clone().map(weight).sum();
                for sensor in members {
                    let cell = |part, row, outcome: usize| -> f64 {
                        model.table(part).row(step[sensor].into(), row)[outcome].max(FLOOR)
                    };
                    let acts =
                        |kind| cell(Part::Action(sensor, kind), decision, actions[kind as usize]);
                    let follows = if level == 0 {
                        let from =
                            |last| self.belief[last] * cell(Part::Decision(sensor), last, decision);
                        (0..decisions).map(from).sum::<f64>() * acts(ActionKind::Reflexive)
                    } else {
                        acts(ActionKind::Motion) * acts(ActionKind::Interaction)
                    };
                    terms[sensor * decisions + decision] = weight(sensor) / total * follows;
                    levels[level][decision] += terms[sensor * decisions + decision];
                }
            }
        }
        let joint = |(sensor, terms): (usize, &[f64])| -> f64 {
            terms.iter().zip(&levels[usize::from(sensor < high)]).map(|(a, b)| a * b).sum()
        };
        self.focus = terms.chunks(decisions).enumerate().map(joint).collect();
        let (of_high, of_low) = self.focus.split_at_mut(high);
        [of_high, of_low].into_iter().for_each(normalise);
        levels[0].iter().zip(&levels[1]).map(|(a, b)| a * b).collect()
    }

    fn lehy(&self, step: &[u16]) -> Vec<f64> {
        let (model, mut row) = (self.model, Vec::new());
        let evidence = lehy::evidence(model, step);
        let mut joint = vec![0.0; self.belief.len()];
        for (last, &belief) in self.belief.iter().enumerate() {
            lehy::next_decision(model, &evidence, last, &mut row);
            add(&mut joint, &row, belief);
        }
        for (decision, joint) in joint.iter_mut().enumerate() {
            for (motor, &value) in step[model.shape().sensors().len()..].iter().enumerate() {
                lehy::fuse(model, step, decision, motor, &mut row);
                *joint *= row[usize::from(value)].max(FLOOR);
            }
        }
        joint
    }
}
