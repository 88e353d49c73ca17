//! A small made-up game.

use onlooker_scene::{Action, Buttons, Kind, Object, Rect, Role, Scene, Tracks};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub const BAT: usize = 0;
pub const DROP: usize = 1;

pub fn object(id: u32, kind: usize, position: [i32; 2], symbol: u32) -> Object {
    let bounds = Rect::new(position[0], position[1], 1, 1);
    Object { id, kind, position, bounds, symbol, sighted: true }
}

pub fn tracks(scenes: Vec<Scene>) -> Tracks {
    let kind = |(name, role): (&str, _)| Kind { name: name.into(), role, controlled: false };
    let kinds = [("bat", Role::Moving), ("rain '''drop", Role::Moving), ("count", Role::Display)];
    Tracks { kinds: kinds.map(kind).into(), scenes, ..Tracks::default() }
}

/// A bat that obeys each input at once, drops that fall for ten frames, and a count of them.
pub fn game(seed: u64, frames: u32) -> Tracks {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (mut y, mut births) = (0, Vec::new());
    let scene = |frame: u32| {
        let buttons = [Buttons::NONE, Buttons::UP, Buttons::DOWN][random.random_range(0..3)];
        y += buttons.direction()[1];
        births.retain(|birth| frame - birth < 10);
        births.extend(random.random_bool(0.2).then_some(frame));
        let mut objects =
            vec![object(1, BAT, [9, y], 0), object(2, 2, [0, 0], births.len() as u32)];
        let drop =
            |birth: &u32| object(birth + 3, DROP, [4, 3 * (frame - birth) as i32], frame % 2);
        objects.extend(births.iter().map(drop));
        Scene {
            action: Action { buttons, pointer: frame.is_multiple_of(5).then_some(-1) },
            objects,
        }
    };
    tracks((0..frames).map(scene).collect())
}
