"""The learned game under the code that is written for ALE."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from conftest import rollout
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.play import PlayableGame
from gymnasium.wrappers import AtariPreprocessing

import onlooker

ID = "onlooker/Learned-v0"


@pytest.fixture(scope="module")
def breakout(tmp_path_factory):
    """Random play at a frame skip of 4, and its model."""
    path = tmp_path_factory.mktemp("breakout") / "run.olr"
    real = gymnasium.make("ALE/Breakout-v5", repeat_action_probability=0)
    with onlooker.Record(real, path) as env:
        rollout(env, 1600)
    play = onlooker.open(path)
    return play, onlooker.learn(play)


def test_atari_preprocessing_takes_it(model):
    env = AtariPreprocessing(gymnasium.make(ID, model=model, obs_type="rgb"))
    seen = rollout(env, 80)[0]
    assert seen.shape[1:] == (84, 84) and len(np.unique(seen, axis=0)) > 20


def test_grey_is_ale_s(model):
    rgb, grey = (rollout(onlooker.LearnedEnv(model, kind), 40)[0] for kind in ("rgb", "grayscale"))
    assert np.array_equal(grey, np.round(rgb @ [0.2989, 0.5870, 0.1140]))


def test_lives_and_frames_count_as_in_ale(breakout):
    env = gymnasium.make(ID, model=breakout[1], obs_type="rgb")
    with pytest.raises(ValueError, match="frame-skipping"):
        AtariPreprocessing(env)
    lives, over = [env.reset(seed=0)[1]["lives"]], False
    while not over:
        _, _, over, cut, info = env.step(len(lives) % 2)
        assert not cut and info["episode_frame_number"] == 4 * len(lives)
        lives.append(env.unwrapped.ale.lives())
    assert list(dict.fromkeys(lives)) == [5, 4, 3, 2, 1, 0]
    short = onlooker.LearnedEnv(breakout[1], max_num_frames_per_episode=8)
    assert [short.step(0)[3] for _ in range(2)] == [False, True]


def test_a_quarter_of_changes_stick_and_record_keeps_what_was_applied(model):
    with onlooker.Record(
        gymnasium.make(ID, model=model, repeat_action_probability=0.25), "run.olr"
    ) as env:
        seen, chosen, _, _ = rollout(env, 2000)
    applied = onlooker.open("run.olr").applied_actions
    changes = chosen[1:] != applied[:-1]
    assert 0.2 < (applied[1:] != chosen[1:])[changes].mean() < 0.3
    plain = onlooker.LearnedEnv(model)
    plain.reset(seed=0)
    assert np.array_equal([plain.step(action)[0] for action in applied[1:]], seen[1:])


def test_it_starts_from_a_moment_of_real_play(breakout):
    play, model = breakout
    env = gymnasium.make(ID, model=model, obs_type="rgb")
    frame = play.episodes[1] + np.flatnonzero(play.lives[play.episodes[1] :] == 2)[8]
    seen, info = env.reset(seed=0, options={"play": play, "frame": frame})
    wrong, fresh = (
        (own != play[frame]).any(axis=2).sum()
        for own in (seen, onlooker.LearnedEnv(model, "rgb").reset()[0])
    )
    assert info["lives"] == 2 and wrong < fresh / 2
    twins = [env, pickle.loads(pickle.dumps(env)), copy.deepcopy(env)]
    futures = [[twin.step(step % 4)[0] for step in range(30)] for twin in twins]
    assert np.array_equal(futures[0], futures[1]) and np.array_equal(futures[0], futures[2])
    assert env.reset()[1]["lives"] == 5
    for options, words in (
        ({"frame": 3}, "needs a play"),
        ({"play": play, "frame": 10**6}, "no frame"),
    ):
        with pytest.raises(onlooker.Error, match=words):
            env.reset(options=options)


def test_its_keys_are_ale_s(model, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    env = gymnasium.make(ID, model=model, render_mode="rgb_array")
    env.reset()
    real = gymnasium.make("ALE/Pong-v5").unwrapped.get_keys_to_action()
    assert env.unwrapped.get_keys_to_action() == real
    assert PlayableGame(env).relevant_keys


def test_wrappers_are_rebuilt_from_their_spec(model):
    model.save("pong.toml")
    learned = gymnasium.make(ID, model="pong.toml", obs_type="rgb")
    with (
        onlooker.TrackedObjects(
            onlooker.Record(learned, "run.olr"), "pong.toml", frameskip=2
        ) as env,
        gymnasium.make(EnvSpec.from_json(env.spec.to_json())) as again,
    ):
        assert np.array_equal(rollout(again, 8)[0], rollout(env, 16)[0][:9])
    assert [len(onlooker.open(name)) for name in ("run.olr", "run-2.olr")] == [33, 17]


def test_the_planner_plays_the_console_by_a_model_of_skipped_frames(breakout):
    planned, random = (
        onlooker.record("breakout", f"{name}.olr", player=player, frames=1500)
        for name, player in (("planned", breakout[1]), ("random", "random"))
    )
    assert (planned.actions[100:].reshape(-1, 4).std(axis=1) == 0).mean() > 0.95
    best, usual = (
        max(game["score"] for game in onlooker.episodes(play)) for play in (planned, random)
    )
    assert best > usual
