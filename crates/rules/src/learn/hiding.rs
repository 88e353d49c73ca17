//! For how long a kind's objects may be out of sight and still be there.

use super::quantile;
use crate::language::{AXES, Character, clearances};
use crate::timeline::{Timeline, Tracklet};

/// A kind blinks if it has so many gaps, and one for so many of its tracklets.
const USUAL: [usize; 2] = [3, 10];
/// Something in front explains a gap, so these need not be usual.
const FEWEST_COVERED: usize = 2;

/// In frames, from tracklets whose gaps were all filled. It is 0 where they may be only new objects
/// that came near to where old ones went.
pub(super) fn hides(timeline: &Timeline, characters: &[Character], at: usize) -> i32 {
    let is_covered = |one: &Tracklet, frame: usize| {
        let centre = AXES.map(|axis| one.place(frame)[axis] + characters[at].size[axis] / 2);
        let others = timeline.ticks[frame].present.iter().map(|at| &timeline.tracklets[*at]);
        others.filter(|other| other.character != at).any(|other| {
            let area = [other.place(frame), characters[other.character].size];
            clearances([centre, [1; 2]], area).iter().all(|gap| *gap < 0)
        })
    };
    let mut gaps = Vec::new();
    for one in timeline.of(at) {
        let mut frames = one.start..one.start;
        for run in one.sightings.chunk_by(|a, b| a.is_guessed == b.is_guessed) {
            frames = frames.end..frames.end + run.len();
            gaps.extend(run[0].is_guessed.then(|| (one, frames.clone())));
        }
    }
    let blinks = gaps.len() >= USUAL[0] && USUAL[1] * gaps.len() >= timeline.of(at).count();
    gaps.retain(|(one, frames)| blinks || frames.clone().all(|frame| is_covered(one, frame)));
    let lengths = gaps.iter().map(|(_, frames)| frames.len() as i32);
    quantile(lengths, 0.95).filter(|_| blinks || gaps.len() >= FEWEST_COVERED).unwrap_or(0)
}
