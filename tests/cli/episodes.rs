//! The episode detector on real games, and a source's own rewards, lives and ends before it.

use serde_json::{Value, json};

use crate::support::{BINARY, Scratch, project, python, succeeds};

fn column(session: &Value, key: &str) -> Vec<Value> {
    session["episodes"].as_array().unwrap().iter().map(|episode| episode[key].clone()).collect()
}

fn session(scratch: &Scratch, line: &str) -> Value {
    scratch.json(&format!("summary {line} --json"))["sessions"][0].take()
}

#[test]
fn ale_s_ends_are_found_with_its_marks_withheld() {
    // An attract screen, a game that plays itself, and a picture that is held.
    for (game, flags) in [("frostbite", ""), ("ms_pacman", ""), ("asterix", "--frozen")] {
        let (scratch, script) = (Scratch::new(), project("experiments/peers/check_ends.py"));
        let mut check = scratch.program(python());
        check
            .arg(script)
            .args([BINARY, "play", game, "--frames", "1"])
            .args(flags.split_whitespace());
        let printed = succeeds(&mut check).stdout;
        assert!(printed.contains("found 1 of 1 ends, with 0 false"), "{printed}");
    }
}

#[test]
fn so_many_games_are_recorded_and_each_is_whole() {
    let scratch = Scratch::new();
    scratch.ok("record breakout -o play.olr --player random --games 3 --seed 3");
    let found = session(&scratch, "play.olr");
    assert_eq!(column(&found, "lives_lost"), [5; 3]);
    assert_eq!(column(&found, "finished"), [true; 3]);
}

#[test]
fn the_colours_of_a_finished_game_reach_no_fit_score_or_learner() {
    let scratch = Scratch::new();
    scratch.ok("record pong -o play.olr --player random --frames 5400 --seed 3 --ram");
    let (steps, found) = (scratch.steps("play.olr"), session(&scratch, "play.olr"));
    let lost = steps.iter().skip(100).position(|step| step.ram[13] == 21).unwrap() + 100;
    let first = &found["episodes"][0];
    assert_eq!(first["score"], i64::from(steps[lost].ram[14]) - 21, "{found}");
    assert!(first["end"].as_u64().unwrap().abs_diff(lost as u64) < 300, "{lost} {found}");
    assert_eq!(column(&found, "finished"), [true, false]);

    let restart = found["episodes"][1]["start"].as_u64().unwrap();
    scratch.ok("learn play.olr -o m.toml --most-rules 4");
    scratch.ok("eval m.toml play.olr --predictions p.csv");
    let predicted = scratch.text("p.csv");
    let has = |frame: u64| predicted.contains(&format!("\n{frame},"));
    assert!(restart > lost as u64 + 200 && has(restart + 20) && !has(restart - 20));
    let shade = steps[restart as usize - 20].frame.colour(80, 100);
    let (model, court) = (scratch.text("m.toml"), steps[lost - 200].frame.colour(80, 100));
    let background = onlooker::Model::from_text(&model).unwrap();
    let drawn = onlooker::simulate(background, 0).unwrap().render().colour(80, 100);
    assert!(drawn == court && shade != court);
    assert!(model.contains("object computer\n") && model.contains("object player\n"));
}

#[test]
fn a_source_s_rewards_lives_and_ends_come_before_its_pixels() {
    let scratch = Scratch::new();
    // Each reward is doubled, so that it cannot have been read from the screen.
    let scores = scratch.python(
        "import ale_py, json
ale = ale_py.ALEInterface(); ale.setInt('random_seed', 1); ale.setFloat('repeat_action_probability', 0)
ale.loadROM(ale_py.roms.get_rom_path('breakout'))
random, rows, scores = np.random.default_rng(1), [], []
for game in range(3):
    ale.reset_game(); scores.append(0)
    while not ale.game_over() and (game < 2 or ale.getEpisodeFrameNumber() < 300):
        action = random.choice([0, 1, 3, 4]) if len(rows) % 3 == 0 else action
        reward = 2 * sum(ale.act(int(action)) for _ in range(4)); scores[-1] += reward
        rows.append((ale.getScreenRGB(), action, reward, ale.game_over(), ale.lives()))
np.savez('play.npz', **dict(zip('frames actions rewards terminals lives'.split(), map(np.array, zip(*rows)))))
print(json.dumps(scores))",
    );
    let scores: Vec<i64> = serde_json::from_str(&scores).unwrap();
    assert!(scores[0] + scores[1] > 0);
    scratch.ok("import play.npz -o play.olr --game breakout --frame-skip 4 --action-set full --align led-to");
    let own = session(&scratch, "play.olr");
    assert_eq!(
        (&own["score_from"], json!(column(&own, "score"))),
        (&json!("rewards"), json!(scores))
    );
    assert_eq!(column(&own, "lives_lost")[..2], [5; 2]);
    assert_eq!(column(&own, "finished"), [true, true, false]);
    let read = session(&scratch, "play.olr --pixels-only");
    assert_eq!(read["score_from"], "pixels");
    assert_eq!(column(&read, "score")[..2], [scores[0] / 2, scores[1] / 2]);
}

#[test]
fn rules_give_a_source_s_own_points() {
    let scratch = Scratch::new();
    scratch.ok("record pong -o play.olr --player random --frames 1500 --ram");
    scratch.ok("export play.olr -o play.npz");
    let steps = scratch.steps("play.olr");
    let lost = steps.windows(2).map(|pair| -7 * i32::from(pair[1].ram[13] == pair[0].ram[13] + 1));
    scratch.write("rewards.json", json!(Vec::from_iter([0].into_iter().chain(lost))).to_string());
    scratch.python(
        "import json
np.savez('paid.npz', **np.load('play.npz'), rewards=json.load(open('rewards.json')))",
    );
    for (flag, award) in [("", 7), ("--pixels-only", 1)] {
        scratch.ok(&format!("learn paid.npz -o m.toml --force --most-rules 4 {flag}"));
        let text = onlooker::load(scratch.path("m.toml")).unwrap().mechanics().unwrap().to_string();
        assert!(text.contains(&format!("give the opponent {award}")), "{flag}: {text}");
    }
}
