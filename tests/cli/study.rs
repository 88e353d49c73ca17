//! A study, from a participant at the window to tables for a paper.

use onlooker_play::games::game::{Game, GameOptions};
use onlooker_play::games::players::{Player, ScriptedPlayer};
use onlooker_scene::Buttons;
use serde_json::{Value, json};

use crate::support::{BINARY, Scratch, cache, eventually, project, succeeds};
use crate::window::Desk;

/// `columns` span the paddle's travel.
fn the_mouse_steers(game: &str, columns: [i16; 5]) {
    let desk = Desk::open(Scratch::new(), &format!("record {game} -o out.olr"));
    desk.play(60);
    desk.send("key F2");
    for column in columns {
        desk.send(&format!("mousemove --window WINDOW {} 400", i32::from(column) * 840 / 160 + 3));
        desk.play(126);
    }
    desk.send("key Escape");
    let scratch = desk.finish();
    scratch.ok("verify out.olr");
    let steps = scratch.steps("out.olr");
    for column in columns {
        let pointing = steps.iter().filter(|it| it.input.pointer.is_some_and(|at| at[0] == column));
        let frame = &pointing.clone().nth(70).unwrap().frame;
        assert!(pointing.skip(70).all(|step| step.input.buttons() == Buttons::NONE));
        // In both games nothing else is on this row between the walls.
        let row = if game == "breakout" { 190 } else { 186 };
        let ground = frame.colour(if column < 80 { 120 } else { 40 }, row);
        let paddle = Vec::from_iter((8..152).filter(|&x| frame.colour(x, row) != ground));
        let middle = (paddle[0] + paddle[paddle.len() - 1]) as f32 / 2.0;
        assert!((middle - f32::from(column)).abs() <= 4.0, "{middle} for {column}");
    }
}

#[test]
fn the_mouse_steers_breakout_with_no_profile() {
    the_mouse_steers("breakout", [142, 17, 110, 48, 79]);
}

#[test]
fn the_mouse_steers_kaboom_with_no_profile() {
    the_mouse_steers("kaboom", [131, 27, 105, 52, 79]);
}

#[test]
fn a_joystick_game_with_a_made_up_paddle_records_no_presses() {
    let scratch = Scratch::new();
    let profile = std::fs::read_to_string(project("cores/games/pong.toml")).unwrap();
    scratch.write("mine.toml", profile.replace("paddle = \"y\"", "paddle = \"x\""));
    let desk = Desk::open(scratch, "record space_invaders -o out.olr --profile mine.toml");
    desk.play(80);
    desk.send("mousemove --window WINDOW 600 300");
    desk.play(84);
    desk.send("key Escape");
    let steps = desk.finish().steps("out.olr");
    assert!(steps[70..].iter().all(|step| step.input == Buttons::NONE.into()));
}

#[test]
fn a_study_waits_for_a_key_starts_the_game_and_ends_with_it() {
    let scratch = Scratch::new();
    scratch.write("brief.txt", "Break as many bricks as you can.");
    let line = "record breakout -o out.olr --study --instructions brief.txt --participant P01";
    let desk = Desk::open(scratch, line);
    eventually("the briefing", || desk.send("getwindowname WINDOW").contains("key").then_some(()));
    assert!(!desk.scratch.path("out.olr").exists());
    // Fire stays down, so that each ball is served at once.
    desk.send("keydown space");
    desk.play(100);
    assert_ne!(desk.pixel([12, 641]), [255, 80, 80], "the recording mark");
    desk.send("key F2");
    let scratch = desk.finish();
    scratch.ok("verify out.olr");
    let steps = scratch.steps("out.olr");
    assert_eq!(steps.iter().filter(|it| it.input.buttons().contains(Buttons::RESET)).count(), 4);
    let info = scratch.json("info out.olr --json");
    assert!(info["date"].as_str().unwrap().ends_with('Z') && info["late_frames"].is_u64());
    let episodes = &scratch.json("summary out.olr --json")["sessions"][0]["episodes"];
    assert_eq!((episodes.as_array().unwrap().len(), &episodes[0]["lives_lost"]), (1, &json!(5)));
    assert!(steps.len() as u64 - episodes[0]["end"].as_u64().unwrap() < 30);
}

#[test]
fn automatic_players_stop_after_so_many_games() {
    let scratch = Scratch::new();
    scratch.ok("record breakout -o bricks.olr --player random --games 3 --frames 20000");
    let episodes = &scratch.json("summary bricks.olr --json")["sessions"][0]["episodes"];
    let lost = Vec::from_iter(episodes.as_array().unwrap().iter().map(|it| &it["lives_lost"]));
    assert_eq!(lost, [5, 5, 5]);
    scratch.ok("record pong -o pong.olr --player random --games 1 --frames 20000 --ram");
    let steps = scratch.steps("pong.olr");
    let after = steps.iter().filter(|step| step.ram[13] == 21).count();
    assert!((1..400).contains(&after), "{after} frames follow the last point");
    let game = &scratch.json("summary pong.olr --json")["sessions"][0]["episodes"][0];
    assert_eq!(game["score"], -21, "a rout is no clock");
}

#[test]
fn reaction_time_finds_the_scripted_player_s_delay() {
    let (scratch, mut options) = (Scratch::new(), GameOptions::default());
    options.program = Some(BINARY.into());
    let game = Game::find("pong".as_ref(), &options, &cache()).unwrap();
    let delays = (0..20).map(|seed| {
        scratch.ok(&format!(
            "record pong -o s/{seed}.olr --player scripted --seed {seed} --frames 3000"
        ));
        ScriptedPlayer::new(&game, seed).unwrap().lag() as f64
    });
    let (delays, summary) = (Vec::from_iter(delays), scratch.json("summary s --json"));
    for (seed, delay) in delays.into_iter().enumerate() {
        let found = summary["sessions"][seed]["reaction_frames"].as_f64().unwrap();
        println!("seed {seed}: {found} for {delay}");
        assert!((found - delay).abs() <= 2.0);
    }
}

#[test]
fn a_study_counts_each_finished_game_once_under_names_that_stay_text() {
    let (scratch, odd) = (Scratch::new(), r#"[a_&%$#{}\~^<i>"`η李ð😀,x;=1"#);
    let record = |file: &str, seed: u64, label: &str, condition: &str, length: &str| {
        let line = format!(
            "record breakout -o {file} --player random --seed {seed} {length} --condition {condition} --participant"
        );
        succeeds(scratch.command(&line).arg(label));
    };
    let sessions = [(odd, "a"), (odd, "b"), ("Zoë", "a"), ("ZOE\u{308}", "B")];
    for (seed, (label, condition)) in (0..).zip(sessions) {
        record(
            &format!("{}/{seed}.olr", ["s", "elsewhere"][seed as usize / 2]),
            seed,
            label,
            condition,
            "--games 2",
        );
    }
    record("s/given-up.olr", 9, odd, "a", "--frames 400");
    std::os::unix::fs::symlink(scratch.path("elsewhere"), scratch.path("s/link")).unwrap();
    scratch.write("s/backup/0.olr", scratch.bytes("s/0.olr"));
    scratch.ok("export s/1.olr -o s/1.npz");
    scratch.write("s/damaged.olr", "no recording");

    let folder = scratch.path("s").display().to_string();
    let printed = succeeds(
        scratch.command("summary --report r --json --compare").args([odd, "zoë", &folder]),
    );
    assert!(
        printed.stderr.contains("damaged.olr is left out")
            && printed.stderr.contains("taken to be")
    );
    let summary: Value = serde_json::from_str(&printed.stdout).unwrap();
    let left_out =
        Vec::from_iter(summary["left_out"].as_array().unwrap().iter().map(|own| &own["file"]));
    assert_eq!(left_out, ["damaged.olr", "1.npz", "backup/0.olr"]);
    let mean = |file: &str| {
        let mut sessions = summary["sessions"].as_array().unwrap().iter();
        let games = &sessions.find(|own| own["file"] == file).unwrap()["episodes"];
        games[0]["score"].as_f64().unwrap().midpoint(games[1]["score"].as_f64().unwrap())
    };
    let score = &summary["comparison"]["differences"][0];
    assert_eq!(
        score["means"],
        json!([mean("s/0.olr").midpoint(mean("1.olr")), mean("2.olr").midpoint(mean("3.olr"))])
    );
    assert_eq!((&score["counts"], &score["unit"]), (&json!([2, 2]), &json!("sessions")));
    assert!(
        !summary["participants"].to_string().contains("reaction"),
        "random play reacts to nothing"
    );
    assert_eq!(scratch.text("r/lives.csv").matches(",true,").count(), 40);
    for file in ["index.html", "episodes.csv", "episodes.tex", "lives.csv"] {
        assert!(!scratch.text(&format!("r/{file}")).contains(&folder), "{file}");
    }
    assert!(!scratch.text("r/index.html").contains("<i>"));
    scratch.typeset(&["r"]);

    let within =
        scratch.json("summary s/0.olr s/1.olr elsewhere --conditions a b --measure score --json");
    let rows = within["comparison"]["differences"].as_array().unwrap();
    assert_eq!(
        (rows.len(), &rows[0]["paired"], &rows[0]["counts"]),
        (1, &json!(true), &json!([2, 2]))
    );
    scratch.fails("summary s/given-up.olr --compare P2 P3", &["P2", "choose from"]);
    scratch.fails("summary s/given-up.olr s/damaged.olr", &["damaged.olr"]);
}

#[test]
fn tests_and_intervals_hold_their_level_and_find_what_is_planted() {
    for row in
        Scratch::new().json("experiment false-alarms --quick --json")["rows"].as_array().unwrap()
    {
        let [alarms, found] = ["false_alarms", "found"].map(|key| row[key].as_f64().unwrap());
        assert!(alarms <= 0.08 && found >= 0.6, "{row}");
    }
}
