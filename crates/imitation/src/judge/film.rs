//! Clips of the recorded frames, with what would give an emulator away made alike on both sides.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result};
use image::RgbImage;
use onlooker_play::sources::source::Source;
use onlooker_report::Animation;
use onlooker_scene::{Frame, Rgb};

/// A third of the console's rate. An odd stride still shows sprites drawn on alternate frames.
const PICTURES_A_SECOND: f64 = 20.0;
/// Two emulators' shades of one colour differ by less than this in each channel.
const SAME_COLOUR: u8 = 24;
/// Emulators differ in what they blank within this many pixels of the picture's edge.
const BORDER: usize = 8;
/// The clips of each side whose looks are compared.
const SURVEYED: usize = 12;

pub type Clip<'a> = (&'a Source, Range<u64>);

/// What some clips look like.
struct Look {
    size: [usize; 2],
    colours: BTreeSet<Rgb>,
    /// For each pixel, its colour if that never changes.
    still: Vec<Option<Rgb>>,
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
        for (source, frames) in clips.iter().take(SURVEYED) {
            source.read_range(frames.clone(), |_, step| {
                let frame = &step.frame;
                let [width, height] =
                    look.as_ref().map_or([frame.width(), frame.height()], |it| it.size);
                let pixel = |at: usize| colour(frame, at % width, at / width);
                let look = look.get_or_insert_with(|| Self {
                    size: [width, height],
                    colours: (0..width * height).map(pixel).collect(),
                    still: (0..width * height).map(|at| Some(pixel(at))).collect(),
                    edge: (0..width * height).map(|at| at >= width).collect(),
                });
                let mut last = None;
                for (at, still) in look.still.iter_mut().enumerate() {
                    let now = Some(pixel(at));
                    if *still != now && std::mem::replace(&mut last, now) != now {
                        look.colours.extend(now);
                    }
                    *still = still.filter(|_| *still == now);
                }
                for (at, edge) in look.edge.iter_mut().enumerate().filter(|it| *it.1) {
                    *edge = pixel(at) != pixel(at - width) || pixel(at) != pixel(at - 1);
                }
                Ok(())
            })?;
        }
        look.context("a clip has no frames")
    }

    fn index(&self, corner: [usize; 2], [x, y]: [usize; 2]) -> usize {
        (corner[1] + y) * self.size[0] + corner[0] + x
    }

    fn at(&self, corner: [usize; 2], at: [usize; 2]) -> Option<Rgb> {
        self.still[self.index(corner, at)]
    }
}

/// How one side's frames are shown.
#[derive(Default)]
struct Treatment {
    corner: [usize; 2],
    colours: BTreeMap<Rgb, Rgb>,
    border: Vec<([usize; 2], Rgb)>,
}

/// Films the teacher's clips, as side 0, and the model's, as side 1.
pub struct Camera {
    rate: f64,
    /// Absent where frames are shown whole.
    size: Option<[usize; 2]>,
    sides: [Treatment; 2],
    /// What was done to the frames, in words.
    pub changes: Vec<String>,
}

impl Camera {
    pub fn new(sides: [&[Clip]; 2]) -> Result<Self> {
        let headers = Vec::from_iter(sides.iter().copied().flatten().map(|clip| clip.0.header()));
        let rate = headers.iter().map(|it| it.pace()).fold(PICTURES_A_SECOND, f64::min);
        let mut camera = Self { rate, size: None, sides: Default::default(), changes: Vec::new() };
        if rate < PICTURES_A_SECOND {
            camera.changes.push(format!("Both sides are shown at {rate:.0} pictures a second."));
        }
        if headers.iter().any(|it| it.lossy) {
            camera
                .changes
                .push("Some clips are from lossy video, whose blur is not hidden.".into());
        }
        let cores = headers.iter().map(|it| it.emulation.as_ref().map(|it| &it.core_sha256));
        let cores = BTreeSet::from_iter(cores);
        if cores.len() > 1 || cores.contains(&None) {
            camera.make_alike([Look::of(sides[0])?, Look::of(sides[1])?]);
        }
        Ok(camera)
    }

    fn make_alike(&mut self, looks: [Look; 2]) {
        let [teacher, model] = &looks;
        let theirs = || teacher.colours.difference(&model.colours);
        let pairs = model.colours.difference(&teacher.colours);
        let pairs = pairs.flat_map(|&own| theirs().map(move |&to| (distance(own, to), own, to)));
        let (colours, mut taken) = (&mut self.sides[1].colours, BTreeSet::new());
        // The nearest pairs come first, and two of the model's colours are never made one.
        for (_, own, to) in BTreeSet::from_iter(pairs.filter(|it| it.0 < SAME_COLOUR)) {
            if !colours.contains_key(&own) && taken.insert(to) {
                colours.insert(own, to);
            }
        }
        let recoloured = self.sides[1].colours.len();
        self.changes.extend((recoloured > 0).then(|| {
            format!(
                "{recoloured} colours of one emulator were replaced by the other's shades of them."
            )
        }));

        let size = [0, 1].map(|axis| teacher.size[axis].min(model.size[axis]));
        let pixels = || (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| [x, y]));
        let colours = self.sides[1].colours.clone();
        let pair = |corners: [[usize; 2]; 2], at| {
            let own = model.at(corners[1], at)?;
            Some((teacher.at(corners[0], at)?, *colours.get(&own).unwrap_or(&own)))
        };
        // The larger picture is cut where its edges best match the smaller one's. Colours may cycle.
        let spare = [0, 1].map(|axis| teacher.size[axis].abs_diff(model.size[axis]).min(64));
        let shifts = (0..=spare[0]).flat_map(|x| (0..=spare[1]).map(move |y| [x, y]));
        let corners = shifts.map(|shift| {
            looks
                .each_ref()
                .map(|it| [0, 1].map(|axis| shift[axis].min(it.size[axis] - size[axis])))
        });
        let matches = |&corners: &[[usize; 2]; 2]| {
            let is_edge = |at| looks.iter().zip(corners).all(|(it, to)| it.edge[it.index(to, at)]);
            Reverse(pixels().filter(|&at| is_edge(at)).count())
        };
        let corners = corners.min_by_key(matches).unwrap_or_default();
        (self.size, self.sides[0].corner, self.sides[1].corner) =
            (Some(size), corners[0], corners[1]);
        self.changes.extend((spare != [0; 2]).then(|| {
            format!("Both sides were cut to the {} by {} pixels that they share.", size[0], size[1])
        }));

        // An emulator blanks whole rows, or a row's end. A score that reaches the edge is play.
        let is_border = |&[x, y]: &[usize; 2]| {
            let strip = match (y < BORDER || y + BORDER >= size[1], x) {
                (_, ..BORDER) => 0..BORDER.min(size[0]),
                _ if x + BORDER >= size[0] => size[0] - BORDER..size[0],
                (true, _) => 0..size[0],
                _ => return false,
            };
            looks.iter().zip(corners).any(|(look, corner)| {
                strip.clone().all(|other| look.at(corner, [other, y]) == look.at(corner, [x, y]))
            })
        };
        let unlike = |at| pair(corners, at).filter(|it| it.0 != it.1).map(|it| (at, it.0));
        self.sides[1].border = pixels().filter(is_border).filter_map(unlike).collect();
        let painted = self.sides[1].border.len();
        self.changes.extend((painted > 0).then(|| {
            format!("{painted} pixels of the border, in which nothing moves, were painted alike.")
        }));
    }

    /// A GIF.
    pub fn film(&self, side: usize, (source, frames): &Clip) -> Result<Vec<u8>> {
        let Treatment { corner, colours, border } = &self.sides[side];
        let stride = (source.frame_rate()? / self.rate).round().max(1.0) as u64;
        let (mut animation, mut size) = (Animation::new(), self.size);
        source.read_range(frames.clone(), |number, step| {
            if (number - frames.start).is_multiple_of(stride) {
                let [width, height] =
                    *size.get_or_insert([step.frame.width(), step.frame.height()]);
                let mut picture = RgbImage::from_fn(width as u32, height as u32, |x, y| {
                    let own = colour(&step.frame, corner[0] + x as usize, corner[1] + y as usize);
                    (*colours.get(&own).unwrap_or(&own)).into()
                });
                for &([x, y], paint) in border {
                    picture.put_pixel(x as u32, y as u32, paint.into());
                }
                animation.push(&picture, Duration::from_secs_f64(self.rate.recip()))?;
            }
            Ok(())
        })?;
        Ok(animation.finish()?)
    }
}
