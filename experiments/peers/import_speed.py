"""Times `import` beside another build of Onlooker, and on ten times the input.

python experiments/peers/import_speed.py NEW OLD
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import ale_py
import gymnasium
import numpy as np

STEPS = 1000
FLAGS = "--action-set minimal --align taken-on"


def save(game: str, path: Path, length: int, copies: int) -> None:
    """The loop of docs/exchange.md, end to end so many times."""
    env = gymnasium.make(f"ALE/{game}-v5", repeat_action_probability=0)
    env.action_space.seed(0)
    obs, steps = env.reset(seed=0)[0], []
    for at in range(length):
        action = env.action_space.sample()
        seen, reward, over, _, _ = env.step(action)
        steps.append((obs, action, reward, over, at == length - 1))
        obs = env.reset()[0] if over else seen
    names = "obs", "actions", "rewards", "terminated", "truncated"
    np.savez_compressed(path, **dict(zip(names, zip(*steps * copies))))


def timed(*command: str | Path) -> float:
    """Its processor time."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, check=True, capture_output=True)
    return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def seconds(program: str, source: Path, flags: str) -> float:
    """The best of three."""
    output = "-o", str(source.with_suffix(".olr")), "--force"
    return min(timed(program, "import", source, *output, *flags.split()) for _ in range(3))


def main(new: str, old: str) -> None:
    gymnasium.register_envs(ale_py)
    print("game, steps: old with every flag; new with every flag; new with no set or alignment")
    with tempfile.TemporaryDirectory() as folder:
        for game in ("Pong", "Seaquest"):
            for copies in (1, 10):
                source, known = Path(folder, "play.npz"), f"--game {game} --frame-skip 4"
                save(game, source, STEPS, copies)
                runs = (old, f"{known} {FLAGS}"), (new, f"{known} {FLAGS}"), (new, known)
                times = [f"{seconds(program, source, flags):.3f} s" for program, flags in runs]
                print(f"{game}, {STEPS * copies}: {'; '.join(times)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
