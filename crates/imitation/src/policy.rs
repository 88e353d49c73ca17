//! A model acting on scenes, in the real game and in the learned one alike.
//!
//! It draws each action from what the model predicts of it, given the sensors and its own past. That
//! is the papers' agent with its decisions summed out, which lets a calibration bend the result.

use anyhow::{Context, Result, ensure};
use onlooker_bayes::{Filter, MAX_VALUES, Shape};
use onlooker_gas::Point;
use onlooker_scene::{Buttons, Kind, Scene, Status};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::Imitator;
use crate::rhythm::{Calibration, Hold};
use crate::senses::{Cell, Encoder, Formula, Memory};
use crate::worlds::screen::{self, FeatureExtractor, Gesture};

/// After so many steps with nothing to catch, the tables act alone. Sharpened, they would all but
/// never do what is rare, such as to serve.
const LONGEST_WAIT: u32 = 120;

/// Every combination of the motors' values. The last motor varies fastest.
pub fn actions(shape: &Shape) -> Result<Vec<Vec<u16>>> {
    shape.motors().iter().try_fold(vec![Vec::new()], |starts: Vec<Vec<u16>>, motor| {
        ensure!(
            starts.len() * motor.values <= MAX_VALUES,
            "the actions have over {MAX_VALUES} combinations, too many to play; use fewer"
        );
        let longer = |start: &Vec<u16>| {
            Vec::from_iter((0..motor.values as u16).map(|it| [start, &[it][..]].concat()))
        };
        Ok(starts.iter().flat_map(longer).collect())
    })
}

pub struct Policy<'a> {
    pub filter: Filter<'a>,
    pub features: FeatureExtractor,
    encoder: Encoder,
    /// That of the catch, if the model has one.
    miss: Option<Formula>,
    /// The steps for which it has read nothing.
    wait: u32,
    memory: Memory,
    /// The readings of the coming step, and the sensors' values that were made of them.
    pub row: Vec<Cell>,
    pub sensors: Vec<u16>,
    actions: Vec<Vec<u16>>,
    pub gestures: Vec<Gesture>,
    hold: Option<Hold>,
    /// What the model last predicted of each action, before calibration.
    pub odds: Vec<f64>,
    /// For a mouse: where it points, and the ends of its travel.
    pointer: Option<(i16, [i16; 2])>,
    random: ChaCha8Rng,
}

impl<'a> Policy<'a> {
    pub fn new(imitator: &'a Imitator, kinds: &[Kind], seed: u64) -> Result<Self> {
        let (schema, world) = (imitator.senses.schema(), &imitator.senses.world);
        let catch = imitator
            .calibration
            .as_ref()
            .map_or(&imitator.senses.fitting.steering.catch, |own| &own.catch);
        let features = FeatureExtractor::new(kinds, world, catch.is_none().then_some(schema));
        let values = |(_, name): (_, &String)| {
            let quantity = schema.quantity(name)?;
            let gesture = |label: &String| screen::gesture(schema.formula(name), label);
            let gestures: Option<Vec<_>> = quantity.labels().iter().map(gesture).collect();
            gestures.filter(|_| quantity.values.is_some()).with_context(|| {
                format!("the action `{name}` cannot be played; use the values of stick, fire, push.x, push.y or mouse")
            })
        };
        let values: Vec<_> = schema.actions.motors().map(values).collect::<Result<_>>()?;
        let actions = actions(imitator.model.shape())?;
        let gesture = |action: &Vec<u16>| {
            let parts = action.iter().zip(&values).map(|(&value, it)| it[usize::from(value)]);
            parts.fold(Gesture::default(), |all, it| (all.0 | it.0, all.1.saturating_add(it.1)))
        };
        let travel =
            world.controls.as_ref().and_then(|it| it.mouse).filter(|_| schema.acts_by("mouse"));
        let miss = catch.as_ref().map(|catch| Formula::parse(&catch.reads, &features.readings()));
        Ok(Self {
            miss: miss.transpose().context("in the calibration's `catch`")?,
            filter: Filter::new(&imitator.model),
            encoder: Encoder::new(schema, &features.readings())?,
            memory: Memory::default(),
            row: features.blank(),
            sensors: Vec::new(),
            gestures: actions.iter().map(gesture).collect(),
            hold: None,
            wait: 0,
            odds: Vec::new(),
            pointer: travel.map(|ends| (ends[0].midpoint(ends[1]), ends)),
            random: ChaCha8Rng::seed_from_u64(seed),
            actions,
            features,
        })
    }

    pub fn has_mouse(&self) -> bool {
        self.pointer.is_some()
    }

    /// The buttons for the coming step, and where a mouse points along the player's axis.
    pub fn act(&mut self, calibration: Option<&Calibration>) -> Result<(Buttons, Option<i16>)> {
        calibration
            .and_then(|own| own.caution)
            .into_iter()
            .for_each(|caution| self.features.set_caution(caution));
        self.sensors.clear();
        self.sensors.extend(self.encoder.sense(&self.row, &self.memory));
        let attention = calibration.map_or(&[][..], |it| &it.attention);
        self.odds = self.filter.foresee(&self.sensors, &self.actions, attention)?;
        let miss = self.miss.as_ref().map(|miss| miss.read(&self.row, &self.memory).number());
        if let Some((calibration, heed)) = calibration.and_then(|own| Some((own, own.heed?))) {
            for at in 0..self.odds.len() {
                let advantage = self.advantage(self.gestures[at], calibration, miss.flatten());
                self.odds[at] *= heed.powf(advantage);
            }
        }
        let is_waiting = miss == Some(None);
        self.wait = if is_waiting { self.wait.saturating_add(1) } else { 0 };
        let bent =
            calibration.zip(self.bent_hold()).and_then(|(it, hold)| it.bend(hold, &self.odds));
        let weights = bent.as_ref().unwrap_or(&self.odds);
        let mut left = self.random.random::<f64>() * weights.iter().sum::<f64>();
        let drawn = weights.iter().position(|weight| {
            left -= weight;
            left < 0.0
        });
        let (buttons, by) = self.gestures[drawn.unwrap_or(0)];
        if let Some((place, [low, high])) = &mut self.pointer {
            *place = place.saturating_add(by).min(*high).max(*low);
        }
        Ok((buttons, self.pointer.map(|it| it.0)))
    }

    /// The hold by which a calibration bends the coming step, if it does.
    pub fn bent_hold(&self) -> Option<Hold> {
        self.hold.filter(|_| self.wait <= LONGEST_WAIT)
    }

    /// What a gesture is worth beside others, in beats.
    fn advantage(&self, gesture: Gesture, calibration: &Calibration, miss: Option<f32>) -> f64 {
        let Some(catch) = &calibration.catch else {
            return self.features.advantage(gesture.0);
        };
        let is_same_way =
            |hold: &Hold| self.gestures[hold.0].0.direction() == gesture.0.direction();
        let held = self.hold.filter(is_same_way).map_or(0, |hold| hold.1);
        let [by, stride] = self.features.reach(gesture, catch.tap.saturating_sub(held).max(1));
        miss.map_or(0.0, |miss| catch.advantage(miss.into(), by, stride))
    }

    /// Takes in the scene that a step led to. It goes by the input that the game got, as training does.
    pub fn see(
        &mut self,
        scene: (&Scene, &Status),
        kinds: &[Kind],
        pointer: Option<i16>,
        nodes: &[Point],
    ) -> Result<()> {
        let mut next = self.features.step(&mut self.row, scene, kinds, pointer);
        let motors = Vec::from_iter(self.encoder.motors(&self.row, &self.memory));
        self.filter.observe(&[&self.sensors[..], &motors].concat())?;
        let action = self.actions.binary_search(&motors).unwrap_or(0);
        self.hold = Some(Hold::after(self.hold, action));
        self.memory.push(&self.row);
        screen::sense_nodes(&mut next, nodes);
        self.row = next;
        Ok(())
    }
}
