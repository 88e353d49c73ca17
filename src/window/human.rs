//! A person as a [`Player`].

use anyhow::Result;
use onlooker_frame::{Buttons, Event, Input};
use onlooker_games::game::Game;
use onlooker_games::players::{Player, Steering};
use onlooker_games::profile::Profile;
use onlooker_recording::Step;

use super::pacer::Pace;
use super::seat::{Caption, Hands, Seat};
use crate::console;

pub struct HumanPlayer {
    seat: Seat,
    profile: Profile,
    /// Present where the mouse steers a paddle.
    steering: Option<Steering>,
    /// Where the mouse lay when the keys took the paddle. It takes over again by moving.
    parked: Option<Option<[i16; 2]>>,
    frames: u64,
}

impl HumanPlayer {
    pub fn new(game: &Game, seat: Seat) -> Self {
        let warn = |error: &anyhow::Error| {
            console::note(format_args!("warning: keys only, no mouse: {error:#}"))
        };
        let steering =
            game.profile.paddle.and_then(|_| Steering::calibrate(game).inspect_err(warn).ok());
        Self { seat, profile: game.profile.clone(), steering, parked: None, frames: 0 }
    }

    pub fn pace(&self) -> Pace {
        self.seat.pace()
    }

    fn input(&mut self, Hands { buttons, pointer }: Hands) -> Input {
        if let Some(startup) = self.profile.startup_input(self.frames) {
            // The knob is counted from where the start-up leaves it, so only the switches get through.
            return (startup | Buttons(buttons.0 & !(Buttons::UP | Buttons::DOWN).0)).into();
        }
        let Some((steering, axis)) = self.steering.as_mut().zip(self.profile.paddle) else {
            return buttons.into();
        };
        if buttons.contains(Buttons::UP) || buttons.contains(Buttons::DOWN) {
            self.parked = Some(pointer);
        }
        self.parked = self.parked.filter(|parked| *parked == pointer);
        let Some(place) = pointer.filter(|_| self.parked.is_none()) else {
            return steering.by_hand(buttons).into();
        };
        let mut input = Input { pointer, ..Input::default() };
        input.pads[0] = steering.toward(f32::from(place[axis as usize]) + 0.5);
        input.pads[0].buttons = input.pads[0].buttons | buttons;
        input
    }
}

impl Player for HumanPlayer {
    fn act(&mut self, events: &mut Vec<Event>) -> Result<Option<Input>> {
        Ok(self.seat.next_hands(events)?.map(|hands| self.input(hands)))
    }

    fn watch(&mut self, step: &Step, sound: &[i16]) -> Result<()> {
        self.frames += 1;
        let pace = self.pace();
        let seconds = (self.frames as f64 / pace.target) as u64;
        let late = if pace.late > 0 { format!("   {} late", pace.late) } else { String::new() };
        let status = format!("frame {}   {}:{:02}{late}", self.frames, seconds / 60, seconds % 60);
        let mouse = if self.steering.is_some() { "Mouse: paddle   " } else { "" };
        let controls = format!("{mouse}{}", self.seat.joystick_hints());
        self.seat.show(&step.frame, sound, Caption { recording: true, status, controls })
    }
}
