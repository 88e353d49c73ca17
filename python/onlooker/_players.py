"""Where players go and how they decide: maps and imitation."""

from __future__ import annotations

import contextlib
import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, Protocol, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import NDArray

from _onlooker import Error, native

from ._console import Env, console_of
from ._jobs import Json, run, run_json
from ._play import Path, Play, Plays, listed, natives


class Table(Protocol):
    """A data frame of pandas."""

    def to_csv(self, path: str, /, *, index: bool) -> object: ...


Data: TypeAlias = Play | Path | Table | Iterable[Play | Path | Table]
Names: TypeAlias = str | int | Iterable[str | int]


def _names(names: Names) -> list[str]:
    return [str(name) for name in ([names] if isinstance(names, str | int) else names)]


@contextlib.contextmanager
def _sorted(data: Data, game: str | None) -> Iterator[tuple[list[native.Play], list[Path]]]:
    """Recordings, or else the files of tables."""
    items = listed(data)
    is_table = [
        hasattr(it, "to_csv") or isinstance(it, str | os.PathLike) and not native.is_play(it)
        for it in items
    ]
    if not any(is_table):
        yield natives(items, game), []
        return
    if not all(is_table):
        raise Error("`data` holds recordings and tables, whose units differ; use them separately")
    with tempfile.TemporaryDirectory() as folder:
        for at, item in enumerate(items):
            if hasattr(item, "to_csv"):
                items[at] = os.path.join(folder, f"table-{at}.csv")
                item.to_csv(items[at], index=any(item.index.names))
        yield [], items


class Map:
    """A graph of where players go, learned by stable growing neural gas."""

    def __init__(self, inner: native.Map, summary: Json | None = None) -> None:
        self._native = inner
        self.summary = summary
        """What `onlooker map --json` prints. A map that was loaded has none."""

    @classmethod
    def load(cls, path: Path) -> Map:
        """Reads a map that `Map.save` or `onlooker map` wrote."""
        return cls(native.Map.open(path))

    def save(self, path: Path, *, force: bool = False) -> None:
        """Writes it as JSON. It replaces a file only with `force`."""
        native.write(path, self._native.to_json().encode(), force)

    @cached_property
    def nodes(self) -> NDArray[np.float64]:
        """The position of each node, as N×2 or N×3."""
        return np.array([node["position"] for node in json.loads(self._native.to_json())["nodes"]])

    @cached_property
    def edges(self) -> list[Json]:
        """A table of the edges, whose `from` and `to` index `nodes`."""
        return list(json.loads(self._native.to_json())["edges"])

    def route(
        self, start: Sequence[float], end: Sequence[float], *, all_edges: bool = False
    ) -> Json:
        """What `onlooker route --json` prints: a way between two places, over walked edges."""
        axes = self.nodes.shape[1]
        if len(start) != axes or len(end) != axes:
            raise Error(f"`start` and `end` are places on this map; give each as {axes} numbers")
        return dict(json.loads(self._native.route([*start, 0][:3], [*end, 0][:3], all_edges)))

    def __repr__(self) -> str:
        return f"<Map of {len(self.nodes)} nodes and {len(self.edges)} edges>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_map, (self._native.to_json(), self.summary)


def _unpickle_map(text: str, summary: Json | None) -> Map:
    return Map(native.Map.from_json(text), summary)


def map(
    data: Data,
    *,
    nodes: int | None = None,
    entity: Names = (),
    players: Names = (),
    rate: float | None = None,
    passes: int | None = None,
    game: str | None = None,
    out: Path | None = None,
    force: bool = False,
) -> Map:
    """Learns a map, with the settings of `onlooker map`.

    `data` is play, or files or data frames with columns x and y, and perhaps z, t and player.
    `out` is a .json file to write, with the map's pictures, curves and page beside it.
    """
    settings = locals() | {"entities": _names(entity), "players": _names(players)}
    with _sorted(data, game) as (plays, tables):
        inner, summary = run(native.Map.learn(plays, tables, settings), "mapping")
    return Map(inner, json.loads(summary))


class Imitator:
    """A model of how a player decides. `onlooker.record` lets it play on the emulator."""

    def __init__(self, inner: native.Imitator) -> None:
        self._native = inner
        self.game, self.sensors, self.decisions = inner.facts()

    @classmethod
    def load(cls, path: Path) -> Imitator:
        """Reads a model that `Imitator.save` or `onlooker imitate learn` wrote."""
        return cls(native.Imitator.open(path))

    def save(self, path: Path, *, force: bool = False) -> None:
        """Writes it as text that can be edited. It replaces a file only with `force`."""
        native.write(path, self._native.to_text().encode(), force)

    def score(self, data: Data, *, players: Names = ()) -> Json:
        """What `onlooker imitate score --json` prints: its log loss beside a baseline's."""
        with _sorted(data, self.game) as (plays, tables):
            return run_json(self._native.score(plays, tables, _names(players)), "scoring")

    def play(self, env: Env, *, seed: int = 0, action_set: Sequence[str] | None = None) -> float:
        """Plays one episode of an environment with `Discrete` actions, and gives its return.

        `env` must run at the rate of the play that it learned from. Wrap it in `Record` to keep it.
        """
        if not isinstance(space := env.action_space, gymnasium.spaces.Discrete):
            raise Error(f"`env` has the actions {space}; give it `Discrete` ones")
        console, rewards = console_of(env, action_set, beneath=False), [0.0]

        def step(action: int) -> NDArray[np.uint8] | None:
            seen, reward, is_over, is_cut, _ = env.step(space.start + action)
            rewards.append(float(reward))
            return None if is_over or is_cut else console.screen(seen)

        self._native.play(console.screen(env.reset(seed=seed)[0]), console.codes, step, seed)
        return sum(rewards)

    def judge(
        self,
        teacher: Plays,
        played: Plays,
        *,
        seed: int = 0,
        out: Path | None = None,
        force: bool = False,
    ) -> Json:
        """What `onlooker imitate judge --played --json` prints: how alike the two play.

        `out` is a folder for its page, its tables and the blind test.
        """
        sides = natives(teacher, self.game), natives(played, self.game)
        job = self._native.judge(*sides, seed, out, force)
        return run_json(job, "judging")

    def __repr__(self) -> str:
        return f"<Imitator of {self.decisions} decisions, which senses {'; '.join(self.sensors)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_imitator, (self._native.to_text(),)


def _unpickle_imitator(text: str) -> Imitator:
    return Imitator(native.Imitator.from_text(text))


def imitate(
    data: Data,
    *,
    model: Literal["chameleon", "lehy"] = "chameleon",
    decisions: int | None = None,
    restarts: int | None = None,
    iterations: int | None = None,
    seed: int = 0,
    schema: Path | None = None,
    actions: Names = (),
    players: Names = (),
    nodes: int | None = None,
    forecast: bool = True,
    delay: int | None = None,
    calibrate: bool = True,
    game: str | None = None,
    page: Path | None = None,
    force: bool = False,
) -> Imitator:
    """Learns how a player decides, with the settings of `onlooker imitate learn`.

    `data` is play, or files or data frames of traces or of steps. `page` is an HTML file to write.
    """
    settings = locals() | {"actions": _names(actions), "players": _names(players)}
    with _sorted(data, game) as (plays, tables):
        return Imitator(run(native.Imitator.learn(plays, tables, settings), "imitating"))
