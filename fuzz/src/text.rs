//! The text formats.

use std::sync::LazyLock;

use onlooker_maps::trace::{ReadOptions, Traces, read_points};
use onlooker_maps::{Map, TrainingSet};
use onlooker_models::GameModel;
use onlooker_models::explain::Explanation;
use onlooker_models::simulate::Session;
use onlooker_play::games::profile::Profile;
use onlooker_play::sources::source::{ImportOptions, Source};
use onlooker_recording::Writer;

use crate::{Target, file, fixture, project_file};

pub const TARGETS: &[Target] = &[
    Target { name: "pairs", read: behaviour, seeds: || vec![fixture("pairs-v1.toml")] },
    Target {
        name: "rules",
        read: rules,
        seeds: || ["rules-v1.toml", "rules-v3.toml"].map(fixture).into(),
    },
    Target { name: "mechanics", read: rules, seeds: || vec![fixture("rules-v2.toml")] },
    Target {
        name: "graph",
        read: graph,
        seeds: || ["map-v1.json", "map-v2.json"].map(fixture).into(),
    },
    Target { name: "traces", read: traces, seeds: trace_files },
    Target { name: "tracks", read: tracks, seeds: || vec![TRACKS.into()] },
    Target { name: "settings", read: settings, seeds: setting_files },
];

/// A third of a second of a rally.
pub fn rally() -> Source {
    static BYTES: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let sample = &Source::samples()[0];
        let mut writer = Writer::new(Vec::new(), sample.header()).unwrap();
        sample.read_range(700..720, |_, step| Ok(writer.push(step, Default::default())?)).unwrap();
        writer.finish().unwrap()
    });
    Source::open(&file("rally.olr", &BYTES)).unwrap()
}

fn behaviour(bytes: &[u8]) -> bool {
    let Ok(model) = GameModel::open(&file("model.toml", bytes)) else { return false };
    let _ = model.to_text();
    let _ = model.tracker_model().art().map(|art| art.background());
    model.evaluate(&[rally()]).map(|evaluation| evaluation.scores()).is_ok()
}

fn rules(bytes: &[u8]) -> bool {
    let Ok(model) = GameModel::open(&file("model.toml", bytes)) else { return false };
    let _ = Explanation::of(&model, &[]).and_then(|it| it.only("ball")?.to_page(""));
    behaviour(bytes);
    let Ok(mut session) = Session::new(&model, 0) else { return false };
    for row in 0..80 {
        let turn = session.simulator().steer([0, 3 * row]).unwrap_or_default();
        session.step(&turn.into());
    }
    true
}

const TRACKS: &str = "frame,id,entity,role,controlled,x,y,left,top,width,height,sighted\n\
    0,1,bat,moving,1,4,9,4,9,2,8,1\n6,1,bat,moving,1,4,12,4,12,2,8,1\n6,2,score,display,0,1,1,1,1,3,5,1\n";

fn tracks(bytes: &[u8]) -> bool {
    TrainingSet::read(&[file("tracks.csv", bytes)], &Default::default(), &|_| {}).is_ok()
}

fn graph(bytes: &[u8]) -> bool {
    let Ok(mut map) = serde_json::from_slice::<Map>(bytes) else { return false };
    map.to_graphml();
    serde_json::to_string(&map).unwrap();
    for step in 0..40 {
        map.gas.learn([step as _, (step * step) as _, 0.0]);
    }
    true
}

fn traces(bytes: &[u8]) -> bool {
    let path = file("traces.csv", bytes);
    let _ = read_points(&path);
    let Ok(traces) = Traces::read(&path, ReadOptions::default()) else { return false };
    traces.in_time_order();
    // Between these, resampling is merely slow, which would starve the search.
    if !(1e5..1e10).contains(&traces.duration()) {
        let _ = TrainingSet::new(std::slice::from_ref(&traces), 0.01, true);
    }
    true
}

pub fn trace_files() -> Vec<Vec<u8>> {
    let files = [
        "player,is_bot,segment,seconds,x,y,z,health\na,0,0,0.0,1,2,3,100\nb,1,0,0.1,5,6,7,90\na,0,0,200,2,2,3,80\n",
        "\u{feff}My match\r\n\r\nTime;\"Y\";X\r\n0,5;1,5;2\r\n190,5;2,5;3\r\n",
        "time,nick,life,x,y\n20240501T235959.9+02,a,1,1.030,2\n2024-05-02 00:00:09 UTC,b,2,998,3\n",
        "sep=\t\nframe\tx\ty\n1\t1e2\t-4\n9002\t101\t-3\n",
    ];
    files.map(Vec::from).into()
}

/// Profiles, and the CSV of actions that goes with imported frames.
fn settings(bytes: &[u8]) -> bool {
    let profile = Profile::find(file("profile.toml", bytes).to_str().unwrap());
    let options = ImportOptions { actions: Some(file("actions.csv", bytes)), ..Default::default() };
    let actions = Source::open_with(&crate::binary::two_frames(), &options);
    profile.map(|profile| profile.startup_input(100)).is_ok() || actions.is_ok()
}

fn setting_files() -> Vec<Vec<u8>> {
    vec![
        fixture("profile-v1.toml"),
        project_file("cores/games/pong.toml"),
        b"frame,action,buttons,pointer_x,pointer_y,left_x\n1,FIRE,up+fire,3,4,-9\n0,2,,,,0\n"
            .into(),
    ]
}
