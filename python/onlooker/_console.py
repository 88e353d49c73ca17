"""What Onlooker needs of an environment: ALE's, the learned one, or any other with pictures."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple, TypeVar

import gymnasium
import numpy as np

from _onlooker import Error

from ._actions import EXAMPLE, of_space
from ._arrays import Frame, as_frame

T = TypeVar("T")
Env = gymnasium.Env[Any, Any]

CONSOLE_RATE = 60.0
# A smaller observation is a grid of symbols, and no picture.
SMALLEST_SIDE = 16


class Console(NamedTuple):
    """The game beneath an environment's wrappers."""

    layer: Any
    """The environment or wrapper that is the game."""
    game: str | None
    codes: bytes
    """Each of its actions in ALE's full set."""
    number: Callable[[Any], int]
    """Which of those an action of its own is."""
    frame_rate: float | None
    frame_skip: int
    screen: Callable[[Any], Frame]
    """Its picture, given its latest observation."""
    notes: str
    moment: Callable[[], Hashable] = lambda: 0
    """Differs where the game stands at another moment, or in another play, if that can be told."""
    replayer: Callable[[], Any] | None = None
    """Makes what finds the actions that a sticky console applied."""
    mode: int | None = None
    difficulty: int | None = None
    repeat_action_probability: float | None = None


def frame_skip_of(frameskip: Any) -> int:
    """ALE's v0 and v4 draw each step's skip from a range that leaves out its end: its mean."""
    if isinstance(frameskip, int):
        return frameskip
    low, end = frameskip
    mean: int = round((low + end - 1) / 2)
    return mean


def is_console(env: Env) -> bool:
    """Whether it is ALE's or the learned one, which know their own games and rates."""
    if not isinstance(env, gymnasium.Env):
        raise TypeError(f"`env` is {type(env).__name__}; give one Gymnasium environment")
    return hasattr(env.unwrapped, "ale")


def console_of(env: Env, names: Iterable[str] | None, *, beneath: bool = True) -> Console:
    """For a game of its own, wrappers are looked `beneath` as far as they leave the actions be."""
    if not is_console(env):
        layers: list[Any] = [env]
        while beneath and isinstance(layers[0], gymnasium.Wrapper):
            is_same = layers[0].env.action_space == env.action_space
            if not is_same or isinstance(layers[0], gymnasium.ActionWrapper):
                break
            layers.insert(0, layers[0].env)
        return _own_game(next(filter(_screen_of, layers), env), env, names)
    base: Any = env.unwrapped
    if not isinstance(base.action_space, gymnasium.spaces.Discrete):
        raise Error(f"{base} takes continuous actions; make it with `continuous=False`")
    console: Console = base._console() if hasattr(base, "_console") else _ale(base)
    # Beneath its wrappers the game says itself what each action is.
    if names is not None and of_space(base.action_space, names)[0] != console.codes:
        raise Error(f"{base} has the actions {base.get_action_meanings()}; give those, or none")
    return console


def _screen_of(env: Any) -> Callable[[Any], Frame] | None:
    space = env.observation_space
    shape = space.shape if isinstance(space, gymnasium.spaces.Box) else ()
    shape = (*shape, 1) if len(shape) == 2 and space.dtype == np.uint8 else shape
    if len(shape) == 3 and shape[2] in (1, 3, 4) and min(shape[:2]) >= SMALLEST_SIDE:
        return lambda seen: as_frame(seen).copy()
    if len(shape) == 3 and shape[0] == 3 and min(shape[1:]) >= SMALLEST_SIDE:
        return lambda seen: as_frame(np.moveaxis(seen, 0, 2)).copy()
    return (lambda _: as_frame(env.render()).copy()) if env.render_mode == "rgb_array" else None


def _own_game(layer: Any, env: Env, names: Iterable[str] | None) -> Console:
    name = env.spec.id if env.spec else type(env.unwrapped).__name__
    if not (screen := _screen_of(layer)):
        raise Error(f'{name} gives no pictures; make it with `render_mode="rgb_array"`')
    if names is None and not layer.has_wrapper_attr("get_action_meanings"):
        raise Error(f"{name} does not name its actions; give their names in order, {EXAMPLE}")
    names = layer.get_wrapper_attr("get_action_meanings")() if names is None else names
    codes, index = of_space(layer.action_space, names)
    rate = layer.metadata.get("render_fps")
    return Console(layer, name, codes, index, rate, 1, screen, "From a Gymnasium environment.")


def _ale(base: Any) -> Console:
    ale, skip = base.ale, frame_skip_of(base._frameskip)
    stickiness = round(ale.getFloat("repeat_action_probability"), 6)
    return Console(
        base,
        base._game,
        *of_space(base.action_space, base.get_action_meanings()),
        CONSOLE_RATE / skip,
        skip,
        lambda _: ale.getScreenRGB(),
        f"From ALE, with frameskip {base._frameskip}.",
        lambda: (ale.getEpisodeFrameNumber(), ale.getRAM().tobytes()),
        # Over several frames a step applies a mixture, for which the chosen action stands best.
        (lambda: Replayer(base)) if stickiness and skip == 1 else None,
        base._game_mode,
        base._game_difficulty,
        stickiness,
    )


class Replayer:
    """Finds the action that a sticky console applied, by playing the frame on a second one."""

    def __init__(self, base: Any) -> None:
        from ale_py import roms

        self._real, self._actions, self._last = base.ale, base._action_set, 0
        self._twin = type(base.ale)()
        self._twin.setFloat("repeat_action_probability", 0)
        self._twin.loadROM(str(roms.get_rom_path(base._game)))

    def step(self, step: Callable[[Any], T], chosen: Any) -> tuple[T, int]:
        """What `step` gives, and the action that led to it."""
        if chosen == self._last:
            return step(chosen), self._last
        before = self._real.cloneState()
        result = step(chosen)
        after = self._real.cloneState().serialize()

        def leads_there(action: int) -> bool:
            self._twin.restoreState(before)
            self._twin.act(self._actions[action])
            return bool(self._twin.cloneState().serialize() == after)

        candidates = int(chosen), self._last, *range(len(self._actions))
        self._last = next(filter(leads_there, candidates), int(chosen))
        return result, self._last

    def reset(self) -> None:
        self._last = 0
