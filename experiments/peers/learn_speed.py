"""Times `learn` on five minutes of random play beside another build, and on ten copies of that.

python experiments/peers/learn_speed.py NEW OLD [GAME...]
"""

import statistics
import sys
import tempfile
from pathlib import Path

import ale_py
import gymnasium
from import_speed import FLAGS, save, timed

STEPS = 4500
# Every fifth of the benchmark's games.
GAMES = "Alien", "BattleZone", "DemonAttack", "Jamesbond", "Pong", "UpNDown"


def seconds(program: str, game: str, source: Path, copies: int) -> float:
    """Each build imports for itself, as an old one cannot open a new one's recordings."""
    play, model = source.with_suffix(".olr"), source.with_suffix(".toml")
    flags = f"--game {game} --frame-skip 4 {FLAGS}".split()
    timed(program, "import", source, "-o", play, "--force", *flags)
    plays = [play.with_stem(f"copy-{at}") for at in range(copies)]
    for copy in plays:
        copy.write_bytes(play.read_bytes())
    return timed(program, "learn", *plays, "-o", model, "--force")


def main(new: str, old: str, *games: str) -> None:
    gymnasium.register_envs(ale_py)
    print("game: processor seconds of the old build; of the new; of the new on ten times the play")
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        for game in games or GAMES:
            save(game, source := Path(folder, "play.npz"), STEPS, 1)
            runs = (old, 1), (new, 1), (new, 10)
            was, now, more = (seconds(program, game, source, copies) for program, copies in runs)
            ratios.append((was / now, more / now))
            print(f"{game}: {was:.1f}; {now:.1f}; {more:.1f}", flush=True)
    gain, growth = map(statistics.median, zip(*ratios))
    print(f"medians: {gain:.1f} times as fast; ten times the play takes {growth:.1f} times as long")


if __name__ == "__main__":
    main(*sys.argv[1:])
