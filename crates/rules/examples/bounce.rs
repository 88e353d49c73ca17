//! Learns the rules of a bouncing ball from its tracks, prints them, and runs them.

use onlooker_rules::lists::{Params, RulesError, Simulation};
use onlooker_scene::{Action, Kind, Object, Rect, Role, Scene, Tracks};

fn main() -> Result<(), RulesError> {
    let (mut position, mut velocity) = ([10, 20], [1, 2]);
    let scene = |_| {
        for (axis, wall) in [70, 50].into_iter().enumerate() {
            if !(0..=wall).contains(&(position[axis] + velocity[axis])) {
                velocity[axis] *= -1;
            }
            position[axis] += velocity[axis];
        }
        let bounds = Rect::new(position[0], position[1], 2, 2);
        let ball = Object { id: 1, kind: 0, position, bounds, symbol: 0, sighted: true };
        Scene { action: Action::default(), objects: vec![ball] }
    };
    let kinds = vec![Kind { name: "ball".into(), role: Role::Moving, controlled: false }];
    let tracks = Tracks { kinds, scenes: (0..2000).map(scene).collect(), ..Tracks::default() };

    let rules = Params::default().fit(std::slice::from_ref(&tracks))?;
    println!("{rules}");
    let mut game = Simulation::new(&rules, &tracks.scenery);
    for _ in 0..10 {
        println!("{:?}", game.step(Action::default()).objects[0].position);
    }
    Ok(())
}
