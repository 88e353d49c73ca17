"""Making recordings: of an environment, or of an automatic player on Onlooker's own emulator."""

import contextlib
import weakref
from collections.abc import Callable
from typing import Any, Literal, SupportsFloat

import gymnasium

from _onlooker import Error, find_program, native

from ._atari import Env, T, console_of
from ._jobs import run
from ._model import Model
from ._play import Path, Play
from ._players import Imitator
from ._tap import Recording, Tap

# The length of a session in the first paper, and of `onlooker record`'s.
PAPER_FRAMES = 4561


class Record(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Writes all that is played in an Atari environment to a recording, which `close` completes.

    It listens to the game beneath every other wrapper, so it keeps the console's own pictures,
    actions, rewards, lives and episodes whatever the agent is shown. Steps on `unwrapped` that a
    restored state takes back are left out. It replaces a file only with `force`.
    """

    def __init__(self, env: Env, path: Path, *, force: bool = False) -> None:
        console = console_of(env)
        super().__init__(env)
        recording = Recording(native.Recorder(path, force, console._asdict()), console)
        self._tap = Tap.of(env.unwrapped, console)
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
