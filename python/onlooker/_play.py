"""Play, from files and from arrays."""

from __future__ import annotations

import json
import operator
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _onlooker import Error, native

from ._actions import ActionSet, as_text, numbered
from ._arrays import Frame, npz, picture
from ._jobs import run

Path: TypeAlias = str | os.PathLike[str]
Align: TypeAlias = Literal["led-to", "taken-on"]


class Play:
    """Frames, and the action that led to each.

    `play[i]` is an H×W×3 array of uint8, decoded when it is asked for. A slice or a list of
    indices gives N×H×W×3, and so does `numpy.asarray(play)`.
    """

    def __init__(self, inner: native.Play) -> None:
        self._native, facts = inner, json.loads(inner.facts())
        self._length: int = facts["frames"]
        self._minimal_actions: list[int] | None = facts["minimal_actions"]
        self.name: str = facts["name"]
        self.game: str | None = facts["game"]
        self.frame_rate: float | None = facts["frame_rate"]
        """Pictures a second. None where the source does not say."""
        self.frame_skip: int | None = facts["frame_skip"]
        """How many of the console's frames each picture stands for."""
        self.action_set: ActionSet | None = facts["action_set"]
        """Which of ALE's numberings `actions` follows, or else the name of each action. None where
        that is unknown."""
        if self.action_set == "minimal" and facts["actions"]:
            self.action_set = facts["actions"]
        self.mode: int | None = facts["mode"]
        self.difficulty: int | None = facts["difficulty"]
        self.clipped_rewards: bool = facts["clipped_rewards"]
        """Whether each reward is known to be only the sign of the points."""
        self.episodes: list[int] = facts["episodes"]
        """The first frame of each episode that the source marked, or `[0]`."""

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: SupportsIndex | slice | Sequence[int] | NDArray[Any]) -> Frame:
        if isinstance(index, tuple):
            raise TypeError("choose frames first and then their pixels, as in play[:10][:, 34:]")
        if isinstance(index, slice) or np.ndim(index):  # type: ignore[arg-type]
            chosen = np.arange(len(self))[index]
            shape = self[chosen.flat[0] if chosen.size else 0].shape
            frames = np.empty((*chosen.shape, *shape), np.uint8)
            for at, one in np.ndenumerate(chosen):
                if (frame := self[one]).shape != shape:
                    raise Error(f"{self.name}: frame {one} has another size; take it alone")
                frames[at] = frame
            return frames
        number = operator.index(index)  # type: ignore[arg-type]
        if not -len(self) <= number < len(self):
            raise IndexError(f"{self.name} has {len(self)} frames, so no frame {number}")
        return picture(self._native.frame(number % len(self)))

    def __iter__(self) -> Iterator[Frame]:
        return (self[number] for number in range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[:], dtype)

    def __repr__(self) -> str:
        return f"<Play {self.name}: {len(self)} frames of {self.game or 'an unnamed game'}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.name, run(self._native.to_bytes(), "packing"))

    @cached_property
    def _steps(self) -> tuple[Any, ...]:
        return run(self._native.steps(), "reading")

    @cached_property
    def actions(self) -> NDArray[np.int64]:
        """For each frame, the action that was chosen for it. An episode's first frame has 0."""
        chosen = np.array(self._steps[5] or [None] * len(self), np.float64)
        return np.where(np.isnan(chosen), self.applied_actions, chosen).astype(np.int64)

    @cached_property
    def applied_actions(self) -> NDArray[np.int64]:
        """The same, but with the one that a sticky console applied, where `Record` found it."""
        return np.frombuffer(self._steps[0], np.uint8).astype(np.int64)

    @cached_property
    def lives(self) -> NDArray[np.int64] | None:
        """For each frame, the source's count of lives, or -1. None where it gave none."""
        lives = np.array(self._steps[4], np.float64)
        return None if np.isnan(lives).all() else np.nan_to_num(lives, nan=-1).astype(np.int64)

    @cached_property
    def rewards(self) -> NDArray[np.float64] | None:
        """For each frame, the reward that came with it. None where the source gave none."""
        rewards = np.array(self._steps[1], np.float64)
        return None if np.isnan(rewards).all() else rewards

    @cached_property
    def terminations(self) -> NDArray[np.bool_]:
        """For each frame, whether the source marked it as a game's last."""
        return np.frombuffer(self._steps[2] or bytes(len(self)), np.uint8).astype(np.bool_)

    @cached_property
    def truncations(self) -> NDArray[np.bool_]:
        """For each frame, whether the source marked it as the last of an episode cut short."""
        return np.frombuffer(self._steps[3] or bytes(len(self)), np.uint8).astype(np.bool_)

    def save(
        self,
        path: Path,
        *,
        frames: range = range(sys.maxsize),
        overlay: str | Iterable[str] = (),
        model: Any = None,
        force: bool = False,
    ) -> None:
        """Writes .olr, .npz, .gif, .mp4, a .csv of inputs, or PNG frames into a folder.

        Pictures can have the layers `tracks`, `inputs` and `difference` drawn over them, and the
        predictions of a `Model`.
        """
        if not isinstance(frames, range) or frames.step != 1 or not 0 <= frames.start < frames.stop:
            raise Error(f"`frames` is {frames!r}; give a range such as range(100, 400)")
        layers = overlay.split(",") if isinstance(overlay, str) else list(overlay)
        settings = {"frames": (frames.start, frames.stop), "overlay": layers, "force": force}
        run(self._native.save(path, getattr(model, "_native", model), settings), "writing")


Plays: TypeAlias = Play | Path | Iterable[Play | Path]


def _unpickle(name: str, recording: bytes) -> Play:
    return Play(native.Play.from_bytes(name, recording))


def open(
    path: Path,
    *,
    game: str | None = None,
    action_set: ActionSet | None = None,
    actions: Path | None = None,
    frame_skip: int | None = None,
    frame_rate: float | None = None,
    align: Align | None = None,
    lossy: bool = False,
    clipped_rewards: bool = False,
    shrink: int | tuple[int, int] | None = None,
    crop: tuple[int, int, int, int] | None = None,
    resize: tuple[int, int] | None = None,
) -> Play:
    """Opens a recording, or anything that `onlooker import` reads, with that command's settings.

    `actions` is a CSV file, `crop` is left, top, width and height, and `resize` width and height.
    """
    return Play(run(native.Play.open(path, _checked(locals())), "opening"))


def check_pace(skip: object, rate: object) -> None:
    if skip is not None and not (isinstance(skip, int | np.integer) and 0 < skip <= 1000):
        raise Error(
            f"the frame skip is {skip!r}; give one whole number from 1 to 1000. For ALE's "
            "frameskip=(2, 5), which skips 2 to 4 frames, that is the mean: `frame_skip=3`"
        )
    if rate is not None and not (isinstance(rate, int | float | np.number) and 0.01 <= rate <= 1e4):
        raise Error(f"`frame_rate` is {rate!r}; give the pictures a second, from 0.01 to 10000")


def _checked(settings: dict[str, Any]) -> dict[str, Any]:
    check_pace(settings["frame_skip"], settings["frame_rate"])
    shrink, action_set = settings["shrink"], settings["action_set"]
    return settings | {
        "shrink": (shrink, shrink) if np.ndim(shrink) == 0 and shrink else shrink,
        "action_set": None if action_set is None else as_text(action_set),
    }


def from_arrays(
    frames: Sequence[ArrayLike] | NDArray[Any] | Play,
    actions: ArrayLike | Mapping[str, ArrayLike] | None = None,
    *,
    rewards: ArrayLike | None = None,
    terminations: ArrayLike | None = None,
    truncations: ArrayLike | None = None,
    lives: ArrayLike | None = None,
    game: str | None = None,
    action_set: ActionSet | None = None,
    frame_skip: int | None = None,
    frame_rate: float | None = None,
    align: Align | None = None,
    lossy: bool = False,
    clipped_rewards: bool = False,
    shrink: int | tuple[int, int] | None = None,
) -> Play:
    """Play from memory, read as `onlooker import` reads the same arrays in an .npz file.

    Frames may be RGB, grey or stacked, with the colours first or last. There is one action, reward
    and end for each frame, or one fewer in the play or in each episode. The action set and the
    alignment are worked out from how the player answers. Give the environment's `frame_skip`.

    For a game of your own, give its actions' names as `action_set`, and its `frame_rate`. Actions
    may also be names, or columns of held keys: a table's, or those that `action_set` names.
    """
    try:
        count = len(frames)
    except TypeError:
        raise Error("`frames` has no length; give an array or a list of frames") from None
    numbers, action_set = (None, action_set) if actions is None else numbered(actions, action_set)
    steps = {
        "actions": numbers,
        "rewards": rewards,
        "terminations": terminations,
        "truncations": truncations,
        "lives": lives,
    }
    settings: dict[str, object] = {"game": game, "action_set": action_set, "align": align}
    settings |= {"frame_skip": frame_skip, "frame_rate": frame_rate}
    looks = {"lossy": lossy, "clipped_rewards": clipped_rewards, "shrink": shrink}
    return from_npz("the arrays", npz(frames, count, steps), **looks, **settings)


def from_npz(name: str, archive: bytes, **settings: object) -> Play:
    usual = open.__kwdefaults__ or {}
    return Play(run(native.Play.from_npz(name, archive, _checked(usual | settings)), "importing"))


def samples() -> list[Play]:
    """The four bundled recordings of scripted Pong."""
    return [Play(inner) for inner in native.Play.samples()]


def listed(items: Any) -> list[Any]:
    """One play, path, name or table, or several, as a list."""
    is_one = isinstance(items, Play | str | os.PathLike) or hasattr(items, "to_csv")
    return [items] if is_one else list(items)


def opened(plays: Plays, game: str | None = None, *, may_be_empty: bool = False) -> list[Play]:
    if isinstance(plays, np.ndarray):
        raise TypeError("`plays` is an array; make it play with onlooker.from_arrays")
    items = listed(plays)
    if not items and not may_be_empty:
        raise Error("`plays` is empty; give at least one")
    for item in items:
        if not isinstance(item, Play | str | os.PathLike):
            raise TypeError(f"`plays` holds {type(item).__name__}; give each as a Play or a path")
    return [item if isinstance(item, Play) else open(item, game=game) for item in items]


def natives(
    plays: Plays, game: str | None = None, *, may_be_empty: bool = False
) -> list[native.Play]:
    return [play._native for play in opened(plays, game, may_be_empty=may_be_empty)]
