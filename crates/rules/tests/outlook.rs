//! What the outlook foresees of written games.

use onlooker_rules::{Gait, Game, Outlook, Rules};
use onlooker_scene::{Action, Buttons, Kind, Layout, Piece, Rect, Role, Scenery};

fn game(rules: &str, layout: &Layout) -> Game {
    let kind =
        |name: &str| Kind { name: name.into(), role: Role::Moving, controlled: name == "hero" };
    Game::new(&rules.parse::<Rules>().unwrap(), &["hero", "rock", "dart"].map(kind), layout, 1)
}

fn layout(is_wall: impl Fn(usize, usize) -> bool) -> Layout {
    Layout { walls: Scenery::from_fn(160, 200, is_wall), ..Layout::default() }
}

/// The points and the lost lives of a player who always takes the wary route.
fn follow(mut game: Game, speeds: [f64; 2], frames: usize) -> (i64, usize) {
    let (mut outlook, mut tally) =
        (Outlook::new(&game, 60.0, Some(Gait { speeds, shuns_walls: false })), (0, 0));
    let pushes = [Buttons::NONE, Buttons::LEFT, Buttons::RIGHT, Buttons::UP, Buttons::DOWN];
    for _ in 0..frames {
        outlook.see(&game.scene(), &game.status());
        let way = outlook.ways().unwrap().routes[1].way;
        let buttons = pushes.into_iter().find(|push| push.direction() == way).unwrap();
        let outcome = game.step(Action { buttons, pointer: None });
        tally = (tally.0 + outcome.points, tally.1 + usize::from(outcome.life_lost));
    }
    tally
}

#[test]
fn a_bouncing_flight_is_foreseen_from_afar_and_not_once_it_has_passed() {
    let rules = "
        object hero
          size 4 by 16
          starts at 140 90, moving 0 0, showing 0
        object rock
          size 2 by 4
          starts at 20 130, moving 1 2, showing 0
          if my y is at least 190 then move up 2
          otherwise keep going in y
          otherwise keep going in x";
    let mut game = game(rules, &layout(|_, _| false));
    let (mut outlook, mut foreseen) = (Outlook::new(&game, 60.0, None), Vec::new());
    for _ in 0..130 {
        let scene = game.scene();
        outlook.see(&scene, &game.status());
        foreseen.push(outlook.arrival(scene.of_kind(1).unwrap(), Rect::new(140, 90, 4, 16), 1));
        game.step(Action::default());
    }
    for (time, arrival) in (2..).zip(&foreseen[2..118]) {
        let arrival = arrival.unwrap();
        assert_eq!((arrival.place, arrival.frames), (14.0, f64::from(118 - time)));
    }
    assert!(foreseen[124..].iter().all(Option::is_none));
}

#[test]
fn the_route_leads_round_a_wall_to_what_pays() {
    let rules = "
        object hero
          size 6 by 6
          stays within x 0 to 150, y 0 to 100
          walls stop it, with room 0 0 0 0
          starts at 20 10, moving 0 0, showing 0
          the stick steers it at 1 1
          when it touches a piece: the other vanishes; the score rises by 1";
    let mut layout = layout(|x, y| (70..90).contains(&x) && y < 80);
    layout.pieces = vec![Piece::new(Rect::new(130, 10, 6, 6), 0, [9; 3])];
    assert_eq!(follow(game(rules, &layout), [1.0; 2], 320), (1, 0));
}

#[test]
fn the_route_steps_out_from_under_what_kills() {
    let rules = "
        object hero
          size 8 by 8
          stays within x 20 to 120, y 150 to 150
          starts at 60 150, moving 0 0, showing 0
          the stick steers it at 1 0
        object rock
          size 4 by 4
          ranges over x 0 to 160, y 0 to 170
          it goes straight on
          if I am touching hero then vanish and lose a life
          if my y is at least 170 then vanish
          otherwise appear
          otherwise appear at x hero's x plus 2
          otherwise appear at y 60
          otherwise set out in y at 2";
    let game = game(rules, &layout(|_, _| false));
    assert!(follow(game.clone(), [0.0; 2], 1000).1 > 10);
    assert_eq!(follow(game, [1.0, 0.0], 1000), (0, 0));
}

#[test]
fn a_gun_is_aimed_whether_its_shot_sets_out_by_a_number_or_by_a_direction() {
    for speed in ["-2", "2 times my y direction"] {
        let is_aimed_from = |x: i32| {
            let rules = format!(
                "
                object hero
                  size 8 by 8
                  stays within x 20 to 120, y 150 to 150
                  starts at {x} 150, moving 0 0, showing 0
                object rock
                  size 8 by 8
                  starts at 60 40, moving 0 0, showing 0
                object dart
                  size 1 by 4
                  comes from hero
                  if I am touching rock then score 1
                  otherwise set out in y at {speed}"
            );
            let game = game(&rules, &layout(|_, _| false));
            let gait = Gait { speeds: [1.0, 0.0], shuns_walls: false };
            let mut outlook = Outlook::new(&game, 60.0, Some(gait));
            outlook.see(&game.scene(), &game.status());
            outlook.ways().unwrap().is_aimed
        };
        assert_eq!([60, 90].map(is_aimed_from), [Some(true), Some(false)], "{speed}");
    }
}
