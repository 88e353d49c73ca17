//! `learn` and `eval` with pairs, and Table I.

use serde_json::Value;

use crate::support::{Scratch, data, project, succeeds};

pub const MOVING: [&str; 3] = ["ball", "computer", "player"];

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

/// The samples, and a model of the first as `m.toml`.
fn learned(flags: &str) -> Scratch {
    let scratch = Scratch::new().with_samples();
    scratch.ok(&format!("learn 1.olr -o m.toml --model pairs {flags}"));
    scratch
}

fn cell<'a>(results: &'a Value, protocol: &str, row: &str, entity: &str) -> &'a Value {
    let mut cells = results["cells"].as_array().unwrap().iter();
    let is_it = |c: &&Value| c["protocol"] == protocol && c["row"] == row && c["entity"] == entity;
    cells.find(is_it).unwrap_or_else(|| panic!("no cell {protocol} {row} {entity}"))
}

#[test]
fn the_scores_follow_from_the_predictions_and_the_tracks() {
    let scratch = learned("");
    let scores = scratch.json("eval m.toml 4.olr --json --predictions p.csv");
    assert_eq!(scores["entities"].as_object().unwrap().len(), 5);
    scratch.ok("track 4.olr -o s.csv --format situations");
    let (predicted, seen) = (scratch.text("p.csv"), scratch.text("s.csv"));
    assert!(predicted.starts_with("frame,entity,visible,dx,dy\n1,"));
    for entity in MOVING {
        let rows = |text: &str, columns: [usize; 4]| {
            let cells = text.lines().map(|line| Vec::from_iter(line.split(',')));
            let own = cells.filter(|cells| cells[1] == entity && cells[0] != "0");
            Vec::from_iter(own.map(|cells| columns.map(|at| cells[at].parse().unwrap_or(0))))
        };
        let steps = rows(&predicted, [0, 2, 3, 4]).into_iter().zip(rows(&seen, [0, 3, 6, 7]));
        let right = steps.filter(|(predicted, seen)| predicted == seen).count();
        let score = &scores["entities"][entity];
        assert_eq!(score["samples"], 4560);
        assert_eq!(number(&score["accuracy"]), right as f64 / 4560.0, "{entity}");
        assert!((0.5..1.0).contains(&number(&score["baseline"])));
    }
    let own_play = scratch.json("eval m.toml 1.olr --json");
    assert!(number(&own_play["entities"]["ball"]["accuracy"]) > 0.98);

    scratch.fails("eval m.toml 4.olr --predictions p.csv", &["p.csv", "--force"]);
    scratch.ok("eval m.toml 3.olr 4.olr --predictions p.csv --force");
    assert!(scratch.text("p.csv").starts_with("frame,entity,visible,dx,dy,recording\n"));
}

#[test]
fn edited_and_added_pairs_take_effect() {
    let scratch = learned("--reduce cnn");
    let text = scratch.text("m.toml");
    let (at, pair) = text.lines().enumerate().find(|(_, line)| line.contains("=> move")).unwrap();
    let situation = pair.split("=>").next().unwrap();
    let edited = format!("{situation}=> move 77 -5");
    for lines in [edited.clone(), format!("{pair}\n{edited} x9999")] {
        scratch.write("e.toml", text.replacen(pair, &lines, 1));
        scratch.ok("eval e.toml 1.olr --predictions p.csv --force");
        assert!(scratch.text("p.csv").contains(",1,77,-5\n"));
    }

    let broken = text.replacen(pair, &format!("{situation}=> leap"), 1);
    scratch.write("e.toml", format!("\u{feff}{}", broken.replace('\n', "\r\n")));
    scratch.fails("eval e.toml 1.olr", &["e.toml", &format!("line {}:", at + 1), "leap"]);
}

#[test]
fn settings_are_kept_in_the_model_and_change_its_predictions() {
    let flags =
        "--weight velocity=50 --action-distance up,down=3 --symbol-distance player_score:0,1=2";
    let (plain, tuned) = (learned(""), learned(flags));
    for setting in flags.split(' ').skip(1).step_by(2) {
        assert!(tuned.text("m.toml").contains(&format!("\"{setting}\"")), "{setting}");
    }
    let ball = |scratch: &Scratch| {
        number(&scratch.json("eval m.toml 4.olr --json")["entities"]["ball"]["accuracy"])
    };
    assert!(ball(&tuned) > ball(&plain) + 0.05);
}

#[test]
fn reduction_shrinks_the_model_and_repeats_by_seed() {
    let scratch = learned("--reduce drop3 --seed 7");
    succeeds(
        scratch
            .command("learn 1.olr -o same.toml --model pairs --reduce DROP3 --seed 7")
            .env("RAYON_NUM_THREADS", "1"),
    );
    assert!(scratch.text("m.toml") == scratch.text("same.toml"));
    let sizes = scratch.json("learn 1.olr -o other.toml --model pairs --reduce drop3 --json");
    assert!(number(&sizes["entities"]["ball"]["size"]) < 4560.0 / 2.0);
    assert!(scratch.text("m.toml").replace("seed = 7", "seed = 0") != scratch.text("other.toml"));
}

#[test]
fn the_first_version_of_the_model_file_still_reads() {
    let scratch = Scratch::new().with_samples();
    scratch.write("m.toml", std::fs::read(project("tests/fixtures/pairs-v1.toml")).unwrap());
    let scores = scratch.json("eval m.toml 4.olr --json");
    assert_eq!(scores["entities"]["computer_score"]["size"], 1);
    assert!(number(&scores["entities"]["computer_score"]["accuracy"]) > 0.99);
    assert!(number(&scores["entities"]["ball"]["size"]) > 1.0);
}

#[test]
fn bad_models_and_flags_are_refused() {
    let scratch = learned("--reduce ib2");
    let text = scratch.text("m.toml");
    for (changed, words) in [
        (
            text.replacen("version = 3", "version = 9\nnovel = true", 1),
            &["version 9", "upgrade"][..],
        ),
        (text.replacen("position=1", "position=-1", 1), &["line", "position=-1"]),
        (text.replacen("position=1", "bat.position=1", 1), &["bat", "ball"]),
        (text[..text.len() / 2].to_owned(), &["line"]),
        (String::new(), &["another sort of file"]),
    ] {
        scratch.write("bad.toml", changed);
        scratch.fails("eval bad.toml 4.olr", &[&["bad.toml"], words].concat());
    }
    scratch.fails("eval 4.olr m.toml", &["4.olr", "wrote, first"]);
    scratch.fails("eval missing.toml 4.olr", &["missing.toml"]);
    scratch.fails("eval m.toml 4.olr --predictions m.toml --force", &["also an input"]);
    scratch.fails("learn 1.olr -o m.toml", &["--force"]);
    assert!(scratch.text("m.toml") == text);
    for (flag, word) in [
        ("--reduce drop9", "DROP5"),
        ("--weight speed=1", "velocity"),
        ("--weight bat.position=1", "computer"),
        ("--action-distance up,jump=1", "jump"),
        ("--neighbours 0", "from 1"),
    ] {
        scratch.fails(&format!("learn 1.olr -o new.toml --model pairs {flag}"), &[word]);
    }
    assert!(!scratch.path("new.toml").exists());
}

#[test]
fn table_one_holds_out_the_last_recording_as_eval_would() {
    let scratch = learned("--tracker difference");
    scratch.write("s.toml", "methods = ['IB2']\nfolds = 3\nanimation_frames = 10");
    let line = "experiment table-one --settings s.toml --json --data 1.olr";
    let results = scratch.json(&format!("{line} 4.olr --out a"));
    assert_eq!(results["cells"].as_array().unwrap().len(), 6);
    let scores = scratch.json("eval m.toml 4.olr --json");
    for entity in MOVING {
        let (held_out, score) =
            (cell(&results, "held-out", "1", entity), &scores["entities"][entity]);
        assert_eq!(held_out["methods"][0]["accuracy"], score["accuracy"]);
        assert_eq!(held_out["baseline"], score["baseline"]);
        assert!(number(&held_out["methods"][1]["retained"]) < 0.7);
    }
    succeeds(scratch.command(&format!("{line} 4.olr --out b")).env("RAYON_NUM_THREADS", "1"));
    assert!(scratch.text("a/table-one/results.json") == scratch.text("b/table-one/results.json"));
    assert!(scratch.text("a/index.html").contains("data:image/gif"));
    let by_rules = scratch.json("eval a/table-one/rules.toml 4.olr --json");
    assert_eq!(results["rules"].as_array().unwrap().len(), 5);
    for cell in results["rules"].as_array().unwrap() {
        assert_eq!(
            cell["accuracy"],
            by_rules["entities"][cell["entity"].as_str().unwrap()]["accuracy"]
        );
    }

    let alone = scratch.json(&format!("{line} --out c"));
    assert_eq!(alone["cells"].as_array().unwrap().len(), 3);
    scratch.fails(&format!("{line} 1.olr --out d"), &["1.olr", "once"]);
}

#[test]
#[ignore = "needs ONLOOKER_DATA"]
fn table_one_on_human_play_stays_near_the_paper() {
    let scratch = Scratch::new();
    scratch.write("s.toml", "methods = []\nanimation_frames = 10");
    let mut command = scratch.command("experiment table-one --settings s.toml --game pong --json");
    let printed = succeeds(command.arg("--data").arg(data("pong-human")));
    let results: Value = serde_json::from_str(&printed.stdout).unwrap();
    assert_eq!(results["cells"].as_array().unwrap().len(), 24);
    for row in ["1", "2", "3"] {
        for (entity, least) in MOVING.into_iter().zip([0.91, 0.85, 0.78]) {
            let accuracy = number(&cell(&results, "paper", row, entity)["accuracy"]);
            assert!(accuracy >= least, "{entity} in row {row}: {accuracy}");
        }
    }
}
