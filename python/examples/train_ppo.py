"""stable-baselines3's PPO on Breakout: the learned game, or ALE's by another id and arguments.

    python train_ppo.py learned
    python train_ppo.py ale

It needs stable-baselines3, opencv-python and onlooker[ale].
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import ale_py
import gymnasium
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_atari_env
from stable_baselines3.common.vec_env import VecFrameStack

import onlooker

REAL: tuple[str, dict[str, Any]] = (
    "ALE/Breakout-v5",
    {"frameskip": 1, "repeat_action_probability": 0},
)


def learned_game() -> tuple[str, dict[str, Any]]:
    """From four minutes of random play at every frame, since Atari wrappers skip for themselves."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "random.olr")
        with onlooker.Record(gymnasium.make(REAL[0], **REAL[1]), path) as env:
            env.reset(seed=0)
            env.action_space.seed(0)
            for frame in range(14_400):
                if frame % 8 == 0:
                    action = env.action_space.sample()
                if any(env.step(action)[2:4]):
                    env.reset()
        return "onlooker/Learned-v0", {"model": onlooker.learn(path), "obs_type": "rgb"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=["learned", "ale"])
    parser.add_argument("--steps", type=int, default=100_000)
    options = parser.parse_args()
    gymnasium.register_envs(ale_py)
    name, arguments = learned_game() if options.game == "learned" else REAL
    games = make_atari_env(name, n_envs=4, seed=0, env_kwargs=arguments)
    PPO("CnnPolicy", VecFrameStack(games, 4), n_steps=128, seed=0, verbose=1).learn(options.steps)


if __name__ == "__main__":
    main()
