//! Moves a paddle to where a pointer is, on any core.

use anyhow::{Context, Result, bail, ensure};
use onlooker_host::Wiring;
use onlooker_scene::{Buttons, Input, Pad};

use super::probe::Probe;
use super::starter::rehearse;
use crate::games::game::Game;
use crate::games::profile::Axis;
use crate::sources::tracker::TrackerModel;

/// Frames for the paddle to come to rest after a small change, and after any change.
const SETTLE: [usize; 2] = [14, 40];
/// More turns than the knob has between its stops.
const MOST_TURNS: i32 = 96;
const STICK_STEP: usize = 512;
/// Just over the least move of the stick that Stella 8 heeds, and a fifteenth of a pixel.
const WOBBLE: i16 = 12;
/// How far a frame of Up or Down takes the paddle on the pinned core, which other cores are made to match.
const PIXELS_A_TURN: f32 = 5.15;
/// A paddle that two opposite buttons move by fewer pixels than this does not answer them.
const LEAST_SWING: f32 = 8.0;
/// The pinned core's first turns are shorter than the rest, so they are always made upward.
const FIRST_TURNS: i32 = 8;
/// Random play shows which object is the player within this many frames.
const REHEARSAL_FRAMES: u64 = 1500;
/// A knob takes its paddle further than this while it settles, and a joystick seldom does.
const LEAST_TRAVEL: f32 = 64.0;
/// A paddle that comes to rest further than this from a place that was measured is not steered.
const WIDEST_MISS: f32 = 4.0;
const UP_AND_DOWN: [Buttons; 2] = [Buttons::UP, Buttons::DOWN];

/// Steers by the left stick where the core makes that an absolute paddle, and otherwise by
/// counting turns of the virtual knob that two opposite buttons move.
///
/// Cores and games differ in their scales, so it measures where each setting puts the paddle.
#[derive(Debug, Clone)]
pub struct Steering {
    /// Each setting with the middle of the paddle there, in pixels.
    stops: Vec<(i32, f32)>,
    /// Turns up from power-on. Absent for a stick.
    knob: Option<i32>,
    /// Pong ignores the knob until it has once been turned this far. Absent after that.
    wake_at: Option<i32>,
    /// The buttons that turn the knob up and down.
    turns: [Buttons; 2],
    axis: Axis,
}

impl Steering {
    /// Measures on a console of its own, from pixels, in a fraction of a second.
    pub fn calibrate(game: &Game) -> Result<Self> {
        let mut probe = Paddle::start(game)?;
        let steering = match probe.has_absolute_stick()? {
            true => Self::of_stick(probe)?,
            false => Self::of_knob(&|| Paddle::start(game), UP_AND_DOWN)?,
        };
        ensure!(
            steering.stops.len() >= 4,
            "the paddle does not answer this core's stick or its Up and Down; try the pinned core"
        );
        Ok(steering)
    }

    /// Finds the paddle of any game, with or without a profile, and tries the steering out.
    pub fn for_mouse(game: &Game) -> Result<Self> {
        if let Ok(steering) = Self::calibrate(game)
            && steering.clone().works(Paddle::start(game)?)?
        {
            return Ok(steering);
        }
        let model = TrackerModel::fit(&[rehearse(game, REHEARSAL_FRAMES)?.0], &Default::default())?;
        let [up, down, left, right] = [Buttons::UP, Buttons::DOWN, Buttons::LEFT, Buttons::RIGHT];
        for turns in [[left, right], [right, left], [up, down], [down, up]] {
            for axis in [Axis::X, Axis::Y] {
                let start = || Paddle::with(game, &model, axis);
                let mut probe = start()?;
                let from = probe.hold(Pad::default(), SETTLE[0])?;
                let to = probe.hold(Input::from(turns[0]).pads[0], SETTLE[1])?;
                if from.zip(to).is_some_and(|(from, to)| (from - to).abs() >= LEAST_TRAVEL) {
                    let steering = Self::of_knob(&start, turns)?;
                    if steering.clone().works(start()?)? {
                        return Ok(steering);
                    }
                }
            }
        }
        bail!("nothing in this game moves as a paddle does")
    }

    /// Whether it takes the paddle to places across a long travel, on a console just started.
    fn works(mut self, mut probe: Paddle) -> Result<bool> {
        let mut places = Vec::from_iter(self.stops.iter().map(|stop| stop.1));
        places.sort_by(f32::total_cmp);
        if places.len() < 4 || places[places.len() - 1] - places[0] < LEAST_TRAVEL {
            return Ok(false);
        }
        for quarter in [3, 1, 2] {
            let (target, mut middle) = (places[places.len() * quarter / 4], None);
            for _ in 0..MOST_TURNS {
                middle = probe.hold(self.toward(target), 1)?;
            }
            if middle.is_none_or(|middle| (middle - target).abs() > WIDEST_MISS) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The axis along which the paddle moves.
    pub fn axis(&self) -> Axis {
        self.axis
    }

    /// The two buttons that turn the knob.
    pub fn buttons(&self) -> Buttons {
        self.turns[0] | self.turns[1]
    }

    /// Finds what moves the paddle on a core that the user brings.
    pub(crate) fn wiring(game: &Game) -> Result<Wiring> {
        if Paddle::start(game)?.swing([Buttons::UP, Buttons::DOWN])?.abs() >= LEAST_SWING {
            return Ok(Wiring::Direct);
        }
        for wobble in [0, WOBBLE] {
            let stick =
                |place, turn, ends| Wiring::Stick { place, turn, ends, wobble, is_odd: false };
            let mut game = game.clone();
            game.config.wiring = stick(0, 0, [i16::MIN, i16::MAX]);
            let mut probe = Paddle::start(&game)?;
            if !probe.has_absolute_stick()? {
                continue;
            }
            // Past its ends the paddle stays where it is, so only the stops between them count.
            let mut stops = Self::of_stick(probe)?.stops;
            let rests = [stops.first(), stops.last()].map(|stop| stop.map(|stop| stop.1));
            stops.retain(|stop| !rests.contains(&Some(stop.1)));
            if let [low, .., high] = stops[..] {
                let turn = (PIXELS_A_TURN * (high.0 - low.0) as f32 / (high.1 - low.1)) as i16;
                let ends = [low.0 - STICK_STEP as i32, high.0 + STICK_STEP as i32];
                let ends = ends.map(|x| x as i16);
                return Ok(stick(ends[usize::from(turn > 0)], turn, ends));
            }
        }
        Ok(match Paddle::start(game)?.swing([Buttons::LEFT, Buttons::RIGHT])? {
            LEAST_SWING.. => Wiring::Buttons { up: Buttons::LEFT, down: Buttons::RIGHT },
            swing if swing <= -LEAST_SWING => {
                Wiring::Buttons { up: Buttons::RIGHT, down: Buttons::LEFT }
            }
            _ => Wiring::Direct,
        })
    }

    fn of_stick(mut probe: Paddle) -> Result<Self> {
        let mut stops = Vec::new();
        probe.hold(stick(i16::MIN.into()), SETTLE[1])?;
        for x in (i32::from(i16::MIN)..=i16::MAX.into()).step_by(STICK_STEP) {
            stops.extend(probe.hold(stick(x), SETTLE[0])?.map(|middle| (x, middle)));
        }
        // To a wired knob, a stick at its centre is no move at all.
        stops.retain(|stop| stop.0 != 0 || probe.wiring == Wiring::Direct);
        Ok(Self { stops, knob: None, wake_at: None, turns: UP_AND_DOWN, axis: probe.axis })
    }

    /// Turns up until the paddle has moved and stopped again, and measures on the way back down.
    /// The last turn may meet the knob's end, where the core stops counting, so the way down
    /// starts afresh without it.
    fn of_knob(start: &dyn Fn() -> Result<Paddle>, turns: [Buttons; 2]) -> Result<Self> {
        let mut probe = start()?;
        let mut last = probe.hold(Pad::default(), SETTLE[1])?;
        let (mut knob, mut wake_at, mut stops) = (0, None, Vec::new());
        for (button, turn) in [(turns[0], 1), (turns[1], -1)] {
            if turn < 0 {
                (probe, knob) = (start()?, knob - 1);
                probe.hold(Pad::default(), SETTLE[1])?;
                probe.hold(Input::from(turns[0]).pads[0], knob as usize)?;
                last = probe.hold(Pad::default(), SETTLE[1])?;
                stops.extend(last.map(|middle| (knob, middle)));
            }
            let mut moved = false;
            for _ in 0..MOST_TURNS {
                probe.hold(Pad { buttons: button, sticks: [0; 4] }, 1)?;
                knob += turn;
                let middle = probe.hold(Pad::default(), SETTLE[0])?;
                let changed = std::mem::replace(&mut last, middle) != middle;
                if moved && !changed && (turn < 0 || knob > FIRST_TURNS) {
                    break;
                }
                moved |= changed;
                wake_at = wake_at.or(moved.then_some(knob));
                stops.extend(middle.filter(|_| turn < 0).map(|middle| (knob, middle)));
            }
        }
        // A paddle that moves within the first turns would otherwise be turned back among them.
        let wake_at = wake_at.map(|at| if probe.is_hinted { at } else { at.max(FIRST_TURNS) });
        Ok(Self { stops, knob: Some(0), wake_at, turns, axis: probe.axis })
    }

    /// The pad state that takes the paddle's middle toward `target`, for the next frame.
    pub fn toward(&mut self, target: f32) -> Pad {
        let miss = |stop: &&(i32, f32)| (stop.1 - target).abs();
        let nearest = self.stops.iter().min_by(|a, b| miss(a).total_cmp(&miss(b)));
        let setting = self.wake_at.or(nearest.map(|stop| stop.0)).unwrap_or(0);
        let Some(knob) = self.knob else { return stick(setting) };
        let turn =
            [self.turns[1], Buttons::NONE, self.turns[0]][((setting - knob).signum() + 1) as usize];
        Pad { buttons: self.by_hand(turn), sticks: [0; 4] }
    }

    /// Lets keys turn the knob, and keeps count. It drops a turn past the last stop, which the
    /// core might not count.
    pub fn by_hand(&mut self, held: Buttons) -> Buttons {
        let Some(knob) = &mut self.knob else { return held };
        let [up, down] = self.turns.map(|turn| i32::from(held.contains(turn)));
        let turned = *knob + up - down;
        let settings = || self.stops.iter().map(|stop| stop.0).chain([0]);
        if turned != *knob && settings().min() <= Some(turned) && settings().max() >= Some(turned) {
            *knob = turned;
            self.wake_at = self.wake_at.filter(|&wake_at| turned < wake_at);
            held
        } else {
            Buttons(held.0 & !self.buttons().0)
        }
    }
}

fn stick(x: i32) -> Pad {
    Pad { buttons: Buttons::NONE, sticks: [x as i16, 0, 0, 0] }
}

/// A started game, watched for the player's paddle.
struct Paddle {
    probe: Probe,
    /// Whether a profile describes the paddle.
    is_hinted: bool,
    axis: Axis,
    wiring: Wiring,
}

impl Paddle {
    fn start(game: &Game) -> Result<Self> {
        let axis = game.profile.paddle.filter(|_| game.profile.hints.is_some());
        let axis = axis.context("this game's profile describes no paddle")?;
        let tracker = TrackerModel::unfitted(game.profile.clone());
        Ok(Self { is_hinted: true, ..Self::with(game, &tracker, axis)? })
    }

    fn with(game: &Game, tracker: &TrackerModel, axis: Axis) -> Result<Self> {
        let (probe, wiring) = (Probe::started(game, tracker)?, game.config.wiring);
        Ok(Self { probe, is_hinted: false, axis, wiring })
    }

    /// Whether each place of the stick puts the paddle in a place of its own.
    fn has_absolute_stick(&mut self) -> Result<bool> {
        let [low, high, again] = [4000, 16_000, 4000].map(|x| self.hold(stick(x), SETTLE[1]));
        let (low, high, again) = (low?, high?, again?);
        let gap = |other: Option<f32>| Some((low? - other?).abs());
        Ok(gap(again).is_some_and(|gap| gap <= 1.0)
            && gap(high).is_none_or(|gap| gap >= LEAST_SWING))
    }

    /// How much further down the picture the second button takes the paddle than the first.
    fn swing(&mut self, buttons: [Buttons; 2]) -> Result<f32> {
        let [first, second] = buttons.map(|buttons| Pad { buttons, sticks: [0; 4] });
        let (mut swing, mut last) = (0.0, self.hold(first, SETTLE[1])?);
        for (pad, sign) in [(second, 1.0), (first, -1.0)] {
            for _ in 0..SETTLE[1] {
                let middle = self.hold(pad, 1)?;
                swing += middle.zip(last).map_or(0.0, |(now, before)| sign * (now - before));
                last = middle;
            }
        }
        Ok(swing)
    }

    /// Holds a pad state, and gives the middle of the paddle after that if it shows.
    fn hold(&mut self, pad: Pad, frames: usize) -> Result<Option<f32>> {
        Ok(self.probe.hold(pad, frames)?.map(|paddle| match self.axis {
            Axis::X => paddle.left as f32 + paddle.width as f32 / 2.0,
            Axis::Y => paddle.top as f32 + paddle.height as f32 / 2.0,
        }))
    }
}
