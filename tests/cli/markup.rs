//! Users' names stay text in every table and page.

use crate::support::{Scratch, project};

const FILE: &str = "=1+<i>.olr";

#[test]
fn formulas_and_markup_in_names_are_never_live() {
    let scratch = Scratch::new().with_samples();
    // Its ball is then named `=puck, <i>`.
    let profile = std::fs::read_to_string(project("tests/fixtures/profile-v1.toml")).unwrap();
    scratch.write("mine.toml", profile.replace("<b>", "<i>"));
    scratch.ok(&format!("export 1.olr -o {FILE} --frames 200..1100"));
    for line in [
        "track FILE --game mine.toml -o out/tracks.csv",
        "track FILE --game mine.toml -o out/situations.csv --format situations",
        "learn FILE --game mine.toml -o model.toml",
        "eval model.toml FILE --predictions out/predictions.csv",
        "explain model.toml -o out/rules.html",
        "audit FILE --game mine.toml -o out/audit.html",
        "map FILE --game mine.toml --entity all -o out/<i>.json",
        "imitate learn FILE --game mine.toml --decisions 1 -o out/player.toml",
    ] {
        scratch.ok(&line.replace("FILE", FILE));
    }
    let (mut tables, mut pages) = (0, 0);
    for entry in scratch.path("out").read_dir().unwrap() {
        let name = format!("out/{}", entry.unwrap().file_name().display());
        match name.rsplit('.').next() {
            Some("csv") => {
                let text = scratch.text(&name);
                assert!(
                    !text.contains(",=") && !text.contains("\"=") && !text.contains("\n="),
                    "{name}"
                );
                tables += usize::from(text.contains("'=puck, <i>"));
            }
            Some("html" | "svg" | "graphml") => {
                let text = scratch.text(&name);
                assert!(!text.contains("<i>"), "{name}");
                pages += usize::from(name.ends_with("html") && text.contains("&lt;i&gt;"));
            }
            _ => {}
        }
    }
    assert!(tables == 3 && pages >= 3, "{tables} tables and {pages} pages show the names");
}
