//! Learns, writes, reads and runs rules through the public interface.

#[path = "../../pairs/tests/support/mod.rs"]
mod support;

use onlooker_rules::{Count, Game, Params, Rules, RulesError};
use onlooker_scene::{
    Action, Buttons, Forecast, Horizon, Kind, Layout, Model, Observations, Role, Scene, Tracks,
};
use proptest::prelude::*;
use support::{BAT, DROP, game, object, tracks};

fn accuracy(rules: &Rules, play: &Tracks, entity: usize) -> f64 {
    let at = rules.entities().iter().position(|it| it.name == play.kinds[entity].name).unwrap();
    Forecast::of(rules, play)[at].tally.accuracy().unwrap()
}

/// A drop that bounces between rows 10 and 60, and a bat that halves its gap to where that was
/// four frames ago.
fn chase(frames: usize, first_row: i32) -> Tracks {
    let (mut rows, mut way, mut bat) = (vec![first_row; 5], 2, 0);
    let scene = |_| {
        let row = rows[rows.len() - 1];
        way = if (10..=60).contains(&(row + way)) { way } else { -way };
        bat += (rows[rows.len() - 4] - bat).clamp(-1, 1);
        rows.push(row + way);
        let objects = vec![object(1, BAT, [9, bat], 0), object(2, DROP, [30, row + way], 0)];
        Scene { action: Action::default(), objects }
    };
    tracks((0..frames).map(scene).collect())
}

#[test]
fn one_short_list_serves_every_object_of_a_kind() {
    let (rules, unseen) = (Params::default().fit_tracks(&[game(1, 1500)]).unwrap(), game(2, 500));
    assert_eq!(accuracy(&rules, &unseen, BAT), 1.0, "{rules}");
    // Only the arrival of a drop is left to chance.
    assert!(accuracy(&rules, &unseen, DROP) > 0.98, "{rules}");
    assert!(unseen.scenes.iter().any(|scene| scene.objects.len() > 5));
    assert!(rules.to_string().contains("otherwise move in y by the y stick\n"), "{rules}");
    assert!(rules.entities().iter().all(|it| it.name == "count" || it.size <= 6), "{rules}");
    assert_eq!(rules.to_string().parse::<Rules>().unwrap().to_string(), rules.to_string());
}

#[test]
fn learned_rules_run_freely_where_constant_velocity_cannot() {
    let (rules, unseen) =
        (Params::default().fit_tracks(&[chase(1500, 20)]).unwrap(), chase(900, 44));
    let drop = &unseen.kinds[DROP].name;
    let game = Game::new(&rules, &unseen.kinds, &Layout::default(), 0);
    let play = Observations::new(unseen.clone(), Layout::default(), vec![Default::default(); 900]);
    for kind in [drop, "bat"] {
        assert_eq!(game.horizon(&play, kind).median(), Some(Horizon::LONGEST), "{rules}");
    }
    for ahead in game.ahead(&[play]).iter().filter(|ahead| ahead.frames > 1) {
        assert!(ahead.error < ahead.constant_velocity_error / 10.0, "{ahead:?}");
    }
    assert!(Horizon::of_constant_velocity(&unseen, drop).median() < Some(30));
}

#[test]
fn the_limit_on_rules_holds() {
    let mut params = Params { most_rules: 2, ..Default::default() };
    assert!(params.fit_tracks(&[game(1, 600)]).unwrap().entities().iter().all(|it| it.size <= 2));
    params.most_rules = 0;
    assert_eq!(params.fit_tracks(&[game(1, 600)]), Err(RulesError::MostRules(0)));
    assert_eq!(Params::default().fit_tracks(&[tracks(vec![])]), Err(RulesError::NothingToLearn));
}

/// A game whose kinds are `ball`, `wall` and `player`.
fn start(rules: &Rules) -> Game {
    let kind =
        |name: &str| Kind { name: name.into(), role: Role::Moving, controlled: name == "player" };
    Game::new(rules, &["ball", "wall", "player"].map(kind), &Layout::default(), 0)
}

#[test]
fn a_plain_sentence_takes_effect_above_the_learned_rules() {
    for (line, place) in [
        ("", [50, 46]),
        ("it follows the player", [46, 54]),
        ("it follows player at -1 -1", [54, 46]),
        ("it flees the player left and right, at 2 pixels a frame  # 3 of 4 held out", [58, 46]),
        ("it moves down, at 0.5 pixels a frame", [50, 52]),
        ("when it reaches the top at 48: it bounces", [50, 50]),
        ("when it is 2 frames old: its speed becomes 0 3", [50, 42]),
    ] {
        let text = format!(
            "object player\nstarts at 10 90\nobject ball\n{line}\nstarts at 50 50, moving 0 -1\notherwise keep going in y"
        );
        let mut game = start(&text.parse().unwrap());
        (0..4).for_each(|_| _ = game.step(Action::default()));
        assert_eq!(game.scene().of_kind(0).unwrap().position, place, "{line}");
    }
}

#[test]
fn one_life_one_point_and_a_long_game_are_read() {
    let text =
        "the game\nit gives 1 life\nit ends at 1 point\nit ends after 36000 frames\nobject ball";
    let rules: Rules = text.parse().unwrap();
    assert_eq!((start(&rules).lives(), rules.limits()), (1, [Some(1), Some(36_000)]));
}

#[test]
fn written_rules_run_as_they_read() {
    let rules: Rules = "
        Object Ball   # any case, and comments
          starts at 10 10, moving 1 0, showing 4
          If my x >= 13 and fire is held, then vanish.
          if the time since I vanished is 1 then appear and appear at x 2 and appear at y 7
          if my symbol is one of 3, 4 and up is held then move up 5
          if I am touching wall then mirror x
          otherwise keep going in x
        object wall
          starts at 15 5"
        .parse()
        .unwrap();
    let mut game = start(&rules);
    let [none, up, fire] = [Buttons::NONE, Buttons::UP, Buttons::FIRE];
    let path = [none, up, none, none, none, fire, none, none].map(|buttons| {
        game.step(Action { buttons, pointer: None });
        game.scene().of_kind(0).map(|ball| ball.position)
    });
    let seen = [[11, 10], [12, 5], [13, 5], [14, 5], [13, 5]].map(Some);
    assert_eq!(path[..], [&seen[..], &[None, None, Some([2, 7])]].concat());
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (line, words) in [
        ("if my lats x move is 1 then vanish", "did you mean `my last x move`"),
        ("if my x is 1.5 then vanish", "a whole number"),
        ("if my x is 1 then leap", "an outcome"),
        ("if my x is 1 vanish", "`and` or `then`"),
        ("if bat is above me then vanish", "did you mean `ball is above me`"),
        ("if my symbol is one of 500 then vanish", "from 0 to 127"),
        ("size 0 by 2", "from 1 to"),
        ("object ball", "twice"),
        ("when it touches bta: it vanishes", "choose from \"ball\""),
        ("when it touches a piece: it explodes", "an effect"),
        ("when it touches a piece: its speed becomes 1,5", "one number or two"),
        ("when a frame passes, 140% of the time: it vanishes", "0% to 100%"),
        ("and if its x offset is under 1: it heads left", "must follow a `when`"),
        ("the stick steers it at 500 0", "at most 100 pixels"),
        ("it chases the player", "did you mean `it f"),
    ] {
        let error = format!("object ball\n\n{line}").parse::<Rules>().unwrap_err().to_string();
        assert!(error.starts_with("line 3: ") && error.contains(words), "{line}: {error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn rules_read_back_from_text_predict_the_same(seed in 0..1000u64, name in "\\PC{1,12}") {
        let mut plays = [game(seed, 400), game(seed + 1, 200)];
        plays.iter_mut().for_each(|play| play.kinds[DROP].name.clone_from(&name));
        let rules = Params::default().fit_tracks(&plays[..1]).unwrap();
        let read: Rules = rules.to_string().parse().unwrap();
        prop_assert_eq!(Forecast::of(&read, &plays[1]), Forecast::of(&rules, &plays[1]));
    }
}

#[test]
fn going_on_while_the_stick_is_held_is_told_as_steering() {
    let text = "kind bat is bat
        size 8 by 8
        otherwise move in x by 2 times the x stick
        if the time since the y stick changed is at least 1 then keep going in y
        otherwise move in y by 2 times the y stick";
    let rules: Rules = text.parse().unwrap();
    let counts = [9000, 8500, 500].map(|steps| Some([Count { steps, right: steps }; 2]));
    assert_eq!(rules.brief(1, &counts)[0].words, "the stick steers it, at 2 pixels a frame");
}

#[test]
fn a_brief_tells_no_more_than_a_rule_s_conditions_leave() {
    for (rule, wanted) in [
        (
            "if ball's y velocity is 4 then move down 4",
            "it follows the ball's height, at 4 pixels a frame",
        ),
        ("if the room above me is at most 1 then move up 4", ""),
        ("if my x velocity is 0 and the room left of me is at most 5 then mirror x", ""),
        ("if my x is 9 then move in y by my y velocity plus 1", ""),
        (
            "if the x stick is not 0 and the room left of me is at most 5 then mirror x",
            "when it meets a wall: it bounces",
        ),
    ] {
        let rules: Rules = format!("object bat\n{rule}\nobject ball").parse().unwrap();
        let lines = rules.brief(1, &[Some([Count { steps: 99, right: 99 }; 2])]);
        assert_eq!(String::from_iter(lines.into_iter().map(|line| line.words)), wanted, "{rule}");
    }
}

#[test]
fn a_brief_tells_of_no_turn_at_an_exit_and_of_no_straight_line_that_often_fails() {
    let text = "object ball\nif my y is at least 90 then mirror y\notherwise keep going in y\n\
                if my y is at least 90 then vanish";
    let rules: Rules = text.parse().unwrap();
    let brief = |right: usize| {
        let counts = [99, right, 99].map(|right| Some([Count { steps: 99, right }; 2]));
        Vec::from_iter(rules.brief(1, &counts).into_iter().map(|line| line.words))
    };
    let exit = "when it reaches the bottom at 90: it vanishes";
    assert_eq!(brief(95), [exit, "it goes straight on"]);
    assert_eq!(brief(60), [exit]);
}
