//! Tracks against truth, by the distance between centres.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use onlooker_files::table::{self, Table};
use onlooker_scene::{Kind, Rect, Role, Scene, Tracks};
use serde::Serialize;

#[derive(Debug, Clone, Copy)]
pub struct Mark {
    id: i64,
    centre: [f64; 2],
    half_size: [f64; 2],
    /// False for truth that need not be found, but excuses a track that lies in it.
    scored: bool,
}

impl Mark {
    pub fn new(id: i64, Rect { left, top, width, height }: Rect) -> Self {
        Self::of_numbers(id, [left, top, width, height].map(f64::from), true)
    }

    fn of_numbers(id: i64, [left, top, width, height]: [f64; 4], scored: bool) -> Self {
        let half_size = [width / 2.0, height / 2.0];
        Self { id, centre: [left + half_size[0], top + half_size[1]], half_size, scored }
    }

    fn distance(&self, other: &Self) -> f64 {
        (self.centre[0] - other.centre[0]).hypot(self.centre[1] - other.centre[1])
    }

    fn covers(&self, other: &Self) -> bool {
        (0..2).all(|axis| {
            (self.centre[axis] - other.centre[axis]).abs() <= self.half_size[axis] + 2.0
        })
    }
}

/// The marks of each frame, counting from 0.
pub type Marks = BTreeMap<u64, Vec<Mark>>;

/// Reads MOTChallenge text, whose frames and pixels count from 1.
pub fn read(path: &Path) -> Result<Marks> {
    let (text, mut marks) = (table::read_text(path)?, Marks::new());
    if text.trim().is_empty() {
        return Ok(marks);
    }
    let table = Table::parse(&path.display().to_string(), &text, &[])?;
    let advice = "a row needs frame, id, left, top, width and height, as in MOTChallenge text";
    ensure!(table.width() >= 6, table.error(advice));
    for row in table.rows() {
        let frame = u64::try_from(row.integer(0)?).ok().and_then(|frame| frame.checked_sub(1));
        let frame = frame.ok_or_else(|| row.error("frames count from 1 here; add 1 to each"))?;
        let numbers = [row.number(2)? - 1.0, row.number(3)? - 1.0, row.number(4)?, row.number(5)?];
        let scored = table.width() == 6 || row.number(6)? != 0.0;
        marks.entry(frame).or_default().push(Mark::of_numbers(row.integer(1)?, numbers, scored));
    }
    Ok(marks)
}

/// The moving objects of the `wanted` kinds.
pub fn of_tracks(tracks: &Tracks, wanted: impl Fn(&Kind) -> bool) -> Marks {
    let counts = |kind: &Kind| kind.role == Role::Moving && wanted(kind);
    let moving = |scene: &Scene| {
        let objects = scene.objects.iter().filter(|object| counts(&tracks.kinds[object.kind]));
        objects.map(|object| Mark::new(object.id.into(), object.bounds)).collect()
    };
    (0..).zip(tracks.scenes.iter().map(moving)).collect()
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Score {
    pub f1: f64,
    pub precision: f64,
    pub recall: f64,
    /// How often a true object is matched to another track than the last time.
    pub switches_per_1000: f64,
}

/// Matches nearest first, one to one. Tracks above or below all scored truth are excused, since
/// truth seldom lists a game's counters. Absent where no truth is scored.
pub fn score(truth: &Marks, found: &Marks, reach: f64) -> Option<Score> {
    let rows = || truth.values().flatten().filter(|mark| mark.scored).map(|mark| mark.centre[1]);
    let field = rows().reduce(f64::min)? - reach..=rows().reduce(f64::max)? + reach;
    let (mut hits, mut extras, mut switches) = (0u32, 0, 0u32);
    let mut followed_by = BTreeMap::new();
    for (frame, found) in found.range(..=truth.last_key_value()?.0) {
        let truth = truth.get(frame).map_or(&[][..], Vec::as_slice);
        let mut pairs = Vec::new();
        for (wanted, mark) in truth.iter().enumerate().filter(|(_, mark)| mark.scored) {
            let near = found
                .iter()
                .map(|to| mark.distance(to))
                .zip(0..)
                .filter(|&(away, _)| away <= reach);
            pairs.extend(near.map(|(distance, track): (f64, usize)| (distance, wanted, track)));
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut met, mut used) = (vec![false; truth.len()], vec![false; found.len()]);
        for (_, wanted, track) in pairs {
            if !met[wanted] && !used[track] {
                (met[wanted], used[track], hits) = (true, true, hits + 1);
                let last = followed_by.insert(truth[wanted].id, found[track].id);
                switches += u32::from(last.is_some_and(|last| last != found[track].id));
            }
        }
        let excused = |mark: &Mark| {
            !field.contains(&mark.centre[1])
                || truth.iter().any(|area| !area.scored && area.covers(mark))
        };
        extras += found.iter().zip(used).filter(|(mark, used)| !used && !excused(mark)).count();
    }
    let (hits, extras, wanted) = (f64::from(hits), extras as f64, rows().count() as f64);
    Some(Score {
        f1: 2.0 * hits / (hits + wanted + extras),
        precision: hits / (hits + extras).max(1.0),
        recall: hits / wanted,
        switches_per_1000: 1000.0 * f64::from(switches) / hits.max(1.0),
    })
}

/// The true object that `found` is most often at, and on what share of its frames.
pub fn best_followed(truth: &Marks, found: &Marks, reach: f64) -> Option<(i64, f64)> {
    let mut tallies = BTreeMap::<i64, [u32; 2]>::new();
    for (frame, marks) in truth {
        for mark in marks {
            let near = found.get(frame).into_iter().flatten().any(|to| mark.distance(to) <= reach);
            let [hits, frames] = tallies.entry(mark.id).or_default();
            (*hits, *frames) = (*hits + u32::from(near), *frames + 1);
        }
    }
    let (id, [hits, frames]) = tallies.into_iter().max_by_key(|(_, [hits, _])| *hits)?;
    (hits > 0).then(|| (id, f64::from(hits) / f64::from(frames)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn misses_extras_excuses_and_switches_count_as_stated() {
        let at = |id, x, y| Mark::new(id, Rect::new(x, y, 4, 4));
        let spare = Mark { scored: false, ..at(9, 50, 10) };
        let truth =
            Marks::from([(0, vec![at(1, 0, 10), spare]), (1, vec![at(1, 0, 10), at(2, 30, 10)])]);
        let found = Marks::from([
            (0, vec![at(5, 3, 14), at(6, 52, 10), at(7, 0, 90)]),
            (1, vec![at(8, 0, 10), at(5, 1, 10), at(7, 36, 10)]),
        ]);
        let score = score(&truth, &found, 5.0).unwrap();
        assert_eq!(
            [score.precision, score.recall, score.switches_per_1000],
            [0.5, 2.0 / 3.0, 500.0]
        );
    }
}
