"""Making recordings: of an environment, or of an automatic player on Onlooker's own emulator."""

import contextlib
import weakref
from typing import Any, Literal, SupportsFloat

import gymnasium

from _onlooker import Error, find_program, native

from ._atari import Env, console_of
from ._jobs import run
from ._model import Model
from ._play import Path, Play
from ._players import Imitator

# The length of a session in the first paper, and of `onlooker record`'s.
PAPER_FRAMES = 4561


class Record(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Writes all that is played in an Atari environment to a recording, which `close` completes.

    It listens to the game beneath every other wrapper, so it keeps the console's own pictures,
    actions, rewards and episodes whatever the agent is shown. It replaces a file only with `force`.
    """

    def __init__(self, env: Env, path: Path, *, force: bool = False) -> None:
        console = console_of(env)
        super().__init__(env)
        recorder = native.Recorder(path, force, console._asdict())
        base, screen = env.unwrapped, console.screen
        reset, step = base.reset, base.step

        def recorded_reset(**kwargs: Any) -> tuple[Any, dict[str, Any]]:
            result = reset(**kwargs)
            recorder.push(screen(), None, (0.0, False, False), result[1].get("lives"))
            return result

        def recorded_step(action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
            result = _, reward, terminated, truncated, info = step(action)
            outcome = float(reward), bool(terminated), bool(truncated)
            recorder.push(screen(), action, outcome, info.get("lives"))
            return result

        def finish() -> None:
            vars(base).update(reset=reset, step=step)
            recorder.close()

        vars(base).update(reset=recorded_reset, step=recorded_step)
        # It also runs when the wrapper is dropped, or Python exits.
        self._finish = weakref.finalize(self, finish)

    def close(self) -> None:
        """Completes the recording, and closes the environment."""
        with contextlib.closing(self.env):
            self._finish()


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
