//! Cameron-Jones's methods, which shorten a message that lists the kept pairs and the exceptions.

use std::f64::consts::{LN_2, TAU};

use rand::Rng;

use super::super::table::random;
use super::super::tree::Hit;
use super::{Subset, Training};

/// How many changes Explore tries.
const MUTATIONS: usize = 1000;

/// Adds each pair that shortens the message.
pub(super) fn elh(set: &Training) -> Subset {
    Message::grown(set).kept
}

/// [`elh`], then removes each pair whose removal shortens the message.
pub(super) fn el_grow(set: &Training) -> Subset {
    Message::grown(set).pruned().kept
}

/// [`el_grow`], then random additions, removals and swaps, each kept unless it lengthens it.
pub(super) fn explore(set: &Training) -> Subset {
    let (mut message, mut random) = (Message::grown(set).pruned(), random(set.seed, 2));
    let mut members = message.kept.points(set.tree());
    for _ in 0..MUTATIONS {
        let (entering, at) =
            (random.random_range(0..set.len()), random.random_range(0..members.len()));
        let (adds, removes) =
            [(true, false), (false, true), (true, true)][random.random_range(0..3)];
        if if adds { members.contains(&entering) } else { members.len() == 1 } {
            continue;
        }
        let (entering, leaving) = (adds.then_some(entering), removes.then(|| members[at]));
        let before = message.length();
        message.exchange(entering, leaving);
        if message.length() > before {
            message.exchange(leaving, entering);
        } else {
            members.retain(|member| Some(*member) != leaving);
            members.extend(entering);
        }
    }
    message.kept
}

/// The bits that say which pairs are kept and which others are exceptions, and their classes.
pub(super) fn encoding_length(set: &Training, kept: usize, exceptions: usize) -> f64 {
    let (others, classes) = (set.len() - kept, set.class_count as f64);
    choice_length(kept, set.len())
        + kept as f64 * classes.log2()
        + choice_length(exceptions, others)
        + exceptions as f64 * (classes - 1.0).max(1.0).log2()
}

/// The iterated logarithm of the number of ways to choose at most `m` of `n`.
fn choice_length(m: usize, n: usize) -> f64 {
    let logs = std::iter::successors(Some(log2_choices(m, n)), |log| Some(log.log2()));
    logs.take_while(|log| *log > 0.0).sum()
}

pub(super) fn log2_choices(m: usize, n: usize) -> f64 {
    if m >= n {
        return n as f64;
    } else if 2 * m > n {
        let share_beyond = (log2_choices(n - m - 1, n) - n as f64).exp2();
        return n as f64 + (-share_beyond).ln_1p() / LN_2;
    }
    // Summed from the largest term, and relative to it.
    let (mut sum, mut term) = (1.0, 1.0);
    for j in (1..=m).rev() {
        term *= j as f64 / (n - j + 1) as f64;
        sum += term;
        if term < 1e-12 {
            break;
        }
    }
    (ln_factorial(n) - ln_factorial(n - m) - ln_factorial(m) + sum.ln()) / LN_2
}

fn ln_factorial(n: usize) -> f64 {
    if n < 20 {
        return (2..=n).map(|factor| factor as f64).product::<f64>().ln();
    }
    let n = n as f64;
    n * n.ln() - n + (TAU * n).ln() / 2.0 + 1.0 / (12.0 * n) - 1.0 / (360.0 * n.powi(3))
}

/// The kept pairs, and which of them predicts each of the others.
struct Message<'a> {
    set: &'a Training<'a>,
    kept: Subset,
    size: usize,
    /// The nearest kept pair, for each that is not kept.
    judges: Vec<Option<Hit>>,
    /// The others that are predicted wrongly and rightly, each reaching as far as its judge. So
    /// a search from a pair finds just those that it judges, or would if it were kept.
    wrong: Subset,
    right: Subset,
    exceptions: usize,
}

impl<'a> Message<'a> {
    fn grown(set: &'a Training<'a>) -> Self {
        let order = set.shuffled();
        let mut message = Self {
            set,
            kept: set.subset([order[0]]),
            size: 1,
            judges: vec![None; set.len()],
            wrong: set.tree().nothing(),
            right: set.tree().nothing(),
            exceptions: 0,
        };
        order[1..].iter().for_each(|pair| message.find_judge(*pair));
        let mut saving = message.saving_worth_a_pair();
        for &pair in &order[1..] {
            if message.would_save(pair, saving) {
                message.exchange(Some(pair), None);
                saving = message.saving_worth_a_pair();
            }
        }
        message
    }

    fn pruned(mut self) -> Self {
        for pair in self.set.shuffled() {
            if self.size > 1 && self.kept.contains(self.set.tree(), pair) {
                let before = self.length();
                self.exchange(None, Some(pair));
                if self.length() >= before {
                    self.exchange(Some(pair), None);
                }
            }
        }
        self
    }

    fn length(&self) -> f64 {
        encoding_length(self.set, self.size, self.exceptions)
    }

    /// The fewest exceptions that one more pair must remove to shorten the message.
    fn saving_worth_a_pair(&self) -> usize {
        let now = self.length();
        let shorter = |saving: &usize| {
            encoding_length(self.set, self.size + 1, self.exceptions - saving) < now
        };
        (1..=self.exceptions).find(shorter).unwrap_or(usize::MAX)
    }

    /// Whether keeping a pair would remove at least `saving` exceptions.
    fn would_save(&self, pair: usize, saving: usize) -> bool {
        let (set, row) = (self.set, self.set.points.row(pair));
        let is_friend = |hit: Hit| set.classes[hit.point] == set.classes[pair];
        let is_taken =
            |hit: Hit| self.judges[hit.point].is_some_and(|judge| hit.distance < judge.distance);
        let mut saved = 0;
        set.tree().search(row, &self.wrong, |hit, _| {
            saved += usize::from(hit.point == pair || is_friend(hit) && is_taken(hit));
        });
        if saved >= saving {
            set.tree().search(row, &self.right, |hit, limit| {
                saved -= usize::from(!is_friend(hit) && is_taken(hit));
                if saved < saving {
                    *limit = f32::NEG_INFINITY;
                }
            });
        }
        saved >= saving
    }

    fn exchange(&mut self, entering: Option<usize>, leaving: Option<usize>) {
        let tree = self.set.tree();
        if let Some(pair) = entering {
            self.kept.insert(tree, pair);
            self.size += 1;
            self.assign(pair, None);
            for Hit { point, distance } in self.in_reach(pair) {
                if self.judges[point].is_some_and(|judge| distance < judge.distance) {
                    self.assign(point, Some(Hit { point: pair, distance }));
                }
            }
        }
        if let Some(pair) = leaving {
            self.kept.remove(tree, pair);
            self.size -= 1;
            for Hit { point, .. } in self.in_reach(pair) {
                if self.judges[point].is_some_and(|judge| judge.point == pair) {
                    self.find_judge(point);
                }
            }
            self.find_judge(pair);
        }
    }

    fn in_reach(&self, pair: usize) -> Vec<Hit> {
        let mut hits = Vec::new();
        for among in [&self.wrong, &self.right] {
            self.set.tree().search(self.set.points.row(pair), among, |hit, _| hits.push(hit));
        }
        hits
    }

    fn find_judge(&mut self, pair: usize) {
        let nearest = self.set.tree().nearest(self.set.points.row(pair), &self.kept, 1, |_| true);
        self.assign(pair, nearest.first().copied());
    }

    fn assign(&mut self, pair: usize, judge: Option<Hit>) {
        let (tree, classes) = (self.set.tree(), &self.set.classes);
        self.exceptions -= usize::from(self.wrong.contains(tree, pair));
        self.judges[pair] = judge;
        self.wrong.remove(tree, pair);
        self.right.remove(tree, pair);
        if let Some(judge) = judge {
            let is_wrong = classes[judge.point] != classes[pair];
            let among = if is_wrong { &mut self.wrong } else { &mut self.right };
            among.set_reach(tree, pair, judge.distance);
            self.exceptions += usize::from(is_wrong);
        }
    }
}
