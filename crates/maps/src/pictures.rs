//! Pictures of a map, and the files that go beside its JSON.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use onlooker_files::output::{Existing, Output};
use onlooker_gas::{Link, Point, Walks};
use onlooker_report::{Animation, Figure, Page, Plot, Section, Spread, Table};
use rayon::prelude::*;

use super::{Learned, Moment, TrainingSet};

const WALKED: [u8; 3] = [0, 114, 178];
const DOUBTFUL: [u8; 3] = [240, 190, 110];
const NODES: [u8; 3] = [200, 40, 30];
const REFERENCE: [u8; 3] = [0, 158, 115];
/// More samples than this add nothing to a picture.
const MOST_SAMPLES: usize = 200_000;

/// What a graph is drawn over.
#[derive(Debug, Clone, Copy)]
pub struct Backdrop<'a> {
    pub samples: &'a [Point],
    pub reference: &'a [Point],
    pub dimensions: usize,
    pub y_down: bool,
}

impl Backdrop<'_> {
    /// The view from above, and for a 3-D map the view from the side.
    pub fn views(&self, walks: &Walks) -> Figure {
        let view = |title: &str, up: usize| {
            let links = |keep: fn(&Link) -> bool| {
                let kept = walks.links.iter().filter(move |link| keep(link.1));
                let legs = kept.flat_map(|(&ends, link)| walks.legs(ends, link));
                legs.map(move |leg| leg.map(|end| [end[0], end[up]]))
            };
            let plot = self.plot(title, up);
            let plot =
                plot.segments("never walked", links(|link| !link.is_walked())).coloured(DOUBTFUL);
            let plot = plot.segments("walked", links(Link::is_walked)).coloured(WALKED);
            self.with_nodes(plot, &walks.nodes, up)
        };
        match self.dimensions {
            2 => Figure::from(view("The map", 1)).panel_size(720, 640),
            _ => {
                Figure::new([view("From above", 1), view("From the side", 2)]).panel_size(580, 600)
            }
        }
    }

    /// A bare gas from above.
    pub fn gas_view(&self, title: &str, nodes: &[Point], edges: &[[usize; 2]]) -> Plot {
        let ends = edges.iter().map(|ends| ends.map(|end| [nodes[end][0], nodes[end][1]]));
        self.with_nodes(self.plot(title, 1).segments("", ends).coloured(WALKED), nodes, 1)
    }

    fn plot(&self, title: &str, up: usize) -> Plot {
        let samples = self.samples.iter().step_by((self.samples.len() / MOST_SAMPLES) | 1);
        let plot = Plot::new(title).x("x").y(["x", "y", "z"][up]);
        let plot = plot.cloud("traces", samples.map(|point| [point[0], point[up]]));
        // Maps are far wider than they are high, so the side view stretches its heights.
        let plot = if up == 1 { plot.equal_scales() } else { plot };
        if self.y_down { plot.y_down() } else { plot }
    }

    fn with_nodes(&self, mut plot: Plot, nodes: &[Point], up: usize) -> Plot {
        for (name, points, colour) in
            [("reference", self.reference, REFERENCE), ("nodes", nodes, NODES)]
        {
            if !points.is_empty() {
                plot = plot.scatter(name, points.iter().map(|at| [at[0], at[up]])).coloured(colour);
            }
        }
        plot
    }

    /// The growth of a gas as a GIF.
    pub fn animation(&self, history: &[Moment]) -> Result<Vec<u8>> {
        let draw = |moment: &Moment| {
            let time = moment
                .ticks
                .map_or(format!("{:.1} minutes", moment.minutes), |ticks| format!("{ticks} ticks"));
            let title = format!("{time}, {} nodes", moment.nodes.len());
            let plot = self.gas_view(&title, &moment.nodes, &moment.edges);
            Figure::from(plot).panel_size(520, 520).to_image()
        };
        let frames = history.par_iter().map(draw).collect::<Result<Vec<_>, _>>()?;
        let mut animation = Animation::new();
        for (at, frame) in frames.iter().enumerate() {
            let is_last = at + 1 == frames.len();
            animation.push(frame, Duration::from_millis(if is_last { 2000 } else { 150 }))?;
        }
        Ok(animation.finish()?)
    }
}

/// The time evolution of every measure that is defined.
fn curves(Learned { history, reruns, .. }: &Learned) -> (Figure, Table) {
    type Curve = (&'static str, fn(&Moment) -> f64);
    let all: [Curve; 6] = [
        ("nodes", |moment| moment.nodes.len() as f64),
        ("mean distance to a node", |moment| moment.mean_distance),
        ("homogeneity", |moment| moment.measures.homogeneity),
        ("cumulated distance", |moment| moment.measures.cumulated_distance),
        ("sensitivity", |moment| moment.measures.sensitivity),
        ("specificity", |moment| moment.measures.specificity),
    ];
    let has_reference = history.iter().any(|moment| moment.measures.cumulated_distance.is_finite());
    let shown = &all[..if has_reference { 6 } else { 3 }];
    let unit =
        if history.iter().any(|moment| moment.ticks.is_some()) { "ticks" } else { "minutes" };
    let time = |moment: &Moment| moment.ticks.unwrap_or(moment.minutes);
    let mut table = Table::new([unit].into_iter().chain(shown.iter().map(|curve| curve.0)));
    for moment in history {
        let values = [time(moment)].into_iter().chain(shown.iter().map(|curve| curve.1(moment)));
        table.push(
            values.map(|value| if value.is_finite() { value.to_string() } else { String::new() }),
        );
    }
    let plots = shown.iter().map(|&(name, value)| {
        let points = history.iter().map(|moment| [time(moment), value(moment)]);
        let mut plot = Plot::new(name).x(format!("{unit} of teaching")).line("this map", points);
        if !reruns.is_empty() {
            let spread = |at: usize| Spread::of(reruns.iter().map(|rerun| value(&rerun[at])));
            let band = (0..history.len()).map(|at| (time(&history[at]), spread(at)));
            plot = plot.band(&format!("{} seeds, mean ± SD", reruns.len()), band);
        }
        if name == "homogeneity" { plot.log_y() } else { plot }
    });
    (Figure::new(plots), table)
}

/// The files that `map` writes: for `G.json`, also `G.graphml`, `G.png` and the rest.
#[derive(Debug, Clone)]
pub struct MapFiles {
    graph: Output,
    /// One for each of `ENDINGS`, or none.
    beside: Vec<Output>,
}

impl MapFiles {
    /// How many other orders of the play usually give the bands of the curves.
    pub const SEEDS: u32 = 5;
    const ENDINGS: [&str; 10] = [
        ".graphml",
        ".svg",
        ".png",
        ".pdf",
        "-curves.csv",
        "-curves.svg",
        "-curves.png",
        "-curves.pdf",
        "-growth.gif",
        ".html",
    ];

    pub fn claim(
        path: &Path,
        graph_only: bool,
        existing: Existing,
        inputs: &[PathBuf],
    ) -> Result<Self> {
        let beside = Self::ENDINGS.iter().filter(|_| !graph_only).map(|ending| {
            let mut name = path.with_extension("").into_os_string();
            name.push(ending);
            let is_free = Path::new(&name) != path;
            ensure!(is_free, "name the output with .json; its {ending} file is written beside it");
            Output::claim(name.as_ref(), existing, inputs)
        });
        Ok(Self {
            graph: Output::claim(path, existing, inputs)?,
            beside: beside.collect::<Result<_>>()?,
        })
    }

    /// The page that shows everything, if it is written.
    pub fn page(&self) -> Option<&Path> {
        self.beside.last().map(Output::path)
    }

    /// Writes them all.
    pub fn write(
        &self,
        learned: &Learned,
        training_set: &TrainingSet,
        reference: &[Point],
    ) -> Result<()> {
        self.graph.write(learned.map.to_json()?)?;
        if self.beside.is_empty() {
            return Ok(());
        }
        let (dimensions, y_down) = (training_set.dimensions, training_set.on_screen);
        let backdrop = Backdrop { samples: &training_set.inputs, reference, dimensions, y_down };
        let views = backdrop.views(&learned.map.walks);
        let (curves, numbers) = curves(learned);
        let (views_svg, curves_svg) = (views.to_svg()?, curves.to_svg()?);
        let growth = backdrop.animation(&learned.history)?;
        let mut sections = ["The map", "Its growth"].map(Section::new);
        sections[0]
            .picture("The learned graph over the players' traces.", views_svg.as_bytes())
            .table("", &learned.summary.table());
        sections[1]
            .picture(
                "The measures over time. Each seed teaches the same play in another order.",
                curves_svg.as_bytes(),
            )
            .picture("The graph as it learns, seen from above.", &growth);
        let title = self.graph.path().file_name().unwrap_or_default().display().to_string();
        let contents: [Vec<u8>; Self::ENDINGS.len()] = [
            learned.map.to_graphml().into(),
            views_svg.into(),
            views.to_png()?,
            views.to_pdf()?,
            numbers.to_csv().into(),
            curves_svg.into(),
            curves.to_png()?,
            curves.to_pdf()?,
            growth,
            Page::new(title, sections.into()).to_html().into(),
        ];
        self.beside.iter().zip(contents).try_for_each(|(output, bytes)| output.write(bytes))
    }
}
