//! Teaches a gas its training set, and keeps the history of its growth.

use anyhow::{Result, ensure};
use onlooker_gas::{Gas, Growth, Measures, Params, Point, PointSet, Walks, mean_distance, tune};
use onlooker_report::{Table, format_number};
use onlooker_scene::in_parallel;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::trace::Traces;
use super::{Map, TrainingSet};
use crate::shuffle::shuffled;

/// How many moments the curves and the animation show.
const MOMENTS: usize = 48;
/// How many samples a moment's mean distance is taken over.
const PROBES: usize = 4000;
/// The paper's errors are for a shooter, in which players run at about this many units a second.
const SHOOTER_SPEED: f64 = 300.0;
const SHOOTER_SPEEDS: std::ops::Range<f64> = 270.0..340.0;
const SCREEN_NODES: usize = 100;
/// Fewer places than this give a node too little to settle on.
const PLACES_A_NODE: usize = 8;

/// What to learn. Start from [`Plan::new`].
#[derive(Debug, Clone)]
pub struct Plan {
    pub params: Params,
    /// Finds the maximum error and decay that settle near this count.
    pub nodes: Option<usize>,
    /// How often to go through the training set. By default once, or as often as `nodes` needs.
    pub passes: Option<usize>,
    /// A map to go on from.
    pub resume: Option<Map>,
    /// Points to take the paper's measures against. May be empty.
    pub reference: Vec<Point>,
    /// How often to learn again with the play in another order, for the bands of the curves.
    pub seeds: u32,
}

impl Plan {
    pub fn new(params: Params) -> Self {
        Self { params, nodes: None, passes: None, resume: None, reference: Vec::new(), seeds: 0 }
    }

    /// Suits the paper's errors to the units of the traces. A screen gets as many nodes as its
    /// places can fill, up to 100. Elsewhere the errors grow and shrink with the players' speed.
    pub fn suit(&mut self, training_set: &TrainingSet) {
        let Growth::Sgng { max_error, error_decay, .. } = &mut self.params.growth else { return };
        if training_set.on_screen {
            let most = SCREEN_NODES.min(self.params.max_nodes);
            self.nodes.get_or_insert((training_set.places() / PLACES_A_NODE).clamp(2, most));
        } else if let Some(speed) = Traces::usual_speed(&training_set.sessions)
            && !SHOOTER_SPEEDS.contains(&speed)
        {
            // Two digits, so that more play of the same sort gives the same errors.
            let digit = 10f64.powf(speed.log10().floor() - 1.0);
            let scale = (speed / digit).round() * digit / SHOOTER_SPEED;
            (*max_error, *error_decay) = (*max_error * scale, *error_decay * scale);
        }
    }
}

/// The graph at one time in its growth.
#[derive(Debug, Clone)]
pub struct Moment {
    pub minutes: f64,
    /// Present where ticks or rows are counted, and the minutes are only nominal.
    pub ticks: Option<f64>,
    pub nodes: Vec<Point>,
    pub edges: Vec<[usize; 2]>,
    pub mean_distance: f64,
    pub measures: Measures,
}

/// The figures of a finished map.
#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    pub nodes: usize,
    pub edges: usize,
    pub walked_edges: usize,
    pub teachers: usize,
    pub samples: usize,
    /// Samples a second. Absent where ticks or rows are counted.
    pub rate: Option<f64>,
    pub passes: usize,
    /// From a sample to its nearest node.
    pub mean_distance: f64,
    pub homogeneity: f64,
    pub reached_cap: bool,
    pub params: Params,
    /// The paper's measures, where there are reference points.
    pub reference: Option<Measures>,
    /// From a sample to its nearest reference point.
    pub reference_mean_distance: Option<f64>,
}

#[derive(Debug, Clone)]
pub struct Learned {
    pub map: Map,
    pub history: Vec<Moment>,
    /// The history under each of the plan's seeds.
    pub reruns: Vec<Vec<Moment>>,
    pub summary: Summary,
}

pub fn learn(training_set: &TrainingSet, plan: &Plan) -> Result<Learned> {
    let inputs = &training_set.inputs;
    ensure!(
        plan.passes.is_none_or(|passes| (1..=4_000_000_000 / inputs.len()).contains(&passes)),
        "the passes must be at least 1, and make no more than 4 billion inputs"
    );
    let (params, passes) = match plan.nodes {
        Some(nodes) => {
            tune(plan.params, inputs, nodes, plan.passes).map(|t| (t.params, t.passes))?
        }
        None => (plan.params, plan.passes.unwrap_or(1)),
    };
    let mut gas = match &plan.resume {
        Some(map) => {
            let (saved, given) = (map.dimensions, training_set.dimensions);
            ensure!(saved == given, "the saved map is {saved}-D, but the traces are {given}-D");
            map.gas.clone()
        }
        None => Gas::new(params)?,
    };
    gas.set_params(params)?;

    // Where either side has no heights, both are compared as seen from above.
    let is_flat =
        training_set.dimensions == 2 || plan.reference.iter().all(|point| point[2] == 0.0);
    let comparable = |points: &[Point]| -> Vec<Point> {
        let flatten = is_flat && !plan.reference.is_empty();
        points.iter().map(|&[x, y, z]| [x, y, if flatten { 0.0 } else { z }]).collect()
    };
    let reference = PointSet::new(comparable(&plan.reference));
    // An odd stride, so that it does not fall on the same few of an even number of players.
    let probes: Vec<Point> = inputs.iter().step_by((inputs.len() / PROBES) | 1).copied().collect();
    let pass_seconds = training_set.times[inputs.len() - 1] + 1.0 / training_set.rate;
    let (total, mut taught) = (inputs.len() * passes, 0);
    let assumed_ticks =
        training_set.assumed_ticks().or(plan.resume.as_ref().and_then(|map| map.assumed_ticks));
    let mut history = Vec::new();
    for moment in 1..=MOMENTS {
        // Most happens early, so moments are closer together there.
        let until = (total * moment * moment).div_ceil(MOMENTS * MOMENTS).max(2);
        if until == taught {
            continue;
        }
        (taught..until).for_each(|at| gas.learn(inputs[at % inputs.len()]));
        taught = until;
        let (pass, at) = ((until - 1) / inputs.len(), (until - 1) % inputs.len());
        let seconds = pass as f64 * pass_seconds + training_set.times[at];
        history.push(Moment {
            minutes: seconds / 60.0,
            ticks: assumed_ticks.map(|ticks| (ticks * seconds).round()),
            nodes: gas.positions().to_vec(),
            edges: gas.edges(),
            mean_distance: mean_distance(&probes, &PointSet::new(gas.positions())),
            measures: Measures::of(&comparable(gas.positions()), &reference),
        });
    }

    let mut walks =
        Walks::count(gas.positions(), &gas.edges(), &training_set.paths(), training_set.rate);
    if let Some(earlier) = &plan.resume {
        walks.absorb(&earlier.walks);
    }
    let measures = Measures::of(&comparable(gas.positions()), &reference);
    let has_reference = !plan.reference.is_empty();
    let summary = Summary {
        nodes: walks.nodes.len(),
        edges: walks.links.len(),
        walked_edges: walks.links.values().filter(|link| link.is_walked()).count(),
        teachers: training_set.sessions.iter().map(|traces| traces.players.len()).sum(),
        samples: inputs.len(),
        rate: assumed_ticks.is_none().then_some(training_set.rate),
        passes,
        mean_distance: mean_distance(inputs, &PointSet::new(gas.positions())),
        homogeneity: measures.homogeneity,
        reached_cap: gas.is_full(),
        params,
        reference: has_reference.then_some(measures),
        reference_mean_distance: has_reference
            .then(|| mean_distance(&comparable(inputs), &reference)),
    };
    let map = Map {
        gas,
        walks,
        dimensions: training_set.dimensions,
        rate: training_set.rate,
        assumed_ticks,
    };
    let again = Plan { params, nodes: None, passes: Some(passes), seeds: 0, ..plan.clone() };
    let rerun = |seed: u32| {
        let random = &mut ChaCha8Rng::seed_from_u64(seed.into());
        let inputs = shuffled(&training_set.paths(), training_set.rate, random);
        let times = training_set.times.clone();
        let reordered = TrainingSet { inputs, times, sessions: Vec::new(), ..*training_set };
        anyhow::Ok(learn(&reordered, &again)?.history)
    };
    Ok(Learned { map, history, reruns: in_parallel(0..plan.seeds, rerun)?, summary })
}

impl Summary {
    pub fn table(&self) -> Table {
        let mut table = Table::new(["measure", "value"]);
        let mut add = |name: &str, value: String| table.push([name, &value]);
        add("nodes", self.nodes.to_string());
        add("edges", self.edges.to_string());
        add("edges that players walked", self.walked_edges.to_string());
        add("teachers", self.teachers.to_string());
        let rate = self.rate.map(|rate| format!(" at {rate} a second")).unwrap_or_default();
        add(&format!("samples{rate}"), self.samples.to_string());
        add("passes over them", self.passes.to_string());
        if let Some((max_error, error_decay)) = self.params.errors() {
            add("maximum error", max_error.to_string());
            add("error decay", error_decay.to_string());
        }
        add("mean distance from a sample to a node", format_number(self.mean_distance));
        if let Some((measures, distance)) = self.reference.zip(self.reference_mean_distance) {
            add("the same to a reference point", format_number(distance));
            add("cumulated distance", format_number(measures.cumulated_distance));
            add("sensitivity", format_number(measures.sensitivity));
            add("specificity", format_number(measures.specificity));
        }
        add("homogeneity", format_number(self.homogeneity));
        table
    }
}
