//! A model at the controller.

use anyhow::{Context, Result, ensure};
use onlooker_maps::Map;
use onlooker_play::games::game::Game;
use onlooker_play::games::players::{Player, Probe, Restarting, Starter, Steering};
use onlooker_play::sources::tracker::{OnlineTracker, TrackerModel};
use onlooker_recording::Step;
use onlooker_scene::{Buttons, Event, Input};

use super::Imitator;
use super::policy::Policy;
use super::worlds::controls::{LAGS, response, sighting};
use super::worlds::{World, screen};

/// The steps of its own play on which the player's stride is measured.
const PROBE_STEPS: u64 = 3000;

/// Plays from pixels, through the tracker and the sensors that the model was trained with.
///
/// The model holds the stick or the mouse, and the button.
pub struct ModelPlayer<'a> {
    imitator: &'a Imitator,
    policy: Policy<'a>,
    online: OnlineTracker,
    /// The input of the step in progress, once it is chosen.
    chosen: Option<(Buttons, Option<i16>)>,
    /// Follows the mouse, or keeps a paddle's knob from being turned past its ends.
    steering: Option<Steering>,
    map: Option<Map>,
    /// The frames between the map's training set, if it goes on learning.
    map_interval: Option<u64>,
    frames: u64,
    /// The console's frames in each of the model's steps.
    hold: u64,
}

fn tracker_of(world: &World) -> Result<&TrackerModel> {
    world.tracker.as_ref().context("only a model learned from recordings can play")
}

impl Imitator {
    /// What starts its game on a console, and sees it end.
    pub fn starter(&self, game: &Game) -> Result<Starter> {
        let world = &self.senses.world;
        Ok(Starter::of_model(game, tracker_of(world)?, world.limits()))
    }
}

impl<'a> ModelPlayer<'a> {
    /// A model of play whose rate is not known is first tried on a console of its own, to see that
    /// its player moves as it did.
    pub fn new(imitator: &'a Imitator, game: &Game, seed: u64) -> Result<Restarting<Self>> {
        let world = &imitator.senses.world;
        if world.frame_rate.is_none() {
            let mut player = Self::unchecked(imitator, game, seed)?;
            let controls = world
                .controls
                .as_ref()
                .filter(|controls| controls.mouse.is_none())
                .context(Probe::UNTIMED)?;
            let tracks = Probe::new(game, tracker_of(world)?)?.watch(
                &mut player,
                PROBE_STEPS,
                world.hold(),
            )?;
            let sightings = tracks.scenes.iter().map(|scene| sighting(scene, &tracks.kinds));
            let stride = |response: &[[f64; LAGS]; 2]| response[controls.axis()].iter().sum();
            Probe::check_every_frame(
                stride(&controls.response),
                stride(&response(&[sightings.collect()])),
            )?;
        }
        Self::unchecked(imitator, game, seed)
    }

    fn unchecked(imitator: &'a Imitator, game: &Game, seed: u64) -> Result<Restarting<Self>> {
        let world = &imitator.senses.world;
        let tracker = tracker_of(world)?;
        let (learned, profile) = (&tracker.profile().name, &game.profile);
        ensure!(
            learned.is_empty() || profile.name.is_empty() || *learned == profile.name,
            "the model was learned from {learned}, not {}; play that game",
            profile.name
        );
        let online = tracker.online();
        let policy = Policy::new(imitator, online.kinds(), seed)?;
        let steering = match policy.has_mouse() {
            true => Some(
                Steering::for_mouse(game).context("the model's mouse cannot steer on this core")?,
            ),
            false => profile.paddle.and_then(|_| Steering::calibrate(game).ok()),
        };
        Ok(imitator.starter(game)?.around(Self {
            imitator,
            chosen: None,
            map: world.map.clone(),
            map_interval: None,
            frames: 0,
            hold: world.hold(),
            steering,
            policy,
            online,
        }))
    }

    /// It chooses once a step, even while the game is being started for it, so that its past is whole.
    fn choose(&mut self) -> Result<(Buttons, Option<i16>)> {
        let chosen = match self.chosen {
            Some(chosen) => chosen,
            None => self.policy.act(self.imitator.calibration.as_ref())?,
        };
        Ok(*self.chosen.insert(chosen))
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
        &self.policy.sensors
    }

    /// Its likeliest decision, and what the low-level sensor in focus reads.
    pub fn thought(&self) -> String {
        let likeliest = |odds: &[f64]| (0..odds.len()).max_by(|a, b| odds[*a].total_cmp(&odds[*b]));
        let (filter, high) = (&self.policy.filter, self.imitator.model.shape().high().len());
        let focus = filter.focus().get(high..).and_then(likeliest);
        let focus =
            focus.map(|low| format!("   focus: {}", self.imitator.senses.names()[high + low]));
        self.imitator.decisions[likeliest(filter.belief()).unwrap_or(0)].clone()
            + &focus.unwrap_or_default()
    }
}

impl Player for ModelPlayer<'_> {
    fn act(&mut self, _: &mut Vec<Event>) -> Result<Option<Input>> {
        let (buttons, pointer) = self.choose()?;
        let mut input = Input::from(buttons);
        match (&mut self.steering, pointer) {
            (Some(steering), Some(place)) => {
                input.pads[0] = steering.toward(f32::from(place) + 0.5);
                input.pads[0].buttons = input.pads[0].buttons | buttons;
                input.pointer = Some(
                    [0, 1].map(|axis| if axis == steering.axis() as usize { place } else { 0 }),
                );
            }
            (Some(steering), None) => input = steering.by_hand(buttons).into(),
            (None, _) => {}
        }
        Ok(Some(input))
    }

    fn watch(&mut self, step: &Step, _: &[i16]) -> Result<()> {
        self.frames += 1;
        if !self.frames.is_multiple_of(self.hold) {
            return Ok(());
        }
        self.choose()?;
        self.chosen = None;
        self.online.see(&step.frame, &step.input);
        let (scene, kinds) = (self.online.scene(), self.online.kinds());
        if let Some(map) = &mut self.map {
            let is_due =
                self.map_interval.is_some_and(|interval| self.frames % interval < self.hold);
            if let Some(place) = screen::own_place(&self.policy.row).filter(|_| is_due) {
                map.gas.learn(place);
            }
        }
        let nodes = self.map.as_ref().map_or(&[][..], |map| map.gas.positions());
        self.policy.see(
            (scene, self.online.status()),
            kinds,
            self.policy.features.pointer(&step.input),
            nodes,
        )
    }
}
