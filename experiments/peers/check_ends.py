"""Scores the episode detector against ALE's own ends, on random play with its marks withheld.

    python check_ends.py PROGRAM FOLDER GAME...

The console is left running for 20 seconds after each end, and then reset. Fire is left out of that
time, since it starts some games again. FOLDER keeps the play for the next run.
"""

import argparse
import json
import subprocess
from pathlib import Path

import numpy as np
from ale_py import Action, ALEInterface, ALEState, LoggerMode, roms

SECOND = 60
TOLERANCE = 5 * SECOND
AFTERMATH = 20 * SECOND


def run_on(ale: ALEInterface, fresh: bytes) -> None:
    """ALE stops at an end. Its notes on the game close its saved state, so these are made fresh."""
    state = ale.cloneState().serialize()
    for notes in range(8, 200, 4):
        if not ale.game_over():
            return
        ale.restoreState(ALEState(state[:-notes] + fresh[-notes:]))


def play(game: str, options: argparse.Namespace, path: Path) -> list[int]:
    """Writes whole games as arrays, and gives the first frame after each."""
    ale, random = ALEInterface(), np.random.default_rng(options.seed)
    ale.setFloat("repeat_action_probability", 0)
    ale.loadROM(str(roms.get_rom_path(game)))
    fresh, choices = ale.cloneState().serialize(), ale.getMinimalActionSet()
    frames: list[np.ndarray] = []
    actions: list[int] = []
    ends: list[int] = []
    while len(frames) < options.frames:
        ale.reset_game()
        games, action, hold = len(ends), Action.NOOP, 0
        while len(ends) == games or len(frames) < ends[-1] + AFTERMATH:
            if hold == 0:
                action, hold = choices[random.integers(len(choices))], int(random.integers(6, 19))
            if not options.frozen and ale.game_over():
                run_on(ale, fresh)
            if len(ends) > games:
                action = Action.__members__[action.name.removesuffix("FIRE") or "NOOP"]
            ale.act(action)
            hold -= 1
            frames.append(ale.getScreenRGB())
            actions.append(action.value)
            if len(ends) == games and ale.game_over():
                ends.append(len(frames))
    np.savez(path, frames=np.array(frames), actions=np.array(actions))
    return ends


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("folder", type=Path)
    parser.add_argument("games", nargs="+")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--frames", type=int, default=9000, help="no game starts after so many")
    parser.add_argument("--frozen", action="store_true", help="hold the last picture, as ALE does")
    options = parser.parse_args()
    ALEInterface.setLoggerMode(LoggerMode.Error)
    options.folder.mkdir(exist_ok=True)
    total = np.zeros(3, int)
    for game in options.games:
        stem = options.folder / f"{game}-{options.seed}{'-frozen' * options.frozen}"
        arrays, recording, truth = (stem.with_suffix(end) for end in (".npz", ".olr", ".json"))
        if not truth.exists():
            ends = play(game, options, arrays)
            flags = ["--action-set", "full", "--align", "led-to", "--frame-skip", "1", "--force"]
            command = [options.program, "import", arrays, "-o", recording, "--game", game, *flags]
            subprocess.run(command, check=True, capture_output=True)
            arrays.unlink()
            truth.write_text(json.dumps(ends))
        ends = json.loads(truth.read_text())
        summary = subprocess.check_output([options.program, "summary", recording, "--json"])
        episodes = json.loads(summary)["sessions"][0]["episodes"]
        found = [episode["end"] for episode in episodes if episode["finished"]]
        right = sum(any(abs(end - own) <= TOLERANCE for own in found) for end in ends)
        total += (right, len(ends), len(found) - right)
        print(f"{game:16} {right} of {len(ends)}, {len(found) - right} false", ends, found)
    print("found {} of {} ends, with {} false".format(*total))


if __name__ == "__main__":
    main()
