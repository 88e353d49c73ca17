//! Finds the gaps and jumps in a path.

use super::Segment;

/// How long and how fast a step may be within one segment, judged from the usual step.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    usual_seconds: f64,
    speed: f64,
}

impl Limits {
    pub fn of<'a>(paths: impl Iterator<Item = &'a Segment>) -> Self {
        let all: Vec<(f64, f64)> = paths.flat_map(steps).filter(|step| step.0 > 0.0).collect();
        let speeds = all.iter().filter(|step| step.1 > 0.0).map(|step| step.1 / step.0).collect();
        Self {
            usual_seconds: quantile(all.iter().map(|step| step.0).collect(), 0.5).unwrap_or(0.0),
            speed: 5.0 * quantile(speeds, 0.9).unwrap_or(f64::INFINITY),
        }
    }

    fn is_jump(&self, (seconds, length): (f64, f64)) -> bool {
        // A short gap allows only a little more ground than a usual step, or a jump could hide in it.
        length > self.usual_seconds.max(seconds / 3.0) * self.speed
    }

    /// Leaves out each lone sample that is a jump from its neighbours. Then cuts the path at each
    /// gap of over half a second and five usual steps, and at each jump.
    pub fn split(&self, path: &Segment) -> Vec<Segment> {
        let jumps = Vec::from_iter(steps(path).map(|step| self.is_jump(step)));
        let is_wild = |at: usize| {
            jumps.len() > 1
                && jumps[at.saturating_sub(1)..jumps.len().min(at + 1)].iter().all(|&jump| jump)
        };
        let is_all_jumps = !jumps.contains(&false);
        let path = &path.pick((0..path.times.len()).filter(|&at| is_all_jumps || !is_wild(at)));
        let longest = (5.0 * self.usual_seconds).max(0.5);
        let is_break = |step: (f64, f64)| step.0 > longest || self.is_jump(step);
        let cuts = steps(path).enumerate().filter(|step| is_break(step.1)).map(|step| step.0 + 1);
        let bounds: Vec<usize> = [0].into_iter().chain(cuts).chain([path.times.len()]).collect();
        bounds.windows(2).map(|ends| path.pick(ends[0]..ends[1])).collect()
    }
}

pub fn quantile(mut values: Vec<f64>, share: f64) -> Option<f64> {
    let at = (values.len().checked_sub(1)? as f64 * share) as usize;
    Some(*values.select_nth_unstable_by(at, f64::total_cmp).1)
}

/// The seconds and the length of each step.
pub fn steps(path: &Segment) -> impl Iterator<Item = (f64, f64)> {
    path.times.windows(2).zip(path.positions.windows(2)).map(|(times, ends)| {
        let squares = (0..3).map(|axis| (ends[1][axis] - ends[0][axis]).powi(2));
        (times[1] - times[0], squares.sum::<f64>().sqrt())
    })
}
