//! Plots as data, and figures that lay them out as SVG, PNG or PDF.

mod axis;
mod canvas;
mod figure;
mod layers;
mod panel;
mod pdf;
mod screen;

pub use figure::Figure;
pub use layers::Plot;
