//! Rolling horizon evolution (Perez et al. 2013), as a (1+1) search: one plan of inputs is kept,
//! moved on by a frame at a time, and replaced by any mutation that does better in the learned game.

mod goals;

use goals::Goals;
use onlooker_scene::{Action, Buttons, Scene, Status};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::game::{Game, Luck, Setup, Watcher, World};
use crate::language::{AXES, Aspect, Common, FINE, Rule, Term};

/// The shortest and the longest look ahead, in seconds. The fewer the objects, the longer.
const HORIZON_SECONDS: [f64; 2] = [1.6, 4.0];
/// So many steps of single objects are tried in a second of play.
const BUDGET: f64 = 80_000.0;
/// And so many times as many where each frame of the console is a step.
const MOST_TICKS: f64 = 4.0;
/// How often a second it plans anew.
const REPLANS: f64 = 15.0;
const FEWEST_TRIES: usize = 10;
const MOST_TRIES: usize = 40;
/// What a second's delay leaves of a reward.
const DISCOUNT: f32 = 0.7;
/// A life is worth this many of the game's usual awards.
const LIFE: f32 = 12.0;
/// The model is never exact, so a plan is also run with flying things this many pixels off.
const PERTURBATIONS: [i32; 3] = [0, 3, -3];
/// What a second of pushing the stick costs, so that of equal plans the calmer is kept.
const EFFORT: f32 = 1e-3;
/// Plans that are this close, in awards, are as good as each other.
const TIE: f32 = 0.01;

/// Plays a real game by looking ahead in a learned one.
#[derive(Debug, Clone)]
pub struct Planner {
    watcher: Watcher,
    goals: Goals,
    plan: Vec<Buttons>,
    choices: Vec<Buttons>,
    /// Frames a second.
    rate: f64,
    award: f32,
    /// The push that undoes the latest turn of a dial.
    back: Buttons,
    frame: usize,
    is_indifferent: bool,
    random: ChaCha8Rng,
}

impl Planner {
    /// For a game of this rate, in which only the inputs that are `allowed` can be held.
    pub fn new(game: &Game, frame_rate: f64, allowed: &[Buttons], seed: u64) -> Self {
        let characters = &game.setup.rules.characters;
        let rules = || characters.iter().flat_map(|known| known.running());
        let (mut axes, mut fires) = ([false; 2], false);
        characters.iter().filter_map(|known| known.dial).for_each(|dial| axes[dial.stick] = true);
        for term in rules().flat_map(Rule::terms) {
            match term {
                Term::Common(Common::Stick(axis, _) | Common::SinceStick(axis)) => {
                    axes[axis] = true
                }
                Term::Common(Common::Fire(_) | Common::SinceFire) => fires = true,
                _ => {}
            }
        }
        // Of the inputs that the rules cannot tell apart, the one that presses least stands for all.
        let effect = |buttons: &Buttons| {
            (
                AXES.map(|axis| buttons.direction()[axis] * i32::from(axes[axis])),
                fires && buttons.contains(Buttons::FIRE),
            )
        };
        let mut choices = allowed.to_vec();
        choices.sort_by_key(|buttons| (effect(buttons), buttons.0.count_ones()));
        choices.dedup_by_key(|buttons| effect(buttons));
        let awards = rules()
            .filter(|rule| rule.aspect == Aspect::Points)
            .map(|rule| (rule.likeliest().plus / FINE).abs().max(1));
        let mut awards = Vec::from_iter(awards);
        awards.sort_unstable();
        Self {
            watcher: game.watcher(),
            goals: Goals::new(&game.setup, frame_rate as f32, false),
            plan: vec![Buttons::NONE; ((HORIZON_SECONDS[1] * frame_rate) as usize).clamp(2, 480)],
            choices,
            rate: frame_rate,
            award: awards.get(awards.len() / 3).map_or(1.0, |award| *award as f32),
            back: Buttons::NONE,
            frame: 0,
            is_indifferent: false,
            random: ChaCha8Rng::seed_from_u64(seed),
        }
    }

    /// The same, but it also heads for kinds of whose touch the rules know nothing.
    pub fn exploring(self) -> Self {
        Self { goals: Goals::new(&self.watcher.setup, self.rate as f32, true), ..self }
    }

    /// Whether all the plans that it last tried came to the same.
    pub fn is_indifferent(&self) -> bool {
        self.is_indifferent
    }

    /// Takes in a real frame, and gives the input for the next.
    pub fn act(&mut self, scene: &Scene, status: &Status) -> Buttons {
        self.watcher.watch(scene, status);
        let setup = &self.watcher.setup;
        self.goals.see(setup, &self.watcher.world);
        // A real knob may turn further than the play showed, and take the player off the screen.
        let has_dial = setup.rules.characters.iter().any(|known| known.dial.is_some());
        if has_dial && !scene.shows_player(&setup.kinds) && self.back != Buttons::NONE {
            self.plan.fill(Buttons::NONE);
            return self.back;
        }
        let undone = scene.action.buttons.direction().map(|way| -way);
        let back =
            self.choices.iter().find(|choice| choice.direction() == undone && undone != [0; 2]);
        self.back = back.copied().unwrap_or(self.back);
        self.plan.copy_within(1.., 0);
        if self.frame.is_multiple_of(((self.rate / REPLANS).round() as usize).max(1)) {
            self.improve();
        }
        self.frame += 1;
        self.plan[0]
    }

    fn improve(&mut self) {
        let (setup, now) = (self.watcher.setup.clone(), self.watcher.bare(Luck::Expected));
        self.goals.aim(&setup, &now);
        let objects = now
            .crowds
            .iter()
            .zip(&setup.scripts)
            .filter(|(_, script)| !script.is_idle)
            .map(|(crowd, _)| crowd.bodies.len());
        let steps = BUDGET * (self.rate / REPLANS).clamp(1.0, MOST_TICKS)
            / REPLANS.min(self.rate)
            / (objects.sum::<usize>() + 2) as f64;
        let [shortest, longest] = HORIZON_SECONDS.map(|seconds| seconds * self.rate);
        let horizon = ((steps / 24.0).clamp(shortest, longest) as usize).clamp(1, self.plan.len());
        let mut trial = Trial {
            setup: &setup,
            now: &now,
            goals: &self.goals,
            rate: self.rate as f32,
            award: self.award,
            runs: 0,
        };
        let mut best = trial.values(&self.plan[..horizon], None);
        let tries = (steps as usize / horizon).clamp(FEWEST_TRIES, MOST_TRIES);
        self.is_indifferent = true;
        // It tries for longer where the plan in hand loses something.
        while trial.runs < if best.iter().sum::<f32>() < -0.5 { 3 * tries } else { tries } {
            let plan = mutation(&self.plan, horizon, &self.choices, &mut self.random);
            let values = trial.values(&plan[..horizon], Some(best[0]));
            self.is_indifferent &= (values[0] - best[0]).abs() < TIE;
            if values.iter().sum::<f32>() > best.iter().sum() {
                (best, self.plan) = (values, plan);
            }
        }
    }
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

/// Runs plans from one moment.
struct Trial<'a> {
    setup: &'a Setup,
    now: &'a World,
    goals: &'a Goals,
    rate: f32,
    award: f32,
    runs: usize,
}

impl Trial<'_> {
    /// A plan's value under each perturbation. One that is no better than a `rival` without any is
    /// not tried further.
    fn values(&mut self, plan: &[Buttons], rival: Option<f32>) -> [f32; PERTURBATIONS.len()] {
        let mut values = [f32::MIN / 8.0; PERTURBATIONS.len()];
        for (value, pixels) in values.iter_mut().zip(PERTURBATIONS) {
            *value = self.value(plan, pixels);
            if pixels == 0 && rival.is_some_and(|rival| *value < rival - 0.1) {
                break;
            }
        }
        values
    }

    /// The discounted return, with the worth of where it ends.
    fn value(&mut self, plan: &[Buttons], pixels: i32) -> f32 {
        let (setup, mut world) = (self.setup, self.now.clone());
        self.runs += 1;
        for ((crowd, script), known) in
            world.crowds.iter_mut().zip(&setup.scripts).zip(&setup.rules.characters)
        {
            for body in crowd.bodies.iter_mut().filter(|_| pixels != 0 && !script.is_player) {
                let is_free = AXES.map(|axis| {
                    body.velocity[axis] != 0
                        && (known.margins.is_none() || body.velocity[1 - axis] != 0)
                });
                body.position =
                    AXES.map(|axis| body.position[axis] + pixels * i32::from(is_free[axis]));
                body.place =
                    AXES.map(|axis| body.place[axis] + pixels * FINE * i32::from(is_free[axis]));
            }
        }
        let (discount, mut weight, mut value) = (DISCOUNT.powf(1.0 / self.rate), 1.0, 0.0);
        for buttons in plan {
            world.press(Action { buttons: *buttons, pointer: None });
            let stakes = world.plan(setup);
            world.keep_in_range(setup);
            world.commit(setup);
            let effort = if *buttons == Buttons::NONE { 0.0 } else { EFFORT };
            let points = ((stakes.points[0] - stakes.points[1]) / self.award).clamp(-LIFE, LIFE);
            value += weight
                * (points - LIFE * stakes.death + (self.goals.worth(&world) - effort) / self.rate);
            weight *= discount * (1.0 - stakes.death);
            if weight < 0.02 {
                break;
            }
        }
        value
    }
}
