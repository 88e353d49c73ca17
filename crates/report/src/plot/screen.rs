//! A canvas on either of plotters' back ends, for SVG and for pixels.

use std::sync::Once;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::canvas::{Anchor, Canvas, FONT, Point, Shape, WASH};
use crate::error::Error;

/// Back-end pixels to one of ours. Plotters has whole coordinates only, so this smooths lines.
pub const SCALE: f64 = 2.0;

fn pixel([x, y]: Point) -> (i32, i32) {
    ((x * SCALE).round() as i32, (y * SCALE).round() as i32)
}

fn pixels(points: &[Point]) -> Vec<(i32, i32)> {
    let mut pixels = Vec::from_iter(points.iter().copied().map(pixel));
    pixels.dedup();
    pixels
}

pub fn draw(canvas: &Canvas, backend: impl DrawingBackend) -> Result<(), Error> {
    static REGISTER: Once = Once::new();
    REGISTER.call_once(|| {
        let known = plotters::style::register_font("sans-serif", FontStyle::Normal, FONT);
        assert!(known.is_ok(), "the built-in font is valid");
    });
    let area = backend.into_drawing_area();
    area.fill(&WHITE).map_err(Error::drawing)?;
    for (shape, [red, green, blue]) in &canvas.shapes {
        let colour = RGBColor(*red, *green, *blue);
        let drawn = match shape {
            // Plotters' joins throw spikes at sharp turns, so a thick line goes piece by piece.
            Shape::Path { points, width } => pixels(points).windows(2).try_for_each(|ends| {
                area.draw(&PathElement::new(ends, colour.stroke_width((width * SCALE) as u32)))
            }),
            Shape::Polygon(points) => area.draw(&Polygon::new(pixels(points), colour.filled())),
            Shape::Wash(points) => {
                area.draw(&Polygon::new(pixels(points), colour.mix(WASH).filled()))
            }
            Shape::Block(corners) => {
                area.draw(&Rectangle::new(corners.map(pixel), colour.filled()))
            }
            Shape::Dot { centre, radius } => {
                area.draw(&Circle::new(pixel(*centre), (radius * SCALE) as i32, colour.filled()))
            }
            Shape::Text { text, at, size, anchor } => {
                let (side, turn) = match anchor {
                    Anchor::Left => (HPos::Left, FontTransform::None),
                    Anchor::Centre => (HPos::Center, FontTransform::None),
                    Anchor::Right => (HPos::Right, FontTransform::None),
                    Anchor::Upright => (HPos::Center, FontTransform::Rotate270),
                };
                let font = ("sans-serif", size * SCALE).into_font().transform(turn);
                let style = font.color(&colour).pos(Pos::new(side, VPos::Center));
                area.draw_text(text, &style, pixel(*at))
            }
        };
        drawn.map_err(Error::drawing)?;
    }
    area.present().map_err(Error::drawing)
}
