"""Checks `onlooker summary` against ALE's rewards, on two minutes of random play of each game.

usage: check_scores.py PROGRAM GAME...

The program gets pixels and inputs only. A game is right if it finds as many episodes as ALE
played, and each one's score to within 2%. The packages are in requirements.txt.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from ale_py import ALEInterface, LoggerMode, roms

FRAMES = 7200
TOLERANCE = 0.02


def play(game: str, path: Path) -> list[int]:
    """Saves random play, and gives each episode's score."""
    ale = ALEInterface()
    ale.setFloat("repeat_action_probability", 0)
    ale.setInt("random_seed", 1)
    ale.loadROM(str(roms.get_rom_path(game)))
    random = np.random.default_rng(1)
    held = np.repeat(random.integers(18, size=FRAMES), random.integers(4, 20, size=FRAMES))
    frames = np.empty((FRAMES, *ale.getScreenRGB().shape), np.uint8)
    scores = [0]
    for frame, action in zip(frames, held[:FRAMES], strict=True):
        if ale.game_over():
            ale.reset_game()
            scores.append(0)
        scores[-1] += ale.act(int(action))
        ale.getScreenRGB(frame)
    np.savez(path, frames=frames, actions=held[:FRAMES])
    return scores


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    ALEInterface.setLoggerMode(LoggerMode.Error)
    program, *games = sys.argv[1:]
    right = 0
    for game in games:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "play.npz")
            truth = play(game, path)
            printed = subprocess.check_output([program, "summary", str(path), "--json"])
        found = [episode["score"] for episode in json.loads(printed)["sessions"][0]["episodes"]]
        agrees = len(found) == len(truth) and all(
            own is not None and abs(own - true) <= TOLERANCE * abs(true)
            for own, true in zip(found, truth, strict=True)
        )
        right += agrees
        print(f"{game}: {'right' if agrees else 'wrong'}, {found} for {truth}", flush=True)
    print(f"right in {right} of {len(games)}")


if __name__ == "__main__":
    main()
