//! `audit`, on the test core's opponents.

use serde_json::Value;

use crate::behaviour::number;
use crate::support::{Scratch, succeeds, test_core};

/// Records a minute of random play against an opponent as `NAME.olr`.
fn record(scratch: &Scratch, name: &str, settings: &str, seed: u64) {
    scratch.write("rom.txt", format!("paddles {settings} seed={seed}"));
    let line =
        format!("record rom.txt -o {name}.olr --player random --frames 3600 --seed {seed} --core");
    succeeds(scratch.command(&line).arg(test_core()));
}

#[test]
fn the_cheat_is_caught_and_good_extrapolation_is_not_taken_for_it() {
    let scratch = Scratch::new();
    for (settings, verdict, delay) in [
        ("opponent=cheat", "clairvoyant", 1),
        ("opponent=fair", "no_sign", 7),
        ("opponent=extrapolating serve=carried", "no_sign", 4),
        ("opponent=noisy", "no_sign", 12),
    ] {
        let name = delay.to_string();
        record(&scratch, &name, &format!("{settings} delay={delay}"), 40 + delay);
        let audit = scratch.json(&format!("audit {name}.olr --game pong --json"));
        let (computer, ball) = (&audit["entities"]["computer"], &audit["entities"]["ball"]);
        assert_eq!(computer["foresight"]["verdict"], verdict, "{computer}");
        let reaction = &computer["reactions"][0];
        assert!(
            reaction["to"] == "ball" && reaction["delay"].as_u64().unwrap().abs_diff(delay) <= 1,
            "{computer}"
        );
        assert_eq!(audit["entities"]["player"]["reactions"][0]["cue"], "stick");
        assert!(
            number(&ball["predictability"]["accuracy"])
                > number(&ball["predictability"]["baseline"])
        );
        let divergent = number(&computer["hidden_state"]["divergent"]);
        match settings {
            "opponent=fair" => {
                assert!(divergent == 0.0 && number(&computer["hidden_state"]["repeats"]) > 0.0)
            }
            "opponent=noisy" => assert!(divergent > 0.0, "{computer}"),
            _ => {}
        }
    }
    let printed = scratch.ok("audit 1.olr").stdout;
    assert!(printed.starts_with("Does it cheat? Yes.") && printed.contains("Not tested: "));
    let page = scratch.text("1.audit.html");
    assert!(page.contains("CLAIRVOYANT") && page.matches("data:image/gif").count() >= 5);
    scratch.fails("audit 1.olr 1.olr", &["1.olr", "once"]);
    scratch.ok("export 1.olr -o short.olr --frames 0..100");
    scratch.fails("audit short.olr", &["short.olr", "300 frames"]);
}

#[test]
fn pauses_invent_no_reaction_and_no_cheat() {
    let scratch = Scratch::new();
    for pauses in ["none", "hidden", "blank"] {
        record(&scratch, pauses, &format!("delay=4 pauses={pauses}"), 3);
        let audit = scratch.json(&format!("audit {pauses}.olr --game pong --json"));
        assert_eq!(audit["cheats"]["verdict"], "no_sign", "{}", audit["cheats"]);
        assert_eq!(number(&audit["paused_frames"]) > 500.0, pauses != "none");
        let reactions = audit["entities"]["computer"]["reactions"].as_array().unwrap();
        assert!(reactions.len() == 1 && reactions[0]["to"] == "ball", "{pauses}: {reactions:?}");
    }
}

#[test]
fn two_sets_differ_only_in_what_was_changed() {
    let scratch = Scratch::new();
    record(&scratch, "old", "delay=2", 1);
    let changes = |settings: &str, seed: u64| {
        record(&scratch, &seed.to_string(), settings, seed);
        let both = scratch.json(&format!("audit old.olr --against {seed}.olr --game pong --json"));
        let changes = both["changes"].as_array().unwrap().clone();
        assert!(changes.iter().all(|change| change["entity"] == "computer"), "{changes:?}");
        changes
    };
    let on =
        |changes: &[Value], topic: &str| changes.iter().find(|it| it["topic"] == topic).cloned();
    assert_eq!(changes("delay=2", 2), [] as [Value; 0]);
    assert_eq!(on(&changes("delay=9", 3), "delay").unwrap()["effect"], 7.0);
    assert!(on(&changes("delay=2 opponent=cheat", 4), "foresight").is_some());
    let slower = changes("delay=2 speed=1", 5);
    assert!(on(&slower, "rules").is_some() && on(&slower, "foresight").is_none(), "{slower:?}");
    assert!(
        scratch.ok("audit old.olr --against 5.olr -o both.html").stdout.contains("What changed")
    );
}

#[test]
fn the_experiment_flags_the_cheat_alone_and_repeats_exactly() {
    let (scratch, line) = (Scratch::new(), "experiment audit-cheats --quick --force --json");
    let results = scratch.json(line);
    for opponent in results["opponents"].as_array().unwrap() {
        assert_eq!(
            opponent["flagged"],
            if opponent["settings"] == "opponent=cheat" { 2 } else { 0 }
        );
    }
    let again = succeeds(scratch.command(line).env("RAYON_NUM_THREADS", "1")).stdout;
    assert_eq!(serde_json::from_str::<Value>(&again).unwrap(), results);
}
