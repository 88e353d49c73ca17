//! Pieces of scenery, and which of them are there: a vote of each piece's own pixels.

use std::sync::Arc;

use onlooker_scene::Rect;
use serde::{Deserialize, Serialize};

use super::colours::Picture;
use super::drawing::Drawing;

/// A bound on the work for each frame, whatever a file says.
pub const MOST_PIECES: usize = 2048;

/// Pieces of one shape and colour, on one ground.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PieceModel {
    pub drawing: Drawing,
    /// The colour that shows where one has gone.
    pub ground: u8,
    /// The left column and top row of each.
    pub corners: Vec<[u16; 2]>,
}

/// One piece, in a picture.
#[derive(Debug, Clone)]
pub struct Placed {
    pub bounds: Rect,
    pub colour: u8,
    pub ground: u8,
    /// Its pixels, as places in the picture.
    pub cells: Vec<usize>,
}

/// The pieces that lie within a picture, in the order that every list of them has.
pub fn place(models: &[PieceModel], picture: Rect) -> Vec<Placed> {
    let all =
        models.iter().flat_map(|model| model.corners.iter().map(move |corner| (model, corner)));
    let placed =
        all.take(MOST_PIECES).filter_map(|(PieceModel { drawing, ground, .. }, corner)| {
            let ([left, top], [width, height]) = (corner.map(i32::from), drawing.size());
            let bounds = Rect::new(left, top, width, height);
            (bounds.intersection(picture) == Some(bounds) && bounds.area() <= 1 << 12)
                .then_some(())?;
            let cells =
                drawing.pixels().map(|(x, y, _)| ((top + y) * picture.width + left + x) as usize);
            Some(Placed {
                bounds,
                colour: drawing.pixels().next()?.2,
                ground: *ground,
                cells: cells.collect(),
            })
        });
    placed.collect()
}

#[derive(Default)]
pub struct Pieces {
    pub all: Vec<Placed>,
    pub present: Arc<[bool]>,
    /// False for pictures of another size than they were placed in.
    pub in_sight: bool,
    /// For each row, the pieces that reach into it.
    by_row: Vec<Vec<usize>>,
    /// For each piece, the last frame on which it was checked.
    checked: Vec<u64>,
    frame: u64,
}

impl Pieces {
    /// All are there until they are seen not to be.
    pub fn new(all: Vec<Placed>, height: usize) -> Self {
        let mut by_row = vec![Vec::new(); height];
        for (at, piece) in all.iter().enumerate() {
            by_row[piece.bounds.top as usize..piece.bounds.bottom() as usize]
                .iter_mut()
                .for_each(|row| row.push(at));
        }
        Self {
            present: vec![true; all.len()].into(),
            checked: vec![0; all.len()],
            by_row,
            all,
            frame: 0,
            in_sight: true,
        }
    }

    /// Tells `changed` each piece that has come or gone, and the colour that it now shows.
    ///
    /// One that is covered stays as it was. So does one whose colour only passes through its place.
    pub fn update(&mut self, picture: &Picture, mut changed: impl FnMut(&Placed, u8)) {
        if !self.in_sight {
            return;
        }
        self.frame += 1;
        for &at in picture.changed.iter().filter_map(|&y| self.by_row.get(y)).flatten() {
            let (piece, was) = (&self.all[at], self.present[at]);
            let shows =
                |colour| piece.cells.iter().filter(move |&&cell| picture.cells[cell] == colour);
            if std::mem::replace(&mut self.checked[at], self.frame) == self.frame {
                continue;
            }
            let (own, bare) = (shows(piece.colour).count(), shows(piece.ground).count());
            let flips = if was { bare > own } else { bare == 0 && 2 * own > piece.cells.len() };
            if flips {
                Arc::make_mut(&mut self.present)[at] = !was;
                changed(piece, if was { piece.ground } else { piece.colour });
            }
        }
    }
}
