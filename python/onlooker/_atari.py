"""What ALE's environments have in common with the learned one."""

from collections.abc import Callable
from typing import Any, NamedTuple

import gymnasium

from _onlooker import Error

from ._arrays import Frame
from ._jobs import notify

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


def frame_skip_of(frameskip: Any) -> int:
    """ALE's v0 and v4 draw each step's skip from a range that leaves out its end."""
    if isinstance(frameskip, int):
        return frameskip
    low, end = frameskip
    mean: int = round((low + end - 1) / 2)
    notify(f"each step skips {low} to {end - 1} frames, which is read as {mean}; v5 skips evenly")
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
    skip, sticky = frame_skip_of(base._frameskip), base.ale.getFloat("repeat_action_probability")
    notes = f"From ALE, with repeat_action_probability {sticky:g}."
    return Console(base._game, codes, CONSOLE_RATE / skip, skip, base.ale.getScreenRGB, notes)
