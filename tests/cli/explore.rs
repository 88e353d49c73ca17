//! `explore`: the agent on the real core.

use std::process::Stdio;

use crate::support::{Scratch, eventually, frames_in, succeeds};

#[test]
fn ctrl_c_keeps_the_model_so_far_and_its_play() {
    let scratch = Scratch::new();
    let mut run = scratch.command("explore breakout -o m.toml --keep play.olr --frames 1000000");
    let child = run.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    // Its first model comes after a minute of play.
    eventually("planned play", || (frames_in(&scratch.path("play.olr")) > 3700).then_some(()));
    succeeds(scratch.program("kill").args(["-INT", &child.id().to_string()]));
    let done = child.wait_with_output().unwrap();
    let brief = String::from_utf8(done.stdout).unwrap();
    assert!(done.status.success() && brief.contains("a life is lost"), "{brief}");
    assert_eq!(brief, scratch.ok("explain m.toml --no-page").stdout);
    assert_eq!(scratch.json("info play.olr --json")["complete"], true);
    scratch.ok("verify play.olr");
}

#[test]
fn too_little_play_and_clashing_names_write_nothing() {
    let scratch = Scratch::new();
    scratch.fails("explore pong -o m.toml --frames 1", &["no model yet"]);
    scratch.fails("explore pong -o m.toml --keep ./m.toml", &["rename one"]);
    assert!(!scratch.path("m.toml").exists());
}
