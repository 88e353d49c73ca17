//! A model at play.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::table::draw;
use crate::{ActionKind, Data, Error, Family, Model, Part, lehy};

/// What an agent did at one step.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Choice {
    pub decision: usize,
    /// The high-level and the low-level sensor that CHAMELEON attended to.
    pub focus: Option<[usize; 2]>,
    /// A value for each motor.
    pub motors: Vec<u16>,
}

/// Draws decisions and actions in the order that the papers give.
#[derive(Debug, Clone)]
pub struct Agent<'a> {
    model: &'a Model,
    random: ChaCha8Rng,
    decision: usize,
}

impl<'a> Agent<'a> {
    pub fn new(model: &'a Model, seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let decision = draw(model.table(Part::Start).row(0, 0), &mut random);
        Self { model, random, decision }
    }

    /// Decides and acts on a value for each sensor.
    pub fn act(&mut self, sensors: &[u16]) -> Result<Choice, Error> {
        let shape = self.model.shape();
        if sensors.len() != shape.sensors().len() || !shape.admits(sensors) {
            return Err(Error::Mismatch);
        }
        Ok(match self.model.family() {
            Family::Chameleon => self.chameleon(sensors),
            Family::LeHy => self.lehy(sensors),
        })
    }

    fn chameleon(&mut self, sensors: &[u16]) -> Choice {
        let (model, levels) = (self.model, self.model.shape().high().len());
        let high = self.attend(sensors, 0..levels);
        self.decision = self.pick(Part::Decision(high), sensors[high]);
        let low = self.attend(sensors, levels..sensors.len());
        let actions = ActionKind::ALL.map(|kind| {
            let sensor = if kind == ActionKind::Reflexive { high } else { low };
            self.pick(Part::Action(sensor, kind), sensors[sensor])
        });
        let motors = model.shape().part(actions);
        Choice { decision: self.decision, focus: Some([high, low]), motors }
    }

    fn attend(&mut self, sensors: &[u16], among: std::ops::Range<usize>) -> usize {
        let weight = |sensor: usize| self.model.focus(sensor, sensors[sensor], self.decision);
        let weights: Vec<f64> = among.clone().map(weight).collect();
        among.start + draw(&weights, &mut self.random)
    }

    fn pick(&mut self, part: Part, value: u16) -> usize {
        draw(self.model.table(part).row(value.into(), self.decision), &mut self.random)
    }

    fn lehy(&mut self, sensors: &[u16]) -> Choice {
        let (model, mut row) = (self.model, Vec::new());
        lehy::next_decision(model, &lehy::evidence(model, sensors), self.decision, &mut row);
        self.decision = draw(&row, &mut self.random);
        let command = |motor| {
            lehy::fuse(model, sensors, self.decision, motor, &mut row);
            draw(&row, &mut self.random) as u16
        };
        let motors = (0..model.shape().motors().len()).map(command).collect();
        Choice { decision: self.decision, focus: None, motors }
    }
}

impl Model {
    /// Its own play, in a world whose sensors each jump to a random value one step in three.
    pub fn simulate(&self, sequences: usize, steps: usize, seed: u64) -> Data {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let (mut data, limits) = (Data::new(self.shape().clone()), self.shape().sensors());
        for _ in 0..sequences {
            let mut agent = Agent::new(self, random.random());
            let (mut sensors, mut sequence) = (vec![0; limits.len()], Vec::new());
            for step in 0..steps {
                for (value, &limit) in sensors.iter_mut().zip(limits) {
                    if step == 0 || random.random_ratio(1, 3) {
                        *value = random.random_range(0..limit as u16);
                    }
                }
                sequence.extend(&sensors);
                sequence.extend(agent.act(&sensors).expect("the sensors are in range").motors);
            }
            data.push(sequence).expect("the steps are of its own shape");
        }
        data
    }
}
