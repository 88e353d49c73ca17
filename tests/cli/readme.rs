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

/// Whether a link's file is there, with a heading for its anchor.
fn resolves(page: &std::path::Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    let is_heading = |line: &str| {
        let title = line.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        line.starts_with('#') && title.replace(['`', '\'', ','], "") == anchor
    };
    target.exists()
        && (anchor.is_empty() || std::fs::read_to_string(target).unwrap().lines().any(is_heading))
}

#[test]
fn the_manual_is_short_and_its_links_lead_somewhere() {
    let pages = std::fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages =
        pages.filter(|path| path.is_file()).chain(["README.md", "CHANGELOG.md"].map(project));
    let mut words = 0;
    for page in pages {
        let text = std::fs::read_to_string(&page).unwrap();
        words += text.split_whitespace().count() * usize::from(!page.ends_with("CHANGELOG.md"));
        for link in text.split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
            assert!(
                link.starts_with("http") || resolves(&page, link),
                "{}: {link}",
                page.display()
            );
        }
    }
    assert!(words < 16_000, "{words}");
}
