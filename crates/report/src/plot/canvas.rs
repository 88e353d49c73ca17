//! A drawing as a list of shapes, in units of a page's pixel, from which each format is made.

use std::f64::consts::TAU;

pub type Point = [f64; 2];
pub type Colour = [u8; 3];

pub const INK: Colour = [29, 36, 48];
pub const FONT: &[u8] = epaint_default_fonts::UBUNTU_LIGHT;
/// How much of what lies under it a band hides.
pub const WASH: f64 = 0.16;
/// The corners of each marker, and their turn. The first stands for a circle.
const MARKERS: [(u8, f64); 5] = [(0, 0.0), (3, 0.0), (4, 0.5), (4, 0.0), (3, 0.5)];

/// Where text stands in relation to its point.
#[derive(Clone, Copy)]
pub enum Anchor {
    Left,
    Centre,
    Right,
    /// Centred, and read from bottom to top.
    Upright,
}

pub enum Shape {
    Path {
        points: Vec<Point>,
        width: f64,
    },
    Polygon(Vec<Point>),
    /// A polygon through which what lies under it shows.
    Wash(Vec<Point>),
    Block([Point; 2]),
    Dot {
        centre: Point,
        radius: f64,
    },
    Text {
        text: String,
        at: Point,
        size: f64,
        anchor: Anchor,
    },
}

/// The shapes of a figure, first lowest, and the panel in which new ones go.
#[derive(Default)]
pub struct Canvas {
    pub shapes: Vec<(Shape, Colour)>,
    pub corner: Point,
    pub size: [f64; 2],
}

impl Canvas {
    fn moved(&self, [x, y]: Point) -> Point {
        [self.corner[0] + x, self.corner[1] + y]
    }

    fn all_moved(&self, points: &[Point]) -> Vec<Point> {
        points.iter().map(|point| self.moved(*point)).collect()
    }

    pub fn path(&mut self, points: &[Point], colour: Colour, width: f64) {
        if points.len() > 1 {
            self.shapes.push((Shape::Path { points: self.all_moved(points), width }, colour));
        }
    }

    pub fn wash(&mut self, outline: &[Point], colour: Colour) {
        if outline.len() > 2 {
            self.shapes.push((Shape::Wash(self.all_moved(outline)), colour));
        }
    }

    pub fn block(&mut self, corners: [Point; 2], colour: Colour) {
        self.shapes.push((Shape::Block(corners.map(|corner| self.moved(corner))), colour));
    }

    /// The marker of a series: one of five shapes, and from the sixth on the same left open.
    pub fn marker(&mut self, series: usize, centre: Point, radius: f64, colour: Colour) {
        let ((corners, turn), centre) = (MARKERS[series % MARKERS.len()], self.moved(centre));
        let shape = |radius: f64| {
            let corner = |at: u8| {
                let (sin, cos) = ((f64::from(at) + turn) * TAU / f64::from(corners)).sin_cos();
                [centre[0] + 1.45 * radius * sin, centre[1] - 1.45 * radius * cos]
            };
            match corners {
                0 => Shape::Dot { centre, radius },
                _ => Shape::Polygon((0..corners).map(corner).collect()),
            }
        };
        self.shapes.push((shape(radius), colour));
        if series / MARKERS.len() % 2 == 1 {
            self.shapes.push((shape(0.55 * radius), [255; 3]));
        }
    }

    pub fn text(&mut self, text: &str, at: Point, size: f64, anchor: Anchor, ink: Colour) {
        let text = text.replace(char::is_control, " ");
        self.shapes.push((Shape::Text { text, at: self.moved(at), size, anchor }, ink));
    }
}

/// Room enough for text in whichever sans-serif font shows it.
pub fn text_width(text: &str, size: f64) -> f64 {
    text.chars().count() as f64 * size * 0.48
}
