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
fn the_columns_that_are_taken_and_the_players_that_are_merged_are_told() {
    let traces = read("who,player,x,y\nA,7,1,1\nB,007,2,2\n").unwrap();
    assert_eq!(
        traces.columns,
        "position from `x`, `y`; no time column; player from `player`; no segment column; \
         passed over: `who`"
    );
    assert_eq!(traces.notes, ["the players `7` and `007` are taken as one"]);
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
