"""Making recordings: of an environment, or of an automatic player on Onlooker's own emulator."""

import contextlib
import itertools
import os
import pathlib
import weakref
from collections.abc import Callable, Sequence
from typing import Any, Literal, SupportsFloat

import gymnasium

from _onlooker import Error, find_program, native

from ._console import Console, Env, T, console_of, is_console
from ._jobs import run
from ._model import Model
from ._play import Path, Play, check_pace
from ._players import Imitator
from ._tap import Recording, Tap

# The length of a session in the first paper, and of `onlooker record`'s.
PAPER_FRAMES = 4561
# A recording has no file until its first frame, but has taken its name.
_OPEN: weakref.WeakValueDictionary[pathlib.Path, Recording] = weakref.WeakValueDictionary()


def _free(path: Path) -> pathlib.Path:
    first = pathlib.Path(path)
    others = (first.with_stem(f"{first.stem}-{number}") for number in itertools.count(2))
    names = itertools.chain([first], others)
    return next(name for name in names if not name.exists() and name.absolute() not in _OPEN)


def _stated(console: Console, knows_best: bool, given: dict[str, Any]) -> Console:
    given = {name: value for name, value in given.items() if value is not None}
    check_pace(given.get("frame_skip"), given.get("frame_rate"))
    for name, value in given.items():
        if knows_best and (own := getattr(console, name)) not in (None, value):
            raise Error(f"`{name}` is {value!r}, but the environment's is {own!r}; leave it out")
    if not knows_best and console.frame_rate:
        console = console._replace(frame_rate=console.frame_rate / given.get("frame_skip", 1))
    return console._replace(**given)


class Record(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """Writes all that is played in an environment to a recording, which `close` completes.

    It listens to the game beneath other wrappers, so it keeps the game's own pictures, actions,
    rewards, lives and episodes whatever the agent is shown. Steps on ALE's `unwrapped` that a
    restored state takes back are left out.

    A game of your own must observe or render pictures. By default `action_set` is its
    `get_action_meanings()`, `game` its id, and `frame_rate` its `render_fps`; `frame_skip` says
    how many of its frames one step lasts.

    It replaces a file only with `force`. With `numbered` it takes the first free name among
    `run.olr`, `run-2.olr` and so on, as one that is rebuilt from its spec does.
    """

    def __init__(
        self,
        env: Env,
        path: Path,
        *,
        action_set: Sequence[str] | None = None,
        game: str | None = None,
        frame_rate: float | None = None,
        frame_skip: int | None = None,
        force: bool = False,
        numbered: bool = False,
    ) -> None:
        console = console_of(env, action_set)
        given: dict[str, Any] = {"game": game, "frame_rate": frame_rate, "frame_skip": frame_skip}
        gymnasium.utils.RecordConstructorArgs.__init__(
            self, path=os.fspath(path), action_set=action_set, numbered=True, **given
        )
        super().__init__(env)
        console = _stated(console, is_console(env), given)
        self.path = _free(path) if numbered else pathlib.Path(path)
        """The file that it writes."""
        recording = Recording(native.Recorder(self.path, force, console._asdict()), console)
        _OPEN[self.path.absolute()] = recording
        self._tap = Tap.of(console)
        self._tap.latest = [recording]
        self._recording: Recording | None = recording
        # It also runs when the wrapper is dropped, or Python exits.
        weakref.finalize(self, recording.close)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_recording": None}

    def _recorded(self, call: Callable[[], T]) -> T:
        recording, active = self._recording, self._tap.active
        if recording is None or active and not recording.is_open:
            return call()
        if not recording.is_open:
            raise Error("the recording is closed; wrap `env.env` in a new Record to play on")
        active.append(recording)
        try:
            return call()
        finally:
            active.pop()
            recording.commit()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        return self._recorded(lambda: self.env.reset(seed=seed, options=options))

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        return self._recorded(lambda: self.env.step(action))

    def close(self) -> None:
        """Completes the recording, and closes the environment."""
        with contextlib.closing(self.env):
            if self._recording:
                self._recording.close()


def record(
    game: Path,
    path: Path,
    *,
    player: Literal["random", "scripted"] | Model | Imitator = "random",
    frames: int = PAPER_FRAMES,
    seed: int = 0,
    core: Path | None = None,
    force: bool = False,
) -> Play:
    """Records an automatic player, as `onlooker record` does. `game` is a name or a ROM's path.

    A `Model` plays by planning in its learned game. The emulator and the game are installed on
    first use. The emulator runs in a process of its own, so a crash there is an `Error` here.
    """
    if frames < 1:
        raise Error(f"`frames` is {frames}; give 1 or more")
    find_program()
    model = player._native if isinstance(player, Model) else None
    imitator = player._native if isinstance(player, Imitator) else None
    name = player if isinstance(player, str) else repr(player)
    return Play(run(native.record(game, path, name, model, imitator, locals()), "recording"))
