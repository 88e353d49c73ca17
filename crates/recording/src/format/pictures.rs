//! Frames as patches over the frame before.
//!
//! A patch is one stretch of a row, repeated down the rows below it. Consoles of this age draw
//! most lines like the one above, so a moved paddle is two patches.

use onlooker_scene::{Frame, FrameError};

const CONTINUES: u32 = 0;
const STARTS_INDEXED: u32 = 1;
const STARTS_TRUE_COLOUR: u32 = 2;

/// Changes closer than this share a patch, since a patch's own numbers cost about as much.
const BRIDGED_GAP: usize = 6;

#[derive(Clone, Copy)]
struct Patch {
    top: usize,
    rows: usize,
    offset: usize,
    length: usize,
}

#[derive(Default)]
pub struct Encoder {
    pub layout: Vec<u32>,
    pub pixels: Vec<u8>,
    previous: Frame,
    patches: Vec<Patch>,
    /// The patches that reach the row above, and those that reach this one, from left to right.
    open: [Vec<usize>; 2],
}

impl Encoder {
    pub fn clear(&mut self) {
        self.layout.clear();
        self.pixels.clear();
    }

    pub fn push(&mut self, frame: &Frame) {
        let indexed = !frame.palette().is_empty();
        if !self.layout.is_empty() && frame.continues(&self.previous) {
            let added = &frame.palette()[self.previous.palette().len()..];
            self.layout.push(CONTINUES + 3 * added.len() as u32);
            self.pixels.extend(added.as_flattened());
        } else {
            let start = if indexed { STARTS_INDEXED } else { STARTS_TRUE_COLOUR };
            let head = start + 3 * frame.palette().len() as u32;
            self.layout.extend([head, frame.width() as u32, frame.height() as u32]);
            self.pixels.extend(frame.palette().as_flattened());
            self.previous = blank(frame.width(), frame.height(), frame.palette().to_vec())
                .expect("the size and palette come from a frame");
        }
        self.find_patches(frame);
        self.layout.push(self.patches.len() as u32);
        let mut top = 0;
        for patch in &self.patches {
            let numbers = [patch.top - top, patch.rows, patch.offset, patch.length];
            self.layout.extend(numbers.map(|number| number as u32));
            let start = patch.top * frame.row_bytes() + patch.offset;
            self.pixels.extend(&frame.bytes()[start..start + patch.length]);
            top = patch.top;
        }
        self.previous.clone_from(frame);
    }

    fn find_patches(&mut self, frame: &Frame) {
        let stride = frame.row_bytes();
        let [above, here] = &mut self.open;
        self.patches.clear();
        here.clear();
        let rows = frame.bytes().chunks(stride).zip(self.previous.bytes().chunks(stride));
        for (top, (new, old)) in rows.enumerate() {
            std::mem::swap(above, here);
            here.clear();
            if new == old {
                continue;
            }
            let mut candidates = above.iter().copied().peekable();
            let mut from = 0;
            while let Some((offset, length)) = next_change(new, old, from) {
                from = offset + length;
                while candidates.next_if(|&at| self.patches[at].offset < offset).is_some() {}
                let same_above = candidates.peek().copied().filter(|&at| {
                    (self.patches[at].offset, self.patches[at].length) == (offset, length)
                        && frame.bytes()[(top - 1) * stride..][offset..from] == new[offset..from]
                });
                here.push(same_above.unwrap_or(self.patches.len()));
                match same_above {
                    Some(at) => self.patches[at].rows += 1,
                    None => self.patches.push(Patch { top, rows: 1, offset, length }),
                }
            }
        }
    }
}

/// The offset and length of the first changed stretch at or after `from`.
fn next_change(new: &[u8], old: &[u8], from: usize) -> Option<(usize, usize)> {
    let first = (from..new.len()).find(|&at| new[at] != old[at])?;
    let mut last = first;
    for at in first + 1..new.len() {
        if at > last + BRIDGED_GAP {
            break;
        } else if new[at] != old[at] {
            last = at;
        }
    }
    Some((first, last + 1 - first))
}

fn blank(width: usize, height: usize, palette: Vec<[u8; 3]>) -> Result<Frame, FrameError> {
    Frame::check_size(width, height)?;
    let depth = if palette.is_empty() { 3 } else { 1 };
    Frame::from_parts(width, height, palette, vec![0; width * height * depth])
}

#[derive(Default)]
pub struct Decoder {
    layout: Vec<u32>,
    pixels: Vec<u8>,
    next_number: usize,
    next_pixel: usize,
}

impl Decoder {
    pub fn new(layout: Vec<u32>, pixels: Vec<u8>) -> Self {
        Self { layout, pixels, next_number: 0, next_pixel: 0 }
    }

    /// Turns `frame`, which holds this chunk's frame before, into the next one.
    pub fn advance(&mut self, frame: &mut Frame) -> Result<(), FrameError> {
        let first = self.next_number == 0;
        let [head] = self.numbers()?;
        let colours = self.bytes(head / 3 * 3)?.as_chunks().0.to_vec();
        match (head as u32 % 3, colours.is_empty()) {
            (CONTINUES, _) if !first => frame.add_colours(&colours)?,
            (STARTS_INDEXED, false) | (STARTS_TRUE_COLOUR, true) => {
                let [width, height] = self.numbers()?;
                *frame = blank(width, height, colours)?;
            }
            _ => return Err(FrameError::Mismatch),
        }
        let [patches] = self.numbers()?;
        let (mut top, mut unpatched) = (0, frame.bytes().len());
        for _ in 0..patches {
            let [down, rows, offset, length] = self.numbers()?;
            top += down;
            // Patches never overlap, which bounds the work that a crafted file can ask for.
            let area = rows.saturating_mul(length.max(1));
            unpatched = unpatched.checked_sub(area).ok_or(FrameError::Mismatch)?;
            frame.patch(top..top + rows, offset, self.bytes(length)?)?;
        }
        Ok(())
    }

    fn numbers<const N: usize>(&mut self) -> Result<[usize; N], FrameError> {
        let numbers = self.layout[self.next_number..].first_chunk().ok_or(FrameError::Mismatch)?;
        self.next_number += N;
        Ok(numbers.map(|number| number as usize))
    }

    fn bytes(&mut self, count: usize) -> Result<&[u8], FrameError> {
        let bytes = self.pixels[self.next_pixel..].get(..count).ok_or(FrameError::Mismatch)?;
        self.next_pixel += count;
        Ok(bytes)
    }
}
