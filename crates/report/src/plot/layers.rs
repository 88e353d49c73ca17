//! A plot as data.

use crate::stats::Spread;

#[derive(Debug, Clone)]
pub(super) enum Marks {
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
pub(super) struct Layer {
    pub name: String,
    pub marks: Marks,
    pub colour: [u8; 3],
    /// Which marker or dashes tell it from others in grey.
    pub style: usize,
}

#[derive(Debug, Clone, Default)]
pub(super) struct AxisOptions {
    pub label: String,
    pub log: bool,
    pub reversed: bool,
    pub range: Option<[f64; 2]>,
}

#[derive(Debug, Clone)]
pub(super) struct HeatMap {
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    pub values: Vec<Vec<f64>>,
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
/// Layers of one name share a colour, a marker and a legend entry; an empty name has no entry. Points that
/// are not finite, or not positive on a log axis, are left out.
#[derive(Debug, Clone, Default)]
pub struct Plot {
    pub(super) title: String,
    pub(super) axes: [AxisOptions; 2],
    pub(super) equal_scales: bool,
    pub(super) layers: Vec<Layer>,
    pub(super) series: usize,
    pub(super) heat_map: Option<HeatMap>,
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
        let rules = self.layers.iter().filter(|layer| matches!(layer.marks, Marks::Rule(..)));
        let (colour, style) = match (namesake, &marks) {
            (Some(layer), _) => (layer.colour, layer.style),
            (None, Marks::Cloud(_)) => ([203, 209, 218], 0),
            (None, Marks::Rule(..) | Marks::Notes(_)) => ([91, 102, 117], rules.count()),
            (None, Marks::Segments(_)) => (COLOURS[self.series % COLOURS.len()], 0),
            (None, _) => {
                self.series += 1;
                (COLOURS[(self.series - 1) % COLOURS.len()], self.series - 1)
            }
        };
        self.layers.push(Layer { name: name.to_owned(), marks, colour, style });
        self
    }
}
