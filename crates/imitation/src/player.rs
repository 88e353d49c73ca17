//! A model at the controller.

use std::collections::VecDeque;

use anyhow::{Context, Result, ensure};
use onlooker_bayes::{Agent, Choice};
use onlooker_frame::{Buttons, Event, Input};
use onlooker_recording::Step;
use onlooker_sources::source::ATARI_FRAME_RATE;

use super::Imitator;
use super::senses::{Cell, Encoder, Memory};
use super::worlds::screen::{self, FeatureExtractor};
use onlooker_games::game::Game;
use onlooker_games::players::switches::{RESTART, startup};
use onlooker_games::players::{Player, Steering};
use onlooker_maps::Map;
use onlooker_sources::tracker::OnlineTracker;

/// With nothing else moving for this many frames, or no ball, the game is over.
const GAME_OVER: u32 = 300;

/// Plays from pixels, through the tracker and the sensors that the model was trained with.
///
/// The model holds the stick and the button. Starting a game, and another after it, is done for it.
pub struct ModelPlayer<'a> {
    imitator: &'a Imitator,
    agent: Agent<'a>,
    online: OnlineTracker,
    features: FeatureExtractor,
    encoder: Encoder,
    memory: Memory,
    /// The readings of the coming step, and the sensors' values that were made of them.
    row: Vec<Cell>,
    sensors: Vec<u16>,
    choice: Option<Choice>,
    /// The buttons for each value of each motor.
    buttons: Vec<Vec<Buttons>>,
    /// Keeps a paddle's knob from being turned past its ends, as it does for a person's keys.
    steering: Option<Steering>,
    /// The console's switches to come, one for each frame.
    switches: VecDeque<Buttons>,
    ball: Option<usize>,
    map: Option<Map>,
    /// The frames between the map's training set, if it goes on learning.
    map_interval: Option<u64>,
    frames: u64,
    /// The console's frames in each of the model's steps.
    hold: u64,
    lull: u32,
}

fn frame_by_frame(plan: &[(Buttons, u32)]) -> impl Iterator<Item = Buttons> {
    plan.iter()
        .flat_map(|&(buttons, frames)| std::iter::repeat_n(buttons, frames.min(36_000) as usize))
}

impl<'a> ModelPlayer<'a> {
    pub fn new(imitator: &'a Imitator, game: &Game, seed: u64) -> Result<Self> {
        let (schema, profile) = (imitator.senses.schema(), &game.profile);
        let tracker = imitator
            .senses
            .tracker_model()
            .context("only a model learned from recordings can play")?;
        let learned = &tracker.profile().name;
        ensure!(
            learned.is_empty() || profile.name.is_empty() || *learned == profile.name,
            "the model was learned from {learned}, not {}; play that game",
            profile.name
        );
        let online = tracker.live();
        let features = FeatureExtractor::new(online.kinds());
        let buttons = |(_, name): (_, &String)| {
            let labels = schema.quantity(name)?.labels();
            let buttons: Option<_> =
                labels.iter().map(|it| screen::buttons(schema.formula(name), it)).collect();
            buttons.filter(|_| schema.quantities[name].values.is_some()).with_context(|| {
                format!("the action `{name}` cannot be played; use the values of stick, fire, push.x or push.y")
            })
        };
        let rate = imitator.senses.world.frame_rate.unwrap_or(ATARI_FRAME_RATE);
        let ball = tracker.profile().hints.as_ref().map(|hints| &hints.ball);
        Ok(Self {
            imitator,
            agent: Agent::new(&imitator.model, seed),
            encoder: Encoder::new(schema, &features.readings())?,
            memory: Memory::default(),
            row: features.blank(),
            sensors: Vec::new(),
            choice: None,
            buttons: schema.actions.motors().map(buttons).collect::<Result<_>>()?,
            steering: profile.paddle.and_then(|_| Steering::calibrate(game).ok()),
            switches: frame_by_frame(startup(profile)).collect(),
            ball: online.kinds().iter().position(|kind| Some(&kind.name) == ball),
            map: imitator.senses.map().cloned(),
            map_interval: None,
            frames: 0,
            hold: (ATARI_FRAME_RATE / rate).round().max(1.0) as u64,
            lull: 0,
            online,
            features,
        })
    }

    /// Lets the map go on learning from where the model goes, in a game of this frame rate.
    pub fn learn_map(&mut self, frame_rate: f64) -> Result<()> {
        let map =
            self.map.as_ref().context("the model has no map; learn it with `nodes=N` above 0")?;
        self.map_interval = Some((frame_rate / map.rate).round().max(1.0) as u64);
        Ok(())
    }

    /// The map as it now is.
    pub fn map(&self) -> Option<&Map> {
        self.map.as_ref()
    }

    /// The sensors' values that it last acted on.
    pub fn sensors(&self) -> &[u16] {
        &self.sensors
    }

    /// Its latest decision, and what the low-level sensor in focus reads.
    pub fn thought(&self) -> String {
        let Some(Choice { decision, focus, .. }) = &self.choice else { return String::new() };
        let focus =
            focus.map(|[_, low]| format!("   focus: {}", self.imitator.senses.names()[low]));
        self.imitator.decisions[*decision].clone() + &focus.unwrap_or_default()
    }
}

impl Player for ModelPlayer<'_> {
    fn act(&mut self, _: &mut Vec<Event>) -> Result<Option<Input>> {
        let choice = match &mut self.choice {
            Some(held) if !self.frames.is_multiple_of(self.hold) => held,
            choice => {
                self.sensors = self.encoder.sense(&self.row, &self.memory).collect();
                choice.insert(self.agent.act(&self.sensors)?)
            }
        };
        let pressed =
            choice.motors.iter().zip(&self.buttons).map(|(&value, it)| it[usize::from(value)]);
        let chosen = pressed.fold(Buttons::NONE, |all, buttons| all | buttons);
        let buttons = self.switches.pop_front().unwrap_or(chosen);
        Ok(Some(
            self.steering.as_mut().map_or(buttons, |steering| steering.by_hand(buttons)).into(),
        ))
    }

    fn watch(&mut self, step: &Step, _: &[i16]) -> Result<()> {
        self.frames += 1;
        if !self.frames.is_multiple_of(self.hold) {
            return Ok(());
        }
        screen::note_input(&mut self.row, self.online.see(&step.frame, &step.input).action.buttons);
        self.memory.push(&self.row);
        self.row = self.features.see(self.online.scene(), self.online.kinds());
        if let Some(map) = &mut self.map {
            let is_due =
                self.map_interval.is_some_and(|interval| self.frames % interval < self.hold);
            if let Some(place) = screen::own_place(&self.row).filter(|_| is_due) {
                map.gas.learn(place);
            }
            screen::sense_nodes(&mut self.row, map.gas.positions());
        }
        let is_alive =
            self.features.sees_movement(|it| self.ball.is_none_or(|ball| it.kind == ball));
        self.lull = if is_alive { 0 } else { self.lull + self.hold as u32 };
        if self.lull >= GAME_OVER && self.switches.is_empty() {
            self.lull = 0;
            self.switches.extend(frame_by_frame(&RESTART));
        }
        Ok(())
    }
}
