//! The learned game with the contract of a reinforcement-learning environment.

use std::sync::Arc;

use anyhow::{Context, Result};
use onlooker_play::sources::tracker::Art;
use onlooker_rules::lists::Rules;
use onlooker_rules::mechanics::{Game, Outcome};
use onlooker_scene::{Frame, Input, Object, Scene, Status};

use crate::GameModel;

/// A game in progress that owns its model. A clone is a saved state: it is cheap, and goes on
/// exactly as the original would.
#[derive(Debug, Clone)]
pub struct Simulator {
    model: Arc<GameModel>,
    game: Game,
}

impl Simulator {
    /// A new game. The seed settles all that is left to chance.
    pub fn new(model: impl Into<Arc<GameModel>>, seed: u64) -> Result<Self> {
        let model = model.into();
        Ok(Self { game: model.game(model.rules()?, seed)?, model })
    }

    /// Starts a new game. With no seed, chance goes on from where it was.
    pub fn reset(&mut self, seed: Option<u64>) {
        seed.into_iter().for_each(|seed| self.game.reseed(seed));
        self.game.reset();
    }

    /// Runs one frame without drawing it.
    pub fn step(&mut self, input: impl Into<Input>) -> Outcome {
        self.game.step(self.model.tracker.profile().action(&input.into(), None))
    }

    /// The objects of the latest frame, with the kinds of the model's tracker.
    pub fn objects(&self) -> impl Iterator<Item = Object> {
        self.game.objects()
    }

    /// The same in order of id, with the action that led to them.
    pub fn scene(&self) -> Scene {
        self.game.scene()
    }

    /// The score, the lives and the pieces of scenery.
    pub fn status(&self) -> Status {
        self.game.status()
    }

    /// Draws the latest frame with the learned sprites.
    pub fn render(&self) -> Frame {
        self.model.draw(&self.game)
    }

    pub fn model(&self) -> &Arc<GameModel> {
        &self.model
    }
}

impl GameModel {
    pub(crate) fn art(&self) -> Result<Art<'_>> {
        self.tracker
            .art()
            .context("the model has no sprites to draw with; learn it with `tracker=sprite`")
    }

    /// A new game, with these decision lists in place of its own.
    pub(crate) fn game(&self, rules: &Rules, seed: u64) -> Result<Game> {
        let (art, (_, mechanics)) = (self.art()?, self.engines()?);
        Ok(Game::new(mechanics, rules, &art.kinds(), &art.layout(), &art.scenery(), seed))
    }

    pub(crate) fn draw(&self, game: &Game) -> Frame {
        let art = self.art().expect("a game is made only of a model with sprites");
        art.render(&game.scene(), &game.status())
    }
}
