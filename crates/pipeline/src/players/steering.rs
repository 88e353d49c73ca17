//! Moves a paddle to where a pointer is, on any core.

use anyhow::{Context, Result, bail};
use onlooker_frame::{Buttons, Input, Pad};
use onlooker_host::Core;
use onlooker_tracks::Action;
use onlooker_vision::Tracker;
use onlooker_vision::difference::{PaddleTracker, Symbols};

use crate::game::Game;

/// Frames for the paddle to come to rest after a small change, and after any change.
const SETTLE: [usize; 2] = [14, 40];
/// More turns than the knob has between its stops.
const MOST_TURNS: i32 = 96;
const STICK_STEP: usize = 512;

/// Steers by the left stick where the core makes that an absolute paddle, and otherwise by
/// counting turns of the virtual knob that Up and Down move.
///
/// Cores and games differ in their scales, so it measures where each setting puts the paddle.
#[derive(Debug, Clone)]
pub struct Steering {
    /// Each setting with the middle of the paddle there, in pixels.
    stops: Vec<(i32, f32)>,
    /// Turns up from power-on. Absent for a stick.
    knob: Option<i32>,
}

impl Steering {
    /// Measures on a console of its own, from pixels, in a fraction of a second.
    pub fn calibrate(game: &Game) -> Result<Self> {
        let mut probe = Probe::start(game)?;
        let stick = |x: i32| Pad { buttons: Buttons::NONE, sticks: [x as i16, 0, 0, 0] };
        let [low, high, again] = [4000, 16_000, 4000].map(|x| probe.hold(stick(x), SETTLE[1]));
        let (low, high, again) = (low?, high?, again?);
        let absolute = low.is_some() && low == again && low != high;
        let mut stops = Vec::new();
        if absolute {
            probe.hold(stick(i16::MIN.into()), SETTLE[1])?;
            for x in (i32::from(i16::MIN)..=i16::MAX.into()).step_by(STICK_STEP) {
                stops.extend(probe.hold(stick(x), SETTLE[0])?.map(|middle| (x, middle)));
            }
        } else {
            // The knob may start anywhere, so each direction is measured from power-on.
            for (button, turn) in [(Buttons::UP, 1), (Buttons::DOWN, -1)] {
                let mut probe = Probe::start(game)?;
                let (mut last, mut unchanged) = (probe.hold(Pad::default(), SETTLE[1])?, 0);
                stops.extend(last.map(|middle| (0, middle)));
                for turns in 1..MOST_TURNS {
                    probe.hold(Pad { buttons: button, sticks: [0; 4] }, 1)?;
                    let middle = probe.hold(Pad::default(), SETTLE[0])?;
                    unchanged = if middle == last { unchanged + 1 } else { 0 };
                    stops.extend(middle.filter(|_| unchanged == 0).map(|at| (turn * turns, at)));
                    last = middle;
                    if unchanged == 12 {
                        break;
                    }
                }
            }
        }
        if stops.len() < 4 {
            bail!(
                "the paddle does not answer this core's stick or its Up and Down; try the pinned core"
            );
        }
        Ok(Self { stops, knob: (!absolute).then_some(0) })
    }

    /// The pad state that takes the paddle's middle toward `target`, for the next frame.
    pub fn toward(&mut self, target: f32) -> Pad {
        let miss = |stop: &&(i32, f32)| (stop.1 - target).abs();
        let nearest = self.stops.iter().min_by(|a, b| miss(a).total_cmp(&miss(b)));
        let setting = nearest.map_or(0, |stop| stop.0);
        let Some(knob) = self.knob else {
            return Pad { buttons: Buttons::NONE, sticks: [setting as i16, 0, 0, 0] };
        };
        let turn =
            [Buttons::DOWN, Buttons::NONE, Buttons::UP][((setting - knob).signum() + 1) as usize];
        self.turned_by_hand(turn);
        Pad { buttons: turn, sticks: [0; 4] }
    }

    /// Keeps count when something else holds Up or Down for a frame.
    pub fn turned_by_hand(&mut self, held: Buttons) {
        if let Some(knob) = &mut self.knob {
            *knob -= held.direction()[1];
        }
    }
}

/// A started game, watched for the player's paddle.
struct Probe {
    core: Core,
    tracker: PaddleTracker,
    axis: usize,
}

impl Probe {
    fn start(game: &Game) -> Result<Self> {
        let hints = game.profile.hints.as_ref().zip(game.profile.paddle);
        let (hints, axis) = hints.context("this game's profile describes no paddle")?;
        let tracker = PaddleTracker::new(hints, Symbols::default());
        let mut probe = Self { core: game.start()?, tracker, axis: axis as usize };
        for &(buttons, frames) in &game.profile.startup {
            probe.hold(Input::from(buttons).pads[0], frames as usize)?;
        }
        Ok(probe)
    }

    /// Holds a pad state, and gives the middle of the paddle after that if it shows.
    fn hold(&mut self, pad: Pad, frames: usize) -> Result<Option<f32>> {
        let controlled = self.tracker.kinds().iter().position(|kind| kind.controlled);
        let mut middle = None;
        for _ in 0..frames {
            let frame = self.core.step([pad, Pad::default()])?.frame;
            let scene = self.tracker.see(frame, Action::default());
            middle = controlled.and_then(|kind| scene.of_kind(kind)).map(|paddle| {
                let (start, length) = [
                    (paddle.bounds.left, paddle.bounds.width),
                    (paddle.bounds.top, paddle.bounds.height),
                ][self.axis];
                start as f32 + length as f32 / 2.0
            });
        }
        Ok(middle)
    }
}
