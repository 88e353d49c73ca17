"""Trains a policy in the learned Pong alone, then lets it play the real one from pixels.

The method is the cross-entropy method, on a network with one hidden layer. ALE gives the play that
the game is learned from, and the final score. No reward or memory of ALE's reaches the policy.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

import ale_py
import gymnasium
import numpy as np
from numpy.typing import NDArray

import onlooker

gymnasium.register_envs(ale_py)
Array = NDArray[Any]

NOOP, FIRE, UP, DOWN, UP_FIRE, DOWN_FIRE = range(6)
# The console reads the paddle on every second frame.
FRAMESKIP = 2
FEATURES, HIDDEN = 7, 6
WEIGHTS = FEATURES * HIDDEN + (FEATURES + HIDDEN) * 2
POPULATION, ELITE, STEPS = 48, 10, 1500
# The share of steps in training that repeat the last action, as ALE's sticky actions do.
STICKY = 0.15


def record_play(folder: Path, frames: int, random: np.random.Generator) -> list[onlooker.Play]:
    """Random play shows what things look like. A sloppy follower of the ball then shows rallies."""

    def play(name: str, frames: int, live: onlooker.LiveTracker | None) -> onlooker.Play:
        env = gymnasium.make("ALE/Pong-v5", frameskip=1, repeat_action_probability=0)
        with onlooker.Record(env, folder / name) as env:
            (frame, _), action = env.reset(seed=0), NOOP
            for number in range(frames):
                y = {it.entity: it.y for it in live.step(frame, action)} if live else {}
                if number % 60 == 0:
                    aim, fire = random.integers(-2, 15), random.random() < 0.3
                if "ball" in y and "player" in y and number % 4 < 2:
                    gap = y["ball"] - y["player"] - aim
                    moves = (FIRE, UP_FIRE, DOWN_FIRE) if fire else (NOOP, UP, DOWN)
                    action = moves[0 if abs(gap) < 6 else 1 if gap < 0 else 2]
                elif "ball" in y:
                    action = FIRE if fire else NOOP
                elif number % 6 == 0:
                    action = int(random.integers(6))
                frame, _, terminated, _, _ = env.step(action)
                if terminated:
                    (frame, _), action = env.reset(), NOOP
        return onlooker.open(folder / name)

    first = play("random.olr", 3000, None)
    return [first, play("follower.olr", frames, onlooker.Tracker.fit([first]).start())]


def act(weights: Array, seen: Array, rows: list[str]) -> Array:
    """The action of each of several policies, given each one's observation."""
    ball, player, computer = (seen[:, rows.index(name)] for name in ("ball", "player", "computer"))
    visible, x, y, _, _, dx, dy = ball.T
    gap = np.where(visible, y - 6, 105) - player[:, 2]
    columns = [gap / 10, player[:, 6] / 6, dy / 3, np.sign(dx), dy * (140 - x) / 200]
    columns += [visible * (y - computer[:, 2]) / 40, np.ones_like(x)]
    features = np.stack(columns, axis=1)[:, None]
    first, second = np.split(weights, [FEATURES * HIDDEN], axis=1)
    hidden = np.tanh(features @ first.reshape(-1, FEATURES, HIDDEN))
    both = np.concatenate([features, hidden], axis=2)
    steer, fire = (both @ second.reshape(-1, FEATURES + HIDDEN, 2))[:, 0].T
    moves = np.array([[NOOP, FIRE], [UP, UP_FIRE], [DOWN, DOWN_FIRE]])
    return np.asarray(moves[(steer < -1) + 2 * (steer > 1), (fire > 0).astype(int)])


def train(model: onlooker.Model, generations: int, random: np.random.Generator) -> Array:
    envs = [onlooker.LearnedEnv(model, frameskip=FRAMESKIP) for _ in range(POPULATION)]
    mean, spread = np.zeros(WEIGHTS), np.ones(WEIGHTS)
    for generation in range(generations):
        policies = mean + spread * random.standard_normal((POPULATION, WEIGHTS))
        seen = np.stack([env.reset(seed=generation)[0] for env in envs])
        points, actions = np.zeros(POPULATION), np.zeros(POPULATION, int)
        for _ in range(STEPS):
            if random.random() > STICKY:
                actions = act(policies, seen, envs[0].rows)
            for at, action in enumerate(actions.tolist()):
                seen[at], reward, terminated, _, _ = envs[at].step(action)
                if reward:
                    points[at] += reward
                if terminated:
                    seen[at], _ = envs[at].reset()
        elite = policies[np.argsort(points)[-ELITE:]]
        # Some noise is kept, so that the search does not settle too soon.
        noise = 0.25 * (1 - generation / generations)
        mean, spread = (mean + elite.mean(axis=0)) / 2, np.hypot(elite.std(axis=0), noise)
        if generation % 10 == 9:
            print(f"generation {generation + 1}: {points.mean():+.1f} points in {STEPS} steps")
    return mean


def play_real(model: onlooker.Model, policy: Array, seed: int) -> float:
    """One game of ALE's Pong, with its sticky actions. The policy sees tracked pixels."""
    env = gymnasium.make("ALE/Pong-v5", frameskip=1, max_num_frames_per_episode=40_000)
    with onlooker.TrackedObjects(env, model, frameskip=FRAMESKIP) as tracked:
        (seen, _), score, done = tracked.reset(seed=seed), 0.0, False
        while not done:
            action = act(policy[None], seen[None], tracked.rows)[0]
            seen, reward, terminated, truncated, _ = tracked.step(action)
            score, done = score + float(reward), terminated or truncated
    return score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a model of ALE's Pong, in place of learning one")
    parser.add_argument("--frames", type=int, default=30_000, help="of play to learn the game from")
    parser.add_argument("--generations", type=int, default=50)
    parser.add_argument("--games", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    random = np.random.default_rng(args.seed)

    def report(news: str) -> None:
        print(f"{news} ({time.process_time():.0f} s of processor time so far)", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        if args.model:
            model = onlooker.load(args.model)
        else:
            model = onlooker.learn(record_play(Path(folder), args.frames, random))
    report("the game is learned")
    policy = train(model, args.generations, random)
    report("the policy is trained")
    scores = [play_real(model, policy, seed) for seed in range(args.games)]
    report(f"real Pong: {scores}, mean {np.mean(scores):+.1f}")


if __name__ == "__main__":
    main()
