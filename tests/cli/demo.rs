//! The main job, start to end.

use crate::setup::on;
use crate::support::{Scratch, succeeds};

fn cells(scratch: &Scratch, folder: &str) -> serde_json::Value {
    let results = scratch.text(&format!("{folder}/table-one/results.json"));
    serde_json::from_str::<serde_json::Value>(&results).unwrap()["cells"].take()
}

#[test]
fn the_demo_gives_one_table_with_the_core_or_without() {
    let scratch = Scratch::new();
    let printed = scratch.ok("demo --out played").stdout;
    let (table, rules) = printed.split_once("Pong's rules").unwrap();
    assert!(table.contains("1+2+3") && table.contains("Onlooker's rules"));
    assert!(table.lines().all(|line| line.chars().count() <= 80), "{table}");
    let page = scratch.text("played/index.html");
    let parts = ["Tracked play", "The rules in words", "beside the real one", "<h3>Table I<"];
    assert!(parts.map(|part| page.find(part).expect(part)).is_sorted());
    let latex = scratch.text("played/table-one/table-one.tex");
    assert!(
        latex.contains("\\multicolumn{3}{c}{Fink et al.'s learner}") && latex.contains("\\caption")
    );
    for cell in cells(&scratch, "played").as_array().unwrap() {
        let ends = [&cell["interval"][0], &cell["accuracy"], &cell["interval"][1]];
        assert!(ends.map(|end| end.as_f64().unwrap()).is_sorted(), "{cell}");
    }
    assert!(
        rules.contains("ball")
            && rules.contains("it follows the ball's height, at 2 pixels a frame"),
        "{rules}"
    );
    assert!(rules.split_once("\nNext\n").unwrap().1.contains("open played/index.html"));
    scratch.typeset(&["played/table-one"]);
    scratch.ok("verify played/recordings/pong-scripted-4.olr");
    scratch.fails("demo --out played", &["--force"]);

    let offline = succeeds(&mut on(&scratch, "demo --out bundled"));
    assert!(
        offline.stderr.contains("pip was not found")
            && offline.stderr.contains("bundled recordings")
    );
    assert!(scratch.text("bundled/index.html").contains("image/gif"));
    assert_eq!(cells(&scratch, "played").as_array().unwrap().len(), 24);
    assert_eq!(cells(&scratch, "played"), cells(&scratch, "bundled"));
}
