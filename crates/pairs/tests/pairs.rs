//! Learns and evaluates a small made-up game through the public interface.

mod support;

use onlooker_pairs::{Pairs, PairsError, Params, Reduction, StoredPairs};
use onlooker_scene::situation::Situations;
use onlooker_scene::{Baseline, Forecast, Model, Scene, Step, Tracks};
use support::{BAT, DROP, game, object, tracks};

fn params(weights: &[&str]) -> Params {
    let mut params = Params::default();
    weights.iter().for_each(|weight| params.distance.weigh(weight.parse().unwrap()));
    params
}

fn write(model: &Pairs) -> String {
    toml::to_string(&StoredPairs::from(model)).unwrap()
}

fn read(text: &str) -> Result<Pairs, PairsError> {
    toml::from_str::<StoredPairs>(text).unwrap().read(text)
}

/// A model of the bat alone, written out.
fn written(seed: u64, lines: &str) -> Result<Pairs, PairsError> {
    read(&format!(
        "reduce = 'none'\nneighbours = 3\nseed = {seed}\n\
         [[entity]]\nname = 'bat'\nrole = 'moving'\npairs = '''\n{lines}'''"
    ))
}

/// A bat at these rows.
fn bat(rows: impl IntoIterator<Item = Option<i32>>) -> Tracks {
    let objects = |y: Option<i32>| Vec::from_iter(y.map(|y| object(1, BAT, [0, y], 0)));
    tracks(rows.into_iter().map(|y| Scene { objects: objects(y), ..Scene::default() }).collect())
}

fn predictions(model: &Pairs, play: &Tracks) -> Vec<Step> {
    Forecast::of(model, play)[BAT].steps.iter().map(|(_, step)| *step).collect()
}

#[test]
fn a_step_is_paired_with_the_input_that_led_to_it() {
    let model = params(&["action=10000", "pointer=0"]).fit(&[game(1, 500)]).unwrap();
    let tally = Forecast::of(&model, &game(2, 500))[BAT].tally;
    assert_eq!((tally.samples(), tally.accuracy()), (499, Some(1.0)));
    assert!(tally.baseline().unwrap() < 0.45);
}

#[test]
fn one_table_serves_every_object_of_a_kind() {
    let model = params(&["bat.position=0", "hidden=0"]).fit(&[game(1, 3000)]).unwrap();
    let test = game(2, 500);
    let steps = Forecast::of(&model, &test).swap_remove(DROP).steps;
    let drops =
        test.scenes[..499].iter().flat_map(|scene| &scene.objects).filter(|o| o.kind == DROP);
    let followed = Vec::from_iter(steps.iter().filter(|(case, _)| case.id.is_some()));
    assert_eq!(followed.len(), drops.count());
    let play = Situations::causal(&test);
    let ends =
        Vec::from_iter(followed.iter().filter(|(case, _)| case.outcome(&play) == Step::Hidden));
    assert!(ends.iter().filter(|(_, step)| *step == Step::Hidden).count() * 10 > ends.len() * 8);
}

#[test]
fn changing_frames_from_t_on_changes_no_prediction_up_to_t() {
    let (model, test, other) =
        (params(&[]).fit(&[game(1, 400)]).unwrap(), game(2, 200), game(3, 200));
    for t in [1, 2, 17, 100, 150] {
        let mut changed = test.clone();
        changed.scenes[t..].clone_from_slice(&other.scenes[t..]);
        changed.scenes[t].action = test.scenes[t].action;
        for (a, b) in Forecast::of(&model, &test).iter().zip(Forecast::of(&model, &changed)) {
            let upto = |steps: &[(onlooker_scene::Case, _)]| {
                steps.partition_point(|(case, _)| case.frame <= t)
            };
            assert_eq!(a.steps[..upto(&a.steps)], b.steps[..upto(&b.steps)]);
            assert_ne!(a.steps, b.steps);
        }
    }
}

#[test]
fn ties_go_to_the_commonest_step_and_then_to_chance() {
    let still = bat([Some(0); 200]);
    let outvoted = "0,1,0,0 none => move 1 0\n0,-1,0,0 none => move 2 0\n1,0,0,0 none => move 2 0\n\
                    0,2,0,0 none => move 1 0 x9";
    assert_eq!(predictions(&written(0, outvoted).unwrap(), &still), [Step::Move([2, 0]); 199]);
    let even = |seed| {
        let lines = "0,1,0,0 none => hidden x2\n1,0,0,0 none => stay\n-1,0,0,0 none => stay";
        predictions(&written(seed, lines).unwrap(), &still)
    };
    assert!((70..130).contains(&even(0).iter().filter(|step| **step == Step::Hidden).count()));
    assert!(even(0) == even(0) && even(0) != even(1));
}

#[test]
fn events_are_the_steps_that_the_best_baseline_misses() {
    let play = bat([0, 2, 4, 6, 8, 6, 4].map(Some).into_iter().chain([None, None]));
    let model = written(0, "0,0,0,0 none => move 0 2\n- none => stay").unwrap();
    let tally = Forecast::of(&model, &play)[BAT].tally;
    assert_eq!(tally.best_baseline(), Baseline::LastMove);
    assert_eq!((tally.accuracy(), tally.baseline()), (Some(4. / 8.), Some(5. / 8.)));
    assert_eq!((tally.events(), tally.event_accuracy()), (3, Some(1. / 3.)));
}

#[test]
fn every_method_reads_back_and_scores_as_its_trial_does() {
    let (train, test) = ([game(1, 300)], game(2, 300));
    let [learned, unseen] = [&train[0], &test].map(Situations::causal);
    let mut params = params(&["action=3", "bat.velocity=0.1"]);
    params.seed = u64::MAX;
    params.distance.actions.push("up,down=2".parse().unwrap());
    params.distance.symbols.push("count:1,2=0.5".parse().unwrap());
    for method in Reduction::all() {
        params.reduction = method;
        let text = write(&params.fit(&train).unwrap());
        let model = read(&text).unwrap();
        assert_eq!(write(&model), text);
        for (entity, forecast) in model.entities().iter().zip(Forecast::of(&model, &test)) {
            let trials = params.hold_out(&[&learned], &unseen, &entity.name, &[method]).unwrap();
            assert_eq!(trials[0].tally, forecast.tally, "{method} on {}", entity.name);
        }
    }
}

#[test]
fn cross_validation_never_predicts_a_step_from_itself() {
    // Every move is of a new length, so only a leak could get one right.
    let play = Situations::causal(&bat((0..100).map(|frame| Some(frame * frame))));
    let trial =
        params(&[]).cross_validate(&[&play], "bat", &[Reduction::None], 10).unwrap().remove(0);
    assert_eq!((trial.tally.samples(), trial.tally.accuracy(), trial.retained), (99, Some(0.), 1.));
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let play = Situations::causal(&game(1, 300));
    let run = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let methods = Vec::from_iter(Reduction::all());
        pool.install(|| params(&[]).cross_validate(&[&play], "bat", &methods, 4).unwrap())
    };
    assert_eq!(run(1), run(3));
}

#[test]
fn a_mistake_in_a_pair_is_reported_by_line() {
    for (line, problem) in [
        ("0,0,0,0 none stay", "needs =>"),
        ("0,0,0,0 => stay", "give these: bat, action"),
        ("0,0,0 none => stay", "write x,y,vx,vy or -"),
        ("0,NaN,0,0 none => stay", "write x,y,vx,vy or -"),
        ("- jump => stay", "not a button"),
        ("- up@high => stay", "whole number"),
        ("- none => move 0.5 1", "whole pixels"),
        ("- none => stay x0", "counts N times"),
    ] {
        let error = written(0, &format!("# note\n0, 0, 0, 0\tUp => MOVE 1, 2 # too\n\n{line}\n"));
        let error = error.unwrap_err().to_string();
        assert!(error.starts_with("line 11: ") && error.contains(problem), "{error}");
    }
}

#[test]
fn unsuitable_settings_and_empty_play_are_refused() {
    let unknown = params(&["ball.position=2"]).fit(&[game(1, 9)]).unwrap_err();
    assert!(matches!(unknown, PairsError::UnknownEntity { .. }));
    for play in [bat([]), bat([Some(1)]), bat([None; 9])] {
        assert_eq!(params(&[]).fit(&[play]).unwrap_err(), PairsError::NothingToLearn);
    }
}
