//! What the player steers with, and how the player's object answers it.

use onlooker_scene::{Kind, Scene};
use serde::{Deserialize, Serialize};

/// For how many frames a push may go on moving the player.
pub const LAGS: usize = 10;

/// A push that moves the player by less than so many pixels does not steer it.
const LEAST_RESPONSE: f64 = 0.05;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Controls {
    /// Whether the player moves more up and down than sideways.
    pub is_vertical: bool,
    /// For a mouse, the least and the greatest place that it points at along that axis.
    pub mouse: Option<[i16; 2]>,
    /// On each axis, how far a push moves the player in its own frame and in each later one.
    pub response: [[f64; LAGS]; 2],
    /// The least and the greatest position of the player along that axis.
    pub travel: [i32; 2],
    /// Its usual pixels a frame along each axis that is steered. Absent before version 5.
    pub speeds: Option<[f64; 2]>,
    /// Whether it goes on with no push, as in a maze.
    #[serde(default)]
    pub coasts: bool,
    /// Whether it goes along both axes, and keeps off the scenery.
    #[serde(default)]
    pub shuns_walls: bool,
    /// The core that versions 3 and 4 were measured on, which nothing reads.
    #[serde(default, skip_serializing)]
    core: Option<String>,
}

/// The stick and the player's place in one frame.
pub type Sighting = ([i32; 2], Option<[i32; 2]>);

pub fn sighting(scene: &Scene, kinds: &[Kind]) -> Sighting {
    let own = scene.objects.iter().find(|it| kinds[it.kind].controlled);
    (scene.action.buttons.direction(), own.map(|it| it.position))
}

impl Controls {
    /// `pointers` has an entry for each frame of the episodes.
    pub fn measure(episodes: &[Vec<Sighting>], pointers: &[Option<[i16; 2]>]) -> Self {
        let response = response(episodes);
        let pushes = |axis: usize| episodes.iter().flatten().filter(|it| it.0[axis] != 0).count();
        let travel = |axis: usize| pushes(axis) as f64 * response[axis].iter().sum::<f64>();
        let is_vertical = travel(1) > travel(0);
        let places = pointers.iter().flatten().map(|place| place[usize::from(is_vertical)]);
        let mouse = places.clone().min().zip(places.clone().max()).map(Into::into);
        let mouse = mouse.filter(|_| 2 * places.count() > pointers.len());
        let travel = ends(episodes, is_vertical.into()).map(Option::unwrap_or_default);
        let speed = |axis: usize| {
            if response[axis].iter().sum::<f64>() > LEAST_RESPONSE {
                speed(episodes, axis)
            } else {
                0.0
            }
        };
        Self {
            is_vertical,
            travel,
            mouse,
            response,
            speeds: Some([0, 1].map(speed)),
            coasts: coasts(episodes),
            shuns_walls: false,
            core: None,
        }
    }

    pub fn axis(&self) -> usize {
        self.is_vertical.into()
    }

    /// How far some pushes, the newest first, have yet to move the player.
    pub fn drift(&self, axis: usize, pushes: impl Iterator<Item = f64>) -> f64 {
        let left = |lag: usize| self.response[axis][lag..].iter().sum::<f64>();
        pushes.zip(1..LAGS).filter(|it| it.0 != 0.0).map(|(push, lag)| push * left(lag)).sum()
    }
}

fn ends(episodes: &[Vec<Sighting>], axis: usize) -> [Option<i32>; 2] {
    let places = || episodes.iter().flatten().filter_map(|it| Some(it.1?[axis]));
    [places().min(), places().max()]
}

/// The upper quartile of its pace over a few frames, while it moves.
fn speed(episodes: &[Vec<Sighting>], axis: usize) -> f64 {
    const FRAMES: usize = 8;
    let windows = episodes.iter().flat_map(|episode| episode.windows(FRAMES + 1));
    let moves = windows.filter_map(|own| Some((own[FRAMES].1?[axis] - own[0].1?[axis]).abs()));
    let mut moves = Vec::from_iter(moves.filter(|pixels| *pixels > 1));
    moves.sort_unstable();
    moves.get(moves.len() * 3 / 4).map_or(0.0, |pixels| f64::from(*pixels) / FRAMES as f64)
}

fn coasts(episodes: &[Vec<Sighting>]) -> bool {
    let windows = episodes.iter().flat_map(|episode| episode.windows(2 * LAGS));
    let idle = windows.filter(|own| own.iter().all(|(stick, _)| *stick == [0; 2]));
    let goes_on = |own: &[Sighting]| {
        Some(own[LAGS].1? != own[3 * LAGS / 2].1? && own[3 * LAGS / 2].1? != own[2 * LAGS - 1].1?)
    };
    let moves = Vec::from_iter(idle.filter_map(goes_on));
    4 * moves.iter().filter(|has_moved| **has_moved).count() > moves.len() + 10 * LAGS
}

/// The impulse response on each axis, by least squares.
pub fn response(episodes: &[Vec<Sighting>]) -> [[f64; LAGS]; 2] {
    [0, 1].map(|axis| {
        let (mut products, mut moves) = ([[0.0; LAGS]; LAGS], [0.0; LAGS]);
        // At the ends of its travel the player stops, whatever is pushed.
        let ends = ends(episodes, axis);
        let is_free = |recent: &&[Sighting]| {
            recent.iter().all(|it| !ends.contains(&it.1.map(|place| place[axis])))
        };
        for recent in episodes.iter().flat_map(|episode| episode.windows(LAGS)).filter(is_free) {
            let Some((now, before)) = recent[LAGS - 1].1.zip(recent[LAGS - 2].1) else { continue };
            let pushes: [f64; LAGS] =
                std::array::from_fn(|lag| recent[LAGS - 1 - lag].0[axis].into());
            for (lag, own) in pushes.iter().enumerate().filter(|it| *it.1 != 0.0) {
                moves[lag] += own * f64::from(now[axis] - before[axis]);
                products[lag].iter_mut().zip(pushes).for_each(|(sum, other)| *sum += own * other);
            }
        }
        // Gauss-Seidel, with the answer to a push never against it.
        let mut answers = [0.0; LAGS];
        for lag in (0..LAGS).cycle().take(200 * LAGS) {
            let explained: f64 = products[lag].iter().zip(answers).map(|(a, b)| a * b).sum();
            let change = (moves[lag] - explained) / (products[lag][lag] + 1.0);
            answers[lag] = f64::max(0.0, answers[lag] + change);
        }
        answers.map(|answer| (answer * 1000.0).round() / 1000.0)
    })
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn a_planted_response_is_found_and_gives_the_way_still_to_go() {
        let (mut random, mut pushes, mut y) =
            (rand_chacha::ChaCha8Rng::seed_from_u64(1), [0; 4], 0);
        let frame = |_| {
            pushes.rotate_right(1);
            pushes[0] = random.random_range(-1..=1);
            y += 3 * pushes[1] + 2 * pushes[3];
            ([0, pushes[0]], Some([7, y]))
        };
        let controls = Controls::measure(&[(0..3000).map(frame).collect()], &[]);
        assert!(controls.is_vertical && controls.mouse.is_none());
        assert!((controls.drift(1, [1.0, -1.0].into_iter()) - (5.0 - 2.0)).abs() < 0.05);
    }
}
