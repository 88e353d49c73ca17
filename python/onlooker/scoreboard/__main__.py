"""Runs the agent under the Atari 100k protocol, and says where a bad score comes from.

Each game and seed is a file of FOLDER. Those that are there are kept, so a run goes on where it was
stopped, and several machines can share one folder.
"""

from __future__ import annotations

import argparse
import json
import multiprocessing
import os
import signal
import sys
import warnings
from dataclasses import asdict
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from tqdm import tqdm

from _onlooker import Error, native

from .._jobs import Json, Notice
from . import _table
from ._references import GAMES

try:
    from ale_py import roms

    from ._protocol import Settings, run
except ImportError:
    sys.exit("error: the scoreboard needs ALE; install it with onlooker[ale]")

EXAMPLES = """examples:
  python -m onlooker.scoreboard board --steps 25000
  python -m onlooker.scoreboard board --seeds 0 1 2 --task $SLURM_ARRAY_TASK_ID
  python -m onlooker.scoreboard copies --stored --games pong breakout"""
Task = tuple[str, int]


def _whole(text: str, least: int = 0) -> int:
    if not text.isdecimal() or not least <= int(text) < 2**31:
        raise argparse.ArgumentTypeError(f"{text!r} is no whole number from {least} to 2³¹")
    return int(text)


def _positive(text: str) -> int:
    return _whole(text, 1)


def _game(name: str) -> str:
    known: dict[str, str] = {game.replace("_", ""): game for game in roms.get_all_rom_ids()}
    plain = "".join(filter(str.isalnum, name.removeprefix("ALE/").removesuffix("-v5"))).lower()
    if plain not in known:
        raise argparse.ArgumentTypeError(f"ALE has no game {name!r}; name one such as ms_pacman")
    return known[plain]


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m onlooker.scoreboard",
        description=__doc__,
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER")
    add("--games", nargs="+", type=_game, default=GAMES, help="by default the benchmark's 26")
    add("--seeds", nargs="+", type=_whole, default=[0], help="by default 0")
    add("--steps", type=_positive, default=100_000, help="of the agent's own play (100000)")
    add("--scored-games", type=_positive, default=5, help="that it plays after those (5)")
    add("--scored-frames", type=_positive, default=18_000, help="at which each is cut (18000)")
    add("--stored", action="store_true", help="no agent: only learn from stored random play")
    add("--play", type=Path, help="the folder of that play, made as needed (FOLDER/play)")
    add("--jobs", type=_positive, default=len(os.sched_getaffinity(0)), help="games at once")
    add("--task", type=int, help="run only this game and seed, counting from 0, and print no table")
    return parser.parse_args()


def _path(folder: Path, task: Task) -> Path:
    return folder / "{}-{}.json".format(*task)


def _read(path: Path, settings: Settings) -> Json:
    try:
        result: Json = json.loads(path.read_bytes())
        version, own = result["version"], result["settings"]
    except (OSError, ValueError, KeyError, TypeError):
        raise Error(f"{path} is no result of the scoreboard; move it away") from None
    if version != 1:
        raise Error(f"{path} is from a newer Onlooker; update this one")
    if own != asdict(settings):
        raise Error(f"{path} was run with {own}; give those settings, or another folder")
    return result


def _work(task: Task, settings: Settings, folder: Path, play: Path) -> None:
    # One thread a game, so that CPU-seconds hold no waiting. The parent hears Ctrl-C.
    os.environ["RAYON_NUM_THREADS"] = "1"
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore", Notice)
    result, model = run(*task, settings, play)
    if model:
        model.save(_path(folder, task).with_suffix(".toml"), force=True)
    native.write(_path(folder, task), json.dumps(result, indent=1).encode(), True)


def _run_all(tasks: list[Task], jobs: int, *shared: object) -> list[Task]:
    """Gives those that crashed. Each has a process of its own, whose peak of memory is its own."""
    context, waiting, crashed = multiprocessing.get_context("fork"), tasks[::-1], []
    running: dict[Any, tuple[BaseProcess, Task]] = {}
    with tqdm(total=len(tasks), unit="game", leave=False, disable=None) as bar:
        while waiting or running:
            while waiting and len(running) < jobs:
                task = waiting.pop()
                process: BaseProcess = context.Process(
                    target=_work, args=(task, *shared), daemon=True
                )
                process.start()
                running[process.sentinel] = process, task
            for sentinel in wait(list(running)):
                process, task = running.pop(sentinel)
                process.join()
                crashed += [task] if process.exitcode else []
                bar.update()
    return crashed


def main() -> None:
    options = _options()
    folder, play = options.folder, options.play or options.folder / "play"
    scoring = options.steps, options.scored_games, options.scored_frames
    settings = Settings(True, 0, 0, 0) if options.stored else Settings(False, *scoring)
    tasks = list(dict.fromkeys((game, seed) for seed in options.seeds for game in options.games))
    if options.task is not None:
        if not 0 <= options.task < len(tasks):
            raise Error(f"--task is {options.task}; give one from 0 to {len(tasks) - 1}")
        tasks = [tasks[options.task]]
    done = [task for task in tasks if _path(folder, task).exists()]
    for task in done:
        _read(_path(folder, task), settings)
    for needed in [folder, play] if options.stored else [folder]:
        needed.mkdir(parents=True, exist_ok=True)
    waiting = [task for task in tasks if task not in done]
    crashed = _run_all(waiting, options.jobs, settings, folder, play)
    results = [_read(_path(folder, task), settings) for task in tasks if task not in crashed]
    if results and options.task is None:
        print(report := _table.report(results))
        page = f"{report}\n\nEach kind.\n\n{_table.kinds(results)}\n"
        native.write(folder / "scoreboard.md", page.encode(), True)
    if crashed:
        names = ", ".join(f"{game} with seed {seed}" for game, seed in crashed)
        raise Error(f"{names} crashed, for the reasons above; run it again to retry")


if __name__ == "__main__":
    # A cluster stops a job with SIGTERM, and an exit takes the games in progress with it.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    try:
        main()
    except (Error, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("stopped; the finished games are kept, and the same command goes on")
