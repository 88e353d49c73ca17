//! Tables, plots and the HTML page.
//!
//! ```
//! use onlooker_report::{Figure, Page, Plot, Section, Table};
//!
//! let mut table = Table::new(["method", "accuracy"]);
//! table.push(["pairs", "0.91"]);
//! let figure = Figure::from(Plot::new("Loss").x("step").line("train", [[0.0, 2.0], [1.0, 0.5]]));
//! let mut section = Section::new("Results");
//! section.table("Held out", &table).figure("It falls.", &figure)?;
//! assert!(Page::new("A study", vec![section]).to_html().contains("Held out"));
//! # Ok::<(), onlooker_report::Error>(())
//! ```

mod animation;
mod interval;
mod page;
mod plot;
mod table;

pub use animation::Animation;
pub use interval::Estimate;
pub use page::{GENERATOR_TAG, Page, Section, data_url, escape_html};
pub use plot::{Figure, Plot, Spread};
pub use table::{Table, format_number};

/// Why a picture could not be made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot draw the plot: {0}")]
    Drawing(String),
    #[error("cannot encode the picture: {0}")]
    Encoding(#[from] image::ImageError),
    #[error("cannot encode the animation: {0}")]
    Animation(String),
}
