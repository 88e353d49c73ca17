"""Clips of random play with truth from OCAtari's RAM extractors, for `experiment tracking`.

usage: make_clips.py FOLDER [GAME...]

Writes GAME.npz and GAME.truth.txt, and OCAtari's own vision mode as GAME.ocatari.txt. Without
names it takes every game that OCAtari knows. The packages are in requirements.txt.
"""

import sys
import warnings
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from ocatari.core import AVAILABLE_GAMES, OCAtari

WARM_UP = 300
FRAMES = 1800
# A class of object is scored if it takes a step on this share of its frames.
MOVING_SHARE = 0.02


class Box(NamedTuple):
    frame: int
    slot: int
    place: tuple[int, ...]
    category: str
    shows: bool


def boxes_of(objects: list[Any], frame: int, screen: NDArray[np.uint8]) -> list[Box]:
    """An object shows if its colour is in its box, and is neither black nor a display's."""
    boxes = []
    for slot, thing in enumerate(objects, 1):
        if thing and min(thing.wh) > 0:
            x, y, width, height = place = tuple(map(int, thing.xywh))
            inside = screen[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)]
            drawn = bool((np.abs(inside - np.array(thing.rgb[:3], int)).sum(-1) < 12).any())
            shows = drawn and any(thing.rgb) and not getattr(thing, "hud", False)
            boxes.append(Box(frame, slot, place, thing.category, shows))
    return boxes


def moving_classes(boxes: list[Box]) -> set[str]:
    places = {(box.frame, box.slot): box.place for box in boxes}
    steps: Counter[str] = Counter()
    for box in boxes:
        old = places.get((box.frame - 1, box.slot), box.place)
        step = abs(old[0] - box.place[0]) + abs(old[1] - box.place[1])
        steps[box.category] += 0 < step <= 8 and old[2:] == box.place[2:]
    seen = Counter(box.category for box in boxes)
    return {name for name, count in seen.items() if steps[name] >= MOVING_SHARE * count}


def as_mot(box: Box, scored: bool) -> str:
    left, top, width, height = box.place
    place = f"{left + 1},{top + 1},{width},{height}"  # MOTChallenge counts pixels from 1.
    return f"{box.frame},{box.slot},{place},{scored:d},1,1,{box.category}\n"


def write_clip(folder: Path, game: str) -> None:
    options = {"frameskip": 1, "repeat_action_probability": 0, "full_action_space": True}
    env = OCAtari(f"ALE/{game}-v5", mode="both", hud=True, obs_mode="ori", **options)
    env.reset(seed=1)
    random = np.random.default_rng(1)
    actions = np.repeat(random.integers(18, size=FRAMES), random.integers(4, 20, size=FRAMES))
    frames, truth, vision = [], [], []
    for frame, action in enumerate(actions[: WARM_UP + FRAMES], 1 - WARM_UP):
        screen, _, *ended, _ = env.step(int(action))
        if frame >= 1:
            frames.append(screen)
            truth += boxes_of(env.objects, frame, screen)
            vision += boxes_of(env.objects_v, frame, screen)
        if any(ended):
            env.reset()
    moving = moving_classes(truth)
    rows = [as_mot(box, box.shows and box.category in moving) for box in truth]
    (folder / f"{game}.truth.txt").write_text("".join(rows))
    rows = [as_mot(box, True) for box in vision if box.category in moving]
    (folder / f"{game}.ocatari.txt").write_text("".join(rows))
    played = actions[WARM_UP : WARM_UP + FRAMES]
    np.savez_compressed(folder / f"{game}.npz", frames=np.stack(frames), actions=played)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    warnings.simplefilter("ignore")
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for game in sys.argv[2:] or AVAILABLE_GAMES:
        try:
            write_clip(folder, game)
        except Exception as error:  # noqa: BLE001 - several of OCAtari's extractors crash
            print(f"{game} is left out: {error!r}", file=sys.stderr)


if __name__ == "__main__":
    main()
