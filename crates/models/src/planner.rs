//! Plays the real game from pixels, by looking ahead in the learned one.

use anyhow::{Result, ensure};
use onlooker_play::games::game::Game;
use onlooker_play::games::players::{Player, Probe, RandomPlayer, Restarting, Starter};
use onlooker_play::sources::tracker::OnlineTracker;
use onlooker_recording::Step;
use onlooker_rules::mechanics::Planner;
use onlooker_scene::{Buttons, Event, Input, Model};
use serde::Serialize;

use crate::GameModel;

/// The frames of random play on which dials are measured.
const PROBE_FRAMES: u64 = 4000;

/// One game that was played to its end, as read from its pixels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct GameResult {
    /// The player's, less the opponent's.
    pub score: i64,
    pub frames: u64,
}

impl GameResult {
    pub fn all(starter: &Starter) -> Vec<Self> {
        let games = starter.games().iter();
        games
            .map(|game| Self { score: game.score.unwrap_or(0), frames: game.end - game.start })
            .collect()
    }
}

impl GameModel {
    /// What starts its game on a console, and sees it end.
    pub fn starter(&self, game: &Game) -> Result<Starter> {
        let (_, mechanics) = self.engines()?;
        let [learned, played] = [&self.tracker.profile().name, &game.profile.name];
        ensure!(
            learned == played || learned.is_empty() || played.is_empty(),
            "the model is of {learned}, not {played}; give a model of this game"
        );
        ensure!(
            self.frame_rate.is_some(),
            "the model's play did not say how long a picture lasts; import that with `frame_skip=N`, and learn again"
        );
        ensure!(
            self.frame_rate() > 45.0,
            "the model is of {:.0} pictures a second, and the console shows every frame; learn one from play with no frame skip",
            self.frame_rate()
        );
        Ok(Starter::of_model(game, &self.tracker, mechanics.limits()))
    }
}

/// A player for any game of which there is a model.
pub struct PlannerPlayer {
    tracker: OnlineTracker,
    planner: Planner,
    /// Whether it has seen a frame of this game.
    has_seen: bool,
}

impl PlannerPlayer {
    /// Measures the game's dials first, since emulators turn them at different paces.
    pub fn new(model: &GameModel, game: &Game, seed: u64) -> Result<Restarting<Self>> {
        let (starter, (rules, mechanics)) = (model.starter(game)?, model.engines()?);
        let mut rules = rules.clone();
        let mut entities = rules.entities().into_iter().enumerate();
        if entities.any(|(at, entity)| rules.dial(at).is_some() && mechanics.is_exact(&entity.name))
        {
            let mut random = model.starter(game)?.around(RandomPlayer::new(seed));
            let tracks = Probe::new(game, &model.tracker)?.watch(&mut random, PROBE_FRAMES, 1)?;
            rules.remeasure_dials(&tracks);
        }
        let planner = Planner::new(model.game(&rules, seed)?, seed);
        let tracker = model.tracker.live().without_detector();
        Ok(starter.around(Self { tracker, planner, has_seen: false }))
    }
}

impl Player for PlannerPlayer {
    fn start_game(&mut self) {
        self.tracker.start_episode();
        self.has_seen = false;
    }

    fn act(&mut self, _: &mut Vec<Event>) -> Result<Option<Input>> {
        let Self { tracker, planner, has_seen } = self;
        let plan = has_seen.then(|| planner.act(tracker.scene(), tracker.status()));
        Ok(Some(plan.unwrap_or(Buttons::NONE).into()))
    }

    fn watch(&mut self, step: &Step, _: &[i16]) -> Result<()> {
        self.tracker.see(&step.frame, &step.input);
        self.has_seen = true;
        Ok(())
    }
}
