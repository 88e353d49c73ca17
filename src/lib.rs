//! Watches a game being played and learns how its characters behave.
//!
#![doc = include_str!("../docs/library.md")]
#![deny(missing_docs)]

#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "cli")]
mod console;
mod error;
#[cfg(feature = "cli")]
mod interrupt;
#[cfg(feature = "cli")]
mod window;

use std::ops::ControlFlow;
use std::path::Path;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use commands::run as run_command;
use error::typed;
pub use error::{Cause, Error, Result};
use games::game::{Game, GameOptions};
use games::players::{RandomPlayer, Starter};
use games::setup::Cache;
pub use imitation::Imitator;
pub use maps::Map;
pub use models::{Agent, GameModel as Model, Scores, Simulator};
use onlooker_files::output::{Existing, Output};
pub use onlooker_imitation as imitation;
pub use onlooker_maps as maps;
pub use onlooker_models as models;
pub use onlooker_play::{games, sources};
pub use onlooker_scene::{Buttons, Frame, Input, Tracks};
pub use onlooker_study as study;
pub use sources::source::Source as Play;
pub use sources::tracker::TrackerModel;

/// The child process in which an emulator runs.
pub mod host {
    pub use onlooker_host::serve_if_child;
}

/// What a tracker reports.
pub mod tracks {
    pub use onlooker_scene::{
        Action, Counter, Kind, Layout, Meaning, Object, Observations, Piece, Rect, Role, Scene,
        Scenery, Status, Tracks,
    };
}

/// Opens a recording, or anything that can be imported: arrays, PNG frames, a GIF or a video.
///
/// ```
/// assert_eq!(onlooker::open("recordings/pong-scripted-1.olr")?.frames(), Some(4561));
/// assert!(matches!(onlooker::open("absent.olr"), Err(onlooker::Error::Read(_))));
/// # Ok::<(), onlooker::Error>(())
/// ```
pub fn open(path: impl AsRef<Path>) -> Result<Play> {
    Play::open(path.as_ref()).map_err(typed(Error::Read))
}

/// Each episode's length, score and lives lost, read from the pixels.
///
/// ```
/// let summary = onlooker::summarise(&[onlooker::open("recordings/pong-scripted-1.olr")?])?;
/// assert!(summary.sessions[0].episodes[0].score.is_some());
/// # Ok::<(), onlooker::Error>(())
/// ```
pub fn summarise(plays: &[Play]) -> Result<study::Summary> {
    study::summarise(plays, None).map_err(typed(Error::Read))
}

/// Records random play of a game, given by its name or its ROM's path, into a new file. The
/// emulator and the game are installed on first use. [`games::record`] takes any player.
///
/// ```no_run
/// let play = onlooker::record("breakout", 3600, 1, "random.olr")?;
/// # Ok::<(), onlooker::Error>(())
/// ```
pub fn record(game: &str, frames: u64, seed: u64, path: impl AsRef<Path>) -> Result<Play> {
    let output = Output::claim(path.as_ref(), Existing::Keep, &[]).map_err(typed(Error::Write))?;
    let play = || {
        let game = Game::find(game.as_ref(), &GameOptions::default(), &Cache::new(&|_| {})?)?;
        let (mut core, mut player) =
            (game.start()?, Starter::new(&game).around(RandomPlayer::new(seed)));
        let mut header = game.header(core.info(), onlooker_recording::PlayerKind::Random)?;
        header.seed = Some(seed);
        let go_on = |_| ControlFlow::Continue(());
        games::record::record(&mut core, &mut player, &header, &output, Some(frames), go_on)
    };
    play().map_err(typed(Error::Game))?;
    open(path)
}

/// Finds and follows the objects in some play of one game, from its pixels.
///
/// ```
/// let tracks = onlooker::track(&[onlooker::open("recordings/pong-scripted-1.olr")?])?;
/// assert!(tracks[0].kind_named("ball").is_some());
/// # Ok::<(), onlooker::Error>(())
/// ```
pub fn track(plays: &[Play]) -> Result<Vec<Tracks>> {
    let tracker = TrackerModel::fit(plays, &Default::default());
    tracker.and_then(|tracker| tracker.track_all(plays)).map_err(typed(Error::Unsuitable))
}

/// Learns the rules of a game.
pub fn learn(plays: &[Play]) -> Result<Model> {
    Model::learn(plays, &Default::default(), &models::Learner::Rules(Default::default()))
        .map_err(typed(Error::Unsuitable))
}

/// Writes a model as text that can be edited. It replaces no file.
pub fn save(model: &Model, path: impl AsRef<Path>) -> Result<()> {
    let write = |text| Output::claim(path.as_ref(), Existing::Keep, &[])?.write(text);
    model.to_text().and_then(write).map_err(typed(Error::Write))
}

/// Reads a model that [`save`] or `onlooker learn` wrote.
pub fn load(path: impl AsRef<Path>) -> Result<Model> {
    Model::open(path.as_ref()).map_err(typed(Error::Read))
}

/// Scores a model's predictions on play that it has not seen, beside the best trivial guess.
///
/// ```
/// let model = onlooker::load("tests/fixtures/rules-v1.toml")?;
/// let scores = onlooker::evaluate(&model, &[onlooker::open("recordings/pong-scripted-4.olr")?])?;
/// assert!(scores.entities["ball"].accuracy > scores.entities["ball"].baseline);
/// # Ok::<(), onlooker::Error>(())
/// ```
pub fn evaluate(model: &Model, plays: &[Play]) -> Result<Scores> {
    Ok(model.evaluate(plays).map_err(typed(Error::Unsuitable))?.scores())
}

/// Starts a model's game, which needs no emulator. The seed settles all that is left to chance.
pub fn simulate(model: Model, seed: u64) -> Result<Simulator> {
    Simulator::new(model, seed).map_err(typed(Error::Unsuitable))
}

/// Learns a map of where the player goes, by stable growing neural gas.
///
/// ```
/// let map = onlooker::map(&[onlooker::open("recordings/pong-scripted-1.olr")?])?;
/// assert!(map.gas.positions().len() > 2);
/// # Ok::<(), onlooker::Error>(())
/// ```
pub fn map(plays: &[Play]) -> Result<Map> {
    let learn = |training_set| {
        let mut plan = maps::Plan::new(onlooker_gas::Params::sgng());
        plan.suit(&training_set);
        Ok(maps::learn(&training_set, &plan)?.map)
    };
    let training_set = maps::TrainingSet::watch(plays, &Default::default());
    training_set.and_then(learn).map_err(typed(Error::Unsuitable))
}

/// Learns to play as the player did, by CHAMELEON. [`imitation::ModelPlayer`] lets it play.
///
/// ```no_run
/// let text = onlooker::imitate(&[onlooker::open("me.olr")?])?.to_text();
/// # Ok::<(), onlooker::Error>(())
/// ```
pub fn imitate(plays: &[Play]) -> Result<Imitator> {
    let play = imitation::Play::Recordings(plays.to_vec());
    let params = onlooker_bayes::Params::new(onlooker_bayes::Family::Chameleon);
    let learn = |(senses, data)| Ok(Imitator::learn(senses, &data, &params, &|_| {})?.0);
    imitation::Senses::fit(&play, &Default::default())
        .and_then(learn)
        .map_err(typed(Error::Unsuitable))
}

/// Every type here can be sent to, and shared between, threads.
const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Error, Play, Tracks, TrackerModel, Model, Scores, Map, Imitator, Simulator)>();
};
