//! Tells two players' clips apart, in sessions that training never saw.

use std::collections::BTreeSet;

use onlooker_report::{Estimate, Spread};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::features::Clip;
use super::{forest, logistic};

/// The sessions that each side needs, and that a player needs to be compared with themselves.
pub const FEWEST_SESSIONS: usize = 3;
pub const FEWEST_FOR_BASELINE: usize = 4;
const FOLDS: usize = 4;
/// The most ways in which one player's sessions are halved.
const HALVINGS: usize = 10;
/// The weight of the squared coefficients, against the loss summed over clips.
const PENALTY: f64 = 3.0;

type Session = [Clip];

/// The AUCs of logistic regression and of trees.
pub type Aucs = [Estimate; 2];

fn shuffled<'a>(sessions: &'a [Vec<Clip>], random: &mut ChaCha8Rng) -> Vec<&'a Session> {
    let mut sessions = Vec::from_iter(sessions.iter().map(Vec::as_slice));
    sessions.shuffle(random);
    sessions
}

/// One side's sessions against another's.
pub fn auc(sides: [&[Vec<Clip>]; 2], seed: u64) -> Option<Aucs> {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let is_enough = sides.iter().all(|side| side.len() >= FEWEST_SESSIONS);
    is_enough.then(|| held_out(&sides.map(|side| shuffled(side, random))))
}

/// Half of one player's sessions against the rest: the means over some halvings.
pub fn baseline(sessions: &[Vec<Clip>], seed: u64) -> Option<Aucs> {
    (sessions.len() >= FEWEST_FOR_BASELINE).then_some(())?;
    let (mut random, mut halvings) = (ChaCha8Rng::seed_from_u64(seed), BTreeSet::new());
    let mut sides = Vec::from_iter((0..sessions.len()).map(|at| 2 * at < sessions.len()));
    for _ in 0..10 * HALVINGS {
        sides.shuffle(&mut random);
        if halvings.len() < HALVINGS {
            halvings.insert(Vec::from_iter(sides.iter().map(|side| *side == sides[0])));
        }
    }
    let test = |halving: &Vec<bool>| {
        held_out(&[true, false].map(|half| {
            let own = sessions.iter().zip(halving).filter(|(_, side)| **side == half);
            own.map(|(session, _)| &session[..]).collect()
        }))
    };
    let all = Vec::from_iter(halvings.iter().map(test));
    Some([0, 1].map(|classifier| {
        let each = || all.iter().map(move |aucs| aucs[classifier]);
        let end = |at: usize| Spread::of(each().filter_map(|auc| Some(auc.interval?[at]))).mean;
        Estimate {
            value: Spread::of(each().map(|auc| auc.value)).mean,
            interval: Some([0, 1].map(end)),
        }
    }))
}

/// The mean AUC of every pair of sessions, each pair scored by classifiers that saw neither.
fn held_out(sides: &[Vec<&Session>; 2]) -> Aucs {
    let counts = sides.each_ref().map(Vec::len);
    let folds = counts.map(|count| count.min(FOLDS));
    let test = |both: usize| {
        let is_held =
            |side: usize, at: usize| at % folds[side] == [both % folds[0], both / folds[0]][side];
        let training = [0, 1].map(|side| {
            let kept = (0..counts[side]).filter(|at| !is_held(side, *at));
            Vec::from_iter(kept.flat_map(|at| sides[side][at]))
        });
        let scores: [&dyn Fn(&Clip) -> f64; 2] = [&train(&training), &forest::train(&training)];
        let [first, second] = [0, 1].map(|side| {
            let held = (0..counts[side]).filter(|at| is_held(side, *at));
            let score =
                |at: usize| scores.map(|score| Vec::from_iter(sides[side][at].iter().map(score)));
            Vec::from_iter(held.map(|at| (at, score(at))))
        });
        let pairs = first.iter().flat_map(|(a, low)| {
            second
                .iter()
                .map(|(b, high)| ([*a, *b], [0, 1].map(|by| share_above(&low[by], &high[by]))))
        });
        Vec::from_iter(pairs)
    };
    let pairs: Vec<([usize; 2], [f64; 2])> =
        (0..folds[0] * folds[1]).into_par_iter().flat_map_iter(test).collect();
    let clips =
        sides.each_ref().map(|side| side.iter().map(|session| session.len()).sum::<usize>());
    [0, 1].map(|classifier| {
        let by_session = [0, 1].map(|side| {
            Spread::of((0..counts[side]).map(|at| {
                let own = pairs.iter().filter(|(sessions, _)| sessions[side] == at);
                Spread::of(own.map(|(_, aucs)| aucs[classifier])).mean
            }))
        });
        let of_tests: f64 =
            (0..2).map(|side| by_session[side].deviation.powi(2) / counts[side] as f64).sum();
        // DeLong's variance sees a session only as a test. Each also trains, which adds as much again.
        let freedom = (counts[0] + counts[1] - 2) as f64;
        Estimate::share(by_session[0].mean, 2.0 * of_tests, freedom, clips[0].min(clips[1]) as f64)
    })
}

/// The share of pairs in which the second score is higher, with ties as halves.
fn share_above(low: &[f64], high: &[f64]) -> f64 {
    let wins =
        low.iter().flat_map(|low| high.iter().map(move |high| high.total_cmp(low) as i32 + 1));
    f64::from(wins.sum::<i32>()) / (2 * low.len() * high.len()) as f64
}

/// A score that is higher for the second side. Each feature enters with its distance from the
/// mean as well, so that a difference in spread counts too.
fn train(sides: &[Vec<&Clip>; 2]) -> impl Fn(&Clip) -> f64 + use<> {
    let all = || sides.iter().flatten();
    let scales =
        Vec::from_iter((0..sides[0][0].len()).map(|at| Spread::of(all().map(|clip| clip[at]))));
    let expand = move |clip: &Clip| -> Vec<f64> {
        let standard =
            clip.iter().zip(&scales).map(|(x, all)| (x - all.mean) / all.deviation.max(1e-6));
        standard.map(|z| z.clamp(-4.0, 4.0)).flat_map(|z| [z, z.abs() - 0.8]).chain([1.0]).collect()
    };
    let rows = sides.each_ref().map(|side| side.iter().map(|clip| expand(clip)).collect());
    let weights = logistic::fit(rows, PENALTY / all().count() as f64);
    move |clip| logistic::dot(&weights, &expand(clip))
}
