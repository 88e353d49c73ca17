"""The learned game as a Gymnasium environment, and a real game in the same terms."""

from __future__ import annotations

import math
import operator
from typing import Any, Literal, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from _onlooker import Error, native

from ._arrays import Frame, picture
from ._atari import CONSOLE_RATE, MEANINGS, Console, Env, console_of
from ._model import Model, load
from ._play import Path

COLUMNS = ("visible", "x", "y", "width", "height", "dx", "dy")
# The native module keeps every number of an observation within this.
LIMIT = 4096
MAX_FRAMESKIP = 1000
# Half an hour, as in ALE.
MAX_FRAMES = 108_000

Observation = NDArray[Any]
Info = dict[str, Any]


def _model_of(model: Model | Path) -> Model:
    return model if isinstance(model, Model) else load(model)


def _checked(frameskip: int) -> int:
    if not isinstance(frameskip, int | np.integer) or not 1 <= frameskip <= MAX_FRAMESKIP:
        raise Error(f"`frameskip` is {frameskip!r}; give a whole number from 1 to {MAX_FRAMESKIP}")
    return operator.index(frameskip)


def _object_space(rows: list[str]) -> spaces.Box:
    return spaces.Box(-LIMIT, LIMIT, (len(rows), len(COLUMNS)), np.float32)


class State:
    """A learned game at one moment, from `LearnedEnv.clone_state`. It can be pickled."""

    __slots__ = ("_game", "_setup")

    def __init__(self, setup: tuple[Model, bytes, int], game: native.Game) -> None:
        self._setup, self._game = setup, game

    def __deepcopy__(self, memo: object) -> State:
        return State(self._setup, self._game.copy())

    def __reduce__(self) -> tuple[Any, ...]:
        return _replay, (self._setup, *self._game.history())


def _replay(setup: tuple[Model, bytes, int], seed: int = 0, actions: bytes = b"") -> State:
    model, codes, frameskip = setup
    game = native.Game(model._native, codes, frameskip)
    game.replay(seed, actions)
    return State(setup, game)


class LearnedEnv(gymnasium.Env[Observation, Any]):
    """A model's game, run from its rules with no emulator: `onlooker/Learned-v0`.

    The reward is the player's points less the opponent's. An observation is the picture for
    `obs_type="rgb"`. For `"objects"` it is a float32 array with a row for each name in `rows`,
    and the columns in `columns`; a row is 0 while its object is absent. Actions are the game's
    minimal set unless `full_action_space`, and each is held for `frameskip` of the model's frames.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 60}  # noqa: RUF012
    columns = COLUMNS

    def __init__(
        self,
        model: Model | Path,
        obs_type: Literal["objects", "rgb"] = "objects",
        frameskip: int = 1,
        full_action_space: bool = False,
        max_num_frames_per_episode: int | None = MAX_FRAMES,
        render_mode: str | None = None,
    ) -> None:
        if obs_type not in ("objects", "rgb"):
            raise Error(f"`obs_type` is {obs_type!r}; the types are `objects` and `rgb`")
        if render_mode not in (None, "rgb_array"):
            raise Error(f"`render_mode` is {render_mode!r}; give `rgb_array`, or None")
        self.model, self.frameskip = _model_of(model), _checked(frameskip)
        minimal = None if full_action_space else self.model._minimal_actions
        self._codes = minimal or bytes(range(len(MEANINGS)))
        self._state = _replay((self.model, self._codes, self.frameskip))
        self._is_rgb, self._limit = obs_type == "rgb", max_num_frames_per_episode or math.inf
        self.rows = self._state._game.rows()
        self._shape = (len(self.rows), len(COLUMNS))
        self.render_mode = render_mode
        self.metadata = self.metadata | {"render_fps": self.model.frame_rate / self.frameskip}
        self.action_space = spaces.Discrete(len(self._codes))
        self.observation_space = _object_space(self.rows)
        if self._is_rgb:
            self.observation_space = spaces.Box(0, 255, self._screen().shape, np.uint8)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        """Starts a game. The seed settles all that is left to chance, in later games too."""
        super().reset(seed=seed)
        self._state._game.replay(int(self.np_random.integers(2**63)), b"")
        objects, lives, frame = self._state._game.observe()
        seen = self._screen() if self._is_rgb else np.ndarray(self._shape, np.float32, objects)
        return seen, {"lives": lives, "episode_frame_number": frame}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        """Holds an action for `frameskip` frames. A game that is over stands still."""
        objects, lives, frame, reward, over = self._state._game.step(action)
        seen = self._screen() if self._is_rgb else np.ndarray(self._shape, np.float32, objects)
        info = {"lives": lives, "episode_frame_number": frame}
        return seen, reward, over, frame >= self._limit and not over, info

    def render(self) -> Any:
        """The picture, drawn with the learned sprites, if `render_mode` is `rgb_array`."""
        return self._screen() if self.render_mode else None

    def clone_state(self) -> State:
        """The game as it stands, with all the chance to come in this episode."""
        return State(self._state._setup, self._state._game.copy())

    def restore_state(self, state: State) -> None:
        """Goes back to a state of this environment, or of one that was made alike."""
        if not isinstance(state, State):
            raise TypeError(f"`state` is {type(state).__name__}; give what clone_state gave")
        (model, *settings), (_, *own) = state._setup, self._state._setup
        if settings != own or model is not self.model and model.text != self.model.text:
            raise Error("`state` is of another model, action set or frameskip; make them alike")
        self._state._game = state._game.copy()

    def get_action_meanings(self) -> list[str]:
        """ALE's name for each action."""
        return [MEANINGS[code] for code in self._codes]

    def _screen(self) -> Frame:
        return picture(self._state._game.render())

    def _moment(self) -> int:
        return hash(self._state._game.history())

    def _console(self) -> Console:
        rate = self.model.frame_rate / self.frameskip
        skip, notes = max(round(CONSOLE_RATE / rate), 1), "Simulated play of a learned game."
        return Console(self.model.game, self._codes, rate, skip, self._screen, notes, self._moment)


class TrackedObjects(gymnasium.Wrapper[Observation, Any, Any, Any]):
    """Gives an Atari environment the learned game's object observations, tracked from its pixels.

    A policy from `onlooker/Learned-v0` can then play it. `env` must show frames at the rate that
    the model was learned from. Each action is held for `frameskip` of them, and all are tracked.
    """

    columns = COLUMNS

    def __init__(self, env: Env, model: Model | Path, *, frameskip: int = 1) -> None:
        console, model = console_of(env), _model_of(model)
        super().__init__(env)
        if model.game and console.game and model.game != console.game:
            raise Error(f"the model is of {model.game}, not {console.game}; give one of this game")
        if (skip := round(CONSOLE_RATE / model.frame_rate)) != console.frame_skip:
            raise Error(f"the model has another frame rate; make `env` with `frameskip={skip}`")
        game = native.Game(model._native, console.codes, 1)
        self._observer, self._screen = game.observer(), console.screen
        self.frameskip, self.rows = _checked(frameskip), game.rows()
        self.observation_space = _object_space(self.rows)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        _, info = self.env.reset(seed=seed, options=options)
        self._observer.see(self._screen(), None)
        return self._observe(), info

    def step(self, action: Any) -> tuple[Observation, SupportsFloat, bool, bool, Info]:
        total = 0.0
        for _ in range(self.frameskip):
            _, reward, terminated, truncated, info = self.env.step(action)
            self._observer.see(self._screen(), action)
            total += float(reward)
            if terminated or truncated:
                break
        return self._observe(), total, terminated, truncated, info

    def _observe(self) -> Observation:
        return np.ndarray((len(self.rows), len(COLUMNS)), np.float32, self._observer.observe())
