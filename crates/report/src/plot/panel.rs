//! Lays out and draws one plot.

use std::collections::BTreeSet;

use super::axis::Axis;
use super::canvas::{Anchor, Canvas, INK, text_width};
use super::layers::{HeatMap, Layer, Marks, Plot};
use crate::number::format_number;

const SMALL: f64 = 14.0;
const GRID: [u8; 3] = [234, 237, 242];
/// The side of the squares that a cloud is gathered into, which bounds the size of its SVG.
const GRAIN: f64 = 2.0;
/// The length along a line from one of its markers to the next.
const MARKER_GAP: f64 = 72.0;
const FEW_POINTS: usize = 16;
/// The lengths of each rule's dashes, and of their period.
const DASHES: [[f64; 2]; 3] = [[5.0, 9.0], [1.0, 4.0], [13.0, 17.0]];

pub fn draw(plot: &Plot, canvas: &mut Canvas) {
    let [width, height] = canvas.size;
    canvas.text(&plot.title, [14.0, 16.0], 18.0, Anchor::Left, INK);
    let top = legend(plot, canvas);
    let (right, bottom) = (width - 18.0, height - 46.0);
    canvas.text(
        &plot.axes[0].label,
        [width / 2.0 + 20.0, height - 14.0],
        15.0,
        Anchor::Centre,
        INK,
    );
    canvas.text(&plot.axes[1].label, [12.0, (top + bottom) / 2.0], 15.0, Anchor::Upright, INK);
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
    let frame = Frame { axes, left, top, right, bottom, series: plot.series };
    for (value, label) in frame.axes[0].ticks((right - left) / 52.0) {
        let x = frame.place([value, f64::NAN])[0];
        canvas.path(&[[x, top], [x, bottom]], GRID, 1.0);
        canvas.text(&label, [x, bottom + 12.0], SMALL, Anchor::Centre, INK);
    }
    for (value, label) in y_ticks(&frame.axes[1]) {
        let y = frame.place([f64::NAN, value])[1];
        canvas.path(&[[left, y], [right, y]], GRID, 1.0);
        canvas.text(&label, [left - 6.0, y], SMALL, Anchor::Right, INK);
    }
    canvas.path(&[[left, top], [left, bottom], [right, bottom]], [150, 158, 170], 1.0);
    plot.layers.iter().for_each(|layer| frame.draw(layer, canvas))
}

/// Draws the legend in rows under the title, and says where the plot may start.
fn legend(plot: &Plot, canvas: &mut Canvas) -> f64 {
    let mut seen = BTreeSet::from([""]);
    let [mut x, mut y] = [f64::INFINITY, 20.0];
    for layer in plot.layers.iter().filter(|layer| seen.insert(&layer.name)) {
        let room = 38.0 + text_width(&layer.name, SMALL);
        if x + room > canvas.size[0] {
            [x, y] = [14.0, y + 17.0];
        }
        let ends = [[x, y], [x + 22.0, y]];
        match layer.marks {
            Marks::Line(_) | Marks::Band(_) | Marks::Segments(_) => {
                canvas.path(&ends, layer.colour, 1.5)
            }
            Marks::Rule(..) => dashes(canvas, ends, layer),
            _ => {}
        }
        match layer.marks {
            Marks::Line(_) | Marks::Band(_) if plot.series < 2 => {}
            Marks::Rule(..) | Marks::Segments(_) => {}
            _ => canvas.marker(layer.style, [x + 11.0, y], 3.5, layer.colour),
        }
        canvas.text(&layer.name, [x + 26.0, y], SMALL, Anchor::Left, INK);
        x += room;
    }
    (y + 16.0).min(canvas.size[1] - 90.0)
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
    /// How many must be told apart.
    series: usize,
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

    fn draw(&self, layer: &Layer, canvas: &mut Canvas) {
        let colour = layer.colour;
        let places = || self.placed(extremes(&layer.marks));
        match &layer.marks {
            Marks::Line(_) => self.line(&places(), layer, canvas),
            Marks::Band(points) => {
                let edge =
                    |side: f64| points.iter().map(move |&(x, y)| [x, y.mean + side * y.deviation]);
                canvas.wash(&self.placed(edge(1.0).chain(edge(-1.0).rev())), colour);
                self.line(&self.placed(edge(0.0)), layer, canvas);
            }
            Marks::Dots(points) => {
                let radius = if points.len() > 300 { 1.5 } else { 3.0 };
                places().into_iter().for_each(|at| canvas.marker(layer.style, at, radius, colour))
            }
            Marks::Cloud(_) => cloud(canvas, &places(), colour),
            Marks::Segments(all) => {
                all.iter().for_each(|&ends| canvas.path(&self.placed(ends), colour, 1.0))
            }
            Marks::Rule(axis, value) => match (axis, self.place([*value; 2])) {
                (0, [x, _]) if x.is_finite() => {
                    dashes(canvas, [[x, self.top], [x, self.bottom]], layer)
                }
                (1, [_, y]) if y.is_finite() => {
                    dashes(canvas, [[self.left, y], [self.right, y]], layer)
                }
                _ => {}
            },
            Marks::Notes(notes) => self.notes(notes, canvas, colour),
        }
    }

    /// Where there are several series, each line has its markers at places of its own.
    fn line(&self, points: &[[f64; 2]], layer: &Layer, canvas: &mut Canvas) {
        canvas.path(points, layer.colour, 1.5);
        // Among few points, a marker is taken for a measurement.
        if points.len() <= FEW_POINTS {
            return points.iter().for_each(|at| canvas.marker(layer.style, *at, 3.5, layer.colour));
        }
        let mut next = MARKER_GAP * (layer.style as f64 + 0.5) / self.series as f64;
        for ends in points.windows(2).filter(|_| self.series > 1) {
            let length = (ends[1][0] - ends[0][0]).hypot(ends[1][1] - ends[0][1]);
            while next < length {
                let at = [0, 1].map(|i| ends[0][i] + (ends[1][i] - ends[0][i]) * next / length);
                canvas.marker(layer.style, at, 3.5, layer.colour);
                next += MARKER_GAP;
            }
            next -= length;
        }
    }

    fn notes(&self, notes: &[([f64; 2], String)], canvas: &mut Canvas, colour: [u8; 3]) {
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
                canvas.text(text, [start, y - 6.0], 13.0, Anchor::Left, colour);
            }
        }
    }
}

fn cloud(canvas: &mut Canvas, places: &[[f64; 2]], colour: [u8; 3]) {
    let mut cells: Vec<_> =
        places.iter().map(|[x, y]| ((y / GRAIN) as u32, (x / GRAIN) as u32)).collect();
    cells.sort_unstable();
    cells.dedup();
    cells.chunk_by(|a, b| (a.0, a.1 + 1) == *b).for_each(|run| {
        let (y, x) = run[0];
        let corners = [[x, y], [x + run.len() as u32, y + 1]];
        canvas.block(corners.map(|corner| corner.map(|at| f64::from(at) * GRAIN)), colour)
    })
}

fn dashes(canvas: &mut Canvas, [a, b]: [[f64; 2]; 2], layer: &Layer) {
    let (length, [dash, period]) = ((b[0] - a[0]).hypot(b[1] - a[1]), DASHES[layer.style % 3]);
    let at = |along: f64| [0, 1].map(|i| a[i] + (b[i] - a[i]) * (along / length).min(1.0));
    for from in (0..length as usize).step_by(period as usize) {
        canvas.path(&[at(from as f64), at(from as f64 + dash)], layer.colour, 1.0);
    }
}

fn heat_map(heat: &HeatMap, canvas: &mut Canvas, top: f64, right: f64, bottom: f64) {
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
            canvas.block([[x, y], [x + across, y + down]], shade(share));
            if across >= 30.0 && down >= 14.0 {
                let text = format!("{value:.*}", if high - low < 10.0 { 2 } else { 0 });
                let ink = if share > 0.55 { [255; 3] } else { INK };
                canvas.text(&text, [x + across / 2.0, y + down / 2.0], 13.0, Anchor::Centre, ink);
            }
        }
    }
    let every = |room: f64, step: f64| (room / step).ceil().max(1.0) as usize;
    for (row, name) in heat.rows.iter().enumerate().step_by(every(12.0, down)) {
        let at = [left - 6.0, top + (row as f64 + 0.5) * down];
        canvas.text(name, at, SMALL, Anchor::Right, INK);
    }
    let stride = every(widest(&heat.columns) + 2.0, across);
    // Names that need two cells each take turns on two lines, and longer ones are thinned out.
    for (turn, (column, name)) in
        heat.columns.iter().enumerate().step_by(stride.div_ceil(2)).enumerate()
    {
        let drop = if stride > 1 && turn % 2 == 1 { 20.0 } else { 9.0 };
        let at = [left + (column as f64 + 0.5) * across, bottom + drop];
        canvas.text(name, at, SMALL, Anchor::Centre, INK);
    }
    let step = (bottom - top - 32.0) / 32.0;
    for level in (0..32).map(f64::from) {
        let y = top + 16.0 + level * step;
        canvas.block([[right + 24.0, y], [right + 36.0, y + step]], shade(1.0 - level / 31.0));
    }
    canvas.text(&format_number(high), [right + 30.0, top + 6.0], SMALL, Anchor::Centre, INK);
    canvas.text(&format_number(low), [right + 30.0, bottom - 6.0], SMALL, Anchor::Centre, INK)
}
