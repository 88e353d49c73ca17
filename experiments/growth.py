"""How the time and peak memory of each command grow with the length of scripted Pong.

It needs no packages. Time is wall time on all cores; memory is that of the largest process.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# In order: each may use what those before it wrote.
COMMANDS = {
    "record": "record pong -o play.olr --player scripted --seed 9 --frames {frames}",
    "export": "export play.olr -o play.npz",
    "import": "import play.npz -o again.olr",
    "track": "track play.olr -o tracks.csv",
    "learn": "learn play.olr -o play.model",
    "eval": "eval ../fixed.model play.olr",
    "map": "map play.olr --entity ball -o map.json",
    "imitate learn": "imitate learn play.olr -o player.toml",
}


def cost(command: list[str], folder: Path) -> tuple[float, float]:
    """Seconds and megabytes."""
    with tempfile.TemporaryFile() as printed:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=printed, stderr=printed)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            printed.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{printed.read().decode(errors='replace')}")
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--onlooker", default="target/release/onlooker", help="the program")
    parser.add_argument("--frames", type=int, nargs="+", default=[4561, 45_610])
    args = parser.parse_args()
    onlooker = os.path.abspath(args.onlooker)
    sample = Path(__file__).resolve().parents[1] / "recordings/pong-scripted-1.olr"
    headings = ["Command", *(f"{frames:,} frames" for frames in args.frames), "Time, last to first"]
    print(f"| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    with tempfile.TemporaryDirectory() as scratch:
        cost([onlooker, "setup"], Path(scratch))
        cost([onlooker, "learn", str(sample), "-o", "fixed.model"], Path(scratch))
        folders = [Path(tempfile.mkdtemp(dir=scratch)) for _ in args.frames]
        for name, line in COMMANDS.items():
            costs = [
                cost([onlooker, *line.format(frames=frames).split()], folder)
                for frames, folder in zip(args.frames, folders, strict=True)
            ]
            cells = " | ".join(f"{seconds:.2f} s, {memory:.0f} MB" for seconds, memory in costs)
            print(f"| `{name}` | {cells} | {costs[-1][0] / costs[0][0]:.1f} |", flush=True)


if __name__ == "__main__":
    main()
