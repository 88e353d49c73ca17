//! How much a cue tells of a character's next move, beyond what its own last moves tell.

use std::collections::BTreeMap;

use super::cue::{Cue, VALUES, gap_class};
use super::path::{Path, centre};
use crate::play::Play;
use crate::stats::BLOCK;

/// The longest reaction delay that is looked for.
pub(crate) const LONGEST_DELAY: usize = 30;
/// Nine directions, and vanishing.
const ANSWERS: usize = 10;
/// A cue's counts are drawn toward those without it, as if by this many steps.
const PRIOR: f64 = 6.0;
/// A character this near to the end of its range may be about to stop or bounce there.
const EDGE: i32 = 3;
const FARTHEST_AIM: i32 = 12;

/// One step of the character.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub recording: usize,
    pub frame: usize,
    pub id: u32,
    centre: [i32; 2],
    answer: usize,
    block: usize,
}

/// A character's steps, each with all that is already taken into account about it.
pub(crate) struct Moves<'a> {
    plays: &'a [Play<'a>],
    pub paths: Vec<Path<'a>>,
    pub rows: Vec<Row>,
    contexts: Vec<usize>,
}

/// A cue's values in each recording.
pub(crate) struct Signal {
    pub cue: Cue,
    values: Vec<Vec<Option<i32>>>,
    /// The usual small gap. A follower may aim with its edge, and not with its centre.
    aim: i32,
}

/// The nats that a cue saves on a step, by its half of the blocks, context, cue value and answer.
/// Each half is scored with the counts of the other.
struct Savings(Vec<[[[f64; ANSWERS]; VALUES]; 2]>);

impl<'a> Moves<'a> {
    pub fn of(plays: &'a [Play<'a>], name: &str) -> Self {
        let paths = Vec::from_iter(plays.iter().map(|play| Path::of(play, name)));
        let (range, mut rows, mut keys, mut blocks) = (Path::range(&paths), vec![], vec![], 0);
        for (recording, path) in paths.iter().enumerate() {
            let answer = |frame| {
                let class = |[dx, dy]: [i32; 2]| (3 * dx.signum() + dy.signum() + 4) as usize;
                path.step(frame).map_or(ANSWERS - 1, class)
            };
            for frame in LONGEST_DELAY..path.0.len() {
                let Some(own) = path.0[frame - 1] else { continue };
                let (centre, block) =
                    ([0, 1].map(|axis| centre(own, axis)), blocks + frame / BLOCK);
                rows.push(Row {
                    recording,
                    frame,
                    id: own.id,
                    centre,
                    answer: answer(frame),
                    block,
                });
                let edges = [0, 1]
                    .map(|axis| range[axis].map(|end| (own.position[axis] - end).abs() <= EDGE));
                keys.push((answer(frame - 1), answer(frame - 2), edges));
            }
            blocks += path.0.len().div_ceil(BLOCK);
        }
        Self { plays, paths, rows, contexts: numbered(keys) }
    }

    /// The cues of another kind, or with none those of the inputs.
    pub fn signals(&self, source: Option<&str>) -> Vec<Signal> {
        let nearest = |(path, play): (&Path<'a>, _)| {
            source.map_or(Path(vec![]), |name| path.nearest(play, name))
        };
        let others = Vec::from_iter(self.paths.iter().zip(self.plays).map(nearest));
        let signal = |&cue: &Cue| {
            let values = (0..others.len())
                .map(|at| cue.signal(&self.plays[at], &self.paths[at], &others[at]));
            let mut signal = Signal { cue, values: values.collect(), aim: 0 };
            if let Some(axis) = cue.gap_axis() {
                let gaps = self.rows.iter().filter_map(|row| {
                    Some(signal.values[row.recording][row.frame - 1]? - row.centre[axis])
                });
                let mut gaps = Vec::from_iter(gaps.filter(|gap| gap.abs() <= FARTHEST_AIM));
                gaps.sort_unstable();
                signal.aim = gaps.get(gaps.len() / 2).copied().unwrap_or(0);
            }
            signal
        };
        let cues = if source.is_some() { &Cue::OF_OBJECTS[..] } else { &Cue::OF_INPUTS };
        cues.iter().map(signal).collect()
    }

    /// For each step, what the cue was `delay` frames before the frame that the step leads into.
    pub fn seen(&self, signal: &Signal, delay: usize) -> Vec<u8> {
        let gap_axis = signal.cue.gap_axis();
        let value = |row: &Row| {
            let value = signal.values[row.recording][row.frame - delay];
            match gap_axis {
                Some(axis) => gap_class(value.map(|other| other - row.centre[axis] - signal.aim)),
                None => value.unwrap_or(0) as u8,
            }
        };
        self.rows.iter().map(value).collect()
    }

    /// Takes a cue into account from now on.
    pub fn allow_for(&mut self, seen: &[u8]) {
        self.contexts = numbered(self.contexts.iter().zip(seen));
    }

    /// The nats that a cue saves on each step.
    pub fn savings(&self, seen: &[u8]) -> Vec<f64> {
        let size = self.contexts.iter().max().map_or(0, |most| most + 1);
        let mut table = Savings(vec![[[[0.0; ANSWERS]; VALUES]; 2]; size]);
        let cells = || self.rows.iter().zip(&self.contexts).zip(seen);
        cells().for_each(|((row, context), value)| *table.cell(row, *context, *value) += 1.0);
        table.0.iter_mut().for_each(|halves| {
            *halves = [0, 1].map(|half| saved(&halves[half], &halves[1 - half]))
        });
        cells().map(|((row, context), value)| *table.cell(row, *context, *value)).collect()
    }

    /// The sum of each block's steps.
    pub fn by_block(&self, values: &[f64]) -> Vec<f64> {
        let mut blocks = vec![0.0; self.rows.last().map_or(0, |row| row.block + 1)];
        self.rows.iter().zip(values).for_each(|(row, value)| blocks[row.block] += value);
        blocks
    }
}

impl Savings {
    fn cell(&mut self, row: &Row, context: usize, value: u8) -> &mut f64 {
        &mut self.0[context][row.block % 2][usize::from(value)][row.answer]
    }
}

/// For each cell that has `tested` steps, the log of how much likelier the cue makes its answer.
fn saved(
    tested: &[[f64; ANSWERS]; VALUES],
    counts: &[[f64; ANSWERS]; VALUES],
) -> [[f64; ANSWERS]; VALUES] {
    let plain: [f64; ANSWERS] =
        std::array::from_fn(|at| 0.1 + counts.iter().map(|row| row[at]).sum::<f64>());
    let total: f64 = plain.iter().sum();
    std::array::from_fn(|value| {
        let steps = PRIOR + counts[value].iter().sum::<f64>();
        std::array::from_fn(|answer| match tested[value][answer] > 0.0 {
            true => ((counts[value][answer] * total / plain[answer] + PRIOR) / steps).ln(),
            false => 0.0,
        })
    })
}

/// A small number for each key, the same for equal ones.
fn numbered<T: Ord>(keys: impl IntoIterator<Item = T>) -> Vec<usize> {
    let mut known = BTreeMap::new();
    let number = |key| {
        let next = known.len();
        *known.entry(key).or_insert(next)
    };
    keys.into_iter().map(number).collect()
}
