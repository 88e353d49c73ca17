//! Plays a written game, learns it back from what that shows, and plans in what was learned.

use onlooker_rules::{Evidence, Game, Params, Planner, Rules};
use onlooker_scene::{
    Action, Buttons, Kind, Layout, Object, Observations, Piece, Rect, Role, Scene, Scenery, Tracks,
};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

const BRICKS: &str = "
the game
  it gives 3 lives, and shows 3

kind bat is bat
  size 30 by 4, showing 0
  ranges over x 0 to 90, y 150 to 150
  starts at 40 150, moving 0 0, showing 0
  the stick steers it at 2 0

kind ball is ball
  size 2 by 2, showing 0
  ranges over x 0 to 118, y 0 to 170
  it starts again after a lost life
  it goes straight on
  when there is none for 20 frames and fire is held: one appears at 60 70 moving 0.75 1.5 (odds 3) or at 30 70 moving -0.75 1.5 (odds 1)
  when it touches bat within 0 0: it bounces in y
  when it touches a piece within 0 0: it bounces in y; the other vanishes; the score rises by 2
    and if the other's first row is under 20: the score rises by 7
  when it reaches the left at 0: it bounces in x
  when it reaches the right at 118: it bounces in x
  when it reaches the top at 0: it bounces in y
  when it reaches the bottom at 170: it vanishes; a life is lost
";

fn kinds() -> Vec<Kind> {
    let kind =
        |name: &str| Kind { name: name.into(), role: Role::Moving, controlled: name == "bat" };
    ["bat", "ball"].map(kind).into()
}

fn layout() -> Layout {
    let mut layout = Layout::default();
    let brick = |at: i32| Piece::new(Rect::new(at % 12 * 10, 16 + at / 12 * 20, 10, 6), 0, [9; 3]);
    layout.pieces = (0..24).map(brick).collect();
    layout.walls = Scenery::from_fn(120, 180, |_, _| false);
    layout
}

fn game(rules: &Rules, seed: u64) -> Game {
    Game::new(rules, &kinds(), &layout(), seed)
}

/// One game, of at most so many frames.
fn play(mut game: Game, frames: usize, mut player: impl FnMut(&Game) -> Buttons) -> Observations {
    let (mut scenes, mut statuses) = (vec![game.scene()], vec![game.status()]);
    while scenes.len() < frames && !game.status().over {
        game.step(Action { buttons: player(&game), pointer: None });
        scenes.push(game.scene());
        statuses.push(game.status());
    }
    Observations::new(Tracks { kinds: kinds(), scenes, ..Tracks::default() }, layout(), statuses)
}

/// A player who follows the ball most of the time, and presses fire now and then.
fn careless(seed: u64) -> impl FnMut(&Game) -> Buttons {
    let (mut random, mut frame, mut whim) = (ChaCha8Rng::seed_from_u64(seed), 0, None);
    move |game| {
        if frame % 40 == 0 {
            let whims = [
                None,
                None,
                None,
                None,
                None,
                None,
                None,
                Some(Buttons::FIRE),
                Some(Buttons::LEFT),
                Some(Buttons::RIGHT),
            ];
            whim = *whims.choose(&mut random).unwrap();
        }
        frame += 1;
        let scene = game.scene();
        let gap = scene
            .of_kind(1)
            .zip(scene.of_kind(0))
            .map(|(ball, bat)| ball.position[0] - bat.position[0] - 14);
        whim.unwrap_or(match gap {
            Some(..-8) => Buttons::LEFT,
            Some(8..) => Buttons::RIGHT,
            _ => Buttons::NONE,
        })
    }
}

fn score(play: &Observations) -> i64 {
    play.statuses.last().unwrap().score.unwrap()
}

#[test]
fn a_planted_game_is_learned_back_and_the_planner_beats_its_teacher() {
    let planted: Rules = BRICKS.parse().unwrap();
    let plays =
        Vec::from_iter((0..16).map(|seed| play(game(&planted, seed), 6000, careless(seed))));
    let (unseen, plays) = plays.split_at(4);
    let learned = Params::default().fit(plays).unwrap();
    let text = learned.to_string();
    assert_eq!(text.parse::<Rules>().unwrap().to_string(), text);
    let counts = |evidence: &Evidence| Some([evidence.support, evidence.held_out]);
    let briefs =
        learned.report(plays).rules.into_iter().enumerate().flat_map(|(at, evidence)| {
            learned.brief(at, &Vec::from_iter(evidence.iter().map(counts)))
        });
    let brief = Vec::from_iter(briefs.map(|line| line.words)).join("\n");
    for wanted in [
        "the stick steers it left and right, at 2 pixels a frame",
        "when it touches the bat: it bounces in y",
        "when it touches a piece: it bounces in y; the piece vanishes; the score rises by 2 or 7",
        "when it reaches the bottom at 172: it vanishes; a life is lost",
    ] {
        assert!(brief.contains(wanted), "no `{wanted}` in\n{brief}\nof\n{text}");
    }
    for wanted in ["it gives 3 lives", "glides in x at 0.75", "glides in y at 1.5"] {
        assert!(text.contains(wanted), "no `{wanted}` in\n{text}");
    }
    let events = learned.report(unseen).events.events;
    assert!(
        events.len() == 3 && events.values().all(|it| it.right * 10 >= it.happened * 8),
        "{events:?}"
    );

    let allowed = [Buttons::NONE, Buttons::LEFT, Buttons::RIGHT, Buttons::FIRE];
    let mut planner = Planner::new(&game(&learned, 1), 60.0, &allowed, 1);
    let planned = play(game(&planted, 99), 3000, |game| {
        planner.see(&game.scene(), &game.status());
        planner.act(Buttons::NONE)
    });
    let teachers = plays.iter().map(score).sum::<i64>() / plays.len() as i64;
    assert!(score(&planned) > teachers, "{} against {teachers}", score(&planned));
}

/// The rules that are learned of eating a row of dots, so many pixels apart.
fn of_dots(spacing: i32) -> String {
    let text = "object bat\nsize 8 by 8\nstays within x 0 to 990, y 0 to 0\nstarts at 0 0\n\
                otherwise move in x by 2 times the x stick\n\
                if the coming clearance to piece is at most 0 then remove piece\n\
                if the coming clearance to piece is at most 0 then score 10";
    let mut layout = Layout::default();
    let dot = |at: i32| Piece::new(Rect::new(20 + spacing * at + at / 9 * 6, 3, 2, 2), 0, [9; 3]);
    (layout.pieces, layout.walls) =
        ((0..800 / spacing).map(dot).collect(), Scenery::from_fn(999, 9, |_, _| false));
    let eat = |seed| {
        let (mut random, game) = (
            ChaCha8Rng::seed_from_u64(seed),
            Game::new(&text.parse().unwrap(), &kinds(), &layout, seed),
        );
        let mut play = play(game, 600, |_| {
            *[Buttons::RIGHT, Buttons::RIGHT, Buttons::NONE].choose(&mut random).unwrap()
        });
        play.layout = layout.clone();
        // The game tells of them three frames late.
        (3..600).rev().for_each(|at| play.statuses[at].score = play.statuses[at - 3].score);
        play
    };
    Params::default().fit(&Vec::from_iter((0..4).map(eat))).unwrap().to_string()
}

#[test]
fn points_for_a_row_of_pieces_are_dated_by_each_one_that_is_taken() {
    let learned = of_dots(4);
    assert!(learned.contains("it tells of points 3 frames late"), "{learned}");
}

#[test]
fn a_piece_pays_only_as_it_is_taken() {
    let learned = of_dots(25);
    assert!(learned.contains("if I am taking a piece then score 10"), "{learned}");
}

#[test]
fn a_pickup_pays_once_and_only_as_it_is_taken() {
    let text = "object bat\nsize 8 by 8\nstays within x 0 to 110, y 150 to 150\nstarts at 40 150\n\
                otherwise move in x by 2 times the x stick\n\
                object ball\nsize 4 by 4\nat most 1 at once\n\
                if the coming clearance to bat is at most -1 then, 50% of the time, vanish and score 5\n\
                otherwise, 5% of the time, appear\notherwise appear at y 152\n\
                if bat's x is at least 55 then appear at x 30\n\
                otherwise appear at x 80";
    // It goes for the ball, and backs off when it is so near.
    let chaser = |shy: i32| {
        move |game: &Game| {
            let scene = game.scene();
            let Some((bat, ball)) = scene.of_kind(0).zip(scene.of_kind(1)) else {
                return Buttons::NONE;
            };
            let gap = ball.position[0] - bat.position[0] - 2;
            if (gap > 0) == (gap.abs() - 6 > shy) { Buttons::RIGHT } else { Buttons::LEFT }
        }
    };
    let seen = |seed| play(game(&text.parse().unwrap(), seed), 3000, chaser(-9));
    let learned = Params::default().fit(&Vec::from_iter((0..3).map(seen))).unwrap();
    for shy in [-9, -1] {
        let copy = play(game(&learned, 7), 3000, chaser(shy));
        let scenes = copy.tracks.scenes.windows(2);
        let taken = scenes.filter(|two| two[0].of_kind(1).is_some() && two[1].of_kind(1).is_none());
        let taken = taken.count() as i64;
        assert!(taken > 20 && score(&copy) == 5 * taken, "{taken}: {learned}");
    }
    assert!(!learned.to_string().contains("tells of points"), "{learned}");
}

/// A ball that falls on the bat about once a second.
const RAIN: &str = "at most 1 at once\notherwise move down 2\n\
                    if the coming clearance to bat is at most -1 then vanish and score 5\n\
                    if the time since I vanished is at least 50 then appear\n\
                    otherwise appear at y 120\n\
                    otherwise appear at x anywhere from 42 to 66\n";

#[test]
fn a_jump_is_no_escape_from_a_touch() {
    // Such a rule is learned where the tracker takes one that went for the next that came.
    let slip = "if the projected clearance to bat is at most -1 then shift to y 100";
    let [plain, slipping] = ["", slip].map(|more| of_balls(&format!("{RAIN}{more}"), |_| ()).0);
    assert!(score(&plain) > 500);
    assert_eq!(score(&slipping), score(&plain));
}

#[test]
fn a_hidden_score_tells_nothing_of_what_pays() {
    let (mut seen, _) = of_balls(RAIN, |_| ());
    for spell in seen.statuses.chunks_mut(450).skip(1).step_by(2) {
        let held = spell[0].score;
        spell[1..].iter_mut().for_each(|one| (one.score, one.is_score_hidden) = (held, true));
    }
    let seen = [seen];
    let learned = Params::default().fit(&seen).unwrap();
    let text = learned.to_string();
    let awards = Vec::from_iter(text.lines().filter(|line| line.contains("score")));
    assert!(awards.len() == 1 && awards[0].ends_with("vanish then score 5"), "{text}");
    let doubt = "the score was hidden for 75 seconds, and what gave points then is not known";
    assert_eq!(learned.report(&seen).unexplained, [doubt]);
}

#[test]
fn two_sightings_at_one_place_are_one_object() {
    let (mut seen, clean) = of_balls(RAIN, |_| ());
    for scene in seen.tracks.scenes.iter_mut().step_by(90) {
        scene.objects.extend(scene.of_kind(1).map(|ball| Object { id: u32::MAX, ..*ball }));
    }
    assert_eq!(Params::default().fit(&[seen]).unwrap().to_string(), clean.to_string());
}

#[test]
fn a_jump_to_one_place_from_many_is_learned() {
    let text = "object ball\nsize 2 by 2\nstarts at 0 90\n\
                otherwise move right 1 (odds 1) or move right 3 (odds 1) or move right 6 (odds 1)\n\
                if my x is at least 100 then shift to x 10";
    let seen = play(game(&text.parse().unwrap(), 1), 3600, |_| Buttons::NONE);
    let learned = Params::default().fit(&[seen]).unwrap().to_string();
    assert!(learned.contains("shift to x"), "{learned}");
}

#[test]
fn kinds_that_come_together_by_chance_both_come_in_the_copy() {
    let text = "object ball\nsize 2 by 2\notherwise move right 2\notherwise, 3% of the time, appear\n\
                if the time since I appeared is at least 9 then vanish\n\
                otherwise appear at x 9\notherwise appear at y 20";
    let mut seen = play(game(&text.parse().unwrap(), 1), 6000, |_| Buttons::NONE);
    for scene in &mut seen.tracks.scenes {
        // They cross, and so each may go by the other.
        let twin = scene.objects.first().map(|ball| Object {
            id: ball.id + 9000,
            kind: 0,
            position: [36 - ball.position[0], 20],
            bounds: Rect { left: 36 - ball.bounds.left, ..ball.bounds },
            ..*ball
        });
        scene.objects.extend(twin);
    }
    seen.tracks.kinds[0].controlled = false;
    let learned = Params::default().fit(std::slice::from_ref(&seen)).unwrap();
    let copy = play(Game::new(&learned, &seen.tracks.kinds, &layout(), 2), 6000, |_| Buttons::NONE);
    for kind in 0..2 {
        let [real, copied] = [&seen, &copy].map(|play| {
            let objects = play.tracks.scenes.iter().flat_map(|scene| &scene.objects);
            objects.filter(|object| object.kind == kind).count()
        });
        assert!(real.abs_diff(copied) < real / 3, "{copied} for {real}: {learned}");
    }
}

#[test]
fn a_seed_settles_a_game_and_a_clone_goes_on_alike() {
    let planted: Rules = BRICKS.parse().unwrap();
    assert_eq!(planted.to_string().parse(), Ok(planted.clone()));
    let run = |game: Game| play(game, 3000, |_| Buttons::FIRE);
    let mut first = game(&planted, 1);
    (0..100).for_each(|_| _ = first.step(Action { buttons: Buttons::FIRE, pointer: None }));
    assert_eq!(run(first.clone()), run(first));
    assert!((2..9).any(|seed| run(game(&planted, seed)) != run(game(&planted, 1))));
}

#[test]
fn what_roams_a_maze_keeps_out_of_its_walls_and_gets_everywhere() {
    let ghost = "kind ghost is ball\nsize 8 by 8\nstarts at 2 2\nranges over x 1 to 93, y 1 to 93\nwalls stop it, with room 1 1 1 1\n\
                 it roams at 0.7 0.9, turning toward ghost 0% of the time";
    // Corridors 12 pixels wide, every 30 pixels.
    let walls = Scenery::from_fn(105, 105, |x, y| x % 30 >= 12 && y % 30 >= 12 || x.max(y) >= 102);
    let layout = Layout { walls, ..Layout::default() };
    let mut game = Game::new(&ghost.parse().unwrap(), &kinds(), &layout, 1);
    let mut junctions = std::collections::BTreeSet::new();
    for _ in 0..20_000 {
        game.step(Action::default());
        let ghost = game.objects().next().unwrap();
        assert!(!layout.walls.meets(ghost.bounds), "{ghost:?}");
        junctions.insert(ghost.position.map(|at| at / 30));
    }
    assert_eq!(junctions.len(), 16);
}

#[test]
fn recordings_that_stop_on_one_score_show_the_end_unless_their_length_was_set() {
    let text = "kind ball is ball\n  size 2 by 2\n  ranges over x 0 to 118, y 0 to 170\n  \
                starts at 9 9, moving 1 0, showing 0\n  if my x is at least 118 then jump to x 0\n";
    let rules: Rules = text.parse().unwrap();
    let learned = |lengths: [usize; 2]| {
        let plays = lengths.map(|frames| {
            let mut play = play(game(&rules, 0), frames, |_| Buttons::NONE);
            for (frame, status) in play.statuses.iter_mut().enumerate() {
                (status.score, status.opponent) = (Some(0), Some((frame * 15 / frames) as i64));
            }
            play
        });
        Params::default().fit(&plays).unwrap().to_string()
    };
    assert!(learned([900, 1200]).contains("it ends at 15 points"));
    assert!(!learned([900, 900]).contains("it ends"));
}

#[test]
fn a_pursuer_is_learned_with_its_top_speed() {
    let text = "kind ball is ball\n  size 2 by 2\n  ranges over x 0 to 118, y 0 to 170\n  \
                starts at 9 9, moving 3 5, showing 0\n  \
                if my x is at least 114 then move left 3\n  if my x is at most 4 then move right 3\n  \
                if my y is at least 150 then move up 5\n  if my y is at most 4 then move down 5\n  \
                otherwise keep going in x\n  otherwise keep going in y\n\
                kind bat is bat\n  size 30 by 4\n  ranges over x -30 to 120, y 150 to 150\n  \
                starts at 40 150, moving 0 0, showing 0\n  \
                otherwise move in x by the x gap to ball, but at most 2\n";
    let mut play = play(game(&text.parse().unwrap(), 0), 3000, |_| Buttons::NONE);
    let places = play.tracks.scenes.iter().filter_map(|scene| scene.of_kind(0));
    let places = Vec::from_iter(places.map(|bat| bat.position[0]));
    assert_eq!(places.windows(2).map(|pair| (pair[1] - pair[0]).abs()).max(), Some(2));
    play.tracks.kinds[0].controlled = false;
    let learned = Params::default().fit(&[play]).unwrap().to_string();
    assert!(learned.contains("but at most 2"), "{learned}");
}

#[test]
fn births_that_are_at_times_in_one_place_keep_their_spread() {
    let text = "kind ball is ball\nsize 2 by 2\nranges over x 0 to 118, y 0 to 170\n\
                if the time since I appeared is at least 5 then vanish\n\
                if the time since I vanished is at least 30 then appear\notherwise appear at x 9\n\
                otherwise appear at y 80 (odds 1) or appear at y anywhere from 0 to 160 (odds 1)";
    let play = play(game(&text.parse().unwrap(), 0), 6000, |_| Buttons::NONE);
    let learned = Params::default().fit(&[play]).unwrap().to_string();
    assert!(learned.contains("at y 80") && learned.contains("at y anywhere"), "{learned}");
}

#[test]
fn a_bounce_that_hangs_on_the_side_of_the_bat_is_one_rule_for_both_ways() {
    let turn = "when it touches bat within 0 0: it bounces in y\n\
                if I am heading down and the clearance to bat is at most 0 and \
                the x gap ahead to bat is at least 0 then mirror x";
    let text = BRICKS.replace("when it touches bat within 0 0: it bounces in y", turn);
    let planted: Rules = text.parse().unwrap();
    let plays = Vec::from_iter((0..8).map(|seed| play(game(&planted, seed), 6000, careless(seed))));
    let learned = Params::default().fit(&plays).unwrap().to_string();
    assert!(learned.contains("the x gap ahead to bat"), "{learned}");
}

#[test]
fn a_jumper_is_learned_to_land_on_the_platforms_that_it_passes_from_below() {
    let text = "object bat\nsize 6 by 10\nstays within x 0 to 110, y 0 to 90\nstarts at 9 90\n\
                it lands on walls\notherwise move in x by 2 times the x stick\n\
                if fire is held and my y velocity is at least 0 and the room below me is at most 0 \
                then move up 8\notherwise move in y by my y velocity plus 1";
    let is_wall = |x, y| y >= 100 || (30..80).contains(&x) && (75..79).contains(&y);
    let layout = Layout { walls: Scenery::from_fn(120, 110, is_wall), ..Layout::default() };
    let (mut random, mut held) = (ChaCha8Rng::seed_from_u64(1), Buttons::NONE);
    let mut play = play(Game::new(&text.parse().unwrap(), &kinds(), &layout, 0), 4000, |game| {
        let ways = [Buttons::LEFT, Buttons::RIGHT, Buttons::FIRE, held, held, held, held, held];
        held = *ways.choose(&mut random).unwrap();
        assert!(game.objects().all(|bat| bat.position[1] <= 90));
        held
    });
    let rests = |scenes: &[onlooker_scene::Scene]| {
        scenes.iter().all(|scene| scene.objects[0].position[1] == 65)
    };
    assert!(play.tracks.scenes.windows(9).any(rests));
    play.layout = layout;
    let learned = Params::default().fit(&[play]).unwrap().to_string();
    assert!(learned.contains("it lands on walls") && !learned.contains("my x is"), "{learned}");
}

/// Some play of a ball by these rules beside a still bat, and what is learned of it once retouched.
fn of_balls(rules: &str, retouch: impl Fn(&mut Object)) -> (Observations, Rules) {
    let text = format!(
        "object bat\nsize 30 by 4\nstays within x 0 to 90, y 150 to 150\nstarts at 40 150\n\
         object ball\nsize 2 by 2\n{rules}"
    );
    let mut seen = play(game(&text.parse().unwrap(), 1), 9000, |_| Buttons::NONE);
    seen.tracks.frame_rate = 60.0;
    seen.tracks.scenes.iter_mut().flat_map(|scene| &mut scene.objects).for_each(retouch);
    let learned = Params::default().fit(std::slice::from_ref(&seen)).unwrap();
    assert_eq!(learned.to_string().parse(), Ok(learned.clone()));
    (seen, learned)
}

#[test]
fn what_explodes_for_a_while_goes_at_the_touch() {
    let rules = "if my symbol is 0 then move down 2\notherwise stay still in y\n\
                 if I am touching bat then show symbol 1\notherwise show symbol 0\n\
                 if my symbol is 1 and the time since I changed symbol is at least 25 then vanish\n\
                 if my y is at least 176 then vanish\n\
                 otherwise, 20% of the time, appear\notherwise appear at x anywhere from 10 to 100\n\
                 otherwise appear at y 100";
    // It also shrinks as it leaves, which is no wreck.
    let (_, learned) = of_balls(rules, |one| match one.position[1] {
        ..140 => one.symbol = 0,
        160.. => one.symbol = 2,
        _ => {}
    });
    assert!(learned.to_string().contains("it is a wreck when showing 1\n"), "{learned}");
    let copy = play(game(&learned, 2), 3000, |_| Buttons::NONE);
    let balls = copy.tracks.scenes.iter().filter_map(|scene| scene.of_kind(1));
    let low = balls.filter(|ball| ball.position[1] > 155).map(|ball| ball.position[0]);
    let [under, beside] = low.fold([0; 2], |[under, beside], x| match x {
        42..68 => [under + 1, beside],
        _ => [under, beside + 1],
    });
    assert!(under == 0 && beside > 0, "{under}, {beside}: {learned}");
}

#[test]
fn what_steps_only_now_and_then_sets_out_in_the_copy() {
    let rules = "starts at 50 9, moving 1 0\nranges over x 20 to 90, y 9 to 9\n\
                 if the time since I moved in x is 19 and my x is at least 90 then move left 1\n\
                 if the time since I moved in x is 19 and my x is at most 20 then move right 1\n\
                 if the time since I moved in x is 19 then move in x by my x stride\n\
                 otherwise stay still in x";
    let (seen, learned) = of_balls(rules, |_| {});
    let copy = play(game(&learned, 2), 600, |_| Buttons::NONE);
    let [real, copied] =
        [&seen, &copy].map(|play| play.tracks.scenes[599].of_kind(1).unwrap().position[0]);
    assert!(real > 70 && real.abs_diff(copied) <= 2, "{copied} for {real}: {learned}");
}

#[test]
fn what_is_seldom_born_turns_back_at_the_end_of_its_range() {
    let lasts = |chance: &str| {
        let text = format!(
            "object ball\nsize 2 by 2\nranges over x 0 to 50, y 9 to 9\nstarts at 9 9, moving 1 0\n\
             otherwise keep going in x\notherwise, {chance}% of the time, appear"
        );
        let seen = play(game(&text.parse().unwrap(), 1), 300, |_| Buttons::NONE);
        seen.tracks.scenes.iter().all(|scene| scene.of_kind(1).is_some())
    };
    assert_eq!(["0.02", "2"].map(lasts), [true, false]);
}

#[test]
fn a_formation_keeps_its_shape_in_the_copy() {
    let starts = [10, 20, 30, 40, 50].map(|x| format!("starts at {x} 9, moving 1 0\n")).concat();
    let rules = "they move in step\nat most 5 at once\nranges over x 10 to 70, y 9 to 9\n\
                 otherwise, 30% of the time, move in x by my x direction\notherwise stay still in x";
    let (seen, learned) = of_balls(&(starts + rules), |_| {});
    for play in [seen, play(game(&learned, 2), 3000, |_| Buttons::NONE)] {
        let places = |scene: &Scene| {
            let balls = scene.objects.iter().filter(|one| one.kind == 1);
            Vec::from_iter(balls.map(|ball| ball.position[0]))
        };
        let all = Vec::from_iter(play.tracks.scenes.iter().map(places));
        let is_whole = |own: &Vec<i32>| (0..5).all(|at| own[at] == own[0] + 10 * at as i32);
        assert!(all.iter().all(is_whole), "{learned}");
        let ends =
            [|x| x <= 12, |x| x >= 28].map(|is_at| all[500..].iter().any(|own| is_at(own[0])));
        assert_eq!(ends, [true; 2], "{learned}");
    }
}

#[test]
fn the_first_shot_sets_out_its_kind_s_way() {
    let text = "object shot is ball going up\notherwise appear\notherwise appear at y 90\n\
                otherwise set out in y at 2 times my y direction\notherwise keep going in y";
    let seen = play(game(&text.parse().unwrap(), 1), 12, |_| Buttons::NONE);
    assert_eq!(seen.tracks.scenes[11].of_kind(1).unwrap().position[1], 70);
}

#[test]
fn a_ball_that_is_hidden_as_it_turns_keeps_its_speed() {
    let rules = "starts at 50 9, moving 1.5 0\n\
                 if my x is at least 102 and my x velocity is at least 0 then mirror x\n\
                 if my x is at most 9 and my x velocity is at most 0 then mirror x\n\
                 otherwise keep going in x";
    let (seen, learned) = of_balls(rules, |one| {
        one.sighted = one.kind == 0 || (10..102).contains(&one.position[0]);
    });
    let copy = play(game(&learned, 2), 3000, |_| Buttons::NONE);
    // The copy starts as the play stood a tenth of a second in.
    let [real, copied] = [(&seen, 3006), (&copy, 2999)]
        .map(|(play, frame)| play.tracks.scenes[frame].of_kind(1).unwrap().position[0]);
    assert!(real.abs_diff(copied) <= 2, "{copied} for {real}: {learned}");
}

#[test]
fn what_passes_behind_another_does_not_vanish_there_though_few_do() {
    // The bat covers the fall of one ball in twenty.
    let rules = "otherwise move down 1\nif my y is at least 170 then vanish\n\
                 otherwise, 50% of the time, appear\notherwise appear at y 140\n\
                 otherwise appear at x 50 (odds 1) or appear at x 100 (odds 19)";
    let (mut seen, _) = of_balls(rules, |_| ());
    let is_behind = |one: &Object| one.position[0] == 50 && (150..153).contains(&one.position[1]);
    seen.tracks.scenes.iter_mut().for_each(|scene| scene.objects.retain(|one| !is_behind(one)));
    let learned = Params::default().fit(&[seen]).unwrap().to_string();
    assert!(learned.contains("hides for up to 3 frames"), "{learned}");
    let is_false = |line: &str| line.contains("bat") && line.ends_with("vanish");
    assert!(!learned.lines().any(is_false), "{learned}");
}

#[test]
fn every_ball_that_goes_out_costs_a_life_though_deaths_are_told_unevenly() {
    let planted = BRICKS.replace("shows 3\n", "shows 3\n  it pauses 40 frames after a lost life\n");
    let late = |seed: u64| {
        let mut seen = play(game(&planted.parse().unwrap(), seed), 6000, careless(seed));
        let deaths = (0..seen.statuses.len()).filter(|at| seen.statuses[*at].life_lost);
        for at in Vec::from_iter(deaths) {
            let told = (at + 5 + at % 4 * 5).min(seen.statuses.len() - 1);
            seen.statuses[at].life_lost = false;
            seen.statuses[told].life_lost = true;
        }
        seen
    };
    let plays = Vec::from_iter((0..12).map(late));
    let few = Params { most_rules: 6, seed: 0 }.fit(&plays).unwrap();
    assert!(few.report(&plays).rules.iter().all(|own| own.len() <= 6), "{few}");
    let learned = Params::default().fit(&plays).unwrap();
    let [mut out, mut lost] = [0; 2];
    for seed in 0..20 {
        let copy = play(game(&learned, seed), 6000, careless(seed));
        let is_low = |scene: &Scene| scene.of_kind(1).is_some_and(|ball| ball.position[1] > 160);
        let scenes = copy.tracks.scenes.windows(2);
        out += scenes.filter(|pair| is_low(&pair[0]) && !is_low(&pair[1])).count();
        lost += copy.statuses.iter().filter(|status| status.life_lost).count();
    }
    assert!(out > 20 && out == lost, "{lost} lives for {out} balls: {learned}");
}
