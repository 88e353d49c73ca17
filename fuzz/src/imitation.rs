//! Models of players, their schemas, tables of steps, and blind tests.

use onlooker_bayes::{Family, Params};
use onlooker_imitation::judge::Key;
use onlooker_imitation::{Imitator, Play, Schema, SenseOptions, Senses};

use crate::text::{rally, trace_files};
use crate::{Target, file, fixture};

pub const TARGETS: &[Target] = &[
    Target { name: "imitation", read: model, seeds: models },
    Target { name: "schema", read: schema, seeds: || vec![fixture("schema-v1.toml")] },
    Target { name: "steps", read: steps, seeds: || vec![fixture("steps.csv")] },
    Target { name: "blind", read: blind, seeds: || BLIND_FILES.map(fixture).into() },
];
const BLIND_FILES: [&str; 2] = ["blind-key-v1.json", "blind-answers-v1.json"];

fn play(table: &[u8], schema: &Schema) -> Option<Play> {
    Play::read_tables(&[file("steps.csv", table)], schema, &[]).ok()
}

fn learn(play: &Play, schema: Schema, family: Family) -> Option<Imitator> {
    let (mut options, mut params) = (SenseOptions::default(), Params::new(family));
    (options.schema, options.rate) = (schema, 0.1);
    options.nodes = matches!(play, Play::Traces(..)).then_some(2);
    (params.decisions, params.restarts, params.iterations) = (Some(2), 1, 2);
    let (senses, data) = Senses::fit(play, &options).ok()?;
    let imitator = Imitator::learn(senses, &data, &params, &|_| {}).ok()?.0;
    assert!(imitator.score(&data).unwrap().log_loss.is_finite());
    Some(imitator)
}

/// Whatever is learned must load again.
fn learns(table: &[u8], schema: Schema) -> bool {
    let learned = play(table, &schema).and_then(|play| learn(&play, schema, Family::Chameleon));
    let text = learned.and_then(|imitator| imitator.to_text().ok());
    text.map(|text| Imitator::from_text(&text).unwrap()).is_some()
}

fn schema(bytes: &[u8]) -> bool {
    Schema::open(&file("schema.toml", bytes)).is_ok_and(|it| learns(&fixture("steps.csv"), it))
}

fn steps(bytes: &[u8]) -> bool {
    learns(bytes, Schema::default().with_motion(vec!["step".into()]))
}

/// Scores the model on the sort of play that it was learned from.
fn model(bytes: &[u8]) -> bool {
    let Ok(imitator) = Imitator::open(&file("model.toml", bytes)) else { return false };
    let (senses, _) = (imitator.senses(), imitator.to_text());
    let play = match (senses.tracker_model(), senses.map()) {
        (Some(_), _) => Some(Play::Recordings(vec![rally()])),
        (None, Some(_)) => play(&trace_files()[0], senses.schema()),
        (None, None) => play(&fixture("steps.csv"), senses.schema()),
    };
    let data = play.and_then(|play| senses.steps(&play, &|_| {}).ok());
    let score = data.and_then(|data| imitator.score(&data).ok());
    score.map(|score| assert!((score.log_loss + score.baseline_log_loss).is_finite())).is_some()
}

fn models() -> Vec<Vec<u8>> {
    let turns = b"seconds,x,y\n0,0,0\n10,9,0\n20,9,9\n30,0,9\n40,0,18\n50,0,27\n60,0,27\n";
    let turns = play(turns, &Schema::default()).unwrap();
    let learned = [(turns, Family::LeHy), (Play::Recordings(vec![rally()]), Family::Chameleon)];
    let text = |(play, family)| learn(&play, Schema::default(), family).unwrap().to_text().unwrap();
    learned
        .map(text)
        .map(Vec::from)
        .into_iter()
        .chain(
            ["imitation-v1.toml", "imitation-v3.toml", "imitation-v4.toml", "imitation-v5.toml"]
                .map(fixture),
        )
        .collect()
}

fn blind(bytes: &[u8]) -> bool {
    let [key, answers] = BLIND_FILES.map(|name| file(name, &fixture(name)));
    let given = file("given.json", bytes);
    let score = |key, answers| Key::open(key)?.score(std::slice::from_ref(answers));
    score(&given, &answers).or_else(|_| score(&key, &given)).map(|it| it.table()).is_ok()
}
