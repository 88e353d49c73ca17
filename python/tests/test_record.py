"""Recordings of environments, and Minari's data sets."""

import gymnasium
import minari
import numpy as np
import pytest
from conftest import command, rollout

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
        (gymnasium.make("CartPole-v1"), "no Atari"),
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
    with pytest.warns(onlooker.Notice, match="lossy"):
        play = onlooker.from_minari(collector.create_dataset("test/in-v0"))
    assert (play.game, play.frame_skip, play.action_set) == ("breakout", 2, "minimal")
    assert np.array_equal(play.actions, actions) and np.array_equal(play.rewards, rewards)
    assert np.abs(play[60] - frames[60].astype(int)).mean() < 8
