//! Lays out and draws one plot.

use std::collections::BTreeSet;

use plotters::prelude::DrawingBackend;

use super::axis::Axis;
use super::canvas::{Anchor, Canvas, Drawn, INK, text_width};
use super::{HeatMap, Layer, Marks, Plot};
use crate::format_number;

const SMALL: f64 = 14.0;
const GRID: [u8; 3] = [234, 237, 242];
/// The side of the squares that a cloud is gathered into, which bounds the size of its SVG.
const GRAIN: f64 = 2.0;

pub fn draw<B: DrawingBackend>(plot: &Plot, canvas: &Canvas<B>) -> Drawn {
    let [width, height] = canvas.size();
    canvas.text(&plot.title, [14.0, 16.0], 18.0, Anchor::Left, INK)?;
    let top = legend(plot, canvas)?;
    let (right, bottom) = (width - 18.0, height - 46.0);
    canvas.text(
        &plot.axes[0].label,
        [width / 2.0 + 20.0, height - 14.0],
        15.0,
        Anchor::Centre,
        INK,
    )?;
    canvas.text(&plot.axes[1].label, [12.0, (top + bottom) / 2.0], 15.0, Anchor::Upright, INK)?;
    if let Some(heat) = &plot.heat_map {
        return heat_map(heat, canvas, top, right, bottom);
    }

    let points = || plot.layers.iter().flat_map(|layer| extremes(&layer.marks));
    let mut axes = [0, 1].map(|at| Axis::fit(&plot.axes[at], points().map(|point| point[at])));
    let y_ticks = |axis: &Axis| axis.ticks((bottom - top) / 36.0);
    let labels = y_ticks(&axes[1]).into_iter().map(|tick| text_width(&tick.1, SMALL));
    let left = 32.0 + labels.fold(28.0, f64::max);
    if plot.equal_scales {
        let unit = (axes[0].span() / (right - left)).max(axes[1].span() / (bottom - top));
        axes[0].set_span(unit * (right - left));
        axes[1].set_span(unit * (bottom - top));
    }
    let frame = Frame { axes, left, top, right, bottom };
    for (value, label) in frame.axes[0].ticks((right - left) / 52.0) {
        let x = frame.place([value, f64::NAN])[0];
        canvas.path(&[[x, top], [x, bottom]], GRID, 1.0)?;
        canvas.text(&label, [x, bottom + 12.0], SMALL, Anchor::Centre, INK)?;
    }
    for (value, label) in y_ticks(&frame.axes[1]) {
        let y = frame.place([f64::NAN, value])[1];
        canvas.path(&[[left, y], [right, y]], GRID, 1.0)?;
        canvas.text(&label, [left - 6.0, y], SMALL, Anchor::Right, INK)?;
    }
    canvas.path(&[[left, top], [left, bottom], [right, bottom]], [150, 158, 170], 1.0)?;
    plot.layers.iter().try_for_each(|layer| frame.draw(layer, canvas))
}

/// Draws the legend in rows under the title, and says where the plot may start.
fn legend<B: DrawingBackend>(plot: &Plot, canvas: &Canvas<B>) -> Result<f64, crate::Error> {
    let mut seen = BTreeSet::from([""]);
    let [mut x, mut y] = [f64::INFINITY, 20.0];
    for layer in plot.layers.iter().filter(|layer| seen.insert(&layer.name)) {
        let room = 30.0 + text_width(&layer.name, SMALL);
        if x + room > canvas.size()[0] {
            [x, y] = [14.0, y + 17.0];
        }
        match layer.marks {
            Marks::Dots(_) | Marks::Cloud(_) => canvas.dot([x + 8.0, y], 3.5, layer.colour)?,
            Marks::Rule(..) => dashes(canvas, [[x, y], [x + 14.0, y]], layer.colour)?,
            _ => canvas.path(&[[x, y], [x + 14.0, y]], layer.colour, 2.5)?,
        }
        canvas.text(&layer.name, [x + 18.0, y], SMALL, Anchor::Left, INK)?;
        x += room;
    }
    Ok((y + 16.0).min(canvas.size()[1] - 90.0))
}

/// The points that the axes must hold.
fn extremes(marks: &Marks) -> Box<dyn Iterator<Item = [f64; 2]> + '_> {
    match marks {
        Marks::Line(points) | Marks::Dots(points) | Marks::Cloud(points) => {
            Box::new(points.iter().copied())
        }
        Marks::Band(points) => Box::new(points.iter().flat_map(|&(x, spread)| {
            [-1.0, 0.0, 1.0].map(|side| [x, spread.mean + side * spread.deviation])
        })),
        Marks::Segments(ends) => Box::new(ends.iter().flatten().copied()),
        Marks::Rule(axis, value) => {
            Box::new(std::iter::once([0, 1].map(|at| if at == *axis { *value } else { f64::NAN })))
        }
        Marks::Notes(notes) => Box::new(notes.iter().map(|note| note.0)),
    }
}

/// The axes, and the box that they span on the canvas.
struct Frame {
    axes: [Axis; 2],
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
}

impl Frame {
    /// Where a point goes. One out of range sticks to the border.
    fn place(&self, point: [f64; 2]) -> [f64; 2] {
        let [across, up] = [0, 1].map(|at| self.axes[at].share(point[at]).clamp(0.0, 1.0));
        [self.left + across * (self.right - self.left), self.bottom - up * (self.bottom - self.top)]
    }

    fn placed(&self, points: impl IntoIterator<Item = [f64; 2]>) -> Vec<[f64; 2]> {
        let has_place =
            |point: &[f64; 2]| (0..2).all(|at| self.axes[at].share(point[at]).is_finite());
        points.into_iter().filter(has_place).map(|point| self.place(point)).collect()
    }

    fn draw<B: DrawingBackend>(&self, layer: &Layer, canvas: &Canvas<B>) -> Drawn {
        let colour = layer.colour;
        let line = |points: Vec<[f64; 2]>| match points[..] {
            [only] => canvas.dot(only, 3.0, colour),
            _ => canvas.path(&points, colour, 1.5),
        };
        let places = || self.placed(extremes(&layer.marks));
        match &layer.marks {
            Marks::Line(_) => line(places()),
            Marks::Band(points) => {
                let edge =
                    |side: f64| points.iter().map(move |&(x, y)| [x, y.mean + side * y.deviation]);
                let outline = self.placed(edge(1.0).chain(edge(-1.0).rev()));
                if outline.len() > 2 {
                    canvas.wash(&outline, colour)?;
                }
                line(self.placed(edge(0.0)))
            }
            Marks::Dots(points) => {
                let radius = if points.len() > 300 { 1.5 } else { 3.0 };
                places().into_iter().try_for_each(|at| canvas.dot(at, radius, colour))
            }
            Marks::Cloud(_) => cloud(canvas, &places(), colour),
            Marks::Segments(all) => {
                all.iter().try_for_each(|&ends| canvas.path(&self.placed(ends), colour, 1.0))
            }
            Marks::Rule(axis, value) => match (axis, self.place([*value; 2])) {
                (0, [x, _]) if x.is_finite() => {
                    dashes(canvas, [[x, self.top], [x, self.bottom]], colour)
                }
                (1, [_, y]) if y.is_finite() => {
                    dashes(canvas, [[self.left, y], [self.right, y]], colour)
                }
                _ => Ok(()),
            },
            Marks::Notes(notes) => self.notes(notes, canvas, colour),
        }
    }

    fn notes<B: DrawingBackend>(
        &self,
        notes: &[([f64; 2], String)],
        canvas: &Canvas<B>,
        colour: [u8; 3],
    ) -> Drawn {
        let mut taken: Vec<[f64; 3]> = Vec::new();
        for (point, text) in notes {
            let [[x, y]] = self.placed([*point])[..] else { continue };
            let width = text_width(text, 13.0);
            let start = if x + width > self.right { x - 6.0 - width } else { x + 6.0 };
            let covers = |&[from, to, row]: &[f64; 3]| {
                (row - y).abs() < 11.0 && start < to && from < start + width
            };
            if !taken.iter().any(covers) {
                taken.push([start, start + width, y]);
                canvas.text(text, [start, y - 6.0], 13.0, Anchor::Left, colour)?;
            }
        }
        Ok(())
    }
}

fn cloud<B: DrawingBackend>(canvas: &Canvas<B>, places: &[[f64; 2]], colour: [u8; 3]) -> Drawn {
    let mut cells: Vec<_> =
        places.iter().map(|[x, y]| ((y / GRAIN) as u32, (x / GRAIN) as u32)).collect();
    cells.sort_unstable();
    cells.dedup();
    cells.chunk_by(|a, b| (a.0, a.1 + 1) == *b).try_for_each(|run| {
        let (y, x) = run[0];
        let corners = [[x, y], [x + run.len() as u32, y + 1]];
        canvas.block(corners.map(|corner| corner.map(|at| f64::from(at) * GRAIN)), colour)
    })
}

fn dashes<B: DrawingBackend>(canvas: &Canvas<B>, [a, b]: [[f64; 2]; 2], colour: [u8; 3]) -> Drawn {
    let length = (b[0] - a[0]).hypot(b[1] - a[1]);
    let at = |along: f64| [0, 1].map(|i| a[i] + (b[i] - a[i]) * (along / length).min(1.0));
    (0..length as usize)
        .step_by(9)
        .try_for_each(|from| canvas.path(&[at(from as f64), at(from as f64 + 5.0)], colour, 1.0))
}

fn heat_map<B: DrawingBackend>(
    heat: &HeatMap,
    canvas: &Canvas<B>,
    top: f64,
    right: f64,
    bottom: f64,
) -> Drawn {
    let widest = |names: &[String]| names.iter().map(|n| text_width(n, SMALL)).fold(0.0, f64::max);
    let (left, right) = ((32.0 + widest(&heat.rows)).min(right / 2.0), right - 46.0);
    let columns = heat.values.iter().map(Vec::len).max().unwrap_or(0);
    let across = (right - left) / columns.max(1) as f64;
    let down = (bottom - top) / heat.values.len().max(1) as f64;
    let finite = heat.values.iter().flatten().filter(|value| value.is_finite());
    let (low, high) = finite.fold((0.0, 0.0), |(low, high), v| (v.min(low), v.max(high)));
    let shade = |share: f64| {
        [(246.0, 8.0), (249.0, 69.0), (253.0, 148.0)]
            .map(|(pale, deep)| (pale + (deep - pale) * share) as u8)
    };
    for (row, values) in heat.values.iter().enumerate() {
        for (column, value) in values.iter().enumerate().filter(|cell| cell.1.is_finite()) {
            let [x, y] = [left + column as f64 * across, top + row as f64 * down];
            let share = (value - low) / (high - low).max(f64::MIN_POSITIVE);
            canvas.block([[x, y], [x + across, y + down]], shade(share))?;
            if across >= 30.0 && down >= 14.0 {
                let text = format!("{value:.*}", if high - low < 10.0 { 2 } else { 0 });
                let ink = if share > 0.55 { [255; 3] } else { INK };
                canvas.text(
                    &text,
                    [x + across / 2.0, y + down / 2.0],
                    13.0,
                    Anchor::Centre,
                    ink,
                )?;
            }
        }
    }
    let every = |room: f64, step: f64| (room / step).ceil().max(1.0) as usize;
    for (row, name) in heat.rows.iter().enumerate().step_by(every(12.0, down)) {
        let at = [left - 6.0, top + (row as f64 + 0.5) * down];
        canvas.text(name, at, SMALL, Anchor::Right, INK)?;
    }
    let stride = every(widest(&heat.columns) + 2.0, across);
    // Names that need two cells each take turns on two lines, and longer ones are thinned out.
    for (turn, (column, name)) in
        heat.columns.iter().enumerate().step_by(stride.div_ceil(2)).enumerate()
    {
        let drop = if stride > 1 && turn % 2 == 1 { 20.0 } else { 9.0 };
        let at = [left + (column as f64 + 0.5) * across, bottom + drop];
        canvas.text(name, at, SMALL, Anchor::Centre, INK)?;
    }
    let step = (bottom - top - 32.0) / 32.0;
    for level in (0..32).map(f64::from) {
        let y = top + 16.0 + level * step;
        canvas.block([[right + 24.0, y], [right + 36.0, y + step]], shade(1.0 - level / 31.0))?;
    }
    canvas.text(&format_number(high), [right + 30.0, top + 6.0], SMALL, Anchor::Centre, INK)?;
    canvas.text(&format_number(low), [right + 30.0, bottom - 6.0], SMALL, Anchor::Centre, INK)
}
