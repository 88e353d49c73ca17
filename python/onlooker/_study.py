"""Findings about play: summaries, the audit and the experiments."""

import json
import os
import pathlib
from collections.abc import Iterable, Sequence

from _onlooker import find_program, native

from ._jobs import Json, run_json
from ._play import Path, Plays, listed, natives


def summary(
    plays: Plays,
    *,
    game: str | None = None,
    pixels_only: bool = False,
    compare: Sequence[str] = (),
    conditions: Sequence[str] = (),
    measure: str | Sequence[str] = (),
    report: Path | None = None,
    force: bool = False,
) -> Json:
    """What `onlooker summary --json` prints: each session's episodes and measures.

    `compare` names two participants, and `conditions` two conditions. `report` is a folder for a
    page, each table and the learning curves.
    """
    settings = locals() | {"measure": listed(measure)}
    return run_json(native.summary(natives(plays, game), settings), "summarising")


def episodes(plays: Plays, *, game: str | None = None, pixels_only: bool = False) -> list[Json]:
    """The `summary` as a table, with a row for each episode."""
    return [
        {key: value for key, value in session.items() if not isinstance(value, list)} | episode
        for session in summary(plays, game=game, pixels_only=pixels_only)["sessions"]
        for episode in session["episodes"]
    ]


def audit(
    plays: Plays,
    *,
    against: Plays = (),
    game: str | None = None,
    seed: int = 0,
    page: Path | None = None,
    force: bool = False,
) -> Json:
    """What `onlooker audit --json` prints: what each character reacts to, and if it cheats.

    `page` is an HTML file to write, with clips.
    """
    sets = natives(plays, game), natives(against, game, may_be_empty=True)
    return run_json(native.audit(*sets, game, seed, page, force), "auditing")


def experiments() -> list[Json]:
    """A table of the experiments: name, title, and the sorts of data that each takes."""
    return list(json.loads(native.list_experiments()))


def _shared(value: object) -> object:
    """The value without the folders of an absolute path, since the page that shows it is shared."""
    if isinstance(value, list):
        return [_shared(item) for item in value]
    if isinstance(value, str | os.PathLike):
        path = pathlib.Path(value)
        return path.name if path.is_absolute() else str(value)
    return value


def experiment(
    name: str,
    *,
    out: Path = "onlooker-results",
    data: Path | Iterable[Path] = (),
    game: str | None = None,
    entity: str | Iterable[str] = (),
    seed: int = 0,
    settings: Path | None = None,
    quick: bool = False,
    force: bool = False,
) -> Json:
    """Runs one experiment into the folder `out`, as `onlooker experiment` does.

    Gives its results, or for the name `all` each one's by its name.
    """
    options = locals() | {"data": listed(data)}
    del options["name"]
    options["entity"] = [entity] if isinstance(entity, str) else list(entity)
    shown = ", ".join(f"{key}={_shared(value)!r}" for key, value in options.items() if value)
    options["command"] = f"onlooker.experiment({name!r}, {shown})"
    find_program()
    return run_json(native.experiment(name, options), name)
