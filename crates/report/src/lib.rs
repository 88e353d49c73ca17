//! Statistics, tables, plots and the HTML page.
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
mod error;
mod html;
mod latex;
mod number;
mod page;
mod paths;
mod plot;
mod stats;
mod table;

pub use animation::Animation;
pub use error::Error;
pub use html::{GENERATOR_TAG, data_url, escape_html};
pub use number::{format_number, format_p};
pub use page::{Page, Section};
pub use paths::shared_name;
pub use plot::{Figure, Plot};
pub use stats::{Contrast, Estimate, Spread, holm, permutations};
pub use table::Table;
