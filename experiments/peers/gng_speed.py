"""Inputs a second of Onlooker's SGNG beside minigng's GNG, on the same walk and one thread.

Needs cargo and `pip install minigng numpy`. Run it from the repository's root.
"""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from minigng import MiniGNG
from numpy.typing import NDArray


def peer_speed(inputs: NDArray[np.float64], nodes: int) -> float:
    """The best of three timed runs, once the peer has grown to `nodes` nodes."""
    np.random.seed(0)
    gas = MiniGNG(
        sigma=10,
        max_units=nodes,
        eps_b=0.03,
        eps_n=0.0006,
        max_edge_age=75,
        shuffle=False,
    )
    gas.partial_fit(inputs[: 20 * nodes])
    timed = inputs[20 * nodes :][:10_000]
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        gas.partial_fit(timed)
        seconds.append(time.perf_counter() - start)
    return len(timed) / min(seconds)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        walk = Path(folder) / "walk.f64"
        command = ["cargo", "bench", "-q", "-p", "onlooker-gas", "--bench", "speed"]
        rows = json.loads(subprocess.check_output([*command, "--", str(walk)]))
        inputs = np.fromfile(walk, dtype="<f8").reshape(-1, 3)
    for row in rows:
        # Growing the peer to 10,000 nodes would take many minutes.
        if row["nodes"] == 100 and row["order"] == "in order":
            row["minigng"] = round(peer_speed(inputs, row["nodes"]))
        print(json.dumps(row))


if __name__ == "__main__":
    main()
