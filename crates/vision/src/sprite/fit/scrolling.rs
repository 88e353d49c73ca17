//! Scrolling, by block matching in bands of rows. What keeps moving with its band is scenery.
//!
//! A band scrolls on a frame where large regions change and one shift explains the change. Things
//! that only pass by now and then, such as fuel on a river, stay objects.

use onlooker_scene::differences;

use crate::sprite::appearance::Scroll;
use crate::sprite::camera::{FASTEST, best_shift, has_moved};
use crate::sprite::colours::{ColourSet, Picture};

const BAND: usize = 16;
/// So many pixels of large regions must change, as they do where a ridge moves by one.
const LEAST_CHANGE: usize = 12;
/// They must lie further apart than a sprite is wide.
const LEAST_WIDTH: usize = 48;
/// A band must scroll on one frame in so many.
const RAREST: u32 = 50;

/// What moved with one band.
#[derive(Clone)]
pub struct Band {
    frames: u32,
    /// For each colour, the frames on which it moved with the band, and those on which it did not.
    with: [u32; 256],
    against: [u32; 256],
}

impl Default for Band {
    fn default() -> Self {
        Self { frames: 0, with: [0; 256], against: [0; 256] }
    }
}

impl Band {
    fn add(&mut self, other: &Self) {
        self.frames += other.frames;
        let sums = self.with.iter_mut().chain(&mut self.against);
        sums.zip(other.with.iter().chain(&other.against)).for_each(|(sum, more)| *sum += more);
    }
}

pub struct Motion<'a> {
    /// For each row, the colours that make large regions there.
    large: &'a [ColourSet],
    bands: Vec<Band>,
    frames: u32,
    changed: Vec<[i32; 2]>,
}

impl<'a> Motion<'a> {
    pub fn new(large: &'a [ColourSet]) -> Self {
        Self {
            large,
            bands: vec![Band::default(); large.len().div_ceil(BAND)],
            frames: 0,
            changed: Vec::new(),
        }
    }

    /// `before` is the frame before, if this one follows on from it.
    pub fn push(&mut self, picture: &Picture, before: &[u8]) {
        self.frames += 1;
        for rows in picture.changed.chunk_by(|a, b| a / BAND == b / BAND) {
            self.changed.clear();
            let (mut large, mut leftmost, mut rightmost) = (0, picture.width, 0);
            for &y in rows.iter().filter(|&&y| self.large[y].count() > 1) {
                let (now, then) = (picture.row(y), &before[y * picture.width..][..picture.width]);
                differences(now, then, |stretch| {
                    let is_large = |&x: &usize| {
                        self.large[y].contains(now[x]) && self.large[y].contains(then[x])
                    };
                    for x in stretch.clone().filter(is_large) {
                        large += 1;
                        leftmost = leftmost.min(x);
                        rightmost = rightmost.max(x);
                    }
                    self.changed.extend(stretch.map(|x| [x as i32, y as i32]));
                });
            }
            if large < LEAST_CHANGE || rightmost - leftmost < LEAST_WIDTH {
                continue;
            }
            let Some(shift) = best_shift(picture, before, &self.changed, FASTEST, [0; 2]) else {
                continue;
            };
            let mut votes = [0i32; 256];
            for pixel in &self.changed {
                // What a sprite has just uncovered is not explained, so one vote against is cheap.
                votes[usize::from(picture.at(pixel[0], pixel[1]).unwrap_or(0))] +=
                    if has_moved(picture, before, *pixel, shift) { 1 } else { -3 };
            }
            let band = &mut self.bands[rows[0] / BAND];
            band.frames += 1;
            for (colour, vote) in votes.into_iter().enumerate() {
                band.with[colour] += u32::from(vote > 0);
                band.against[colour] += u32::from(vote < 0);
            }
        }
    }
}

/// Each stretch of rows that scrolls, with the colours of its scenery.
pub fn fit(clips: &[Motion]) -> Vec<Scroll> {
    let Some(large) = clips.first().map(|motion| motion.large) else { return Vec::new() };
    let frames: u32 = clips.iter().map(|motion| motion.frames).sum();
    let mut bands = vec![Band::default(); large.len().div_ceil(BAND)];
    clips.iter().for_each(|motion| {
        bands.iter_mut().zip(&motion.bands).for_each(|(sum, more)| sum.add(more))
    });
    let scrolls = |at: &usize| RAREST * bands[*at].frames > frames.max(10 * RAREST);
    let scrolling: Vec<usize> = (0..bands.len()).filter(scrolls).collect();
    let stretch = |members: &[usize]| {
        let mut all = Band::default();
        members.iter().for_each(|&at| all.add(&bands[at]));
        let rows = members[0] * BAND..large.len().min((members[members.len() - 1] + 1) * BAND);
        let is_scenery = |&colour: &u8| {
            let (with, against) = (all.with[usize::from(colour)], all.against[usize::from(colour)]);
            with > 3 * against && 3 * with > all.frames
        };
        Scroll {
            rows: [rows.start as u16, rows.end as u16],
            colours: (0..=u8::MAX).filter(is_scenery).collect(),
        }
    };
    scrolling.chunk_by(|a, b| a + 1 == *b).map(stretch).collect()
}
