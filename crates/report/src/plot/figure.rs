use std::io::Cursor;

use image::{ImageFormat, Rgb, RgbImage};
use plotters::prelude::{BitMapBackend, SVGBackend};

use super::canvas::Canvas;
use super::layers::Plot;
use super::screen::{self, SCALE};
use super::{panel, pdf};
use crate::error::Error;

/// Plots in a grid.
#[derive(Debug, Clone)]
pub struct Figure {
    plots: Vec<Plot>,
    columns: usize,
    panel_size: [u32; 2],
}

impl From<Plot> for Figure {
    fn from(plot: Plot) -> Self {
        Self::new([plot])
    }
}

impl Figure {
    /// Up to three plots a row, or four as a square.
    pub fn new(plots: impl IntoIterator<Item = Plot>) -> Self {
        let plots: Vec<Plot> = plots.into_iter().collect();
        let (columns, panel_size) = match plots.len() {
            0 | 1 => (1, [720, 420]),
            2 | 4 => (2, [540, 360]),
            _ => (3, [380, 320]),
        };
        Self { plots, columns, panel_size }
    }

    pub fn columns(mut self, columns: usize) -> Self {
        self.columns = columns.max(1);
        self
    }

    /// Sets each plot's size in a page's pixels, from 160 to 4,000 a side.
    pub fn panel_size(mut self, width: u32, height: u32) -> Self {
        self.panel_size = [width, height].map(|side| side.clamp(160, 4000));
        self
    }

    pub fn to_svg(&self) -> Result<String, Error> {
        let mut svg = String::new();
        let (width, height) = self.backend_size();
        screen::draw(&self.canvas(), SVGBackend::with_string(&mut svg, (width, height)))?;
        let size = |by: u32| format!("width=\"{}\" height=\"{}\"", width / by, height / by);
        Ok(svg.replacen(&size(1), &size(SCALE as u32), 1).replace(" opacity=\"1\"", ""))
    }

    /// Vectors and text, for LaTeX.
    pub fn to_pdf(&self) -> Result<Vec<u8>, Error> {
        // A page is narrower than a screen, so the plots shrink and their text does not.
        let small = Self { panel_size: self.panel_size.map(|side| side * 7 / 10), ..self.clone() };
        pdf::write(&small.canvas(), small.size())
    }

    /// A PNG file of twice the figure's size, for print and dense screens.
    pub fn to_png(&self) -> Result<Vec<u8>, Error> {
        let mut png = Cursor::new(Vec::new());
        self.bitmap()?.write_to(&mut png, ImageFormat::Png)?;
        Ok(png.into_inner())
    }

    /// Pixels at the figure's own size, as a frame of an animation.
    pub fn to_image(&self) -> Result<RgbImage, Error> {
        let large = self.bitmap()?;
        Ok(RgbImage::from_fn(large.width() / 2, large.height() / 2, |x, y| {
            let four = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(a, b)| large[(2 * x + a, 2 * y + b)]);
            Rgb([0, 1, 2].map(|at| (four.iter().map(|p| u16::from(p[at])).sum::<u16>() / 4) as u8))
        }))
    }

    fn bitmap(&self) -> Result<RgbImage, Error> {
        let (width, height) = self.backend_size();
        let mut image = RgbImage::new(width, height);
        screen::draw(&self.canvas(), BitMapBackend::with_buffer(&mut image, (width, height)))?;
        Ok(image)
    }

    fn size(&self) -> [u32; 2] {
        let rows = self.plots.len().div_ceil(self.columns).max(1);
        [self.panel_size[0] * self.columns as u32, self.panel_size[1] * rows as u32]
    }

    fn backend_size(&self) -> (u32, u32) {
        self.size().map(|side| side * SCALE as u32).into()
    }

    fn canvas(&self) -> Canvas {
        let mut canvas = Canvas { size: self.panel_size.map(f64::from), ..Canvas::default() };
        for (at, plot) in self.plots.iter().enumerate() {
            let cell = [at % self.columns, at / self.columns];
            canvas.corner = [0, 1].map(|axis| cell[axis] as f64 * canvas.size[axis]);
            panel::draw(plot, &mut canvas);
        }
        canvas
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::Spread;

    #[test]
    fn a_dot_lands_where_its_axes_say() {
        let middle_of_red = |plot: Plot| {
            let image = Figure::from(plot.coloured([255, 0, 0])).to_image().unwrap();
            let red = image.enumerate_pixels().filter(|pixel| pixel.2.0 == [255, 0, 0]);
            Spread::of(red.map(|pixel| f64::from(pixel.0))).mean
        };
        let linear = middle_of_red(Plot::new("").x_range(0.0, 2.0).scatter("", [[1.0, 1.0]]));
        let log = Plot::new("").log_x().x_range(1.0, 100.0);
        assert_eq!(middle_of_red(log.clone().scatter("", [[10.0, 1.0]])), linear);
        assert!(middle_of_red(log.scatter("", [[50.0, 1.0]])) > linear + 100.0);
    }

    #[test]
    fn series_of_one_colour_still_differ() {
        let picture = |order: [f64; 2]| {
            let line = |plot: Plot, (name, y): (&str, f64)| {
                plot.line(name, [[0.0, y], [1.0, y]]).coloured([0; 3])
            };
            Figure::from(["a", "b"].into_iter().zip(order).fold(Plot::new(""), line)).to_image()
        };
        assert_ne!(picture([0.0, 1.0]).unwrap(), picture([1.0, 0.0]).unwrap());
    }

    #[test]
    fn odd_values_and_names_still_draw() {
        let odd = [[f64::NAN, 1.0], [0.0, f64::INFINITY], [-1.0, 0.0], [1e308, -1e308]];
        let figure = Figure::new([
            Plot::new("<b>").log_x().log_y().line("a&b", odd),
            Plot::new("empty").band("none", []).equal_scales(),
            Plot::new("flat").scatter("", odd).cloud("", odd).rule_y("base", 0.0),
            Plot::heat_map("heat", vec!["r".into()], vec![], vec![vec![f64::NAN, 1.0]]),
        ]);
        assert!(figure.to_pdf().unwrap().starts_with(b"%PDF-1.5"));
        let svg = figure.to_svg().unwrap();
        assert!(svg.contains("&lt;b&gt;") && svg.starts_with("<svg width=\"1080\""));
        assert_eq!(image::load_from_memory(&figure.to_png().unwrap()).unwrap().width(), 2160);
    }
}
