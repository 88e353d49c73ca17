//! Le Hy's model: inverse programming, fusion of motor models, and incremental Baum-Welch.

use rand::Rng;

use crate::params::Run;
use crate::table::{add, normalise};
use crate::{Data, FLOOR, Model, MotorTables, Params, Part};

/// The most passes over the data. It learns at every step, so it needs few.
const PASSES: usize = 8;
/// How many counts a row's earlier estimate is worth when a pass begins.
const INERTIA: f64 = 50.0;
/// AdaGrad's step for fitted motor tables, and the squared gradient that it starts from.
const RATE: f64 = 0.15;
const CAUTION: f64 = 1.0;
/// A decision less probable than this learns nothing from a step.
const NEGLIGIBLE: f64 = 1e-3;

/// Multiplies a row by factors, and rescales it before it could leave the range of numbers.
fn multiply(row: &mut [f64], factors: impl Iterator<Item = f64>, nth: usize) {
    row.iter_mut().zip(factors).for_each(|(cell, factor)| *cell *= factor.max(FLOOR));
    if nth % 16 == 15 {
        normalise(row);
    }
}

/// Inverse programming: Π P(sensor | decision), up to a constant.
pub(crate) fn evidence(model: &Model, step: &[u16]) -> Vec<f64> {
    let mut evidence = vec![1.0; model.decisions()];
    for (sensor, &value) in step[..model.shape().sensors().len()].iter().enumerate() {
        let table = model.table(Part::Sensor(sensor));
        let factors = (0..model.decisions()).map(|d| table.row(0, d)[usize::from(value)]);
        multiply(&mut evidence, factors, sensor);
    }
    normalise(&mut evidence);
    evidence
}

/// Puts P(decision | last, sensors) in `row`.
pub(crate) fn next_decision(model: &Model, evidence: &[f64], last: usize, row: &mut Vec<f64>) {
    evidence.clone_into(row);
    multiply(row, model.table(Part::Transition).row(0, last).iter().copied(), 0);
    normalise(row);
}

/// Fusion by enhanced coherence: puts Π P(motor | sensor, decision) / Z in `row`.
pub(crate) fn fuse(model: &Model, step: &[u16], decision: usize, motor: usize, row: &mut Vec<f64>) {
    row.clear();
    row.resize(model.shape().motors()[motor].values, 1.0);
    for (sensor, &value) in step[..model.shape().sensors().len()].iter().enumerate() {
        let opinion = model.table(Part::Motor { sensor, motor }).row(value.into(), decision);
        multiply(row, opinion.iter().copied(), sensor);
    }
    normalise(row);
}

/// A random start. The motor tables stay flat, so the sensors first tell the decisions apart.
pub(crate) fn scatter(model: &mut Model, random: &mut impl Rng) {
    for sensor in 0..model.shape().sensors().len() {
        model.table_mut(Part::Sensor(sensor)).scatter(random);
    }
    model.table_mut(Part::Transition).make_sticky();
}

pub(crate) fn learn(
    model: Model,
    data: &Data,
    params: &Params,
    watch: &dyn Fn(usize, f64, &Model),
) -> Run {
    let mut learner = Learner { tallies: model.clone(), model, motors: params.motors };
    for part in learner.model.parts() {
        learner.tallies.table_mut(part).cells.fill(CAUTION);
    }
    let mut losses = Vec::new();
    for pass in 0..=params.iterations.min(PASSES) {
        if pass > 0 {
            learner.begin_pass(params.smoothing);
            data.sequences().for_each(|steps| learner.follow(steps));
        }
        losses.push(learner.model.log_loss(data).expect("the data were checked"));
        watch(pass, losses[pass], &learner.model);
    }
    Run { model: learner.model, losses }
}

struct Learner {
    model: Model,
    /// The counts behind each table, or for fitted motor tables their summed squared gradients.
    tallies: Model,
    motors: MotorTables,
}

impl Learner {
    fn begin_pass(&mut self, smoothing: f64) {
        for part in self.model.parts() {
            if !matches!(part, Part::Motor { .. }) || self.motors == MotorTables::Counted {
                let tallies = self.tallies.table_mut(part);
                let pseudo = smoothing / tallies.size()[2] as f64;
                tallies.cells.fill(pseudo);
                add(&mut tallies.cells, &self.model.table(part).cells, INERTIA);
            }
        }
    }

    /// Adds each step's filtered counts at once, so the next step is judged by the new tables.
    fn follow<'a>(&mut self, steps: impl Iterator<Item = &'a [u16]>) {
        let shape = self.model.shape().clone();
        let (decisions, sensors) = (self.model.decisions(), shape.sensors().len());
        let mut belief = self.model.table(Part::Start).row(0, 0).to_vec();
        let mut fused = vec![Vec::new(); decisions * shape.motors().len()];
        let mut pairs = vec![0.0; decisions * decisions];
        for step in steps {
            let mut fit = evidence(&self.model, step);
            for (at, row) in fused.iter_mut().enumerate() {
                let (motor, decision) = (at / decisions, at % decisions);
                fuse(&self.model, step, decision, motor, row);
                fit[decision] *= row[usize::from(step[sensors + motor])].max(FLOOR);
            }
            for (last, row) in pairs.chunks_mut(decisions).enumerate() {
                row.fill(0.0);
                add(row, &fit, belief[last]);
                multiply(row, self.model.table(Part::Transition).row(0, last).iter().copied(), 0);
            }
            normalise(&mut pairs);
            belief.fill(0.0);
            for (last, row) in pairs.chunks(decisions).enumerate() {
                add(&mut belief, row, 1.0);
                self.count(Part::Transition, 0, last, |counts| add(counts, row, 1.0));
            }
            for (decision, &weight) in belief.iter().enumerate().filter(|b| *b.1 > NEGLIGIBLE) {
                for (sensor, &value) in step[..sensors].iter().enumerate() {
                    let value = usize::from(value);
                    self.count(Part::Sensor(sensor), 0, decision, |counts| counts[value] += weight);
                    for (motor, &done) in step[sensors..].iter().enumerate() {
                        let (part, done) = (Part::Motor { sensor, motor }, usize::from(done));
                        match self.motors {
                            MotorTables::Kept => {}
                            MotorTables::Counted => {
                                self.count(part, value, decision, |counts| counts[done] += weight);
                            }
                            MotorTables::Fitted => {
                                let expected = &fused[motor * decisions + decision];
                                self.nudge(part, [value, decision], expected, done, weight);
                            }
                        }
                    }
                }
            }
        }
    }

    fn count(&mut self, part: Part, value: usize, decision: usize, change: impl Fn(&mut [f64])) {
        let counts = self.tallies.table_mut(part).row_mut(value, decision);
        change(counts);
        let row = self.model.table_mut(part).row_mut(value, decision);
        row.copy_from_slice(counts);
        normalise(row);
    }

    /// One step up the gradient of the fused distribution's log-likelihood.
    fn nudge(&mut self, part: Part, at: [usize; 2], expected: &[f64], done: usize, weight: f64) {
        let squares = self.tallies.table_mut(part).row_mut(at[0], at[1]);
        let row = self.model.table_mut(part).row_mut(at[0], at[1]);
        for (value, ((cell, square), expected)) in
            row.iter_mut().zip(squares).zip(expected).enumerate()
        {
            let gradient = weight * (f64::from(u8::from(value == done)) - expected);
            *square += gradient * gradient;
            *cell *= 1.0 + RATE * gradient / square.sqrt();
        }
        normalise(row);
    }
}
