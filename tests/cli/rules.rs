//! Learning rules, `explain` and `simulate`.

use std::sync::LazyLock;

use onlooker_recording::{Reader, Step, Writer};
use serde_json::Value;

use crate::behaviour::{MOVING, number};
use crate::scores::Scores;
use crate::support::{Scratch, data, project, succeeds};
use crate::window::Desk;

/// The samples, and the rules of the first three as `m.toml`.
fn learned() -> Scratch {
    static MODEL: LazyLock<String> = LazyLock::new(|| {
        let scratch = Scratch::new().with_samples();
        scratch.ok("learn 1.olr 2.olr 3.olr -o m.toml");
        scratch.text("m.toml")
    });
    let scratch = Scratch::new().with_samples();
    scratch.write("m.toml", &*MODEL);
    scratch
}

/// Writes `e.toml`, in which an entity's list starts with one more line. Gives that line's number.
fn with_first_rule(scratch: &Scratch, entity: &str, rule: &str) -> usize {
    let (text, heading) = (scratch.text("m.toml"), format!("object {entity}\n"));
    scratch.write("e.toml", text.replacen(&heading, &format!("{heading}{rule}\n"), 1));
    text[..text.find(&heading).unwrap()].lines().count() + 2
}

/// The accuracy of each moving object, which must beat its best trivial guess.
fn accuracies(evaluation: &Value) -> Scores {
    let mut scores = Scores::default();
    for entity in MOVING {
        let score = &evaluation["entities"][entity];
        assert!(number(&score["accuracy"]) > number(&score["baseline"]), "{entity}: {score}");
        scores.at_least(&format!("{entity} accuracy"), score["accuracy"].clone());
    }
    scores.at_least("ball events", evaluation["entities"]["ball"]["event_accuracy"].clone());
    scores
}

/// Where the pixels of a colour are, on average, between the walls of a simulated frame.
fn row_of(step: &Step, colour: impl Fn([u8; 3]) -> bool) -> usize {
    let rows =
        Vec::from_iter((36..192).filter(|y| (0..160).any(|x| colour(step.frame.colour(x, *y)))));
    rows.iter().sum::<usize>() / rows.len().max(1)
}

fn is_green([red, green, _]: [u8; 3]) -> bool {
    green > red.saturating_add(40)
}

#[test]
fn rules_foretell_unseen_scripted_play() {
    accuracies(&learned().json("eval m.toml 4.olr --json")).hold("rules_scripted_pong");
}

#[test]
#[ignore = "needs ONLOOKER_DATA"]
fn rules_foretell_unseen_human_play() {
    let (scratch, play) = (Scratch::new(), |at: u32| data(&format!("pong-human/human-{at}.npz")));
    succeeds(scratch.command("learn --game pong -o m.toml").args([1, 2, 3].map(play)));
    let json = |line: &str| {
        serde_json::from_str::<Value>(&succeeds(scratch.command(line).arg(play(4))).stdout).unwrap()
    };
    let followed = json("simulate m.toml --json --frames 1 --follow");
    accuracies(&json("eval m.toml --json"))
        .at_least("ball horizon", followed["entities"]["ball"]["median_horizon"].clone())
        .hold("rules_tool_assisted_pong");
}

#[test]
fn a_change_from_one_frame_on_changes_no_prediction_up_to_that_frame() {
    let scratch = learned();
    scratch.ok("learn 1.olr -o pairs.toml --model pairs");
    let (own, other) = (scratch.steps("4.olr"), scratch.steps("3.olr"));
    let predictions = |model: &str, changed_from: usize| {
        let header = Reader::open(&scratch.path("4.olr")).unwrap().header().clone();
        let mut writer = Writer::new(Vec::new(), &header).unwrap();
        for frame in 0..900 {
            let mut step =
                if frame < changed_from { own[frame].clone() } else { other[frame + 2000].clone() };
            // The input that leads to a frame is known before that frame is.
            if frame == changed_from {
                step.input = own[frame].input;
            }
            writer.push(&step, Default::default()).unwrap();
        }
        scratch.write("cut.olr", writer.finish().unwrap());
        scratch.ok(&format!("eval {model} cut.olr --predictions p.csv --force"));
        scratch.text("p.csv")
    };
    for model in ["m.toml", "pairs.toml"] {
        let whole = predictions(model, usize::MAX);
        for frame in [3, 301, 660] {
            let (changed, known) =
                (predictions(model, frame), whole.find(&format!("\n{},", frame + 1)).unwrap());
            assert!(changed[..known] == whole[..known], "{model} looks into frame {frame}");
            assert!(changed != whole);
        }
    }
}

#[test]
fn learning_repeats_on_any_number_of_threads_and_needs_no_profile() {
    let scratch = Scratch::new().with_samples();
    scratch.ok("export 1.olr -o play.gif --frames 100..1300");
    scratch.ok("learn play.gif -o a.toml");
    succeeds(scratch.command("learn play.gif -o b.toml").env("RAYON_NUM_THREADS", "1"));
    assert!(scratch.text("a.toml") == scratch.text("b.toml"));
    let scores = scratch.json("eval a.toml 4.olr --json");
    let gains = scores["entities"]
        .as_object()
        .unwrap()
        .values()
        .filter(|score| number(&score["accuracy"]) > number(&score["baseline"]) + 0.1);
    assert!(gains.count() > 0 && scores["entities"]["ball"].is_null(), "{scores}");
}

#[test]
fn explain_gives_each_rule_its_evidence_and_clips() {
    let scratch = learned();
    let rules = |line: &str| {
        scratch.json(line)["entities"]["computer"]["rules"].as_array().unwrap().clone()
    };
    let kept = rules("explain m.toml --json");
    let printed = scratch.ok("explain m.toml --entity computer").stdout;
    for rule in &kept {
        let words = rule["rule"].as_str().unwrap();
        assert!(printed.contains(words) && scratch.text("m.toml").contains(words));
        assert!(number(&rule["support"]) > 0.0);
        assert!(number(&rule["held_out"][0]) >= 3.0 || rule["doubtful"] == true, "{rule}");
    }
    let brief = scratch.ok("explain m.toml --no-page").stdout;
    assert!(
        brief.lines().count() <= 24
            && brief.contains("it follows the ball's height, at 2 pixels a frame  # "),
        "{brief}"
    );
    let ball = &scratch.json("explain m.toml --json")["entities"]["ball"];
    let main = ball["main"]
        .as_array()
        .unwrap()
        .iter()
        .map(|at| &ball["rules"][at.as_u64().unwrap() as usize]["rule"]);
    assert!(
        (3..=5).contains(&main.clone().count())
            && String::from_iter(main.map(Value::to_string)).contains("score 1")
    );
    let main = kept.iter().max_by_key(|rule| rule["support"].as_u64()).unwrap();
    assert!(number(&main["held_out_accuracy"]) > 0.98 && number(&main["held_out_support"]) > 500.0);
    let page = scratch.text("m.rules.html");
    assert_eq!(page.matches("data:image/gif").count(), kept.len());
    assert!(page.contains("commonest failure"));

    with_first_rule(&scratch, "computer", "if my y is at least 100 then move up 7");
    assert!(scratch.ok("explain e.toml --no-page").stderr.contains("1 of the rules changed"));
    assert!(rules("explain e.toml --json")[0]["support"].is_null());
    let measured = &rules("explain e.toml 4.olr --json")[0];
    assert!(number(&measured["support"]) > 1000.0 && number(&measured["held_out_accuracy"]) < 0.01);

    scratch.write("mine.html", "mine");
    scratch.fails("explain m.toml -o mine.html", &["mine.html", "--force"]);
    scratch.fails("explain m.toml --entity bat --no-page", &["bat", "computer"]);
}

#[test]
fn the_brief_can_be_pasted_in_and_edits_take_effect_or_are_refused() {
    let scratch = learned();
    let brief = scratch.ok("explain m.toml --no-page").stdout;
    let (mut entity, mut pasted) = ("", 0);
    for line in brief.lines() {
        if !line.starts_with(' ') {
            entity = line;
        } else if MOVING.contains(&entity) {
            with_first_rule(&scratch, entity, &format!("{line} in C:\\games"));
            scratch.ok("simulate e.toml --player random --frames 60");
            pasted += 1;
        }
    }
    assert!(pasted >= 5, "{brief}");

    let edit =
        |old: &str, new: &str| scratch.write("e.toml", scratch.text("m.toml").replace(old, new));
    edit("object ball\n", "object ball is bal\n");
    scratch.fails("explain e.toml", &["line", "no kind \"bal\"", "ball"]);
    edit("object computer\n", "object twin is computer\n  it moves up\nobject computer\n");
    assert!(
        scratch.ok("explain e.toml --no-page").stdout.contains("twin (computer)\n  it moves up")
    );
}

#[test]
fn eval_gives_the_error_ahead_beside_constant_velocity() {
    let scores = learned().json("eval m.toml 4.olr --json");
    let furthest = scores["ahead"].as_array().unwrap().last().unwrap();
    assert_eq!(furthest["frames"], 60);
    assert!(10.0 * number(&furthest["error"]) < number(&furthest["constant_velocity_error"]));
}

#[test]
fn an_old_model_keeps_its_evidence_and_the_third_version_reads() {
    let scratch = Scratch::new().with_samples();
    for version in [1, 3] {
        let text =
            std::fs::read(project(&format!("tests/fixtures/rules-v{version}.toml"))).unwrap();
        scratch.write("m.toml", text);
        let rules = scratch.json("explain m.toml --json")["entities"]["ball"]["rules"].take();
        let measured = rules.as_array().unwrap().iter().filter(|rule| !rule["held_out"].is_null());
        assert!(measured.count() >= if version == 1 { 1 } else { 5 }, "{rules}");
        let scores = scratch.json("eval m.toml 4.olr --json");
        assert!(number(&scores["entities"]["computer"]["accuracy"]) > 0.99, "{scores}");
    }
}

#[test]
fn a_mistake_in_the_rules_is_reported_by_line() {
    let scratch = learned();
    let line = with_first_rule(&scratch, "ball", "if computer is abov me then vanish");
    scratch.write("e.toml", format!("\u{feff}{}", scratch.text("e.toml").replace('\n', "\r\n")));
    for command in ["eval e.toml 4.olr", "explain e.toml", "simulate e.toml --player random"] {
        scratch.fails(command, &["e.toml", &format!("line {line}:"), "computer is above me"]);
    }
    scratch.fails("learn 1.olr -o x.toml --model rules --reduce cnn", &["--model pairs"]);
    scratch.fails("learn 1.olr -o x.toml --most-rules 0", &["from 1"]);
    scratch.ok("learn 1.olr -o pairs.toml --reduce cnn");
    scratch.fails("explain pairs.toml", &["pairs.toml", "--model rules"]);
    scratch.fails("simulate m.toml", &["window", "--player random"]);
    scratch.fails("simulate m.toml --player random -o x.txt", &["x.txt", ".gif"]);
    scratch.fails("simulate m.toml --follow 4.olr --start 9999 --json", &["4.olr", "4561"]);
}

#[test]
fn the_first_version_of_the_rules_file_still_reads() {
    let scratch = Scratch::new().with_samples();
    scratch.write("m.toml", std::fs::read(project("tests/fixtures/rules-v1.toml")).unwrap());
    accuracies(&scratch.json("eval m.toml 4.olr --json")).hold("rules_of_version_1");
    scratch.ok("explain m.toml");
    assert!(scratch.text("m.rules.html").contains("data:image/gif"));
    let played = scratch.json("simulate m.toml --player random --json");
    assert!(number(&played["entities"]["ball"]["appearances"]) > 5.0, "{played}");
}

#[test]
fn the_second_version_reads_and_its_mechanics_can_be_edited() {
    let scratch = Scratch::new();
    let text = std::fs::read_to_string(project("tests/fixtures/rules-v2.toml")).unwrap();
    let play = |text: &str| {
        scratch.write("m.toml", text);
        scratch.json("simulate m.toml --player random --frames 18000 --json")
    };
    let played = play(&text);
    assert!(
        ["points", "lives_lost", "episodes"].iter().all(|key| number(&played[key]) > 0.0),
        "{played}"
    );
    let immortal = play(&text.replace("; a life is lost\n", "\n"));
    assert!(immortal["lives_lost"] == 0 && immortal["episodes"] == 0, "{immortal}");
    let line = text[..text.find("it goes straight on").unwrap()].lines().count();
    scratch.write("m.toml", text.replacen("it goes straight on", "it goes astray", 1));
    scratch.fails(
        "explain m.toml",
        &["m.toml", &format!("line {line}:"), "did you mean `it goes straight on`"],
    );
}

#[test]
fn breakout_is_learned_from_random_play_and_the_planner_plays_it_better() {
    let scratch = Scratch::new();
    scratch.ok("record breakout -o random.olr --player random --frames 14400 --seed 1");
    let trial = &scratch.json("learn random.olr -o m.toml --json")["trial"];
    assert_eq!(trial["warnings"], serde_json::json!([]));
    let brief = scratch.ok("explain m.toml --no-page").stdout;
    for words in [
        "fire is held: one appears",
        "it touches the player: it bounces",
        "the score rises",
        "a life is lost",
    ] {
        assert!(brief.contains(words), "{brief}");
    }
    scratch
        .ok("record breakout -o plan.olr --player planner --model m.toml --games 1 --frames 2400");
    scratch.ok("verify plan.olr");
    let events = &scratch.json("eval m.toml plan.olr --json")["events"];
    Scores::default()
        .at_least("the planner's awards in 40 seconds", events["points"]["happened"].clone())
        .at_least("awards foretold", events["points"]["right"].clone())
        .hold("mechanics_random_breakout");
    scratch.fails("record pong -o x.olr --player planner --model m.toml", &["breakout", "pong"]);
}

#[test]
fn learn_says_when_its_game_never_scores() {
    let scratch = Scratch::new().with_samples();
    scratch.ok("export 1.olr -o rally.olr --frames 300..500");
    assert!(scratch.ok("learn rally.olr -o m.toml").stderr.contains("never scores"));
}

#[test]
fn a_ten_minute_game_keeps_serving_and_scoring_until_a_rule_is_edited() {
    let scratch = learned();
    let game = |model: &str| {
        scratch.json(&format!("simulate {model} --player random --frames 36000 --json"))["entities"]
            .take()
    };
    let played = game("m.toml");
    for (entity, count) in [("ball", "appearances"), ("computer_score", "symbol_changes")] {
        assert!(
            number(&played[entity][count]) > 100.0
                && number(&played[entity]["last_event"]) > 35_000.0,
            "{played}"
        );
    }
    with_first_rule(&scratch, "computer", "always stay still in y");
    let points = |game: &Value| number(&game["player_score"]["symbol_changes"]);
    assert!(points(&game("e.toml")) > points(&played) + 10.0);
}

#[test]
fn the_simulation_keeps_beside_a_recording() {
    let scratch = learned();
    let followed =
        scratch.json("simulate m.toml --follow 4.olr --start 700 --frames 100 -o both.olr --json");
    let horizon = followed["entities"]["ball"]["median_horizon"].clone();
    Scores::default().at_least("ball horizon", horizon).hold("free_run_scripted_pong");
    let (both, real) = (scratch.steps("both.olr"), scratch.steps("4.olr"));
    assert_eq!(both.len(), 100);
    for (both, real) in both.iter().zip(&real[701..]) {
        let differing = |shift: usize| {
            let pixels = (0..210).flat_map(|y| (0..160).map(move |x| (x, y)));
            pixels
                .filter(|&(x, y)| both.frame.colour(x + shift, y) != real.frame.colour(x, y))
                .count()
        };
        assert!(differing(0) == 0 && differing(164) < 100);
    }
    assert_ne!(both[0].frame.to_rgb(), both[99].frame.to_rgb());
}

#[test]
fn a_person_plays_the_learned_game_with_the_mouse() {
    let desk = Desk::open(learned(), "simulate m.toml -o out.olr");
    for row in [60, 170] {
        desk.send(&format!("mousemove --window WINDOW 600 {}", row * 3));
        crate::support::eventually("the paddle", || {
            is_green(desk.pixel([745, row * 3])).then_some(())
        });
    }
    desk.send("key Escape");
    let steps = desk.finish().steps("out.olr");
    assert!(row_of(steps.last().unwrap(), is_green).abs_diff(170) <= 8);
}

#[test]
fn the_experiments_set_rules_beside_trivial_guesses() {
    let scratch = Scratch::new();
    let mut scores = Scores::default();
    for game in scratch.json("experiment rules-games --quick --json")["games"].as_array().unwrap() {
        scores.at_most(game["game"].as_str().unwrap(), game["ratio"].clone());
    }
    scores.hold("rules_error_over_baseline");
    let mechanics = scratch.json("experiment mechanics --quick --json");
    assert!(number(&mechanics["learned"]["points_a_minute"]) < -10.0, "{mechanics}");
    let runs = &scratch.json("experiment rules-free-run --quick --json")["runs"];
    let median = |at: usize| number(&runs[at]["median"]);
    assert!(runs[0]["model"] == "rules" && median(0) > 2.0 * median(1).max(median(2)), "{runs}");
}
