//! Inputs a second on one thread, with the index and with the plain loop, as JSON.
//!
//! `experiments/peers/gng_speed.py` runs this beside minigng. Given a path, it also writes its
//! inputs there as little-endian doubles, so that the peer learns from the same ones.

use std::time::Instant;

use onlooker_gas::{Gas, Params, Point, Search};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

/// A walk with momentum that bounces about a box 8,000 by 8,000 by 1,000, in steps of 44.
fn walk(steps: usize, random: &mut ChaCha8Rng) -> Vec<Point> {
    let (mut place, mut heading) = ([0.0; 3], [1.0, 0.0, 0.0]);
    let step = |_| {
        for (axis, limit) in [4000.0, 4000.0, 500.0].into_iter().enumerate() {
            heading[axis] += random.random_range(-0.2..0.2);
            if f64::abs(place[axis]) > limit {
                heading[axis] = -f64::copysign(heading[axis], place[axis]);
            }
        }
        let length = onlooker_gas::distance(heading, [0.0; 3]);
        heading = heading.map(|part| part / length);
        place = [0, 1, 2].map(|axis| place[axis] + 44.0 * heading[axis]);
        place
    };
    (0..steps).map(step).collect()
}

/// The best of three runs from one state, and the graph that they end with.
fn speed(gas: &Gas, search: Search, inputs: &[Point]) -> (f64, Gas) {
    let runs = (0..3).map(|_| {
        let (mut gas, start) = (gas.clone().with_search(search), Instant::now());
        inputs.iter().for_each(|&input| gas.learn(input));
        (inputs.len() as f64 / start.elapsed().as_secs_f64(), gas)
    });
    runs.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are three")
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let ordered = walk(1_000_000, &mut random);
    if let Some(path) = std::env::args().skip(1).find(|word| !word.starts_with('-')) {
        std::fs::write(
            path,
            ordered.iter().flatten().flat_map(|x| x.to_le_bytes()).collect::<Vec<_>>(),
        )?;
    }
    let mut shuffled = ordered.clone();
    shuffled.shuffle(&mut random);
    let mut rows = Vec::new();
    for (order, inputs) in [("in order", &ordered), ("shuffled", &shuffled)] {
        for (nodes, max_error) in [(100, 100_000.0), (10_000, 4000.0)] {
            let mut params = Params::sgng().with_errors(max_error, 0.001);
            params.max_nodes = nodes;
            let mut gas = Gas::new(params)?;
            inputs.iter().for_each(|&input| gas.learn(input));
            assert!(gas.is_full(), "the graph should have grown to {nodes} nodes");
            let few = &inputs[..inputs.len().min(200_000_000 / nodes)];
            let (brute_force, plain) = speed(&gas, Search::BruteForce, few);
            assert_eq!(speed(&gas, Search::Indexed, few).1.state(), plain.state());
            let indexed = speed(&gas, Search::Indexed, inputs).0;
            rows.push(json!({"order": order, "nodes": nodes, "indexed": indexed.round(), "brute_force": brute_force.round()}));
        }
    }
    println!("{}", serde_json::to_string_pretty(&rows)?);
    Ok(())
}
