//! The shape of one character or icon.

/// The widest and tallest character. The console's largest digits are 12 by 20 pixels.
pub const WIDEST: i32 = 16;
pub const TALLEST: i32 = 24;

/// A shape in its tightest box. Bit `x` of a row is column `x`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Glyph {
    pub width: i32,
    pub height: i32,
    rows: [u16; TALLEST as usize],
}

impl Glyph {
    /// The shape of which this is two that touch, unless that is a plain box.
    pub fn half(&self) -> Option<Self> {
        let (width, height) = (self.width / 2, self.height);
        let [left, right] =
            [0, width].map(|from| Self::from_fn(width, height, |x, y| self.is_ink(from + x, y)));
        (2 * width == self.width && width > 3 && left == right && left.area() < width * height)
            .then_some(left)
    }

    /// Pixels past the largest size are left out.
    pub fn from_fn(width: i32, height: i32, is_ink: impl Fn(i32, i32) -> bool) -> Self {
        let (width, height) = (width.min(WIDEST), height.min(TALLEST));
        let mut rows = [0; TALLEST as usize];
        for (y, row) in (0..height).zip(&mut rows) {
            *row = (0..width).filter(|&x| is_ink(x, y)).fold(0, |bits, x| bits | 1 << x);
        }
        Self { width, height, rows }
    }

    /// From rows of `#` and `.`, with spaces between them.
    pub fn parse(text: &str) -> Self {
        let rows: Vec<&[u8]> = text.split_whitespace().map(str::as_bytes).collect();
        let width = rows.iter().map(|row| row.len()).max().unwrap_or(0);
        Self::from_fn(width as i32, rows.len() as i32, |x, y| {
            rows[y as usize].get(x as usize) == Some(&b'#')
        })
    }

    pub fn is_ink(&self, x: i32, y: i32) -> bool {
        (0..self.width).contains(&x)
            && (0..self.height).contains(&y)
            && self.rows[y as usize] >> x & 1 == 1
    }

    pub fn area(&self) -> i32 {
        self.rows.iter().map(|row| row.count_ones() as i32).sum()
    }

    /// Some games draw their digits on every other line. This leaves out the lines between.
    pub fn without_stripes(self) -> Self {
        if self.rows.iter().skip(1).step_by(2).any(|&row| row != 0) {
            return self;
        }
        Self::from_fn(self.width, (self.height + 1) / 2, |x, y| self.is_ink(x, 2 * y))
    }

    pub fn has_empty_row(&self) -> bool {
        self.rows[..self.height as usize].contains(&0)
    }
}

impl std::fmt::Display for Glyph {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let row = |y| (0..self.width).map(|x| if self.is_ink(x, y) { '#' } else { '.' }).collect();
        out.write_str(&(0..self.height).map(row).collect::<Vec<String>>().join(" "))
    }
}
