//! A page on which people judge unlabelled clips, and the scoring of what they save.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use onlooker_files::hash;
use onlooker_files::table::read_text;
use onlooker_files::versioned::Format;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::TrackerModel;
use onlooker_report::{GENERATOR_TAG, Table, data_url, format_number};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use statrs::distribution::{Binomial, DiscreteCDF};

use super::Trajectory;
use super::film::{Camera, Clip};

const KEY_FORMAT: &str = "onlooker-blind-key";
const ANSWERS_FORMAT: &str = "onlooker-blind-answers";
const VERSION: u64 = 1;
const CLIP_SECONDS: f64 = 8.0;
/// The most clips of the teacher that are shown as such.
const REFERENCE_CLIPS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Who {
    Teacher,
    Model,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Origin {
    player: Who,
    recording: String,
    first_frame: u64,
}

/// Who played each clip of a blind test. The page does not hold it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Key {
    format: String,
    version: u64,
    /// Ties saved answers to their test.
    test: String,
    clips: Vec<Origin>,
}

/// What the page saves.
#[derive(Deserialize)]
struct Answers {
    test: String,
    #[serde(default)]
    judge: String,
    answers: Vec<Option<Who>>,
}

#[derive(Debug, Clone)]
pub struct BlindTest {
    /// One HTML file that needs no other.
    pub page: String,
    pub key: Key,
    /// What was done to the recorded frames, so that no emulator gives its player away.
    pub changes: Vec<String>,
}

impl BlindTest {
    /// Draws up to `each` clips from the teacher's sessions and as many from the model's.
    pub fn new(
        _: &TrackerModel,
        sides: [(&[Source], &[Trajectory]); 2],
        each: usize,
        seed: u64,
    ) -> Result<Self> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let offers = sides.map(|(sources, sessions)| {
            let mut clips: Vec<Clip> = Vec::new();
            for (source, session) in sources.iter().zip(sessions) {
                let length = (CLIP_SECONDS * session.frame_rate).ceil() as u64;
                let count = session.moments.len() as u64 / length;
                // The first shows the console starting, which only some recordings have.
                clips.extend(
                    (u64::from(count > 1)..count)
                        .map(|nth| (source, nth * length..(nth + 1) * length)),
                );
            }
            clips.shuffle(&mut random);
            clips
        });
        // One of the teacher's is kept back for reference, unless it is the only one.
        let each =
            each.min(offers[0].len() - usize::from(offers[0].len() > 1)).min(offers[1].len());
        ensure!(
            each > 0,
            "a blind test needs {CLIP_SECONDS} seconds of play in one piece from each side; give longer play"
        );
        let sides = [Who::Teacher, Who::Model].into_iter().zip(&offers);
        let mut clips: Vec<_> =
            sides.flat_map(|(who, it)| it[..each].iter().map(move |clip| (who, clip))).collect();
        clips.shuffle(&mut random);

        let reference = &offers[0][each..offers[0].len().min(each + REFERENCE_CLIPS)];
        let camera = Camera::new([&offers[0][..each + reference.len()], &offers[1][..each]])?;
        let shown = clips.iter().copied().chain(reference.iter().map(|clip| (Who::Teacher, clip)));
        let film = |&(who, clip): &(Who, &Clip)| Ok(data_url(&camera.film(who as usize, clip)?));
        let mut urls: Vec<String> =
            Vec::from_iter(shown).par_iter().map(film).collect::<Result<_>>()?;
        let reference = urls.split_off(clips.len());
        let test = hash::of_bytes(urls.concat().as_bytes())[..16].to_owned();
        let data = serde_json::json!({
            "format": ANSWERS_FORMAT, "version": VERSION, "test": test,
            "clips": urls, "reference": reference, "changes": camera.changes,
        });
        let page = include_str!("blind.html")
            .replace("<!--generator-->", GENERATOR_TAG)
            .replace("/*test*/ null", &data.to_string());
        let origin = |&(player, (source, frames)): &(Who, &Clip)| Origin {
            player,
            recording: source.name(),
            first_frame: source.start() + frames.start,
        };
        let clips = clips.iter().map(origin).collect();
        let key = Key { format: KEY_FORMAT.into(), version: VERSION, test, clips };
        Ok(Self { page, key, changes: camera.changes })
    }
}

/// How some answers fell.
#[derive(Debug, Clone, Serialize)]
struct Tally {
    judge: String,
    answered: usize,
    /// The share of the answers that were right. Guessing gives 0.5.
    accuracy: Option<f64>,
    /// Its 95% interval, by Wilson's method.
    accuracy_interval: Option<[f64; 2]>,
    /// The chance that guessing does at least as well.
    p_value: f64,
    /// The shares of each player's clips that were taken for the teacher's.
    model_believed: Option<f64>,
    teacher_believed: Option<f64>,
}

fn wilson(right: f64, count: f64) -> [f64; 2] {
    const Z: f64 = 1.96;
    let reach = Z * (right * (count - right) / count + Z * Z / 4.0).sqrt();
    [-reach, reach].map(|reach| ((right + Z * Z / 2.0 + reach) / (count + Z * Z)).clamp(0.0, 1.0))
}

impl Tally {
    /// From pairs of who played and who was named.
    fn of(judge: &str, pairs: &[[Who; 2]]) -> Self {
        let count =
            |wanted: &dyn Fn(&[Who; 2]) -> bool| pairs.iter().filter(|it| wanted(it)).count();
        let share = |part: usize, whole: usize| (whole > 0).then(|| part as f64 / whole as f64);
        let believed =
            |who| share(count(&|it| *it == [who, Who::Teacher]), count(&|it| it[0] == who));
        let (answered, right) = (pairs.len(), count(&|it| it[0] == it[1]));
        let guessing = Binomial::new(0.5, answered as u64).expect("a half is a probability");
        let p_value = guessing.cdf((answered - right) as u64);
        Self {
            judge: judge.to_owned(),
            answered,
            accuracy: share(right, answered),
            accuracy_interval: (answered > 0).then(|| wilson(right as f64, answered as f64)),
            p_value,
            model_believed: believed(Who::Model),
            teacher_believed: believed(Who::Teacher),
        }
    }
}

/// Each judge's result, and that of all their answers together.
#[derive(Debug, Clone, Serialize)]
pub struct Verdicts {
    judges: Vec<Tally>,
    overall: Tally,
    /// The files that were left out, since their judge had been counted.
    repeats: Vec<String>,
}

fn parse<T: DeserializeOwned>(text: &str, name: &'static str, what: &'static str) -> Result<T> {
    Format { name, version: VERSION, what }.parse_json(text)
}

impl Key {
    pub fn open(path: &Path) -> Result<Self> {
        parse(&read_text(path)?, KEY_FORMAT, "the key.json that `onlooker imitate judge` wrote")
            .with_context(|| format!("cannot use the key {}", path.display()))
    }

    /// Scores files that the page saved. A judge counts once: by name, or with no name to go by,
    /// by giving the very same answers.
    pub fn score(&self, files: &[PathBuf]) -> Result<Verdicts> {
        let (mut judges, mut all, mut repeats) = (Vec::new(), Vec::new(), Vec::new());
        let mut counted: Vec<(String, Vec<Option<Who>>)> = Vec::new();
        for path in files {
            let (name, text) = (&path.display().to_string(), &read_text(path)?);
            let Answers { test, judge, answers } =
                parse(text, ANSWERS_FORMAT, "a file that a blind test's page saved")
                    .with_context(|| format!("cannot use the answers {name}"))?;
            ensure!(
                test == self.test && answers.len() == self.clips.len(),
                "{name} answers another blind test; give the key that was written with its page"
            );
            let who = Vec::from_iter(judge.split_whitespace()).join(" ").to_lowercase();
            let is_repeat = |(other, theirs): &(String, _)| match who.is_empty() || other.is_empty()
            {
                true => *theirs == answers,
                false => *other == who,
            };
            if counted.iter().any(is_repeat) {
                repeats.push(name.clone());
                continue;
            }
            counted.push((who, answers.clone()));
            let pairs = self
                .clips
                .iter()
                .zip(answers)
                .filter_map(|(clip, named)| Some([clip.player, named?]));
            let pairs: Vec<[Who; 2]> = pairs.collect();
            judges.push(Tally::of(if judge.trim().is_empty() { name } else { &judge }, &pairs));
            all.extend(pairs);
        }
        Ok(Verdicts { judges, overall: Tally::of("all", &all), repeats })
    }
}

impl Verdicts {
    /// The files that were left out, since their judge had been counted.
    pub fn repeats(&self) -> &[String] {
        &self.repeats
    }

    pub fn table(&self) -> Table {
        let mut table = Table::new([
            "judge",
            "answers",
            "right",
            "95% low",
            "95% high",
            "p",
            "model taken for teacher",
            "teacher taken for teacher",
        ]);
        for it in self.judges.iter().chain([&self.overall]) {
            let [low, high] = [0, 1].map(|end| it.accuracy_interval.map(|ends| ends[end]));
            let numbers =
                [it.accuracy, low, high, Some(it.p_value), it.model_believed, it.teacher_believed];
            let numbers = numbers.map(|number| format_number(number.unwrap_or(f64::NAN)));
            table.push([it.judge.clone(), it.answered.to_string()].into_iter().chain(numbers));
        }
        table
    }
}
