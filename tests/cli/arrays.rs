//! Arrays from real Gymnasium loops, whose reading is worked out from the play itself.

use serde_json::{Value, json};

use crate::support::Scratch;

/// `play` gives the columns of the documented loop, with the picture that each step led to.
const LOOP: &str = "import ale_py, gymnasium as gym
def play(game, count, seed=0, **settings):
    env = gym.make(f'ALE/{game}-v5', **{'repeat_action_probability': 0} | settings)
    env.action_space.seed(seed); obs = env.reset(seed=seed)[0]; steps = []
    for _ in range(count):
        action = env.action_space.sample(); seen, reward, over, _, info = env.step(action)
        steps.append((obs, action, reward, over, info['lives'], seen)); obs = env.reset()[0] if over else seen
    return [np.array(column) for column in zip(*steps)]
";

fn with(code: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.python(&format!("{LOOP}{code}"));
    scratch
}

/// The table of inputs and outcomes that an import gives.
fn table(scratch: &Scratch, source: &str) -> String {
    scratch.ok(&format!("import {source} -o out.olr --force"));
    scratch.ok("export out.olr -o out.csv --force");
    scratch.text("out.csv")
}

fn info(scratch: &Scratch) -> Value {
    scratch.json("info out.olr --json")
}

#[test]
fn the_player_s_answers_give_the_action_set_and_the_alignment() {
    let scratch = with(
        "for game in ['Pong', 'Breakout', 'Boxing', 'Seaquest']:
    o, a, r, t, _, n = play(game, 900)
    np.savez(game, obs=o, actions=a, rewards=r, terminated=t); np.savez(game + '-led', obs=n, actions=a)
o, a, *_ = play('Pong', 400); np.savez('joystick', obs=o, actions=np.array([0, 1, 3, 4, 3, 4])[a])",
    );
    let stated = "--action-set minimal --frame-skip 4 --align";
    for game in ["Pong", "Breakout", "Boxing", "Seaquest"] {
        for (name, align) in [("", "taken-on"), ("-led", "led-to")] {
            let source = format!("{game}{name}.npz --game ALE/{game}-v5");
            let expected = table(&scratch, &format!("{source} {stated} {align}"));
            assert!(table(&scratch, &format!("{source} --frame-skip 4")) == expected, "{source}");
            assert_eq!(info(&scratch)["unknown"], json!([]), "{source}");
        }
    }
    let expected = table(&scratch, &format!("Pong.npz --game pong {stated} taken-on"));
    assert!(table(&scratch, "Pong.npz --game pong") == expected);
    let facts = info(&scratch);
    assert!(facts["frame_rate"].is_null() && facts["seconds"].is_null());
    table(&scratch, "joystick.npz --game pong");
    assert_eq!(info(&scratch)["action_set"], "full");
    let flags = "--action-set minimal --align taken-on -o";
    scratch.ok(&format!("import Pong.npz --game pong {flags} a.olr"));
    scratch.ok(&format!("import Breakout.npz --game pong {flags} b.olr"));
    scratch.fails("learn a.olr b.olr -o no.toml", &["different games"]);
}

#[test]
fn what_the_pictures_do_not_show_is_unknown_until_it_is_said() {
    let scratch = with("o, a, *_ = play('Pong', 40); np.savez('short', obs=o, actions=a)");
    let expected = table(&scratch, "short.npz --game pong --action-set minimal --align taken-on");
    scratch.ok("import short.npz -o short.olr");
    scratch.ok("export short.olr -o again.npz");
    for source in ["short.olr", "again.npz"] {
        let flags = ["--action-set minimal", "--align taken-on", "--game NAME"];
        scratch.fails(&format!("learn {source} -o no.toml"), &flags);
        let said = format!("{source} --game pong --action-set minimal --align taken-on");
        assert_eq!(table(&scratch, &said), expected);
    }
    scratch.write("names.csv", format!("action\n{}", "NOOP\nRIGHT\nLEFT\n2\n".repeat(10)));
    let named = "short.npz --actions names.csv --game pong --action-set minimal --align led-to";
    let table = table(&scratch, named);
    let held = table.lines().skip(1).take(4).map(|row| row.split(',').nth(2).unwrap());
    assert_eq!(Vec::from_iter(held), ["none", "up", "down", "up"]);
}

#[test]
fn every_way_to_join_episodes_gives_the_same_games() {
    let scratch = with(
        "o, a, r, t, lives, n = play('Breakout', 640); ends = np.flatnonzero(t); assert len(ends) >= 3
def save(name, o, a, r, t): np.savez(name, obs=o, actions=a, rewards=r, terminated=t)
def after(x, value, at=ends): return np.insert(x, at + 1, value, 0)
save('plain', o, a, r, t); save('final', np.concatenate([after(o, n[ends]), n[-1:]]), a, r, t)
save('vector', after(o, n[ends]), after(a, 3), after(r, 0), after(t, False))
save('mixed', after(o, n[ends[:2]], ends[:2]), a, r, t)
save('padded', *[after(x, 0, np.append(ends, [-1, 639]).repeat(3)) for x in (o, a, r, t)])
save('lives', o, a, r, np.diff(lives, prepend=5) < 0)
np.savez('listed', obs=np.load('final.npz')['obs'], acts=a, rews=r, indices=ends + 1, terminal=[True] * len(ends) + [False])
b = play('Breakout', 640, 1)
np.savez('turns', obs=np.stack([o, b[0]], 1).reshape(-1, 210, 160, 3), actions=np.stack([a, b[1]], 1).ravel())
np.savez('three', obs=np.stack([o[:99], b[0][:99], b[0][200:299]], 1).mean(-1).astype('u1'))
cars = play('Freeway', 99, frameskip=1)[0]; np.savez('pooled', obs=np.maximum(cars[1:], cars[:-1])[::2])
np.savez('ram', obs=np.zeros((9, 4, 128), 'u1')); print(r.sum(), file=open('reward', 'w'))",
    );
    let read = |name: &str| table(&scratch, &format!("{name}.npz --game breakout --frame-skip 4"));
    let (plain, with_finals) = (read("plain"), read("final"));
    assert!(
        read("padded").trim_end().rsplit_once('\n').unwrap().0
            == plain.trim_end().rsplit_once('\n').unwrap().0
    );
    assert!(with_finals.starts_with(&read("vector")[..with_finals.len() * 9 / 10]));
    assert_eq!(read("listed").lines().count(), with_finals.lines().count());
    let games = info(&scratch)["episodes"].as_array().unwrap().len();
    for name in ["plain", "vector", "mixed", "padded", "lives"] {
        read(name);
        let (facts, steps) = (info(&scratch), scratch.steps("out.olr"));
        assert_eq!(facts["reward"].to_string(), scratch.text("reward").trim(), "{name}");
        let starts = facts["episodes"].as_array().unwrap();
        let opens = |start: &Value| steps[start.as_u64().unwrap() as usize].frame == steps[0].frame;
        assert!(starts.len() == games && starts.iter().all(opens), "{name}: {starts:?}");
    }
    for (name, words) in
        [("turns", "2 environments"), ("three", "three environments"), ("ram", "RAM")]
    {
        scratch.fails(&format!("import {name}.npz -o no.olr --game breakout"), &[words]);
    }
    scratch.ok("import pooled.npz -o colours.olr --game freeway");
}

#[test]
fn clipped_rewards_are_no_score() {
    let scratch = with(
        "o, a, r, t, *_ = play('SpaceInvaders', 500); print(int(r[:t.argmax() or 480].sum()), file=open('score', 'w'))
np.savez('clipped', obs=o[:t.argmax() or 500], actions=a[:t.argmax() or 500], rewards=np.sign(r[:t.argmax() or 500]))",
    );
    table(&scratch, "clipped.npz --game space_invaders --frame-skip 4");
    let session = &scratch.json("summary out.olr --json")["sessions"][0];
    let (score, least) = (&session["episodes"][0]["score"], scratch.text("score"));
    assert!(
        session["score_from"] == "pixels" && score.as_i64() >= least.trim().parse().ok(),
        "{session}"
    );
}
