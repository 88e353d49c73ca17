//! `record`, `info` and `verify` on the real Stella.

use std::process::Stdio;

use onlooker_recording::{Reader, Writer};
use onlooker_scene::Buttons;

use crate::support::{BINARY, Scratch, eventually, fails, frames_in, succeeds};

#[test]
fn the_bundled_recordings_verify_are_small_and_can_be_made_again() {
    let scratch = Scratch::new().with_samples();
    assert_eq!(
        scratch
            .ok("verify 1.olr 2.olr 3.olr 4.olr")
            .stdout
            .matches("all 4561 frames match")
            .count(),
        4
    );
    assert!((1..=4).all(|number| scratch.bytes(&format!("{number}.olr")).len() <= 30 * 4561));
    scratch.ok("record pong -o again.olr --player scripted --seed 2");
    assert!(scratch.steps("again.olr") == scratch.steps("2.olr"));
    let info = scratch.json("info again.olr --json");
    let facts = ["frames", "width", "height", "player", "complete", "game"]
        .map(|key| info[key].to_string());
    assert_eq!(facts.join(" "), r#"4561 160 210 "scripted" true "pong""#);
}

#[test]
fn the_scripted_player_wins_and_loses_points() {
    let scratch = Scratch::new();
    scratch.ok("record pong -o out.olr --player scripted --seed 11 --frames 9000 --ram");
    let steps = scratch.steps("out.olr");
    let scores =
        [13, 14].map(|address| steps[100..].iter().map(|step| step.ram[address]).max().unwrap());
    assert!(scores.iter().all(|&points| points > 0), "{scores:?}");
    scratch.fails("record breakout -o no.olr --player scripted", &["only Pong", "--player random"]);
}

#[test]
fn verify_names_the_first_bad_frame() {
    let scratch = Scratch::new().with_samples();
    let (header, mut steps) =
        (Reader::open(&scratch.path("1.olr")).unwrap().header().clone(), scratch.steps("1.olr"));
    for frame in [700, 333] {
        let other = u8::from(steps[frame].frame.bytes()[100 * 160] == 0);
        steps[frame].frame.patch(100..101, 0, &[other]).unwrap();
    }
    let mut writer = Writer::new(Vec::new(), &header).unwrap();
    steps.iter().for_each(|step| writer.push(step, Default::default()).unwrap());
    scratch.write("altered.olr", writer.finish().unwrap());
    scratch.fails("verify altered.olr", &["altered.olr", "frame 333 "]);
}

#[test]
fn damaged_cut_and_newer_recordings_say_so_and_keep_what_they_can() {
    let scratch = Scratch::new().with_samples();
    let mut bytes = scratch.bytes("1.olr");
    scratch.write("cut.olr", &bytes[..5000]);
    assert_eq!(scratch.json("info cut.olr --json")["complete"], false);
    assert!(scratch.ok("track cut.olr -o cut.csv").stderr.contains("cut short"));
    bytes[5000] ^= 0xff;
    scratch.write("bad.olr", &bytes);
    let intact = frames_in(&scratch.path("cut.olr"));
    for line in ["info bad.olr", "verify bad.olr", "track bad.olr -o bad.csv"] {
        scratch.fails(line, &["bad.olr", &format!("damaged at frame {intact}"), "repair"]);
    }
    assert!(!scratch.path("bad.csv").exists());
    scratch.ok(&format!("export bad.olr --frames 0..{intact} -o part.olr"));
    scratch.ok("verify part.olr");
    scratch.ok("repair cut.olr -o whole.olr");
    assert!(!scratch.ok("verify whole.olr").stdout.contains("cut short"));
    let lost = &scratch.json("repair bad.olr -o saved.olr --json")["lost"][0];
    assert_eq!(lost["start"], intact);
    let mut expected = scratch.steps("1.olr");
    expected.drain(intact as usize..lost["end"].as_u64().unwrap() as usize);
    assert!(expected.len() >= 4561 - 42 && scratch.steps("saved.olr") == expected);
    assert!(scratch.ok("info saved.olr").stdout.contains(&format!("frames {intact} to")));
    scratch.fails("repair bad.olr -o bad.olr --force", &["also an input"]);
    scratch.fails("repair cut.csv -o no.olr", &["cut.csv", "not an Onlooker recording"]);
    bytes[8] = 9;
    scratch.write("newer.olr", &bytes);
    scratch.fails("info newer.olr", &["newer.olr", "version 9", "update"]);
    scratch.fails("info cut.csv", &["cut.csv", "not an Onlooker recording"]);
    scratch.fails("info missing.olr", &["missing.olr"]);
}

#[test]
fn a_signal_leaves_a_file_that_opens_and_verifies() {
    for (signal, complete) in [("-KILL", false), ("-INT", true), ("-TERM", true)] {
        let scratch = Scratch::new();
        let mut command =
            scratch.command("record pong -o out.olr --player random --frames 9000000");
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        eventually("some frames", || (frames_in(&scratch.path("out.olr")) > 200).then_some(()));
        succeeds(scratch.program("sh").args(["-c", &format!("kill {signal} {}", child.id())]));
        assert_eq!(child.wait().unwrap().success(), complete);
        assert_eq!(scratch.json("info out.olr --json")["complete"], complete);
        scratch.ok("verify out.olr");
    }
}

#[test]
fn a_full_disk_is_an_error_and_the_recording_stays_readable() {
    let scratch = Scratch::new();
    scratch.ok("setup");
    let limited = r#"trap '' XFSZ; ulimit -f 16; exec "$0" record pong -o out.olr --player random"#;
    fails(
        scratch.program("sh").args(["-c", limited, BINARY]),
        &["out.olr", "free space", "stays readable"],
    );
    assert!(frames_in(&scratch.path("out.olr")) > 100);
    scratch.ok("verify out.olr");
}

#[test]
fn an_existing_file_is_kept_unless_forced() {
    let scratch = Scratch::new();
    scratch.write("out.olr", "precious");
    let line = "record pong -o out.olr --player random --frames 9 --participant P1 --notes calm";
    scratch.fails(line, &["out.olr", "--force"]);
    assert_eq!(scratch.text("out.olr"), "precious");
    scratch.ok(&format!("{line} --force"));
    let info = scratch.json("info out.olr --json");
    assert_eq!((&info["participant"], &info["notes"]), (&"P1".into(), &"calm".into()));
    scratch.fails("import out.olr -o out.olr --force", &["also an input"]);
}

/// The frames on which Reset went down.
fn resets(scratch: &Scratch, name: &str) -> Vec<usize> {
    let held: Vec<bool> = scratch
        .steps(name)
        .iter()
        .map(|step| step.input.buttons().contains(Buttons::RESET))
        .collect();
    (1..held.len()).filter(|&frame| held[frame] && !held[frame - 1]).collect()
}

#[test]
fn the_random_player_restarts_a_game_only_once_it_is_over() {
    let scratch = Scratch::new();
    // Freeway's cars drive on after its round of 8,192 frames, while the chicken no longer answers.
    scratch.ok("record freeway -o out.olr --player random --frames 11000");
    let found = resets(&scratch, "out.olr");
    assert!(matches!(found[..], [60, 8200..10_500]), "{found:?}");
}

#[test]
fn with_no_display_a_person_is_pointed_to_the_scripted_player() {
    let scratch = Scratch::new().with_samples();
    scratch.fails("record pong -o out.olr", &["no display", "--player scripted"]);
    fails(
        scratch.command("record pong -o out.olr").env("DISPLAY", "nonsense"),
        &["display", "--player scripted"],
    );
    scratch.fails("replay 1.olr", &["no display", "export"]);
    assert!(!scratch.path("out.olr").exists());
}

#[test]
fn the_scripted_player_starts_another_game_when_one_is_over() {
    let scratch = Scratch::new();
    // With this seed the first game ends at about frame 17,000.
    scratch.ok("record pong -o long.olr --player scripted --frames 18500");
    scratch.ok("track long.olr -o tracks.csv --frames 17000..");
    let tracks = scratch.text("tracks.csv");
    assert!(tracks.contains("reset"));
    let late = |name| tracks.lines().rev().take(3000).filter(|row| row.contains(name)).count();
    assert!([",ball,", ",computer,", ",player,"].into_iter().all(|name| late(name) > 200));
}

#[test]
fn a_model_of_unknown_rate_plays_only_if_its_player_moves_as_on_the_console() {
    let scratch = Scratch::new();
    scratch.ok("record pong -o play.olr --player random --frames 2400");
    scratch.ok("export play.olr -o play.npz");
    scratch.python(
        "play = np.load('play.npz')
for skip in 1, 4: np.savez(f'{skip}.npz', **{key: play[key][::skip][:900] for key in ('frames', 'actions')})",
    );
    for skip in [1, 4] {
        scratch.ok(&format!(
            "import {skip}.npz -o p.olr --game pong --action-set full --align led-to --force"
        ));
        scratch.ok("learn p.olr -o rules.toml --most-rules 4 --force");
        scratch
            .ok("imitate learn p.olr -o me.toml --decisions 1 --no-calibration --no-page --force");
        for line in ["record pong --player planner --model rules.toml", "imitate play me.toml"] {
            let line = format!("{line} -o out.olr --frames 70 --force");
            if skip == 1 {
                scratch.ok(&line);
            } else {
                scratch.fails(&line, &["--frame-skip"]);
            }
        }
    }
}
