//! A picture's connected regions of one colour, by flood fill.

use onlooker_scene::Rect;

use crate::sprite::drawing::Drawing;

pub struct Region {
    pub colour: u8,
    pub bounds: Rect,
    pub cells: Vec<usize>,
    /// The ground under it, where that is known.
    pub ground: Option<u8>,
}

/// Also gives each cell's region.
pub fn regions(full: &Drawing) -> (Vec<Region>, Vec<usize>) {
    let (width, mut owners, mut regions) =
        (full.width, vec![usize::MAX; full.cells.len()], Vec::new());
    let spot = |cell: usize| Rect::new((cell % width) as i32, (cell / width) as i32, 1, 1);
    for first in 0..full.cells.len() {
        if owners[first] != usize::MAX {
            continue;
        }
        let (colour, mut cells, mut next) = (full.cells[first], vec![first], 0);
        owners[first] = regions.len();
        while let Some(&cell) = cells.get(next) {
            next += 1;
            let sides = [
                (cell % width > 0).then(|| cell - 1),
                (cell % width + 1 < width).then_some(cell + 1),
            ];
            for other in
                sides.into_iter().chain([cell.checked_sub(width), Some(cell + width)]).flatten()
            {
                if full.cells.get(other) == Some(&colour) && owners[other] == usize::MAX {
                    owners[other] = regions.len();
                    cells.push(other);
                }
            }
        }
        let bounds = cells.iter().map(|&cell| spot(cell)).fold(spot(first), Rect::union);
        regions.push(Region { colour, bounds, cells, ground: None });
    }
    (regions, owners)
}
