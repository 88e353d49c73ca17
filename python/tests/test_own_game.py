"""Games that are not Atari's."""

import re
import runpy
from dataclasses import replace
from pathlib import Path

import gymnasium
import numpy as np
import pandas
import pytest
from conftest import PROJECT, command, rollout
from gymnasium.utils.env_checker import check_env

import onlooker
from onlooker.games._game import direction

ORCHARD = "onlooker/Orchard-v0"
NAMES = ["NOOP", "UP", "RIGHT", "LEFT", "DOWN"]


def meant(play):
    return [play.action_set[action] for action in play.actions]


def test_the_page_s_example_runs(capsys):
    blocks = re.findall(
        r"```python\n(.*?)```", (PROJECT / "docs/own-game.md").read_text(), re.DOTALL
    )
    Path("example.py").write_text("\n".join(blocks))
    names = runpy.run_path("example.py")
    assert (
        "red 8x8" in capsys.readouterr().out and "Does it cheat" in Path("audit.html").read_text()
    )
    assert names["agent"].progress["steps_tracked"] > 0
    env = gymnasium.make("onlooker/Learned-v0", model=names["model"], obs_type="rgb")
    assert env.unwrapped.get_action_meanings() == NAMES and env.metadata["render_fps"] == 30
    assert env.reset()[0].shape == (144, 192, 3) and env.step(1)[4]["episode_frame_number"] == 1
    tracked = onlooker.TrackedObjects(gymnasium.make(ORCHARD), names["model"])
    assert rollout(tracked, 20)[0][-1, :, 0].any()


def test_the_game_is_recorded_beneath_wrappers_and_exported_whole():
    columns = rollout(gymnasium.make(ORCHARD), 200)
    grey = gymnasium.wrappers.GrayscaleObservation(gymnasium.make(ORCHARD))
    with onlooker.Record(grey, "run.olr", game="mine") as env:
        rollout(env, 200)
    command("export", "run.olr", "-o", "run.npz")
    for play in onlooker.open("run.olr"), onlooker.open("run.npz", game="mine"):
        assert all(map(np.array_equal, (play, play.actions, play.rewards), columns))
        assert (play.game, play.action_set, play.frame_rate, play.lives[0]) == (
            "mine",
            NAMES,
            30,
            3,
        )


def test_a_game_that_only_renders_and_holds_keys_is_recorded():
    class Keys(gymnasium.ActionWrapper):
        def __init__(self, env):
            super().__init__(env)
            self.action_space = gymnasium.spaces.MultiBinary(2)

        def action(self, held):
            return [0, 3, 2, 0][held[0] + 2 * held[1]]

    blind = gymnasium.make(ORCHARD, render_mode="rgb_array")
    blind = gymnasium.wrappers.TransformObservation(blind, np.sum, gymnasium.spaces.Discrete(2**40))
    with onlooker.Record(Keys(blind), "run.olr", action_set=["left", "right"]) as env:
        env.reset(seed=0)
        for held in [1, 0], [0, 1], [1, 1]:
            env.step(np.array(held))
        last = env.render()
    play = onlooker.open("run.olr")
    assert meant(play) == ["NOOP", "LEFT", "RIGHT", "NOOP"] and np.array_equal(play[-1], last)


def test_actions_come_as_numbers_names_or_held_keys():
    frames, actions, _, _ = rollout(gymnasium.make(ORCHARD), 60)
    words = np.array(NAMES)[actions]
    keys = pandas.DataFrame({name.lower(): words == name for name in NAMES[1:]})
    settings = {"game": "mine", "align": "led-to", "frame_rate": 30, "shrink": 1}
    for given, names in (
        (actions, NAMES),
        (words, NAMES),
        (keys, None),
        (keys.to_numpy(), NAMES[1:]),
    ):
        assert meant(onlooker.from_arrays(frames, given, action_set=names, **settings)) == list(
            words
        )
    np.savez("run.npz", frames=frames)
    keys.to_csv("keys.csv")
    pandas.Series(actions, name="action").to_csv("numbers.csv", index=False)
    onlooker.from_arrays(frames, words, **settings).save("words.csv")
    for table, more in ("keys", []), ("numbers", ["--action-set", ",".join(NAMES)]):
        flags = "--actions", f"{table}.csv", "--game", "mine", "--align", "led-to"
        command("import", "run.npz", "-o", f"{table}.olr", *flags, *more)
        command("export", f"{table}.olr", "-o", f"{table}-out.csv")
        assert pandas.read_csv(f"{table}-out.csv").buttons.equals(
            pandas.read_csv("words.csv").buttons
        )


def test_mistakes_are_told_with_their_fix():
    frames = np.zeros((3, 20, 20, 3), np.uint8)
    cart = gymnasium.make("CartPole-v1", render_mode="rgb_array")
    for call, words in (
        (lambda: onlooker.Record(cart, "run.olr"), "action_set="),
        (lambda: onlooker.Record(cart, "run.olr", action_set=NAMES), "5 actions are named"),
        (
            lambda: onlooker.Record(cart, "run.olr", action_set=["PUSH", "UP"]),
            '"PUSH" is no action',
        ),
        (lambda: onlooker.from_arrays(frames, np.eye(3)), "name their keys"),
        (lambda: onlooker.from_arrays(frames, ["UP"] * 3, action_set=["NOOP"]), "lacks"),
        (lambda: onlooker.from_arrays(frames, [0, 1, 5], action_set=NAMES), "0 to 4"),
        (lambda: onlooker.from_arrays(frames, [0, 0, 0], game="brekout"), "try breakout"),
    ):
        with pytest.raises(onlooker.Error, match=words):
            call()


@pytest.mark.parametrize("name", ["Orchard", "Ledges", "Canyon"])
def test_each_game_scores_and_ends_and_all_its_objects_are_tracked(name):
    game = gymnasium.make(f"onlooker/{name}-v0", render_mode="rgb_array")
    check_env(game.unwrapped)
    actions = np.random.default_rng(0).integers(game.action_space.n, size=400).repeat(10)
    truth, is_over = [], True
    with onlooker.Record(game, "run.olr") as env:
        for frame, action in enumerate(actions):
            if is_over:
                env.reset(seed=frame)
            is_over = not is_over and any(env.step(action)[2:4])
            truth += [(frame, own.kind, own.x, own.y) for own in env.unwrapped.things()]
    play = onlooker.open("run.olr")
    assert play.rewards.sum() > 0 and play.terminations.any()
    truth = pandas.DataFrame(truth, columns=["frame", "kind", "true_x", "true_y"])
    found = pandas.DataFrame(onlooker.Tracker.fit(play).track(play)).query("role == 'moving'")
    near = truth.merge(found).query("abs(x - true_x) <= 4 and abs(y - true_y) <= 4")
    for kind, own in near.groupby("kind"):
        [label] = own.label.mode()
        hits = own[own.label == label]
        assert len(hits.drop_duplicates(["frame", "true_x", "true_y"])) >= 0.95 * sum(
            truth.kind == kind
        )
        assert len(hits.drop_duplicates(["frame", "id"])) >= 0.95 * sum(found.label == label)
        assert (label == "player") == (kind == "player")
    assert near.kind.nunique() == 3


def model_of_random_play(name):
    game = gymnasium.make(f"onlooker/{name}-v0")
    with onlooker.Record(game, "run.olr") as env:
        env.reset(seed=0)
        for action in np.random.default_rng(0).integers(game.action_space.n, size=900).repeat(10):
            if any(env.step(action)[2:4]):
                env.reset()
    return onlooker.learn(onlooker.open("run.olr"))


@pytest.mark.parametrize(("name", "pickup"), [("Orchard", "red 8x8"), ("Ledges", "yellow 6x8")])
def test_points_that_only_one_kind_gave_are_not_said_of_all(name, pickup):
    brief = str(model_of_random_play(name))
    assert re.findall("when it touches (.*): the score rises", brief) == [f"the {pickup}"]


@pytest.mark.parametrize(("name", "walls"), [("Orchard", ["0 0 0 0"]), ("Ledges", [])])
def test_walls_stop_the_player_exactly_and_one_way_platforms_are_none(name, walls):
    model_of_random_play(name).save("model.toml")
    player = Path("model.toml").read_text().split("\nobject player\n")[1].split("\n\n")[0]
    assert re.findall("walls stop it, with room (.*)", player) == walls


class Picker:
    """A scripted teacher, who goes for the nearest apple in sight unless the wasp is near."""

    def __init__(self, fear):
        self.fear = fear

    def play(self, env, seed):
        env.reset(seed=seed)
        game, random, step, is_over = env.unwrapped, np.random.default_rng(seed), 0, False
        while not is_over:
            if step % 3 == 0:
                action = max(range(5), key=lambda at: self.worth(game, NAMES[at]) + random.random())
            step, is_over = step + 1, any(env.step(action)[2:4])

    def worth(self, game, name):
        own, (across, down) = game.player, direction(name)
        x, y = own.x + 6 * across, own.y + 6 * down

        def distance(apple):
            left, top = min(apple.x, own.x), min(apple.y, own.y)
            wide, high = abs(apple.x - own.x) + 10, abs(apple.y - own.y) + 10
            between = replace(own, x=left, y=top, width=wide, height=high)
            is_hidden = any(map(between.touches, game.scenery()[4:]))
            return 300 if is_hidden else abs(apple.x - x) + abs(apple.y - y)

        wasp = np.hypot(game.wasp.x - x, game.wasp.y - y)
        is_blocked = any(map(replace(own, x=x, y=y).touches, game.scenery()))
        return -min(map(distance, game.apples)) / 6 - max(0, self.fear - wasp) - 9 * is_blocked


def habits(player, name, seeds):
    """Apples a minute, and the percentage of the time spent near the wasp."""
    near = []

    def note(frame):
        game = env.unwrapped
        near.append(np.hypot(game.wasp.x - game.player.x, game.wasp.y - game.player.y) < 40)
        return frame

    env = gymnasium.make(ORCHARD, max_episode_steps=1500)
    with onlooker.Record(gymnasium.wrappers.TransformObservation(env, note, None), name) as env:
        for seed in seeds:
            player.play(env, seed=seed)
    return np.array([1800 * onlooker.open(name).rewards.mean(), 100 * np.mean(near)])


def test_imitations_of_a_bold_and_a_cautious_teacher_are_each_nearer_their_own():
    teachers, copies = [], []
    for fear in 0, 50:
        teachers.append(habits(Picker(fear), f"{fear}.olr", range(4)))
        imitator = onlooker.imitate(f"{fear}.olr", decisions=2, restarts=1)
        copies.append(habits(imitator, f"copy-{fear}.olr", range(4, 20)))
    print(teachers, copies)
    for own, other, copy in zip(teachers, teachers[::-1], copies, strict=True):
        assert all(abs(copy - own) < abs(copy - other)), (teachers, copies)
    with pytest.raises(onlooker.Error, match="144 high"):
        imitator.play(gymnasium.make("onlooker/Canyon-v0"))
