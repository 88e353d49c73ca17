//! A person as a [`Player`].

use anyhow::Result;
use onlooker_play::games::game::Game;
use onlooker_play::games::players::{Player, Starter, Steering};
use onlooker_play::games::profile::Profile;
use onlooker_recording::Step;
use onlooker_scene::{Buttons, Event, Input};

use super::briefing::Briefing;
use super::pacer::Pace;
use super::seat::{Caption, Hands, Seat};
use crate::console;

const JOYSTICK: [Buttons; 5] =
    [Buttons::UP, Buttons::DOWN, Buttons::LEFT, Buttons::RIGHT, Buttons::FIRE];

pub struct HumanPlayer {
    seat: Seat,
    profile: Profile,
    /// Present where the mouse steers a paddle.
    steering: Option<Steering>,
    /// Where the mouse lay when the keys took the paddle. It takes over again by moving.
    parked: Option<Option<[i16; 2]>>,
    frames: u64,
    /// Present where the session ends after so many games.
    starter: Option<(Starter, usize)>,
    /// Present in a study.
    briefing: Option<Briefing>,
    games_begun: usize,
    /// Whether the starter holds the console's switches, which is not shown.
    is_starting: bool,
}

impl HumanPlayer {
    pub fn new(game: &Game, seat: Seat) -> Self {
        let warn = |error: &anyhow::Error| {
            console::note(format_args!("warning: keys only, no mouse: {error:#}"))
        };
        Self {
            seat,
            profile: game.profile.clone(),
            steering: Steering::for_mouse(game).inspect_err(warn).ok(),
            parked: None,
            frames: 0,
            starter: None,
            briefing: None,
            games_begun: 0,
            is_starting: false,
        }
    }

    /// Starts each game for the person, and ends the session after the last.
    pub fn for_games(self, game: &Game, games: usize, briefing: Option<Briefing>) -> Result<Self> {
        let starter = Starter::rehearsed(game)?;
        if !starter.sees_lives() {
            console::note(
                "no lives were found on the screen, so a game's end may be seen up to half a minute late",
            );
        }
        Ok(Self { starter: Some((starter, games)), briefing, ..self })
    }

    pub fn pace(&self) -> Pace {
        self.seat.pace()
    }

    fn controls(&self) -> String {
        let has_switches = self.briefing.is_none();
        let mouse = match (&self.steering, has_switches) {
            (Some(_), _) => "Mouse: paddle   ",
            (None, true) => "",
            (None, false) => "The mouse does not steer   ",
        };
        format!("{mouse}{}", self.seat.joystick_hints(has_switches))
    }

    fn input(&mut self, Hands { mut buttons, pointer }: Hands) -> Input {
        if self.briefing.is_some() {
            buttons = Buttons(JOYSTICK.iter().fold(0, |all, it| all | (it.0 & buttons.0)));
        }
        let turns = self.steering.as_ref().map_or(Buttons::UP | Buttons::DOWN, Steering::buttons);
        if let Some(startup) = self.profile.startup_input(self.frames) {
            // The knob is counted from where the start-up leaves it, so only the switches get through.
            return (startup | Buttons(buttons.0 & !turns.0)).into();
        }
        let Some(steering) = &mut self.steering else { return buttons.into() };
        if buttons.0 & turns.0 != 0 {
            self.parked = Some(pointer);
        }
        self.parked = self.parked.filter(|parked| *parked == pointer);
        let Some(place) = pointer.filter(|_| self.parked.is_none()) else {
            return steering.by_hand(buttons).into();
        };
        let mut input = Input { pointer, ..Input::default() };
        input.pads[0] = steering.toward(f32::from(place[steering.axis() as usize]) + 0.5);
        input.pads[0].buttons = input.pads[0].buttons | buttons;
        input
    }

    /// Sees the person into the next game, if one has just ended. False ends the session.
    fn goes_on(&mut self) -> Result<bool> {
        let Some((starter, games)) = &self.starter else { return Ok(true) };
        let (ended, games) = (starter.games().len(), *games);
        if ended < self.games_begun {
            return Ok(true);
        }
        self.games_begun = ended + 1;
        let controls = format!("{}{}", self.controls(), self.seat.session_hints());
        match &self.briefing {
            Some(briefing) if ended < games => {
                briefing.before(&mut self.seat, &controls, ended + 1, games)
            }
            Some(briefing) => briefing.after(&mut self.seat).map(|()| false),
            None => Ok(ended < games),
        }
    }
}

impl Player for HumanPlayer {
    fn act(&mut self, events: &mut Vec<Event>) -> Result<Option<Input>> {
        if !self.goes_on()? {
            return Ok(None);
        }
        let press = self.starter.as_mut().map_or(Ok(None), |(starter, _)| starter.press())?;
        self.is_starting = press.is_some();
        match press {
            Some(buttons) => Ok(Some(buttons.into())),
            None => Ok(self.seat.next_hands(events)?.map(|hands| self.input(hands))),
        }
    }

    fn watch(&mut self, step: &Step, sound: &[i16]) -> Result<()> {
        self.frames += 1;
        self.starter.iter_mut().for_each(|(starter, _)| starter.watch(step));
        if self.is_starting {
            return Ok(());
        }
        let mut caption = Caption { controls: self.controls(), ..Caption::default() };
        if self.briefing.is_none() {
            let pace = self.pace();
            let seconds = (self.frames as f64 / pace.target) as u64;
            let late = if pace.late > 0 { format!("   {} late", pace.late) } else { String::new() };
            caption.status =
                format!("frame {}   {}:{:02}{late}", self.frames, seconds / 60, seconds % 60);
            caption.recording = true;
        }
        self.seat.show(&step.frame, sound, caption)
    }
}
