//! The committed scores of `tests/scores.toml`, none of which may get worse.

use std::sync::Mutex;

use serde_json::Value;
use toml::Table;

use crate::support::project;

/// Scores are kept to four decimals.
const ROUNDING: f64 = 1e-4;
const HEADING: &str = "\
# Scores that the tests measure, and fail on when one gets worse. Everything is seeded, so they repeat.
# After an improvement, keep it with: ONLOOKER_SCORES=update scripts/test

";

/// The scores that one test measures.
#[derive(Default)]
pub struct Scores {
    at_least: Table,
    at_most: Table,
}

impl Scores {
    pub fn at_least(&mut self, name: &str, score: impl Into<Value>) -> &mut Self {
        self.at_least.insert(name.into(), rounded(name, score.into()));
        self
    }

    pub fn at_most(&mut self, name: &str, score: impl Into<Value>) -> &mut Self {
        self.at_most.insert(name.into(), rounded(name, score.into()));
        self
    }

    /// Fails unless these are the scores of that section, and none is worse.
    #[track_caller]
    pub fn hold(&self, section: &str) {
        static FILE: Mutex<()> = Mutex::new(());
        let (path, lock) = (project("tests/scores.toml"), FILE.lock().unwrap());
        let mut committed: Table = std::fs::read_to_string(&path).unwrap().parse().unwrap();
        let measured = [("at_least", &self.at_least), ("at_most", &self.at_most)];
        let measured = measured.into_iter().filter(|it| !it.1.is_empty());
        let measured = Table::from_iter(measured.map(|(way, it)| (way.into(), it.clone().into())));
        if std::env::var("ONLOOKER_SCORES").as_deref() == Ok("update") {
            committed.insert(section.into(), measured.into());
            return std::fs::write(path, format!("{HEADING}{committed}")).unwrap();
        }
        drop(lock);
        let kept = committed.get(section).and_then(toml::Value::as_table).cloned();
        let faults = faults(&kept.unwrap_or_default(), &measured);
        assert!(faults.is_empty(), "[{section}] of tests/scores.toml:\n{}", faults.join("\n"));
    }
}

fn rounded(name: &str, score: Value) -> toml::Value {
    let score = score.as_f64().unwrap_or_else(|| panic!("{name} is {score}"));
    ((score * 1e4).round() / 1e4).into()
}

fn faults(committed: &Table, measured: &Table) -> Vec<String> {
    let mut faults = Vec::new();
    for (way, sign) in [("at_least", 1.0), ("at_most", -1.0)] {
        let [old, new] = [committed, measured]
            .map(|it| it.get(way).and_then(toml::Value::as_table).cloned().unwrap_or_default());
        for name in old.keys().chain(new.keys().filter(|name| !old.contains_key(*name))) {
            match [&old, &new].map(|it| it.get(name).and_then(toml::Value::as_float)) {
                [Some(old), Some(new)] if sign * (old - new) < 1.5 * ROUNDING => {}
                [old, new] => faults.push(format!("{name} must be {way} {old:?}, and is {new:?}")),
            }
        }
    }
    faults
}

#[test]
fn a_worse_missing_or_unlisted_score_is_a_fault_and_a_better_one_is_not() {
    let scores = |text: &str| text.parse::<Table>().unwrap();
    let committed = scores("at_least.f1 = 0.9\nat_most.loss = 0.5");
    for (measured, count) in [
        ("at_least.f1 = 0.95\nat_most.loss = 0.5", 0),
        ("at_least.f1 = 0.899\nat_most.loss = 0.501", 2),
        ("at_least.f2 = 0.9\nat_most.loss = 0.4", 2),
    ] {
        assert_eq!(faults(&committed, &scores(measured)).len(), count, "{measured}");
    }
}
