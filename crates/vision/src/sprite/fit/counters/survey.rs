//! Reading each possible counter through the play.

use std::collections::BTreeMap;

use onlooker_scene::Rect;

use super::Candidate;
use crate::Pace;
use crate::numbers::debounce::STEADY_TICKS;
use crate::numbers::line::{Character, CounterModel, Reader, Reading, bounds_of};
use crate::sprite::colours::Picture;
use crate::sprite::drawing::{CLEAR, Drawing};
use crate::sprite::fit::ClipFrame;

const PATIENT_FRAMES: u32 = 1200;

/// Reads every likely place through one clip.
pub struct Survey {
    /// Each candidate with its reader, its latest reading and the frames that this has held.
    all: Vec<(Candidate, Reader, (Reading, u32))>,
    frame: u32,
    lives: Option<u32>,
    /// The frames on which the source told of each sort of change.
    told: [Vec<u32>; 3],
}

impl Survey {
    pub fn new(proposals: &[CounterModel], picture: Rect, pace: Pace) -> Self {
        let start = |model: &CounterModel| {
            Some((Candidate::new(model, pace), Reader::new(model, picture)?, (Reading::Blank, 0)))
        };
        Self {
            all: proposals.iter().filter_map(start).collect(),
            frame: 0,
            lives: None,
            told: Default::default(),
        }
    }

    pub fn push(&mut self, picture: &Picture, ClipFrame { cut, reward, lives, .. }: ClipFrame) {
        self.frame += 1;
        let has_fallen =
            std::mem::replace(&mut self.lives, lives) > lives && lives.is_some() && !cut;
        let reward = reward.unwrap_or(0.0);
        for (frames, is_told) in self.told.iter_mut().zip([reward > 0.0, reward < 0.0, has_fallen])
        {
            frames.extend(is_told.then_some(self.frame));
        }
        for (candidate, reader, (last, held)) in &mut self.all {
            if cut || candidate.series.is_empty() {
                candidate.series.push(Vec::new());
                *held = 0;
            }
            candidate.frames += 1;
            // What is far more often unclear than not is no counter, and costs time.
            if candidate.unclear > 16 * candidate.read + PATIENT_FRAMES {
                continue;
            }
            reader.update(picture);
            candidate.unclear += u32::from(reader.reading == Reading::Unclear);
            candidate.blank_at_one +=
                u32::from((*last, reader.reading) == (Reading::Number(1), Reading::Blank));
            let Reading::Number(number) = reader.reading else { continue };
            candidate.read += 1;
            *held = if *last == reader.reading { *held + 1 } else { 1 };
            *last = reader.reading;
            if *held == candidate.pace.frames(STEADY_TICKS) {
                candidate.note(self.frame, number, reader, picture);
            }
        }
    }

    /// What all the clips showed.
    pub fn join(surveys: Vec<Self>) -> Vec<Candidate> {
        let candidates = |Self { all, told, .. }| {
            all.into_iter().map(move |(candidate, ..)| candidate.compared_with(&told))
        };
        let mut each = surveys.into_iter().map(candidates);
        let mut all: Vec<Candidate> = each.next().into_iter().flatten().collect();
        each.for_each(|more| {
            all.iter_mut().zip(more).for_each(|(candidate, more)| candidate.add(more))
        });
        all
    }
}

impl Candidate {
    fn new(model: &CounterModel, pace: Pace) -> Self {
        Self {
            model: model.clone(),
            series: Vec::new(),
            frames: 0,
            read: 0,
            unclear: 0,
            samples: BTreeMap::new(),
            padded: 0,
            filled: None,
            pace,
            blank_at_one: 0,
            told: Default::default(),
        }
    }

    /// Counts its changes in one clip that went with those that the source `told` of.
    fn compared_with(mut self, told: &[Vec<u32>; 3]) -> Self {
        for (sort, frames) in told.iter().enumerate() {
            // A lost life may be drawn seconds before or after it is counted.
            let reach = self.pace.frames(if sort == 2 { 240 } else { 30 });
            let changes = self.series.iter().flat_map(|series| series.windows(2));
            let own = changes.filter(|pair| {
                if sort == 2 { pair[1].1 + 1 == pair[0].1 } else { pair[1].1 > pair[0].1 }
            });
            let is_told = |pair: &&[(u32, i64)]| {
                let next = frames.partition_point(|&frame| frame + reach < pair[1].0);
                frames.get(next).is_some_and(|&frame| frame <= pair[1].0 + reach)
            };
            self.told[sort] = [frames.len(), own.filter(is_told).count()];
        }
        self
    }

    fn note(&mut self, frame: u32, number: i64, reader: &Reader, picture: &Picture) {
        if let Some(series) =
            self.series.last_mut().filter(|s| s.last().is_none_or(|last| last.1 != number))
        {
            series.push((frame, number));
        }
        let characters = &reader.characters;
        if characters.first().is_some_and(|first| first.digit == Some(0)) {
            self.padded = self.padded.max(characters.len());
        }
        if !characters.is_empty() {
            self.filled = Some(self.filled.into_iter().fold(bounds_of(characters), Rect::union));
        }
        for (place, &Character { bounds, glyph, digit }) in characters.iter().rev().enumerate() {
            let name = if self.model.icon.is_some() { number as u8 } else { digit.unwrap_or(0) };
            let colour =
                |x, y| picture.at(x, y).filter(|_| glyph.is_ink(x - bounds.left, y - bounds.top));
            let draw = || (bounds, Drawing::from_fn(bounds, |x, y| colour(x, y).unwrap_or(CLEAR)));
            self.samples.entry((name, place)).or_insert_with(draw);
        }
    }

    fn add(&mut self, more: Self) {
        self.series.extend(more.series);
        self.frames += more.frames;
        self.read += more.read;
        self.unclear += more.unclear;
        self.blank_at_one += more.blank_at_one;
        let counts = self.told.as_flattened_mut().iter_mut().zip(more.told.as_flattened());
        counts.for_each(|(sum, more)| *sum += more);
        self.padded = self.padded.max(more.padded);
        self.filled = self.filled.into_iter().chain(more.filled).reduce(Rect::union);
        more.samples
            .into_iter()
            .for_each(|(key, sample)| _ = self.samples.entry(key).or_insert(sample));
    }
}
