use onlooker_files::table::{Error, Table};
use onlooker_scene::{Kind, Object, Rect, Role, Scene};

use super::*;

fn read(text: &str) -> Result<Traces, Error> {
    Traces::from_table(&Table::parse("f.csv", text, &[X_NAMES, Y_NAMES])?, ReadOptions::default())
}

fn xs(traces: &Traces) -> Vec<Vec<f64>> {
    traces.segments().map(|segment| segment.positions.iter().map(|at| at[0]).collect()).collect()
}

#[test]
fn mixed_and_unordered_rows_make_the_same_traces() {
    let clean = read("player,t,x,y\n2,0,1,0\n2,0.1,2,0\n10,0,7,0\n10,0.1,8,0\n").unwrap();
    assert_eq!((xs(&clean), clean.dimensions), (vec![vec![1.0, 2.0], vec![7.0, 8.0]], 2));
    for text in [
        "Y;X;Time (ms);Player ID\n0;8;100;10\n0;2;100;2\n0;1;0;2,0\n0;7;0;10\n",
        "x,y,z,id\n7,0,,10\n1,0,,2\n8,0,,10\n2,0,,2\n",
        "participant,elapsed,x,y\n2,0,1,0\n10,0,7,0\n2,0.1,2,0\n10,0.1,8,0\nTotal,0.2,18,0\n",
        "user,time,x,y\n2,2024-05-01T23:59:59.950Z,1,0\n2,2024-05-02 02:00:00.05+02:00,2,0\n\
         10,2024-05-01 23:59:59.950,7,0\n10,2024-05-02T00:00:00.050,8,0\n",
        "frame,track,x,y\n0,2,1,0\n0,10,7,0\n6,2,2,0\n6,10,8,0\n",
        "time,player,x,y\n0:00,2,1,0\n0:00.1,2,2,0\n0:00:00,10,7,0\n0:00.1,10,8,0\n",
    ] {
        assert_eq!(read(text).unwrap(), clean, "{text}");
    }
}

#[test]
fn the_columns_that_are_taken_are_told_and_padded_numbers_are_names() {
    let traces = read("who,player,x,y\nA,7,1,1\nB,007,2,2\n").unwrap();
    assert_eq!(
        traces.columns,
        "position from `x`, `y`; no time column; player from `player`; no segment column; \
         passed over: `who`"
    );
    assert_eq!(traces.players.len(), 2);
}

/// A table of 60 steps to the right, with each row's other cells before its `x` and `y`.
fn walk(header: &str, cells: impl Fn(u64) -> String) -> Result<Traces, Error> {
    let rows: String = (0..60).map(|step| format!("{},{step},0\n", cells(step))).collect();
    read(&format!("{header},x,y\n{rows}"))
}

#[test]
fn time_reads_alike_in_any_unit_or_is_refused() {
    type Cell = fn(u64) -> String;
    let forms: [(&str, Cell); 10] = [
        ("t", |step| (step * 100).to_string()),
        ("time", |step| (step * 100_000).to_string()),
        ("Time (µs)", |step| (step * 100_000).to_string()),
        ("timestamp", |step| (1_700_000_000_000 + step * 100).to_string()),
        ("timestamp", |step| (1_700_000_000_000_000_000 + step * 100_000_000).to_string()),
        ("timestamp", |step| format!("{}.{}", 1_700_000_000 + step / 10, step % 10)),
        ("time", |step| format!("20240501T23590{}.{}Z", step / 10, step % 10)),
        ("time", |step| format!("2024-05-01 23:59:0{}.{} +0200", step / 10, step % 10)),
        ("time", |step| format!("2024-05-01t23:59:0{}.{}+02", step / 10, step % 10)),
        ("time", |step| format!("2024-05-01 23:59:0{}.{} UTC", step / 10, step % 10)),
    ];
    for (name, cell) in forms {
        let traces = walk(name, cell).unwrap();
        let is_right = (traces.duration() - 5.9).abs() < 1e-3 && traces.assumed_ticks.is_none();
        assert!(is_right && traces.segments().count() == 1, "{}", cell(1));
    }
    let slow = |step| format!("{}", step * 10);
    assert!(walk("t", slow).unwrap_err().to_string().contains("source_rate"));
    assert_eq!(walk("seconds", slow).unwrap().duration(), 590.0);
    assert!(walk("tick", slow).unwrap().assumed_ticks.is_some());
}

#[test]
fn players_are_told_apart_by_a_column_of_any_name_or_refused() {
    let table = |header: &str| {
        let row = |at: u32| {
            let (who, time) = (at % 2, f64::from(at) / 20.0);
            let names = if header.contains("nick") {
                format!(",{},{}", at / 40, ["red", "blue"][who as usize])
            } else {
                String::new()
            };
            format!("{time},{},0{names}\n", at / 2 + 500 * who)
        };
        read(&format!("{header}\n{}", String::from_iter((0..120).map(row))))
    };
    let traces = table("t,x,y,round,nick").unwrap();
    assert!(traces.columns.contains("player from `nick`") && traces.segments().count() == 2);
    assert!(table("t,x,y").unwrap_err().to_string().contains("`player` column"));
}

#[test]
fn hit_points_wild_rows_and_teleports_part_only_what_they_should() {
    assert_eq!(
        walk("life", |step| (100 - step / 7 * 9).to_string()).unwrap().segments().count(),
        1
    );
    assert_eq!(walk("life", |step| (step / 30).to_string()).unwrap().segments().count(), 2);
    let x = |step: u32| if [0, 20].contains(&step) { 99_999 } else { step + step / 40 * 500 };
    let rows: String = (0..60).map(|step| format!("1,{},0\n", x(step))).collect();
    let lengths =
        Vec::from_iter(xs(&read(&format!("episode,x,y\n{rows}")).unwrap()).iter().map(Vec::len));
    assert_eq!(lengths, [38, 20]);
}

#[test]
fn resampling_never_bridges_a_break_and_holds_extras() {
    let text = "segment,t,x,y,Health,note,is_bot\n0,0.05,0,0,90,a,no\n0,0.3,50,0,40,b,no\n\
                1,0.45,900,0,,c,no\n1,0.55,920,0,7,d,no\n";
    let mut traces = read(text).unwrap().resample(10.0);
    let rounded: Vec<Vec<f64>> =
        xs(&traces).iter().map(|xs| xs.iter().map(|x| x.round()).collect()).collect();
    assert_eq!(rounded, [vec![10.0, 30.0, 50.0], vec![910.0]]);
    assert_eq!(traces.extra_names, ["health", "isbot"]);
    assert_eq!(
        traces.players[0].segments[0].extras[traces.extra("health").unwrap()],
        [90.0, 90.0, 40.0]
    );
    assert!(traces.remove_bots() && traces.players.len() == 1);
}

#[test]
fn gaps_jumps_and_restarts_break_an_unmarked_path() {
    let rows = |from: u32, start: f64| {
        (0..30).map(move |step| {
            format!("{},{},0\n", f64::from(from + step) / 10.0, start + f64::from(step))
        })
    };
    let text: String =
        rows(0, 0.0).chain(rows(30, 500.0)).chain(rows(90, 530.0)).chain(rows(1, 560.0)).collect();
    let traces = read(&format!("t,x,y\n{text}")).unwrap();
    let starts: Vec<_> = xs(&traces).iter().map(|xs| (xs[0], xs.len())).collect();
    assert_eq!(starts, [(0.0, 30), (560.0, 30), (500.0, 30), (530.0, 30)]);
}

#[test]
fn what_cannot_be_a_trace_is_refused() {
    for (text, expected) in [
        ("t,x,y\n0,1,1\n0,9,9\n1,2,1\n1,8,9\n", "add a `player` column"),
        ("t,x,y\n0,1,1\ninf,1,1\n", "line 3: `inf` in column `t`"),
        ("x,y,z\n0,1,1\n1,1,\n", "line 3: column `z` is empty"),
        ("x,y\n1e300,1\n", "line 2: 1e300 is past the limit"),
        ("x,y\n", "no positions"),
    ] {
        let error = read(text).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_track_that_wraps_round_the_screen_is_two_segments() {
    let scenes = (0..40).map(|frame| {
        let bounds = Rect::new((140 + frame) % 160, 10, 4, 2);
        let object = Object { id: 1, kind: 0, position: [0; 2], bounds, symbol: 0, sighted: true };
        Scene { objects: vec![object, Object { id: 2, kind: 1, ..object }], ..Scene::default() }
    });
    let kind = |name: &str| Kind { name: name.into(), role: Role::Moving, controlled: false };
    let kinds = vec![kind("car"), kind("bus")];
    let tracks = Tracks { kinds, scenes: scenes.collect(), frame_rate: 60.0, ..Tracks::default() };
    let traces = Traces::from_tracks(&tracks, &[0]);
    let starts: Vec<_> = traces.segments().map(|segment| segment.positions[0]).collect();
    assert_eq!(starts, [[142.0, 11.0, 0.0], [2.0, 11.0, 0.0]]);
}
