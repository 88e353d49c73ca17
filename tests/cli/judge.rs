//! `imitate judge`, and its blind test.

use std::io::Cursor;

use image::{AnimationDecoder, RgbImage};
use onlooker_recording::{Header, PlayerKind, Writer};
use onlooker_scene::Frame;
use serde_json::{Value, json};

use crate::imitate::with_pong_model;
use crate::scores::Scores;
use crate::support::{Scratch, succeeds};

fn saved(scratch: &Scratch, name: &str) -> Value {
    serde_json::from_str(&scratch.text(name)).unwrap()
}

#[test]
fn the_judge_holds_out_sessions_that_the_model_never_saw_and_tells_random_play_apart() {
    let scratch = with_pong_model();
    for seed in [5, 6, 7] {
        scratch.ok(&format!(
            "record pong -o {seed}.olr --player scripted --seed {seed} --frames 2400"
        ));
    }
    let line = "imitate judge m.toml 3.olr 4.olr 5.olr 6.olr 7.olr --games 3 --frames 2400 --clips 1 --out v --json";
    let results = scratch.json(line);
    let players = &results["players"];
    let [baseline, model, random] = [0, 1, 2].map(|at| players[at]["auc"].as_f64().unwrap());
    assert!(baseline < model && model < random, "{players}");
    assert!(players[2]["auc_interval"][0].as_f64() > Some(0.5));
    assert!(players[0]["sessions"] == 4 && results["notes"].to_string().contains("3.olr"));
    Scores::default()
        .at_most("AUC", model)
        .at_least("AUC of random play", random)
        .at_least("balls returned", players[1]["return_share"].clone())
        .hold("judge_scripted_pong");
    scratch.fails(line, &["--force"]);
    scratch.typeset(&["v"]);

    scratch.ok("export 1.olr -o cut.olr --frames ..2000");
    let few = scratch.ok("imitate judge m.toml cut.olr --played 5.olr --out few --json");
    let results: Value = serde_json::from_str(&few.stdout).unwrap();
    assert!(results["players"][1]["auc"].is_null() && results["held_out"] == false);
    assert!(few.stderr.contains("needs 3 sessions") && !scratch.path("few/key.json").exists());
}

/// The pictures of each clip of a blind test.
fn clips(scratch: &Scratch, folder: &str) -> Vec<Vec<RgbImage>> {
    let page = scratch.text(&format!("{folder}/hand-out/blind-test.html"));
    let data = page.split_once("...label } = ").unwrap().1.split_once(";\n").unwrap().0;
    let pictures = |url: &Value| {
        scratch.write("clip.txt", url.as_str().unwrap().split_once(',').unwrap().1);
        let gif = scratch.program("base64").args(["-d", "clip.txt"]).output().unwrap().stdout;
        let frames = image::codecs::gif::GifDecoder::new(Cursor::new(gif)).unwrap().into_frames();
        frames
            .map(|frame| image::DynamicImage::from(frame.unwrap().into_buffer()).into_rgb8())
            .collect()
    };
    serde_json::from_str::<Value>(data).unwrap()["clips"]
        .as_array()
        .unwrap()
        .iter()
        .map(pictures)
        .collect()
}

#[test]
fn the_blind_test_hides_scores_and_emulators_and_refuses_a_mark_that_it_cannot_hide() {
    let scratch = with_pong_model();
    scratch.ok("record pong -o 5.olr --player scripted --seed 5 --frames 2400");
    // That play as an emulator with other shades, a taller picture and a mark would show it.
    let with_mark = |[x, y]: [usize; 2]| {
        let mut other = Writer::new(Vec::new(), &Header::new(PlayerKind::Imported, 60.0)).unwrap();
        for mut step in scratch.steps("5.olr") {
            let mut rgb = [step.frame.to_rgb(), vec![0; 160 * 3 * 4]].concat();
            rgb.copy_within(3 * (160 * 28 + 80)..3 * (160 * 28 + 81), 3 * (160 * y + x));
            rgb.iter_mut().for_each(|level| *level ^= 2);
            step.frame = Frame::from_rgb(160, step.frame.height() + 4, &rgb).unwrap();
            other.push(&step, Default::default()).unwrap();
        }
        scratch.write("other.olr", other.finish().unwrap());
        scratch
            .ok(&format!("imitate judge m.toml 4.olr --played other.olr --clips 2 --out {x}"))
            .stderr
    };
    assert!(with_mark([90, 100]).contains("at column 90, row 100"));
    assert!(!scratch.path("90/hand-out/blind-test.html").exists());

    with_mark([2, 100]);
    let (clips, key) = (clips(&scratch, "2"), saved(&scratch, "2/key.json"));
    assert_eq!((clips.len(), scratch.path("2/hand-out").read_dir().unwrap().count()), (4, 1));
    for (clip, origin) in clips.iter().zip(key["clips"].as_array().unwrap()) {
        let steps = scratch.steps(if origin["player"] == "model" { "5.olr" } else { "4.olr" });
        let played = steps[origin["first_frame"].as_u64().unwrap() as usize..].iter().step_by(3);
        assert_eq!(clip.len(), 160);
        for (shown, step) in clip.iter().zip(played) {
            let is_right = |(x, y, pixel): (u32, u32, &image::Rgb<u8>)| match (x, y) {
                (8..152, 34..194) => pixel.0 == step.frame.colour(x as usize, y as usize),
                (_, ..24) | (2, 100) => {
                    *pixel == clips[0][0][(80, 10)]
                        || y == 100 && pixel.0 == step.frame.colour(2, 100)
                }
                _ => true,
            };
            assert_eq!(shown.enumerate_pixels().find(|pixel| !is_right(*pixel)), None, "{origin}");
        }
    }
}

#[test]
fn answers_survive_a_reload_in_a_browser_and_each_judge_counts_once() {
    let scratch = with_pong_model();
    scratch.ok("imitate judge m.toml 4.olr --played 1.olr --clips 2 --out v");
    let (key, page) = (saved(&scratch, "v/key.json"), scratch.text("v/hand-out/blind-test.html"));
    assert!(!page.contains(".olr"));
    // A script stands in for a judge who knows who played. It answers half, and reloads.
    let judge = format!("<script>const key = {key};</script>")
        + "<script>HTMLAnchorElement.prototype.click = function () { \
             document.title = 'saved:' + this.download + decodeURIComponent(this.href.split(',')[1]) + ':saved'; }; \
           for (const _ of [1, 2]) element(key.clips[clips.indexOf(element('clip').src)].player).click(); \
           if (sessionStorage.reloaded) element('save').click(); \
           else { sessionStorage.reloaded = 1; delete LOST[store]; location.reload(); }</script>";
    // Ann's browser drops its lasting storage, and Bo comes back in a new tab.
    for (name, lost) in [("ann", "localStorage"), ("bo", "sessionStorage")] {
        scratch.write("test.html", page.clone() + &judge.replace("LOST", lost));
        let flags = format!(
            "--headless --no-sandbox --disable-gpu --disable-background-networking \
             --virtual-time-budget=5000 --user-data-dir={name} --dump-dom test.html"
        );
        let shown = succeeds(scratch.program("chromium").args(flags.split_whitespace())).stdout;
        let download = shown.split_once("saved:").unwrap().1.split_once(":saved").unwrap().0;
        let (file, answers) = download.split_once(".json").unwrap();
        scratch.write(&format!("{name}.json"), answers);
        assert!(file.ends_with(saved(&scratch, &format!("{name}.json"))["id"].as_str().unwrap()));
    }
    scratch.write("again.json", scratch.bytes("ann.json"));
    let verdicts =
        scratch.json("imitate judge --out v --answers ann.json bo.json again.json --tables --json");
    let overall = &verdicts["overall"];
    assert_eq!(
        (&overall["answered"], &overall["accuracy"], &verdicts["repeats"]),
        (&json!(8), &json!(1.0), &json!(["again.json"]))
    );
    // One way in six of dealing four clips out does as well, however many judges agree.
    assert!((overall["p_value"].as_f64().unwrap() - 1.0 / 6.0).abs() < 0.02, "{overall}");
    scratch.typeset(&["v"]);
}
