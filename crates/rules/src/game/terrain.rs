//! Scenery in the forms that a running game can look up at once.

use onlooker_scene::{Piece, Scenery};

use crate::language::{AXES, Pair, Side};

/// Walls are noticed up to this many pixels away.
pub(crate) const SIGHT: i32 = 16;
/// The side of a cell in the grid of pieces.
const CELL: i32 = 16;

/// A summed-area table of the walls (Crow 1984).
#[derive(Debug)]
pub(crate) struct Walls {
    pub size: Pair,
    sums: Vec<u32>,
}

impl Walls {
    pub fn new(scenery: &Scenery) -> Self {
        let size = [scenery.bounds().width, scenery.bounds().height];
        let across = size[0] as usize + 1;
        let mut sums = vec![0; across];
        for y in 0..size[1] {
            let mut in_row = 0;
            sums.push(0);
            for x in 0..size[0] {
                in_row += u32::from(scenery.is_solid(x, y));
                sums.push(sums[sums.len() - across] + in_row);
            }
        }
        Self { size, sums }
    }

    /// Whether any pixel of a box is wall.
    pub fn meets(&self, [at, size]: [Pair; 2]) -> bool {
        let [[left, right], [top, bottom]] = AXES.map(|axis| {
            [at[axis], at[axis] + size[axis]].map(|end| end.clamp(0, self.size[axis]) as usize)
        });
        let sum = |x: usize, y: usize| self.sums[y * (self.size[0] as usize + 1) + x];
        sum(right, bottom) + sum(left, top) != sum(left, bottom) + sum(right, top)
    }

    /// How far a box can fall before the top of a wall, if one is in sight.
    pub fn drop(&self, area @ [[x, y], [width, height]]: [Pair; 2]) -> Option<i32> {
        let is_passing = self.meets([[x, y + height - 1], [width, 1]]);
        Some(self.room(area, Side::BELOW)).filter(|room| *room < SIGHT && !is_passing)
    }

    /// How far a box can go to a side, up to [`SIGHT`].
    pub fn room(&self, [at, size]: [Pair; 2], side: Side) -> i32 {
        let is_free = |depth: i32| {
            let (mut corner, mut strip) = (at, size);
            corner[side.axis] += if side.onward { size[side.axis] } else { -depth };
            strip[side.axis] = depth;
            !self.meets([corner, strip])
        };
        let further = |room: i32, step: i32| if is_free(room + step) { room + step } else { room };
        if is_free(SIGHT) { SIGHT } else { [8, 4, 2, 1].into_iter().fold(0, further) }
    }
}

/// The box that must be clear of walls, for an object that keeps some margins from them.
pub(crate) fn padded([[x, y], size]: [Pair; 2], [left, right, up, down]: [i32; 4]) -> [Pair; 2] {
    [[x - left, y - up], [(size[0] + left + right).max(1), (size[1] + up + down).max(1)]]
}

/// A uniform grid that lists the pieces in each cell.
#[derive(Debug)]
pub(crate) struct PieceGrid {
    /// The corner and the size of each.
    pub boxes: Vec<[Pair; 2]>,
    size: Pair,
    cells: Vec<Vec<usize>>,
}

impl PieceGrid {
    pub fn new(pieces: &[Piece]) -> Self {
        let boxes = Vec::from_iter(pieces.iter().map(|Piece { bounds, .. }| {
            [[bounds.left, bounds.top], [bounds.width, bounds.height]]
        }));
        let ends = |axis: usize| boxes.iter().map(move |[at, size]| at[axis] + size[axis]);
        let size = AXES.map(|axis| ends(axis).max().map_or(0, |end| end / CELL + 1));
        let mut cells = vec![Vec::new(); (size[0] * size[1]) as usize];
        for (piece, area) in boxes.iter().enumerate() {
            cells_under(*area, 0, size).for_each(|cell| cells[cell].push(piece));
        }
        Self { boxes, size, cells }
    }

    /// At least the pieces that are `there` within a margin of a box. One may come more than once.
    pub fn near(
        &self,
        area: [Pair; 2],
        margin: i32,
        there: &[bool],
    ) -> impl Iterator<Item = usize> {
        let near = cells_under(area, margin, self.size).flat_map(|cell| &self.cells[cell]);
        near.copied().filter(|&piece| there.get(piece) == Some(&true))
    }
}

fn cells_under([at, size]: [Pair; 2], margin: i32, cells: Pair) -> impl Iterator<Item = usize> {
    let [across, down] = AXES.map(|axis| {
        let last = (at[axis] + size[axis] + margin).div_euclid(CELL).min(cells[axis] - 1);
        (at[axis] - margin - 1).max(0) / CELL..last + 1
    });
    down.flat_map(move |y| across.clone().map(move |x| (y * cells[0] + x) as usize))
}

#[cfg(test)]
mod tests {
    use onlooker_scene::Rect;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_room_is_that_of_a_plain_walk(
            solid in prop::collection::vec((0..30usize, 0..30usize), 0..12),
            at in [-9..35, -9..35],
            size in [1..6, 1..6],
            side in 0..4usize,
        ) {
            let (scenery, side) = (Scenery::from_fn(30, 30, |x, y| solid.contains(&(x, y))), Side::at(side));
            let is_blocked = |far: &i32| {
                let (mut corner, mut strip) = (at, size);
                corner[side.axis] += if side.onward { size[side.axis] + far } else { -1 - far };
                strip[side.axis] = 1;
                scenery.meets(Rect::new(corner[0], corner[1], strip[0], strip[1]))
            };
            let plain = (0..SIGHT).find(is_blocked).unwrap_or(SIGHT);
            prop_assert_eq!(Walls::new(&scenery).room([at, size], side), plain);
        }
    }
}
