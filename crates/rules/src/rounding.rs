//! Viterbi decoding of the exact path behind a display that sometimes draws an odd coordinate on
//! the even one before it.
//!
//! Rules speak of the exact path. While learning, that path is found with hindsight. While
//! predicting, it is followed frame by frame, with the rules' own expectations as a guide.

use std::collections::BTreeMap;

/// The cost of a change of velocity that nothing foretold, in nats.
const BEND: f32 = 6.0;
/// The cost of another change than the one foretold.
const OTHER_BEND: f32 = 3.0;
/// The cost of being drawn short where no rule expects that.
const SHORTFALL: f32 = 2.5;
const IMPOSSIBLE: f32 = 1e6;
const ROUNDS: usize = 4;
/// Rounding must account for this many changes of velocity, and this share of them all.
const FEWEST_SAVED: usize = 20;
const LEAST_SHARE_SAVED: f32 = 0.25;
/// A velocity below a pixel also gives uneven steps, but rounding leaves more frames than this bent.
const MOST_SHARE_BENT: f32 = 0.1;

/// The cheapest paths up to one frame, by whether the object was drawn short in the frame before,
/// and then by whether it is now.
#[derive(Debug, Clone, Copy, Default)]
struct Paths {
    costs: [[f32; 2]; 2],
    /// On each, whether it was drawn short two frames ago.
    earlier: [[bool; 2]; 2],
    drawn: i32,
    drawn_move: i32,
}

impl Paths {
    fn start(drawn: i32, velocity: i32, shortfall: f32) -> Self {
        let short = if drawn & 1 == 0 { shortfall } else { IMPOSSIBLE };
        let costs = [[0.0, IMPOSSIBLE], [IMPOSSIBLE, short]];
        Self { costs, earlier: Default::default(), drawn, drawn_move: velocity }
    }

    /// `bend` gives the cost of going from one velocity to another.
    fn next(&self, drawn: i32, shortfall: f32, bend: impl Fn(i32, i32) -> f32) -> Self {
        let mut next = Self { drawn, drawn_move: drawn - self.drawn, ..Self::default() };
        for (was, is) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let via = |earlier: usize| {
                self.costs[earlier][was] + bend(self.velocity(earlier, was), next.velocity(was, is))
            };
            let own = [0.0, if drawn & 1 == 0 { shortfall } else { IMPOSSIBLE }][is];
            (next.costs[was][is], next.earlier[was][is]) =
                (via(0).min(via(1)) + own, via(1) < via(0));
        }
        let (was, is) = next.best();
        let least = next.costs[was][is];
        Self { costs: next.costs.map(|row| row.map(|cost| (cost - least).min(IMPOSSIBLE))), ..next }
    }

    fn velocity(&self, was: usize, is: usize) -> i32 {
        self.drawn_move + is as i32 - was as i32
    }

    fn best(&self) -> (usize, usize) {
        let cheaper = |a: (usize, usize), b: (usize, usize)| {
            if self.costs[b.0][b.1] < self.costs[a.0][a.1] { b } else { a }
        };
        [(1, 0), (0, 1), (1, 1)].into_iter().fold((0, 0), cheaper)
    }
}

fn unforeseen(before: i32, after: i32) -> f32 {
    if before == after { 0.0 } else { BEND }
}

/// Follows the exact path along one axis from past frames only.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Filter(Paths);

impl Filter {
    /// For an object whose exact place and last move are known.
    pub fn certain(exact: i32, velocity: i32) -> Self {
        Self(Paths::start(exact, velocity, IMPOSSIBLE))
    }

    /// Takes in where it is drawn, given the move and the rounding that the rules expected. Gives
    /// its likeliest exact place and last move.
    pub fn see(&mut self, drawn: i32, expected: i32, expects_rounding: bool) -> (i32, i32) {
        let (was, is) = self.0.best();
        let foretold = expected != self.0.velocity(was, is);
        let bend = |before, after| match foretold {
            true if after == expected => 0.0,
            true => OTHER_BEND,
            false => unforeseen(before, after),
        };
        self.0 = self.0.next(drawn, if expects_rounding { 0.0 } else { SHORTFALL }, bend);
        let (was, is) = self.0.best();
        (drawn + is as i32, self.0.velocity(was, is))
    }
}

/// For each frame of each recording, whether an object was drawn short along an axis. Absent
/// unless that makes its path much straighter.
///
/// How often it happens is let vary along the other axis, and is fitted in a few rounds.
pub(crate) fn hindsight(paths: &[Vec<Option<[i32; 2]>>], axis: usize) -> Option<Vec<Vec<bool>>> {
    let mut shorts = Vec::from_iter(paths.iter().map(|path| vec![false; path.len()]));
    let plain = bends(paths, &shorts, axis);
    for round in 0..ROUNDS {
        // By the other coordinate: frames drawn short, drawn on an odd one, and in all.
        let mut counts = BTreeMap::<i32, [f32; 3]>::new();
        for (place, short) in paths.iter().flatten().zip(shorts.iter().flatten()) {
            let Some(place) = place else { continue };
            let count = counts.entry(place[1 - axis]).or_default();
            *count =
                [count[0] + f32::from(*short), count[1] + (place[axis] & 1) as f32, count[2] + 1.0];
        }
        let shortfall = |place: [i32; 2]| {
            let [short, odd, all] = counts[&place[1 - axis]];
            let short = if round == 0 { (all / 2.0 - odd).max(0.05 * all) } else { short };
            -((short + 0.2) / (short + odd + 1.0)).ln()
        };
        for (path, shorts) in paths.iter().zip(&mut shorts) {
            let mut rest = &mut shorts[..];
            for run in path.chunk_by(|a, b| a.is_some() == b.is_some()) {
                let own = rest.split_off_mut(..run.len())?;
                straighten(run.iter().flatten().map(|place| (place[axis], shortfall(*place))), own);
            }
        }
    }
    let (left, frames) = (bends(paths, &shorts, axis), paths.iter().flatten().flatten().count());
    let saved = plain.saturating_sub(left);
    let is_straight = left as f32 <= MOST_SHARE_BENT * frames as f32;
    (is_straight && saved >= FEWEST_SAVED && saved as f32 >= LEAST_SHARE_SAVED * plain as f32)
        .then_some(shorts)
}

/// The Viterbi path through one unbroken run of drawn places, each with the cost of a shortfall.
fn straighten(run: impl Iterator<Item = (i32, f32)>, shorts: &mut [bool]) {
    let mut steps: Vec<Paths> = Vec::with_capacity(shorts.len());
    for (drawn, shortfall) in run {
        steps.push(match &steps[..] {
            [] => Paths::start(drawn, 0, shortfall),
            [first] => first.next(drawn, shortfall, |_, _| 0.0),
            [.., last] => last.next(drawn, shortfall, unforeseen),
        });
    }
    let Some((mut was, mut is)) = steps.last().map(Paths::best) else { return };
    for (step, short) in steps.iter().zip(shorts).rev() {
        *short = is == 1;
        (was, is) = (step.earlier[was][is].into(), was);
    }
}

/// How often the velocity changes.
fn bends(paths: &[Vec<Option<[i32; 2]>>], shorts: &[Vec<bool>], axis: usize) -> usize {
    let bends = |(path, shorts): (&Vec<Option<[i32; 2]>>, &Vec<bool>)| {
        let exact = |frame: usize| Some(path[frame]?[axis] + i32::from(shorts[frame]));
        let bent = |frame: usize| Some(exact(frame)? + exact(frame - 2)? != 2 * exact(frame - 1)?);
        (2..path.len()).filter(|frame| bent(*frame) == Some(true)).count()
    };
    paths.iter().zip(shorts).map(bends).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A ball that crosses 50 columns at each of some speeds. From column `coarse` it is drawn on
    /// even rows only. Each frame has its drawn place and whether that is short.
    fn flights(coarse: i32) -> (Vec<Option<[i32; 2]>>, Vec<bool>) {
        let flight = |at: i32| {
            let frames = (0..50).map(move |x| {
                let y = 200 + at + [1, -3, 2, -1][at as usize % 4] * x;
                let short = x >= coarse && y & 1 == 1;
                (Some([x, y - i32::from(short)]), short)
            });
            frames.chain([(None, false)])
        };
        (0..21).flat_map(flight).unzip()
    }

    #[test]
    fn hindsight_finds_the_frames_that_were_drawn_short() {
        let (path, shorts) = flights(30);
        assert_eq!(hindsight(&[path], 1), Some(vec![shorts]));
        assert_eq!(hindsight(&[flights(50).0], 1), None);
    }

    #[test]
    fn the_filter_keeps_to_a_line_and_takes_a_foretold_turn() {
        let mut filter = Filter::certain(91, 1);
        assert_eq!(
            [92, 92, 94, 94].map(|drawn| filter.see(drawn, 1, true)),
            [(92, 1), (93, 1), (94, 1), (95, 1)]
        );
        assert_eq!(filter.see(92, -2, true), (93, -2));
    }
}
