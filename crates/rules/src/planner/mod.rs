//! Rolling horizon evolution (Perez et al. 2013), as a (1+1) search: one plan of inputs is kept,
//! moved on by a frame at a time, and replaced by any mutation that does better in the learned game.

mod essentials;
mod goals;
mod shield;
mod trial;

use goals::Goals;
use onlooker_scene::{Buttons, Scene, Status};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use trial::{Trial, Values};

use crate::game::{Body, Game, Luck, Setup, Watcher, World};
use crate::language::{Aspect, Common, FINE, Feature, Rule, Term};

/// The shortest and the longest look ahead, in seconds. The fewer the objects, the longer.
const HORIZON_SECONDS: [f64; 2] = [1.6, 4.0];
/// So many steps of single objects are tried in a second of play.
const BUDGET: f64 = 150_000.0;
/// And so many times as many where each frame of the console is a step.
const MOST_TICKS: f64 = 2.0;
/// How often a second it plans anew.
const REPLANS: f64 = 15.0;
const MOST_OBJECTS: usize = 24;
const FEWEST_TRIES: usize = 8;
const MOST_TRIES: usize = 40;
/// Plans that are this close, in awards, are as good as each other.
const TIE: f32 = 0.01;

/// Plays a real game by looking ahead in a learned one.
#[derive(Debug, Clone)]
pub struct Planner {
    watcher: Watcher,
    goals: Goals,
    plan: Vec<Buttons>,
    /// Whether the rules read x, y and Fire, and the inputs that they can tell apart.
    reads: [bool; 3],
    choices: Vec<Buttons>,
    /// Frames a second.
    rate: f64,
    award: f32,
    budget: f64,
    frame: usize,
    sees_player: bool,
    is_indifferent: bool,
    random: ChaCha8Rng,
}

impl Planner {
    /// For a game of this rate, in which only the inputs that are `allowed` can be held.
    pub fn new(game: &Game, frame_rate: f64, allowed: &[Buttons], seed: u64) -> Self {
        let characters = &game.setup.rules.characters;
        let (rules, mut reads) =
            (|| characters.iter().flat_map(|known| known.running()), [false; 3]);
        characters.iter().filter_map(|known| known.dial).for_each(|dial| reads[dial.stick] = true);
        for term in rules().flat_map(Rule::terms) {
            match term {
                Term::Common(Common::Stick(axis, _) | Common::SinceStick(axis))
                | Term::Mine(Feature::Opening(axis)) => reads[axis] = true,
                Term::Common(Common::Fire(_) | Common::SinceFire) => reads[2] = true,
                _ => {}
            }
        }
        let effect = |buttons: &Buttons| {
            Buttons::of_parts([0, 1, 2].map(|part| buttons.parts()[part] * i32::from(reads[part])))
        };
        let mut choices = Vec::from_iter(allowed.iter().map(effect));
        choices.sort_by_key(|buttons| buttons.0);
        choices.dedup();
        let awards = rules().filter(|rule| rule.aspect == Aspect::Points);
        let mut awards =
            Vec::from_iter(awards.map(|rule| (rule.likeliest().plus / FINE).abs().max(1)));
        awards.sort_unstable();
        Self {
            watcher: game.watcher(),
            goals: Goals::new(&game.setup, frame_rate as f32, false),
            plan: vec![Buttons::NONE; ((HORIZON_SECONDS[1] * frame_rate) as usize).clamp(2, 480)],
            reads,
            choices,
            rate: frame_rate,
            award: awards.get(awards.len() / 3).map_or(1.0, |award| *award as f32),
            budget: BUDGET,
            frame: 0,
            sees_player: false,
            is_indifferent: false,
            random: ChaCha8Rng::seed_from_u64(seed),
        }
    }

    /// The same, but it heads for kinds of whose touch the rules know nothing, and thinks less.
    pub fn exploring(self) -> Self {
        Self {
            goals: Goals::new(&self.watcher.setup, self.rate as f32, true),
            budget: BUDGET / 3.0,
            ..self
        }
    }

    /// Whether no plan that it last tried was better than another.
    pub fn is_indifferent(&self) -> bool {
        self.is_indifferent
    }

    /// Takes in a real frame.
    pub fn see(&mut self, scene: &Scene, status: &Status) {
        self.watcher.watch(scene, status);
        self.goals.see(&self.watcher.setup, &self.watcher.world);
        self.sees_player = scene.player(&self.watcher.setup.kinds).is_some();
        self.frame += 1;
    }

    /// The input for the next frame. Of what the rules do not read, it holds the `whim`.
    pub fn act(&mut self, whim: Buttons) -> Buttons {
        let setup = &self.watcher.setup;
        // A real knob may turn further than the play showed, and take the player off the screen.
        let mut dials = setup
            .rules
            .characters
            .iter()
            .zip(&self.watcher.world.crowds)
            .filter_map(|(known, crowd)| Some((known.dial?, crowd)));
        if let Some((dial, crowd)) = dials.next().filter(|_| !self.sees_player) {
            let place = crowd.bodies.first().unwrap_or(&crowd.absent).position[dial.axis];
            let [least, most] = dial.limits;
            if (place - least).min(most - place) < (most - least) / 5 {
                self.plan.fill(Buttons::NONE);
                let back = (least + most - 2 * place).signum() * dial.gain.signum();
                return Buttons::of_parts(
                    [0, 1, 2].map(|part| back * i32::from(part == dial.stick)),
                );
            }
        }
        self.plan.copy_within(1.., 0);
        if self.frame.is_multiple_of(((self.rate / REPLANS).round() as usize).max(1)) {
            self.improve();
        }
        let chosen = |part: usize| if self.reads[part] { self.plan[0] } else { whim }.parts()[part];
        Buttons::of_parts([0, 1, 2].map(chosen))
    }

    fn improve(&mut self) {
        let (setup, mut now) = (self.watcher.setup.clone(), self.watcher.bare(Luck::Expected));
        self.goals.aim(&setup, &now);
        let objects = 2 + keep_nearest(&setup, &mut now);
        let steps = self.budget * (self.rate / REPLANS).clamp(1.0, MOST_TICKS)
            / REPLANS.min(self.rate)
            / objects as f64;
        let [shortest, longest] = HORIZON_SECONDS.map(|seconds| seconds * self.rate);
        let horizon = ((steps / 24.0).clamp(shortest, longest) as usize).clamp(1, self.plan.len());
        let (goals, rate, award) = (&self.goals, self.rate as f32, self.award);
        let mut trial = Trial { setup: &setup, now: &now, goals, rate, award, runs: 0 };
        let mean = |values: Values| values.iter().sum::<f32>() / values.len() as f32;
        let mut best = trial.values(&self.plan[..horizon], f32::MIN).unwrap_or_default();
        let tries = (steps as usize / horizon).clamp(FEWEST_TRIES, MOST_TRIES);
        self.is_indifferent = true;
        // It tries for longer where the plan in hand loses something.
        while trial.runs < if mean(best) < -0.5 { 3 * tries } else { tries } {
            let plan = mutation(&self.plan, horizon, &self.choices, &mut self.random);
            let values = trial.values(&plan[..horizon], mean(best));
            self.is_indifferent &=
                (values.map_or_else(|plain| plain, |all| all[0]) - best[0]).abs() < TIE;
            if let Some(values) = values.ok().filter(|values| mean(*values) > mean(best)) {
                (best, self.plan) = (values, plan);
            }
        }
    }
}

/// Leaves only the objects nearest to the player, and counts those that have rules.
fn keep_nearest(setup: &Setup, world: &mut World) -> usize {
    let [x, y] = world.player(setup).map_or([0; 2], |body| body.position);
    let away = |body: &Body| (body.position[0] - x).abs() + (body.position[1] - y).abs();
    let mut crowds = Vec::from_iter(
        world
            .crowds
            .iter_mut()
            .zip(&setup.scripts)
            .filter(|(_, script)| !script.is_idle)
            .map(|(crowd, _)| &mut crowd.bodies),
    );
    let mut all = Vec::from_iter(crowds.iter().flat_map(|bodies| bodies.iter().map(away)));
    all.sort_unstable();
    if let Some(furthest) = all.get(MOST_OBJECTS) {
        crowds
            .iter_mut()
            .filter(|bodies| bodies.len() > 1)
            .for_each(|bodies| bodies.retain(|body| away(body) < *furthest));
    }
    crowds.iter().map(|bodies| bodies.len()).sum()
}

/// Holds one input over a stretch. Short stretches and early ones are the likelier.
fn mutation(
    old: &[Buttons],
    horizon: usize,
    choices: &[Buttons],
    random: &mut ChaCha8Rng,
) -> Vec<Buttons> {
    let mut plan = old.to_vec();
    let choose = |random: &mut ChaCha8Rng| *choices.choose(random).unwrap_or(&Buttons::NONE);
    if random.random_ratio(1, 4) {
        plan.fill(choose(random));
    }
    for _ in 0..random.random_range(1..=2) {
        let mut frames = || (horizon as f32 + 1.0).powf(random.random()) as usize;
        let (start, length) = (frames().min(horizon) - 1, frames());
        plan[start..(start + length).min(old.len())].fill(choose(random));
    }
    plan
}
