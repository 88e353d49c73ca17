//! The E-step: scaled forward and backward passes, over all decisions at once.

use super::Expected;
use super::lanes::Lanes;
use super::packed::Packed;
use crate::{Data, Model, Part, Table};

/// The most steps whose forward beliefs are held. A longer sequence keeps one belief a block and
/// runs each block forward again, so memory does not grow with its length.
const BLOCK: usize = 1 << 17;

/// Runs the passes over one set of data, for any model of its shape.
pub(crate) struct Sweeper {
    /// Steps as each sensor's value, then the three actions.
    sequences: Vec<Vec<u16>>,
    block: usize,
    vectors: bool,
}

impl Sweeper {
    pub fn new(data: &Data) -> Self {
        let (shape, sensors) = (data.shape(), data.shape().sensors().len());
        let joined = |steps: std::slice::ChunksExact<u16>| {
            let mut joined = Vec::with_capacity(steps.len() * (sensors + 3));
            for step in steps {
                joined.extend_from_slice(&step[..sensors]);
                joined.extend(shape.join(step).map(|action| action as u16));
            }
            joined
        };
        Self { sequences: data.sequences().map(joined).collect(), block: BLOCK, vectors: true }
    }

    pub fn log_likelihood(&self, model: &Model) -> f64 {
        self.dispatch(model, None)
    }

    pub fn expect(&self, model: &Model) -> Expected {
        let focus = |sensor| Table::filled(model.table(Part::Focus(sensor)).size(), 0.0);
        let chances = (0..model.shape().sensors().len()).map(focus).collect();
        let mut expected = Expected { log_likelihood: 0.0, counts: model.clone(), chances };
        expected.log_likelihood = self.dispatch(model, Some(&mut expected));
        expected
    }

    fn dispatch(&self, model: &Model, expected: Option<&mut Expected>) -> f64 {
        match model.decisions() {
            0..=4 => self.sweep::<4>(model, expected),
            5..=8 => self.sweep::<8>(model, expected),
            9..=12 => self.sweep::<12>(model, expected),
            13..=16 => self.sweep::<16>(model, expected),
            _ => self.sweep::<32>(model, expected),
        }
    }

    #[allow(unsafe_code)]
    fn sweep<const N: usize>(&self, model: &Model, expected: Option<&mut Expected>) -> f64 {
        let tables = Packed::<N>::of(model);
        let mut sums = expected.is_some().then(|| tables.zeroed());
        let log_likelihood = match self.vectors {
            #[cfg(target_arch = "x86_64")]
            true if is_x86_feature_detected!("avx2") => {
                // SAFETY: the processor has AVX2, which is all that the function asks.
                unsafe { self.passes_with_avx2(&tables, sums.as_mut()) }
            }
            _ => self.passes(&tables, sums.as_mut()),
        };
        if let Some((sums, expected)) = sums.zip(expected) {
            sums.unpack(&tables, expected);
        }
        log_likelihood
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn passes_with_avx2<const N: usize>(
        &self,
        tables: &Packed<N>,
        sums: Option<&mut Packed<N>>,
    ) -> f64 {
        self.passes(tables, sums)
    }

    #[inline(always)]
    fn passes<const N: usize>(&self, tables: &Packed<N>, sums: Option<&mut Packed<N>>) -> f64 {
        match (tables.high.len(), tables.low.len()) {
            (1, 1) => self.passes_for::<N, true>(tables, sums),
            _ => self.passes_for::<N, false>(tables, sums),
        }
    }

    /// `LONE` says that each level has one sensor, so that the focus needs no work.
    #[inline(always)]
    fn passes_for<const N: usize, const LONE: bool>(
        &self,
        tables: &Packed<N>,
        mut sums: Option<&mut Packed<N>>,
    ) -> f64 {
        let (mut log_likelihood, mut trail) = (0.0, Trail::default());
        for sequence in &self.sequences {
            let blocks = sequence.chunks(self.block * tables.width());
            let (mut belief, mut entries) = (tables.start, Vec::new());
            for block in blocks.clone() {
                entries.push(belief);
                log_likelihood += tables.forward::<LONE>(block, &mut belief, &mut trail);
            }
            let Some(sums) = sums.as_deref_mut() else { continue };
            let mut future = Lanes::of(tables.decisions, 0.0, |_| 1.0);
            for (from_end, (block, entry)) in blocks.zip(entries).rev().enumerate() {
                if from_end > 0 {
                    belief = entry;
                    tables.forward::<LONE>(block, &mut belief, &mut trail);
                }
                tables.backward::<LONE>(block, &trail, &belief, &mut future, sums);
            }
            sums.start += tables.start * future;
        }
        log_likelihood
    }
}

/// What a forward pass leaves of each step: the belief before it, and one over its probability.
type Trail<const N: usize> = Vec<(Lanes<N>, f64)>;

impl<const N: usize> Packed<N> {
    /// A step's high-level values, its low-level ones and its actions.
    #[inline(always)]
    fn read<'a, const LONE: bool>(&self, step: &'a [u16]) -> (&'a [u16], &'a [u16], [usize; 3]) {
        let (high, rest) = step.split_at(if LONE { 1 } else { self.high.len() });
        let (low, actions) = rest.split_at(if LONE { 1 } else { self.low.len() });
        (high, low, [actions[0].into(), actions[1].into(), actions[2].into()])
    }

    /// For each decision: the probability of the motion and interaction, and one over the summed
    /// weight of the low-level sensors.
    #[inline(always)]
    fn acting<const LONE: bool>(&self, values: &[u16], actions: [usize; 3]) -> [Lanes<N>; 2] {
        let (mut weighted, mut total) = (Lanes::ZERO, Lanes::ZERO);
        for (low, &value) in self.low.iter().zip(values) {
            let [motion, interaction] = self.low_rows(value, actions);
            let acts = low.motion[motion] * low.interaction[interaction];
            if LONE {
                return [acts, Lanes::ONE];
            }
            weighted += acts * low.focus[usize::from(value)];
            total += low.focus[usize::from(value)];
        }
        let per_weight = Lanes::ONE / total;
        [weighted * per_weight, per_weight]
    }

    #[inline(always)]
    fn low_rows(&self, value: u16, actions: [usize; 3]) -> [usize; 2] {
        let value = usize::from(value);
        [value * self.actions[0] + actions[0], value * self.actions[1] + actions[1]]
    }

    /// Takes `entry`, a belief, through a block, and gives the block's log-likelihood.
    #[inline(always)]
    fn forward<const LONE: bool>(
        &self,
        block: &[u16],
        entry: &mut Lanes<N>,
        trail: &mut Trail<N>,
    ) -> f64 {
        let (decisions, steps) = (self.decisions, block.chunks_exact(self.width()));
        trail.resize(steps.len(), (Lanes::ZERO, 0.0));
        let (mut log_likelihood, mut product) = (0.0, 1.0f64);
        // Scaled one step late, so that the division does not hold up the next step.
        let (mut joint, mut scale) = (*entry, 1.0);
        for (step, left) in steps.zip(trail) {
            let (high_values, low_values, actions) = self.read::<LONE>(step);
            let (mut reached, mut weight) = (Lanes::ZERO, 0.0);
            for (high, &value) in self.high.iter().zip(high_values) {
                let value = usize::from(value);
                let onward = joint.mix(&high.onward[value * decisions..][..decisions]);
                reached += onward * high.reflex[value * self.actions[2] + actions[2]];
                weight += high.focus[value];
            }
            left.0 = joint * scale;
            joint = reached * (self.acting::<LONE>(low_values, actions)[0] * scale);
            let sum = joint.sum();
            scale = 1.0 / sum;
            left.1 = scale;
            // A logarithm at every step would cost as much as all the rest.
            product *= sum / weight;
            if product < 1e-200 {
                log_likelihood += std::mem::replace(&mut product, 1.0).ln();
            }
        }
        *entry = joint * scale;
        log_likelihood + product.ln()
    }

    /// Takes `future`, the scaled likelihood of all later steps, back through a block that ended
    /// in the belief `end`.
    #[inline(always)]
    fn backward<const LONE: bool>(
        &self,
        block: &[u16],
        trail: &Trail<N>,
        end: &Lanes<N>,
        future: &mut Lanes<N>,
        sums: &mut Self,
    ) {
        let (decisions, mut after) = (self.decisions, end);
        for (step, (before, scale)) in block.chunks_exact(self.width()).zip(trail).rev() {
            let (high_values, low_values, actions) = self.read::<LONE>(step);
            let posterior = *after * *future;
            let [acts, per_weight] = self.acting::<LONE>(low_values, actions);
            let chance = posterior * per_weight;
            let share = chance / acts;
            for ((low, sums), &value) in self.low.iter().zip(&mut sums.low).zip(low_values) {
                let [motion, interaction] = self.low_rows(value, actions);
                let weighted = low.focus[usize::from(value)] * low.motion[motion];
                let held =
                    if LONE { posterior } else { share * weighted * low.interaction[interaction] };
                sums.motion[motion] += held;
                sums.interaction[interaction] += held;
                sums.focus[usize::from(value)] += chance;
            }

            let ahead = *future * (acts * *scale);
            let (mut earlier, mut weight) = (Lanes::ZERO, 0.0);
            for ((high, sums), &value) in self.high.iter().zip(&mut sums.high).zip(high_values) {
                let value = usize::from(value);
                let (rows, reflex) = (value * decisions, value * self.actions[2] + actions[2]);
                let ahead = ahead * high.reflex[reflex];
                earlier += ahead.mix(&high.back[rows..][..decisions]);
                // The transition's own factor is the same at every step, so `unpack` applies it.
                for (sum, &last) in sums.onward[rows..][..decisions].iter_mut().zip(&before.0) {
                    *sum += ahead * last;
                }
                if self.actions[2] > 1 {
                    sums.reflex[reflex] += ahead * before.mix(&high.onward[rows..][..decisions]);
                }
                weight += high.focus[value];
            }
            for (sums, &value) in sums.high.iter_mut().zip(high_values) {
                sums.focus[usize::from(value)] += 1.0 / weight;
            }
            (*future, after) = (earlier, before);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ActionKind, Family, Motor, Shape};

    #[test]
    fn blocks_and_vector_instructions_change_no_count() {
        let motors = ActionKind::ALL.map(|kind| Motor { kind, values: 3 }).into();
        let shape = Shape::new(vec![2, 3], vec![4, 2], motors).unwrap();
        for decisions in [1, 3, 8, 10, 13, 20] {
            let model = Model::random(Family::Chameleon, shape.clone(), decisions, 1).unwrap();
            let data = model.simulate(2, 100, 2);
            let fast = Sweeper::new(&data).expect(&model);
            let plain = Sweeper { vectors: false, ..Sweeper::new(&data) }.expect(&model);
            assert!(fast.counts == plain.counts && fast.chances == plain.chances);
            let cut = Sweeper { block: 7, ..Sweeper::new(&data) }.expect(&model);
            assert!((fast.log_likelihood - cut.log_likelihood).abs() < 1e-9);
            for part in model.parts() {
                let cells = fast.counts.table(part).cells.iter().zip(&cut.counts.table(part).cells);
                cells.for_each(|(whole, cut)| assert!((whole - cut).abs() < 1e-9));
            }
        }
    }
}
