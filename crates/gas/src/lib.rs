//! Growing neural gas: Fritzke's GNG (1995), the stable SGNG of Tencé et al. (2013), that paper's
//! measures, and routes over the edges that players walked.
//!
//! ```
//! use onlooker_gas::{Gas, Params};
//!
//! let mut gas = Gas::new(Params::sgng())?;
//! for step in 0..20_000 {
//!     let angle = f64::from(step) / 40.0;
//!     gas.learn([1500.0 * angle.cos(), 1500.0 * angle.sin(), 0.0]);
//! }
//! assert!(gas.positions().len() > 10);
//! # Ok::<(), onlooker_gas::Error>(())
//! ```

mod gas;
mod graph;
mod index;
mod measures;
mod params;
mod route;
mod state;
mod tune;
mod walks;

pub use gas::{Clock, Gas, Search};
pub use index::PointSet;
pub use measures::{Measures, mean_distance};
pub use params::{Growth, MAX_NODES, Params};
pub use route::{Route, Router, Ways};
pub use state::{EdgeState, NodeState, State};
pub use tune::{Tuned, tune};
pub use walks::{Crossings, Link, Walks, points_along};

/// A place. On a flat map its third coordinate is 0.
pub type Point = [f64; 3];

/// No coordinate may be larger than this, so that squared distances stay finite.
pub const MAX_COORDINATE: f64 = 1e15;

/// Why a learner could not be made.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the {name} must be {allowed}")]
    Parameter { name: &'static str, allowed: &'static str },
    #[error("the saved graph is not consistent: {0}")]
    State(&'static str),
    #[error("there are only {places} different places, too few for {nodes} nodes; ask for fewer")]
    TooFewPlaces { places: usize, nodes: usize },
}

pub fn distance(a: Point, b: Point) -> f64 {
    squared_distance(a, b).sqrt()
}

fn squared_distance(a: Point, b: Point) -> f64 {
    let [x, y, z] = [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
    x * x + y * y + z * z
}

/// The point that lies `share` of the way from `from` to `to`.
pub fn between(from: Point, to: Point, share: f64) -> Point {
    std::array::from_fn(|axis| from[axis] + share * (to[axis] - from[axis]))
}

fn is_usable(point: Point) -> bool {
    point.iter().all(|coordinate| coordinate.abs() <= MAX_COORDINATE)
}
