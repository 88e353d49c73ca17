//! The learned game with the contract of a reinforcement-learning environment.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::Art;
use onlooker_rules::{Game, Outcome, Rules, Watcher};
use onlooker_scene::{Action, Buttons, Frame, Horizon, Input, Object, Observations, Scene, Status};

use crate::GameModel;

const OPENING_FRAMES: u64 = 600;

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
        self.act(self.model.tracker.profile().action(&input.into(), &[]))
    }

    pub(crate) fn act(&mut self, action: Action) -> Outcome {
        self.game.step(action)
    }

    /// The game as it stands at a frame of some real play, from where it runs on by its own rules.
    pub fn at(&self, play: &Source, frame: u64) -> Result<Self> {
        let frames = play.frames().unwrap_or(u64::MAX);
        ensure!(frame < frames, "{} has {frames} frames, so no frame {frame}", play.name());
        let next = play.episodes().partition_point(|&start| start <= frame);
        let (start, end) =
            (play.episodes()[next - 1], play.episodes().get(next).unwrap_or(&frames));
        // A game may show nothing at first, and would then pass for another.
        let stretch = start..(frame + 1).max(start + OPENING_FRAMES).min(*end);
        let so_far = play.parts(Vec::from([stretch]))?;
        let seen = self.model.track_episodes(&so_far)?.1.pop().context("it holds no game")?;
        Ok(Follower::new(self, &seen).at(((frame - start) as usize).min(seen.statuses.len() - 1)))
    }

    /// Sets all chance from here on.
    pub fn reseed(&mut self, seed: u64) {
        self.game.reseed(seed);
    }

    /// The lives that are left, with the one in play, as ALE counts them.
    pub fn lives(&self) -> u32 {
        self.game.lives()
    }

    /// The stick that takes the player's paddle toward a pixel, where that has a dial.
    pub fn steer(&self, pointer: [i16; 2]) -> Option<Buttons> {
        self.game.steer(pointer)
    }

    /// The frames for which an object of a kind keeps near the real one, on real inputs.
    pub fn horizon(&self, play: &Observations, kind: &str) -> Horizon {
        self.game.horizon(play, kind)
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
        let art = self.model.art().expect("a game is made only of a model with sprites");
        art.render(&self.scene(), &self.status())
    }

    pub fn model(&self) -> &Arc<GameModel> {
        &self.model
    }
}

/// Keeps a learned game in step with one real game.
pub(crate) struct Follower<'a> {
    model: Arc<GameModel>,
    watcher: Watcher,
    play: &'a Observations,
    watched: usize,
}

impl<'a> Follower<'a> {
    pub fn new(simulator: &Simulator, play: &'a Observations) -> Self {
        Self { model: simulator.model.clone(), watcher: simulator.game.watcher(), play, watched: 0 }
    }

    /// A game that runs on from a real frame. Frames must be asked for in order.
    pub fn at(&mut self, frame: usize) -> Simulator {
        let Self { model, watcher, play, watched } = self;
        for at in std::mem::replace(watched, frame + 1)..=frame {
            watcher.watch(&play.tracks.scenes[at], &play.statuses[at]);
        }
        Simulator { model: model.clone(), game: watcher.fork(&play.statuses[frame], frame as u64) }
    }
}

impl GameModel {
    pub(crate) fn art(&self) -> Result<Art<'_>> {
        self.tracker
            .art()
            .context("the model has no sprites to draw with; learn it with `tracker=sprite`")
    }

    /// A new game, with these rules in place of its own.
    pub(crate) fn game(&self, rules: &Rules, seed: u64) -> Result<Game> {
        let art = self.art()?;
        Ok(Game::new(rules, &art.kinds(), &art.layout(), seed))
    }
}
