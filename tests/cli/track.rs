//! `track`, scored against the console's memory and against public truth.

use std::collections::BTreeMap;

use crate::support::{Scratch, data, succeeds};

/// Each frame's boxes by id, from MOTChallenge text, with frames and pixels counted from 0.
pub fn boxes(text: &str) -> BTreeMap<usize, BTreeMap<i32, [i32; 4]>> {
    let mut frames = BTreeMap::<_, BTreeMap<_, _>>::new();
    for line in text.lines() {
        let n: Vec<i32> =
            line.split(',').take(6).map(|cell| cell.parse::<f32>().unwrap() as i32).collect();
        frames.entry(n[0] as usize - 1).or_default().insert(n[1], [n[2] - 1, n[3] - 1, n[4], n[5]]);
    }
    frames
}

#[test]
fn the_ball_is_where_the_console_s_memory_puts_it() {
    let scratch = Scratch::new();
    scratch.ok("record pong -o play.olr --player random --frames 3000 --ram --seed 5");
    scratch.ok("track play.olr -o tracks.txt --tracker difference --format mot");
    let (tracks, mut checked) = (boxes(&scratch.text("tracks.txt")), 0);
    for (frame, step) in scratch.steps("play.olr").iter().enumerate().skip(100) {
        let [x, y] = [i32::from(step.ram[49]) - 49, i32::from(step.ram[54]) - 14];
        if (24..136).contains(&x) && (38..186).contains(&y) {
            let [left, top, ..] = tracks[&frame][&1];
            assert!(left == x && (top - y).abs() <= 1, "frame {frame}: {left},{top} for {x},{y}");
            checked += 1;
        }
    }
    assert!(checked > 1000);
}

#[test]
fn the_submarine_is_the_player_and_not_the_torpedo_that_it_guides() {
    let scratch = Scratch::new();
    scratch.ok("record seaquest -o play.olr --player random --frames 18000 --seed 1");
    scratch.ok("track play.olr -o tracks.csv");
    let tracks = scratch.text("tracks.csv");
    let rows = tracks.lines().map(|line| Vec::from_iter(line.split(',')));
    let heights = rows.filter(|row| row[4] == "1").map(|row| row[10].parse::<u32>().unwrap());
    assert!(heights.max() > Some(6));
}

#[test]
fn several_files_go_into_a_folder_and_later_frames_change_nothing() {
    let scratch = Scratch::new().with_samples();
    scratch.ok("export 1.olr -o start.olr --frames ..900");
    scratch.ok("track 1.olr start.olr -o out --tracker difference");
    assert!(scratch.text("out/1.csv").starts_with(&scratch.text("out/start.csv")));
    scratch.fails("track 1.olr -o out/1.csv", &["--force"]);
    scratch.fails("track 1.olr -o x.csv --game breakout", &["1.olr", "pong"]);
}

#[test]
fn a_profile_s_names_reach_the_tracks_as_text() {
    let scratch = Scratch::new().with_samples();
    let profile =
        std::fs::read_to_string(crate::support::project("tests/fixtures/profile-v1.toml")).unwrap();
    scratch.write("mine.toml", profile.replace('\n', "\r\n"));
    scratch.ok("track 1.olr -o out.csv --game mine.toml --tracker difference --frames 300..301");
    assert!(scratch.text("out.csv").contains("300,1,\"'=puck, <b>\",moving"));
    scratch.write("mine.toml", "nmae = 'pong'");
    scratch.fails("track 1.olr -o no.csv --game mine.toml", &["mine.toml", "line 1", "nmae"]);
    scratch.write("mine.toml", "version = 2");
    scratch.fails("track 1.olr -o no.csv --game mine.toml", &["mine.toml", "update"]);
}

#[test]
#[ignore = "needs ONLOOKER_DATA"]
fn the_paper_s_tracker_finds_the_true_boxes_of_human_play() {
    let scratch = Scratch::new();
    for clip in ["pong-human/human-1", "pong-human/human-4"] {
        let mut command = scratch
            .command("track -o out.txt --force --game pong --tracker difference --format mot");
        succeeds(command.arg(data(&format!("{clip}.npz"))));
        let truth = boxes(&std::fs::read_to_string(data(&format!("{clip}.truth.txt"))).unwrap());
        let found = boxes(&scratch.text("out.txt"));
        let wrong = truth.iter().filter(|&(frame, boxes)| found.get(frame) != Some(boxes)).count();
        assert!(wrong <= 4, "{clip}: {wrong} frames differ");
    }
}

#[test]
#[ignore = "needs ONLOOKER_DATA"]
fn a_gif_of_skipped_and_blended_frames_yields_the_ball_and_both_paddles() {
    let scratch = Scratch::new();
    succeeds(
        scratch
            .command("track -o out.txt --game pong --format mot")
            .arg(data("video/pong_score_21.gif")),
    );
    let tracks = boxes(&scratch.text("out.txt"));
    for (id, columns) in [(1, 0..160), (2, 16..17), (3, 140..141)] {
        let seen: Vec<_> = tracks.values().filter_map(|boxes| boxes.get(&id)).collect();
        assert!(
            seen.len() > 1000 && seen.iter().all(|b| columns.contains(&b[0]) && b[2] < 9),
            "{id}: {}",
            seen.len()
        );
    }
}
