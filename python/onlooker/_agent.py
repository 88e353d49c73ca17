"""An agent that learns a game by playing it."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterable
from typing import Any, SupportsFloat

from numpy.typing import ArrayLike

from _onlooker import Error, native

from ._actions import names_of
from ._arrays import as_frame, lives_of
from ._env import model_of
from ._jobs import Json, run
from ._model import Model
from ._play import Path, Play, check_pace


def _reward_of(reward: SupportsFloat | None) -> float | None:
    try:
        return None if reward is None else float(reward)
    except (TypeError, ValueError):
        raise Error("`reward` is no number; give the reward first, and then the frame") from None


class Agent:
    """Fits a tracker and rules to its own play as it goes, plans in them, and explores.

    `actions` are the game's in order, in ALE's words, and each call gives an index into them. It
    gets pictures and numbers, never the environment. Where a reward or the lives are None, they are
    read from the pictures. With one seed it repeats exactly, and so does a pickle of it.

    One step lasts `frame_skip` frames of a console with 60 a second, unless `frame_rate` gives the
    steps a second. `model` is one to start from, and `game` a name for those that it learns.
    """

    def __init__(
        self,
        actions: Iterable[str],
        frame_skip: int | None = None,
        seed: int = 0,
        *,
        model: Model | Path | None = None,
        frame_rate: float | None = None,
        game: str | None = None,
    ) -> None:
        check_pace(frame_skip, frame_rate)
        if not 0 <= seed < 2**63:
            raise Error(f"`seed` is {seed}; give a whole number from 0")
        settings = {"frame_skip": frame_skip, "frame_rate": frame_rate, "game": game, "seed": seed}
        start = None if model is None else model_of(model)._native
        self._native = native.Agent(names_of(actions), start, settings)

    def begin_episode(self, frame: ArrayLike, lives: int | None = None) -> int:
        """Takes an episode's first picture, and gives an action."""
        checked = as_frame(frame), lives_of(lives)
        self._refit_if_due()
        return self._native.begin_episode(*checked)

    def step(self, reward: SupportsFloat | None, frame: ArrayLike, lives: int | None = None) -> int:
        """Takes what the last action led to, and gives the next. Now and then it refits first."""
        checked = _reward_of(reward), as_frame(frame), lives_of(lives)
        self._refit_if_due()
        return self._native.step(*checked)

    def end_episode(
        self,
        reward: SupportsFloat | None = None,
        frame: ArrayLike | None = None,
        lives: int | None = None,
        *,
        truncated: bool = False,
    ) -> None:
        """Takes what the last action led to, where the game ended or was `truncated`."""
        last = None if frame is None else as_frame(frame)
        self._native.end_episode(_reward_of(reward), last, lives_of(lives), not truncated)

    @property
    def eval_mode(self) -> bool:
        """While this is set, it neither learns nor explores."""
        return self._native.eval_mode()

    @eval_mode.setter
    def eval_mode(self, eval_mode: bool) -> None:
        self._native.set_eval_mode(bool(eval_mode))

    @property
    def model(self) -> Model:
        """The model that it plans in. Before its first fit, one is learned from its play so far."""
        return Model(self._native.model() or run(self._native.refit(), "learning").model())

    @property
    def play(self) -> Play:
        """The play that it learns from."""
        return Play(self._native.play())

    @property
    def progress(self) -> Json:
        """Its `steps`, `steps_learned` and `steps_tracked`, and its CPU `seconds` by stage."""
        return dict(json.loads(self._native.progress()))

    @property
    def habit(self) -> str:
        """In words, the way of holding the controller that has paid best so far."""
        return self._native.habit()

    def refit(self) -> Model:
        """Learns from its play now. It keeps the model that foretells its latest play better."""
        self._native.adopt(run(self._native.refit(), "learning"))
        return self.model

    def _refit_if_due(self) -> None:
        if self._native.is_due():
            refit = run(self._native.refit(), "learning")
            # Play that shows too little gives no model, and more of it may.
            with contextlib.suppress(Error):
                self._native.adopt(refit)

    def __repr__(self) -> str:
        return f"<Agent after {self.progress['steps']} steps>"

    def __getstate__(self) -> tuple[Any, ...]:
        state, model, memory, stint = self._native.save()
        return state, model and Model(model), memory, stint

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        state, model, memory, stint = saved
        job = native.Agent.restore(state, model and model._native, memory, stint)
        self._native = run(job, "restoring")
