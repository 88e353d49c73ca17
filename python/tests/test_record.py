"""Recordings of environments, and Minari's data sets."""

import copy
import os
import shutil

import gymnasium
import minari
import numpy as np
import pytest
from conftest import SAMPLES, command, rollout

import onlooker

pytestmark = pytest.mark.filterwarnings("ignore:.* is set to None")


def breakout(**settings):
    return gymnasium.make("ALE/Breakout-v5", **settings)


def assert_holds(play, columns):
    for ours, theirs in zip((play, play.actions, play.rewards, play.terminations), columns):
        assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("full", [False, True])
def test_every_step_is_kept_in_its_place(full):
    with onlooker.Record(breakout(full_action_space=full), "run.olr") as env:
        columns = _, _, rewards, ends = rollout(env, 600)
    play, facts = onlooker.open("run.olr"), command("info", "run.olr", "--json")
    assert_holds(play, columns)
    assert rewards.sum() == facts["reward"] > 0 and facts["complete"]
    assert play.episodes == [0, *np.flatnonzero(ends) + 1] != [0]
    assert (play.game, play.frame_skip, play.frame_rate) == ("breakout", 4, 15)
    assert play.action_set == ("full" if full else "minimal")


def test_other_wrappers_change_nothing_that_is_kept():
    env = gymnasium.wrappers.TransformReward(breakout(obs_type="ram"), lambda reward: -1)
    with onlooker.Record(gymnasium.wrappers.TimeLimit(env, 30), "run.olr") as env:
        rollout(env, 40)
    play = onlooker.open("run.olr")
    assert play.episodes == [0, 31] and play.truncations[30]
    assert play[0].shape == (210, 160, 3) and play.rewards.min() == 0


def test_what_cannot_be_recorded_is_refused(tmp_path):
    for env, words in (
        (gymnasium.make("CartPole-v1"), "no pictures"),
        (breakout(continuous=True), "cont"),
    ):
        with pytest.raises(onlooker.Error, match=words):
            onlooker.Record(env, "run.olr")
    (tmp_path / "run.olr").write_text("precious")
    with pytest.raises(onlooker.Error, match="already exists"):
        onlooker.Record(breakout(), "run.olr")
    onlooker.Record(breakout(), "run.olr", force=True).close()
    assert (tmp_path / "run.olr").read_text() == "precious"


def test_minari_out_and_in_again():
    with onlooker.Record(breakout(), "run.olr") as env:
        columns = frames, actions, _, _ = rollout(env, 300)
    dataset = onlooker.to_minari("run.olr", "test/out-v0")
    steps = len(dataset[0].actions)
    assert np.array_equal(dataset[0].observations, frames[: steps + 1])
    assert np.array_equal(dataset[0].actions, actions[1 : steps + 1])
    assert dataset.action_space.n == 4 and dataset.total_episodes > 1
    back = onlooker.from_minari("test/out-v0")
    assert_holds(back, columns)
    assert (back.game, back.frame_skip, back.action_set) == ("breakout", 4, "minimal")


def test_a_data_set_that_minari_collected():
    collector = minari.DataCollector(breakout(frameskip=2))
    frames, actions, rewards, _ = rollout(collector, 120)
    play = onlooker.from_minari(collector.create_dataset("test/in-v0"))
    play.save("in.olr")
    assert command("info", "in.olr", "--json")["lossy"]
    assert (play.game, play.frame_skip, play.action_set) == ("breakout", 2, "minimal")
    assert np.array_equal(play.actions, actions) and np.array_equal(play.rewards, rewards)
    assert np.abs(play[60] - frames[60].astype(int)).mean() < 8


def test_minari_s_wrappers_and_combinations_lose_nothing():
    class MaxAndSkipEnv(gymnasium.Wrapper):
        pass

    for name, env, skip in (
        ("known", gymnasium.wrappers.RepeatAction(breakout(frameskip=1), 4), 4),
        ("unknown", MaxAndSkipEnv(breakout(frameskip=1)), None),
    ):
        collector = minari.DataCollector(env)
        rollout(collector, 8)
        assert onlooker.from_minari(collector.create_dataset(f"test/{name}-v0")).frame_skip == skip
    play = onlooker.from_minari("test/known-v0")
    parts = [onlooker.to_minari(play, f"test/part-v{number}") for number in (0, 1)]
    assert onlooker.from_minari(minari.combine_datasets(parts, "test/both-v0")).game == "breakout"


def test_play_with_no_rewards_gives_minari_its_score():
    frames, actions, rewards, _ = rollout(gymnasium.make("ALE/SpaceInvaders-v5"), 280)
    settings = {
        "game": "space_invaders",
        "action_set": "minimal",
        "frame_skip": 4,
        "align": "led-to",
    }
    dataset = onlooker.to_minari(
        onlooker.from_arrays(frames, actions, **settings), "test/points-v0"
    )
    assert dataset[0].rewards.sum() == rewards.sum() > 0
    with pytest.raises(onlooker.Error, match="no score"):
        onlooker.to_minari(
            onlooker.from_arrays(frames[:, 30:180], actions, **settings), "test/none-v0"
        )


def test_one_game_wrapped_again_and_again_gives_whole_files():
    base = breakout(mode=4)
    for steps in (20, 40, 60):
        env = onlooker.Record(base, f"{steps}.olr")
        rollout(env, steps)
    env.close()
    with pytest.raises(onlooker.Error, match="closed"):
        env.reset()
    with onlooker.Record(env, "outer.olr") as env:
        rollout(env, 8)
    plays = [onlooker.open(f"{name}.olr") for name in (20, 40, 60, "outer")]
    assert [len(play) for play in plays] == [21, 41, 61, 9]
    assert plays[0].mode == 4 and plays[0].lives[0] == 5


def test_a_look_ahead_is_left_out_and_a_jump_starts_an_episode():
    with onlooker.Record(breakout(), "run.olr") as env:
        rollout(env, 12)
        state = env.unwrapped.clone_state()
        for stepper in (env.unwrapped, env):
            for _ in range(5):
                stepper.step(2)
            env.unwrapped.restore_state(state)
        env.step(3)
        env.unwrapped.step(1)
    play = onlooker.open("run.olr")
    assert play.episodes == [0, 18] and list(play.actions[13:]) == [2, 2, 2, 2, 2, 3, 1]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_copy_and_a_forked_child_leave_the_recording_alone(model):
    with onlooker.Record(gymnasium.make("onlooker/Learned-v0", model=model), "run.olr") as env:
        rollout(env, 60)
        rollout(copy.deepcopy(env), 20)
        if not (child := os.fork()):
            try:
                env.close()
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        assert env.step(0)[4]["episode_frame_number"] == 61
    play = onlooker.open("run.olr")
    assert (len(play), play.episodes) == (62, [0])


def test_the_actions_that_a_sticky_console_applied_replay_its_play():
    with onlooker.Record(gymnasium.make("ALE/Pong-v5", frameskip=1), "run.olr") as env:
        frames, chosen, _, _ = rollout(env, 400)
    play = onlooker.open("run.olr")
    assert np.array_equal(play.actions, chosen) and (play.applied_actions != chosen).sum() > 10
    plain = gymnasium.make("ALE/Pong-v5", frameskip=1, repeat_action_probability=0)
    plain.reset(seed=0)
    assert np.array_equal([plain.step(it)[0] for it in play.applied_actions[1:]], frames[1:])


def test_an_open_play_stays_the_play_that_was_opened(play):
    shutil.copy(SAMPLES[0], "mine.olr")
    mine = onlooker.open("mine.olr")
    shutil.copy(SAMPLES[1], "mine.olr")
    os.chdir("..")
    assert np.array_equal(mine[3000], play[3000]) and np.array_equal(mine.actions, play.actions)
