//! A clip of play as numbers. All are of the inputs, since emulators differ in where they draw an
//! object and in how far an input moves it.

use onlooker_scene::Buttons;

use super::trajectory::{Moment, Trajectory};

pub const CLIP_SECONDS: f64 = 5.0;
/// Of each side. More would take time and add little.
const MOST_CLIPS: usize = 2000;
/// The longest hold in each class of hold times, in frames.
const HOLD_CLASSES: [usize; 7] = [1, 2, 4, 8, 16, 32, usize::MAX];

pub type Clip = Vec<f64>;

/// The clips of each session that has any.
pub fn clips(sessions: &[Trajectory]) -> Vec<Vec<Clip>> {
    let of = |session: &Trajectory| {
        let length = (CLIP_SECONDS * session.frame_rate).ceil().max(2.0) as usize;
        let all = session.games().flat_map(|game| game.chunks_exact(length));
        let stride = (session.moments.len() / length * sessions.len()).div_ceil(MOST_CLIPS).max(1);
        Vec::from_iter(all.step_by(stride).map(features))
    };
    sessions.iter().map(of).filter(|clips| !clips.is_empty()).collect()
}

/// Action frequencies, hold times, reversals, and which way pushes go from the nearest thing.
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
    let presses =
        Vec::from_iter(holds.iter().map(|hold| hold.0).filter(|&held| held != Buttons::NONE));
    counts.extend([presses.len(), presses.windows(2).filter(|pair| pair[0] != pair[1]).count()]);
    let mut clip: Clip = counts.into_iter().map(|count| (count as f64).sqrt()).collect();
    for axis in 0..2 {
        // Only pushes from rest count: what a player has just done sets where it is.
        let toward = |pair: &[Moment]| {
            let [before, now] = [0, 1].map(|at| pair[at].buttons.direction()[axis]);
            let side = pair[0].nearest?[axis];
            (before == 0 && now != 0 && side != 0.0)
                .then(|| f64::from(now) * f64::from(side.signum()))
        };
        let pushes = Vec::from_iter(moments.windows(2).filter_map(toward));
        clip.push(pushes.iter().sum::<f64>() / (pushes.len().max(1) as f64).sqrt());
    }
    clip
}
