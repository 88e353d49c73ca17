"""Finding and following objects, in recordings and live."""

from __future__ import annotations

import json
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _onlooker import Error, native

from ._actions import ActionSet, as_text
from ._arrays import as_frame
from ._jobs import Json, run
from ._play import Path, Play, Plays, natives, opened

# Of each row that the native module gives. Its lowest number stands for an empty cell.
NUMBERS = (
    "frame id kind x y left top width height symbol sighted buttons pointer value camera_x camera_y"
)
COLUMNS = (
    "frame id entity role controlled x y left top width height symbol sighted buttons pointer "
    "label value camera_x camera_y"
)


class Object(NamedTuple):
    """One object in one frame."""

    id: int
    """The same in every frame of its track."""
    entity: str
    """The key of its kind."""
    label: str
    """What a person would call its kind."""
    x: int
    """The column of its whole sprite's left edge."""
    y: int
    """The row of its whole sprite's top edge."""
    width: int
    height: int
    symbol: int
    """Which of its kind's sprites it shows."""
    sighted: bool
    """False where it is only assumed to be where it last was."""
    value: int | None
    """The number that it shows, if it is a display."""


class Status(NamedTuple):
    """The game's numbers as read from its pixels. Each is None until it has been read."""

    score: int | None
    opponent: int | None
    lives: int | None
    over: bool


class LiveTracker:
    """Follows one session, frame by frame. `Tracker.start` makes one."""

    def __init__(self, inner: native.Live) -> None:
        self._native = inner

    def step(self, frame: ArrayLike, action: int = 0) -> list[Object]:
        """The objects in the next frame, to which `action` led."""
        return list(map(Object._make, self._native.step(as_frame(frame), action)))

    def reset(self) -> None:
        """Says that the next frame starts an episode. No track goes on into it."""
        self._native.reset()

    @property
    def status(self) -> Status:
        """The score and lives in the latest frame."""
        return Status(*self._native.status())

    @property
    def camera(self) -> tuple[int, int]:
        """How far the view has scrolled. Add it to a place on the screen for one in the world."""
        return self._native.camera()


class Tracker:
    """What has been learned of a game's looks. A notebook shows its sprites."""

    def __init__(self, inner: native.Tracker, action_set: ActionSet = "full") -> None:
        self._native, self._action_set = inner, action_set

    @classmethod
    def fit(
        cls,
        plays: Plays,
        *,
        game: str | None = None,
        tracker: Literal["sprite", "difference"] = "sprite",
    ) -> Tracker:
        """Learns the looks of some play of one game. `difference` is the paper's tracker."""
        plays = opened(plays, game)
        inner = run(native.Tracker.fit(natives(plays), game, tracker), "fitting")
        action_set = plays[0].action_set
        if action_set == "minimal" and not (game or plays[0].game):
            action_set = None
        return cls(inner, action_set or "full")

    @property
    def kinds(self) -> list[Json]:
        """A table of the kinds of object: entity, label, role and controlled."""
        return list(json.loads(self._native.kinds()))

    def track(self, play: Play | Path) -> dict[str, NDArray[Any]]:
        """A row for each object in each frame, as the columns of `onlooker track`'s CSV."""
        (source,) = natives([play])
        data, text, buttons = run(self._native.track(source), "tracking")
        names, kinds = NUMBERS.split(), json.loads(text)
        rows = np.frombuffer(data, np.int64).reshape(-1, len(names))
        table: dict[str, NDArray[Any]] = dict(zip(names, rows.T.copy(), strict=True))
        for name in ("entity", "role", "label", "controlled"):
            dtype = np.int64 if name == "controlled" else object
            table[name] = np.array([kind[name] for kind in kinds], dtype)[table["kind"]]
        held, which = np.unique(table["buttons"], return_inverse=True)
        table["buttons"] = np.array([buttons[it] for it in held], object)[which]
        for name in ("pointer", "value"):
            table[name] = np.where(table[name] == np.iinfo(np.int64).min, np.nan, table[name])
        return {name: table[name] for name in COLUMNS.split()}

    def start(self, *, action_set: ActionSet | None = None) -> LiveTracker:
        """A tracker for live play.

        Actions are numbered as in the play that `fit` was given, or else by ALE's full set.
        """
        return LiveTracker(self._native.start(as_text(action_set or self._action_set)))

    def save_sheet(self, path: Path, *, force: bool = False) -> None:
        """Draws its kinds as a PNG file, as `onlooker track` does."""
        if (sheet := self._native.sheet()) is None:
            raise Error("only the sprite tracker draws a sheet; fit one with `tracker=sprite`")
        native.write(path, sheet, force)

    def __repr__(self) -> str:
        return f"<Tracker of {', '.join(kind['label'] for kind in self.kinds)}>"

    def _repr_png_(self) -> bytes | None:
        return self._native.sheet()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._native.to_json(), self._action_set)


def _unpickle(text: str, action_set: ActionSet) -> Tracker:
    return Tracker(native.Tracker.from_json(text), action_set)
