//! The test of foresight on games made to fool it.

use onlooker_rules::audit::{Audit, Verdict};
use onlooker_scene::{Kind, Object, Rect, Role, Scene, Tracks};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Thirty rounds. In each a guard walks to a row, and then a shot shows at a place. `round` gives
/// those two, from a fresh random row and the row at which the last shot vanished.
fn verdict(round: impl Fn(i32, i32) -> (i32, [i32; 2])) -> Verdict {
    verdict_after(50, 1, round)
}

/// The same with this many frames before each shot, and shots of this speed.
fn verdict_after(wait: i32, speed: i32, round: impl Fn(i32, i32) -> (i32, [i32; 2])) -> Verdict {
    let (mut random, mut scenes, mut guard, mut exit) =
        (ChaCha8Rng::seed_from_u64(1), vec![], 100, 100);
    let object = |kind: usize, [x, y]: [i32; 2]| {
        let bounds = Rect::new(x, y, 4, 4);
        Object { id: kind as u32 + 1, kind, position: [x, y], bounds, symbol: 0, sighted: true }
    };
    for _ in 0..30 {
        let (post, [x, y]) = round(random.random_range(40..160), exit);
        let slope = random.random_range(-1..=1) + (y < 60) as i32 - (y > 140) as i32;
        for frame in -wait..30 {
            guard += if frame < 0 { (post - guard).clamp(-4, 4) } else { 0 };
            let shot =
                (frame >= 0).then(|| object(1, [x + speed * frame, y + speed * slope * frame]));
            // A bird keeps the picture moving, so that no wait passes for a pause.
            let bird = object(2, [frame.rem_euclid(2), 0]);
            let objects = [object(0, [10, guard])].into_iter().chain(shot).chain([bird]).collect();
            scenes.push(Scene { objects, ..Scene::default() });
        }
        exit = y + slope * 29;
    }
    let kind = |name: &str| Kind { name: name.into(), role: Role::Moving, controlled: false };
    let tracks =
        Tracks { kinds: ["guard", "shot", "bird"].map(kind).into(), scenes, ..Tracks::default() };
    Audit::conduct(&[tracks], "guard", 0).1.verdict
}

#[test]
fn going_to_a_random_entrance_or_away_from_it_is_foresight() {
    assert_eq!(verdict(|row, _| (row, [80, row])), Verdict::Clairvoyant);
    assert_eq!(verdict(|row, _| (200 - row, [80, row])), Verdict::Clairvoyant);
}

#[test]
fn going_to_an_entrance_that_the_last_exit_gives_away_is_not() {
    assert_eq!(verdict(|_, exit| (200 - exit, [80, 200 - exit])), Verdict::NoSign);
    assert_eq!(verdict(|row, exit| (200 - exit, [80, 195 - exit + row / 20])), Verdict::NoSign);
}

#[test]
fn it_is_caught_however_long_it_waits_and_at_a_pickup_that_never_moves() {
    assert_eq!(verdict_after(900, 1, |row, _| (row, [80, row])), Verdict::Clairvoyant);
    assert_eq!(verdict_after(50, 0, |row, _| (row, [80, row])), Verdict::Clairvoyant);
}

#[test]
fn firing_a_shot_is_not() {
    assert_eq!(verdict(|row, _| (row, [15, row])), Verdict::Untested);
}
