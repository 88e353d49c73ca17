//! Follows a real game from its pixels, and looks ahead in the learned one.

use anyhow::Result;
use onlooker_play::sources::tracker::OnlineTracker;
use onlooker_recording::{Header, Step};
use onlooker_rules::{Planner, Rules};
use onlooker_scene::{Buttons, Input, Role};

use crate::GameModel;

/// For this long it trusts that waiting is right, where no plan is better or nothing moves.
const PATIENCE_SECONDS: f64 = 2.0;

pub(crate) struct Pilot {
    tracker: OnlineTracker,
    planner: Planner,
    /// The buttons of each action, as the model knows them.
    actions: Vec<Buttons>,
    /// Where the moving objects last were. Absent before a game's first frame.
    places: Option<Vec<[i32; 2]>>,
    /// The steps for which nothing has moved, and for which no plan has been better than another.
    still: u32,
    indifferent: u32,
    patience: u32,
}

impl Pilot {
    /// It plans by `rules`, among `actions`, whose codes `header` explains.
    pub fn new(
        model: &GameModel,
        rules: &Rules,
        header: &Header,
        actions: &[Input],
        seed: u64,
    ) -> Result<Self> {
        let (tracker, rate) = (model.tracker.online().reading(header), model.frame_rate());
        let actions = Vec::from_iter(actions.iter().map(|input| tracker.action(input).buttons));
        Ok(Self {
            planner: Planner::new(&model.game(rules, seed)?, rate, &actions, seed),
            patience: (PATIENCE_SECONDS * rate) as u32,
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
        self.tracker.see(&step.frame, &step.input);
        let (scene, kinds) = (self.tracker.scene(), self.tracker.kinds());
        let moving = scene.objects.iter().filter(|object| kinds[object.kind].role == Role::Moving);
        let places = Some(moving.map(|object| object.position).collect());
        self.still = if places == self.places { self.still + 1 } else { 0 };
        self.places = places;
    }

    pub fn sees_player(&self) -> bool {
        self.tracker.scene().shows_player(self.tracker.kinds())
    }

    /// What to hold next. Nothing where the model gives no reason to act, as before a game starts.
    pub fn plan(&mut self) -> Option<Buttons> {
        if self.places.is_none() {
            return Some(Buttons::NONE);
        }
        let buttons = self.planner.act(self.tracker.scene(), self.tracker.status());
        self.indifferent = if self.planner.is_indifferent() { self.indifferent + 1 } else { 0 };
        (self.still.max(self.indifferent) <= self.patience).then_some(buttons)
    }

    /// The first action that presses the most of some buttons, and no others. Directions count
    /// for more than Fire, which a plan taps.
    pub fn nearest_action(&self, wanted: Buttons) -> usize {
        let fit = |&at: &usize| {
            let own = self.actions[at];
            wanted.contains(own).then(|| (own.0.count_ones(), own.0))
        };
        (0..self.actions.len()).rev().max_by_key(fit).unwrap_or(0)
    }
}
