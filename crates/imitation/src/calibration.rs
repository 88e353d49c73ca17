//! Calibration in closed loop, so that a model's skill and rhythm are its teacher's.
//!
//! Tables that predict the teacher well still play worse, since each error leads to the next. So the
//! model plays the learned game with its odds tilted ever more toward what the rules advise (as in
//! Jacob et al. 2022), until it does as well as the teacher did. At each rung, iterative proportional
//! fitting finds weights that make it keep and change its inputs as often as the teacher, however
//! long it has held them.

use std::collections::BTreeMap;

use anyhow::Result;
use onlooker_bayes::{Data, Filter};
use onlooker_rules::Outlook;
use onlooker_scene::{Action, Buttons, in_parallel};

use crate::Imitator;
use crate::policy::{Policy, actions};
use crate::rhythm::{Calibration, Hold};
use crate::worlds::screen::Gesture;
use crate::worlds::{Practice, Tally};

/// The heeds that are tried, in order: toward a catch, and along a route. A catch hangs on the
/// teacher's timing, so there the odds are raised to the heed's square root too, which is the paper's
/// sharpening. For a teacher who shows neither, that is all.
const CATCH_HEEDS: [f64; 4] = [1.0, 1.5, 2.2, 3.0];
const ROUTE_HEEDS: [f64; 4] = [1.0, 2.0, 4.0, 10.0];
/// The least and the most caution. It is raised for as long as the model runs more risk than the teacher.
const CAUTIONS: [f64; 2] = [Outlook::BOLD as f64, 200.0];
/// Risks within this factor of the teacher's are the same.
const SAME_RISK: f64 = 1.2;
/// Of rungs that all fall short the higher is kept, unless it plays worse by this much.
const CLEARLY_WORSE: f64 = 0.8;
/// Rounds of play at each rung, and at the one that is kept.
const ROUNDS: [u64; 2] = [3, 5];
/// A round is this many games side by side, each as long as its share of the teacher's play, within limits.
const GAMES: u64 = 4;
const ROUND_STEPS: [usize; 2] = [8000, 16_000];
const FITTING_PASSES: usize = 4;
/// The steps that the model's own prediction is worth, beside the teacher's steps of a hold.
const PRIOR_STEPS: f64 = 2.0;
/// The steps added to both sides of a ratio, so that what is never done moves no weight.
const DOUBT: f64 = 0.05;
/// The events added to both sides of a ratio of skill, so that what is rare counts for little.
const FEW_EVENTS: f64 = 3.0;

/// For each class of hold, the model's odds of each action at each step that followed one.
type Samples = BTreeMap<Hold, Vec<Vec<f64>>>;

impl Calibration {
    /// `data` is the teacher's play as it was recorded.
    pub fn fit(imitator: &Imitator, data: &Data, practice: &Practice, seed: u64) -> Result<Self> {
        let (taught, shares) = teacher(imitator, data)?;
        let steps = data.steps().clamp(ROUND_STEPS[0], ROUND_STEPS[1]) / GAMES as usize;
        let gestures = Policy::new(imitator, &practice.kinds, 0)?.gestures;
        // In play no weight may favour a direction: a model that strayed to one side would be held there.
        let undirected = |Hold(last, steps), next: usize| {
            let [last, next] = [last, next].map(|it| gestures[it]);
            let sort = |(buttons, by): Gesture| {
                (buttons.direction() != [0; 2], by.abs(), buttons.contains(Buttons::FIRE))
            };
            let way = |(buttons, by): Gesture| (buttons.direction(), by.signum());
            (steps, sort(last), sort(next), way(last) == way(next))
        };
        let mut round = 0;
        // Gives how its play went, after the first round.
        let mut practise = |calibration: &mut Self, rounds: u64| {
            let mut total = Tally::default();
            for nth in 0..rounds {
                round += 1;
                let play = |game: u64| {
                    let seed = seed.wrapping_mul(1000).wrapping_add(round * GAMES + game);
                    practice.play(imitator, calibration, steps, seed)
                };
                let (mut samples, mut latest) = (Samples::new(), Tally::default());
                for (own, tally) in in_parallel(Vec::from_iter(0..GAMES), play)? {
                    own.into_iter()
                        .for_each(|(hold, odds)| samples.entry(hold).or_default().extend(odds));
                    latest = latest.plus(tally);
                }
                total = if nth > 0 { total.plus(latest) } else { total };
                if let Some(caution) =
                    calibration.caution.as_mut().filter(|_| calibration.heed > Some(1.0))
                {
                    // The steps shrink (Robbins and Monro 1951), or the last round's luck would set it.
                    let gain = 2.0 / (nth + 1) as f64;
                    *caution = (*caution * practice.rashness(latest).powf(gain))
                        .clamp(CAUTIONS[0], CAUTIONS[1])
                        .round();
                }
                calibration.match_rhythm(&samples, &shares, undirected);
            }
            anyhow::Ok(total)
        };
        let at_power = |power: f64| {
            // These weights leave the rhythm alone, and sharpen what the sensors add to it.
            let weights = |shares: &Vec<f64>| {
                shares.iter().map(|it| it.max(1e-6).powf(1.0 - power)).collect()
            };
            let rhythm = shares.iter().map(|(hold, shares)| (*hold, weights(shares))).collect();
            let mut calibration = Self { power, rhythm, ..Self::default() };
            (0..2).for_each(|_| {
                calibration.match_rhythm(&taught, &shares, |hold, action| (hold, action))
            });
            calibration
        };
        let (looks_ahead, catch) =
            (imitator.senses.world.has_routes(), &imitator.senses.fitting.steering.catch);
        let follows_route = looks_ahead && catch.is_none() && practice.teacher.follows_route();
        let at_rung = |rung: f64, caution: f64| Self {
            heed: (follows_route || catch.is_some()).then_some(rung),
            caution: follows_route.then_some(caution),
            catch: catch.clone(),
            ..at_power(if follows_route { 1.0 } else { (rung.sqrt() * 100.0).round() / 100.0 })
        };
        let (mut best, mut caution) = (None::<(f64, f64)>, CAUTIONS[0]);
        for rung in if follows_route { ROUTE_HEEDS } else { CATCH_HEEDS } {
            let mut tried = at_rung(rung, caution);
            let play = practise(&mut tried, ROUNDS[0])?;
            let short = practice.shortfall(play, follows_route && rung > 1.0);
            let rash = follows_route.then(|| (practice.rashness(play) / SAME_RISK).ln());
            let short = rash.into_iter().fold(short, f64::max);
            caution = tried.caution.unwrap_or(caution);
            best = match best {
                Some((lower, by)) if short < 0.0 => {
                    Some((lower * (rung / lower).powf(by / (by - short)), 0.0))
                }
                Some((_, by)) if short > by + CLEARLY_WORSE => best,
                _ => Some((rung, short)),
            };
            if short <= 0.0 {
                break;
            }
        }
        let mut calibration =
            at_rung((best.map_or(1.0, |(rung, _)| rung) * 100.0).round() / 100.0, caution);
        practise(&mut calibration, ROUNDS[1])?;
        let weights = calibration.rhythm.iter_mut().flat_map(|it| &mut it.1);
        weights.for_each(|it| *it = format!("{it:.3e}").parse().unwrap_or(*it));
        Ok(calibration)
    }

    /// Moves the weights until, on these steps, each `sort` of change from a hold to an action would
    /// have the teacher's share.
    fn match_rhythm<Sort: Ord>(
        &mut self,
        samples: &Samples,
        shares: &BTreeMap<Hold, Vec<f64>>,
        sort: impl Fn(Hold, usize) -> Sort,
    ) {
        let raise = |steps: &Vec<Vec<f64>>| {
            Vec::from_iter(steps.iter().flatten().map(|it| it.powf(self.power)))
        };
        let raised = Vec::from_iter(
            self.rhythm.iter().map(|it| samples.get(&it.0).map_or(Vec::new(), raise)),
        );
        for _ in 0..FITTING_PASSES {
            let mut sums = BTreeMap::<Sort, [f64; 2]>::new();
            for ((hold, weights), steps) in self.rhythm.iter().zip(&raised) {
                let (steps, mut expected) = (steps.chunks(weights.len()), vec![0.0; weights.len()]);
                for step in steps.clone() {
                    let each = || step.iter().zip(weights).map(|(odds, weight)| odds * weight);
                    let total = each().sum::<f64>().max(f64::MIN_POSITIVE);
                    expected.iter_mut().zip(each()).for_each(|(sum, it)| *sum += it / total);
                }
                for (action, (share, expected)) in shares[hold].iter().zip(expected).enumerate() {
                    let sum = sums.entry(sort(*hold, action)).or_insert([DOUBT; 2]);
                    *sum = [sum[0] + share * steps.len() as f64, sum[1] + expected];
                }
            }
            for (hold, weights) in &mut self.rhythm {
                for (action, weight) in weights.iter_mut().enumerate() {
                    let [wanted, expected] = sums[&sort(*hold, action)];
                    *weight = (*weight * wanted / expected).min(1e90);
                }
            }
        }
    }
}

/// The model's odds over the teacher's play, and the share of each action after each class of hold.
fn teacher(imitator: &Imitator, data: &Data) -> Result<(Samples, BTreeMap<Hold, Vec<f64>>)> {
    let (actions, sensors) = (actions(data.shape())?, data.shape().sensors().len());
    let (mut samples, mut shares) = (Samples::new(), BTreeMap::new());
    for steps in data.first(3 * ROUND_STEPS[1]).sequences() {
        let (mut filter, mut hold) = (Filter::new(&imitator.model), None);
        for step in steps {
            let action = actions.binary_search_by(|it| it[..].cmp(&step[sensors..])).unwrap_or(0);
            if let Some(class) = hold.map(Hold::class) {
                samples.entry(class).or_default().push(filter.foresee(
                    &step[..sensors],
                    &actions,
                    &[],
                )?);
                shares.entry(class).or_insert_with(|| vec![0.0; actions.len()])[action] += 1.0;
            }
            filter.observe(step)?;
            hold = Some(Hold::after(hold, action));
        }
    }
    for (counts, steps) in shares.values_mut().zip(samples.values()) {
        let total = steps.len() as f64;
        for (action, count) in counts.iter_mut().enumerate() {
            let predicted = steps.iter().map(|odds| odds[action]).sum::<f64>() / total;
            *count = (*count + PRIOR_STEPS * predicted) / (total + PRIOR_STEPS);
        }
    }
    Ok((samples, shares))
}

impl Practice {
    /// How far some play falls short of the teacher's where it does so most, on a logarithmic scale.
    fn shortfall(&self, play: Tally, heeds_route: bool) -> f64 {
        let (teacher, share) = (self.teacher, play.steps as f64 / self.teacher.steps as f64);
        let excess = |own: f64, theirs: u64| {
            ((own + FEW_EVENTS) / (share * theirs as f64 + FEW_EVENTS)).ln()
        };
        // Few deaths are learned, and the copy deals the rest at random, so a small excess is chance.
        let chance = if heeds_route { 2.0 * (play.losses as f64).sqrt() } else { 0.0 };
        f64::max(
            -excess(play.gains as f64, teacher.gains),
            excess(play.losses as f64 - chance, teacher.losses),
        )
    }

    /// How many times the teacher's risk some play runs.
    fn rashness(&self, play: Tally) -> f64 {
        let risk = |tally: Tally| (tally.exposure + FEW_EVENTS) / tally.steps as f64;
        risk(play) / risk(self.teacher)
    }

    fn play(
        &self,
        imitator: &Imitator,
        calibration: &Calibration,
        steps: usize,
        seed: u64,
    ) -> Result<(Samples, Tally)> {
        let (world, mut game) = (&imitator.senses.world, self.game.clone());
        let mut policy = Policy::new(imitator, &self.kinds, seed)?;
        let (mut samples, mut tally) = (Samples::new(), Tally::default());
        let has_knob = imitator.senses.profile().is_some_and(|it| it.paddle.is_some());
        game.reseed(!seed);
        for _ in 0..steps {
            let (buttons, pointer) = policy.act(Some(calibration))?;
            if let Some(hold) = policy.bent_hold() {
                samples.entry(hold.class()).or_default().push(std::mem::take(&mut policy.odds));
            }
            // At the console a knob is not turned past its ends, and the rhythm must allow for that.
            let is_dropped = has_knob && policy.features.overshoots(buttons);
            let buttons = if is_dropped { Buttons(buttons.0 & Buttons::FIRE.0) } else { buttons };
            let turn = pointer.and_then(|place| game.steer([place; 2])).unwrap_or_default();
            let outcome = game.step(Action { buttons: buttons | turn, pointer: None });
            tally.add(outcome.points, outcome.life_lost, policy.features.ways());
            policy.see((&game.scene(), &game.status()), &self.kinds, pointer, world.nodes())?;
            if outcome.over {
                game.reset();
            }
        }
        Ok((samples, tally))
    }
}
