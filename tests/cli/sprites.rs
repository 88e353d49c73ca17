//! The sprite tracker, on games that it is told nothing about.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::scores::Scores;
use crate::support::{Scratch, data, succeeds};

fn clips(results: &Value) -> impl Iterator<Item = (&str, &Value)> {
    results["clips"].as_array().unwrap().iter().map(|clip| (clip["name"].as_str().unwrap(), clip))
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// Holds each clip's scores, and checks that the tracker beats the trivial one.
fn hold_scores(results: &Value, section: &str) {
    let mut scores = Scores::default();
    for (name, clip) in clips(results) {
        scores.at_least(&format!("{name} F1"), clip["sprite"]["f1"].clone());
        scores.at_most(&format!("{name} switches"), clip["sprite"]["switches_per_1000"].clone());
        if let Some(recall) = clip["controlled"]["recall"].as_f64() {
            scores.at_least(&format!("{name} controlled recall"), recall);
        }
    }
    scores.hold(section);
    assert!(number(&results["mean"]["sprite"]) > number(&results["mean"]["median_background"]));
}

#[test]
fn every_hard_case_is_followed_and_the_steered_object_is_found() {
    let results = Scratch::new().json("experiment tracking --quick --seed 3 --json");
    assert_eq!(clips(&results).count(), 10);
    for (name, clip) in clips(&results) {
        assert_eq!(clip["controlled"]["true_id"], 1, "{name}");
    }
    hold_scores(&results, "tracking_simulated");
}

#[test]
fn h264_copies_give_the_tracks_of_the_original() {
    let scratch = Scratch::new().with_samples();
    scratch.ok("export 1.olr -o play.olr --frames 200..1400");
    scratch.ok("export play.olr -o frames/ --frames ..900");
    scratch.ok("track play.olr -o truth.txt --format mot --tracker difference --frames ..900");
    for (name, scale) in [("same", "iw:ih"), ("smooth", "3*iw:3*ih")] {
        scratch.write(&format!("clips/{name}.truth.txt"), scratch.bytes("truth.txt"));
        let line = format!(
            "-framerate 60 -pattern_type glob -i frames/*.png -vf scale={scale} -c:v libx264 \
             -preset veryfast -pix_fmt yuv420p clips/{name}.mp4"
        );
        succeeds(scratch.program("ffmpeg").args(line.split_whitespace()));
    }
    let results = scratch.json("experiment tracking --quick --data clips --json");
    assert_eq!(clips(&results).count(), 2);
    for (name, clip) in clips(&results) {
        assert!(number(&clip["sprite"]["f1"]) > 0.97, "{name}: {clip}");
    }
}

#[test]
fn kinds_from_the_sheet_take_a_profile_s_names() {
    let scratch = Scratch::new();
    scratch.ok("record boxing -o play.olr --player random --frames 1500");
    scratch.ok("track play.olr -o found.csv");
    assert_eq!(image::open(scratch.path("found.sprites.png")).unwrap().width(), 900);
    scratch.write("mine.toml", "[kinds]\nwhite = 'KIND1'\n'black boxer' = ['kind2', 'absent']");
    scratch.ok("track play.olr -o named.csv --game mine.toml --no-sheet");
    assert!(!scratch.path("named.sprites.png").exists());
    let (found, named) = (scratch.text("found.csv"), scratch.text("named.csv"));
    let name = |row: &str| row.split(',').nth(2).unwrap().to_owned();
    let black = found.lines().find(|row| row.contains(",moving,0,")).map(name).unwrap();
    let renamed = found.replace("player", "white").replace(&black, "black boxer");
    assert!(black.starts_with("black ") && renamed == named);

    // A name is accepted as it is printed, and a new one holds for other play.
    let with = |line: &str, last: &str| succeeds(scratch.command(line).arg(last));
    with("map play.olr -o m.json --entity", &black);
    with("track play.olr -o own.csv --name player=white --name", &format!("{black}=x"));
    with("track play.olr -o own.csv --game own.names.toml --force --name", "x=black boxer");
    assert!(scratch.text("own.csv") == named);
    scratch.ok("record boxing -o next.olr --player random --frames 1500 --seed 5");
    with("map next.olr -o n.json --game own.names.toml --entity", "black boxer,white");
    scratch.fails("track play.olr -o x.csv --name hero=white", &["`hero`", "player, black"]);
    scratch.fails("track play.olr -o x.csv --name player=other", &["another kind"]);
    assert!(!scratch.path("x.csv").exists() && !scratch.path("x.names.toml").exists());
    let controlled: BTreeSet<_> = renamed
        .lines()
        .filter(|row| row.contains(",moving,1,"))
        .map(|row| row.split(',').nth(1))
        .collect();
    assert_eq!(controlled.len(), 1);
    scratch.fails("track play.olr -o x.csv --sheet found.sprites.png", &["--force"]);
}

/// The mean number of moving objects in a frame of random play, for each kind, the most first.
fn crowds(game: &str, frames: usize) -> Vec<f64> {
    let scratch = Scratch::new();
    scratch.ok(&format!("record {game} -o play.olr --player random --frames {frames} --seed 1"));
    scratch.ok("track play.olr -o tracks.csv");
    let (text, mut kinds) = (scratch.text("tracks.csv"), BTreeMap::<_, f64>::new());
    for row in text.lines().filter(|row| row.contains(",moving,")) {
        *kinds.entry(row.split(',').nth(2)).or_default() += 1.0 / frames as f64;
    }
    let mut crowds: Vec<f64> = kinds.into_values().collect();
    crowds.sort_by(|a, b| b.total_cmp(a));
    crowds
}

#[test]
fn pellets_that_ghosts_pass_over_are_no_objects() {
    let all: f64 = crowds("ms_pacman", 6000).iter().sum();
    assert!((3.0..5.5).contains(&all), "{all}");
}

#[test]
fn kinds_survive_the_changing_colours_of_a_game_that_is_over() {
    let crowds = crowds("space_invaders", 5000);
    assert!(crowds[0] > 25.0 && crowds[1] < 3.0, "{crowds:?}");
}

#[test]
fn several_files_give_the_same_tracks_on_any_number_of_threads() {
    let scratch = Scratch::new();
    for seed in 1..=3 {
        scratch.ok(&format!(
            "record seaquest -o {seed}.olr --player random --frames 700 --seed {seed}"
        ));
    }
    for threads in ["1", "3"] {
        let mut command = scratch.command(&format!("track 1.olr 2.olr 3.olr -o on{threads}"));
        succeeds(command.env("RAYON_NUM_THREADS", threads));
    }
    assert!(scratch.text("on1/3.csv").lines().count() > 700);
    for file in ["1.csv", "2.csv", "3.csv", "sprites.png"] {
        assert!(
            scratch.bytes(&format!("on1/{file}")) == scratch.bytes(&format!("on3/{file}")),
            "{file}"
        );
    }
}

#[test]
#[ignore = "needs ONLOOKER_DATA"]
fn public_clips_of_seven_games_are_tracked_with_no_profile() {
    let scratch = Scratch::new();
    let mut command = scratch.command("experiment tracking --quick --json --data");
    command.arg(data("atari-clips"));
    let results: Value = serde_json::from_str(&succeeds(&mut command).stdout).unwrap();
    assert_eq!(clips(&results).count(), 7);
    hold_scores(&results, "tracking_atari_clips");
}
