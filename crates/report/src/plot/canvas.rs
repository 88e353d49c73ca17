//! Shapes and text on either of plotters' back ends, in units of a page's pixel.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::Error;

/// Back-end pixels to one of ours. Plotters has whole coordinates only, so this smooths lines.
pub const SCALE: f64 = 2.0;
pub const INK: [u8; 3] = [29, 36, 48];

pub type Drawn = Result<(), Error>;

/// Where text stands in relation to its point.
#[derive(Clone, Copy)]
pub enum Anchor {
    Left,
    Centre,
    Right,
    /// Centred, and read from bottom to top.
    Upright,
}

pub struct Canvas<B: DrawingBackend>(pub DrawingArea<B, Shift>);

impl<B: DrawingBackend> Canvas<B> {
    pub fn size(&self) -> [f64; 2] {
        let (width, height) = self.0.dim_in_pixel();
        [width, height].map(|length| f64::from(length) / SCALE)
    }

    pub fn path(&self, points: &[[f64; 2]], colour: [u8; 3], width: f64) -> Drawn {
        let mut points: Vec<_> = points.iter().copied().map(pixel).collect();
        points.dedup();
        let style = rgb(colour).stroke_width((width * SCALE) as u32);
        // Plotters' joins throw spikes at sharp turns, so a thick line goes piece by piece.
        points
            .windows(2)
            .try_for_each(|ends| self.0.draw(&PathElement::new(ends, style)).map_err(failure))
    }

    pub fn wash(&self, outline: &[[f64; 2]], colour: [u8; 3]) -> Drawn {
        let points: Vec<_> = outline.iter().copied().map(pixel).collect();
        self.0.draw(&Polygon::new(points, rgb(colour).mix(0.16).filled())).map_err(failure)
    }

    pub fn dot(&self, centre: [f64; 2], radius: f64, colour: [u8; 3]) -> Drawn {
        let circle = Circle::new(pixel(centre), (radius * SCALE) as i32, rgb(colour).filled());
        self.0.draw(&circle).map_err(failure)
    }

    pub fn block(&self, corners: [[f64; 2]; 2], colour: [u8; 3]) -> Drawn {
        self.0.draw(&Rectangle::new(corners.map(pixel), rgb(colour).filled())).map_err(failure)
    }

    pub fn text(&self, text: &str, at: [f64; 2], size: f64, anchor: Anchor, ink: [u8; 3]) -> Drawn {
        let text = text.replace(char::is_control, " ");
        let (side, turn) = match anchor {
            Anchor::Left => (HPos::Left, FontTransform::None),
            Anchor::Centre => (HPos::Center, FontTransform::None),
            Anchor::Right => (HPos::Right, FontTransform::None),
            Anchor::Upright => (HPos::Center, FontTransform::Rotate270),
        };
        let font = ("sans-serif", size * SCALE).into_font().transform(turn);
        let style = font.color(&rgb(ink)).pos(Pos::new(side, VPos::Center));
        self.0.draw_text(&text, &style, pixel(at)).map_err(failure)
    }
}

/// Room enough for text in whichever sans-serif font shows it.
pub fn text_width(text: &str, size: f64) -> f64 {
    text.chars().count() as f64 * size * 0.48
}

pub fn failure(cause: impl ToString) -> Error {
    Error::Drawing(cause.to_string())
}

fn pixel([x, y]: [f64; 2]) -> (i32, i32) {
    ((x * SCALE).round() as i32, (y * SCALE).round() as i32)
}

fn rgb([red, green, blue]: [u8; 3]) -> RGBColor {
    RGBColor(red, green, blue)
}
