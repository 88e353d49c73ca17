"""Onlooker's EM beside hmmlearn's, from one start, on a million symbols and one thread.

Needs cargo and `pip install hmmlearn`. Run it from the repository's root. It fails if the two
disagree on the likelihood, if ours is not 5 times as fast, or if ours holds over 500 MB.
"""

import json
import subprocess
import sys
import time
from typing import Any

import numpy as np
from hmmlearn.hmm import CategoricalHMM
from threadpoolctl import threadpool_limits

LEAST_RATIO = 5
MOST_MEGABYTES = 500


def run_peer(ours: dict[str, Any]) -> tuple[float, list[float]]:
    """The seconds of one run, and the log-likelihood before each iteration."""
    transitions = np.array(ours["transitions"])
    hmm = CategoricalHMM(
        n_components=len(transitions),
        n_iter=len(ours["log_likelihoods"]),
        tol=-np.inf,
        init_params="",
        implementation="scaling",
    )
    # Our first distribution is of the state before the first symbol.
    hmm.startprob_ = np.array(ours["before_first"]) @ transitions
    hmm.transmat_ = transitions
    hmm.emissionprob_ = np.array(ours["emissions"])
    symbols = np.array(ours["symbols"]).reshape(-1, 1)
    start = time.perf_counter()
    hmm.fit(symbols)
    return time.perf_counter() - start, list(hmm.monitor_.history)


def main() -> None:
    command = ["cargo", "bench", "-q", "-p", "onlooker-bayes", "--bench", "em"]
    ours = json.loads(subprocess.check_output(command))
    with threadpool_limits(limits=1):
        seconds, climb = min(run_peer(ours) for _ in range(3))
    peer = len(ours["symbols"]) * len(climb) / seconds
    ratio = ours["steps_per_s"] / peer
    gap = float(np.max(np.abs(np.array(climb) / ours["log_likelihoods"] - 1)))
    figures = {
        "steps_per_s": round(ours["steps_per_s"]),
        "hmmlearn_steps_per_s": round(peer),
        "ratio": round(ratio, 1),
        "peak_mb": ours["peak_mb"],
        "log_likelihood_relative_gap": gap,
    }
    print(json.dumps(figures))
    if ours["peak_mb"] is None:
        print("memory is measured on Linux only", file=sys.stderr)
    if gap > 1e-5 or ratio < LEAST_RATIO or (ours["peak_mb"] or 0) > MOST_MEGABYTES:
        sys.exit("a figure misses its limit")


if __name__ == "__main__":
    main()
