"""Scores what the tracker sees in three minutes of random play in the Atari 100k benchmark's view.

    python check_seeing.py FOLDER [GAME...]

The player's truth is from OCAtari's RAM extractors, and that of scores and lives is ALE's. The
tracker gets pixels and inputs only. FOLDER keeps the play for the next run. It needs Onlooker's
Python package, and those of requirements.txt.
"""

import argparse
import json
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from ale_py import ALEInterface, LoggerMode
from ocatari.ram.extract_ram_info import detect_objects_ram, init_objects

import onlooker
from onlooker.scoreboard._protocol import SKIP, Benchmark
from onlooker.scoreboard._references import GAMES

STEPS = 2700
# A track is the player if its centre is within so many pixels of the true box.
MARGIN = 4
ENOUGH = 0.7
TOLERANCE = 0.02
# A box, and whether the player's colour shows in it.
Sighting = tuple[list[int], bool] | None


def player_of(objects: list[Any], screen: np.ndarray) -> Sighting:
    players = (own for own in objects if own and own.category in ("Player", "Chicken"))
    if not (player := next(players, None)) or min(player.wh) <= 0:
        return None
    x, y, width, height = box = list(map(int, player.xywh))
    inside = screen[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)]
    return box, bool((np.abs(inside - np.array(player.rgb[:3], int)).sum(-1) < 12).any())


def play(game: str, seed: int, path: Path) -> dict[str, Any]:
    """Records it, and gives each step's player and each game's points and lost lives."""
    name, base = game.title().replace("_", ""), Benchmark(game)
    players: list[Sighting] = []
    games: list[list[float]] = []
    with onlooker.Record(base, path, frame_skip=SKIP, force=True) as env:
        is_over, lives = True, 0
        for action in np.random.default_rng(seed).integers(len(base._actions), size=STEPS):
            if is_over:
                lives = env.reset(seed=None if games else seed)[1]["lives"]
                objects = init_objects(name, False)
                players.append(None)
                games.append([0, 0])
            _, reward, is_over, _, info = env.step(action)
            games[-1] = [games[-1][0] + float(reward), games[-1][1] + (info["lives"] < lives)]
            lives = info["lives"]
            try:
                detect_objects_ram(objects, base._ale.getRAM().astype(int), name, False)
                players.append(player_of(objects, base._ale.getScreenRGB()))
            except Exception:  # noqa: BLE001 - several of OCAtari's extractors crash
                players.append(None)
    return {"players": players, "games": games}


def recall_and_precision(bare: onlooker.Play, players: list[Sighting]) -> tuple[float, float]:
    rows = onlooker.Tracker.fit(bare).track(bare)
    columns = [
        rows[name][rows["controlled"] == 1] for name in ("frame", "left", "top", "width", "height")
    ]
    found, reported = set(), 0
    for frame, left, top, width, height in zip(*columns, strict=True):
        if sighting := players[frame]:
            x, y, wide, high = sighting[0]
            across, down = left + width / 2 - x, top + height / 2 - y
            reported += 1
            if -MARGIN <= across <= wide + MARGIN and -MARGIN <= down <= high + MARGIN:
                found.add(frame)
    present = [frame for frame, sighting in enumerate(players) if sighting]
    # It must be found where it shows, or everywhere if OCAtari has its colour wrong.
    wanted = [frame for frame in present if (players[frame] or (0, 0))[1]] or present
    return len(found.intersection(wanted)) / len(wanted), len(found) / max(reported, 1)


def verdict(scores: list[float | None], truth: list[float]) -> str:
    if all(score is None for score in scores):
        return "absent"
    is_near = (
        own is not None and abs(own - true) <= TOLERANCE * abs(true)
        for own, true in zip(scores, truth)
    )
    return "right" if len(scores) == len(truth) and all(is_near) else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("games", nargs="*", default=GAMES)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    ALEInterface.setLoggerMode(LoggerMode.Error)
    options.folder.mkdir(exist_ok=True)
    totals: Counter[str] = Counter()
    for game in options.games:
        path = options.folder / f"{game}-{options.seed}.olr"
        if not (kept := path.with_suffix(".json")).exists():
            kept.write_text(json.dumps(play(game, options.seed, path)))
        truth, whole = json.loads(kept.read_text()), onlooker.open(path)
        bare = onlooker.from_arrays(
            whole,
            whole.actions,
            action_set=whole.action_set,
            game=whole.game,
            frame_skip=SKIP,
            align="led-to",
        )
        recall, precision = recall_and_precision(bare, truth["players"])
        episodes = onlooker.episodes(bare)
        scores, lives = zip(*truth["games"], strict=True)
        score = verdict([episode["score"] for episode in episodes], list(scores))
        lost = sum(episode["lives_lost"] or 0 for episode in episodes)
        totals.update(
            {"player": min(recall, precision) >= ENOUGH, score: 1, "lives": lost == sum(lives)}
        )
        print(
            f"{game:16} recall {recall:.2f}, precision {precision:.2f}; score {score}; {lost} of {sum(lives)} lives"
        )
    print(dict(totals))


if __name__ == "__main__":
    main()
