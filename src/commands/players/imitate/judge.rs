use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Context, Result};
use onlooker_files::output::Output;
use onlooker_games::game::Game;
use onlooker_games::players::RandomPlayer;
use onlooker_games::record::record;
use onlooker_imitation::judge::{BlindTest, Judgement, Key, Trajectory};
use onlooker_imitation::{Imitator, ModelPlayer};
use onlooker_recording::PlayerKind;
use onlooker_report::{Page, Section};
use onlooker_sources::source::Source;
use onlooker_sources::tracker::TrackerModel;
use rayon::prelude::*;

use super::{ConsoleArgs, game_of};
use crate::commands::existing;
use crate::commands::inputs::open_sources;
use crate::commands::sessions::PAPER_FRAMES;
use crate::console;

const FILES: [&str; 4] = ["index.html", "results.json", "blind-test.html", "key.json"];

/// Test how believable a model's play is, beside its teacher's and random play
///
/// It writes index.html and results.json, the model's games, and blind-test.html for people to
/// judge, with its key.json. Give judges the blind test alone, and score the files that they save
/// with --answers.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  onlooker imitate judge me.toml 4.olr 5.olr --out verdict
  onlooker imitate judge me.toml 4.olr --played copy.olr --out verdict
  onlooker imitate judge --out verdict --answers ann.json bo.json")]
pub struct Args {
    /// A file that `imitate learn` wrote from recordings
    #[arg(required_unless_present = "answers")]
    model: Option<PathBuf>,
    /// Recordings of the teacher, best those that the model has not seen
    #[arg(required_unless_present = "answers")]
    teacher: Vec<PathBuf>,
    /// The folder to write, or with --answers the one whose key.json to read
    #[arg(short, long, alias = "output", value_name = "DIR", default_value = "judgement")]
    out: PathBuf,
    /// Replace files that already exist
    #[arg(long)]
    force: bool,
    /// How many new games the model plays, and the random player too
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=1000))]
    games: u64,
    /// The length of each
    #[arg(long, value_name = "N", default_value_t = PAPER_FRAMES, value_parser = clap::value_parser!(u64).range(600..=1_000_000))]
    frames: u64,
    /// Judge these recordings in place of new games, with no emulator
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["games", "frames", "ConsoleArgs"])]
    played: Vec<PathBuf>,
    /// How many clips of each player the blind test shows
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=100))]
    clips: u16,
    /// Score files that the blind test saved
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["model", "played"])]
    answers: Vec<PathBuf>,
    /// The seed of the games, the classifier's folds and the choice of clips
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    console: ConsoleArgs,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

/// The first error in order, whichever thread meets one first.
fn each<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> Result<U> + Sync) -> Result<Vec<U>> {
    items.par_iter().with_max_len(1).map(&work).collect::<Vec<_>>().into_iter().collect()
}

impl Args {
    pub fn run(self) -> Result<()> {
        let Some(model) = &self.model else {
            let verdicts = Key::open(&self.out.join("key.json"))?.score(&self.answers)?;
            return if self.json {
                console::print_json(&verdicts)
            } else {
                console::print(verdicts.table().to_text())
            };
        };
        let imitator = Imitator::open(model)?;
        let tracker = imitator
            .senses()
            .tracker_model()
            .context("only a model learned from recordings can be judged")?;
        let inputs: Vec<PathBuf> =
            self.teacher.iter().chain(&self.played).chain([model]).cloned().collect();
        let claim = |name: &str| Output::claim(&self.out.join(name), existing(self.force), &inputs);
        let files = FILES.map(claim).into_iter().collect::<Result<Vec<_>>>()?;
        let new_games = (1..=self.games).filter(|_| self.played.is_empty());
        let games = new_games.map(|number| Ok((number, claim(&format!("model-{number}.olr"))?)));
        let games = games.collect::<Result<Vec<_>>>()?;

        let watch = |paths: &[PathBuf]| -> Result<_> {
            let (sources, _bar) = open_sources(paths, game_of(&imitator), 1)?;
            Ok((each(&sources, |source| Trajectory::of(tracker, source))?, sources))
        };
        let (teacher, teacher_sources) = watch(&self.teacher)?;
        let (played, random) = match &games[..] {
            [] => (self.played.clone(), Vec::new()),
            games => self
                .play(&imitator, tracker, &self.console.find(&imitator)?, games)?
                .into_iter()
                .unzip(),
        };
        let (model, model_sources): (_, Vec<Source>) = watch(&played)?;
        let rivals = [("model", &model[..]), ("random", &random[..])];
        let judgement =
            Judgement::of(&teacher, &rivals[..1 + usize::from(!random.is_empty())], self.seed);
        let sides = [(&teacher_sources[..], &teacher[..]), (&model_sources[..], &model[..])];
        let blind = BlindTest::new(tracker, sides, self.clips.into(), self.seed)?;

        let mut section = Section::new("Teacher and model");
        section.table(Judgement::legend(), &judgement.table());
        section
            .figure("How long inputs are held, and where the player stays.", &judgement.figure())?;
        let contents: [String; FILES.len()] = [
            Page::new("Believability", vec![section]).to_html(),
            serde_json::to_string_pretty(&judgement)? + "\n",
            blind.page,
            serde_json::to_string_pretty(&blind.key)? + "\n",
        ];
        files.iter().zip(contents).try_for_each(|(file, text)| file.write(text))?;
        let (page, test) = (files[0].path().display(), files[2].path().display());
        console::note(format_args!("see {page}; give judges {test} alone"));
        match self.json {
            true => console::print_json(&judgement),
            false => console::print(judgement.table().to_text()),
        }
    }

    /// For each game, the model's recording and what the random player did with the same seed.
    fn play(
        &self,
        imitator: &Imitator,
        tracker: &TrackerModel,
        game: &Game,
        games: &[(u64, Output)],
    ) -> Result<Vec<(PathBuf, Trajectory)>> {
        let bar = console::progress("playing", Some(self.games * self.frames));
        each(games, |(number, output)| {
            let seed = self.seed.wrapping_mul(1000).wrapping_add(*number);
            let (mut player, mut core) = (ModelPlayer::new(imitator, game, seed)?, game.start()?);
            let mut header = game.header(core.info(), PlayerKind::Model)?;
            header.seed = Some(seed);
            record(&mut core, &mut player, &header, output, Some(self.frames), |_| {
                bar.inc(1);
                ControlFlow::Continue(())
            })?;
            let mut random = RandomPlayer::new(&game.profile, seed);
            Ok((
                output.path().to_owned(),
                Trajectory::of_new_game(tracker, game, &mut random, self.frames)?,
            ))
        })
    }
}
