//! A study, from a participant at the window to tables for a paper.

use std::io::Cursor;

use image::AnimationDecoder;
use onlooker_play::games::game::{Game, GameOptions};
use onlooker_play::games::players::{Player, ScriptedPlayer};
use onlooker_recording::{Header, PlayerKind, Writer};
use onlooker_scene::{Buttons, Frame};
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
fn two_participants_are_compared_in_tables_that_compile() {
    let (scratch, odd) = (Scratch::new(), r"[a_&%$#{}\~^<i>");
    for (at, (name, player)) in [(odd, "scripted"), ("P2", "random")].repeat(2).iter().enumerate() {
        scratch.ok(&format!(
            "record pong -o s/{at}/play.olr --player {player} --seed {at} --frames 1500 --participant {name}"
        ));
    }
    let summary = scratch.json(&format!("summary s --compare {odd} P2 --report r --json"));
    let score = &summary["comparison"]["differences"][0];
    let own = |at: usize| summary["sessions"][at]["episodes"][0]["score"].as_f64().unwrap();
    assert_eq!(score["difference"]["value"], (own(0) + own(2) - own(1) - own(3)) / 2.0);
    assert_eq!(
        (&score["counts"], summary["participants"].as_array().unwrap().len()),
        (&json!([2, 2]), 2)
    );
    let page = scratch.text("r/index.html");
    assert!(page.contains("Learning curves") && !page.contains("<i>"));
    scratch.fails("summary s/1 --compare P2 P3", &["P3", "choose from"]);
    let inputs =
        ["episodes", "participants", "comparison"].map(|it| format!("\\input{{r/{it}}}\n\n"));
    let start = r"\documentclass{article}\usepackage{booktabs}\begin{document}";
    scratch.write("paper.tex", format!("{start}{}\\end{{document}}", inputs.concat()));
    succeeds(scratch.program("pdflatex").args(["-halt-on-error", "-no-shell-escape", "paper.tex"]));
}

/// The pictures of each clip of a blind test, and the rest of what its page holds.
fn clips(scratch: &Scratch, folder: &str) -> (Vec<Vec<Vec<u8>>>, Value) {
    let page = scratch.text(&format!("{folder}/blind-test.html"));
    let data = page.split_once("...label } = ").unwrap().1.split_once(";\n").unwrap().0;
    let data: Value = serde_json::from_str(data).unwrap();
    let pictures = |url: &Value| {
        scratch.write("clip.txt", url.as_str().unwrap().split_once(',').unwrap().1);
        let gif = scratch.program("base64").args(["-d", "clip.txt"]).output().unwrap().stdout;
        let frames = image::codecs::gif::GifDecoder::new(Cursor::new(gif)).unwrap().into_frames();
        let rgb =
            |it: image::Frame| image::DynamicImage::from(it.into_buffer()).into_rgb8().into_raw();
        frames.map(|frame| rgb(frame.unwrap())).collect()
    };
    (data["clips"].as_array().unwrap().iter().map(pictures).collect(), data)
}

#[test]
fn the_blind_test_shows_the_recorded_frames_and_counts_a_judge_once() {
    let scratch = Scratch::new();
    for seed in [1, 2] {
        scratch.ok(&format!(
            "record breakout -o {seed}.olr --player random --seed {seed} --frames 2000"
        ));
    }
    scratch.ok("imitate learn 1.olr -o m.toml --no-page --decisions 2 --restarts 1 --iterations 3");
    // The second play, as an emulator with other shades and a taller picture would show it.
    let mut other = Writer::new(Vec::new(), &Header::new(PlayerKind::Imported, 60.0)).unwrap();
    for mut step in scratch.steps("2.olr") {
        let rgb = [step.frame.to_rgb(), vec![0; 160 * 3 * 4]].concat();
        let rgb = Vec::from_iter(rgb.iter().map(|level| level ^ 2));
        step.frame = Frame::from_rgb(160, step.frame.height() + 4, &rgb).unwrap();
        other.push(&step, Default::default()).unwrap();
    }
    scratch.write("other/2.olr", other.finish().unwrap());
    for (played, folder, changes) in [("2.olr", "same", 0), ("other/2.olr", "unlike", 2)] {
        scratch
            .ok(&format!("imitate judge m.toml 1.olr --played {played} --clips 2 --out {folder}"));
        let key: Value =
            serde_json::from_str(&scratch.text(&format!("{folder}/key.json"))).unwrap();
        let (clips, data) = clips(&scratch, folder);
        assert_eq!(data["changes"].as_array().unwrap().len(), changes, "{}", data["changes"]);
        assert_eq!((clips.len(), data["reference"].as_array().unwrap().len()), (4, 1));
        for (clip, origin) in clips.iter().zip(key["clips"].as_array().unwrap()) {
            let steps = scratch.steps(origin["recording"].as_str().unwrap());
            let played =
                steps[origin["first_frame"].as_u64().unwrap() as usize..].iter().step_by(3);
            // A colour that only the model's clips show keeps its own shade.
            let is_same = |(shown, step): (&Vec<u8>, &onlooker_recording::Step)| {
                let own = step.frame.to_rgb();
                own.len() == shown.len()
                    && own.iter().zip(shown).all(|(a, b)| a == b || (changes > 0 && a ^ 2 == *b))
            };
            assert!(
                clip.len() >= 160 && clip.iter().zip(played).all(is_same),
                "{folder}: {origin}"
            );
        }
    }

    let key: Value = serde_json::from_str(&scratch.text("same/key.json")).unwrap();
    let right = Vec::from_iter(key["clips"].as_array().unwrap().iter().map(|it| &it["player"]));
    for (file, judge) in [("a", "Ann"), ("b", " ann"), ("c", ""), ("d", "Bo_")] {
        let saved = json!({"format": "onlooker-blind-answers", "version": 1, "test": key["test"], "judge": judge, "answers": right});
        scratch.write(file, saved.to_string());
    }
    let verdicts = scratch.json("imitate judge --out same --answers a a b c d --tables --json");
    assert_eq!(
        (&verdicts["overall"]["answered"], &verdicts["repeats"]),
        (&json!(8), &json!(["a", "b", "c"]))
    );
    assert!(scratch.text("same/verdicts.tex").contains(r"Bo\_ & 4 & 1 & 0.51 & 1 &"));
}
