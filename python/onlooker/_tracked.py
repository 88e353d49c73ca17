"""A real game in the terms of the learned one."""

import os
from collections.abc import Sequence
from typing import Any, SupportsFloat

import gymnasium
import numpy as np

from _onlooker import Error, native

from ._console import Env, console_of, is_console
from ._env import COLUMNS, Info, Observation, checked_skip, model_of, object_space
from ._model import Model
from ._play import Path


class TrackedObjects(
    gymnasium.Wrapper[Observation, Any, Any, Any], gymnasium.utils.RecordConstructorArgs
):
    """Gives an environment the learned game's object observations, tracked from its pixels.

    A policy from `onlooker/Learned-v0` can then play it. `env` must show frames at the rate that
    the model was learned from. Each action is held for `frameskip` of them, and all are tracked.
    A game of your own needs its actions' names, by default from `get_action_meanings()`.
    """

    columns = COLUMNS

    def __init__(
        self,
        env: Env,
        model: Model | Path,
        *,
        frameskip: int = 1,
        action_set: Sequence[str] | None = None,
    ) -> None:
        kept = model if isinstance(model, Model) else os.fspath(model)
        gymnasium.utils.RecordConstructorArgs.__init__(
            self, model=kept, frameskip=frameskip, action_set=action_set
        )
        console, model = console_of(env, action_set, beneath=False), model_of(model)
        super().__init__(env)
        if is_console(env) and model.game and console.game and model.game != console.game:
            raise Error(f"the model is of {model.game}, not {console.game}; give one of this game")
        if is_console(env) and (skip := model.frame_skip) != console.frame_skip:
            raise Error(f"the model has another frame rate; make `env` with `frameskip={skip}`")
        game = native.Game(model._native, console.codes, 1, 0)
        self._observer, self._screen, self._number = game.observer(), console.screen, console.number
        self.frameskip, self.rows = checked_skip(frameskip), game.rows()
        self.observation_space = object_space(self.rows)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        seen, info = self.env.reset(seed=seed, options=options)
        self._observer.see(self._screen(seen), None)
        return self._observe(), info

    def step(self, action: Any) -> tuple[Observation, SupportsFloat, bool, bool, Info]:
        total = 0.0
        for _ in range(self.frameskip):
            seen, reward, terminated, truncated, info = self.env.step(action)
            self._observer.see(self._screen(seen), self._number(action))
            total += float(reward)
            if terminated or truncated:
                break
        return self._observe(), total, terminated, truncated, info

    def _observe(self) -> Observation:
        return np.ndarray((len(self.rows), len(COLUMNS)), np.float32, self._observer.observe())
