//! Follows a real game from its pixels, and looks ahead in the learned one.

use anyhow::Result;
use onlooker_play::sources::tracker::OnlineTracker;
use onlooker_recording::{Header, Outcome, Step};
use onlooker_rules::{Glance, Habit, Planner, Rules};
use onlooker_scene::{Buttons, Input, Layout, Role};

use crate::GameModel;

/// For this long it trusts that waiting is right, where no plan is better than another.
const PATIENCE_SECONDS: f64 = 2.0;

/// When nothing else has moved for this long, the game may be waiting for Fire.
const SERVE_SECONDS: f64 = 0.5;

pub(crate) struct Pilot {
    tracker: OnlineTracker,
    planner: Planner,
    /// The buttons of each action, as the model knows them.
    pub actions: Vec<Buttons>,
    /// The latest step as action values see it, and whether it was the first of a game.
    pub glance: Glance,
    pub is_first: bool,
    layout: Layout,
    /// Where the moving objects but the player last were. Absent before a game's first frame.
    places: Option<Vec<[i32; 2]>>,
    /// The steps for which they have not moved, and for which no plan has been better than another.
    still: u32,
    indifferent: u32,
    rate: f64,
    /// The score, as last read from the pictures, and what the latest step added.
    score: Option<i64>,
    gain: i64,
}

impl Pilot {
    /// It plans by `rules`, among `actions`, whose codes `header` explains.
    pub fn new(
        model: &GameModel,
        rules: &Rules,
        header: &Header,
        actions: &[Input],
        seed: u64,
        explores: bool,
    ) -> Result<Self> {
        let (tracker, rate) = (model.tracker.online().reading(header), model.frame_rate());
        let actions = Vec::from_iter(actions.iter().map(|input| tracker.action(input).buttons));
        let game = model.game(&rules.for_planning(), seed)?;
        let planner = Planner::new(&game, rate, &actions, seed);
        Ok(Self {
            planner: if explores { planner.exploring() } else { planner },
            rate,
            glance: Glance::default(),
            layout: tracker.layout(),
            is_first: true,
            score: None,
            gain: 0,
            places: None,
            still: 0,
            indifferent: 0,
            tracker,
            actions,
        })
    }

    pub fn start_game(&mut self) {
        self.tracker.start_episode();
        self.places = None;
    }

    pub fn see(&mut self, step: &Step) {
        let before = self.tracker.scene().clone();
        self.tracker.see(&step.frame, &step.input);
        let (scene, kinds) = (self.tracker.scene(), self.tracker.kinds());
        self.glance =
            self.glance.next([&before, scene], self.tracker.status(), kinds, &self.layout);
        let moving = scene.objects.iter().filter(|object| {
            kinds[object.kind].role == Role::Moving && !kinds[object.kind].controlled
        });
        let places = Some(moving.map(|object| object.position).collect());
        self.is_first = self.places.is_none() || self.tracker.status().started;
        self.still = if places == self.places { self.still + 1 } else { 0 };
        self.places = places;
        let (status, before) = (self.tracker.status(), self.score);
        self.score = status.points();
        self.gain =
            self.score.zip(before).filter(|_| !status.started).map_or(0, |(now, old)| now - old);
    }

    /// The points of the latest step and whether it lost a life. What it is not `told`, after
    /// so many `lives`, it reads from the pictures.
    pub fn outcome(&self, told: Outcome, lives: Option<u32>) -> (f64, bool) {
        let is_death = told.lives.map(|now| lives.is_some_and(|before| now < before));
        (
            told.reward.unwrap_or(self.gain as f64),
            is_death.unwrap_or(self.tracker.status().life_lost),
        )
    }

    pub fn sees_player(&self) -> bool {
        self.tracker.scene().shows_player(self.tracker.kinds())
    }

    /// What to hold next. Of what the rules do not read it holds the `whim`, or else taps Fire. Nothing where the model gives no reason to act, as before a game starts.
    pub fn plan(&mut self, habit: Habit, whim: Option<usize>) -> Option<Buttons> {
        if self.places.is_none() {
            return Some(Buttons::NONE);
        }
        let tap = if self.tracker.scene().action.buttons.contains(Buttons::FIRE) {
            Buttons::NONE
        } else {
            Buttons::FIRE
        };
        (self.planner.habit, self.planner.whim) = (habit, whim.map_or(tap, |at| self.actions[at]));
        let mut buttons = self.planner.act(self.tracker.scene(), self.tracker.status());
        self.indifferent = if self.planner.is_indifferent() { self.indifferent + 1 } else { 0 };
        let [still, indifferent] =
            [self.still, self.indifferent].map(|steps| f64::from(steps) / self.rate);
        if still > SERVE_SECONDS && (still / SERVE_SECONDS).fract() < 0.3 && !habit.is_blind {
            buttons = serving(buttons, &self.actions);
        }
        (indifferent <= if habit.is_blind { 0.0 } else { PATIENCE_SECONDS }).then_some(buttons)
    }

    pub fn nearest_action(&self, wanted: Buttons) -> usize {
        wanted.nearest(self.actions.iter().copied())
    }
}

/// Some buttons with Fire. Where no action joins them, Fire comes first, or it would never be pressed.
fn serving(buttons: Buttons, actions: &[Buttons]) -> Buttons {
    let both = buttons | Buttons::FIRE;
    let is_lost = !actions[both.nearest(actions.iter().copied())].contains(Buttons::FIRE);
    if is_lost && actions.contains(&Buttons::FIRE) { Buttons::FIRE } else { both }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_serve_is_made_even_where_fire_goes_with_no_direction() {
        let (left, both) = (Buttons::LEFT, Buttons::LEFT | Buttons::FIRE);
        assert_eq!(serving(left, &[Buttons::NONE, Buttons::FIRE, left]), Buttons::FIRE);
        assert_eq!(serving(left, &[Buttons::NONE, Buttons::FIRE, left, both]), both);
        assert!(serving(left, &[Buttons::NONE, left]).contains(left));
    }
}
