//! Plots as data, and figures that lay them out as SVG or PNG.

mod axis;
mod canvas;
mod figure;
mod panel;

pub use figure::Figure;
use serde::Serialize;

/// The mean and sample standard deviation of some runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Spread {
    pub mean: f64,
    pub deviation: f64,
}

impl Spread {
    /// The mean of no values is not a number, and the deviation of one is 0.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.into_iter().collect();
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Self { mean, deviation: (squares / (count - 1.0).max(1.0)).sqrt() }
    }
}

impl std::fmt::Display for Spread {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [mean, deviation] = [self.mean, self.deviation].map(crate::format_number);
        write!(out, "{mean} ± {deviation}")
    }
}

#[derive(Debug, Clone)]
enum Marks {
    Line(Vec<[f64; 2]>),
    Band(Vec<(f64, Spread)>),
    Dots(Vec<[f64; 2]>),
    Cloud(Vec<[f64; 2]>),
    Segments(Vec<[[f64; 2]; 2]>),
    /// A dashed line across the plot, where the axis numbered first has the second value.
    Rule(usize, f64),
    Notes(Vec<([f64; 2], String)>),
}

#[derive(Debug, Clone)]
struct Layer {
    name: String,
    marks: Marks,
    colour: [u8; 3],
}

#[derive(Debug, Clone, Default)]
struct AxisOptions {
    label: String,
    log: bool,
    reversed: bool,
    range: Option<[f64; 2]>,
}

#[derive(Debug, Clone)]
struct HeatMap {
    rows: Vec<String>,
    columns: Vec<String>,
    values: Vec<Vec<f64>>,
}

/// Okabe and Ito's colours, which most colour-blind readers can tell apart, and three more.
const COLOURS: [[u8; 3]; 10] = [
    [0, 114, 178],
    [213, 94, 0],
    [0, 158, 115],
    [204, 121, 167],
    [230, 159, 0],
    [86, 180, 233],
    [40, 40, 40],
    [112, 66, 160],
    [140, 86, 60],
    [150, 160, 30],
];

/// One pair of axes and what is drawn on them, first layer lowest.
///
/// Layers of one name share a colour and a legend entry; an empty name has no entry. Points that
/// are not finite, or not positive on a log axis, are left out.
#[derive(Debug, Clone, Default)]
pub struct Plot {
    title: String,
    axes: [AxisOptions; 2],
    equal_scales: bool,
    layers: Vec<Layer>,
    colours_used: usize,
    heat_map: Option<HeatMap>,
}

impl Plot {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// A grid of shaded cells, `values[row][column]`, with the first row on top.
    pub fn heat_map(
        title: impl Into<String>,
        rows: Vec<String>,
        columns: Vec<String>,
        values: Vec<Vec<f64>>,
    ) -> Self {
        Self { heat_map: Some(HeatMap { rows, columns, values }), ..Self::new(title) }
    }

    /// Labels the horizontal axis.
    pub fn x(mut self, label: impl Into<String>) -> Self {
        self.axes[0].label = label.into();
        self
    }

    /// Labels the vertical axis.
    pub fn y(mut self, label: impl Into<String>) -> Self {
        self.axes[1].label = label.into();
        self
    }

    pub fn log_x(mut self) -> Self {
        self.axes[0].log = true;
        self
    }

    pub fn log_y(mut self) -> Self {
        self.axes[1].log = true;
        self
    }

    pub fn x_range(mut self, low: f64, high: f64) -> Self {
        self.axes[0].range = Some([low, high]);
        self
    }

    pub fn y_range(mut self, low: f64, high: f64) -> Self {
        self.axes[1].range = Some([low, high]);
        self
    }

    /// Makes y grow downward, as rows of a screen do.
    pub fn y_down(mut self) -> Self {
        self.axes[1].reversed = true;
        self
    }

    /// Gives a unit the same length on both axes, as a map needs.
    pub fn equal_scales(mut self) -> Self {
        self.equal_scales = true;
        self
    }

    pub fn line(self, name: &str, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        self.layer(name, Marks::Line(points.into_iter().collect()))
    }

    /// A line through the means, in a band of one deviation either side.
    pub fn band(self, name: &str, points: impl IntoIterator<Item = (f64, Spread)>) -> Self {
        self.layer(name, Marks::Band(points.into_iter().collect()))
    }

    pub fn scatter(self, name: &str, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        self.layer(name, Marks::Dots(points.into_iter().collect()))
    }

    /// Any number of faint points, as a background.
    pub fn cloud(self, name: &str, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        self.layer(name, Marks::Cloud(points.into_iter().collect()))
    }

    /// Separate straight lines, such as a graph's edges.
    pub fn segments(self, name: &str, ends: impl IntoIterator<Item = [[f64; 2]; 2]>) -> Self {
        self.layer(name, Marks::Segments(ends.into_iter().collect()))
    }

    /// A dashed vertical line.
    pub fn rule_x(self, name: &str, x: f64) -> Self {
        self.layer(name, Marks::Rule(0, x))
    }

    /// A dashed horizontal line, such as a baseline.
    pub fn rule_y(self, name: &str, y: f64) -> Self {
        self.layer(name, Marks::Rule(1, y))
    }

    /// Small text beside points. A note that would cover an earlier one is left out.
    pub fn notes(self, notes: impl IntoIterator<Item = ([f64; 2], String)>) -> Self {
        self.layer("", Marks::Notes(notes.into_iter().collect()))
    }

    /// Sets the colour of the layer added last.
    pub fn coloured(mut self, colour: [u8; 3]) -> Self {
        if let Some(layer) = self.layers.last_mut() {
            layer.colour = colour;
        }
        self
    }

    fn layer(mut self, name: &str, marks: Marks) -> Self {
        let namesake = self.layers.iter().find(|layer| !name.is_empty() && layer.name == name);
        let colour = match (namesake, &marks) {
            (Some(layer), _) => layer.colour,
            (None, Marks::Cloud(_)) => [203, 209, 218],
            (None, Marks::Rule(..) | Marks::Notes(_)) => [91, 102, 117],
            (None, _) => {
                self.colours_used += 1;
                COLOURS[(self.colours_used - 1) % COLOURS.len()]
            }
        };
        self.layers.push(Layer { name: name.to_owned(), marks, colour });
        self
    }
}
