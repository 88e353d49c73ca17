//! Frame differencing by grey level: which way each shade moved, with no tracker to fit first.

use std::collections::VecDeque;

use onlooker_scene::{Frame, Pixels, grey};

/// Bands of rows keep the player apart from other things of its shade.
const BANDS: usize = 5;
/// How many things there can be: each level in each band, and in the whole picture.
const THINGS: usize = 256 * (BANDS + 1);
/// A longer move is a jump, or another thing of the same shade.
const LONGEST_MOVE: f32 = 8.0;

/// In frames. A finished game's logo goes round in 256.
const LONGEST_LOOP: usize = 256;
const SCRAMBLE: u64 = 0x9e37_79b9_7f4a_7c15;

/// Some pixels: their number, and the sums of their columns and rows.
type Mass = [u64; 3];

pub struct Motion {
    previous: Frame,
    levels: Vec<u8>,
    /// How many pixels have each level.
    pub histogram: [usize; 256],
    /// A hash of the picture, kept up pixel by pixel, and those of the frames before.
    hash: u64,
    recent: VecDeque<u64>,
    /// Whether the latest picture is none of those. Blinking and looping give no new ones.
    pub is_new: bool,
    /// Each thing that moved in it, and by how much.
    pub moves: Vec<(usize, [f32; 2])>,
    /// For each thing, the pixels that it left and those that it took.
    masses: Vec<[Mass; 2]>,
    touched: Vec<usize>,
}

impl Default for Motion {
    fn default() -> Self {
        Self {
            previous: Frame::default(),
            levels: Vec::new(),
            histogram: [0; 256],
            hash: 0,
            recent: VecDeque::new(),
            is_new: true,
            moves: Vec::new(),
            masses: vec![Default::default(); THINGS],
            touched: Vec::new(),
        }
    }
}

impl Motion {
    pub fn see(&mut self, frame: &Frame) {
        let (width, height) = (frame.width(), frame.height());
        if self.levels.len() != width * height {
            self.levels = vec![0; width * height];
            self.histogram = [0; 256];
            self.histogram[0] = width * height;
        }
        let Self { previous, levels, histogram, hash, masses, touched, .. } = self;
        let mut take = |y: usize, columns: std::ops::Range<usize>| {
            for x in columns {
                let level = grey(match frame.pixels() {
                    Pixels::Indexed { palette, indices } => {
                        palette[usize::from(indices[y * width + x])]
                    }
                    Pixels::TrueColour(colours) => colours[y * width + x],
                });
                let old = std::mem::replace(&mut levels[y * width + x], level);
                if old == level {
                    continue;
                }
                let weight =
                    (((y * width + x) as u64 + 1).wrapping_mul(SCRAMBLE) >> 20).wrapping_pow(3);
                *hash = hash
                    .wrapping_add(weight.wrapping_mul(u64::from(level).wrapping_sub(old.into())));
                histogram[usize::from(old)] -= 1;
                histogram[usize::from(level)] += 1;
                for (side, level) in [old, level].into_iter().enumerate() {
                    for band in [y * BANDS / height, BANDS] {
                        let thing = 256 * band + usize::from(level);
                        if masses[thing][0][0] + masses[thing][1][0] == 0 {
                            touched.push(thing);
                        }
                        let [count, columns, rows] = masses[thing][side];
                        masses[thing][side] = [count + 1, columns + x as u64, rows + y as u64];
                    }
                }
            }
        };
        let depth = frame.row_bytes() / width.max(1);
        if !previous
            .catch_up(frame, |y, bytes, _| take(y, bytes.start / depth..bytes.end.div_ceil(depth)))
        {
            (0..height).for_each(|y| take(y, 0..width));
        }
        self.is_new = !self.recent.contains(&self.hash);
        self.recent.truncate(LONGEST_LOOP);
        self.recent.push_front(self.hash);
        // A thing moved from the middle of the pixels that it left toward that of those it took.
        self.moves.clear();
        // The background seems to move whenever anything does.
        let is_ground = |thing: usize| 3 * self.histogram[thing % 256] > width * height;
        for thing in self.touched.drain(..) {
            let [left, taken] = std::mem::take(&mut self.masses[thing]);
            let middle = |mass: Mass, axis: usize| mass[1 + axis] as f32 / mass[0] as f32;
            let shift = |axis| {
                (middle(taken, axis) - middle(left, axis)).clamp(-LONGEST_MOVE, LONGEST_MOVE)
            };
            let has_moved = left[0] > 0 && taken[0] > 0 && !is_ground(thing);
            self.moves.extend(has_moved.then(|| (thing, [0, 1].map(shift))));
        }
    }
}
