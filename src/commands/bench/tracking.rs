//! Reading and tracking the bundled recordings.

use std::fs::File;
use std::hint::black_box;
use std::path::Path;

use anyhow::Result;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::{TrackerKind, TrackerModel, TrackerOptions};
use onlooker_recording::{Reader, Writer};
use onlooker_scene::Frame;
use onlooker_vision::difference::Differ;

use super::{Effort, Measure, on_threads};

const HOUR: usize = 216_000;

pub const MEASURES: &[Measure] = &[
    ("difference_fps", "frames in memory, differenced and labelled", |effort| {
        difference(effort, Frame::clone)
    }),
    ("difference_unstamped_fps", "the same where every row must be read", |effort| {
        difference(effort, |frame| {
            let (palette, bytes) = (frame.palette().to_vec(), frame.bytes().to_vec());
            Frame::from_parts(frame.width(), frame.height(), palette, bytes).expect("its own parts")
        })
    }),
    ("track_file_fps", "a file to tracks, with the paper's tracker", |effort| {
        file_to_tracks(effort, TrackerKind::Difference)
    }),
    ("sprite_file_fps", "a file to tracks, with the sprite tracker and its study", |effort| {
        file_to_tracks(effort, TrackerKind::Sprite)
    }),
    ("sprite_fps", "the same with the looks already learned", |effort| {
        with_known_looks(effort, &Source::samples()[0])
    }),
    ("two_core_speedup", "16 files to tracks on two threads, against one", many_files),
    ("seek_ms", "the slowest of 500 seeks in an hour of play, each after opening it", seek),
];

fn difference(effort: Effort, keep: fn(&Frame) -> Frame) -> Result<f64> {
    let mut frames = Vec::new();
    Source::samples()[0].read(|step| {
        frames.push(keep(&step.frame));
        Ok(())
    })?;
    let seconds = effort.fastest(|| {
        let mut differ = Differ::default();
        for frame in &frames {
            differ.push(frame);
            black_box(differ.components());
        }
        Ok(())
    })?;
    Ok(frames.len() as f64 / seconds)
}

/// Writes a recording of `frames` frames, by playing the first sample over and over.
fn write_sample(path: &Path, frames: usize) -> Result<()> {
    let sample = &Source::samples()[0];
    let (mut writer, mut left) =
        (Writer::new(File::create(path)?, sample.header())?, frames as u64);
    while left > 0 {
        sample.read_range(0..left, |_, step| Ok(writer.push(step, Default::default())?))?;
        left = left.saturating_sub(sample.frames().unwrap_or(left));
    }
    Ok(writer.finish().map(drop)?)
}

fn options(tracker: TrackerKind) -> TrackerOptions {
    TrackerOptions::new(None, Some(tracker))
}

fn file_to_tracks(effort: Effort, tracker: TrackerKind) -> Result<f64> {
    let (file, frames) =
        (tempfile::NamedTempFile::new()?, Source::samples()[0].frames().unwrap_or(0));
    write_sample(file.path(), frames as usize)?;
    let seconds = effort.fastest(|| {
        let sources = [Source::open(file.path())?];
        black_box(TrackerModel::fit_appearance(&sources, &options(tracker))?.track(&sources[0])?);
        Ok(())
    })?;
    Ok(frames as f64 / seconds)
}

pub fn with_known_looks(effort: Effort, source: &Source) -> Result<f64> {
    let tracker =
        TrackerModel::fit_appearance(std::slice::from_ref(source), &options(TrackerKind::Sprite))?;
    let seconds = effort.fastest(|| tracker.track(source).map(|tracks| drop(black_box(tracks))))?;
    Ok(source.frames().unwrap_or(0) as f64 / seconds)
}

fn many_files(effort: Effort) -> Result<f64> {
    let sources = vec![Source::samples(); if effort.quick { 1 } else { 4 }].concat();
    let track = || {
        let tracker = TrackerModel::fit(&sources, &options(TrackerKind::Sprite))?;
        tracker.track_all(&sources).map(|tracks| drop(black_box(tracks)))
    };
    let seconds = |threads| on_threads(threads, || effort.fastest(track));
    Ok(seconds(1)? / seconds(2)?)
}

fn seek(effort: Effort) -> Result<f64> {
    let (file, frames) = (tempfile::NamedTempFile::new()?, effort.size(HOUR));
    write_sample(file.path(), frames)?;
    // A large prime stride visits every place within a chunk, all over the file.
    let mut places = (1..=500).map(|turn| (turn * 104_729 % frames) as u64);
    places.try_fold(0.0, |slowest: f64, frame| {
        let seconds = Effort { quick: true }.fastest(|| {
            black_box(Reader::open(file.path())?.step_at(frame)?);
            Ok(())
        })?;
        Ok(slowest.max(1000.0 * seconds))
    })
}
