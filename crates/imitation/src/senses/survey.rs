//! How well discrete quantities foretell the actions, judged on the training data alone.

use std::collections::BTreeMap;

use super::readings::Cell;

/// Numbers are first cut into this many ranges of equal counts, which are then merged.
const FINE_RANGES: usize = 40;
/// Each part of the steps is predicted from the others.
const FOLDS: usize = 4;
/// The counts that a combination of values borrows from its parts, for each action in contention.
const SMOOTHING: f32 = 4.0;
/// The rarest actions and motor values past these counts are lumped together.
const MOST_ACTIONS: usize = 96;
const MOST_MOTOR_VALUES: usize = 12;

/// One discrete value for each step.
#[derive(Debug, Clone)]
pub struct Series {
    pub values: Vec<u16>,
    pub count: usize,
}

impl Series {
    /// Numbers the commonest of `items` from 0, and gives all the rest the last number.
    fn of_commonest<T: Ord + Copy>(items: &[T], most: usize) -> Self {
        let mut counts = BTreeMap::<T, usize>::new();
        items.iter().for_each(|&item| *counts.entry(item).or_default() += 1);
        let mut order: Vec<(T, usize)> = counts.into_iter().collect();
        order.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let numbers: BTreeMap<T, u16> =
            order.iter().enumerate().map(|(at, item)| (item.0, at.min(most - 1) as u16)).collect();
        Self {
            values: items.iter().map(|item| numbers[item]).collect(),
            count: order.len().min(most),
        }
    }

    pub fn varies(&self) -> bool {
        self.values.iter().any(|&value| value != self.values[0])
    }

    /// The combinations of two.
    fn with(&self, other: &Self) -> Self {
        let join = |(a, b): (&u16, &u16)| a * other.count as u16 + b;
        Self {
            values: self.values.iter().zip(&other.values).map(join).collect(),
            count: self.count * other.count,
        }
    }

    fn delayed(&self) -> Self {
        let values = [0].iter().chain(&self.values).take(self.values.len()).copied().collect();
        Self { values, count: self.count }
    }
}

/// What some series foretell of the action.
#[derive(Clone)]
pub struct Forecast {
    known: Series,
    /// `[value][fold][action]`, each from the other folds. All 0 for a value that never comes.
    shares: Vec<f32>,
    /// Cross-validated nats a step.
    pub loss: f64,
}

/// What the player did at each step.
pub struct Survey {
    action: Series,
    /// For each motor: its last value with its new one, and how many values it has.
    changes: Vec<(Series, usize)>,
}

impl Survey {
    pub fn new(motors: &[Series]) -> Self {
        let steps = motors[0].values.len();
        let key = |step: usize| {
            motors
                .iter()
                .fold(0u64, |key, m| key.wrapping_mul(4099).wrapping_add(m.values[step].into()))
        };
        let keys: Vec<u64> = (0..steps).map(key).collect();
        let change = |motor: &Series| {
            let motor = Series::of_commonest(&motor.values, MOST_MOTOR_VALUES);
            (motor.delayed().with(&motor), motor.count)
        };
        Self {
            action: Series::of_commonest(&keys, MOST_ACTIONS),
            changes: motors.iter().map(change).collect(),
        }
    }

    /// What these series foretell together.
    pub fn forecast<'a>(&self, all: impl IntoIterator<Item = &'a Series>) -> Forecast {
        let nothing = Series { values: vec![0; self.action.values.len()], count: 1 };
        let chance = vec![1.0 / self.action.count as f32; FOLDS * self.action.count];
        let blind = Forecast { known: nothing.clone(), shares: chance, loss: 0.0 };
        all.into_iter().fold(self.extend(&blind, &nothing), |known, more| self.extend(&known, more))
    }

    pub fn of_last_action(&self) -> Forecast {
        self.forecast([&self.action.delayed()])
    }

    /// Adds a series. As in a model's tables, a rare combination is foretold by its parts.
    pub fn extend(&self, before: &Forecast, more: &Series) -> Forecast {
        let (known, actions) = (before.known.with(more), self.action.count);
        let (steps, width) = (known.values.len(), FOLDS * actions);
        let mut counts = vec![0.0f32; known.count * width];
        let mut is_met = vec![false; known.count];
        let stretch = steps.div_ceil(4 * FOLDS);
        let stretches = known.values.chunks(stretch).zip(self.action.values.chunks(stretch));
        for (at, (values, done)) in stretches.enumerate() {
            for (&value, &action) in values.iter().zip(done) {
                counts[usize::from(value) * width + at % FOLDS * actions + usize::from(action)] +=
                    1.0;
                is_met[usize::from(value)] = true;
            }
        }
        let rows = || (0..known.count * FOLDS).filter(|row| is_met[row / FOLDS]);
        // Where a row's parts are, among the rows of `before` and among those of `more`.
        let parts = |row: usize| {
            [row / FOLDS / more.count, row / FOLDS % more.count]
                .map(|value| value * width + row % FOLDS * actions)
        };

        // First the counts of the other folds, and how far `more` moves them from the forecast.
        let mut shares = vec![0.0f32; counts.len()];
        let mut leanings = vec![[1.0f32; 2]; more.count * width];
        for row in rows() {
            let ([old, new], taught) = (parts(row), &mut shares[row * actions..][..actions]);
            for other in (1..FOLDS).map(|step| row - row % FOLDS + (row + step) % FOLDS) {
                taught.iter_mut().zip(&counts[other * actions..]).for_each(|(sum, n)| *sum += n);
            }
            let total: f32 = taught.iter().sum();
            let cells = taught.iter().zip(&before.shares[old..]).zip(&mut leanings[new..]);
            for ((count, share), [observed, expected]) in cells {
                (*observed, *expected) = (*observed + count, *expected + total * share);
            }
        }
        let (mut loss, mut prior) = (0.0, vec![0.0; actions]);
        for row in rows() {
            let ([old, new], taught) = (parts(row), &mut shares[row * actions..][..actions]);
            let bent = before.shares[old..].iter().zip(&leanings[new..]);
            prior.iter_mut().zip(bent).for_each(|(it, (share, [a, b]))| *it = share * a / b + 1e-9);
            let sum: f32 = prior.iter().sum();
            let weight = SMOOTHING * prior.iter().map(|it| it.sqrt()).sum::<f32>().powi(2) / sum;
            let total = taught.iter().sum::<f32>() + weight;
            for ((share, prior), &count) in
                taught.iter_mut().zip(&prior).zip(&counts[row * actions..])
            {
                *share = (*share + weight * prior / sum) / total;
                if count > 0.0 {
                    loss -= f64::from(count * share.ln());
                }
            }
        }
        Forecast { known, shares, loss: loss / steps as f64 }
    }

    /// The edges of at most `ranges` ranges that best tell how each motor will change.
    pub fn edges(&self, cells: &[Cell], ranges: usize) -> Vec<f64> {
        let mut edges = quantiles(cells, FINE_RANGES);
        let width: usize = self.changes.iter().map(|change| change.0.count).sum();
        let mut tallies = vec![vec![0.0; width]; edges.len() + 1];
        for (step, number) in cells.iter().enumerate().filter_map(|(at, c)| Some((at, c.number()?)))
        {
            let tally = &mut tallies[edges.partition_point(|&edge| edge as f32 <= number)];
            let mut start = 0;
            for (change, _) in &self.changes {
                tally[start + usize::from(change.values[step])] += 1.0;
                start += change.count;
            }
        }
        let merged = |pair: &[Vec<f64>]| -> Vec<f64> {
            pair[0].iter().zip(&pair[1]).map(|(a, b)| a + b).collect()
        };
        let cost = |pair: &[Vec<f64>]| {
            self.entropy(&merged(pair)) - self.entropy(&pair[0]) - self.entropy(&pair[1])
        };
        let mut costs: Vec<f64> = tallies.windows(2).map(cost).collect();
        while edges.len() >= ranges {
            let at = (0..costs.len()).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0);
            tallies[at] = merged(&tallies[at..]);
            tallies.remove(at + 1);
            edges.remove(at);
            costs.remove(at);
            for near in at.saturating_sub(1)..costs.len().min(at + 1) {
                costs[near] = cost(&tallies[near..]);
            }
        }
        edges
    }

    /// The summed nats of each motor's new value given its last.
    fn entropy(&self, mut tally: &[f64]) -> f64 {
        let weigh = |count: f64| if count > 0.0 { count * count.ln() } else { 0.0 };
        let mut entropy = 0.0;
        for (change, values) in &self.changes {
            let own;
            (own, tally) = tally.split_at(change.count);
            for row in own.chunks(*values) {
                entropy += weigh(row.iter().sum()) - row.iter().copied().map(weigh).sum::<f64>();
            }
        }
        entropy
    }
}

/// The edges of at most `ranges` ranges of about equal counts, in as few digits as tell them apart.
pub fn quantiles(cells: &[Cell], ranges: usize) -> Vec<f64> {
    let sample = cells.iter().step_by((cells.len() / 4000) | 1);
    let mut numbers: Vec<f32> = sample.filter_map(|cell| cell.number()).collect();
    numbers.sort_by(f32::total_cmp);
    let mut edges = Vec::new();
    for at in (1..ranges).filter(|_| !numbers.is_empty()) {
        let number = numbers[at * numbers.len() / ranges];
        // A number that fills more than a range gets one to itself.
        let is_common = edges.last() == Some(&number);
        edges.extend(if is_common {
            numbers.get(numbers.partition_point(|&x| x <= number))
        } else {
            Some(&number)
        });
    }
    edges.sort_by(f32::total_cmp);
    edges.dedup();
    let shorten = |&edge: &f32| {
        let below = numbers[..numbers.partition_point(|&x| x < edge)].last()?;
        let digits = (0..9).filter_map(|digits| format!("{edge:.digits$e}").parse::<f64>().ok());
        digits.into_iter().find(|&short| *below < short as f32 && short as f32 <= edge)
    };
    edges.iter().filter_map(shorten).collect()
}
