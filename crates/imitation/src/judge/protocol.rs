//! The judge's protocol: who plays, with which seeds, and who is compared with whom.

use std::ops::ControlFlow;

use anyhow::{Context, Result, bail};
use onlooker_files::output::Output;
use onlooker_play::games::game::Game;
use onlooker_play::games::players::RandomPlayer;
use onlooker_play::games::record::record;
use onlooker_play::sources::fingerprint::fingerprint;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::{TrackerModel, TrackerOptions};
use onlooker_recording::PlayerKind;
use onlooker_scene::in_parallel;

use super::blind::{BlindTest, Unfit};
use super::classifier::FEWEST_SESSIONS;
use super::judgement::Judgement;
use super::trajectory::Trajectory;
use crate::{Imitator, ModelPlayer};

/// A whole game is cut off at this many times the teacher's longest, and no sooner than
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
    /// The teacher's sessions that the model has not seen, and those that it learned from.
    teacher: Side,
    learned: Side,
    model: Side,
    random: Vec<Trajectory>,
    seed: u64,
}

/// Each file is one session.
struct Side {
    tracker: TrackerModel,
    sources: Vec<Source>,
    trajectories: Vec<Trajectory>,
}

impl Side {
    fn of(tracker: &TrackerModel, sources: Vec<Source>) -> Result<Self> {
        let watch = |tracker: &TrackerModel| {
            in_parallel(&sources, |source| Trajectory::of(tracker, source))
        };
        let (mut tracker, mut trajectories) = (tracker.clone(), watch(tracker)?);
        // The model's tracker is blind to an emulator with other shades.
        if !sources.is_empty()
            && trajectories.iter().flat_map(|own| &own.moments).all(|own| !own.is_busy)
        {
            tracker = TrackerModel::fit(&sources, &TrackerOptions::default())?;
            trajectories = watch(&tracker)?;
        }
        Ok(Self { tracker, sources, trajectories })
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
        let all = Vec::from_iter(teacher.iter().chain(&played));
        let prints = in_parallel(&all, |source| fingerprint(source, u64::MAX))?;
        if let Some(at) = (0..all.len()).find(|at| prints[..*at].contains(&prints[*at])) {
            bail!("{} repeats an earlier session; give each once", all[at].path().display());
        }
        let (mut unseen, mut learned) = (Vec::new(), Vec::new());
        for source in teacher {
            if imitator.senses.world.has_learned_from(&source)? {
                learned.push(source)
            } else {
                unseen.push(source)
            }
        }
        let [teacher, learned, model] =
            [unseen, learned, played].map(|sources| Side::of(tracker, sources));
        Ok(Self {
            tracker,
            teacher: teacher?,
            learned: learned?,
            model: model?,
            random: Vec::new(),
            seed,
        })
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
        let taught = hearing.teacher.trajectories.iter().chain(&hearing.learned.trajectories);
        let longest = taught.flat_map(Trajectory::games).map(|game| game.len() as u64).max();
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
        let held_out =
            self.learned.sources.is_empty() || self.teacher.sources.len() >= FEWEST_SESSIONS;
        let learned = self.learned.trajectories.iter().filter(|_| !held_out);
        let teacher = Vec::from_iter(self.teacher.trajectories.iter().chain(learned).cloned());
        let mut judgement = Judgement { held_out, ..Judgement::of(&teacher, &rivals, self.seed) };
        let names = Vec::from_iter(self.learned.sources.iter().map(Source::name)).join(", ");
        judgement.notes.extend((!names.is_empty()).then(|| match held_out {
            true => format!("Left out, since the model learned from them: {names}."),
            false => format!(
                "The model learned from {names}, so this is its fit to its training play. A \
                 held-out test needs {FEWEST_SESSIONS} other sessions."
            ),
        }));
        judgement
    }

    /// With up to so many `clips` of each player, and none that the model learned from.
    pub fn blind_test(&self, clips: usize) -> Result<Result<BlindTest, Unfit>> {
        if self.teacher.sources.is_empty() {
            return Ok(Err(Unfit(
                "the model learned from all the teacher's sessions; give another".into(),
            )));
        }
        let sides =
            [&self.teacher, &self.model].map(|side| (&side.sources[..], &side.trajectories[..]));
        BlindTest::new([&self.teacher.tracker, &self.model.tracker], sides, clips, self.seed)
    }
}
