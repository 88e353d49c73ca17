//! A page on which people judge unlabelled clips, and the scoring of what they save.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use image::RgbImage;
use onlooker_report::{Animation, GENERATOR_TAG, Table, data_url, format_number};
use onlooker_tracks::table::read_text;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use statrs::distribution::{Binomial, DiscreteCDF};

use super::Trajectory;
use onlooker_files::hash;
use onlooker_files::versioned::Format;
use onlooker_sources::source::Source;
use onlooker_sources::tracker::TrackerModel;

const KEY_FORMAT: &str = "onlooker-blind-key";
const ANSWERS_FORMAT: &str = "onlooker-blind-answers";
const VERSION: u64 = 1;
const CLIP_SECONDS: f64 = 8.0;
/// An odd stride still shows sprites that are drawn on alternate frames.
const STRIDE: u64 = 3;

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
#[non_exhaustive]
pub struct BlindTest {
    /// One HTML file that needs no other.
    pub page: String,
    pub key: Key,
}

impl BlindTest {
    /// Draws up to `each` clips from the teacher's sessions and as many from the model's.
    pub fn new(
        tracker: &TrackerModel,
        sides: [(&[Source], &[Trajectory]); 2],
        each: usize,
        seed: u64,
    ) -> Result<Self> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let offers = sides.map(|(sources, sessions)| {
            let mut clips = Vec::new();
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
        let each = each.min(offers[0].len()).min(offers[1].len());
        ensure!(
            each > 0,
            "a blind test needs {CLIP_SECONDS} seconds of play in one piece from each side; give longer play"
        );
        let sides = [Who::Teacher, Who::Model].into_iter().zip(&offers);
        let mut clips: Vec<_> =
            sides.flat_map(|(who, it)| it[..each].iter().map(move |clip| (who, clip))).collect();
        clips.shuffle(&mut random);

        // Another emulator's colours or borders would give its player away.
        let core =
            |source: &Source| source.header().emulation.as_ref().map(|it| it.core_sha256.clone());
        let redraws = clips.iter().any(|clip| core(clip.1.0) != core(clips[0].1.0));
        let films: Vec<_> = clips
            .par_iter()
            .map(|(_, (source, frames))| film(tracker, source, frames, redraws))
            .collect();
        let urls: Vec<String> =
            films.into_iter().map(|film| Ok(data_url(&film?))).collect::<Result<_>>()?;
        let test = hash::of_bytes(urls.concat().as_bytes())[..16].to_owned();
        let data = serde_json::json!({"format": ANSWERS_FORMAT, "version": VERSION, "test": test, "clips": urls});
        let page = include_str!("blind.html")
            .replace("<!--generator-->", GENERATOR_TAG)
            .replace("/*test*/ null", &data.to_string());
        let origin = |&(player, (source, frames)): &(Who, &(&Source, std::ops::Range<u64>))| {
            Origin { player, recording: source.name(), first_frame: frames.start }
        };
        let clips = clips.iter().map(origin).collect();
        Ok(Self { page, key: Key { format: KEY_FORMAT.into(), version: VERSION, test, clips } })
    }
}

/// A GIF of some frames, as they were or redrawn from the learned sprites.
fn film(
    tracker: &TrackerModel,
    source: &Source,
    frames: &std::ops::Range<u64>,
    redraws: bool,
) -> Result<Vec<u8>> {
    let (mut online, mut animation) = (tracker.online_for(source)?, Animation::new());
    let art = tracker.art().filter(|_| redraws);
    let delay = Duration::from_secs_f64(STRIDE as f64 / source.header().frame_rate);
    source.read_range(frames.clone(), |number, step| {
        let drawn = art.as_ref().map(|art| art.draw(online.see(&step.frame, &step.input)));
        if number.is_multiple_of(STRIDE) {
            let frame = drawn.as_ref().unwrap_or(&step.frame);
            let picture =
                RgbImage::from_raw(frame.width() as u32, frame.height() as u32, frame.to_rgb());
            animation.push(&picture.context("a frame is not whole")?, delay)?;
        }
        Ok(())
    })?;
    Ok(animation.finish()?)
}

/// How some answers fell.
#[derive(Debug, Clone, Serialize)]
struct Tally {
    judge: String,
    answered: usize,
    /// The share of the answers that were right. Guessing gives 0.5.
    accuracy: Option<f64>,
    /// The chance that guessing does at least as well.
    p_value: f64,
    /// The shares of each player's clips that were taken for the teacher's.
    model_believed: Option<f64>,
    teacher_believed: Option<f64>,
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
}

fn parse<T: DeserializeOwned>(text: &str, name: &'static str, what: &'static str) -> Result<T> {
    Format { name, version: VERSION, what }.parse_json(text)
}

impl Key {
    pub fn open(path: &Path) -> Result<Self> {
        parse(&read_text(path)?, KEY_FORMAT, "the key.json that `onlooker imitate judge` wrote")
            .with_context(|| format!("cannot use the key {}", path.display()))
    }

    /// Scores files that the page saved.
    pub fn score(&self, files: &[PathBuf]) -> Result<Verdicts> {
        let (mut judges, mut all) = (Vec::new(), Vec::new());
        for path in files {
            let (name, text) = (&path.display().to_string(), &read_text(path)?);
            let Answers { test, judge, answers } =
                parse(text, ANSWERS_FORMAT, "a file that a blind test's page saved")
                    .with_context(|| format!("cannot use the answers {name}"))?;
            ensure!(
                test == self.test && answers.len() == self.clips.len(),
                "{name} answers another blind test; give the key that was written with its page"
            );
            let pairs = self
                .clips
                .iter()
                .zip(answers)
                .filter_map(|(clip, named)| Some([clip.player, named?]));
            let pairs: Vec<[Who; 2]> = pairs.collect();
            judges.push(Tally::of(if judge.trim().is_empty() { name } else { &judge }, &pairs));
            all.extend(pairs);
        }
        Ok(Verdicts { judges, overall: Tally::of("all", &all) })
    }
}

impl Verdicts {
    pub fn table(&self) -> Table {
        let mut table = Table::new([
            "judge",
            "answers",
            "right",
            "p",
            "model taken for teacher",
            "teacher taken for teacher",
        ]);
        for it in self.judges.iter().chain([&self.overall]) {
            let numbers = [it.accuracy, Some(it.p_value), it.model_believed, it.teacher_believed];
            let numbers = numbers.map(|number| format_number(number.unwrap_or(f64::NAN)));
            table.push([it.judge.clone(), it.answered.to_string()].into_iter().chain(numbers));
        }
        table
    }
}
