//! Rolling horizon evolution (Perez et al. 2013), as a (1+1) search: one plan of inputs is kept,
//! moved on by a frame at a time, and replaced by any mutation that does better in the learned game.

use onlooker_scene::{Action, Buttons, Scene, Status};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::mechanics::Game;
use crate::mechanics::model::{Effect, Motion, Pair, Trigger};

/// In sixtieths of a second: long enough for a ball to cross the screen and come back.
const HORIZON: usize = 240;
const REPLAN: usize = 4;
/// Mutations tried at each replanning; fewer where decision lists run, which are slower; and more
/// where the plan in hand loses something.
const MUTATIONS: usize = 16;
const SLOW_MUTATIONS: usize = 6;
const URGENT_MUTATIONS: usize = 48;
const DISCOUNT: f32 = 0.995;
/// A life is worth this many of the game's usual awards.
const LIFE: f32 = 20.0;
/// The model is never exact, so a plan is also run with flying things this many pixels off.
const JOLTS: [Pair; 3] = [[0, 0], [3, 0], [-3, 0]];
/// What a frame of pushing the stick costs, so that of equal plans the calmer is kept.
const EFFORT: f32 = 1e-5;
/// Plans that are this close, in awards, are as good as each other.
const TIE: f32 = 0.01;

/// Plays a real game by looking ahead in a learned one.
#[derive(Debug, Clone)]
pub struct Planner {
    game: Game,
    plan: Vec<Buttons>,
    choices: Vec<Buttons>,
    /// Whether fire brings something into play from nowhere. No plan would risk that by choice.
    serves: bool,
    award: f32,
    /// Whether a dial steers the player, and the push that undoes its latest turn.
    has_dial: bool,
    back: Buttons,
    frame: usize,
    /// The sixtieths of a second in each of the game's frames.
    ticks: usize,
    is_indifferent: bool,
    random: ChaCha8Rng,
}

impl Planner {
    /// For a game of this rate, in which only the inputs that are `allowed` can be held.
    pub fn new(game: Game, frame_rate: f64, allowed: &[Buttons], seed: u64) -> Self {
        let entities = &game.setup().mechanics.entities;
        let (mut axes, mut shoots, mut serves, mut awards) = ([false; 2], false, false, Vec::new());
        game.dial_stick().into_iter().for_each(|axis| axes[axis] = true);
        for entity in entities {
            if let Motion::Steered { speed, .. } = entity.motion {
                axes = [axes[0] || speed[0] != 0, axes[1] || speed[1] != 0];
            }
            for rule in &entity.rules {
                for effect in &rule.effects {
                    match (effect, &rule.trigger) {
                        (Effect::Appear { at: None, .. }, Trigger::Fewer { fire: true, .. }) => {
                            serves = true
                        }
                        (_, Trigger::Fewer { fire: true, .. }) => shoots = true,
                        (Effect::Points(odds), _) => awards.push(odds[0].1.abs().max(1)),
                        _ => {}
                    }
                }
            }
        }
        let mut choices = vec![Buttons::NONE];
        let groups: [(bool, &[Buttons]); 3] = [
            (axes[0], &[Buttons::LEFT, Buttons::RIGHT]),
            (axes[1], &[Buttons::UP, Buttons::DOWN]),
            (shoots, &[Buttons::FIRE]),
        ];
        for (_, buttons) in groups.into_iter().filter(|group| group.0) {
            let with =
                choices.iter().flat_map(|choice| buttons.iter().map(move |it| *choice | *it));
            choices.extend(Vec::from_iter(with));
        }
        choices.retain(|choice| allowed.contains(choice));
        let ticks = ((60.0 / frame_rate).round() as usize).clamp(1, HORIZON / 2);
        Self {
            plan: vec![Buttons::NONE; HORIZON / ticks],
            award: awards.into_iter().min().unwrap_or(1) as f32,
            has_dial: game.dial_stick().is_some(),
            back: Buttons::NONE,
            frame: 0,
            is_indifferent: false,
            random: ChaCha8Rng::seed_from_u64(seed),
            game,
            choices,
            serves,
            ticks,
        }
    }

    /// Whether all the plans that it last tried came to the same.
    pub fn is_indifferent(&self) -> bool {
        self.is_indifferent
    }

    /// Takes in a real frame, and gives the input for the next.
    pub fn act(&mut self, scene: &Scene, status: &Status) -> Buttons {
        self.game.watch(scene, status);
        // A real knob may turn further than the play showed, and take the player off the screen.
        if self.has_dial
            && !scene.shows_player(&self.game.setup().kinds)
            && self.back != Buttons::NONE
        {
            self.plan.fill(Buttons::NONE);
            return self.back;
        }
        let undone = scene.action.buttons.direction().map(|it| -it);
        let back = self.choices.iter().find(|it| it.direction() == undone && undone != [0; 2]);
        self.back = back.copied().unwrap_or(self.back);
        self.plan.copy_within(1.., 0);
        if self.frame.is_multiple_of((REPLAN / self.ticks).max(2)) {
            self.improve();
        }
        self.frame += 1;
        self.pressed(self.plan[0], self.frame)
    }

    /// A serve is tapped, since some games ignore a button that is already down.
    fn pressed(&self, buttons: Buttons, frame: usize) -> Buttons {
        if self.serves && frame * self.ticks % 16 < 8 { buttons | Buttons::FIRE } else { buttons }
    }

    fn improve(&mut self) {
        let (now, seed) = (self.game.without_trails(), self.random.random());
        let mut best = self.values(&now, &self.plan, seed, None);
        let is_slow = now.setup().mechanics.entities.iter().any(|it| it.exact);
        let usual = if is_slow { SLOW_MUTATIONS } else { MUTATIONS };
        self.is_indifferent = true;
        for tried in 0..URGENT_MUTATIONS {
            if tried >= usual && best.iter().sum::<f32>() > -0.1 {
                break;
            }
            let plan = self.mutation();
            let values = self.values(&now, &plan, seed, Some(best[0]));
            self.is_indifferent &= (values[0] - best[0]).abs() < TIE;
            if values.iter().sum::<f32>() > best.iter().sum() {
                (best, self.plan) = (values, plan);
            }
        }
    }

    /// Holds one input over a stretch. Short stretches and early ones are the likelier.
    fn mutation(&mut self) -> Vec<Buttons> {
        let mut plan = self.plan.clone();
        if self.random.random_ratio(1, 4) {
            plan.fill(*self.choices.choose(&mut self.random).unwrap_or(&Buttons::NONE));
        }
        for _ in 0..self.random.random_range(1..=2) {
            let mut frames = || (plan.len() as f32).powf(self.random.random()) as usize;
            let (start, length) = (frames() - 1, frames());
            let choice = *self.choices.choose(&mut self.random).unwrap_or(&Buttons::NONE);
            plan[start..(start + length).min(self.plan.len())].fill(choice);
        }
        plan
    }

    /// A plan's discounted return under each jolt. One that is clearly worse than a `rival`
    /// without a jolt is not tried further.
    fn values(
        &self,
        now: &Game,
        plan: &[Buttons],
        seed: u64,
        rival: Option<f32>,
    ) -> [f32; JOLTS.len()] {
        let discount = DISCOUNT.powi(self.ticks as i32);
        let mut values = [f32::MIN / 8.0; JOLTS.len()];
        for (at, jolt) in JOLTS.into_iter().enumerate() {
            let (mut game, mut weight) = (now.clone(), 1.0);
            game.reseed(seed ^ at as u64);
            game.jolt(jolt);
            values[at] = 0.0;
            for (frame, buttons) in (self.frame + 1..).zip(plan) {
                let action = Action { buttons: self.pressed(*buttons, frame), pointer: None };
                let outcome = game.run(now.setup(), action);
                let effort = if *buttons == Buttons::NONE { 0.0 } else { EFFORT };
                values[at] += weight * (outcome.points as f32 / self.award - effort);
                if outcome.life_lost {
                    values[at] -= weight * LIFE;
                    break;
                }
                weight *= discount;
            }
            if rival.is_some_and(|rival| values[0] < rival - 0.25) {
                break;
            }
        }
        values
    }
}
