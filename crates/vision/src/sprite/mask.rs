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

    fn area(&self) -> u32 {
        self.rows.iter().map(|row| row.count_ones()).sum()
    }

    /// Whether it fills its box, and so would cover almost anything.
    pub fn is_box(&self) -> bool {
        self.area() as i32 == self.size[0] * self.size[1]
    }

    /// The corners of two or more copies of `shape` that make up just this one, by greedy set cover.
    pub fn cover(&self, shape: &Self) -> Option<Vec<[i32; 2]>> {
        let [columns, rows] =
            [0, 1].map(|axis| 0..=self.size[axis].min(MAX_SIDE) - shape.size[axis]);
        let places = rows.flat_map(|y| columns.clone().map(move |x| [x, y]));
        let whole = shape.area();
        let fits = Vec::from_iter(places.filter(|&corner| self.overlap(shape, corner) == whole));
        let (mut rest, mut corners) = (*self, Vec::new());
        while rest.area() > 0 {
            let gains = fits.iter().map(|&corner| (rest.overlap(shape, corner), corner));
            // A copy that adds a mere fringe is the smear of two pooled frames.
            let (_, corner) = gains.max().filter(|&(gain, _)| 2 * gain >= whole)?;
            rest = rest.without(shape, corner);
            corners.push(corner);
        }
        (corners.len() > 1).then_some(corners)
    }

    /// Where `usual`'s corner lies, from this shape's own, when the two overlap most.
    ///
    /// The smaller is kept within the larger. Of equal places, the nearest to `wish` is taken, above
    /// all along the axis on which more is missing.
    pub fn align(&self, usual: &Self, wish: [i32; 2]) -> [i32; 2] {
        let [columns, rows] = [0, 1].map(|axis| {
            let slack = (self.size[axis] - usual.size[axis]).clamp(-MAX_SIDE, MAX_SIDE);
            slack.min(0)..=slack.max(0)
        });
        let places = rows.flat_map(|y| columns.clone().map(move |x| [x, y]));
        let merit = |&[x, y]: &[i32; 2]| {
            let miss = |at: i32, axis: usize| {
                (at - wish[axis]).abs() * (self.size[axis] - usual.size[axis]).abs()
            };
            (self.overlap(usual, [x, y]), -miss(x, 0) - miss(y, 1))
        };
        places.max_by_key(merit).unwrap_or_default()
    }
}

fn shifted(row: u64, x: i32) -> u64 {
    if x < 0 { row.unbounded_shr(-x as u32) } else { row.unbounded_shl(x as u32) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sliver_that_comes_in_at_an_edge_is_in_its_sprite_s_rows() {
        let (mut round, mut sliver) = (Mask::new([8, 8]), Mask::new([1, 4]));
        (0..8).for_each(
            |y| if (2..6).contains(&y) { round.add(0, y, 8) } else { round.add(2, y, 4) },
        );
        (0..4).for_each(|y| sliver.add(0, y, 1));
        assert_eq!([0, -7].map(|x| sliver.align(&round, [x, 0])), [[0, -2], [-7, -2]]);
    }
}
