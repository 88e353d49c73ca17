//! What an episode's last frame has settled but not yet shown, by one-feature rules.
//!
//! An emulator may end a game on the frame before its last point or life is drawn. So each thing
//! that has just become true, such as that the ball is at the edge or gone, is looked up in the
//! play before. If one change always followed it there, it follows here.

use onlooker_scene::Status;

/// Seconds within which a point is drawn, and a lost life. A death may take a whole animation.
const POINT_SECONDS: f64 = 0.13;
const LIFE_SECONDS: f64 = 4.0;
/// The earlier cases that a rule needs. An episode has only a few lives to learn from.
const POINT_CASES: usize = 3;
const LIFE_CASES: usize = 2;
/// Frames after which a thing is gone, and not flickering.
const SURELY_GONE: usize = 5;
/// Things last seen within so many pixels of each other left by the same way.
const SAME_EXIT: i32 = 12;

/// A kind's only object in a frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sighting {
    pub position: [i32; 2],
    pub symbol: u32,
}

/// What is kept of one frame.
#[derive(Debug, Clone, Default)]
pub struct Moment {
    /// For each moving kind, its first object.
    pub kinds: Vec<Option<Sighting>>,
    /// The way that the joystick points.
    pub steer: [i32; 2],
    pub points: Option<i64>,
    pub life_lost: bool,
    pub last_life: bool,
    pub started: bool,
}

impl Moment {
    pub fn new(kinds: Vec<Option<Sighting>>, steer: [i32; 2], status: &Status) -> Self {
        Self {
            kinds,
            steer,
            points: status.points(),
            life_lost: status.life_lost,
            last_life: status.last_life,
            started: status.started,
        }
    }

    pub fn of(&self, kind: usize) -> Option<Sighting> {
        self.kinds.get(kind).copied().flatten()
    }
}

/// For each thing that is true of the last frame, every frame on which it became true.
fn cues(play: &[Moment]) -> Vec<Vec<usize>> {
    let mut cues = Vec::new();
    let mut add = |holds: &dyn Fn(usize) -> bool| {
        cues.push((2..play.len()).filter(|&frame| holds(frame) && !holds(frame - 1)).collect());
    };
    let Some(last) = play.len().checked_sub(1).filter(|&last| last > 2) else { return Vec::new() };
    for kind in 0..play[last].kinds.len() {
        // For each frame, when and where the kind was last seen.
        let seen = play.iter().enumerate().scan(None, |seen, (frame, moment)| {
            *seen = moment.of(kind).map(|sighting| (frame, sighting)).or(*seen);
            Some(*seen)
        });
        let seen: Vec<_> = seen.collect();
        let Some((when, end)) = seen[last] else { continue };
        if when < last {
            for wait in [last - when, (last - when).min(SURELY_GONE)] {
                let gone = |frame: usize| seen[frame].filter(|(then, _)| frame - then >= wait);
                add(&|frame| gone(frame).is_some());
                add(&|frame| {
                    gone(frame).is_some_and(|(_, exit)| {
                        (exit.position[0] - end.position[0]).abs() <= SAME_EXIT
                    })
                });
            }
            continue;
        }
        add(&|frame| play[frame].of(kind).is_some_and(|sighting| sighting.symbol == end.symbol));
        for (axis, way) in [(0, 1), (0, -1), (1, 1), (1, -1)] {
            let reach = |sighting: Sighting| sighting.position[axis] * way;
            // Its last step may have ended further out than any before, so its start counts too.
            let passed = play[last - 1].of(kind).map(|before| reach(before) + 1);
            for limit in passed.filter(|limit| *limit < reach(end)).into_iter().chain([reach(end)])
            {
                add(&|frame| play[frame].of(kind).is_some_and(|own| reach(own) >= limit));
            }
        }
    }
    cues
}

/// The outcome that nearly always came within `wait` frames of some cue, and has yet to.
fn pending(play: &[Moment], wait: usize, cases: usize, outcome: impl Fn(&[Moment]) -> i64) -> i64 {
    let rule = |onsets: Vec<usize>| {
        let (&latest, earlier) = onsets.split_last()?;
        (play.len() - latest <= wait && outcome(&play[latest - 1..]) == 0).then_some(())?;
        let windows = earlier.iter().filter_map(|&onset| play.get(onset - 1..=onset + wait));
        let windows = windows.filter(|window| window[1..].iter().all(|moment| !moment.started));
        let mut outcomes: Vec<i64> = windows.map(&outcome).collect();
        outcomes.sort_unstable();
        let usual = *outcomes.get(outcomes.len() / 2)?;
        let agreeing = outcomes.iter().filter(|&&outcome| outcome == usual).count();
        (usual != 0 && agreeing >= cases && 10 * agreeing >= 9 * outcomes.len())
            .then_some((agreeing, usual))
    };
    cues(play).into_iter().filter_map(rule).max().map_or(0, |(_, outcome)| outcome)
}

/// The points that the next frames would have shown.
pub fn pending_points(play: &[Moment], frame_rate: f64) -> i64 {
    pending(play, (POINT_SECONDS * frame_rate).ceil() as usize, POINT_CASES, |window| {
        let ends = window[0].points.zip(window[window.len() - 1].points);
        ends.map_or(0, |(before, after)| after - before)
    })
}

/// Whether the next frames would have shown a life lost.
pub fn pending_death(play: &[Moment], frame_rate: f64) -> bool {
    pending(play, (LIFE_SECONDS * frame_rate).ceil() as usize, LIFE_CASES, |window| {
        window[1..].iter().any(|moment| moment.life_lost).into()
    }) > 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ball_that_ends_further_out_than_ever_has_still_won_its_point() {
        let rally = |points: i64, last: i32| {
            [10, 50, 90, 130, 150, last].map(|x| Moment {
                kinds: vec![Some(Sighting { position: [x, 9], symbol: 0 })],
                points: Some(points),
                ..Moment::default()
            })
        };
        let mut play = Vec::from_iter((0..5).flat_map(|points| rally(points, 155)));
        play.extend(rally(5, 157));
        assert_eq!(pending_points(&play, 7.0), 1);
        assert_eq!(pending_points(&play[..play.len() - 2], 7.0), 0);
    }
}
