"""The results as tables in Markdown, with a row for each game and the mean over its seeds."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from statistics import fmean, median
from typing import NamedTuple

from .._jobs import Json
from ._references import METHODS, SCORES, normalised

Measure = Callable[[Json], float | None]


class Column(NamedTuple):
    heading: str
    measure: Measure
    form: str
    has_median: bool = True


def _at(*keys: str) -> Measure:
    def measure(result: Json) -> float | None:
        for key in keys[:-1]:
            result = result.get(key, {})
        return result.get(keys[-1])

    return measure


def _score(result: Json) -> float:
    return fmean(result["scores"])


def _published(at: int) -> Measure:
    def measure(result: Json) -> float | None:
        scores = SCORES.get(result["game"], ())[2:]
        return normalised(result["game"], scores[at]) if scores else None

    return measure


def _of_kinds(key: str) -> Measure:
    """Over all the steps of all kinds."""

    def measure(result: Json) -> float | None:
        kinds = [kind for kind in result.get("kinds", {}).values() if kind["samples"]]
        weights = [kind["samples"] for kind in kinds]
        return fmean([kind[key] for kind in kinds], weights) if kinds else None

    return measure


def _seconds(*stages: str) -> list[Column]:
    return [
        Column(f"{stage.replace('_', ' ')}, s", _at("seconds", stage), ".0f") for stage in stages
    ]


SCORE = [
    Column("score", _score, ".1f", False),
    Column("normalised", lambda result: normalised(result["game"], _score(result)), ".2f"),
    *(Column(method, _published(at), ".2f") for at, method in enumerate(METHODS)),
]
CHECKS = [
    Column("player tracked", _at("player_tracked"), ".0%"),
    Column("next step", _of_kinds("accuracy"), ".0%"),
    Column("trivial guess", _of_kinds("baseline"), ".0%"),
    *(
        Column(f"{what}, {side}", _at("fidelity", side, f"{what}_a_minute"), form, False)
        for what, form in (("points", ".1f"), ("games", ".2f"))
        for side in ("copy", "real")
    ),
    Column("picture ahead", _at("fidelity", "picture_ahead"), ".2f"),
]
MEMORY = Column("MB", _at("megabytes"), ".0f")


def _markdown(rows: Iterable[Sequence[str]]) -> str:
    cells = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def _mean(results: list[Json], measure: Measure) -> float | None:
    values = [value for value in map(measure, results) if value is not None]
    return fmean(values) if values else None


def _table(games: dict[str, list[Json]], columns: list[Column]) -> str:
    by_column = []
    for heading, measure, form, has_median in columns:
        values = [_mean(results, measure) for results in games.values()]
        known = [value for value in values if value is not None]
        values.append(median(known) if known and has_median else None)
        by_column.append(
            [heading, *("" if value is None else f"{value:{form}}" for value in values)]
        )
    return _markdown(zip(["game", *games, "median"], *by_column, strict=True))


def _keeps_pace(results: list[Json]) -> bool:
    def is_near(measure: str) -> bool:
        copy, real = (_mean(results, _at("fidelity", side, measure)) for side in ("copy", "real"))
        return bool(copy and real and 0.5 <= copy / real <= 2)

    return is_near("points_a_minute") and is_near("games_a_minute")


def report(results: list[Json]) -> str:
    """Results of one mode and one set of settings."""
    results = sorted(results, key=lambda result: (result["game"], result["seed"]))
    games = {game: list(own) for game, own in groupby(results, lambda result: result["game"])}
    settings, seeds = results[0]["settings"], len({result["seed"] for result in results})
    paced = sum(map(_keeps_pace, games.values()))
    parts = []
    if settings["stored"]:
        stages = _seconds("learning", "checking", "all")
        parts.append(
            f"Models of five minutes of random play in ALE's default view. Seeds a game: {seeds}."
        )
    else:
        stages = _seconds("fitting_tracker", "learning_rules", "tracking", "planning", "all")
        shares = [_mean(own, SCORE[1].measure) for own in games.values()]
        parts.append(
            f"After {settings['steps']:,} steps, over {settings['scored_games']} games cut at "
            f"{settings['scored_frames']:,} frames. Seeds a game: {seeds}. Normalised, random play has 0 and a "
            "person 1; the other methods' figures are their published ones, after 100,000 steps. "
            f"It is above random play in {sum((share or 0) > 0 for share in shares)} of {len(games)}."
        )
        parts.append(_table(games, SCORE))
    parts.append(
        "The model on five minutes of unseen random play; paces are a minute. Points and ends both "
        f"come within a factor of two in {paced} of {len(games)}. A frozen picture has 0 ahead."
    )
    parts += [_table(games, CHECKS), "CPU-seconds, and the peak of memory."]
    parts.append(_table(games, [*stages, MEMORY]))
    failures = [f"- {own['game']}: {text}" for own in results for text in own["failures"]]
    return "\n\n".join([*parts, "\n".join(failures)]).strip()


def kinds(results: list[Json]) -> str:
    """Each kind's next step on the unseen play, as in Table I."""
    rows = [
        [own["game"], str(own["seed"]), name, f"{kind['accuracy']:.1%}", f"{kind['baseline']:.1%}"]
        + [str(kind["samples"])]
        for own in sorted(results, key=lambda result: (result["game"], result["seed"]))
        for name, kind in own.get("kinds", {}).items()
        if kind["samples"]
    ]
    return _markdown([["game", "seed", "kind", "held out", "trivial guess", "steps"], *rows])
