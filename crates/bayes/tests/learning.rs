use onlooker_bayes::ActionKind::{Interaction, Motion, Reflexive};
use onlooker_bayes::{
    Agent, Baseline, Data, Error, Family, Filter, Focus, Model, Motor, MotorTables, Params, Part,
    PlainHmm, Shape,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn three_kinds(high: Vec<usize>, low: Vec<usize>, values: [usize; 3]) -> Shape {
    let motors = [Motion, Interaction, Reflexive].into_iter().zip(values);
    Shape::new(high, low, motors.map(|(kind, values)| Motor { kind, values }).collect()).unwrap()
}

fn small_shapes() -> impl Strategy<Value = Shape> {
    (vec(1..4usize, 1..3), vec(1..4usize, 1..3), [2..4usize, 1..3, 1..3])
        .prop_map(|(high, low, values)| three_kinds(high, low, values))
}

/// Every way that a step can go from decision `last`: the next decision, and its probability
/// together with the step's actions. Straight from the papers' definitions.
fn branches(model: &Model, step: &[u16], last: usize) -> Vec<(usize, f64)> {
    let (high, sensors) = (model.shape().high().len(), model.shape().sensors().len());
    let value = |at: usize| usize::from(step[at]);
    let row = |part, sensor: usize, decision| model.table(part).row(value(sensor), decision);
    let mut branches = Vec::new();
    for d in 0..model.decisions() {
        if model.family() == Family::LeHy {
            let decide = |d: usize| -> f64 {
                let sensed = (0..sensors).map(|s| model.table(Part::Sensor(s)).row(0, d)[value(s)]);
                model.table(Part::Transition).row(0, last)[d] * sensed.product::<f64>()
            };
            let command = |(motor, about): (usize, &Motor)| {
                let opinion = |sensor, m: usize| row(Part::Motor { sensor, motor }, sensor, d)[m];
                let fused = |m| (0..sensors).map(|sensor| opinion(sensor, m)).product::<f64>();
                fused(value(sensors + motor)) / (0..about.values).map(fused).sum::<f64>()
            };
            let acts: f64 = model.shape().motors().iter().enumerate().map(command).product();
            branches.push((d, acts * decide(d) / (0..model.decisions()).map(decide).sum::<f64>()));
            continue;
        }
        let theta = |i| row(Part::Focus(i), i, 0)[0];
        let lambda = |j| row(Part::Focus(j), j, d)[0];
        for (i, j) in (0..high).flat_map(|i| (high..sensors).map(move |j| (i, j))) {
            let probability = theta(i) / (0..high).map(theta).sum::<f64>()
                * row(Part::Decision(i), i, last)[d]
                * (lambda(j) / (high..sensors).map(lambda).sum::<f64>())
                * row(Part::Action(j, Motion), j, d)[value(sensors)]
                * row(Part::Action(j, Interaction), j, d)[value(sensors + 1)]
                * row(Part::Action(i, Reflexive), i, d)[value(sensors + 2)];
            branches.push((d, probability));
        }
    }
    branches
}

/// Sums over every path of decisions and foci.
fn enumerate(model: &Model, steps: &[&[u16]], last: usize) -> f64 {
    let Some((step, rest)) = steps.split_first() else { return 1.0 };
    branches(model, step, last).into_iter().map(|(d, p)| p * enumerate(model, rest, d)).sum()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn the_likelihood_matches_enumeration(
        shape in small_shapes(), decisions in 1..4usize, length in 1..5usize, seed: u64,
    ) {
        for family in [Family::Chameleon, Family::LeHy] {
            let model = Model::random(family, shape.clone(), decisions, seed).unwrap();
            let data = model.simulate(1, length, seed);
            let steps: Vec<&[u16]> = data.sequences().flatten().collect();
            let start = model.table(Part::Start).row(0, 0);
            let exact: f64 = (0..decisions).map(|d| start[d] * enumerate(&model, &steps, d)).sum();
            let mut filter = Filter::new(&model);
            let filtered: f64 = steps.iter().map(|step| filter.observe(step).unwrap()).product();
            prop_assert!((filtered / exact - 1.0).abs() < 1e-9);
            prop_assert!((model.log_loss(&data).unwrap() * length as f64 + exact.ln()).abs() < 1e-9);
        }
    }

    #[test]
    fn the_likelihood_never_falls(
        shape in small_shapes(), decisions in 1..7usize, length in 1..80usize, seed: u64,
        focus in prop::sample::select(&[Focus::Learned, Focus::Uniform][..]),
    ) {
        let data = Model::random(Family::Chameleon, shape, 3, seed).unwrap().simulate(3, length, seed);
        // With no smoothing, nothing ends a run early, so every M-step is put to the test.
        let mut params = Params::new(Family::Chameleon);
        (params.decisions, params.restarts, params.iterations) = (Some(decisions), 1, 30);
        (params.smoothing, params.tolerance, params.focus, params.seed) = (0.0, 0.0, focus, seed);
        let losses = &params.fit(&data, &|_| {}).unwrap().losses[0];
        prop_assert_eq!(losses.len(), 31);
        prop_assert!(losses.windows(2).all(|pair| pair[1] <= pair[0] + 1e-9), "{:?}", losses);
    }
}

fn planted(family: Family, seed: u64) -> Model {
    Model::random(family, three_kinds(vec![3; 3], vec![4; 3], [4, 2, 3]), 3, seed).unwrap()
}

#[test]
fn planted_models_are_found_again() {
    for seed in 0..3 {
        let truth = planted(Family::Chameleon, seed);
        let (training, held_out) = (truth.simulate(30, 1000, 1), truth.simulate(10, 1000, 2));
        let mut params = Params::new(Family::Chameleon);
        params.decisions = Some(3).filter(|_| seed > 0);
        let learned = params.fit(&training, &|_| {}).unwrap().model;
        let excess = learned.log_loss(&held_out).unwrap() - truth.log_loss(&held_out).unwrap();
        assert!(excess.abs() < 0.02, "seed {seed}: {excess}");
        assert!((3..=4).contains(&learned.decisions()));
    }
}

#[test]
fn le_hy_learns_its_decisions_and_keeps_motor_tables_set_by_hand() {
    let truth = planted(Family::LeHy, 1);
    let (training, held_out) = (truth.simulate(10, 500, 1), truth.simulate(4, 500, 2));
    let mut params = Params::new(Family::LeHy);
    params.decisions = Some(3);
    let fitted = params.fit(&training, &|_| {}).unwrap().model.log_loss(&held_out).unwrap();
    assert!(fitted < Baseline::fit(&training).log_loss(&held_out).unwrap() - 0.1);

    let mut start = truth.clone();
    (0..3).for_each(|last| start.set_row(Part::Transition, 0, last, &[1.0; 3]).unwrap());
    (params.start, params.motors) = (Some(start.clone()), MotorTables::Kept);
    let kept = params.fit(&training, &|_| {}).unwrap().model;
    let motor = Part::Motor { sensor: 2, motor: 1 };
    assert_eq!(kept.table(motor), start.table(motor));
    // The planted decisions tend to last, which the start knew nothing of.
    assert!((0..3).all(|last| kept.table(Part::Transition).row(0, last)[last] > 0.5));
}

#[test]
fn agents_act_as_often_as_the_filter_expects() {
    let motors = [2, 3].map(|values| Motor { kind: Motion, values }).into();
    let shape = Shape::new(vec![2, 2], vec![2, 2], motors).unwrap();
    for family in [Family::Chameleon, Family::LeHy] {
        let model = Model::random(family, shape.clone(), 3, 4).unwrap();
        let act = |seed| Agent::new(&model, seed).act(&[1, 0, 0, 1]).unwrap().motors;
        let acts: Vec<Vec<u16>> = (0..20_000).map(act).collect();
        for motors in [[0, 0], [0, 2], [1, 1]] {
            let share = acts.iter().filter(|act| **act == motors).count() as f64 / 20_000.0;
            let expected =
                Filter::new(&model).observe(&[1, 0, 0, 1, motors[0], motors[1]]).unwrap();
            assert!((share - expected).abs() < 0.012, "{family:?}: {share} for {expected}");
        }
    }
}

#[test]
fn threads_change_nothing_and_weights_set_by_hand_stay() {
    let data = planted(Family::Chameleon, 7).simulate(4, 200, 1);
    let mut params = Params::new(Family::Chameleon);
    (params.focus, params.weights) = (Focus::Hand, vec![vec![5.0, 1.0, 0.5]]);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| params.fit(&data, &|_| {}).unwrap().model)
    };
    assert_eq!(on(1), on(3));
    assert_eq!(on(1).table(Part::Focus(0)).row(0, 0), [5.0]);
}

#[test]
fn unseen_values_and_empty_data_have_defined_results() {
    let shape = three_kinds(vec![2], vec![2], [2, 2, 2]);
    let [mut seen, mut unseen, mut empty] = [0; 3].map(|_| Data::new(shape.clone()));
    seen.push(vec![0; 5 * 60]).unwrap();
    unseen.push(vec![1; 5 * 3]).unwrap();
    empty.push(Vec::new()).unwrap();
    assert_eq!(seen.push(vec![2; 5]), Err(Error::Mismatch));
    for (family, smoothing) in
        [(Family::Chameleon, 0.0), (Family::Chameleon, 4.0), (Family::LeHy, 0.0)]
    {
        let mut params = Params::new(family);
        (params.smoothing, params.sharpening) = (smoothing, Some(10.0));
        let model = params.fit(&seen, &|_| {}).unwrap().model;
        assert!((1.0..100.0).contains(&model.log_loss(&unseen).unwrap()));
        assert_eq!(model.log_loss(&empty), Err(Error::Empty));
        assert_eq!(params.fit(&empty, &|_| {}).unwrap_err(), Error::Empty);
    }
    assert!(Baseline::fit(&seen).log_loss(&unseen).unwrap().is_finite());
}

#[test]
fn a_combination_never_met_is_foretold_by_its_parts() {
    // The first quantity decides the action, and the second is noise. (1, 2) is never met.
    let motors = vec![Motor { kind: Motion, values: 2 }];
    let chance_of_the_rule = |low: Vec<usize>| {
        let mut data =
            Data::new(Shape::combining(vec![vec![1]], vec![low], motors.clone()).unwrap());
        data.push((0..500).flat_map(|step| [0, step % 5, step % 5 / 3]).collect()).unwrap();
        let model = Params::new(Family::Chameleon).fit(&data, &|_| {}).unwrap().model;
        Filter::new(&model).observe(&[0, 5, 1]).unwrap()
    };
    assert!(chance_of_the_rule(vec![2, 3]) > 0.8 && chance_of_the_rule(vec![6]) < 0.5);
}

#[test]
fn a_plain_hmm_climbs_for_exactly_the_iterations_asked() {
    let climb = PlainHmm::random(10, 20, 5000, 0).unwrap().run_em(12);
    assert!(climb.len() == 12 && climb.windows(2).all(|pair| pair[1] > pair[0]));
}

#[test]
fn foreseen_odds_are_those_that_observing_gives_also_with_decisions_dropped() {
    use onlooker_bayes::{ActionKind, Filter, Motor, Shape};
    let motors = ActionKind::ALL.map(|kind| Motor { kind, values: 2 }).into();
    let shape = Shape::new(vec![3, 2], vec![4, 2], motors).unwrap();
    let actions = Vec::from_iter((0..8).map(|it| vec![it / 4, it / 2 % 2, it % 2]));
    for family in [Family::Chameleon, Family::LeHy] {
        let whole = Model::random(family, shape.clone(), 4, 1).unwrap();
        let data = whole.simulate(1, 200, 2);
        let reordered = whole.keeping(&[2, 0, 3, 1]).unwrap();
        assert!((reordered.log_loss(&data).unwrap() - whole.log_loss(&data).unwrap()).abs() < 1e-6);
        let model = whole.keeping(&[0, 3]).unwrap();
        let mut filter = Filter::new(&model);
        for step in data.sequences().flatten() {
            let odds = filter.foresee(&step[..4], &actions, &[]).unwrap();
            let done = actions.iter().position(|it| it[..] == step[4..]).unwrap();
            assert!((odds.iter().sum::<f64>() - 1.0).abs() < 1e-9);
            assert!((odds[done] - filter.observe(step).unwrap()).abs() < 1e-9);
        }
    }
}
