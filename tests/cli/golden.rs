//! Stored models of every version do what they did for the commit that wrote them.

use std::collections::BTreeMap;

use onlooker::Buttons;
use onlooker::games::players::RandomInputs;
use serde::Deserialize;
use serde_json::Value;

use crate::support::{Scratch, project, succeeds};

const FOLDER: &str = "tests/fixtures/golden";

#[derive(Deserialize)]
struct Run {
    model: String,
    play: String,
    #[serde(default)]
    accuracy: BTreeMap<String, f64>,
    #[serde(default)]
    exact: Vec<String>,
    #[serde(default)]
    appearances: BTreeMap<String, f64>,
    held: Option<Buttons>,
    pace: Option<BTreeMap<String, f64>>,
    log_loss: Option<f64>,
}

fn runs() -> Vec<Run> {
    let text = std::fs::read_to_string(project(FOLDER).join("expected.toml")).unwrap();
    toml::from_str::<BTreeMap<String, Vec<Run>>>(&text).unwrap().remove("run").unwrap()
}

fn json(line: &str) -> Value {
    let printed = succeeds(Scratch::new().command(line).current_dir(project(FOLDER)));
    serde_json::from_str(&printed.stdout).unwrap()
}

/// Gives the faults, so that one run of the test shows them all.
fn beyond_a_quarter(name: String, expected: f64, found: f64) -> Option<String> {
    ((found - expected).abs() > expected.abs() / 4.0)
        .then(|| format!("{name} was {expected}, and is {found}"))
}

#[test]
fn each_kind_keeps_its_name_and_its_accuracy_within_a_point() {
    let mut faults = Vec::new();
    for run in runs().iter().filter(|run| !run.accuracy.is_empty()) {
        let scores = json(&format!("eval {} {} --json", run.model, run.play));
        for (kind, expected) in &run.accuracy {
            let found = scores["entities"][kind]["accuracy"].as_f64();
            // Version 2 scored other rules than those that it played, but for kinds with exact ones.
            let is_as_before = !run.model.contains("rules-v2") || run.exact.contains(kind);
            if found.is_none_or(|found| is_as_before && (found - expected).abs() > 0.01) {
                faults.push(format!("{}: {kind} was {expected}, and is {found:?}", run.model));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn each_learned_game_keeps_its_pace() {
    let mut faults = Vec::new();
    for run in runs() {
        if let Some(expected) = &run.pace {
            let model = onlooker::load(project(FOLDER).join(&run.model)).unwrap();
            let (mut game, mut found) = (onlooker::simulate(model, 0).unwrap(), [0.0; 3]);
            let random =
                RandomInputs::new(0).flat_map(|(held, frames)| (0..frames).map(move |_| held));
            for buttons in random.take(108_000) {
                let outcome = game.step(run.held.unwrap_or(buttons));
                found[0] += outcome.points as f64;
                found[1] += f64::from(outcome.life_lost);
                found[2] += f64::from(outcome.over);
                if outcome.over {
                    game.reset(None);
                }
            }
            for (key, found) in ["points", "lives_lost", "episodes"].into_iter().zip(found) {
                faults.extend(beyond_a_quarter(
                    format!("{}: {key}", run.model),
                    expected[key],
                    found,
                ));
            }
        }
        if !run.appearances.is_empty() {
            let played =
                json(&format!("simulate {} --player random --frames 36000 --json", run.model));
            for (kind, &expected) in &run.appearances {
                let found = played["entities"][kind]["appearances"].as_f64().unwrap();
                faults.extend(beyond_a_quarter(format!("{}: {kind}", run.model), expected, found));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn each_imitation_keeps_its_loss_within_a_hundredth() {
    for run in runs() {
        let Some(expected) = run.log_loss else { continue };
        let score = json(&format!("imitate score {} {} --json", run.model, run.play));
        let found = score["log_loss"].as_f64().unwrap();
        assert!((found / expected - 1.0).abs() <= 0.01, "{}: {expected}, now {found}", run.model);
    }
}

#[test]
fn a_model_of_rules_says_the_same_after_it_is_saved_again() {
    for run in runs().iter().filter(|run| run.model.contains("rules")) {
        let model = onlooker::load(project(FOLDER).join(&run.model)).unwrap();
        let again = onlooker::Model::from_text(&model.to_text().unwrap()).unwrap();
        assert_eq!(model.mechanics(), again.mechanics(), "{}", run.model);
        assert_eq!(model.rules().unwrap().to_string(), again.rules().unwrap().to_string());
        assert_eq!(model.tracker_model(), again.tracker_model(), "{}", run.model);
    }
}
