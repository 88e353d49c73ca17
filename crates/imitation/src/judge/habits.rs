//! A player's sessions, summed up as distributions.

use std::collections::{BTreeMap, BTreeSet};

use onlooker_report::Spread;
use onlooker_scene::Buttons;
use serde::Serialize;

use super::trajectory::{Rallies, Trajectory};

/// Whole numbers, with the share of each.
pub type Shares = BTreeMap<i64, f64>;

#[derive(Debug, Clone, Serialize)]
pub struct Habits {
    pub sessions: usize,
    pub minutes: f64,
    /// The share of frames in which each input is held.
    pub actions: BTreeMap<Buttons, f64>,
    pub presses_a_minute: f64,
    /// In frames, for inputs and for the pauses between them.
    pub mean_hold: Option<f64>,
    pub mean_pause: Option<f64>,
    pub rallies: Option<Rallies>,
    pub return_share: Option<f64>,
    /// The mean over sessions of their finished games' scores, as `summary` gives it.
    pub score: Option<f64>,
    pub points_a_minute: Option<f64>,
    pub lives_lost_a_minute: Option<f64>,
    /// For each display, such as a score.
    pub changes_a_minute: BTreeMap<String, f64>,
    #[serde(skip)]
    pub holds: [Shares; 2],
    /// Columns, then rows.
    #[serde(skip)]
    pub positions: [Shares; 2],
}

fn shares<T: Ord>(values: impl Iterator<Item = T>) -> BTreeMap<T, f64> {
    let mut counts = BTreeMap::<T, f64>::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1.0);
    let total: f64 = counts.values().sum();
    counts.values_mut().for_each(|count| *count /= total);
    counts
}

/// How much more often each value comes in `a` than in `b`, in order of value.
fn excesses<'a, T: Ord>(
    a: &'a BTreeMap<T, f64>,
    b: &'a BTreeMap<T, f64>,
) -> impl Iterator<Item = f64> {
    let values: BTreeSet<&T> = a.keys().chain(b.keys()).collect();
    values.into_iter().map(|value| a.get(value).unwrap_or(&0.0) - b.get(value).unwrap_or(&0.0))
}

/// The larger Kolmogorov-Smirnov distance of two pairs of distributions.
fn widest_gap(a: &[Shares; 2], b: &[Shares; 2]) -> f64 {
    let gaps = a.iter().zip(b).flat_map(|(a, b)| {
        excesses(a, b).scan(0.0, |gap, excess| {
            *gap += excess;
            Some(f64::abs(*gap))
        })
    });
    gaps.fold(0.0, f64::max)
}

impl Habits {
    pub fn of(sessions: &[Trajectory]) -> Self {
        let moments = || sessions.iter().flat_map(|session| &session.moments);
        let minutes: f64 =
            sessions.iter().map(|it| it.moments.len() as f64 / it.frame_rate / 60.0).sum();
        let rate = |count: usize| count as f64 / minutes.max(f64::MIN_POSITIVE);
        let lengths = |is_pause: bool| {
            let all = sessions.iter().flat_map(|session| Trajectory::holds(&session.moments));
            all.filter(move |hold| (hold.0 == Buttons::NONE) == is_pause).map(|hold| hold.1 as i64)
        };
        let holds = [false, true].map(|is_pause| shares(lengths(is_pause)));
        let [mean_hold, mean_pause] = holds.each_ref().map(|shares| {
            shares.iter().map(|(&frames, share)| frames as f64 * share).reduce(|a, b| a + b)
        });
        let rallies = sessions.iter().filter_map(Trajectory::rallies).reduce(|a, b| Rallies {
            returns: a.returns + b.returns,
            points_lost: a.points_lost + b.points_lost,
            points_won: a.points_won + b.points_won,
        });
        let share = |it: Rallies| f64::from(it.returns) / f64::from(it.returns + it.points_lost);
        let mut changes_a_minute = BTreeMap::<String, f64>::new();
        for (name, &count) in sessions.iter().flat_map(|session| &session.changes) {
            *changes_a_minute.entry(name.clone()).or_default() += rate(count as usize);
        }
        let episodes = || sessions.iter().flat_map(|session| &session.episodes);
        let points = episodes().filter_map(|game| Some(game.score? as f64)).reduce(|a, b| a + b);
        let lives_lost = episodes().filter_map(|game| game.lives_lost).reduce(|a, b| a + b);
        let mean = |values: Vec<f64>| (!values.is_empty()).then(|| Spread::of(values).mean);
        let score = |session: &Trajectory| {
            let finished = session.episodes.iter().filter(|game| game.finished);
            mean(finished.filter_map(|game| Some(game.score? as f64)).collect())
        };
        Self {
            score: mean(sessions.iter().filter_map(score).collect()),
            points_a_minute: points.map(|points| points * rate(1)),
            lives_lost_a_minute: lives_lost.map(|count| rate(count as usize)),
            sessions: sessions.len(),
            minutes,
            actions: shares(moments().map(|moment| moment.buttons)),
            presses_a_minute: rate(lengths(false).count()),
            mean_hold,
            mean_pause,
            rallies,
            return_share: rallies.map(share).filter(|share| share.is_finite()),
            changes_a_minute,
            holds,
            positions: [0, 1]
                .map(|axis| shares(moments().filter_map(|it| Some(it.place?[axis] as i64)))),
        }
    }

    /// Between hold times, between action frequencies (total variation), and between positions.
    pub fn distances(&self, other: &Self) -> [f64; 3] {
        let actions = excesses(&self.actions, &other.actions).map(f64::abs).sum::<f64>() / 2.0;
        [
            widest_gap(&self.holds, &other.holds),
            actions,
            widest_gap(&self.positions, &other.positions),
        ]
    }
}
