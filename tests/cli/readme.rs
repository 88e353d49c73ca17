//! The README's commands, in order. Those of `library.md` and `python.md` have tests of their own.

use crate::support::{Scratch, project};

/// What stands in for a person at a window, and keeps the runs short.
const ADDED: [(&str, &str); 6] = [
    ("record pong -o me.olr", "--player scripted --frames 1500"),
    ("simulate", "--player random --frames 300"),
    ("record pong -o bot.olr", "--frames 200"),
    ("explore", "--frames 900"),
    ("imitate learn", "--decisions 2 --restarts 1 --no-calibration"),
    // It takes minutes, and each experiment has a test.
    ("experiment all", "--help"),
];

#[test]
fn the_commands_under_using_it_run() {
    let (scratch, readme) =
        (Scratch::new(), std::fs::read_to_string(project("README.md")).unwrap());
    let block = readme.split("## Using it").nth(1).unwrap().split("```").nth(1).unwrap();
    let lines = Vec::from_iter(block.lines().filter_map(|line| line.strip_prefix("onlooker ")));
    assert!(lines.len() >= 8);
    for line in lines {
        let line = line.split('#').next().unwrap();
        let added = ADDED.iter().find(|(start, _)| line.starts_with(start));
        scratch.ok(&format!("{line} {}", added.map_or("", |(_, flags)| flags)));
    }
}
