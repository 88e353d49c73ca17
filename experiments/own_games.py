"""The copy, the brief and the agent of each of Onlooker's own games, whose true rules are known.

    python own_games.py [GAME...]

A copy is learned from five minutes of random play. Each of four agents plays for ten minutes, and
is then scored beside a scripted player, which reads the game's state, and beside random play.
"""

import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import onlooker
from onlooker.games import Ledges, SmallGame, Thing
from onlooker.games._game import direction

MINUTE = 1800
# A random action is held for so many frames.
HOLD = 10
SCORED_GAMES = 10
# One agent's score says little.
AGENTS = 4
ROUND = ((20, 28), (170, 28), (170, 120), (20, 120))
Env = gymnasium.Env[Any, Any]


def gap(one: Thing, other: Thing) -> float:
    across = 2 * (one.x - other.x) + one.width - other.width
    return (abs(across) + abs(2 * (one.y - other.y) + one.height - other.height)) / 2


def jumper(game: Ledges) -> str:
    """Goes from ledge to ledge for the nearest coin, and jumps over the barrel."""

    def under(thing: Thing) -> Thing:
        below = (own for own in game.scenery() if own.y >= thing.y + thing.height)
        ledges = (own for own in below if -thing.width < thing.x - own.x < own.width)
        return min(ledges, key=lambda own: own.y)

    player, coin = game.player, min(game.coins, key=partial(gap, game.player))
    own, goal, x, jumps = under(player), under(coin), coin.x, False
    if goal.y > own.y:
        x = own.x - 16 if 2 * (coin.x - own.x) < own.width else own.x + own.width + 8
    elif goal.y < own.y:
        within_reach = (ledge for ledge in game.scenery() if 0 < own.y - ledge.y < 36)
        step = min(within_reach, key=partial(gap, coin))
        x = step.x + step.width // 2
        jumps = abs(x - player.x) < step.width // 2 + 16
    away = game.barrel.x - player.x if player.y > 116 else 99
    return ("RIGHT" if x > player.x or -30 < away < 30 else "LEFT") + "FIRE" * (
        jumps or 0 < away < 26
    )


def walker(game: SmallGame, step: int, random: np.random.Generator) -> str:
    """Heads for the nearest pickup that no wall hides, and keeps its distance."""
    *others, own = game.things()

    def shows(thing: Thing) -> bool:
        size = abs(thing.x - own.x) + 8, abs(thing.y - own.y) + 8
        between = Thing("", min(thing.x, own.x), min(thing.y, own.y), *size, own.colour)
        return not any(map(between.touches, game.scenery()))

    dangers = [thing for thing in others if thing.kind in ("wasp", "mine")]
    pickups = [thing for thing in others if thing not in dangers and shows(thing)]
    # With none in sight it follows a point that goes round the field.
    x, y = ROUND[step // 90 % len(ROUND)]
    pickups = pickups or [replace(own, x=x, y=y)]

    def worth(name: str) -> float:
        across, down = direction(name)
        moved = replace(own, x=own.x + 6 * across, y=own.y + 6 * down)
        way = min(gap(moved, thing) for thing in pickups)
        fear = sum(max(0, 34 - gap(moved, thing)) for thing in dangers)
        return -way / 6 - fear - 9 * any(map(moved.touches, game.scenery())) + 2 * random.random()

    return max(game.ACTIONS, key=worth)


def scripted(game: SmallGame, step: int, random: np.random.Generator) -> int:
    return game.ACTIONS.index(
        jumper(game) if isinstance(game, Ledges) else walker(game, step, random)
    )


def score_of(env: Env, seed: int, choose: Callable[[int], int]) -> float:
    env.reset(seed=seed)
    score, step, is_over = 0.0, 0, False
    while not is_over:
        _, reward, is_lost, is_cut, _ = env.step(choose(step))
        score, step, is_over = score + float(reward), step + 1, is_lost or is_cut
    return score


def random_play(env: Env, path: Path, seed: int, minutes: int) -> onlooker.Play:
    env.action_space.seed(seed)
    with onlooker.Record(env, path) as recorded:
        recorded.reset(seed=seed)
        for step in range(minutes * MINUTE):
            if step % HOLD == 0:
                action = env.action_space.sample()
            if any(recorded.step(action)[2:4]):
                recorded.reset()
    return onlooker.open(path)


def agent_s_score(env: Env, agent: onlooker.Agent, seed: int) -> float:
    frame, info = env.reset(seed=seed)
    action, score = agent.begin_episode(frame, info["lives"]), 0.0
    while True:
        frame, reward, is_lost, is_cut, info = env.step(action)
        score += float(reward)
        if is_lost or is_cut:
            agent.end_episode(reward, frame, info["lives"], truncated=not is_lost)
            return score
        action = agent.step(reward, frame, info["lives"])


def trained(env: Env, seed: int) -> onlooker.Agent:
    game: Any = env.unwrapped
    agent = onlooker.Agent(game.ACTIONS, frame_rate=30, seed=seed)
    while (steps := agent.progress["steps"]) < 10 * MINUTE:
        agent_s_score(env, agent, SCORED_GAMES + steps)
    agent.eval_mode = True
    return agent


def report(name: str, folder: Path) -> None:
    env = gymnasium.make(f"onlooker/{name}-v0")
    seen = random_play(env, folder / f"{name}-seen.olr", 0, 5)
    # Five minutes hold as few as two games, which is too few to give a pace.
    unseen = random_play(env, folder / f"{name}-unseen.olr", 1, 20)
    model = onlooker.learn(seen)
    print(f"{name}\n{model}\n{model.fidelity(unseen)}")

    game: Any = env.unwrapped
    agents, random = [trained(env, seed) for seed in range(AGENTS)], np.random.default_rng(0)
    holds = random.integers(len(game.ACTIONS), size=(SCORED_GAMES, MINUTE))
    players: dict[str, Callable[[int], float]] = {
        f"agent {at}, which {agent.habit}": partial(agent_s_score, env, agent)
        for at, agent in enumerate(agents)
    }
    players |= {
        "scripted": lambda seed: score_of(env, seed, lambda step: scripted(game, step, random)),
        "random": lambda seed: score_of(env, seed, lambda step: holds[seed, step // HOLD]),
    }
    for label, play in players.items():
        print(f"{np.mean([play(seed) for seed in range(SCORED_GAMES)]):.1f}: {label}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for each in sys.argv[1:] or ["Orchard", "Ledges", "Canyon"]:
            report(each, Path(temporary))
