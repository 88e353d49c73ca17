//! Learns which habit pays, by holding each for a few seconds of real play. Like habits share their
//! evidence through a Gaussian process, and the next is chosen by its upper bound (Srinivas et al. 2010).

use onlooker_rules::Habit;
use serde::{Deserialize, Serialize};

const TRIAL_SECONDS: f64 = 10.0;
/// The plan alone is what a habit has to beat. Values only get good by being tried.
const ROTA: [Turn; 6] =
    [Turn::Plan, Turn::Values, Turn::Hope, Turn::Values, Turn::Hope, Turn::Hope];
/// How alike two habits are that differ in one lean, and in whether there is a plan.
const LIKENESS: [f64; 2] = [0.6, 0.25];
/// Before any trial, in spreads of a trial's return: how much habits differ, and what a plan adds.
const PRIOR_SPREAD: f64 = 0.6;
const PRIOR_GAIN: f64 = 0.3;
const OPTIMISM: f64 = 1.5;
/// What a new model leaves of the evidence on habits that plan.
const KEPT: f64 = 0.3;
/// What a trial of the values leaves of their earlier ones, as they go on learning.
const VALUES_KEPT: f64 = 0.98;

enum Turn {
    Plan,
    Values,
    /// The habit that may be best.
    Hope,
}

/// Sums over the trials of one habit.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
struct Record {
    trials: f64,
    points: f64,
    squares: f64,
    deaths: f64,
}

impl Record {
    fn fade(&mut self, kept: f64) {
        let Self { trials, points, squares, deaths } = self;
        [trials, points, squares, deaths].into_iter().for_each(|sum| *sum *= kept);
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Habits {
    records: Vec<Record>,
    /// The first step of each trial with its habit, and what the last has brought so far.
    turns: Vec<(u64, usize)>,
    steps: f64,
    points: f64,
    deaths: f64,
}

impl Habits {
    /// Takes in what a step brought, and starts the next trial when one is due.
    pub fn note(&mut self, all: &[Habit], step: u64, rate: f64, points: f64, is_death: bool) {
        self.records.resize(all.len(), Record::default());
        (self.steps, self.points, self.deaths) =
            (self.steps + 1.0, self.points + points, self.deaths + f64::from(is_death));
        if self.steps >= TRIAL_SECONDS * rate {
            let at = self.at(step);
            if let Some(record) = self.records.get_mut(at) {
                record.trials += 1.0;
                record.points += self.points;
                record.squares += self.points * self.points;
                record.deaths += self.deaths;
            }
            let valued = all.len() - 1;
            if at == valued {
                self.records[at].fade(VALUES_KEPT);
            }
            let next = match ROTA[self.turns.len() % ROTA.len()] {
                Turn::Plan => 0,
                Turn::Values => valued,
                Turn::Hope => self.best(all, OPTIMISM),
            };
            self.turns.push((step + 1, next));
            (self.steps, self.points, self.deaths) = (0.0, 0.0, 0.0);
        }
    }

    /// The habit that was on trial at a step.
    pub fn at(&self, step: u64) -> usize {
        self.turns[..self.turns.partition_point(|turn| turn.0 <= step)]
            .last()
            .map_or(0, |turn| turn.1)
    }

    pub fn doubt_plans(&mut self, all: &[Habit]) {
        let records = self.records.iter_mut().zip(all);
        records.filter(|(_, it)| !it.is_blind || it.is_valued).for_each(|(it, _)| it.fade(KEPT));
    }

    /// The habit whose return may be highest, by so many standard deviations.
    pub fn best(&self, all: &[Habit], optimism: f64) -> usize {
        let total = |part: fn(&Record) -> f64| self.records.iter().map(part).sum::<f64>();
        let trials = total(|record| record.trials).max(1.0);
        let [points, deaths] =
            [total(|record| record.points) / trials, total(|record| record.deaths) / trials];
        // At the whole of what a life brings, doing nothing would be as good as the usual play.
        let life = 0.5 * points.max(0.0) / deaths.max(0.1);
        let spread = (total(|record| record.squares) / trials - points * points
            + life * life * deaths)
            .max(1e-9)
            .sqrt();
        let likeness = |one: &Habit, other: &Habit| {
            let unlike =
                one.leans.iter().zip(other.leans).filter(|(own, theirs)| **own != *theirs).count();
            LIKENESS[0].powi(unlike as i32)
                * if one.is_blind == other.is_blind { 1.0 } else { LIKENESS[1] }
                * f64::from(one.is_valued == other.is_valued)
        };
        let leaning = |habit: &Habit| {
            habit.leans.iter().filter(|lean| **lean != Default::default()).count() as f64
        };
        let mut means = Vec::from_iter(
            all.iter()
                .map(|habit| PRIOR_GAIN * (f64::from(!habit.is_blind) - 0.25 * leaning(habit))),
        );
        let row = |one| {
            Vec::from_iter(all.iter().map(|other| PRIOR_SPREAD.powi(2) * likeness(one, other)))
        };
        let mut covariances = Vec::from_iter(all.iter().map(row));
        for (at, record) in self
            .records
            .iter()
            .enumerate()
            .take(all.len())
            .filter(|(_, record)| record.trials > 0.0)
        {
            let seen = ((record.points - life * record.deaths) / record.trials
                - (points - life * deaths))
                / spread;
            let (own, miss) = (covariances[at].clone(), seen - means[at]);
            for ((mean, row), shared) in means.iter_mut().zip(&mut covariances).zip(&own) {
                let gain = shared / (own[at] + 1.0 / record.trials);
                *mean += gain * miss;
                row.iter_mut()
                    .zip(&own)
                    .for_each(|(covariance, shared)| *covariance -= gain * shared);
            }
        }
        let bound = |at: &usize| means[*at] + optimism * covariances[*at][*at].max(0.0).sqrt();
        (0..all.len()).rev().max_by(|a, b| bound(a).total_cmp(&bound(b))).unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use onlooker_rules::Lean;
    use onlooker_scene::Buttons;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn the_one_lean_that_pays_is_found_through_noise() {
        let all =
            Habit::all(&[Buttons::LEFT, Buttons::RIGHT, Buttons::UP, Buttons::DOWN, Buttons::FIRE]);
        let (mut habits, mut random) =
            (Habits::default(), rand_chacha::ChaCha8Rng::seed_from_u64(1));
        for step in 0..1500 {
            let habit = all[habits.at(step)];
            let chance = if habit.is_blind && habit.leans[1] == Lean::Waggle { 0.4 } else { 0.1 };
            habits.note(
                &all,
                step,
                1.0,
                f64::from(random.random_bool(chance)),
                random.random_bool(0.02),
            );
        }
        let best = all[habits.best(&all, -1.0)];
        assert!(best.is_blind && best.leans[1] == Lean::Waggle, "{best:?}");
    }
}
