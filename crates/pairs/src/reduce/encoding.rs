//! Cameron-Jones's methods, which shorten a message that lists the kept pairs and the exceptions.

use std::f64::consts::LN_2;

use rand::Rng;

use super::super::table::random;
use super::super::tree::Hit;
use super::{Subset, Training};

/// How many changes Explore tries.
const MUTATIONS: usize = 1000;

/// Adds each pair that shortens the message.
pub(super) fn elh(set: &Training) -> Subset {
    let grow = || {
        let order = set.shuffled();
        let mut message = Message::new(set, set.subset([order[0]]));
        for pair in &order[1..] {
            message.exchange_if_shorter(Some(*pair), None);
        }
        message.kept
    };
    set.grown.get_or_init(grow).clone()
}

/// [`elh`], then removes each pair whose removal shortens the message.
pub(super) fn el_grow(set: &Training) -> Subset {
    grown_and_pruned(set).kept
}

/// [`el_grow`], then random additions, removals and swaps, each kept if it shortens the message.
pub(super) fn explore(set: &Training) -> Subset {
    let (mut message, mut random) = (grown_and_pruned(set), random(set.seed, 2));
    let mut members = message.kept.points(set.tree());
    for _ in 0..MUTATIONS {
        let entering = Some(random.random_range(0..set.len()));
        let leaving = Some(members[random.random_range(0..members.len())]);
        let changes = [(entering, None), (None, leaving), (entering, leaving)];
        let (entering, leaving) = changes[random.random_range(0..changes.len())];
        if message.exchange_if_shorter(entering, leaving) {
            members.retain(|member| Some(*member) != leaving);
            members.extend(entering);
        }
    }
    message.kept
}

fn grown_and_pruned<'a>(set: &'a Training) -> Message<'a> {
    let mut message = Message::new(set, elh(set));
    for pair in set.shuffled() {
        if message.kept.contains(set.tree(), pair) {
            message.exchange_if_shorter(None, Some(pair));
        }
    }
    message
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
    libm::lgamma(n as f64 + 1.0)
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
    /// How many of each class are predicted wrongly.
    exceptions: Vec<usize>,
}

impl<'a> Message<'a> {
    fn new(set: &'a Training<'a>, kept: Subset) -> Self {
        let mut message = Self {
            set,
            size: kept.points(set.tree()).len(),
            kept,
            judges: vec![None; set.len()],
            wrong: set.tree().nothing(),
            right: set.tree().nothing(),
            exceptions: vec![0; set.class_count],
        };
        for pair in 0..set.len() {
            if !message.kept.contains(set.tree(), pair) {
                message.assign(pair, message.nearest_kept(pair));
            }
        }
        message
    }

    /// Keeps one more pair, gives one up, or both, if the message gets shorter by it.
    fn exchange_if_shorter(&mut self, entering: Option<usize>, leaving: Option<usize>) -> bool {
        let tree = self.set.tree();
        let size = self.size + usize::from(entering.is_some()) - usize::from(leaving.is_some());
        if size == 0 || entering.is_some_and(|pair| self.kept.contains(tree, pair)) {
            return false;
        }
        let swap = |kept: &mut Subset, entering: Option<usize>, leaving: Option<usize>| {
            entering.into_iter().for_each(|pair| kept.insert(tree, pair));
            leaving.into_iter().for_each(|pair| kept.remove(tree, pair));
        };
        swap(&mut self.kept, entering, leaving);
        let Some(changes) = self.changes_if_shorter(entering, leaving, size) else {
            swap(&mut self.kept, leaving, entering);
            return false;
        };
        changes.into_iter().for_each(|(pair, judge)| self.assign(pair, judge));
        self.size = size;
        true
    }

    /// The new judges that an exchange brings. Gains are counted before losses, so that most
    /// exchanges are given up early.
    fn changes_if_shorter(
        &self,
        entering: Option<usize>,
        leaving: Option<usize>,
        size: usize,
    ) -> Option<Vec<(usize, Option<Hit>)>> {
        let (set, mut exceptions) = (self.set, self.exceptions.iter().sum::<usize>());
        let before = encoding_length(set, self.size, exceptions);
        let is_shorter = |exceptions| encoding_length(set, size, exceptions) < before;
        if let (Some(pair), None) = (entering, leaving)
            && !is_shorter(exceptions - self.exceptions[set.classes[pair]])
        {
            return None;
        }
        let mut changes = Vec::new();
        self.rejudge(&self.wrong, entering, leaving, |pair, judge| {
            changes.push((pair, judge));
            exceptions -= usize::from(!self.is_wrong(pair, judge));
            true
        });
        if let Some(pair) = leaving {
            let judge = self.nearest_kept(pair);
            changes.push((pair, judge));
            exceptions += usize::from(self.is_wrong(pair, judge));
        }
        let (mut hopeful, mut losses) = (is_shorter(exceptions), 0_usize);
        if hopeful {
            self.rejudge(&self.right, entering, leaving, |pair, judge| {
                changes.push((pair, judge));
                if hopeful && self.is_wrong(pair, judge) {
                    losses += 1;
                    // Lengths are slow to work out, so it looks less and less often.
                    hopeful = !losses.is_power_of_two() || is_shorter(exceptions + losses);
                }
                hopeful
            });
        }
        (hopeful && is_shorter(exceptions + losses)).then_some(changes)
    }

    /// Shows `changed` each pair of a subset that gets a new judge, for as long as it asks.
    fn rejudge(
        &self,
        among: &Subset,
        entering: Option<usize>,
        leaving: Option<usize>,
        mut changed: impl FnMut(usize, Option<Hit>) -> bool,
    ) {
        for moved in entering.into_iter().chain(leaving) {
            self.set.tree().search(self.set.points.row(moved), among, |hit, limit| {
                let Some(old) = self.judges[hit.point] else { return };
                let (is_entering, is_orphan) =
                    (Some(hit.point) == entering, Some(old.point) == leaving);
                let judge = match Some(moved) == entering {
                    true if is_entering => None,
                    true if !is_orphan && hit.distance < old.distance => {
                        Some(Hit { point: moved, ..hit })
                    }
                    false if is_orphan && !is_entering => self.nearest_kept(hit.point),
                    _ => return,
                };
                if !changed(hit.point, judge) {
                    *limit = f32::NEG_INFINITY;
                }
            });
        }
    }

    fn nearest_kept(&self, pair: usize) -> Option<Hit> {
        self.set.tree().first(self.set.points.row(pair), &self.kept, |_| true)
    }

    fn is_wrong(&self, pair: usize, judge: Option<Hit>) -> bool {
        judge.is_some_and(|judge| self.set.classes[judge.point] != self.set.classes[pair])
    }

    fn assign(&mut self, pair: usize, judge: Option<Hit>) {
        let (tree, class) = (self.set.tree(), self.set.classes[pair]);
        let is_wrong = self.is_wrong(pair, judge);
        self.exceptions[class] += usize::from(is_wrong);
        self.exceptions[class] -= usize::from(self.wrong.contains(tree, pair));
        self.judges[pair] = judge;
        for (among, belongs) in [(&mut self.wrong, is_wrong), (&mut self.right, !is_wrong)] {
            match judge.filter(|_| belongs) {
                Some(judge) => among.set_reach(tree, pair, judge.distance),
                None => among.remove(tree, pair),
            }
        }
    }
}
