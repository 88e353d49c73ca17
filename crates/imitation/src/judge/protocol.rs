//! The judge's protocol: who plays, with which seeds, and who is compared with whom.

use std::ops::ControlFlow;

use anyhow::{Context, Result};
use onlooker_files::output::Output;
use onlooker_play::games::game::Game;
use onlooker_play::games::players::RandomPlayer;
use onlooker_play::games::record::record;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::TrackerModel;
use onlooker_recording::PlayerKind;
use onlooker_report::{Page, Section};
use onlooker_scene::in_parallel;

use super::{BlindTest, Judgement, Trajectory};
use crate::{Imitator, ModelPlayer};

/// A whole game is cut off at this many times the teacher's longest session, and no sooner than
/// after this many frames.
const LONGEST: [u64; 2] = [2, 4561];

/// Games for a model to play. The random player plays as many, with the same seeds.
pub struct NewGames<'a> {
    pub game: &'a Game,
    /// Where each of the model's games is recorded.
    pub outputs: &'a [Output],
    /// The length of each session. With 0, each is one whole game.
    pub frames: u64,
    /// Called for each frame that the model plays.
    pub progress: &'a (dyn Fn() + Sync),
}

/// A teacher's play and its rivals', ready to be compared.
pub struct Hearing<'a> {
    tracker: &'a TrackerModel,
    teacher: Side,
    model: Side,
    random: Vec<Trajectory>,
    seed: u64,
}

struct Side {
    sources: Vec<Source>,
    trajectories: Vec<Trajectory>,
}

impl Side {
    fn of(tracker: &TrackerModel, sources: Vec<Source>) -> Result<Self> {
        let sources = tracker.games(&sources)?;
        let trajectories = in_parallel(&sources, |source| Trajectory::of(tracker, source))?;
        Ok(Self { sources, trajectories })
    }
}

impl<'a> Hearing<'a> {
    /// Of games that the model has played already.
    pub fn of_played(
        imitator: &'a Imitator,
        teacher: Vec<Source>,
        played: Vec<Source>,
        seed: u64,
    ) -> Result<Self> {
        let tracker = imitator.senses().tracker_model();
        let tracker = tracker.context("only a model learned from recordings can be judged")?;
        let (teacher, model) = (Side::of(tracker, teacher)?, Side::of(tracker, played)?);
        Ok(Self { tracker, teacher, model, random: Vec::new(), seed })
    }

    /// Lets the model and the random player play.
    pub fn of_new_games(
        imitator: &'a Imitator,
        teacher: Vec<Source>,
        games: &NewGames,
        seed: u64,
    ) -> Result<Self> {
        let hearing = Self::of_played(imitator, teacher, Vec::new(), seed)?;
        let &NewGames { game, outputs, frames, progress } = games;
        let (world, is_whole) = (&imitator.senses.world, frames == 0);
        let longest = hearing.teacher.trajectories.iter().map(|it| it.moments.len() as u64).max();
        let whole = (LONGEST[0] * longest.unwrap_or(0) * world.hold()).max(LONGEST[1]);
        let (frames, games) = if is_whole { (whole, 1) } else { (frames, usize::MAX) };
        let play = |at: usize| {
            let seed = seed.wrapping_mul(1000).wrapping_add(at as u64 + 1);
            let (mut player, mut core) =
                (ModelPlayer::new(imitator, game, seed)?.for_games(games), game.start()?);
            let mut header = game.header(core.info(), PlayerKind::Model)?;
            header.seed = Some(seed);
            record(&mut core, &mut player, &header, &outputs[at], Some(frames), |_| {
                progress();
                ControlFlow::Continue(())
            })?;
            let mut random =
                imitator.starter(game)?.around(RandomPlayer::new(seed)).for_games(games);
            let random = Trajectory::of_new_game(hearing.tracker, game, &mut random, frames)?;
            anyhow::Ok((Source::open(outputs[at].path())?, random))
        };
        let (played, random) = in_parallel(0..outputs.len(), play)?.into_iter().unzip();
        Ok(Self { model: Side::of(hearing.tracker, played)?, random, ..hearing })
    }

    pub fn judgement(&self) -> Judgement {
        let mut rivals = vec![("model", &self.model.trajectories[..])];
        rivals.extend((!self.random.is_empty()).then_some(("random", &self.random[..])));
        Judgement::of(&self.teacher.trajectories, &rivals, self.seed)
    }

    /// With so many `clips` of each player.
    pub fn blind_test(&self, clips: usize) -> Result<BlindTest> {
        let sides = [&self.teacher, &self.model].map(|it| (&it.sources[..], &it.trajectories[..]));
        BlindTest::new(self.tracker, sides, clips, self.seed)
    }
}

impl Judgement {
    /// One HTML file.
    pub fn to_page(&self) -> Result<String> {
        let mut section = Section::new("Teacher and model");
        section.table(Self::legend(), &self.table());
        section.figure("How long inputs are held, and where the player stays.", &self.figure())?;
        Ok(Page::new("Believability", vec![section]).to_html())
    }
}
