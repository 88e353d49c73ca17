//! `imitate learn`, `score`, `play` and `judge`, and their experiments.

use std::ops::ControlFlow;

use onlooker_files::output::{Existing, Output};
use onlooker_imitation::{Imitator, ModelPlayer, Play};
use onlooker_play::games::game::{Game, GameOptions};
use onlooker_play::games::players::{Player, RandomPlayer, Restarting, Starter, Steering};
use onlooker_play::games::profile::Profile;
use onlooker_play::games::record::record;
use onlooker_play::sources::source::Source;
use onlooker_play::sources::tracker::{OnlineTracker, TrackerModel};
use onlooker_recording::Step;
use onlooker_scene::{Event, Input};
use serde_json::Value;

use crate::scores::Scores;
use crate::support::{BINARY, Scratch, cache, data, project, succeeds};
use crate::window::Desk;

const BRIEF: &str = "--decisions 3 --restarts 1 --iterations 20";

fn with_fixtures(names: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    for name in names {
        std::fs::copy(project(&format!("tests/fixtures/{name}")), scratch.path(name)).unwrap();
    }
    scratch
}

/// The model's held-out loss over the baseline's.
fn ratio(score: &Value) -> f64 {
    score["log_loss"].as_f64().unwrap() / score["baseline_log_loss"].as_f64().unwrap()
}

/// A folder with `m.toml`, a model of the scripted player that is learned once for all tests.
pub fn with_pong_model() -> Scratch {
    static MODEL: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
        let scratch = Scratch::new().with_samples();
        scratch.ok("imitate learn 1.olr 2.olr 3.olr -o m.toml --decisions 6 --restarts 1");
        assert!(scratch.text("m.html").contains("Sensors and focus"));
        scratch.text("m.toml")
    });
    let scratch = Scratch::new().with_samples();
    scratch.write("m.toml", &*MODEL);
    scratch
}

#[test]
fn a_model_of_the_scripted_player_predicts_it_and_returns_balls() {
    let scratch = with_pong_model();
    let score = scratch.json("imitate score m.toml 4.olr --json");
    let rallies = &scratch.json("imitate play m.toml -o a.olr --frames 3000 --json")["rallies"];
    assert!(rallies["returns"].as_u64() > rallies["points_lost"].as_u64(), "{rallies}");
    Scores::default().at_most("loss over baseline", ratio(&score)).hold("imitation_scripted_pong");
    scratch.ok("verify a.olr");
    assert_eq!(scratch.json("info a.olr --json")["player"], "model");

    scratch.ok("imitate play m.toml -o b.olr --frames 600 --learn-map g.json");
    let inputs =
        |text: &str| text.split("inputs").nth(1).unwrap().lines().next().unwrap().to_owned();
    let count =
        |name| inputs(&scratch.text(name)).trim_matches(|c: char| !c.is_numeric()).parse::<u64>();
    assert!(count("g.json").unwrap() > count("m.toml").unwrap() + 50);
    scratch.ok("route g.json --from 0 --to 1 --all-edges");
}

/// Notes the sensors' values that a model acts on.
struct Noted<'a>(Restarting<ModelPlayer<'a>>, Vec<Vec<u16>>);

impl Player for Noted<'_> {
    fn act(&mut self, events: &mut Vec<Event>) -> anyhow::Result<Option<Input>> {
        self.0.act(events)
    }

    fn watch(&mut self, step: &Step, sound: &[i16]) -> anyhow::Result<()> {
        self.0.watch(step, sound)?;
        self.1.push(self.0.player.sensors().to_vec());
        Ok(())
    }
}

fn pong() -> Game {
    let options = GameOptions { program: Some(BINARY.into()), ..Default::default() };
    Game::find("pong".as_ref(), &options, &cache()).unwrap()
}

/// Writes `a.olr`.
fn record_into(scratch: &Scratch, game: &Game, player: &mut dyn Player, frames: u64) {
    let mut core = game.start().unwrap();
    let header = game.header(core.info(), onlooker_recording::PlayerKind::Model).unwrap();
    let output = Output::claim(&scratch.path("a.olr"), Existing::Keep, &[]).unwrap();
    record(&mut core, player, &header, &output, Some(frames), |_| ControlFlow::Continue(()))
        .unwrap();
}

#[test]
fn games_that_end_by_a_model_s_limit_are_finished_in_their_file() {
    let (scratch, game) = (Scratch::new(), pong());
    let tracker = TrackerModel::fit(&Source::samples()[..1], &Default::default()).unwrap();
    let starter = Starter::of_model(&game, &tracker, [Some(21), None]);
    record_into(&scratch, &game, &mut starter.around(RandomPlayer::new(1)).for_games(2), 18_000);
    let games = &scratch.json("summary a.olr --json")["sessions"][0]["episodes"];
    assert!((0..2).all(|at| games[at]["finished"] == true) && games[2].is_null(), "{games}");
}

#[test]
fn live_play_senses_exactly_what_training_would() {
    let (scratch, game) = (with_pong_model(), pong());
    let imitator = Imitator::open(&scratch.path("m.toml")).unwrap();
    let mut player = Noted(ModelPlayer::new(&imitator, &game, 1).unwrap(), Vec::new());
    record_into(&scratch, &game, &mut player, 1500);

    let recording = Play::Recordings(vec![Source::open(&scratch.path("a.olr")).unwrap()]);
    let steps = imitator.senses().steps(&recording, &|_| {}).unwrap();
    let sensors = steps.sequences().flatten().map(|step| &step[..steps.shape().sensors().len()]);
    assert!(sensors.eq(player.1.iter().map(Vec::as_slice)));
    assert!(player.1.iter().collect::<std::collections::BTreeSet<_>>().len() > 100);
}

#[test]
fn the_window_shows_the_same_game_as_headless_play() {
    let desk = Desk::open(with_pong_model(), "imitate play m.toml -o out.olr --seed 2");
    desk.play(200);
    desk.send("key Escape");
    let scratch = desk.finish();
    let watched = scratch.steps("out.olr");
    scratch.ok(&format!("imitate play m.toml -o b.olr --seed 2 --frames {}", watched.len()));
    assert!(watched.iter().map(|it| it.input).eq(scratch.steps("b.olr").iter().map(|it| it.input)));
}

#[test]
fn a_game_with_no_profile_is_mapped_learned_played_and_judged() {
    let scratch = Scratch::new();
    scratch.ok("record boxing -o a.olr --player random --frames 1500");
    assert!(scratch.json("map a.olr -o g.json --graph-only --json")["nodes"].as_u64() > Some(9));
    scratch.ok(&format!("imitate learn a.olr -o m.toml --no-page {BRIEF}"));
    let line = "imitate judge m.toml a.olr --games 4 --frames 1500 --clips 1 --json";
    let players = &scratch.json(line)["players"];
    Scores::default()
        .at_most("action distance", players[1]["action_distance"].clone())
        .at_most("position distance", players[1]["position_distance"].clone())
        .hold("judge_random_boxing");
}

#[test]
fn version_one_files_are_read_and_newer_ones_refused() {
    let names = ["imitation-v1.toml", "schema-v1.toml", "blind-answers-v1.json"];
    let scratch = with_fixtures(&[&names[..], &["steps.csv", "blind-key-v1.json"]].concat());
    scratch.write("judgement/key.json", scratch.bytes("blind-key-v1.json"));
    let lines = [
        "imitate score imitation-v1.toml steps.csv --json",
        "imitate learn steps.csv --schema schema-v1.toml -o m.toml --json",
        "imitate judge --answers blind-answers-v1.json --json",
    ];
    let [score, learned, verdicts] = lines.map(|line| scratch.json(line));
    assert!(ratio(&score) < 0.9 && score["sequences"] == 2);
    assert_eq!(learned["low"][0], "side, step[-1]");
    assert_eq!(verdicts["overall"]["accuracy"], 2.0 / 3.0);
    assert!((verdicts["overall"]["p_value"].as_f64().unwrap() - 0.5).abs() < 1e-9);
    for (name, line) in names.into_iter().zip(lines) {
        let newer = scratch.text(name).replace("version = 1", "version = 6");
        scratch.write(name, newer.replace("\"version\": 1", "\"version\": 2"));
        scratch.fails(line, &[name, "upgrade"]);
    }
}

#[test]
fn a_model_of_version_two_keeps_its_rate() {
    let scratch = with_fixtures(&["imitation-v2.toml"]).with_samples();
    scratch.fails("imitate score imitation-v2.toml 1.olr", &["the model has 15"]);
}

#[test]
fn a_model_of_version_four_knows_what_it_learned_from() {
    let scratch = with_fixtures(&["imitation-v4.toml"]).with_samples();
    let results = scratch.json("imitate judge imitation-v4.toml 1.olr --played 2.olr --json");
    assert_eq!(results["held_out"], false);
}

#[test]
fn a_model_of_version_three_plays_by_its_calibration_which_can_be_edited() {
    let scratch = with_fixtures(&["imitation-v3.toml"]);
    let text = scratch.text("imitation-v3.toml");
    let power = text.lines().find(|line| line.starts_with("power = ")).unwrap();
    let inputs = |text: &str| {
        scratch.write("m.toml", text);
        scratch.ok("imitate play m.toml -o a.olr --frames 900 --force");
        Vec::from_iter(scratch.steps("a.olr").into_iter().map(|it| it.input))
    };
    assert_ne!(inputs(&text), inputs(&text.replace(power, "power = 0.2")));
    scratch.write("m.toml", text.replace(power, "power = -1"));
    scratch.fails("imitate play m.toml -o b.olr", &["m.toml", "`power`"]);
}

#[test]
fn a_model_of_version_five_heeds_its_rules_which_can_be_edited() {
    let scratch = with_fixtures(&["imitation-v5.toml"]);
    let text = scratch.text("imitation-v5.toml");
    let heed = text.lines().find(|line| line.starts_with("heed = ")).unwrap();
    let lost = |text: &str| {
        scratch.write("m.toml", text);
        let played = scratch.json("imitate play m.toml -o a.olr --frames 2500 --force --json");
        played["rallies"]["points_lost"].as_u64().unwrap()
    };
    assert!(2 * lost(&text) < lost(&text.replace(heed, "heed = 0.3")));
    for (from, to, word) in [(heed, "heed = 0", "`heed`"), ("keep going", "keep gong", "`rules`")] {
        scratch.write("m.toml", text.replace(from, to));
        scratch.fails("imitate play m.toml -o b.olr", &["m.toml", word]);
    }
}

#[test]
fn a_calibration_holds_no_model_still_that_has_long_had_nothing_to_catch() {
    let scratch = with_fixtures(&["imitation-v5.toml"]);
    let text = scratch.text("imitation-v5.toml");
    let rhythm = text.lines().find(|line| line.starts_with("rhythm = ")).unwrap();
    let holds = [1, 2, 3, 4, 5, 6, 7, 9, 12, 17, 23, 33, 49, 80, 130];
    let rests = holds.map(|steps| format!("[[1, {steps}], [0, 1, 0, 0]]")).join(", ");
    let text = text.replace(rhythm, &format!("rhythm = [{rests}]"));
    let presses = |text: &str| {
        scratch.write("m.toml", text);
        scratch.ok("imitate play m.toml -o a.olr --frames 1200 --force");
        scratch.json("summary a.olr --json")["sessions"][0]["presses_a_minute"].as_f64().unwrap()
    };
    assert_eq!(presses(&text), 0.0);
    // It has no map, so this catch never reads anything.
    let catch = "[calibration.catch]\nreads = \"";
    assert!(presses(&text.replace(catch, &format!("{catch}node.x + "))) > 100.0);
}

/// Glides a mouse toward where the ball was heading some frames ago.
struct Mouse {
    steering: Steering,
    tracker: OnlineTracker,
    balls: Vec<Option<i32>>,
    place: i32,
    profile: Profile,
}

const MOUSE_DELAY: usize = 8;

impl Player for Mouse {
    fn act(&mut self, _: &mut Vec<Event>) -> anyhow::Result<Option<Input>> {
        if let Some(switches) = self.profile.startup_input(self.balls.len() as u64) {
            return Ok(Some(switches.into()));
        }
        let seen = |ago| self.balls.iter().rev().nth(MOUSE_DELAY + ago).copied().flatten();
        let gap = seen(0).zip(seen(2)).map_or(0, |(now, was)| now + 6 * (now - was) - self.place);
        self.place +=
            [(12, 8), (5, 3), (2, 1)].iter().find(|it| gap.abs() >= it.0).map_or(0, |it| it.1)
                * gap.signum();
        let mut input = Input { pointer: Some([0, self.place as i16]), ..Input::default() };
        input.pads[0] = self.steering.toward(self.place as f32 + 0.5);
        Ok(Some(input))
    }

    fn watch(&mut self, step: &Step, _: &[i16]) -> anyhow::Result<()> {
        let ball = self.tracker.kinds().iter().position(|it| it.name == "ball").unwrap();
        let scene = self.tracker.see(&step.frame, &step.input);
        self.balls.push(scene.of_kind(ball).map(|it| it.position[1] + 2));
        Ok(())
    }
}

#[test]
fn a_scripted_mouse_is_imitated_with_a_mouse_and_its_delay_is_found() {
    let (scratch, game) = (Scratch::new(), pong());
    let tracker = TrackerModel::fit(&Source::samples()[..1], &Default::default()).unwrap().live();
    let steering = Steering::for_mouse(&game).unwrap();
    let profile = game.profile.clone();
    let mut mouse = Mouse { steering, tracker, balls: Vec::new(), place: 110, profile };
    record_into(&scratch, &game, &mut mouse, 9000);
    let learned = scratch.json(&format!("imitate learn a.olr -o m.toml --no-page --json {BRIEF}"));
    assert!(learned["delay"].as_u64().unwrap().abs_diff(MOUSE_DELAY as u64) <= 2, "{learned}");
    assert!(scratch.text("m.toml").contains(r#"motion = ["mouse"]"#));
    let players = &scratch
        .json("imitate judge m.toml a.olr --games 2 --frames 3000 --clips 1 --json")["players"];
    Scores::default()
        .at_least("return ratio", players[1]["return_ratio"].clone())
        .hold("judge_scripted_mouse");
    assert!(players[1]["return_share"].as_f64() > players[2]["return_share"].as_f64());
    scratch.ok("verify judgement/model-1.olr");
    assert!(
        scratch.steps("judgement/model-1.olr")[100..].iter().all(|it| it.input.pointer.is_some())
    );
}

#[test]
fn a_model_of_breakout_serves_each_ball_of_a_whole_game() {
    let scratch = Scratch::new();
    scratch.ok("record breakout -o a.olr --player random --frames 6000 --seed 1");
    scratch.ok(&format!("imitate learn a.olr -o m.toml --no-page {BRIEF}"));
    scratch.ok("imitate play m.toml -o b.olr --games 1");
    let episodes = &scratch.json("summary b.olr --json")["sessions"][0]["episodes"];
    assert_eq!(
        (episodes.as_array().unwrap().len(), &episodes[0]["lives_lost"]),
        (1, &5.into()),
        "{episodes}"
    );
    let model =
        &scratch.json("imitate judge m.toml a.olr --played b.olr --clips 1 --json")["players"][1];
    assert_eq!(model["score"].as_f64(), episodes[0]["score"].as_f64().or(Some(0.0)));
}

#[test]
fn an_edited_table_takes_effect_and_a_broken_one_is_named() {
    let scratch = with_fixtures(&["imitation-v1.toml", "steps.csv"]);
    let (model, line) =
        (scratch.text("imitation-v1.toml"), "imitate score m.toml steps.csv --json");
    let loss = |text: &str| {
        scratch.write("m.toml", text);
        scratch.json(line)["log_loss"].as_f64().unwrap()
    };
    let plain = loss(&model);
    assert_eq!(loss(&model.replace("d1", "flee").replace('\n', "\r\n")), plain);
    let row = model.split("reflexive by high 1").nth(1).unwrap().lines().nth(3).unwrap();
    let with_row =
        |numbers| model.replace(row, &format!("{} = {numbers}", row.split(" = ").next().unwrap()));
    assert!((loss(&with_row("[0, 0, 5]")) - plain).abs() > 0.01);
    scratch.ok("imitate learn steps.csv --start m.toml -o m.toml --force");
    for numbers in ["[1, 2]", "[0, 0, 0]", "[1, -1, 1]", "[nan, 1, 1]", "'many'"] {
        scratch.write("m.toml", with_row(numbers));
        scratch.fails(line, &["m.toml", "reflexive by high 1", "d1 | health"]);
    }
}

#[test]
fn bad_input_gets_a_message_or_a_finite_score() {
    let scratch = with_fixtures(&["schema-v1.toml", "steps.csv"]);
    let (schema, steps) = (scratch.text("schema-v1.toml"), scratch.text("steps.csv"));
    let learn = "imitate learn steps.csv --schema s.toml -o m.toml";
    for (from, to, word) in [
        ("\"health\"", "\"armour\"", "nothing named `armour`"),
        ("step[-1]", "step", "gives away"),
        ("[50]", "[50, 20]", "rise"),
        ("focus = 4", "focus = [4, 1]", "`focus` weights"),
        ("range[-1]", "side", "needs numbers"),
        ("reads = \"soon\"", "raeds = \"soon\"", "raeds"),
    ] {
        scratch.write("s.toml", schema.replace(from, to));
        scratch.fails(learn, &[word]);
    }
    scratch.fails("imitate learn steps.csv -o m.toml", &["steps.csv", "--actions"]);
    scratch.write("empty.csv", steps.lines().next().unwrap());
    scratch.fails("imitate learn empty.csv --actions step -o m.toml", &["empty.csv", "row"]);
    assert!(!scratch.path("m.toml").exists());

    let markup = steps.replace("axe", "<script>").replace("bow", "\"=1+\"\"2\"");
    scratch.write("markup.csv", &markup);
    scratch.write("unseen.csv", markup.replace("left", "up").replace("yes", ""));
    for model in ["chameleon", "lehy"] {
        let flags = format!("--schema schema-v1.toml -o m.toml --force --model {model}");
        scratch.ok(&format!("imitate learn markup.csv {flags}"));
        assert!(!scratch.text("m.html").contains("<script"));
        assert!(ratio(&scratch.json("imitate score m.toml unseen.csv --json")).is_finite());
    }
    assert!(scratch.ok("imitate score m.toml unseen.csv").stderr.contains("such as \"up\""));
    scratch.fails("imitate play m.toml -o a.olr", &["learned from tables"]);

    let scratch = scratch.with_samples();
    scratch.fails("imitate score m.toml 1.olr", &["1.olr", "table"]);
    scratch.ok("export 1.olr -o silent.gif --frames 200..260");
    scratch.fails("imitate learn silent.gif -o n.toml", &["silent.gif", "no inputs"]);
}

#[test]
fn traces_need_no_schema_and_threads_change_nothing() {
    let scratch = Scratch::new();
    // Two players who run round a square, and turn at its corners.
    let rows = (0..1200).flat_map(|tick| {
        [("a", 0), ("b", 16)].map(|(player, lead)| {
            let (side, along) = ((tick + lead) / 8 % 4, (tick + lead) % 8 * 40);
            let along = along + (tick + lead) % 7;
            let [x, y] = [[along, 0], [320, along], [320 - along, 320], [0, 320 - along]][side];
            format!("{player},{},{x},{y},{}\n", tick as f64 / 10.0, 100 - tick % 90)
        })
    });
    scratch.write("m.csv", rows.fold("player,t,x,y,health\n".to_owned(), |text, row| text + &row));
    scratch.write("m_items.csv", "x,y\n320,0\n0,320\n");
    let learn = "imitate learn m.csv --players a -o m.toml --no-page --force --seed 4";
    scratch.ok(learn);
    let model = scratch.text("m.toml");
    assert!(["other.", "pickup.", "node.", "health"].iter().all(|name| model.contains(name)));
    let score = scratch.json("imitate score m.toml m.csv --players b --json");
    assert!(ratio(&score) < 0.9, "{score}");
    succeeds(scratch.command(learn).env("RAYON_NUM_THREADS", "1"));
    assert_eq!(scratch.text("m.toml"), model);

    let rows = &scratch.json("experiment imitation-sgng --quick --data m.csv --json")["rows"];
    let senses_map = |row: usize| rows[row]["sensors"].to_string().contains("node.");
    assert!(senses_map(0) && !senses_map(2));
}

#[test]
fn the_planted_experiment_repeats_exactly() {
    let (scratch, line) = (Scratch::new(), "experiment imitation-planted --quick --force --json");
    let first = scratch.ok(line).stdout;
    assert_eq!(succeeds(scratch.command(line).env("RAYON_NUM_THREADS", "1")).stdout, first);
    assert!(first.contains("over_truth") && !first.contains("null"));
    assert!(scratch.text("onlooker-results/index.html").contains("Recovery of planted"));
}

#[test]
#[ignore = "needs ONLOOKER_DATA"]
fn people_are_predicted_better_than_by_their_last_action_and_their_model_plays() {
    let scratch = Scratch::new();
    for number in 1..=4 {
        let name = format!("pong-human/human-{number}.npz");
        std::fs::copy(data(&name), scratch.path(&format!("{number}.npz"))).unwrap();
    }
    scratch.ok("imitate learn 1.npz 2.npz 3.npz --game pong -o m.toml --no-page");
    let pong = ratio(&scratch.json("imitate score m.toml 4.npz --json"));
    scratch.ok("imitate play m.toml -o a.olr");
    scratch.ok("verify a.olr");
    let pushes = scratch.steps("a.olr").into_iter().map(|it| it.input.pads[0].buttons.direction());
    assert!(pushes.filter(|push| push[1] != 0).count() > 100);

    std::fs::copy(data("quake/dm2_4on4.csv"), scratch.path("dm2.csv")).unwrap();
    scratch.ok(&format!("imitate learn dm2.csv --players 0,1,2,4 -o q.toml --no-page {BRIEF}"));
    let quake = ratio(&scratch.json("imitate score q.toml dm2.csv --players 5,6,8,9 --json"));
    Scores::default()
        .at_most("tool-assisted Pong", pong)
        .at_most("Quake", quake)
        .hold("imitation_loss_over_baseline");
}
