//! What an agent makes of each picture, through a model's tracker.

use onlooker_play::sources::tracker::OnlineTracker;
use onlooker_recording::{Header, Outcome, Step};
use onlooker_rules::Glance;
use onlooker_scene::{Buttons, Input, Layout};

use crate::GameModel;

pub(super) struct Senses {
    pub tracker: OnlineTracker,
    /// The buttons of each action, as the model knows them.
    pub actions: Vec<Buttons>,
    /// The latest step as action values see it, and whether it was the first of a game.
    pub glance: Glance,
    pub is_first: bool,
    has_seen: bool,
    layout: Layout,
    /// What the latest step added to the score, as read from the pictures.
    gain: i64,
}

impl Senses {
    /// For these `actions`, whose codes `header` explains.
    pub fn new(model: &GameModel, header: &Header, actions: &[Input]) -> Self {
        let tracker = model.tracker.online().reading(header);
        Self {
            actions: actions.iter().map(|input| tracker.action(input).buttons).collect(),
            glance: Glance::default(),
            is_first: true,
            has_seen: false,
            layout: tracker.layout(),
            gain: 0,
            tracker,
        }
    }

    pub fn start_game(&mut self) {
        self.tracker.start_episode();
        self.has_seen = false;
    }

    pub fn see(&mut self, step: &Step) {
        let (before, score) = (self.tracker.scene().clone(), self.tracker.status().points());
        self.tracker.see(&step.frame, &step.input);
        let (scene, status) = (self.tracker.scene(), self.tracker.status());
        self.glance =
            self.glance.next([&before, scene], status, self.tracker.kinds(), &self.layout);
        self.is_first = !std::mem::replace(&mut self.has_seen, true) || status.started;
        let gain = status.points().zip(score).filter(|_| !self.is_first);
        self.gain = gain.map_or(0, |(now, old)| now - old);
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
}
