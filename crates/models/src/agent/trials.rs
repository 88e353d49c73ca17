//! Learns which habit pays, by keeping to each for a few seconds of real play. Like habits share their
//! evidence through a Gaussian process, and the next is chosen by its upper bound (Srinivas et al. 2010).

use std::mem::take;

use serde::{Deserialize, Serialize};

use super::habit::Habit;

const TRIAL_SECONDS: f64 = 10.0;
/// Which habits each trial is for. Values only get good by being tried, and the many blind habits
/// would crowd out the rest.
const ROTA: [fn(&Habit) -> bool; 5] = [
    |habit| *habit == Habit::Plan,
    |habit| *habit == Habit::Values,
    |habit| *habit == Habit::Shielded,
    |habit| !habit.is_blind(),
    |habit| habit.is_blind(),
];
/// How alike two habits are that differ in one lean, or in the shield.
const LIKENESS: f64 = 0.6;
/// Before any trial, in spreads of a trial's outcome: how much habits differ, and what sight adds.
const PRIOR_SPREAD: f64 = 0.6;
const PRIOR_GAIN: f64 = 0.3;
/// A trial goes to the habit that is best if so many standard deviations better than it seems, and
/// the agent settles on the one that is best if so many worse.
const OPTIMISM: f64 = 1.5;
const CAUTION: f64 = 2.0;
/// A blind habit's trials gain from where the others left the player, so its points count for this share,
/// or for less if that is what such habits have got alone.
const BLIND_SHARE: f64 = 0.5;
/// A proof lasts at most so many trials, and proofs take at most about this share of all.
const PROOF_TRIALS: u32 = 12;
const PROOF_SHARE: f64 = 0.1;
/// A trial's points count for no more than so many spreads, since a windfall is seldom its own work.
const WINDFALL: f64 = 4.0;
const LEAST_SPREAD: f64 = 1e-4;
/// A game is taken to end as soon as so many more deaths in each trial would end it.
const TIME_LIMIT: f64 = 0.1;
/// What a new model leaves of the evidence on the plan.
const KEPT: f64 = 0.3;
/// What each trial leaves of the evidence on the values, as they go on learning.
const VALUES_KEPT: f64 = 0.992;
/// A new model has failed if, after so many trials, it plays so many standard errors worse.
const PROBATION: f64 = 20.0;
const FAILURE: f64 = 2.0;

/// Sums over trials: of their points and their deaths, and of the points' squares.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
struct Record {
    trials: f64,
    sums: [f64; 2],
    squares: f64,
}

impl Record {
    fn plus(self, other: Self, weight: f64) -> Self {
        Self {
            trials: self.trials + weight * other.trials,
            sums: [0, 1].map(|at| self.sums[at] + weight * other.sums[at]),
            squares: self.squares + weight * other.squares,
        }
    }

    fn fade(&mut self, kept: f64) {
        *self = Self::default().plus(*self, kept);
    }

    /// The means and the spreads of a trial's points and deaths.
    fn moments(self) -> ([f64; 2], [f64; 2]) {
        let trials = self.trials.max(1.0);
        let usual = self.sums.map(|sum| sum / trials);
        // Deaths are taken to come as a Poisson process.
        let variances = [self.squares / trials - usual[0].powi(2), usual[1]];
        (usual, variances.map(|it| it.max(0.0).sqrt().max(LEAST_SPREAD)))
    }
}

/// How blind habits have fared alone, from the start of a game.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
struct Proof {
    trials: f64,
    /// What they got, and what their earlier trials had promised.
    points: f64,
    promised: f64,
    /// Of the one in progress: the trials that are left, and the points promised for each.
    left: u32,
    promise: f64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Trials {
    records: Vec<Record>,
    /// The first step of each trial with its habit, and the last one's share done and points so far.
    turns: Vec<(u64, usize)>,
    progress: f64,
    points: f64,
    proof: Proof,
    /// The latest trials of the habits that look through the model.
    form: Record,
}

impl Trials {
    /// Takes in a step's points, and starts the next trial when one is due. A blind habit that leads
    /// when a game starts has to prove itself, by playing that alone.
    pub fn note(&mut self, all: &[Habit], step: u64, rate: f64, points: f64, is_first: bool) {
        self.records.resize(all.len(), Record::default());
        self.progress += 1.0 / (TRIAL_SECONDS * rate).ceil();
        self.points += points;
        let may_prove = is_first && self.proof.trials <= PROOF_SHARE * self.turns.len() as f64;
        let leader = may_prove.then(|| self.best(all, |_| true, -CAUTION, BLIND_SHARE));
        let leader = leader.filter(|at| all[*at].is_blind());
        if self.progress < 1.0 - 1e-9 && leader.is_none() && !(is_first && self.proof.left > 0) {
            return;
        }
        let at = self.close(all, step);
        self.proof.left = if is_first { 0 } else { self.proof.left.saturating_sub(1) };
        if let Some(Record { trials, sums, .. }) = leader.map(|at| self.records[at]) {
            (self.proof.left, self.proof.promise) = (PROOF_TRIALS, sums[0] / trials.max(1.0));
        }
        let turn =
            || self.best(all, ROTA[(self.turns.len() + 1) % ROTA.len()], OPTIMISM, BLIND_SHARE);
        let next = leader.or((self.proof.left > 0).then_some(at)).unwrap_or_else(turn);
        self.turns.push((step + 1, next));
    }

    /// Books the trial in progress, and gives its habit.
    fn close(&mut self, all: &[Habit], step: u64) -> usize {
        let ([usual, _], [spread, _]) = self.total().moments();
        let most = if spread > LEAST_SPREAD { usual + WINDFALL * spread } else { f64::MAX };
        let (trials, points) = (take(&mut self.progress), take(&mut self.points).min(most));
        let learners = self.records.iter_mut().zip(all).filter(|(_, own)| own.goes_by_values());
        learners.for_each(|(record, _)| record.fade(VALUES_KEPT));
        let at = self.at(step);
        self.form.fade(VALUES_KEPT);
        self.book(all, at, Record { trials, sums: [points, 0.0], squares: points.powi(2) });
        if self.proof.left > 0 {
            self.proof.trials += trials;
            self.proof.points += points;
            self.proof.promised += trials * self.proof.promise;
        }
        at
    }

    /// Blames a death on the habit of the step that caused it.
    pub fn blame(&mut self, all: &[Habit], step: u64) {
        self.book(all, self.at(step), Record { sums: [0.0, 1.0], ..Record::default() });
    }

    fn book(&mut self, all: &[Habit], at: usize, more: Record) {
        let form = all.get(at).filter(|own| !own.is_blind()).map(|_| &mut self.form);
        self.records.get_mut(at).into_iter().chain(form).for_each(|it| *it = it.plus(more, 1.0));
    }

    /// The habit that was on trial at a step.
    pub fn at(&self, step: u64) -> usize {
        self.turns[..self.turns.partition_point(|turn| turn.0 <= step)]
            .last()
            .map_or(0, |turn| turn.1)
    }

    /// For a new model. The values' evidence fades anyway.
    pub fn doubt_plan(&mut self, all: &[Habit]) {
        let plans = self.records.iter_mut().zip(all).filter(|(_, habit)| **habit == Habit::Plan);
        plans.for_each(|(record, _)| record.fade(KEPT));
        self.form = Record::default();
    }

    /// Whether play has surely gone worse since `former`, with a life worth the points that it brings.
    pub fn has_fallen_from(&self, former: &Self) -> bool {
        let [old, new] = [former.form, self.form];
        let ([points, deaths], spreads) = old.plus(new, 1.0).moments();
        let life = points.max(0.0) / (deaths + TIME_LIMIT);
        let worth = |form: Record| (form.sums[0] - life * form.sums[1]) / form.trials;
        let error =
            spreads[0].hypot(life * spreads[1]) * (1.0 / old.trials + 1.0 / new.trials).sqrt();
        old.trials.min(new.trials) >= PROBATION && worth(old) - worth(new) > FAILURE * error
    }

    /// Takes back the evidence that there was under a `former` model.
    pub fn go_back_to(&mut self, former: Self) {
        (self.records, self.form) = (former.records, former.form);
    }

    /// The habit that has surely paid best.
    pub fn winner(&self, all: &[Habit]) -> usize {
        let Proof { points, promised, .. } = self.proof;
        let share = if promised > 0.0 { points / promised } else { 1.0 };
        self.best(all, |_| true, -CAUTION, share.clamp(0.0, BLIND_SHARE))
    }

    fn total(&self) -> Record {
        self.records.iter().fold(Record::default(), |sum, own| sum.plus(*own, 1.0))
    }

    /// The habit whose points for each life may be most, by so many standard deviations. A blind
    /// one's count for a `share`.
    fn best(
        &self,
        all: &[Habit],
        is_allowed: fn(&Habit) -> bool,
        optimism: f64,
        share: f64,
    ) -> usize {
        let allowed = Vec::from_iter((0..all.len()).rev().filter(|at| is_allowed(&all[*at])));
        if let [only] = allowed[..] {
            return only;
        }
        let (usual, spreads) = self.total().moments();
        let prior = |habit: &Habit| {
            let gain = PRIOR_GAIN * f64::from(!habit.is_blind());
            [usual[0] + (gain - PRIOR_GAIN) * spreads[0], usual[1]]
        };
        let mut means = Vec::from_iter(all.iter().map(prior));
        let row = |one| Vec::from_iter(all.iter().map(|other| covariance(one, other)));
        let mut covariances = Vec::from_iter(all.iter().map(row));
        let records = self.records.iter().enumerate().take(all.len());
        for (at, record) in records.filter(|(_, record)| record.trials > 0.0) {
            let own = covariances[at].clone();
            let misses = [0, 1].map(|part| record.sums[part] / record.trials - means[at][part]);
            for ((mean, row), shared) in means.iter_mut().zip(&mut covariances).zip(&own) {
                let gain = shared / (own[at] + 1.0 / record.trials);
                *mean = [0, 1].map(|part| mean[part] + gain * misses[part]);
                row.iter_mut().zip(&own).for_each(|(covariance, own)| *covariance -= gain * own);
            }
        }
        let bound = |at: &usize| {
            let ([points, deaths], doubt) = (means[*at], covariances[*at][*at].max(0.0).sqrt());
            let deaths = deaths - 0.5 * optimism * doubt * spreads[1];
            let points = points + optimism * doubt * spreads[0];
            let is_blind = all[*at].is_blind();
            points.min(points * if is_blind { share } else { 1.0 }) / (deaths.max(0.0) + TIME_LIMIT)
        };
        allowed.into_iter().max_by(|a, b| bound(a).total_cmp(&bound(b))).unwrap_or(0)
    }
}

fn covariance(one: &Habit, other: &Habit) -> f64 {
    let likeness = match (one, other) {
        (Habit::Blind(own), Habit::Blind(theirs)) => LIKENESS
            .powi(own.iter().zip(theirs).filter(|(own, theirs)| own != theirs).count() as i32),
        _ if one != other && one.goes_by_values() && other.goes_by_values() => LIKENESS,
        _ => f64::from(one == other),
    };
    PRIOR_SPREAD.powi(2) * likeness
}

#[cfg(test)]
mod tests {
    use onlooker_scene::Buttons;
    use rand::{Rng, SeedableRng};

    use super::super::habit::Lean;
    use super::*;

    /// In a game that gives each habit its chances of a point and of a death in a second.
    fn winner(chances: impl Fn(Habit) -> [f64; 2]) -> Habit {
        let all =
            Habit::all(&[Buttons::LEFT, Buttons::RIGHT, Buttons::UP, Buttons::DOWN, Buttons::FIRE]);
        let (mut trials, mut random) =
            (Trials::default(), rand_chacha::ChaCha8Rng::seed_from_u64(1));
        for step in 0..2000 {
            let [is_point, is_death] =
                chances(all[trials.at(step)]).map(|it| random.random_bool(it));
            trials.note(&all, step, 1.0, is_point.into(), step % 200 == 0);
            if is_death {
                trials.blame(&all, step);
            }
        }
        all[trials.winner(&all)]
    }

    #[test]
    fn the_one_lean_that_pays_is_found_through_noise() {
        let pays = |habit| matches!(habit, Habit::Blind([_, Lean::Waggle, _]));
        assert!(pays(winner(|habit| [if pays(habit) { 0.4 } else { 0.1 }, 0.02])));
    }

    #[test]
    fn one_windfall_makes_no_winner() {
        let (all, mut trials) = (Habit::all(&[Buttons::FIRE]), Trials::default());
        let mut windfall = 5000.0;
        for step in 0..2000 {
            let points = match all[trials.at(step)] {
                Habit::Blind(_) if step > 1000 => std::mem::take(&mut windfall),
                habit => f64::from(habit == Habit::Values),
            };
            trials.note(&all, step, 1.0, points, false);
        }
        assert_eq!(all[trials.winner(&all)], Habit::Values);
    }

    #[test]
    fn a_blind_habit_that_only_reaps_what_the_values_set_up_is_no_winner() {
        let (all, mut trials) = (Habit::all(&[Buttons::FIRE]), Trials::default());
        let mut is_set_up = false;
        for step in 0..4000 {
            let habit = all[trials.at(step)];
            is_set_up = step % 120 != 0 && (is_set_up || habit.goes_by_values());
            let points = match habit {
                Habit::Blind(_) => 5.0 * f64::from(is_set_up),
                habit => f64::from(habit.goes_by_values()),
            };
            trials.note(&all, step, 1.0, points, step % 120 == 0);
        }
        assert!(all[trials.winner(&all)].goes_by_values());
    }

    #[test]
    fn a_model_fails_if_it_halves_the_points_or_the_lives_and_not_if_it_plays_as_well() {
        let all = Habit::all(&[Buttons::FIRE]);
        for (later, fails) in [([0.2, 0.1], true), ([0.4, 0.2], true), ([0.4, 0.1], false)] {
            let (mut trials, mut former) = (Trials::default(), Trials::default());
            let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
            for step in 0..2000 {
                if step == 1000 {
                    former = trials.clone();
                    trials.doubt_plan(&all);
                }
                let chances = if step < 1000 { [0.4, 0.1] } else { later };
                let [is_point, is_death] = chances.map(|it| random.random_bool(it));
                trials.note(&all, step, 1.0, is_point.into(), false);
                if is_death {
                    trials.blame(&all, step);
                }
            }
            assert_eq!(trials.has_fallen_from(&former), fails, "{later:?}");
        }
    }

    #[test]
    fn a_long_life_beats_both_quick_points_and_doing_nothing() {
        let chances = |habit| match habit {
            Habit::Plan => [0.6, 0.15],
            Habit::Values => [0.4, 0.02],
            _ => [0.0, 0.0],
        };
        assert_eq!(winner(chances), Habit::Values);
    }
}
