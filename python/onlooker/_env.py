"""The learned game as a Gymnasium environment."""

from __future__ import annotations

import copy
import math
import operator
from collections.abc import Callable
from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from _onlooker import Error, native

from ._actions import MEANINGS, keys_to_action
from ._arrays import Frame, picture
from ._console import Console, T
from ._jobs import run
from ._model import Model, load
from ._play import Path, Play, opened

COLUMNS = ("visible", "x", "y", "width", "height", "dx", "dy")
# The native module keeps every number of an observation within this.
LIMIT = 4096
MAX_FRAMESKIP = 1000
# Half an hour, as in ALE.
MAX_FRAMES = 108_000

Observation = NDArray[Any]
Info = dict[str, Any]
# A model, its actions' codes, a frameskip and the chance that an action sticks.
Setup = tuple[Model, bytes, int, float]
# Some real play, and a frame of it.
Start = tuple[Play, int] | None


def model_of(model: Model | Path) -> Model:
    return model if isinstance(model, Model) else load(model)


def checked_skip(frameskip: int) -> int:
    if not isinstance(frameskip, int | np.integer) or not 1 <= frameskip <= MAX_FRAMESKIP:
        raise Error(f"`frameskip` is {frameskip!r}; give a whole number from 1 to {MAX_FRAMESKIP}")
    return operator.index(frameskip)


def object_space(rows: list[str]) -> spaces.Box:
    return spaces.Box(-LIMIT, LIMIT, (len(rows), len(COLUMNS)), np.float32)


class State:
    """A learned game at one moment, from `LearnedEnv.clone_state`. It can be pickled."""

    __slots__ = ("_game", "_setup", "_start")

    def __init__(self, setup: Setup, game: native.Game, start: Start = None) -> None:
        self._setup, self._game, self._start = setup, game, start

    def __deepcopy__(self, memo: object) -> State:
        return State(self._setup, self._game.copy(), self._start)

    def __reduce__(self) -> tuple[Any, ...]:
        return _replay, (self._setup, *self._game.history(), self._start)

    def _replay(self, seed: int, actions: bytes, start: Start) -> State:
        moment = run(self._game.moment(start[0]._native, start[1]), "tracking") if start else None
        self._game.replay(seed, actions, moment)
        self._start = start
        return self


def _replay(setup: Setup, seed: int = 0, actions: bytes = b"", start: Start = None) -> State:
    # A pickle of 12beb8c's has no sticky actions.
    setup = (*setup, 0.0)[:4]
    return State(setup, native.Game(setup[0]._native, *setup[1:]))._replay(seed, actions, start)


def _start_of(options: Info | None) -> Start:
    if not options or not {"play", "frame"} & options.keys():
        return None
    frame = options.get("frame")
    if "play" not in options or not isinstance(frame, int | np.integer) or frame < 0:
        raise Error('`options` needs a play and a frame of it: {"play": play, "frame": 1000}')
    (play,) = opened([options["play"]])
    return play, operator.index(frame)


class Ale:
    """As much of ALE's interface as Atari wrappers use."""

    def __init__(self, env: LearnedEnv) -> None:
        self._env = env

    def lives(self) -> int:
        return self._env._state._game.observe()[1]

    def game_over(self) -> bool:
        return self._env._state._game.is_over()

    def getEpisodeFrameNumber(self) -> int:
        return self._env._state._game.observe()[2]

    def getScreenDims(self) -> tuple[int, ...]:
        return self.getScreenGrayscale().shape

    def getScreenRGB(self, out: Frame | None = None) -> Frame:
        return self._filled(out, picture(self._env._state._game.render()))

    def getScreenGrayscale(self, out: Frame | None = None) -> Frame:
        pixels, *shape = self._env._state._game.render_grey()
        return self._filled(out, np.ndarray(shape, np.uint8, pixels))

    @staticmethod
    def _filled(out: Frame | None, screen: Frame) -> Frame:
        if out is None:
            return screen
        if out.squeeze().shape != screen.shape:
            raise Error(f'the screen has shape {screen.shape}; make the game with obs_type="rgb"')
        out[...] = screen.reshape(out.shape)
        return out


class _Applied:
    """Tells `Record` which action each step was given, as `Replayer` does for ALE."""

    def __init__(self, env: LearnedEnv) -> None:
        self._env = env

    def step(self, step: Callable[[Any], T], chosen: Any) -> tuple[T, int]:
        return step(chosen), self._env._state._game.applied()

    def reset(self) -> None:
        """The game forgets its last action by itself."""


class LearnedEnv(gymnasium.Env[Observation, Any]):
    """A model's game, run from its rules with no emulator: `onlooker/Learned-v0`.

    The reward is the player's points less the opponent's. An observation is the picture for
    `obs_type="rgb"` or `"grayscale"`. For `"objects"` it is a float32 array with a row for each
    name in `rows`, and the columns in `columns`; a row is 0 while its object is absent. Actions are
    the game's minimal set unless `full_action_space`, and each is held for `frameskip` of the
    model's frames. Lives, frame numbers, limits and sticky actions are counted as in ALE.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 60}  # noqa: RUF012
    columns = COLUMNS

    def __init__(
        self,
        model: Model | Path,
        obs_type: Literal["objects", "rgb", "grayscale"] = "objects",
        frameskip: int = 1,
        full_action_space: bool = False,
        max_num_frames_per_episode: int | None = MAX_FRAMES,
        render_mode: str | None = None,
        repeat_action_probability: float = 0.0,
    ) -> None:
        if obs_type not in ("objects", "rgb", "grayscale"):
            raise Error(f"`obs_type` is {obs_type!r}; give `objects`, `rgb` or `grayscale`")
        if not 0 <= (stickiness := repeat_action_probability) <= 1:
            raise Error(f"`repeat_action_probability` is {stickiness!r}; give one from 0 to 1")
        if render_mode not in (None, "rgb_array"):
            raise Error(f"`render_mode` is {render_mode!r}; give `rgb_array`, or None")
        self.model, self.frameskip = model_of(model), checked_skip(frameskip)
        minimal = None if full_action_space else self.model._minimal_actions
        self._codes = minimal or bytes(range(len(MEANINGS)))
        self._state = _replay((self.model, self._codes, self.frameskip, stickiness))
        self.ale, self._frameskip = Ale(self), self.frameskip * self.model.frame_skip
        screens = {"rgb": self.ale.getScreenRGB, "grayscale": self.ale.getScreenGrayscale}
        self._screen, self._limit = screens.get(obs_type), max_num_frames_per_episode or math.inf
        self.rows = self._state._game.rows()
        self._shape = (len(self.rows), len(COLUMNS))
        self.render_mode = render_mode
        self.metadata = self.metadata | {"render_fps": self.model.frame_rate / self.frameskip}
        self.action_space = spaces.Discrete(len(self._codes))
        self.observation_space = object_space(self.rows)
        if self._screen:
            self.observation_space = spaces.Box(0, 255, self._screen().shape, np.uint8)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        """Starts a game. The seed settles all that is left to chance, in later games too.

        With `options={"play": play, "frame": 1000}` it starts from that moment of real play.
        """
        super().reset(seed=seed)
        self._state._replay(int(self.np_random.integers(2**63)), b"", _start_of(options))
        objects, lives, frame = self._state._game.observe()
        seen = self._screen() if self._screen else np.ndarray(self._shape, np.float32, objects)
        return seen, {"lives": lives, "episode_frame_number": frame}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        """Holds an action for `frameskip` frames. A game that is over stands still."""
        objects, lives, frame, reward, over = self._state._game.step(action)
        seen = self._screen() if self._screen else np.ndarray(self._shape, np.float32, objects)
        info = {"lives": lives, "episode_frame_number": frame}
        return seen, reward, over, frame >= self._limit and not over, info

    def render(self) -> Any:
        """The picture, drawn with the learned sprites, if `render_mode` is `rgb_array`."""
        return self.ale.getScreenRGB() if self.render_mode else None

    def clone_state(self) -> State:
        """The game as it stands, with all the chance to come in this episode."""
        return copy.deepcopy(self._state)

    def restore_state(self, state: State) -> None:
        """Goes back to a state of this environment, or of one that was made alike."""
        if not isinstance(state, State):
            raise TypeError(f"`state` is {type(state).__name__}; give what clone_state gave")
        (model, *settings), (_, *own) = state._setup, self._state._setup
        if settings != own or model is not self.model and model.text != self.model.text:
            raise Error("`state` is of another model, action set or setting; make them alike")
        self._state._game, self._state._start = state._game.copy(), state._start

    def get_action_meanings(self) -> list[str]:
        """ALE's name for each action."""
        return [MEANINGS[code] for code in self._codes]

    def get_keys_to_action(self) -> dict[tuple[str, ...], int]:
        """W, A, S, D and Space, as in ALE, for `gymnasium.utils.play`."""
        return keys_to_action(self.get_action_meanings())

    def _console(self) -> Console:
        stickiness = self._state._setup[3]
        return Console(
            self,
            self.model.game,
            self._codes,
            int,
            self.metadata["render_fps"],
            self._frameskip,
            lambda _: self.ale.getScreenRGB(),
            "Simulated play of a learned game.",
            lambda: hash(self._state._game.history()),
            (lambda: _Applied(self)) if stickiness and self.frameskip == 1 else None,
            repeat_action_probability=stickiness or None,
        )
