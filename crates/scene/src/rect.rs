use serde::{Deserialize, Serialize};

/// A box of whole pixels. The origin is the frame's top left corner.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    pub const fn new(left: i32, top: i32, width: i32, height: i32) -> Self {
        Self { left, top, width, height }
    }

    /// The first column past the box.
    pub const fn right(self) -> i32 {
        self.left + self.width
    }

    /// The first row past the box.
    pub const fn bottom(self) -> i32 {
        self.top + self.height
    }

    pub const fn area(self) -> i32 {
        self.width * self.height
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        let (left, top) = (self.left.min(other.left), self.top.min(other.top));
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Self::new(left, top, right - left, bottom - top)
    }

    /// The pixels that are in both, if any.
    #[inline]
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (left, top) = (self.left.max(other.left), self.top.max(other.top));
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        (left < right && top < bottom).then(|| Self::new(left, top, right - left, bottom - top))
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        // Saturating, since one of the boxes may come from a file.
        let meet = |a: i32, a_size: i32, b: i32, b_size: i32| {
            a.max(b) < a.saturating_add(a_size).min(b.saturating_add(b_size))
        };
        meet(self.left, self.width, other.left, other.width)
            && meet(self.top, self.height, other.top, other.height)
    }

    /// The box with a margin added on every side.
    pub const fn grown(self, margin: i32) -> Self {
        let Self { left, top, width, height } = self;
        Self::new(left - margin, top - margin, width + 2 * margin, height + 2 * margin)
    }
}
