//! Plans and watches in small written games.

use onlooker_rules::{Game, Planner, Rules};
use onlooker_scene::{
    Action, Buttons, Forecast, Kind, Layout, Observations, Role, Scenery, Tracks,
};

const WAYS: [Buttons; 3] = [Buttons::RIGHT, Buttons::NONE, Buttons::LEFT];
/// A rock rolls at a player who can back away.
const ROCK: &str = "
the game
  it gives 3 lives
  it pauses 40 frames after a lost life
object player
  size 8 by 8
  stays within x 0 to 150, y 50 to 50
  starts at 60 50
  it starts again after a lost life
  otherwise move in x by 2 times the x stick
  if the coming clearance to rock is at most -1 then lose a life
object rock
  size 8 by 8
  starts at 120 50
  it starts again after a lost life
  otherwise move left 1";

fn kind(name: &str) -> Kind {
    Kind { name: name.into(), role: Role::Moving, controlled: name == "player" }
}

fn game(text: &str) -> Game {
    let layout = Layout { walls: Scenery::from_fn(160, 100, |_, _| false), ..Layout::default() };
    Game::new(&text.parse().unwrap(), &["player", "rock"].map(kind), &layout, 0)
}

fn hold(buttons: Buttons) -> Action {
    Action { buttons, pointer: None }
}

fn places(game: &Game) -> Vec<i32> {
    game.objects().map(|object| object.position[0]).collect()
}

#[test]
fn a_shield_lets_a_wish_pass_until_it_would_kill() {
    let mut game = game(ROCK);
    let (mut planner, mut held) = (Planner::new(&game, 30.0, &WAYS, 0), Vec::new());
    for _ in 0..70 {
        planner.see(&game.scene(), &game.status());
        held.extend(planner.first_safe(&WAYS));
        assert!(!game.step(hold(held[held.len() - 1])).life_lost, "{held:?}");
    }
    assert!(held[..8] == [Buttons::RIGHT; 8] && held.contains(&Buttons::LEFT), "{held:?}");
}

#[test]
fn the_scene_of_a_death_stays_through_the_pause_and_a_fork_sits_out_the_rest() {
    let mut game = game(ROCK);
    let (mut watcher, mut since) = (game.watcher(), 0);
    while since < 10 {
        since += i32::from(game.step(hold(Buttons::RIGHT)).life_lost || since > 0);
        watcher.watch(&game.scene(), &game.status());
    }
    let (scene, mut fork) = (places(&game), watcher.fork(&game.status(), 0));
    assert!(scene[0] > 90, "{scene:?}");
    for (frames, wanted) in [(25, &scene[..1]), (10, &[60])] {
        for own in [&mut game, &mut fork] {
            (0..frames).for_each(|_| _ = own.step(hold(Buttons::NONE)));
            assert_eq!(places(own)[..1], *wanted);
        }
        assert!(places(&game)[1].abs_diff(places(&fork)[1]) <= 1);
    }
}

#[test]
fn where_the_world_scrolls_a_planner_with_no_goal_goes_on_to_new_ground() {
    let text = "object player\nstays within x 80 to 80, y 50 to 50\nstarts at 80 50\n\
                object rock\nstarts at 0 0\notherwise move in x by minus the x stick";
    let mut game = game(text);
    let mut planner = Planner::new(&game, 30.0, &WAYS, 0);
    for _ in 0..200 {
        planner.see(&game.scene(), &game.status());
        game.step(hold(planner.act(Buttons::NONE)));
    }
    assert!(places(&game)[1].abs() > 150, "{:?}", places(&game));
}

#[test]
fn what_stands_beyond_its_kind_s_range_stays_there() {
    let text = "object rock\nranges over x 0 to 50, y 0 to 50\nstarts at 90 9\n\
                if the number of rock is 0 then appear\notherwise appear at x 20";
    let mut game = game(text);
    (0..5).for_each(|_| _ = game.step(hold(Buttons::NONE)));
    assert_eq!(places(&game), [90]);
}

#[test]
fn a_plan_does_not_count_on_what_will_come_at_a_random_place() {
    let text = "object player\nsize 8 by 8\nstarts at 69 50\n\
                otherwise move in x by 2 times the x stick\n\
                if the coming clearance to rock is at most -1 then lose a life\n\
                object rock\nsize 8 by 8\nif the number of rock is 0 then appear\n\
                otherwise appear at x anywhere from 0 to 150\notherwise appear at y 50";
    let game = game(text);
    let mut planner = Planner::new(&game, 30.0, &WAYS, 0);
    planner.see(&game.scene(), &game.status());
    assert_eq!(planner.first_safe(&[Buttons::NONE, Buttons::LEFT]), Some(Buttons::NONE));
}

#[test]
fn an_award_can_wait_for_a_later_kind_to_vanish_and_a_plan_then_takes_that() {
    for word in ["if", "when"] {
        let text = format!(
            "object player\nsize 8 by 8\nstays within x 0 to 150, y 50 to 50\nstarts at 60 50\n\
             otherwise move in x by 2 times the x stick\n\
             {word} the clearance to rock is at most 4 and rock is about to vanish then score 5\n\
             object rock\nsize 8 by 8\nstarts at 100 50\n\
             if the coming clearance to player is at most -1 then vanish"
        );
        let mut real = game(&text);
        let mut planner = Planner::new(&real, 30.0, &WAYS, 0);
        for _ in 0..200 {
            planner.see(&real.scene(), &real.status());
            real.step(hold(planner.act(Buttons::NONE)));
        }
        assert_eq!(real.status().score, Some(5), "{word}");
    }
}

#[test]
fn what_will_come_at_a_random_place_is_not_awaited_a_second_time() {
    let text = "object player\nsize 8 by 8\nstarts at 69 50\n\
                otherwise move in x by 2 times the x stick\n\
                if the coming clearance to rock is at most -1 then lose a life\n\
                object rock\nsize 8 by 8\nstarts at 0 0\nif my y is 0 then vanish\n\
                if my kind's coming number is at most 0 then appear\nat most 2 at once\n\
                if the time since I vanished is at most 0 then appear at x 76\n\
                otherwise appear at x anywhere from 0 to 150\notherwise appear at y 50";
    let game = game(text);
    let mut planner = Planner::new(&game, 30.0, &WAYS, 0);
    planner.see(&game.scene(), &game.status());
    assert_eq!(planner.first_safe(&[Buttons::NONE, Buttons::LEFT]), Some(Buttons::NONE));
}

#[test]
fn a_pause_is_foretold_as_the_game_plays_it() {
    let mut game = game(ROCK);
    let (mut scenes, mut statuses) = (vec![game.scene()], vec![game.status()]);
    while !game.step(hold(Buttons::NONE)).over {
        scenes.push(game.scene());
        statuses.push(game.status());
    }
    let tracks = Tracks { kinds: ["player", "rock"].map(kind).into(), scenes, ..Tracks::default() };
    let play = Observations::new(tracks, Layout::default(), statuses);
    let rules: Rules = ROCK.parse().unwrap();
    let rock = &Forecast::of(&rules.predictor(&play), &play.tracks)[1].tally;
    // It takes two frames to see a pause begin, and one to see it end.
    assert!(rock.samples() > 200 && rock.accuracy() > Some(0.96), "{rock:?}");
}
