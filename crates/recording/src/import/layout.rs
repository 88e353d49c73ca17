//! Where the newest picture lies in an array of observations, and how its numbers are scaled.
//!
//! An observation is some planes of one size. They are colours, or a stack of the latest pictures,
//! which shows in each observation repeating the one before, shifted by a picture.

use std::io::Read;
use std::ops::ControlFlow;

use super::{EachPicture, Picture, check_source_size};
use crate::Problem;
use crate::error::refuse;
use crate::npy::{Head, damaged, reach_checksum, unread};

/// Over four days of play.
const MAX_FRAMES: u64 = 25_000_000;
/// Fortran order scatters each frame over the whole array, so that is read into memory.
const MAX_FORTRAN_ELEMENTS: u64 = 4 << 30;
/// A stack of 16 colour pictures.
const MAX_PLANES: u64 = 48;
const RAM_BYTES: u64 = 128;
/// How many changes of the observation settle whether it is a stack.
const CHANGES: usize = 24;
/// How far floats may stray past their range by rounding.
const SLACK: f64 = 0.001;

#[derive(Clone)]
pub struct Layout {
    name: String,
    head: Head,
    width: usize,
    height: usize,
    /// The steps between rows and between columns.
    strides: [usize; 2],
    /// Where each plane starts.
    planes: Vec<usize>,
    /// The planes that are red, green and blue in the newest picture.
    shown: [usize; 3],
    /// The number that is white.
    white: f64,
}

impl std::fmt::Debug for Layout {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Layout").field(&self.name).field(&self.head.shape).finish()
    }
}

/// Whether three planes are three grey games: these share their scenery and their shades, and each
/// moves by itself.
#[derive(Default)]
struct Apart {
    grey: u64,
    coloured: u64,
    /// The pixels that changed in that plane alone, and in several.
    alone: [u64; 3],
    together: u64,
    /// For each shade, a bit for each plane that has shown it.
    shades: Vec<u8>,
}

impl Apart {
    fn see(&mut self, before: [u8; 3], now: [u8; 3]) {
        let is_grey = now[0] == now[1] && now[1] == now[2];
        self.grey += u64::from(is_grey && now[0] > 0);
        self.coloured += u64::from(!is_grey);
        self.shades.resize(256, 0);
        (0..3).for_each(|plane| self.shades[usize::from(now[plane])] |= 1 << plane);
        let mut changed = (0..3).filter(|&plane| before[plane] != now[plane]);
        match (changed.next(), changed.next()) {
            // No console's grey is as bright as a pure red, green or blue.
            (Some(plane), None) => {
                self.alone[plane] += u64::from(now[plane].max(before[plane]) < 255)
            }
            (Some(_), Some(_)) => self.together += 1,
            _ => {}
        }
    }

    fn is_possible(&self) -> bool {
        self.grey >= self.coloured
    }

    fn is_clear(&self) -> bool {
        // The maximum of two coloured frames changes in single planes too, but their shades differ.
        let count = |least| self.shades.iter().filter(|&&planes| planes >= least).count();
        self.is_possible()
            && 2 * count(0b111) > count(1)
            && self.alone.iter().all(|&count| count > 0 && count * 50 > self.together)
    }
}

impl Layout {
    /// Judges by the shape, and by the first observations where that leaves it open.
    pub fn find(
        name: &str,
        head: Head,
        mut array: impl Read,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Problem> {
        let mut layout = Self::of_shape(name, head)?;
        let start = layout.settle_white(&mut array)?;
        if layout.planes.len() > 1 {
            warnings.extend(layout.settle_planes(start.chain(array))?);
        }
        Ok(layout)
    }

    fn of_shape(name: &str, head: Head) -> Result<Self, Problem> {
        // A last axis of four or fewer is channels, so a lone picture is not taken for grey frames.
        let (row_axis, plane_axes): (usize, &[usize]) = match head.shape[..] {
            [_, _, columns] if columns > 4 => (1, &[]),
            [_, _, _, 1 | 3] => (1, &[3]),
            [_, first, _, last] if first < last && first <= MAX_PLANES => (2, &[1]),
            [_, _, _, ..=MAX_PLANES] => (1, &[3]),
            [_, ..=16, _, _, 1 | 3] => (2, &[1, 4]),
            [_, ..=16, 1 | 3, _, _] => (3, &[1, 2]),
            [_, _, _, 1 | 3, ..=16] => (1, &[4, 3]),
            _ => refuse!(
                "`{name}` has shape {:?}; save it as N×H×W×3, N×3×H×W or N×H×W, or as stacks of those",
                head.shape
            ),
        };
        let side = |axis: usize| head.shape[axis] as usize;
        check_source_size(side(row_axis + 1), side(row_axis))?;
        if matches!(
            head.shape[1..],
            [..=16, RAM_BYTES] | [RAM_BYTES, ..=16] | [..=16, RAM_BYTES, 1]
        ) {
            refuse!(
                "`{name}` has shape {:?}, which is the console's RAM and no picture; save the \
                 observations of obs_type=\"rgb\"",
                head.shape
            );
        }
        if !(1..=MAX_FRAMES).contains(&head.shape[0]) || head.elements() == 0 {
            refuse!(
                "`{name}` has {} frames; save from 1 to {MAX_FRAMES}",
                head.elements().min(head.shape[0])
            );
        } else if head.fortran_order && head.elements() > MAX_FORTRAN_ELEMENTS {
            refuse!("`{name}` is over 4 GiB in Fortran order; save np.ascontiguousarray({name})");
        }
        let stride = |axis: usize| -> usize {
            if head.fortran_order { 1..axis } else { axis + 1..head.shape.len() }
                .map(side)
                .product()
        };
        let mut planes = vec![0];
        for &axis in plane_axes {
            let along = |start: usize| (0..side(axis)).map(move |at| start + at * stride(axis));
            planes = planes.into_iter().flat_map(along).collect();
        }
        Ok(Self {
            name: name.to_owned(),
            width: side(row_axis + 1),
            height: side(row_axis),
            strides: [stride(row_axis), stride(row_axis + 1)],
            planes,
            shown: [0; 3],
            white: 255.0,
            head,
        })
    }

    pub fn frames(&self) -> u64 {
        self.head.shape[0]
    }

    /// Floats run to 1 or to 255, which the first bright number tells. Gives back what it read.
    fn settle_white(&mut self, array: &mut impl Read) -> Result<std::io::Cursor<Vec<u8>>, Problem> {
        /// Some dozens of pictures, in case the first are black.
        const SAMPLE_BYTES: u64 = 16 << 20;
        let mut start = Vec::new();
        if self.head.dtype.contains('f') {
            array.take(SAMPLE_BYTES).read_to_end(&mut start).map_err(damaged)?;
            let mut values = self.head.numbers(&start[..], &self.name)?.map_while(Result::ok);
            if !values.any(|value| value > 1.0 + SLACK) {
                self.white = 1.0;
            }
        }
        Ok(std::io::Cursor::new(start))
    }

    fn settle_planes(&mut self, array: impl Read) -> Result<Option<String>, Problem> {
        let count = self.planes.len();
        // The planes of one picture, and whether the newest is first, with the changes that fit.
        let mut stacks: Vec<(usize, bool, usize)> = [(1, false), (1, true), (3, false), (3, true)]
            .into_iter()
            .filter(|&(depth, _)| count > depth && count.is_multiple_of(depth))
            .map(|(depth, is_first)| (depth, is_first, 0))
            .collect();
        let (mut before, mut changes, mut is_opaque) = (Vec::new(), 0, count == 4);
        let mut apart = Apart::default();
        self.observations(array, |now| {
            if now != before {
                is_opaque = is_opaque && self.places().all(|at| now[self.planes[3] + at] == 255);
                if !before.is_empty() {
                    changes += 1;
                    if count == 3 && apart.is_possible() {
                        let pixel =
                            |all: &[u8], at| [0, 1, 2].map(|plane| all[self.planes[plane] + at]);
                        self.places().for_each(|at| apart.see(pixel(&before, at), pixel(now, at)));
                    }
                    for (depth, is_first, fits) in &mut stacks {
                        let (older, newer) =
                            if *is_first { (now, &before[..]) } else { (&before[..], now) };
                        let mut pairs = self.planes[*depth..].iter().zip(&self.planes);
                        let repeats = |(a, b): (&usize, &usize)| {
                            self.places().all(|at| older[a + at] == newer[b + at])
                        };
                        *fits += usize::from(pairs.all(repeats));
                    }
                }
                now.clone_into(&mut before);
            }
            Ok(if changes < CHANGES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        // A stack starts afresh with each episode, so not every change need fit.
        let stack = stacks.into_iter().find(|&(.., fits)| 2 * fits > changes);
        let (depth, is_first) = match stack {
            Some((depth, is_first, _)) => (depth, is_first),
            None if count == 3 && apart.is_clear() => refuse!(
                "`{}` has shape {:?}, and holds the grey pictures of three environments, not \
                 colours; save each environment's apart",
                self.name,
                self.head.shape
            ),
            None if count == 3 || is_opaque => (3, true),
            None if changes == 0 => (if count.is_multiple_of(3) { 3 } else { 1 }, false),
            None => refuse!(
                "`{}` has shape {:?}, but its observations are not stacks that each add a picture \
                 to the one before; save one environment's pictures, in the order of play",
                self.name,
                self.head.shape
            ),
        };
        let newest = if is_first { 0 } else { count - depth };
        self.shown = [0, 1, 2].map(|colour| self.planes[newest + colour % depth]);
        let pictures = count / depth;
        Ok((pictures > 1).then(|| {
            format!(
                "its observations are stacks of {pictures} pictures; the newest of each is taken"
            )
        }))
    }

    /// Where each pixel lies in a plane, row by row.
    fn places(&self) -> impl Iterator<Item = usize> {
        let ([row, column], width) = (self.strides, self.width);
        (0..self.height).flat_map(move |y| (0..width).map(move |x| y * row + x * column))
    }

    pub fn pictures(&self, array: impl Read, each: EachPicture) -> Result<(), Problem> {
        let is_rgb = self.shown == [0, 1, 2] && self.strides == [3 * self.width, 3];
        let (width, height, mut gathered) = (self.width, self.height, Vec::new());
        self.observations(array, |stored| {
            if is_rgb {
                return each(Picture { width, height, rgb: stored });
            }
            gathered.clear();
            self.places().for_each(|at| gathered.push(self.shown.map(|plane| stored[plane + at])));
            each(Picture { width, height, rgb: gathered.as_flattened() })
        })
    }

    /// Streams each observation as bytes from 0 to 255.
    fn observations(
        &self,
        mut array: impl Read,
        mut each: impl FnMut(&[u8]) -> Result<ControlFlow<()>, Problem>,
    ) -> Result<(), Problem> {
        let (frames, length) =
            (self.frames() as usize, self.width * self.height * self.planes.len());
        let (mut all, mut one) = (Vec::new(), Vec::new());
        if self.head.fortran_order {
            self.read_bytes(&mut array, frames * length, &mut all)?;
        }
        for frame in 0..frames {
            if self.head.fortran_order {
                one.clear();
                one.extend(all[frame..].iter().step_by(frames));
            } else if frame > 0 && self.head.dtype.ends_with("u1") {
                // The first frame has shown that the size it claims is real.
                array.read_exact(&mut one).map_err(damaged)?;
            } else {
                one.clear();
                self.read_bytes(&mut array, length, &mut one)?;
            }
            if each(&one)?.is_break() {
                return Ok(());
            }
        }
        reach_checksum(&mut array)
    }

    fn read_bytes(&self, array: impl Read, count: usize, out: &mut Vec<u8>) -> Result<(), Problem> {
        let Self { name, white, head, .. } = self;
        let mut stored = array.take(count as u64 * head.element_bytes());
        if head.dtype.ends_with("u1") {
            stored.read_to_end(out).map_err(unread)?;
        } else {
            for value in head.numbers(stored, name)?.take(count) {
                let value = value.map_err(damaged)?;
                if !(-SLACK..=1.0 + SLACK).contains(&(value / white)) {
                    refuse!(
                        "`{name}` holds {value}, outside 0 to {white}; undo its scaling and save it as uint8"
                    );
                }
                out.try_reserve(1).map_err(|error| unread(error.into()))?;
                out.push((value * (255.0 / white) + 0.5) as u8);
            }
        }
        if out.len() == count { Ok(()) } else { Err(damaged("the frames end early")) }
    }
}
