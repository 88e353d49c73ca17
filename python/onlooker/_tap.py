"""Listens to a game beneath all of its wrappers, and writes what was really played."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Hashable
from typing import Any, NamedTuple

from _onlooker import native

from ._arrays import Frame, lives_of
from ._console import Console

# How many steps may yet turn out to be a look-ahead. They take 100 kB each.
MOST_PENDING = 2000


class Played(NamedTuple):
    frame: Frame
    chosen: int
    applied: int
    reward: float
    terminated: bool
    truncated: bool
    lives: int | None
    before: Hashable
    """The moment that it went on from. None for a reset."""
    after: Hashable


class Recording:
    """A file being written. Steps wait until they are known not to have been taken back."""

    def __init__(self, recorder: native.Recorder, console: Console) -> None:
        self._recorder, self._moment = recorder, console.moment
        self._pending: deque[Played] = deque()
        self._written: Hashable = None
        self._process = os.getpid()
        self.is_open = True

    def _is_ours(self) -> bool:
        """A forked child shares the file, and may write it only if its parent has not begun."""
        if self._written is None and not self._pending:
            self._process = os.getpid()
        return self.is_open and self._process == os.getpid()

    def _take_back(self, now: Hashable) -> None:
        while self._pending and self._pending[-1].after != now:
            self._pending.pop()

    def _write(self, keep: int) -> None:
        while len(self._pending) > keep:
            played = self._pending.popleft()
            # After a jump to another state, play goes on as an episode of its own.
            self._recorder.push(played, played.before is None or played.before != self._written)
            self._written = played.after

    def add(self, played: Played, left: Hashable) -> None:
        """`left` is the moment at which the game stood before."""
        if self._is_ours():
            self._take_back(left)
            self._pending.append(played)
            self._write(MOST_PENDING)

    def commit(self) -> None:
        """Writes the steps that lead to where the game now stands."""
        if self._is_ours():
            self._take_back(self._moment())
            self._write(0)

    def close(self) -> None:
        try:
            self.commit()
            if self._is_ours():
                self._recorder.close()
        finally:
            self.is_open = False


class Tap:
    """Stands in for one game's `reset` and `step`, for all the recordings of it."""

    _console: Console
    _replayer: Any

    def __init__(self, base: Any) -> None:
        self._base = base
        self.active: list[Recording] = []
        """Those whose wrappers the present call has come through."""
        self.latest: list[Recording] = []
        """Those that hear a call that has come through none."""

    @staticmethod
    def of(console: Console) -> Tap:
        base = console.layer
        tap = getattr(base.step, "__self__", None)
        if not isinstance(tap, Tap):
            tap = Tap(base)
            vars(base).update(reset=tap.reset, step=tap.step)
        tap._console, tap._replayer = console, console.replayer and console.replayer()
        return tap

    def __getstate__(self) -> dict[str, Any]:
        # A copy of the game is not the game that is being recorded.
        return {"_base": self._base, "active": [], "latest": []}

    def _is_heard(self) -> bool:
        return bool(self.active) or any(recording.is_open for recording in self.latest)

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        settings = {"seed": seed, "options": options}
        if not self._is_heard():
            return type(self._base).reset(self._base, **settings)
        left = self._console.moment()
        result = seen, info = type(self._base).reset(self._base, **settings)
        if self._replayer:
            self._replayer.reset()
        self._tell(left, None, 0, 0, seen, 0.0, False, False, info)
        return result

    def step(self, action: Any) -> Any:
        def step(action: Any) -> Any:
            return type(self._base).step(self._base, action)

        if not self._is_heard():
            return step(action)
        left = self._console.moment()
        result, applied = (
            self._replayer.step(step, action) if self._replayer else (step(action), action)
        )
        number = self._console.number
        self._tell(left, left, number(action), number(applied), *result)
        return result

    def _tell(
        self, left: Hashable, before: Hashable, chosen: int, applied: int, *outcome: Any
    ) -> None:
        seen, reward, terminated, truncated, info = outcome
        ends = bool(terminated), bool(truncated)
        frame, after = self._console.screen(seen), self._console.moment()
        lives = lives_of(info.get("lives"))
        played = Played(frame, chosen, applied, float(reward), *ends, lives, before, after)
        self.latest = self.active[:] or self.latest
        for recording in self.latest:
            recording.add(played, left)
