//! The learners against a plain reading of the papers, and their promises.

use std::collections::BTreeMap;

use onlooker_gas::*;
use proptest::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A walk with jumps, on a coarse grid so that distances tie.
fn walk(seed: u64, steps: usize) -> Vec<Point> {
    let (mut random, mut place) = (ChaCha8Rng::seed_from_u64(seed), [0.0; 3]);
    let axes = 2 + seed as usize % 2;
    let step = |_| {
        let reach = if random.random_bool(0.02) { 40 } else { 2 };
        for coordinate in &mut place[..axes] {
            *coordinate =
                (*coordinate + f64::from(random.random_range(-reach..=reach)) * 8.0) % 800.0;
        }
        place
    };
    (0..steps).map(step).collect()
}

fn ring(centre: f64, radius: f64, steps: u32) -> Vec<Point> {
    let angles = (0..steps).map(|step| f64::from(step) * 0.031);
    angles.map(|angle| [centre + radius * angle.cos(), radius * angle.sin(), 0.0]).collect()
}

fn taught(mut gas: Gas, inputs: &[Point]) -> Gas {
    inputs.iter().for_each(|&input| gas.learn(input));
    gas
}

fn learned(params: Params, inputs: &[Point]) -> Gas {
    taught(Gas::new(params).unwrap(), inputs)
}

/// Both algorithms step by step, with no index and every error decayed at every input.
fn plain(params: Params, inputs: &[Point]) -> (Vec<Point>, Vec<[usize; 2]>) {
    let key = |a: usize, b: usize| [a.min(b), a.max(b)];
    let (mut nodes, mut errors) = (inputs[..2].to_vec(), vec![0.0f64; 2]);
    let mut edges = BTreeMap::from([([0, 1], 0)]);
    for (count, &input) in (3u64..).zip(&inputs[2..]) {
        let mut order: Vec<usize> = (0..nodes.len()).collect();
        order.sort_by(|&a, &b| distance(nodes[a], input).total_cmp(&distance(nodes[b], input)));
        let (winner, gap) = (order[0], distance(nodes[order[0]], input));
        edges.insert(key(winner, order[1]), 0);
        errors[winner] += if params.errors().is_some() { gap } else { gap * gap };
        edges.retain(|ends, age| {
            *age += u32::from(ends.contains(&winner));
            *age <= params.max_age
        });
        for (node, place) in nodes.iter_mut().enumerate() {
            if node == winner {
                *place = between(*place, input, params.winner_step);
            } else if edges.contains_key(&key(node, winner)) {
                *place = between(*place, input, params.neighbour_step);
            }
        }
        let worst = |errors: &[f64], among: &dyn Fn(usize) -> bool| {
            let nodes = (0..errors.len()).rev().filter(|&node| among(node));
            nodes.max_by(|&a, &b| errors[a].total_cmp(&errors[b])).unwrap()
        };
        let (parent, reroutes) = match params.growth {
            Growth::Sgng { max_error, error_decay, literal } => {
                let floor = if literal { f64::MIN } else { 0.0 };
                errors.iter_mut().for_each(|error| *error = (*error - error_decay).max(floor));
                ((errors[winner] > max_error).then_some(winner), !literal)
            }
            Growth::Gng { interval, error_keep, .. } => {
                errors.iter_mut().for_each(|error| *error *= error_keep);
                ((count % interval == 0).then(|| worst(&errors, &|_| true)), true)
            }
        };
        let Some(a) = parent else { continue };
        let b = worst(&errors, &|node| edges.contains_key(&key(node, a)));
        (errors[a], errors[b]) = (errors[a] / 2.0, errors[b] / 2.0);
        errors.push(errors[a] + if params.errors().is_some() { errors[b] } else { 0.0 });
        if reroutes {
            edges.remove(&key(a, b));
            edges.extend([(key(a, nodes.len()), 0), (key(b, nodes.len()), 0)]);
        }
        nodes.push(between(nodes[a], nodes[b], 0.5));
    }
    (nodes, edges.into_keys().collect())
}

fn any_params() -> impl Strategy<Value = Params> {
    let waits = || proptest::option::of(200..1500u64);
    (0..3, 0.01..0.5, 0..40u32, waits(), waits()).prop_map(|(kind, step, age, forget, slow)| {
        let mut params = Params::gng(11);
        if kind > 0 {
            params.growth = Growth::Sgng { max_error: 400.0, error_decay: 0.1, literal: kind == 2 };
        }
        (params.winner_step, params.neighbour_step, params.max_age) = (step, step / 10.0, age);
        (params.forget_after, params.slow_after) = (forget, slow);
        params
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_index_gives_the_same_graph_as_brute_force(params in any_params(), seed: u64) {
        let inputs = walk(seed, 6000);
        let brute = taught(Gas::new(params).unwrap().with_search(Search::BruteForce), &inputs);
        prop_assert_eq!(learned(params, &inputs).state(), brute.state());
    }

    #[test]
    fn a_saved_graph_resumes_exactly(params in any_params(), seed: u64, stop in 0..3000usize) {
        let inputs = walk(seed, 3000);
        let saved = serde_json::to_string(&learned(params, &inputs[..stop]).state()).unwrap();
        let resumed = Gas::from_state(&serde_json::from_str(&saved).unwrap()).unwrap();
        prop_assert_eq!(taught(resumed, &inputs[stop..]).state(), learned(params, &inputs).state());
    }
}

#[test]
fn the_learners_match_a_plain_reading() {
    let mut gng = Params::gng(25);
    // The plain reading never removes a node, so no edge may expire.
    gng.max_age = u32::MAX;
    let sgng = |literal| {
        let mut params = Params::sgng();
        params.growth = Growth::Sgng { max_error: 900.0, error_decay: 0.25, literal };
        params.max_age = 12;
        params
    };
    for (seed, params) in (0..).zip([sgng(false), sgng(true), gng, sgng(false)]) {
        let inputs = walk(seed, 3000);
        let gas = learned(params, &inputs);
        assert!(gas.positions().len() > 60, "enough nodes to use the index");
        assert_eq!((gas.positions().to_vec(), gas.edges()), plain(params, &inputs));
    }
}

#[test]
fn idle_nodes_go_only_on_request() {
    let inputs = [ring(0.0, 1500.0, 20_000), ring(9000.0, 1500.0, 20_000)].concat();
    let left_behind = |forget_after| {
        let mut params = Params::sgng();
        params.forget_after = forget_after;
        learned(params, &inputs).positions().iter().filter(|node| node[0] < 4000.0).count()
    };
    assert!(left_behind(None) > 10);
    assert_eq!(left_behind(Some(5000)), 0);
}

#[test]
fn the_rate_falls_as_the_map_settles_and_returns_for_new_ground() {
    let mut params = Params::sgng();
    params.slow_after = Some(1000);
    let mut gas = learned(params, &ring(0.0, 1500.0, 50_000));
    let mut taken_of_2000 = |centre| {
        let before = gas.clock().inputs;
        ring(centre, 1500.0, 2000).into_iter().for_each(|input| gas.learn(input));
        gas.clock().inputs - before
    };
    assert!((240..260).contains(&taken_of_2000(0.0)));
    assert!(taken_of_2000(9000.0) > 1800);
}

#[test]
fn tuning_reaches_the_count_in_any_units() {
    for radius in [0.002, 3.0, 5e6] {
        let inputs = ring(0.0, radius, 3000);
        let tuned = tune(Params::sgng(), &inputs, 40, None).unwrap();
        let nodes = learned(tuned.params, &inputs.repeat(tuned.passes)).positions().len();
        assert!(
            nodes == tuned.nodes && nodes.abs_diff(40) <= 2,
            "{nodes} nodes at radius {radius}"
        );
    }
    let still = tune(Params::sgng(), &[[1.0; 3]; 50], 5, None);
    assert_eq!(still, Err(Error::TooFewPlaces { places: 1, nodes: 5 }));
}

#[test]
fn routes_go_round_a_wall_and_only_the_way_that_players_went() {
    // A U-shaped corridor walked one way, whose two ends the gas has joined through the wall.
    let nodes = [[0.0, 0.0, 0.0], [100.0, 0.0, 0.0], [100.0, 30.0, 0.0], [0.0, 30.0, 0.0]];
    let legs = nodes.windows(2).map(|leg| (leg[0], leg[1], distance(leg[0], leg[1]) as usize / 2));
    let path: Vec<Point> =
        legs.flat_map(|(from, to, steps)| points_along(from, to, steps)).collect();
    let mut walks = Walks::count(&nodes, &[[0, 1], [1, 2], [0, 3]], &[&path], 10.0);
    assert_eq!(walks.links[&[0, 1]].forward, Crossings { count: 1, speed: 20.0 });
    assert!(!walks.links[&[0, 3]].is_walked() && walks.links[&[0, 3]].off_trace > 0.3);
    assert!(!walks.links[&[2, 3]].learned);

    let walked = Router::new(&walks, Ways::Walked);
    let route = walked.route(0, 3).unwrap();
    assert_eq!((route.nodes, route.length), (vec![0, 1, 2, 3], 230.0));
    assert!((route.seconds.unwrap() - 11.5).abs() < 1e-9);
    assert_eq!(walked.route(3, 0), None);
    assert_eq!(Router::new(&walks, Ways::Learned).route(3, 0).unwrap().nodes, [3, 0]);

    walks.absorb(&walks.clone());
    assert_eq!(walks.links[&[0, 1]].forward, Crossings { count: 2, speed: 20.0 });
}

#[test]
fn a_link_bends_round_a_corner() {
    let [start, corner, end] = [[0.0, 0.0, 0.0], [100.0, 0.0, 0.0], [100.0, 100.0, 0.0]];
    let path: Vec<Point> =
        points_along(start, corner, 50).chain(points_along(corner, end, 50)).collect();
    let walks = Walks::count(&[start, end], &[[0, 1]], &[&path], 10.0);
    let route = |ways| Router::new(&walks, ways).route(0, 1).unwrap().positions;
    assert!(distance(route(Ways::Walked)[1], corner) < 2.0);
    assert_eq!(route(Ways::WalkedStraight), [start, end]);
}
