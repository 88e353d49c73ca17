//! `map`, `route` and the experiment harness.

use serde_json::Value;

use crate::scores::Scores;
use crate::support::{Scratch, data, project};

/// Two players who run anticlockwise round a ring of radius 1,500, from `start` seconds on.
fn ring(start: u32) -> String {
    let rows = (start * 10..start * 10 + 3000).flat_map(|tick| {
        [0.0, 3.0].map(|lead: f64| {
            let (time, angle) = (f64::from(tick) / 10.0, f64::from(tick) * 0.03 + lead);
            format!("p{lead},{time},{:.1},{:.1}\n", 1500.0 * angle.cos(), 1500.0 * angle.sin())
        })
    });
    rows.fold("player,t,x,y\n".to_owned(), |text, row| text + &row)
}

fn with_ring() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.csv", ring(0));
    scratch
}

fn saved(scratch: &Scratch, name: &str) -> Value {
    serde_json::from_str(&scratch.text(name)).unwrap()
}

#[test]
fn a_map_has_its_size_and_files_and_routes_the_way_that_players_ran() {
    let scratch = with_ring();
    assert_eq!(scratch.json("map a.csv -o g.json --nodes 24 --json")["nodes"], 24);
    assert_eq!(scratch.text("g.graphml").matches("<node ").count(), 24);
    assert!(scratch.bytes("g-growth.gif").starts_with(b"GIF"));
    assert!(scratch.text("g-curves.csv").starts_with("minutes,nodes,"));
    let length = |flags: &str| {
        let line = format!("route g.json --from 1500,0 --to 0,-1500 --json {flags}");
        scratch.json(&line)["length"].as_f64().unwrap()
    };
    assert!(length("") > 6500.0 && length("--all-edges") < 3000.0);
    scratch.fails("route g.json --from 0,0 --to 1 --snap 150", &["from the nearest node"]);
    scratch.fails("route g.json --from 1,2,3 --to 1", &["2 numbers"]);
    scratch.fails("map a.csv -o g.json", &["--force"]);
}

#[test]
fn units_change_neither_the_map_nor_what_a_route_tells() {
    let scratch = with_ring();
    let rewritten = |header: &str, time: f64, scale: f64| {
        let row = |row: &str| {
            let cells = Vec::from_iter(row.split(','));
            let [t, x, y] = [1, 2, 3].map(|at| cells[at].parse::<f64>().unwrap());
            format!("{},{},{},{}\n", cells[0], (t * time).round(), 50.0 + x * scale, y * scale)
        };
        format!("{header}\n{}", String::from_iter(ring(0).lines().skip(1).map(row)))
    };
    scratch.write("degrees.csv", rewritten("nick,t,x,y", 1000.0, 1e-6));
    scratch.write("ticks.csv", rewritten("player,tick,x,y", 60.0, 1.0));
    let nodes = |name: &str| {
        scratch.json(&format!("map {name}.csv -o {name}.json --graph-only --json"))["nodes"]
            .as_f64()
            .unwrap()
    };
    assert!((0.7..1.4).contains(&(nodes("degrees") / nodes("a"))) && nodes("ticks") > 10.0);
    let printed = scratch.ok("route degrees.json --from 50.0015,0 --to 49.9985,0").stdout;
    let places = Vec::from_iter(
        printed.lines().filter_map(|line| line.trim().split_once(' ')).map(|row| row.1.trim()),
    );
    assert!(places.len() > 5 && places.windows(2).all(|two| two[0] != two[1]), "{printed}");
    std::fs::copy(project("tests/fixtures/map-v2.json"), scratch.path("old.json")).unwrap();
    for map in ["ticks", "old"] {
        let route = scratch.json(&format!("route {map}.json --from 1500,0 --to -1500,0 --json"));
        let speed = route["length"].as_f64().unwrap() / route["ticks"].as_f64().unwrap();
        assert!(route["seconds"].is_null() && (speed - 7.5).abs() < 0.5, "{route}");
    }
}

#[test]
fn a_saved_map_resumes_exactly() {
    let scratch = with_ring();
    scratch.write("b.csv", ring(300));
    for flags in ["--max-error 3000 --slow-after 500", "--learner gng --interval 70"] {
        let map = |line: &str| scratch.ok(&format!("map --graph-only --force {line}"));
        map(&format!("a.csv b.csv -o whole.json {flags}"));
        map(&format!("a.csv -o part.json {flags}"));
        map("b.csv --resume part.json -o part.json");
        let [whole, part] = ["whole.json", "part.json"].map(|name| saved(&scratch, name));
        assert_eq!((&whole["nodes"], &whole["clock"]), (&part["nodes"], &part["clock"]));
    }
}

#[test]
fn version_one_is_read_and_a_newer_map_is_refused() {
    let scratch = Scratch::new();
    let fixture = std::fs::read_to_string(project("tests/fixtures/map-v1.json")).unwrap();
    scratch.write("old.json", &fixture);
    scratch.write("new.json", fixture.replace("\"version\": 1", "\"version\": 3"));
    assert!(scratch.json("route old.json --from 0 --to 1 --json")["length"].as_f64() > Some(0.0));
    scratch.fails("route new.json --from 0 --to 1", &["new.json", "newer"]);
}

#[test]
fn bad_traces_and_settings_are_named() {
    let scratch = with_ring();
    scratch.write("bad.csv", "x;y\n1;2\n\n3;NaN\n");
    scratch.fails("map bad.csv -o g.json", &["bad.csv, line 4", "finite"]);
    scratch.fails("map a.csv -o g.json --players bob", &["bob", "p0, p3"]);
    scratch.fails("map a.csv -o g.json --max-error -1", &["maximum error"]);
    scratch.fails("map a.csv -o g.json --rate 0", &["rate"]);
    assert!(!scratch.path("g.json").exists());
}

#[test]
fn a_recording_maps_the_paddle_as_a_line_and_the_ball_as_a_field() {
    let scratch = Scratch::new().with_samples();
    let width = |flags: &str| {
        scratch.ok(&format!("map 1.olr -o g.json --graph-only --force {flags}"));
        let map = saved(&scratch, "g.json");
        let nodes = map["nodes"].as_array().unwrap().iter();
        let xs = nodes.map(|node| node["position"][0].as_f64().unwrap());
        xs.clone().fold(f64::MIN, f64::max) - xs.fold(f64::MAX, f64::min)
    };
    assert!(width("") < 4.0 && width("--entity ball") > 90.0);
    scratch.fails("map 1.olr -o h.json --entity ghost", &["ghost", "ball"]);
}

#[test]
fn a_recording_and_its_tracks_give_the_same_positions_and_curves_for_a_paper() {
    let scratch = Scratch::new().with_samples();
    scratch.ok("track 1.olr -o tracks.csv");
    let [watched, read] = ["1.olr", "tracks.csv"].map(|name| {
        let map = scratch
            .json(&format!("map {name} --entity ball -o g.json --graph-only --force --json"));
        let data = scratch.path(name).display().to_string();
        let line = format!(
            "experiment sgng-evolution --quick --data={data} --entity ball -o r --force --json"
        );
        (map, scratch.json(&line)["numbers"].take())
    });
    // The recording's map leaves out the moments before its game starts.
    let [own, theirs] = [&watched, &read].map(|both| both.0["samples"].as_u64().unwrap());
    assert!(own.abs_diff(theirs) <= 6 && own > 600, "{own} and {theirs}");
    assert!(read.1["recorded map"]["sensitivity"]["deviation"].as_f64() > Some(0.0));
    assert!(scratch.text("r/index.html").contains("--data=tracks.csv "));
    scratch.typeset(&["r/sgng-evolution"]);
    scratch.fails("map tracks.csv -o h.json --entity ghost", &["tracks.csv", "ghost", "ball"]);
}

#[test]
fn experiments_repeat_exactly_and_share_one_page() {
    let scratch = with_ring();
    scratch.ok("experiment sgng-rate --quick --seed 7");
    let first = scratch.text("onlooker-results/sgng-rate/results.json");
    scratch.fails("experiment sgng-rate --quick", &["--force"]);
    let mut again = scratch.command("experiment sgng-rate --quick --seed 7 --force");
    crate::support::succeeds(again.env("RAYON_NUM_THREADS", "1"));
    assert_eq!(scratch.text("onlooker-results/sgng-rate/results.json"), first);

    let results = scratch.json("experiment sgng-maps --quick --data a.csv --json");
    let page = scratch.text("onlooker-results/index.html");
    assert!(page.contains("onlooker experiment sgng-rate --quick --seed 7"));
    assert!(page.contains(results["inputs"][0]["sha256"].as_str().unwrap()));
    scratch.fails("experiment sgng-butterfly --data a.csv", &["leave out --data"]);
    scratch.fails("experiment nonsense", &["sgng-maps"]);
}

#[test]
fn the_page_keeps_old_parts_and_a_users_own_index() {
    let scratch = Scratch::new();
    let fixture = std::fs::read_to_string(project("tests/fixtures/page-v1.json")).unwrap();
    scratch.write("r/old/page.json", &fixture);
    scratch.write("r/new/page.json", fixture.replace("\"version\": 1", "\"version\": 3"));
    scratch.write("r/index.html", "mine");
    scratch.fails("experiment sgng-evolution --quick --out r", &["index.html", "--force"]);
    assert!(
        scratch.ok("experiment sgng-evolution --quick --out r --force").stderr.contains("newer")
    );
    assert_eq!(scratch.text("r/index.html").matches("An earlier finding").count(), 1);
}

#[test]
#[ignore = "needs ONLOOKER_DATA"]
fn real_maps_fit_and_route_unseen_players() {
    let scratch = Scratch::new();
    std::fs::copy(data("quake/dm2_4on4.csv"), scratch.path("dm2.csv")).unwrap();
    let numbers = &scratch.json("experiment sgng-routes --quick --data dm2.csv --json")["numbers"];
    assert!(numbers["map"]["nodes"].as_u64().unwrap().abs_diff(86) <= 4);
    let walked = &numbers["first_half_teaches"][0];
    Scores::default()
        .at_most("mean distance", numbers["map"]["mean_distance"].clone())
        .at_least("routed", walked["routed"].clone())
        .at_least("near a sample", walked["near_any"].clone())
        .hold("map_quake");
}
