//! A core's pixels, reduced to the rows that changed.

use onlooker_scene::Rgb;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PixelFormat {
    /// What a core draws in unless it says otherwise.
    Xrgb1555,
    Xrgb8888,
    Rgb565,
}

impl PixelFormat {
    pub fn from_id(id: u32) -> Option<Self> {
        [Self::Xrgb1555, Self::Xrgb8888, Self::Rgb565].get(id as usize).copied()
    }

    pub fn bytes(self) -> usize {
        if self == Self::Xrgb8888 { 4 } else { 2 }
    }

    fn colour(self, pixel: &[u8]) -> Rgb {
        let value = match *pixel {
            [a, b] => u32::from(u16::from_ne_bytes([a, b])),
            _ => u32::from_ne_bytes([pixel[0], pixel[1], pixel[2], pixel[3]]),
        };
        // Repeating the high bits makes the brightest value 255.
        let widen = |shift: u32, bits: u32| {
            let channel = value >> shift & ((1 << bits) - 1);
            (channel << (8 - bits) | channel >> (2 * bits - 8)) as u8
        };
        match self {
            Self::Xrgb1555 => [widen(10, 5), widen(5, 5), widen(0, 5)],
            Self::Rgb565 => [widen(11, 5), widen(5, 6), widen(0, 5)],
            Self::Xrgb8888 => [widen(16, 8), widen(8, 8), widen(0, 8)],
        }
    }
}

/// The latest picture, and the rows of it that the host has not been sent.
#[derive(Default)]
pub struct Picture {
    pub size: [usize; 2],
    format: Option<PixelFormat>,
    raw: Vec<u8>,
    pub changed_rows: Vec<u16>,
    pub changed_rgb: Vec<u8>,
}

impl Picture {
    /// Takes a picture whose rows start `pitch` bytes apart.
    pub fn take(&mut self, data: &[u8], size: [usize; 2], pitch: usize, format: PixelFormat) {
        let row_bytes = size[0] * format.bytes();
        let renewed = (size, Some(format)) != (self.size, self.format);
        if renewed {
            (self.size, self.format) = (size, Some(format));
            self.raw.resize(row_bytes * size[1], 0);
            self.clear_changes();
        }
        for (y, old) in self.raw.chunks_exact_mut(row_bytes).enumerate() {
            let new = &data[y * pitch..][..row_bytes];
            if renewed || new != old {
                old.copy_from_slice(new);
                self.changed_rows.push(y as u16);
                let colours = new.chunks_exact(format.bytes()).map(|pixel| format.colour(pixel));
                self.changed_rgb.extend(colours.flatten());
            }
        }
    }

    pub fn clear_changes(&mut self) {
        self.changed_rows.clear();
        self.changed_rgb.clear();
    }
}
