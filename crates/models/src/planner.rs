//! A model at the controller of a console.

use anyhow::{Result, ensure};
use onlooker_play::games::game::Game;
use onlooker_play::games::players::{Player, Probe, RandomPlayer, Restarting, Skipping, Starter};
use onlooker_play::sources::tracker::OnlineTracker;
use onlooker_recording::{ActionSet, Header, Step};
use onlooker_scene::{Event, Input, Kind, Scene, Tracks};
use serde::Serialize;

use crate::pilot::Pilot;
use crate::{GameModel, Simulator};

/// The steps of random play on which dials are measured.
const PROBE_STEPS: u64 = 4000;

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

    pub fn in_words(games: &[Self]) -> String {
        let scores = Vec::from_iter(games.iter().map(|game| game.score));
        match scores.is_empty() {
            true => "no game was seen to end".into(),
            false => format!("the scores of its finished games, read from pixels: {scores:?}"),
        }
    }
}

impl GameModel {
    /// What starts its game on a console, and sees it end.
    pub fn starter(&self, game: &Game) -> Result<Starter> {
        let rules = self.rules()?;
        let [learned, played] = [&self.tracker.profile().name, &game.profile.name];
        ensure!(
            learned == played || learned.is_empty() || played.is_empty(),
            "the model is of {learned}, not {played}; give a model of this game"
        );
        let [points, steps] = rules.limits();
        let frames = steps.map(|steps| steps * i64::from(self.frame_skip()));
        Ok(Starter::of_model(game, &self.tracker, [points, frames]))
    }

    /// The player's tracks under random inputs, on a console of its own.
    fn probe(&self, game: &Game, seed: u64) -> Result<Tracks> {
        let skip = self.frame_skip();
        let random = Skipping::new(RandomPlayer::at_skip(seed, skip), skip);
        let mut random = self.starter(game)?.around(random);
        Probe::new(game, &self.tracker)?.watch(&mut random, PROBE_STEPS, skip.into())
    }

    /// Compares the player's stride in the learned game with that on the console.
    fn check_every_frame(&self, real: &Tracks) -> Result<()> {
        let mut remeasured = self.rules()?.clone();
        remeasured.remeasure_dials(real);
        // A dial's exceptions can hold a learned paddle still, so its gain is the surer measure.
        if let Some((learned, measured)) = self.rules()?.dial_gain().zip(remeasured.dial_gain()) {
            return Probe::check_every_frame(learned, measured);
        }
        let mut game = Simulator::new(self.clone(), 0)?;
        let simulate = |scene: &Scene| {
            if game.act(scene.action).over {
                game.reset(None);
            }
            game.scene()
        };
        let learned = Vec::from_iter(real.scenes.iter().map(simulate));
        Probe::check_every_frame(stride(&learned, &real.kinds), stride(&real.scenes, &real.kinds))
    }
}

/// How far the player goes in two frames, at the upper quartile of its moves.
fn stride(scenes: &[Scene], kinds: &[Kind]) -> f64 {
    let player = kinds.iter().position(|kind| kind.controlled);
    let place = |scene: &Scene| Some(scene.of_kind(player?)?.position);
    let ends = scenes.windows(3).filter_map(|frames| place(&frames[0]).zip(place(&frames[2])));
    let moves = ends.map(|(from, to)| (to[0] - from[0]).abs() + (to[1] - from[1]).abs());
    let mut moves = Vec::from_iter(moves.filter(|&pixels| pixels > 0));
    moves.sort_unstable();
    moves.get(moves.len() * 3 / 4).map_or(0.0, |&pixels| pixels.into())
}

/// A player for any game of which there is a model.
pub struct PlannerPlayer {
    tracker: OnlineTracker,
    pilot: Pilot,
    /// Plays where the pilot has no reason to do anything.
    random: RandomPlayer,
}

impl PlannerPlayer {
    /// Measures the game's dials first, since emulators turn them at different paces.
    pub fn new(model: &GameModel, game: &Game, seed: u64) -> Result<Restarting<Skipping<Self>>> {
        let (starter, mut rules) = (model.starter(game)?, model.rules()?.clone());
        if model.frame_rate.is_none() {
            model.check_every_frame(&model.probe(game, seed)?)?;
        }
        if rules.dial_gain().is_some() {
            rules.remeasure_dials(&model.probe(game, seed)?);
        }
        let profile = model.tracker.profile();
        let actions = profile.inputs(profile.codes(ActionSet::Full).unwrap_or_default());
        let (tracker, skip) =
            (model.tracker.online().reading(&Header::default()), model.frame_skip());
        let actions = Vec::from_iter(actions.iter().map(|input| tracker.action(input).buttons));
        let learned = model.game(&rules.for_planning(), seed)?;
        let pilot = Pilot::new(&learned, model.frame_rate(), &actions, seed, false);
        let random = RandomPlayer::at_skip(seed, skip);
        Ok(starter.around(Skipping::new(Self { tracker, pilot, random }, skip)))
    }
}

impl Player for PlannerPlayer {
    fn start_game(&mut self) {
        self.tracker.start_episode();
        self.pilot.start_game();
    }

    fn act(&mut self, _: &mut Vec<Event>) -> Result<Option<Input>> {
        Ok(Some(self.pilot.plan(&self.tracker, None).unwrap_or_else(|| self.random.press()).into()))
    }

    fn watch(&mut self, step: &Step, _: &[i16]) -> Result<()> {
        self.tracker.see(&step.frame, &step.input);
        self.pilot.see(&self.tracker);
        Ok(())
    }
}
