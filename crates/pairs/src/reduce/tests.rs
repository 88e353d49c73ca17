//! Checks each method against a peer, a plain restatement, or the property that defines it.

use rand::Rng;

use super::super::metric::Term;
use super::encoding::{encoding_length, log2_choices};
use super::*;

/// Points in the plane under the L1 distance.
struct Sample {
    points: Points,
    steps: Vec<Step>,
    metric: Metric,
}

impl Sample {
    fn new(rows: impl Iterator<Item = ([f32; 2], u32)>) -> Self {
        let (values, steps): (Vec<_>, _) = rows.map(|(at, class)| (at, Step::Show(class))).unzip();
        let lines = [0, 1].map(|lane| Term { lane, weight: 1.0 }).into();
        let metric = Metric { lines, ..Metric::default() };
        Self { points: Points { width: 2, values: values.concat() }, steps, metric }
    }

    /// Three bands, with a tenth of the classes drawn at random. No two distances tie.
    fn noisy(seed: u64, count: usize) -> Self {
        let mut random = random(seed, 0);
        Self::new((0..count).map(|_| {
            let at: [f32; 2] = random.random();
            (
                at,
                if random.random_bool(0.1) {
                    random.random_range(0..3)
                } else {
                    (at[0] * 3.) as u32
                },
            )
        }))
    }

    fn training(&self) -> Training<'_> {
        Training::new(&self.points, &self.steps, &self.metric, &Params::default())
    }

    fn all(&self) -> Vec<usize> {
        (0..self.steps.len()).collect()
    }

    fn distance(&self, a: usize, b: usize) -> f32 {
        self.metric.distance(self.points.row(a), self.points.row(b))
    }

    fn enemy_distance(&self, pair: usize, among: &[usize]) -> f32 {
        let enemies = among.iter().filter(|other| self.steps[**other] != self.steps[pair]);
        enemies.map(|enemy| self.distance(pair, *enemy)).fold(f32::INFINITY, f32::min)
    }

    /// Whether the nearest one or three others of `kept` give a pair its own step.
    fn predicts(&self, kept: &[usize], pair: usize, k: usize) -> bool {
        let mut others = without(kept, pair);
        others.sort_by_cached_key(|other| self.distance(pair, *other).to_bits());
        let votes = Vec::from_iter(others.iter().take(k).map(|other| self.steps[*other]));
        match votes[..] {
            [_, second, third] if second == third => second == self.steps[pair],
            _ => votes.first() == Some(&self.steps[pair]),
        }
    }

    fn mistakes(&self, kept: &[usize], among: &[usize], k: usize) -> usize {
        among.iter().filter(|pair| !self.predicts(kept, **pair, k)).count()
    }

    fn length(&self, kept: &[usize], k: usize) -> f64 {
        let others = Vec::from_iter(self.all().into_iter().filter(|pair| !kept.contains(pair)));
        encoding_length(&self.training(), kept.len(), self.mistakes(kept, &others, k))
    }

    fn centres_first(&self, kept: &[usize]) -> Vec<usize> {
        let mut order = self.training().shuffled();
        order.retain(|pair| kept.contains(pair));
        order.sort_by_key(|pair| std::cmp::Reverse(self.enemy_distance(*pair, kept).to_bits()));
        order
    }

    #[track_caller]
    fn check(&self, method: Reduction, mut expected: Vec<usize>) {
        expected.sort_unstable();
        assert_eq!(self.training().reduce(method), expected, "{method}");
    }
}

fn without(pairs: &[usize], pair: usize) -> Vec<usize> {
    pairs.iter().copied().filter(|other| *other != pair).collect()
}

/// Removes each pair for which `goes(kept, kept without it, pair)` holds.
fn pass(
    mut kept: Vec<usize>,
    order: &[usize],
    goes: impl Fn(&[usize], &[usize], usize) -> bool,
) -> Vec<usize> {
    for &pair in order {
        let rest = without(&kept, pair);
        if !rest.is_empty() && goes(&kept, &rest, pair) {
            kept = rest;
        }
    }
    kept
}

fn until_settled(kept: Vec<usize>, shrink: impl Fn(Vec<usize>) -> Vec<usize>) -> Vec<usize> {
    let next = shrink(kept.clone());
    if next == kept { kept } else { until_settled(next, shrink) }
}

#[test]
fn editing_keeps_what_imbalanced_learn_keeps() {
    let lines = include_str!("../../tests/fixtures/imbalanced_learn.csv").lines().skip(1);
    let numbers = |line: &str| Vec::from_iter(line.split(',').map(|n| n.parse::<f32>().unwrap()));
    let rows = Vec::from_iter(lines.map(numbers));
    let sample = Sample::new(rows.iter().map(|row| ([row[0], row[1]], row[2] as u32)));
    for (method, column) in [(Reduction::Enn, 3), (Reduction::Renn, 4), (Reduction::AllKnn, 5)] {
        sample.check(method, (0..rows.len()).filter(|at| rows[*at][column] == 1.0).collect());
    }
}

#[test]
fn decremental_methods_match_their_plain_definitions() {
    for seed in 0..4 {
        let sample = Sample::noisy(seed, 70);
        let (all, shuffled) = (sample.all(), sample.training().shuffled());
        let harmless = |kept: &[usize], rest: &[usize], _| {
            sample.mistakes(rest, &all, 3) <= sample.mistakes(kept, &all, 3)
        };
        let inwards = |kept: Vec<_>| pass(kept.clone(), &sample.centres_first(&kept), harmless);
        let drop1 = pass(sample.all(), &shuffled, |kept, rest, _| {
            sample.mistakes(rest, rest, 3) <= sample.mistakes(kept, rest, 3)
        });
        sample.check(Reduction::Drop1, drop1);
        sample.check(Reduction::Drop2, inwards(sample.all()));
        sample.check(Reduction::Drop3, inwards(sample.training().reduce(Reduction::Enn)));
        let filtered = pass(sample.all(), &shuffled, |kept, rest, pair| {
            !sample.predicts(kept, pair, 3) && harmless(kept, rest, pair)
        });
        sample.check(Reduction::Drop4, inwards(filtered));
        let outwards = Vec::from_iter(sample.centres_first(&all).into_iter().rev());
        let smoothed = pass(sample.all(), &outwards, harmless);
        sample.check(Reduction::Drop5, until_settled(smoothed, inwards));

        let shorter =
            |kept: &[usize], rest: &[usize], _| sample.length(rest, 3) <= sample.length(kept, 3);
        let filtered = pass(sample.all(), &shuffled, |kept, rest, pair| {
            !sample.predicts(kept, pair, 3) && shorter(kept, rest, pair)
        });
        let shorten = |kept: Vec<_>| pass(kept.clone(), &sample.centres_first(&kept), shorter);
        sample.check(Reduction::Del, until_settled(filtered, shorten));
    }
}

#[test]
fn growing_methods_match_their_plain_definitions() {
    let mut explored = 0;
    for seed in 0..4 {
        let sample = Sample::noisy(seed, 200);
        let order = sample.training().shuffled();
        let (mut ib2, mut elh) = (Vec::new(), vec![order[0]]);
        for &pair in &order {
            if !sample.predicts(&ib2, pair, 1) {
                ib2.push(pair);
            }
            let more = [&elh[..], &[pair]].concat();
            if pair != order[0] && sample.length(&more, 1) < sample.length(&elh, 1) {
                elh = more;
            }
        }
        sample.check(Reduction::Ib2, ib2);
        sample.check(Reduction::Elh, elh.clone());
        let grown =
            pass(elh, &order, |kept, rest, _| sample.length(rest, 1) < sample.length(kept, 1));
        let explore = sample.training().reduce(Reduction::Explore);
        assert!(sample.length(&explore, 1) <= sample.length(&grown, 1));
        explored += usize::from(sample.length(&explore, 1) < sample.length(&grown, 1));
        sample.check(Reduction::ElGrow, grown);
    }
    assert!(explored > 0);
}

#[test]
fn cnn_is_consistent_and_snn_selective() {
    let sample = Sample::noisy(5, 400);
    let [cnn, snn] =
        [Reduction::Cnn, Reduction::Snn].map(|method| sample.training().reduce(method));
    assert!(cnn.len() < 200 && snn.len() < 200);
    for pair in sample.all() {
        assert!(cnn.contains(&pair) || sample.predicts(&cnn, pair, 1));
        let enemy = sample.enemy_distance(pair, &sample.all());
        assert!(snn.iter().any(|kept| sample.distance(pair, *kept) < enemy));
    }
}

#[test]
fn snn_finds_a_smallest_cover_where_greed_alone_would_not() {
    let needs = [[0, 1], [0, 2], [0, 3], [1, 4], [2, 5], [3, 6]];
    let mut cover = selective::cover(needs.map(Vec::from).into());
    cover.sort_unstable();
    assert_eq!(cover, [1, 2, 3]);
}

#[test]
fn ib3_sheds_the_noise_that_ib2_collects() {
    let sample = Sample::noisy(6, 2000);
    let [ib2, ib3] = [Reduction::Ib2, Reduction::Ib3].map(|method| {
        let kept = sample.training().reduce(method);
        let band = |pair: usize| Step::Show((sample.points.row(pair)[0] * 3.) as u32);
        let noise = kept.iter().filter(|pair| sample.steps[**pair] != band(**pair)).count();
        (noise, sample.mistakes(&kept, &sample.all(), 1))
    });
    assert!(ib3.0 * 5 < ib2.0 && ib3.1 < ib2.1, "{ib3:?} against {ib2:?}");
}

#[test]
fn binomial_sums_match_pascals_triangle() {
    let mut row = vec![1.0_f64];
    for n in 0..300 {
        for m in 0..=n {
            let exact = row[..=m].iter().sum::<f64>().log2();
            assert!((log2_choices(m, n) - exact).abs() < 1e-7, "{m} of {n}");
        }
        row = [&[1.0], &Vec::from_iter(row.windows(2).map(|w| w[0] + w[1]))[..], &[1.0]].concat();
    }
}

#[test]
fn every_method_copes_with_tiny_and_contradictory_sets() {
    for count in [0, 1, 2, 3, 5, 60] {
        for classes in [1, 2, 7] {
            let sample = Sample::new((0..count).map(|at| ([1.0, 1.0], at % classes)));
            for method in Reduction::all() {
                let kept = sample.training().reduce(method);
                assert!(kept.is_sorted() && kept.iter().all(|pair| *pair < count as usize));
                assert_eq!(method.name().to_lowercase().parse(), Ok(method));
            }
        }
    }
}
