"""What ALE's environments have in common with the learned one."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

import gymnasium

from _onlooker import Error

from ._arrays import Frame

T = TypeVar("T")
Env = gymnasium.Env[Any, Any]

CONSOLE_RATE = 60.0
# ALE's full set, in order.
MEANINGS = (
    *("NOOP", "FIRE", "UP", "RIGHT", "LEFT", "DOWN", "UPRIGHT", "UPLEFT", "DOWNRIGHT", "DOWNLEFT"),
    *("UPFIRE", "RIGHTFIRE", "LEFTFIRE", "DOWNFIRE"),
    *("UPRIGHTFIRE", "UPLEFTFIRE", "DOWNRIGHTFIRE", "DOWNLEFTFIRE"),
)


class Console(NamedTuple):
    """The game beneath all of an environment's wrappers."""

    game: str | None
    codes: bytes
    """Each of its actions in ALE's full set."""
    frame_rate: float
    frame_skip: int
    screen: Callable[[], Frame]
    notes: str
    moment: Callable[[], Hashable]
    """Equal only where the game stands at the same moment of the same play."""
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


def console_of(env: Env) -> Console:
    if not isinstance(env, gymnasium.Env):
        raise TypeError(f"`env` is {type(env).__name__}; give one Gymnasium environment")
    base: Any = env.unwrapped
    if hasattr(base, "_console"):
        return Console(*base._console())
    if not hasattr(base, "ale"):
        raise Error(f"{base} is no Atari environment; give its frames to onlooker.from_arrays")
    if not isinstance(base.action_space, gymnasium.spaces.Discrete):
        raise Error(f"{base} takes continuous actions; make it with `continuous=False`")
    codes = bytes(MEANINGS.index(name) for name in base.get_action_meanings())
    ale, skip = base.ale, frame_skip_of(base._frameskip)
    return Console(
        base._game,
        codes,
        CONSOLE_RATE / skip,
        skip,
        ale.getScreenRGB,
        f"From ALE, with frameskip {base._frameskip}.",
        lambda: (ale.getEpisodeFrameNumber(), ale.getRAM().tobytes()),
        base._game_mode,
        base._game_difficulty,
        round(ale.getFloat("repeat_action_probability"), 6),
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
