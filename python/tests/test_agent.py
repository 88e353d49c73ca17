"""The agent, and its scoreboard."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import onlooker
from onlooker.scoreboard._protocol import Settings, run

NAMES = ["NOOP", "FIRE", "RIGHT", "LEFT", "RIGHTFIRE", "LEFTFIRE"]


class Driver:
    """An agent in Pong."""

    def __init__(self, seed):
        self.env = gymnasium.make("ALE/Pong-v5", repeat_action_probability=0).unwrapped
        self.agent = onlooker.Agent(NAMES, frame_skip=4, seed=seed)
        self.action = self.agent.begin_episode(self.env.reset(seed=0)[0])

    def run(self, steps):
        actions = []
        for _ in range(steps):
            seen, reward, over, _, info = self.env.step(self.action)
            if over:
                self.agent.end_episode(reward, seen, lives=0)
                self.action = self.agent.begin_episode(self.env.reset()[0])
            else:
                self.action = self.agent.step(reward, seen, lives=info["lives"])
            actions.append(self.action)
        return actions


def test_it_repeats_pickles_and_learns_an_ordinary_model():
    first, second = Driver(1), Driver(1)
    opening = first.run(1400)
    assert opening == second.run(1400) and opening[:100] != Driver(2).run(100)
    second.agent = pickle.loads(pickle.dumps(second.agent))
    assert first.run(400) == second.run(400)
    assert first.agent.progress["steps_tracked"] > 150

    first.agent.model.save("pong.toml")
    ball = max(
        onlooker.load("pong.toml").evaluate(second.agent.play)["entities"].values(),
        key=lambda kind: kind["events"],
    )
    assert ball["accuracy"] > ball["baseline"]
    first.agent.eval_mode, learned = True, len(first.agent.play)
    first.run(20)
    assert len(first.agent.play) == learned == first.agent.progress["steps"] - 20


@pytest.mark.parametrize("still_pays", [True, False])
def test_it_goes_back_to_its_old_model_if_the_new_one_plays_worse(still_pays):
    env = gymnasium.make("onlooker/Orchard-v0")
    # So slow a game has many trials in few steps.
    agent, models = onlooker.Agent(env.unwrapped.ACTIONS, frame_rate=5), []
    while (steps := agent.progress["steps"]) < 5000:
        agent = pickle.loads(pickle.dumps(agent))
        action, is_over = agent.begin_episode(env.reset(seed=steps)[0]), False
        for _ in range(250):
            seen, reward, is_over, *_ = env.step(action)
            reward *= still_pays or len(models) < 2
            if is_over:
                break
            action = agent.step(reward, seen)
        agent.end_episode(0, truncated=not is_over)
        if steps > 1000 and models[-1:] != [text := agent.model.text]:
            models.append(text)
    assert models[2:] == ([] if still_pays else models[:1]) and len(models) > 1


def test_it_plays_by_a_model_from_pixels_alone(model):
    env = gymnasium.make("onlooker/Learned-v0", model=model, obs_type="rgb")
    totals = []
    for start in model, None:
        agent = onlooker.Agent(env.unwrapped.get_action_meanings(), model=start)
        agent.eval_mode = True
        action, total = agent.begin_episode(env.reset(seed=0)[0]), 0
        for _ in range(1800):
            seen, reward, *_ = env.step(action)
            action, total = agent.step(None, seen), total + reward
        totals.append(total)
    assert totals[0] >= 0 > totals[1]


def test_mistakes_are_told_with_their_fix(model):
    agent, frame = onlooker.Agent(NAMES), np.zeros((40, 30, 3), np.uint8)
    for call, words in (
        (lambda: onlooker.Agent(["NOOP", "JUMP"]), '"JUMP" is no action'),
        (lambda: onlooker.Agent(4), "list of their names"),
        (lambda: onlooker.Agent(NAMES, frame_skip=4, model=model), "frame_skip=1"),
        (lambda: agent.model, "has not played"),
        (lambda: agent.step(0, frame), "call `begin_episode` first"),
        (lambda: agent.end_episode(0), "call `begin_episode` first"),
        (lambda: agent.begin_episode(frame.T), "colours last"),
        (lambda: agent.begin_episode(np.eye(8)[:, :, None].repeat(4, 2)), "latest picture"),
        (lambda: [agent.begin_episode(frame) for _ in range(2)], "call `end_episode` first"),
        (lambda: agent.step(0, frame[1:]), "40 high and 30 wide"),
        (lambda: agent.step(frame, 0), "reward first"),
        (lambda: agent.step(np.nan, frame), "finite"),
    ):
        with pytest.raises(onlooker.Error, match=words):
            call()
    assert agent.progress["steps"] == 1


def scoreboard(flags):
    words = [sys.executable, "-m", "onlooker.scoreboard", "board", *flags.split()]
    return subprocess.run(words, capture_output=True, text=True, check=False)


def test_the_scoreboard_goes_on_from_a_task_and_mixes_no_settings():
    flags = "--games Breakout pong --steps 500 --scored-games 1 --scored-frames 200"
    assert scoreboard(f"{flags} --task 1").stdout == ""
    kept = Path("board/pong-0.json").read_bytes()
    done = scoreboard(flags)
    assert done.returncode == 0 and Path("board/pong-0.json").read_bytes() == kept
    [score] = json.loads(Path("board/breakout-0.json").read_text())["scores"]
    [row, *_] = [line.split() for line in done.stdout.splitlines() if "| breakout" in line]
    assert row[3:6:2] == [f"{score:.1f}", f"{(score - 1.7) / 28.8:.2f}"]
    assert "trivial guess" in Path("board/scoreboard.md").read_text()
    assert "another folder" in scoreboard("--games pong --stored").stderr


def test_the_model_that_is_scored_was_learned_in_time_to_be_tried(monkeypatch):
    refits, refit = [], onlooker.Agent.refit

    def noted(agent):
        refits.append(agent.progress["steps"])
        return refit(agent)

    monkeypatch.setattr(onlooker.Agent, "refit", noted)
    result, model = run("breakout", 0, Settings(False, 2700, 1, 200), Path())
    assert model and not result["failures"]
    assert len(refits) == 1 and 1800 <= refits[0] < 2600
