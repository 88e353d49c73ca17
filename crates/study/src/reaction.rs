//! Reaction time, as the peak of a peri-event time histogram of changes of input.
//!
//! A cue is a sharp turn of something that the player does not steer, such as a ball's bounce.

use crate::ending::Moment;

/// People take from a tenth of a second to two thirds of one.
const QUICKEST_SECONDS: f64 = 0.1;
const SLOWEST_SECONDS: f64 = 0.67;
/// Lags are pooled over this long, since no two reactions take the same time.
const SPREAD_SECONDS: f64 = 0.1;
/// Frames over which a heading is measured, since slow things do not move on every frame.
const HEADING_FRAMES: usize = 4;
const FEWEST_CUES: usize = 20;
/// Standard deviations by which the peak must beat chance. Many kinds and lags are tried.
const SIGNIFICANT: f64 = 4.0;

/// The frames from a cue to the answering push of the joystick, if any kind is a cue.
pub fn frames(play: &[Moment], kinds: impl Iterator<Item = usize>, frame_rate: f64) -> Option<f64> {
    let pushes =
        |frame: usize| play[frame].steer != [0; 2] && play[frame].steer != play[frame - 1].steer;
    let rate = (1..play.len()).filter(|&frame| pushes(frame)).count() as f64 / play.len() as f64;
    let [quickest, slowest, spread] = [QUICKEST_SECONDS, SLOWEST_SECONDS, SPREAD_SECONDS]
        .map(|seconds| ((seconds * frame_rate).round() as usize).clamp(1, 600));
    let peak = |(kind, axis): (usize, usize)| {
        let place = |frame: usize| Some(play[frame].of(kind)?.position[axis]);
        let heading = |from: usize, to: usize| Some((place(to)? - place(from)?).signum());
        let turns = |&frame: &usize| {
            let turned =
                heading(frame - 1, frame).zip(heading(frame - 1 - HEADING_FRAMES, frame - 1));
            turned.is_some_and(|(now, before)| now * before < 0)
        };
        let mut cues: Vec<usize> = (HEADING_FRAMES + 1
            ..play.len().saturating_sub(slowest + spread))
            .filter(turns)
            .collect();
        cues.dedup_by(|later, earlier| *later - *earlier <= slowest);
        let counts: Vec<f64> = (quickest..slowest + spread)
            .map(|lag| cues.iter().filter(|&&cue| pushes(cue + lag)).count() as f64)
            .collect();
        let sums = counts.windows(spread).map(|window| window.iter().sum::<f64>());
        let (first, most) = sums.enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let chance = rate * (cues.len() * spread) as f64;
        let excess = (most - chance) / chance.max(1.0).sqrt();
        let lag =
            (first..first + spread).map(|at| (quickest + at) as f64 * counts[at]).sum::<f64>()
                / most;
        (cues.len() >= FEWEST_CUES && excess >= SIGNIFICANT)
            .then_some((excess, (10.0 * lag).round() / 10.0))
    };
    let peaks = kinds.flat_map(|kind| [(kind, 0), (kind, 1)]).filter_map(peak);
    peaks.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, lag)| lag)
}
