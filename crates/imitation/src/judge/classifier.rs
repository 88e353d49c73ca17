//! Tells two players' clips apart: logistic regression and a forest, tested on play that they have not seen.

use onlooker_report::{Estimate, Spread};
use onlooker_scene::Buttons;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::trajectory::Moment;
use super::{Trajectory, forest, logistic};

pub const CLIP_SECONDS: f64 = 5.0;
/// Sessions are cut until a side has this many groups. A group is never split between training
/// and testing, since neighbouring clips are alike.
const FEWEST_GROUPS: usize = 8;
const MOST_CLIPS: usize = 2000;
const FOLDS: usize = 4;
/// The AUC is a mean over this many ways to deal the groups out.
const DEALS: u64 = 8;
/// The longest hold in each class of hold times, in frames.
const HOLD_CLASSES: [usize; 7] = [1, 2, 4, 8, 16, 32, usize::MAX];
/// The weight of the squared coefficients, against the loss summed over clips.
const PENALTY: f64 = 3.0;

type Clip = Vec<f64>;

/// Action frequencies, hold times, reversals, and the spread of positions, speeds and offsets.
fn features(moments: &[Moment]) -> Clip {
    let holds: Vec<(Buttons, usize)> = Trajectory::holds(moments).collect();
    let mut counts = Vec::new();
    for button in [Buttons::UP, Buttons::DOWN, Buttons::LEFT, Buttons::RIGHT, Buttons::FIRE] {
        counts.push(moments.iter().filter(|moment| moment.buttons.contains(button)).count());
    }
    let mut classes = [[0; HOLD_CLASSES.len()]; 2];
    for &(buttons, frames) in &holds {
        let class = HOLD_CLASSES.partition_point(|&longest| longest < frames);
        classes[usize::from(buttons == Buttons::NONE)][class] += 1;
    }
    counts.extend(classes.as_flattened());
    let presses: Vec<Buttons> =
        holds.iter().map(|hold| hold.0).filter(|&it| it != Buttons::NONE).collect();
    counts.extend([presses.len(), presses.windows(2).filter(|pair| pair[0] != pair[1]).count()]);
    let mut clip: Clip = counts.into_iter().map(|count| (count as f64).sqrt()).collect();
    for axis in 0..2 {
        let places: Vec<f32> = moments.iter().filter_map(|it| Some(it.place?[axis])).collect();
        let speeds = places.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
        let offsets = moments.iter().filter_map(|it| Some(it.nearest?[axis].abs())).collect();
        for values in [places, speeds, offsets] {
            clip.extend(mean_and_deviation(values.iter().map(|&value| value.into())));
        }
    }
    clip
}

fn mean_and_deviation(values: impl Iterator<Item = f64> + Clone) -> [f64; 2] {
    let count = values.clone().count().max(1) as f64;
    let mean = values.clone().sum::<f64>() / count;
    [mean, (values.map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt()]
}

fn groups(sessions: &[Trajectory]) -> Vec<Vec<Clip>> {
    let length =
        |session: &Trajectory| (CLIP_SECONDS * session.frame_rate).ceil().max(2.0) as usize;
    let total: usize = sessions.iter().map(|it| it.moments.len() / length(it)).sum();
    let cut = |session: &Trajectory| {
        let clips = session
            .moments
            .chunks_exact(length(session))
            .step_by(total.div_ceil(MOST_CLIPS).max(1));
        let clips: Vec<Clip> = clips.map(features).collect();
        let size = clips.len().div_ceil(FEWEST_GROUPS.div_ceil(sessions.len())).max(1);
        clips.chunks(size).map(<[Clip]>::to_vec).collect::<Vec<_>>()
    };
    sessions.iter().flat_map(cut).collect()
}

/// One side against another.
pub fn auc(a: &[Trajectory], b: &[Trajectory], seed: u64) -> Option<[Estimate; 2]> {
    let sides = [groups(a), groups(b)];
    over_deals(seed, |random| sides.each_ref().map(|side| shuffled(side, random)))
}

/// Half of one player's groups against the other half.
pub fn control(sessions: &[Trajectory], seed: u64) -> Option<[Estimate; 2]> {
    let all = groups(sessions);
    over_deals(seed, |random| {
        let mut first = shuffled(&all, random);
        let second = first.split_off(all.len() / 2);
        [first, second]
    })
}

fn shuffled<'a>(groups: &'a [Vec<Clip>], random: &mut ChaCha8Rng) -> Vec<&'a [Clip]> {
    let mut groups: Vec<&[Clip]> = groups.iter().map(Vec::as_slice).collect();
    groups.shuffle(random);
    groups
}

/// Each fold has its own AUC, since scores from different classifiers do not compare.
fn over_deals<'a>(
    seed: u64,
    deal: impl Fn(&mut ChaCha8Rng) -> [Vec<&'a [Clip]>; 2] + Sync,
) -> Option<[Estimate; 2]> {
    let test = |round: u64| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(round);
        let sides = deal(&mut random);
        let folds =
            Some(FOLDS.min(sides[0].len()).min(sides[1].len())).filter(|&folds| folds >= 2)?;
        let fold_auc = |fold: usize| {
            let [training, held_out] = [false, true].map(|is_held| {
                sides.each_ref().map(|side| {
                    let groups =
                        side.iter().enumerate().filter(|(at, _)| (at % folds == fold) == is_held);
                    groups.flat_map(|(_, group)| *group).collect::<Vec<&Clip>>()
                })
            });
            let scores: [&dyn Fn(&Clip) -> f64; 2] = [&train(&training), &forest::train(&training)];
            scores.map(|score| {
                let [low, high] = held_out
                    .each_ref()
                    .map(|clips| Vec::from_iter(clips.iter().map(|it| score(it))));
                let wins = low
                    .iter()
                    .flat_map(|low| high.iter().map(move |high| high.total_cmp(low) as i32 + 1));
                f64::from(wins.sum::<i32>()) / (2 * low.len() * high.len()) as f64
            })
        };
        Some(Vec::from_iter((0..folds).map(fold_auc)))
    };
    let deals: Vec<Vec<[f64; 2]>> = (0..DEALS).into_par_iter().map(test).collect::<Option<_>>()?;
    let (folds, aucs) = (deals[0].len() as f64, deals.concat());
    Some([0, 1].map(|classifier| {
        let (count, spread) = (aucs.len() as f64, Spread::of(aucs.iter().map(|it| it[classifier])));
        // Folds share their play, so the error is widened by Nadeau and Bengio's correction.
        let error = spread.deviation * (1.0 / count + 1.0 / (folds - 1.0)).sqrt();
        Estimate::new(spread.mean, error, count - 1.0).within(0.0, 1.0)
    }))
}

/// A score that is higher for the second side. Each feature enters with its distance from the
/// mean as well, so that a difference in spread counts too.
fn train(sides: &[Vec<&Clip>; 2]) -> impl Fn(&Clip) -> f64 + use<> {
    let all = || sides.iter().flatten();
    let scales: Vec<[f64; 2]> =
        (0..sides[0][0].len()).map(|at| mean_and_deviation(all().map(|clip| clip[at]))).collect();
    let expand = move |clip: &Clip| -> Vec<f64> {
        let standard =
            clip.iter().zip(&scales).map(|(x, [mean, deviation])| (x - mean) / deviation.max(1e-6));
        standard.map(|z| z.clamp(-4.0, 4.0)).flat_map(|z| [z, z.abs() - 0.8]).chain([1.0]).collect()
    };
    let rows = sides.each_ref().map(|side| side.iter().map(|clip| expand(clip)).collect());
    let weights = logistic::fit(rows, PENALTY / all().count() as f64);
    move |clip| logistic::dot(&weights, &expand(clip))
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    /// Ten sessions of a player who changes input with this probability at each frame.
    fn sessions(restlessness: f64, seed: u64) -> Vec<Trajectory> {
        let (mut random, mut buttons) = (ChaCha8Rng::seed_from_u64(seed), Buttons::NONE);
        let mut moment = |_| {
            if random.random_bool(restlessness) {
                buttons = [Buttons::NONE, Buttons::UP, Buttons::DOWN][random.random_range(0..3)];
            }
            Moment { buttons, place: None, nearest: None }
        };
        let session = |_| Trajectory {
            moments: (0..6000).map(&mut moment).collect(),
            frame_rate: 60.0,
            ..Trajectory::default()
        };
        (0..10).map(session).collect()
    }

    #[test]
    fn only_different_players_are_told_apart() {
        let teacher = sessions(0.1, 1);
        let alike = [auc(&teacher, &sessions(0.1, 2), 0), control(&teacher, 0)].map(Option::unwrap);
        assert!(alike.as_flattened().iter().all(|it| (it.value - 0.5).abs() < 0.08));
        assert!(auc(&teacher, &sessions(0.16, 3), 0).unwrap().iter().all(|it| it.value > 0.9));
        assert_eq!(auc(&teacher, &[], 0), None);
    }
}
