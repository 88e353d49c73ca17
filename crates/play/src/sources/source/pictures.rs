//! Imported pictures, kept where they can be compared in any order.

use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Result};
use onlooker_recording::import::Import;
use onlooker_recording::{Outcome, Reader, Step, Writer};
use onlooker_scene::{Frame, Pixels};

use super::spool::Spool;

/// The rows that are calm are judged from this many pictures.
const SAMPLE: u64 = 300;
/// A smaller difference in a colour may be compression's.
const LEAST_DIFFERENCE: u8 = 32;

pub struct Pictures {
    pub spool: Spool,
    reader: Reader,
    /// Which are all black.
    pub black: Vec<bool>,
}

impl Pictures {
    /// Reads them all once. `progress` hears each one's number.
    pub fn of_import(name: &Path, import: &Import, progress: impl Fn(u64)) -> Result<Self> {
        let mut black = Vec::new();
        let spool = Spool::fill(|out| {
            let (mut writer, mut step, mut written) =
                (Writer::scratch(out)?, Step::default(), Ok(()));
            import.read(|frame| {
                progress(black.len() as u64);
                black.push(is_black(frame));
                step.frame.clone_from(frame);
                written = writer.push(&step, Outcome::default());
                if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
            Ok(written.and_then(|()| writer.finish()).map(drop)?)
        })?;
        Ok(Self { black, ..Self::of_spool(name, spool)? })
    }

    pub fn of_spool(name: &Path, spool: Spool) -> Result<Self> {
        Ok(Self { reader: spool.reader(name)?, spool, black: Vec::new() })
    }

    pub fn count(&self) -> usize {
        self.reader.frames() as usize
    }

    pub fn get(&mut self, number: usize) -> Result<&Frame> {
        Ok(&self.reader.step_at(number as u64)?.context("a picture is missing")?.frame)
    }

    /// The rows that seldom change in play: the scenery, the score and the lives.
    pub fn calm_rows(&mut self, from: usize) -> Result<Vec<usize>> {
        let mut before = self.get(from)?.clone();
        let (mut changes, end) =
            (vec![0; before.height()], self.count().min(from + SAMPLE as usize));
        for number in from + 1..end {
            let now = self.get(number)?;
            if now.continues(&before) {
                let rows =
                    now.bytes().chunks(now.row_bytes()).zip(before.bytes().chunks(now.row_bytes()));
                changes
                    .iter_mut()
                    .zip(rows)
                    .for_each(|(count, (a, b))| *count += usize::from(a != b));
            }
            before.clone_from(now);
        }
        Ok((0..changes.len()).filter(|&row| changes[row] * 5 <= end - from).collect())
    }
}

fn is_black(frame: &Frame) -> bool {
    let Pixels::Indexed { palette, indices } = frame.pixels() else { return false };
    palette[usize::from(indices[0])] == [0; 3] && indices[1..] == indices[..indices.len() - 1]
}

/// How many pixels differ between two pictures, in some rows.
pub fn difference(a: &Frame, b: &Frame, rows: impl IntoIterator<Item = usize>) -> usize {
    if a.bounds() != b.bounds() {
        return a.width() * a.height();
    }
    let (stride, is_alike) = (a.row_bytes(), a.continues(b) || b.continues(a));
    let in_row = |y: usize| {
        if is_alike && a.bytes()[y * stride..][..stride] == b.bytes()[y * stride..][..stride] {
            return 0;
        }
        let differs = |&x: &usize| {
            let (first, second) = (a.colour(x, y), b.colour(x, y));
            first != second && (0..3).any(|at| first[at].abs_diff(second[at]) >= LEAST_DIFFERENCE)
        };
        (0..a.width()).filter(differs).count()
    };
    rows.into_iter().filter(|&y| y < a.height()).map(in_row).sum()
}
