//! The symbols that the scores show.

use onlooker_scene::Rect;
use serde::{Deserialize, Serialize};

use super::components::GreyImage;
use crate::commonest;

/// More than any scoreboard has. Noisy video would otherwise add one with every frame.
const MOST_SYMBOLS: usize = 1024;

/// The symbols seen in the left and the right score, in order of first appearance.
///
/// Each is drawn as rows of `#` and `.` joined by `/`, where `4*` repeats a row four times.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symbols {
    left: Vec<String>,
    right: Vec<String>,
}

impl Symbols {
    /// Adds the symbols of `other` that are new, keeping the numbers of those known.
    pub fn merge(&mut self, other: Self) {
        for (side, drawings) in [other.left, other.right].into_iter().enumerate() {
            for drawing in drawings {
                self.number(side, drawing);
            }
        }
    }

    /// The box and symbol of the score in one half of the scoreboard.
    pub(super) fn read(
        &mut self,
        side: usize,
        image: &GreyImage,
        area: Rect,
        ground: u8,
    ) -> Option<(Rect, u32)> {
        let rows = |area: Rect| {
            let columns = area.left as usize..area.right() as usize;
            (area.top..area.bottom()).map(move |y| &image.row(y as usize)[columns.clone()])
        };
        // The commonest ink only: the console also leaves short black bars at the picture's edge.
        let ink = commonest(rows(area).flatten().copied().filter(|&level| level != ground))?;
        let bounds = image.extent(area, ink)?;
        let draw = |row: &[u8]| row.iter().map(|&l| if l == ink { '#' } else { '.' }).collect();
        let lines: Vec<String> = rows(bounds).map(draw).collect();
        let bands = lines.chunk_by(|a, b| a == b).map(|band| format!("{}*{}", band.len(), band[0]));
        Some((bounds, self.number(side, bands.collect::<Vec<_>>().join("/"))))
    }

    fn number(&mut self, side: usize, drawing: String) -> u32 {
        let known = if side == 0 { &mut self.left } else { &mut self.right };
        let number = known.iter().position(|other| *other == drawing).unwrap_or(known.len());
        if number == known.len() && number < MOST_SYMBOLS {
            known.push(drawing);
        }
        number as u32
    }
}
