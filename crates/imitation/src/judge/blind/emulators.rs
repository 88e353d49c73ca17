//! Brings two emulators' pictures to one size and one palette.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::{Context, Result};
use onlooker_play::sources::source::Source;
use onlooker_scene::{Frame, Rgb};

/// Two emulators' shades of one colour differ by less than this in each channel.
const SAME_COLOUR: u8 = 24;
/// One frame in so many is looked at. It is odd, so that flicker is met in both phases.
const STRIDE: u64 = 5;

pub type Clip<'a> = (&'a Source, Range<u64>);

/// What some clips look like.
struct Look {
    size: [usize; 2],
    colours: BTreeSet<Rgb>,
    /// For each pixel, whether it always differs from the one above or the one to its left.
    edge: Vec<bool>,
}

fn colour(frame: &Frame, x: usize, y: usize) -> Rgb {
    if x < frame.width() && y < frame.height() { frame.colour(x, y) } else { [0; 3] }
}

fn distance(a: Rgb, b: Rgb) -> u8 {
    (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap_or(0)
}

impl Look {
    fn of(clips: &[Clip]) -> Result<Self> {
        let mut look: Option<Self> = None;
        for (source, frames) in clips {
            source.read_range(frames.clone(), |number, step| {
                let size = [step.frame.width(), step.frame.height()];
                let Self { size: [width, height], colours, edge } = look.get_or_insert_with(|| {
                    let edge = (0..size[0] * size[1]).map(|at| at >= size[0]).collect();
                    Self { size, colours: BTreeSet::new(), edge }
                });
                if number.is_multiple_of(STRIDE) {
                    let pixel = |at: usize| colour(&step.frame, at % *width, at / *width);
                    let pixels = Vec::from_iter((0..*width * *height).map(pixel));
                    colours.extend(pixels.chunk_by(PartialEq::eq).map(|run| run[0]));
                    for (at, edge) in edge.iter_mut().enumerate().filter(|(_, edge)| **edge) {
                        *edge = pixels[at] != pixels[at - *width] || pixels[at] != pixels[at - 1];
                    }
                }
                Ok(())
            })?;
        }
        look.context("a clip has no frames")
    }

    fn is_edge(&self, corner: [usize; 2], [x, y]: [usize; 2]) -> bool {
        self.edge[(corner[1] + y) * self.size[0] + corner[0] + x]
    }
}

/// How the frames of the teacher, as side 0, and of the model, as side 1, are made alike.
pub struct Alignment {
    pub size: [usize; 2],
    /// Where each side's frames are cut from.
    pub corners: [[usize; 2]; 2],
    /// The teacher's shade of each of the model's colours.
    shades: BTreeMap<Rgb, Rgb>,
    /// Whether both sides are known to come from one emulator.
    pub is_one: bool,
    /// What is done, in words.
    pub changes: Vec<String>,
}

impl Alignment {
    pub fn of(sides: [&[Clip]; 2]) -> Result<Self> {
        let emulations = sides.iter().copied().flatten().map(|clip| &clip.0.header().emulation);
        let cores =
            BTreeSet::from_iter(emulations.map(|own| own.as_ref().map(|own| &own.core_sha256)));
        let is_one = cores.len() == 1 && !cores.contains(&None);
        let (teacher, model) = rayon::join(|| Look::of(sides[0]), || Look::of(sides[1]));
        let looks = [teacher?, model?];
        let [teacher, model] = &looks;

        let theirs = || teacher.colours.difference(&model.colours);
        let pairs = model.colours.difference(&teacher.colours).filter(|_| !is_one);
        // Lossy video has too many colours to pair, and will be told by them.
        let pairs =
            pairs.take(256).flat_map(|&own| theirs().map(move |&to| (distance(own, to), own, to)));
        let (mut shades, mut taken) = (BTreeMap::new(), BTreeSet::new());
        // The nearest pairs come first, and two of the model's colours are never made one.
        for (_, own, to) in BTreeSet::from_iter(pairs.filter(|pair| pair.0 < SAME_COLOUR)) {
            if !shades.contains_key(&own) && taken.insert(to) {
                shades.insert(own, to);
            }
        }

        // The larger picture is cut where its edges best match the smaller one's.
        let size = [0, 1].map(|axis| teacher.size[axis].min(model.size[axis]));
        let spare = [0, 1].map(|axis| teacher.size[axis].abs_diff(model.size[axis]).min(64));
        let shifts = (0..=spare[0]).flat_map(|x| (0..=spare[1]).map(move |y| [x, y]));
        let corners = shifts.map(|shift| {
            looks
                .each_ref()
                .map(|look| [0, 1].map(|axis| shift[axis].min(look.size[axis] - size[axis])))
        });
        let matches = |corners: &[[usize; 2]; 2]| {
            let pixels = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| [x, y]));
            Reverse(
                pixels
                    .filter(|&at| teacher.is_edge(corners[0], at) && model.is_edge(corners[1], at))
                    .count(),
            )
        };
        let corners = corners.min_by_key(matches).unwrap_or_default();

        let mut changes = Vec::from_iter((!shades.is_empty()).then(|| {
            format!(
                "{} colours of one emulator were replaced by the other's shades of them.",
                shades.len()
            )
        }));
        changes.extend((spare != [0; 2]).then(|| {
            format!("Both sides were cut to the {} by {} pixels that they share.", size[0], size[1])
        }));
        Ok(Self { size, corners, shades, is_one, changes })
    }

    /// A frame of one side, row by row.
    pub fn pixels(&self, side: usize, frame: &Frame) -> Vec<Rgb> {
        let ([width, height], [left, top]) = (self.size, self.corners[side]);
        let rows =
            (0..height).flat_map(|y| (0..width).map(move |x| colour(frame, left + x, top + y)));
        let mut pixels = Vec::from_iter(rows);
        for run in pixels.chunk_by_mut(PartialEq::eq).filter(|_| side == 1) {
            run.fill(*self.shades.get(&run[0]).unwrap_or(&run[0]));
        }
        pixels
    }
}
