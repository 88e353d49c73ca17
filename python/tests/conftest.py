"""The tests run on the installed wheel, each in a folder of its own."""

import json
import subprocess
import sysconfig
from pathlib import Path

import ale_py
import gymnasium
import numpy as np
import pytest

import onlooker

gymnasium.register_envs(ale_py)
PROJECT = Path(__file__).parents[2]
PROGRAM = Path(sysconfig.get_path("scripts"), "onlooker")
SAMPLES = [str(PROJECT / f"recordings/pong-scripted-{number}.olr") for number in range(1, 5)]


def command(*words):
    done = subprocess.run([PROGRAM, *map(str, words)], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) if "--json" in words else done.stdout


def rollout(env, steps, seed=0):
    """Each frame with the action that led to it, its reward and whether it ended the game."""
    random = np.random.default_rng(seed)
    rows = [(env.reset(seed=seed)[0], 0, 0.0, False)]
    for action in random.integers(env.action_space.n, size=steps // 4).repeat(4):
        seen, reward, terminated, truncated, _ = env.step(action)
        rows.append((seen, action, reward, terminated))
        if terminated or truncated:
            rows.append((env.reset()[0], 0, 0.0, False))
    return [np.array(column) for column in zip(*rows)]


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))


@pytest.fixture(scope="session")
def play():
    return onlooker.open(SAMPLES[0])


@pytest.fixture(scope="session")
def model(play):
    with pytest.warns(onlooker.Notice, match="never ends"):
        return onlooker.learn([play])
