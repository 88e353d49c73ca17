//! The layout of a paddle game's picture, read from one grey frame.

use std::ops::Range;

use onlooker_scene::{Rect, Scenery};

use super::components::GreyImage;
use crate::commonest;

#[derive(Default)]
pub struct Court {
    /// The commonest grey level.
    pub ground: u8,
    /// The tallest band of rows that are mostly ground.
    pub field: Rect,
    /// The tallest such band beyond the walls.
    pub scoreboard: Option<Rect>,
    /// For each row, whether it is mostly something else.
    walls: Vec<bool>,
}

impl Court {
    pub fn of(image: &GreyImage) -> Self {
        let ground = commonest(image.levels.iter().copied()).unwrap_or(0);
        let is_wall = |y| 2 * image.row(y).iter().filter(|&&l| l == ground).count() < image.width;
        let walls: Vec<bool> = (0..image.height).map(is_wall).collect();
        let (mut bands, mut top) = (Vec::<Range<usize>>::new(), 0);
        for rows in walls.chunk_by(|a, b| a == b) {
            bands.extend((!rows[0]).then_some(top..top + rows.len()));
            top += rows.len();
        }
        bands.sort_by_key(|band| std::cmp::Reverse(band.len()));
        let mut areas = bands
            .iter()
            .map(|band| Rect::new(0, band.start as i32, image.width as i32, band.len() as i32));
        Self { ground, field: areas.next().unwrap_or_default(), scoreboard: areas.next(), walls }
    }

    pub fn scenery(&self, width: usize) -> Scenery {
        Scenery::from_fn(width, self.walls.len(), |_, y| self.walls[y])
    }
}
