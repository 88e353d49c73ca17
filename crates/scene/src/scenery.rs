use crate::Rect;

/// Which pixels of the picture are walls and other fixed things, as against open ground.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Scenery {
    width: usize,
    height: usize,
    solid: Vec<bool>,
}

impl Scenery {
    /// A mask that is solid wherever `is_solid(column, row)` says so.
    pub fn from_fn(width: usize, height: usize, is_solid: impl Fn(usize, usize) -> bool) -> Self {
        let solid = (0..width * height).map(|at| is_solid(at % width, at / width)).collect();
        Self { width, height, solid }
    }

    /// The whole picture.
    pub fn bounds(&self) -> Rect {
        Rect::new(0, 0, self.width as i32, self.height as i32)
    }

    /// Whether a pixel is scenery. Nothing outside the picture is.
    pub fn is_solid(&self, x: i32, y: i32) -> bool {
        self.bounds().overlaps(Rect::new(x, y, 1, 1))
            && self.solid[y as usize * self.width + x as usize]
    }

    /// Whether any pixel of a box is scenery.
    pub fn meets(&self, area: Rect) -> bool {
        area.intersection(self.bounds()).is_some_and(|area| {
            (area.top..area.bottom()).any(|y| {
                let start = y as usize * self.width + area.left as usize;
                self.solid[start..start + area.width as usize].contains(&true)
            })
        })
    }
}
