//! Finds the maximum error and decay at which SGNG settles near a wanted node count.
//!
//! A node splits in the long run only if its share of inputs times its distance to them outweighs
//! the decay, so the decay sets the count. The ratio of maximum error to decay sets how long the
//! evidence is gathered. A few ratios are tried, each with a search for the decay, and the graph
//! that lies closest to the inputs wins.

use rayon::prelude::*;

use crate::{Error, Gas, Params, Point, PointSet, mean_distance};

/// Enough inputs for each node for the count to level off.
const INPUTS_PER_NODE: usize = 1500;
/// Ratios of maximum error to decay, in inputs for each node. The paper's is about 60.
const PATIENCES: [f64; 4] = [150.0, 90.0, 45.0, 15.0];
const TRIALS: usize = 16;
/// A count within this share of the target is as good as exact.
const CLOSE_ENOUGH: f64 = 0.01;

/// Settings that reach about the wanted count when the inputs are fed `passes` times over.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tuned {
    pub params: Params,
    pub passes: usize,
    /// The count that they reach.
    pub nodes: usize,
}

/// Tunes SGNG on `inputs`, keeping all else in `base`. Short data is replayed until the count can
/// settle, unless `passes` is given.
pub fn tune(
    base: Params,
    inputs: &[Point],
    nodes: usize,
    passes: Option<usize>,
) -> Result<Tuned, Error> {
    base.with_errors(1.0, 1.0).check()?;
    if !(2..=base.max_nodes.min(10_000)).contains(&nodes) {
        let allowed = "from 2 to 10,000, and within the node cap";
        return Err(Error::Parameter { name: "node count", allowed });
    }
    let places =
        PointSet::distinct(inputs.iter().copied().filter(|&input| crate::is_usable(input)));
    let places = places.points();
    if places.len() < nodes {
        return Err(Error::TooFewPlaces { places: places.len(), nodes });
    }
    let wanted_inputs = (nodes * INPUTS_PER_NODE).clamp(20_000, 3_000_000);
    let passes = passes.unwrap_or(wanted_inputs.div_ceil(inputs.len()));
    // Evenly picked places lie about as far from the rest as nodes will, whatever the units.
    let picked: Vec<Point> =
        places.iter().step_by((places.len() / nodes).max(2)).copied().collect();
    let first_decay = mean_distance(places, &PointSet::new(picked)) / nodes as f64;

    let search = Search { base, inputs, nodes, passes };
    let inputs_a_node = (inputs.len().saturating_mul(passes) / nodes).max(1) as f64;
    let haste = (inputs_a_node / INPUTS_PER_NODE as f64).min(1.0);
    let trials: Vec<Trial> = PATIENCES
        .par_iter()
        .flat_map_iter(|patience| search.decays(first_decay, patience * haste * nodes as f64))
        .collect();
    let miss = |trial: &Trial| {
        trial.positions.len().abs_diff(nodes).max((nodes as f64 * CLOSE_ENOUGH) as usize)
    };
    let least = trials.iter().map(miss).min();
    let closest = trials.iter().filter(|trial| Some(miss(trial)) == least);
    let scored = closest.map(|trial| {
        let distance = mean_distance(inputs, &PointSet::new(trial.positions.clone()));
        // More nodes always lie closer, which is no merit of the settings.
        (distance * trial.positions.len() as f64, trial)
    });
    let best = scored.min_by(|a, b| a.0.total_cmp(&b.0)).expect("every search makes a trial").1;
    Ok(Tuned { params: best.params, passes, nodes: best.positions.len() })
}

struct Trial {
    params: Params,
    positions: Vec<Point>,
}

struct Search<'a> {
    base: Params,
    inputs: &'a [Point],
    nodes: usize,
    passes: usize,
}

impl Search<'_> {
    /// Closes in on the decay, with the maximum error always `ratio` times as large.
    fn decays(&self, mut decay: f64, ratio: f64) -> Vec<Trial> {
        let (mut too_low, mut too_high) = (0.0, f64::INFINITY);
        let mut trials = Vec::new();
        for _ in 0..TRIALS {
            let trial = self.run(decay, ratio);
            let count = trial.positions.len();
            trials.push(trial);
            if count.abs_diff(self.nodes) <= self.nodes / 100 {
                break;
            }
            *(if count > self.nodes { &mut too_low } else { &mut too_high }) = decay;
            // On paths the count goes as the decay to the power of about -1/2.
            let guess = decay * (count as f64 / self.nodes as f64).powi(2).clamp(0.05, 20.0);
            let is_inside = too_low < guess && guess < too_high;
            decay = if is_inside { guess } else { (too_low * too_high).sqrt() };
        }
        trials
    }

    fn run(&self, decay: f64, ratio: f64) -> Trial {
        // Rounded, so that a user can copy the values and get the same graph.
        let round = |value: f64| format!("{:.3e}", value.max(1e-100)).parse().expect("a number");
        let params = self.base.with_errors(round(decay * ratio), round(decay));
        let mut gas = Gas::new(params).expect("the base was checked, and the errors are positive");
        for &input in std::iter::repeat_n(self.inputs, self.passes).flatten() {
            gas.learn(input);
            if gas.positions().len() > 3 * self.nodes {
                break;
            }
        }
        Trial { params, positions: gas.positions().to_vec() }
    }
}
