//! The episode detector on a made-up game: a square that follows the stick, and a drifting one.

use onlooker_play::episodes::{Detector, Episode};
use onlooker_play::games::players::RandomInputs;
use onlooker_scene::{Action, Buttons, Counter, Frame, Layout, Meaning, Status};

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Play,
    /// The player stands while the rest goes on.
    Pause,
    /// The same, but each second brings 10 points.
    Scoring,
    Frozen,
    /// The game steers by itself.
    Attract,
    /// The colours change every four seconds, and the player still answers.
    Cycling,
    Reset,
}

/// Each phase lasts so many seconds. With `pushes` the stick is worked throughout.
fn episodes(phases: &[(Phase, u64)], seed: u64, pushes: bool) -> Vec<Episode> {
    let inputs =
        |seed| RandomInputs::new(seed).flat_map(|(held, frames)| (0..frames).map(move |_| held));
    let (mut own, mut demo) = (inputs(seed), inputs(!seed));
    let (mut layout, mut status) = (Layout::default(), Status::default());
    if phases.iter().any(|(phase, _)| *phase == Phase::Scoring) {
        layout.counters.push(Counter::new(0, Meaning::Score));
        status.score = Some(0);
    }
    let (mut detector, mut x, mut drift) = (Detector::new(60.0, &layout), 60, 0);
    for &(phase, seconds) in phases {
        for frame in 0..(60 * seconds).max(4) {
            let held = own.next().filter(|_| pushes || phase == Phase::Play).unwrap_or_default();
            x += match phase {
                Phase::Play | Phase::Cycling => held.direction()[0],
                Phase::Attract => demo.next().unwrap().direction()[0],
                _ => 0,
            };
            x = x.clamp(0, 120);
            drift = (drift + usize::from(phase != Phase::Frozen)) % 120;
            let shift =
                if phase == Phase::Cycling { 20 + 17 * (frame / 240) as u8 % 100 } else { 0 };
            let mut cells = vec![0; 128 * 20];
            cells[128 * 15 + x as usize..][..8].fill(1);
            cells[128 * 3 + drift..][..8].fill(2);
            let palette = [10, 150, 90].map(|level| [level + shift; 3]).into();
            let buttons = if phase == Phase::Reset { Buttons::RESET } else { held };
            let picture = Frame::from_parts(128, 20, palette, cells).unwrap();
            let points = 10 * i64::from(phase == Phase::Scoring && frame % 60 == 0);
            status.score = status.score.map(|score| score + points);
            detector.see(&picture, Action { buttons, pointer: None }, &status);
        }
    }
    detector.episodes()
}

#[test]
fn every_sort_of_aftermath_ends_a_game_where_its_play_stopped() {
    for seed in 0..8 {
        for (after, pushes) in [
            (Phase::Pause, true),
            (Phase::Attract, true),
            (Phase::Frozen, true),
            (Phase::Frozen, false),
            (Phase::Cycling, true),
            (Phase::Cycling, false),
        ] {
            let phases = [(Phase::Play, 40), (after, 25), (Phase::Reset, 0), (Phase::Play, 10)];
            let found = episodes(&phases, seed, pushes);
            let [first, second] = found[..] else { panic!("seed {seed}: {found:?}") };
            assert!(first.finished && first.end.abs_diff(40 * 60) <= 300, "seed {seed}: {first:?}");
            assert!(!second.finished && second.start == 65 * 60, "seed {seed}: {second:?}");
        }
    }
}

#[test]
fn a_pause_ends_no_game_and_a_reset_in_play_leaves_one_unfinished() {
    for seed in 0..8 {
        let phases = [
            (Phase::Play, 30),
            (Phase::Pause, 8),
            (Phase::Play, 10),
            (Phase::Frozen, 8),
            (Phase::Play, 10),
            (Phase::Reset, 0),
            (Phase::Play, 10),
        ];
        let found = episodes(&phases, seed, true);
        let spans = Vec::from_iter(found.iter().map(|game| (game.start, game.end, game.finished)));
        assert_eq!(spans, [(0, 66 * 60, false), (66 * 60, 76 * 60 + 4, false)], "seed {seed}");
    }
}

#[test]
fn points_on_top_of_those_that_stand_show_that_a_long_scene_was_no_end() {
    let phases = [(Phase::Play, 40), (Phase::Scoring, 1), (Phase::Pause, 25), (Phase::Scoring, 3)];
    let found = episodes(&phases, 1, true);
    assert_eq!(Vec::from_iter(found.iter().map(|game| game.score)), [Some(40)]);
}

#[test]
fn the_show_before_a_first_game_is_no_game() {
    let found = episodes(&[(Phase::Cycling, 20), (Phase::Reset, 0), (Phase::Play, 20)], 1, false);
    assert_eq!(Vec::from_iter(found.iter().map(|game| game.start)), [20 * 60]);
}
