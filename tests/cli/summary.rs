//! Scores, lives and episodes from the pixels of real games, against the console's memory.

use std::collections::{BTreeMap, BTreeSet};

use onlooker_scene::Buttons;
use serde_json::{Value, json};

use crate::support::Scratch;

fn episodes(scratch: &Scratch, file: &str) -> Vec<Value> {
    scratch.json(&format!("summary {file} --json"))["sessions"][0]["episodes"]
        .as_array()
        .unwrap()
        .clone()
}

/// The rows of `track`'s CSV, by column.
fn rows(scratch: &Scratch, file: &str) -> Vec<BTreeMap<String, String>> {
    scratch.ok(&format!("track {file} -o tracks.csv --force"));
    let text = scratch.text("tracks.csv");
    let mut lines = text.lines().map(|line| Vec::from_iter(line.split(',').map(String::from)));
    let header = lines.next().unwrap();
    assert_eq!(header[14..], ["pointer", "label", "value", "camera_x", "camera_y"]);
    lines.map(|cells| header.iter().cloned().zip(cells).collect()).collect()
}

#[test]
fn breakout_s_games_have_the_scores_in_memory_and_the_random_player_soon_starts_the_next() {
    let scratch = Scratch::new();
    scratch.ok("record breakout -o play.olr --player random --frames 6000 --seed 1 --ram");
    let (steps, found) = (scratch.steps("play.olr"), episodes(&scratch, "play.olr"));
    let reset = |frame: usize| steps[frame].input.buttons().contains(Buttons::RESET);
    let restarts = Vec::from_iter((100..steps.len()).filter(|&at| reset(at) && !reset(at - 1)));
    assert!(found.len() == restarts.len() + 1 && found.len() > 3, "{found:?} {restarts:?}");
    for (number, (episode, &next)) in found.iter().zip(&restarts).enumerate() {
        // The score is in binary-coded decimal.
        let points = steps[next - 1].ram[77];
        assert_eq!(episode["score"], points / 16 * 10 + points % 16, "{episode}");
        assert_eq!(episode["lives_lost"], 5, "{episode}");
        let wait = next as u64 - episode["end"].as_u64().unwrap();
        assert!(number == 0 || wait < 60, "{episode} is followed at {next}");
    }
    // The first game ends with a long show of colours.
    let rows = rows(&scratch, "play.olr");
    let later = rows.iter().filter(|row| row["frame"].parse::<usize>().unwrap() > restarts[0] + 10);
    let labels = BTreeSet::from_iter(later.map(|row| row["label"].clone()));
    assert_eq!(Vec::from_iter(labels), ["lives", "player", "red 2x4", "score"]);
}

#[test]
fn a_game_that_scores_nothing_counts_in_the_mean() {
    let scratch = Scratch::new();
    for seed in [0, 2] {
        scratch.ok(&format!("record breakout -o s/{seed}.olr --player random --seed {seed} --games 1 --participant P01"));
    }
    let summary = scratch.json("summary s --json");
    let scores = [0, 1].map(|at| summary["sessions"][at]["episodes"][0]["score"].as_f64().unwrap());
    let mean = &summary["participants"][0]["measures"][0];
    assert!(scores.contains(&0.0), "{scores:?}");
    assert_eq!(
        (&mean["count"], &mean["value"]),
        (&json!(2), &json!(scores[0].midpoint(scores[1])))
    );
}

#[test]
fn lives_are_found_where_none_show_before_the_first_game() {
    let scratch = Scratch::new();
    scratch.ok("record ms_pacman -o play.olr --player random --frames 2400");
    assert_eq!(episodes(&scratch, "play.olr")[0]["lives_lost"], 3);
}

#[test]
fn pong_s_score_is_the_player_s_less_the_computer_s_in_every_format() {
    let scratch = Scratch::new();
    scratch.ok("record pong -o play.olr --player random --frames 1500 --ram --participant =P1");
    let ram = scratch.steps("play.olr").pop().unwrap().ram;
    let (own, other) = (i64::from(ram[14]), i64::from(ram[13]));
    assert!(other > own);
    assert_eq!(
        episodes(&scratch, "play.olr"),
        [
            json!({"start": 0, "end": 1500, "score": own - other, "lives_lost": null, "finished": false})
        ]
    );
    let csv = scratch.ok("summary play.olr play.olr --csv -o out.csv").stdout;
    assert_eq!(csv.trim(), scratch.text("out.csv").trim());
    assert_eq!(
        csv.matches(&format!("play.olr,'=P1,1,0,1500,25.0,{},,", own - other)).count(),
        1,
        "{csv}"
    );
    scratch.fails("summary play.olr -o out.csv", &["--force"]);
    let rows = rows(&scratch, "play.olr");
    let last =
        |label: &str| rows.iter().rfind(|row| row["label"] == label).unwrap()["value"].clone();
    assert_eq!(
        [last("score"), last("opponent's score"), last("ball")],
        [own.to_string(), other.to_string(), String::new()]
    );
}

#[test]
fn a_game_that_is_cut_before_its_last_point_is_drawn_still_counts_it() {
    let scratch = Scratch::new();
    scratch.ok("record pong -o play.olr --player random --frames 2000 --ram");
    let steps = scratch.steps("play.olr");
    let scored = (1..steps.len()).rfind(|&at| steps[at].ram[13] > steps[at - 1].ram[13]).unwrap();
    let points = i64::from(steps[scored].ram[14]) - i64::from(steps[scored].ram[13]);
    for (end, score) in [(scored, points), (scored - 25, points + 1)] {
        scratch.ok(&format!("export play.olr -o cut.olr --frames ..{end} --force"));
        assert_eq!(episodes(&scratch, "cut.olr")[0]["score"], score, "cut at {end}");
    }
}

#[test]
fn kaboom_has_several_bombs_at_once() {
    let scratch = Scratch::new();
    scratch.ok("record kaboom -o play.olr --player random --frames 1200 --seed 1");
    let rows = rows(&scratch, "play.olr");
    let bombs = rows.iter().filter(|row| {
        row["frame"] == "250" && row["role"] == "moving" && row["width"].parse::<u8>().unwrap() <= 6
    });
    assert_eq!(bombs.count(), 4);
}

#[test]
fn a_ship_that_turns_on_the_spot_is_the_player() {
    let scratch = Scratch::new();
    scratch.ok("record asteroids -o play.olr --player random --frames 1800 --seed 1");
    let rows = rows(&scratch, "play.olr");
    let player = rows.iter().find(|row| row["label"] == "player").unwrap();
    let [x, y] = ["x", "y"].map(|axis| player[axis].parse::<i32>().unwrap());
    assert!((x - 80).abs() < 12 && (y - 105).abs() < 16, "{player:?}");
}
