"""The Python package beside its peers, in one run and on one thread.

It needs the package and requirements.txt. Time is the processor's, and each side's figure is its
best of several turns, taken alternately.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ale_py
import gymnasium
import numpy as np
from ocatari.vision import pong

import onlooker

gymnasium.register_envs(ale_py)
FRAMES = 3000
Work = Callable[[], int]


def stepping(env: gymnasium.Env[Any, Any], actions: list[int]) -> Work:
    """Both environments come from `gymnasium.make`, with its wrappers. Resets are timed too."""
    env.reset(seed=0)

    def work() -> int:
        points = 0
        for action in actions:
            _, reward, terminated, _, _ = env.step(action)
            points += reward != 0
            if terminated:
                env.reset()
        if points < len(actions) / 1000:
            raise SystemExit(f"few points are played in {env}, so its time would mean nothing")
        return len(actions)

    return work


def tracking(play: onlooker.Play) -> tuple[Work, Work]:
    """Both get ALE's frames as arrays. OCAtari does not look for the scores, and Onlooker does."""
    frames, actions, tracker = (
        play[:FRAMES],
        play.actions[:FRAMES].tolist(),
        onlooker.Tracker.fit([play]),
    )

    def ours() -> int:
        live = tracker.start()
        for frame, action in zip(frames, actions, strict=True):
            live.step(frame, action)
        return len(frames)

    def theirs() -> int:
        objects = [kind(0, 0, 1, 1) for kind in (pong.Player, pong.Ball, pong.Enemy)]
        balls = 0
        for frame in frames:
            pong._detect_objects(objects, frame, hud=False)
            balls += bool(objects[1])
        if balls < len(frames) / 4:
            raise SystemExit("OCAtari does not find the ball, so its time would mean nothing")
        return len(frames)

    return ours, theirs


def rate(work: Work) -> float:
    start = time.process_time()
    return work() / (time.process_time() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument("--model", help="of Pong; by default, learned from a bundled recording")
    args = parser.parse_args()
    actions = np.random.default_rng(0).integers(6, size=FRAMES // 6).repeat(6).tolist()
    with tempfile.TemporaryDirectory() as folder:
        env = gymnasium.make("ALE/Pong-v5", frameskip=1)
        with onlooker.Record(env, Path(folder, "pong.olr")) as env:
            stepping(env, actions)()
        live = tracking(onlooker.open(Path(folder, "pong.olr")))
    model = args.model or onlooker.learn(onlooker.samples()[0])
    learned = stepping(gymnasium.make("onlooker/Learned-v0", model=model), actions * 10)
    real = stepping(gymnasium.make("ALE/Pong-v5", frameskip=1, obs_type="ram"), actions)
    rows = [
        ("Steps of Pong", learned, "ALE", real, 30),
        ("Live tracking", live[0], "OCAtari", live[1], 3),
    ]
    print("| Stage | Onlooker | Peer | Ratio | Target |\n|---|---|---|---|---|")
    for stage, work, peer, peers_work, target in rows:
        turns = [(rate(work), rate(peers_work)) for _ in range(max(args.turns, 1))]
        ours, theirs = (max(side) for side in zip(*turns, strict=True))
        ratio, verdict = ours / theirs, "met" if ours / theirs >= target else "not met"
        print(
            f"| {stage} | {ours:,.0f} | {peer}: {theirs:,.0f} | {ratio:.1f} | {target}, {verdict} |"
        )


if __name__ == "__main__":
    main()
