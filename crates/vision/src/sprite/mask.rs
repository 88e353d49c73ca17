//! Binary template matching: a sprite's shape as bits, to line one shape up with another.

use super::drawing::Drawing;

/// The longest side of a sprite.
pub const MAX_SIDE: i32 = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mask {
    pub size: [i32; 2],
    rows: [u64; MAX_SIDE as usize],
}

impl Mask {
    /// An empty shape. Pixels past the longest side are left out.
    pub fn new(size: [i32; 2]) -> Self {
        Self { size, rows: [0; MAX_SIDE as usize] }
    }

    pub fn of(drawing: &Drawing) -> Self {
        let mut mask = Self::new(drawing.size());
        drawing.pixels().for_each(|(x, y, _)| mask.add(x, y, 1));
        mask
    }

    pub fn add(&mut self, x: i32, y: i32, length: i32) {
        if let Some(row) = self.rows.get_mut(y as usize) {
            *row |= (!u64::MAX.unbounded_shl(length as u32)).unbounded_shl(x as u32);
        }
    }

    /// This shape less the pixels of `other`, whose corner is at `[x, y]` of this one.
    pub fn without(mut self, other: &Self, [x, y]: [i32; 2]) -> Self {
        for at in y.max(0)..(y + other.size[1].min(MAX_SIDE)).min(MAX_SIDE) {
            self.rows[at as usize] &= !shifted(other.rows[(at - y) as usize], x);
        }
        self
    }

    /// The pixels in both, with `other`'s corner at `[x, y]` of this one.
    pub fn overlap(&self, other: &Self, [x, y]: [i32; 2]) -> u32 {
        let rows = y.max(0)..(y + other.size[1].min(MAX_SIDE)).min(self.size[1]).min(MAX_SIDE);

        rows.map(|at| {
            (self.rows[at as usize] & shifted(other.rows[(at - y) as usize], x)).count_ones()
        })
        .sum()
    }

    /// Where `usual`'s corner lies, from this shape's own, when the two overlap most.
    ///
    /// The smaller is kept within the larger. Of equal places, the nearest to `wish` is taken.
    pub fn align(&self, usual: &Self, wish: [i32; 2]) -> [i32; 2] {
        let [columns, rows] = [0, 1].map(|axis| {
            let slack = (self.size[axis] - usual.size[axis]).clamp(-MAX_SIDE, MAX_SIDE);
            slack.min(0)..=slack.max(0)
        });
        let places = rows.flat_map(|y| columns.clone().map(move |x| [x, y]));
        let merit = |&[x, y]: &[i32; 2]| {
            (self.overlap(usual, [x, y]), -(x - wish[0]).abs() - (y - wish[1]).abs())
        };
        places.max_by_key(merit).unwrap_or_default()
    }
}

fn shifted(row: u64, x: i32) -> u64 {
    if x < 0 { row.unbounded_shr(-x as u32) } else { row.unbounded_shl(x as u32) }
}
