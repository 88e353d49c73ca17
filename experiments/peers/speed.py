"""Onlooker's stages beside their peers, on the bundled recordings, in one run and on one thread.

The packages are in requirements.txt. Each side's figure is its best of several turns, taken
alternately, since a busy machine only ever adds time.
"""

import argparse
import csv
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from ocatari.vision import pong
from scipy.spatial import cKDTree

RECORDINGS = sorted((Path(__file__).parents[2] / "recordings").glob("pong-scripted-*.olr"))
ENTITIES = ["ball", "computer", "player", "computer_score", "player_score"]
# Onlooker's default distance between an object that shows and one that is hidden.
HIDDEN = 200

Frames = NDArray[np.uint8]
Rate = Callable[[], float]


class Comparison(NamedTuple):
    stage: str
    key: str
    peer: str
    peer_rate: Rate
    target: float


def rate(items: int, work: Callable[[], object]) -> Rate:
    def measure() -> float:
        seconds: list[float] = []
        while len(seconds) < 3 or sum(seconds) < 1:
            start = time.perf_counter()
            work()
            seconds.append(time.perf_counter() - start)
        return items / min(seconds)

    return measure


def opencv(frames: Frames) -> Rate:
    """Grey frames are made beforehand, and only the box around the changes is labelled."""
    greys = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames]

    def work() -> None:
        for before, after in pairwise(greys):
            difference = cv2.absdiff(before, after)
            x, y, width, height = cv2.boundingRect(difference)
            if width:
                cv2.connectedComponentsWithStats(difference[y : y + height, x : x + width])

    return rate(len(frames), work)


def in_ale_colours(frames: Frames) -> Frames:
    """OCAtari looks for ALE's exact colours, and Stella's are slightly different."""
    recoloured = frames.copy()
    known = np.array([[0, 0, 0], *pong.objects_colors.values()])
    for colour in np.unique(frames[len(frames) // 2].reshape(-1, 3), axis=0):
        nearest = known[np.abs(known - colour).sum(axis=1).argmin()]
        for frame in recoloured:
            frame[cv2.inRange(frame, colour, colour) > 0] = nearest
    return recoloured


def ocatari(frames: Frames) -> Rate:
    """Frames are already decoded, and the scores are not looked for."""
    frames = in_ale_colours(frames)

    def work() -> int:
        objects = [kind(0, 0, 1, 1) for kind in (pong.Player, pong.Ball, pong.Enemy)]
        balls = 0
        for frame in frames:
            pong._detect_objects(objects, frame, hud=False)
            balls += bool(objects[1])
        return balls

    if work() < len(frames) / 2:
        raise SystemExit("OCAtari does not find the ball, so its time would mean nothing")
    return rate(len(frames), work)


def situations(table: Path) -> NDArray[np.float64]:
    """One vector a frame, in which the L1 distance is close to Onlooker's own."""
    with table.open() as file:
        rows = list(csv.DictReader(file))
    vectors = np.zeros((int(rows[-1]["frame"]) + 1, 3 * 5 + 2 + 1))
    for row in rows:
        vector, entity = vectors[int(row["frame"])], ENTITIES.index(row["entity"])
        if entity < 3:
            state = [float(row[key] or 0) for key in ("x", "y", "vx", "vy")]
            vector[5 * entity : 5 * entity + 5] = [*state, HIDDEN * int(row["visible"])]
        else:
            vector[12 + entity] = float(row["symbol"] or 0)
        vector[-1] = ("down" in row["action"]) - ("up" in row["action"])
    return vectors


def kd_tree(tables: list[Path]) -> Rate:
    """The tree is built beforehand, and all queries go in one call."""
    *learned, unseen = map(situations, tables)
    tree = cKDTree(np.concatenate(learned))
    return rate(len(unseen), lambda: tree.query(unseen, p=1, workers=1))


def comparisons(onlooker: str, folder: Path, bench: Callable[[str], float]) -> list[Comparison]:
    npz = folder / "play.npz"
    subprocess.run([onlooker, "export", RECORDINGS[0], "-o", npz], check=True)
    flags = ["--tracker", "difference", "--format", "situations"]
    subprocess.run([onlooker, "track", *RECORDINGS, "-o", folder, *flags], check=True)
    frames = np.load(npz)["frames"]
    cv, cv_rate, oc_rate = f"OpenCV {cv2.__version__}", opencv(frames), ocatari(frames)
    tree_rate = kd_tree(sorted(folder.glob("*.csv")))
    return [
        Comparison("Difference and labelling", "difference_fps", cv, cv_rate, 10),
        Comparison("File to tracks, paper's tracker", "track_file_fps", cv, cv_rate, 5),
        Comparison("File to tracks, sprite tracker", "sprite_file_fps", "OCAtari", oc_rate, 6),
        Comparison("Recording", "record_fps", "bare core", lambda: bench("bare_core_fps"), 0.9),
        Comparison("Nearest pair", "nearest_pairs_per_s", "cKDTree", tree_rate, 2),
        Comparison("Many files, two cores", "two_core_speedup", "one core", lambda: 1, 1.8),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--onlooker", default="target/release/onlooker", help="the program")
    parser.add_argument("--turns", type=int, default=3)
    args = parser.parse_args()
    cv2.setNumThreads(1)

    def bench(key: str) -> float:
        printed = subprocess.check_output([args.onlooker, "bench", "--json", "--only", key])
        return float(json.loads(printed)[key])

    with tempfile.TemporaryDirectory() as folder:
        rows = comparisons(args.onlooker, Path(folder), bench)
    print("| Stage | Onlooker | Peer | Ratio | Target |\n|---|---|---|---|---|")
    for stage, key, peer, peer_rate, target in rows:
        turns = [(bench(key), peer_rate()) for _ in range(max(args.turns, 1))]
        ours, theirs = (max(side) for side in zip(*turns, strict=True))
        figures = f"{ours:,.0f} | {peer}: {theirs:,.0f}" if theirs > 1 else f"| {peer}"
        verdict = "met" if ours / theirs >= target else "not met"
        print(f"| {stage} | {figures} | {ours / theirs:.2f} | {target}, {verdict} |", flush=True)


if __name__ == "__main__":
    main()
