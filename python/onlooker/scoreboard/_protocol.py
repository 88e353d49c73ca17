"""One game and seed: the agent under the Atari 100k protocol, or a model of stored play."""

import contextlib
import resource
import tempfile
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import ale_py
import gymnasium
import numpy as np
from ale_py import roms

import onlooker

from .._arrays import Frame
from .._jobs import Json

SKIP = 4
MOST_NOOPS = 30
GAME_FRAMES = 108_000
# Five minutes.
RANDOM_STEPS = 4500


@dataclass(frozen=True)
class Settings:
    stored: bool
    steps: int
    scored_games: int
    scored_frames: int


class Benchmark(gymnasium.Env[Frame, Any]):
    """A game as the benchmark shows it: each step is 4 frames, and the maximum of the last two."""

    metadata = {"render_fps": 60}  # noqa: RUF012

    def __init__(self, game: str, frames: int = GAME_FRAMES) -> None:
        self._ale, self.frames = ale_py.ALEInterface(), frames
        self._ale.setFloat("repeat_action_probability", 0)
        self._ale.setInt("random_seed", 0)
        self._ale.loadROM(str(roms.get_rom_path(game)))
        self._actions = self._ale.getMinimalActionSet()
        self.action_space = gymnasium.spaces.Discrete(len(self._actions))
        shape = (*self._ale.getScreenDims(), 3)
        self.observation_space = gymnasium.spaces.Box(0, 255, shape, np.uint8)

    def get_action_meanings(self) -> list[str]:
        return [action.name for action in self._actions]

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Frame, Json]:
        super().reset(seed=seed)
        self._ale.reset_game()
        for _ in range(self.np_random.integers(1, MOST_NOOPS + 1)):
            self._ale.act(ale_py.Action.NOOP)
        return self._ale.getScreenRGB(), {"lives": self._ale.lives()}

    def step(self, action: int) -> tuple[Frame, float, bool, bool, Json]:
        ale = self._ale
        reward = sum(ale.act(self._actions[action]) for _ in range(SKIP - 1))
        before = ale.getScreenRGB()
        reward += ale.act(self._actions[action])
        is_over, is_cut = ale.game_over(), ale.getEpisodeFrameNumber() >= self.frames
        seen = np.maximum(before, ale.getScreenRGB())
        return seen, reward, is_over, is_cut and not is_over, {"lives": ale.lives()}


def play_game(env: Benchmark, agent: onlooker.Agent, most_steps: float) -> tuple[float, int]:
    """Its score and its steps."""
    seen, info = env.reset()
    action, score, steps = agent.begin_episode(seen, info["lives"]), 0.0, 0
    while True:
        seen, reward, is_over, is_cut, info = env.step(action)
        score, steps = score + reward, steps + 1
        if is_over or is_cut or steps >= most_steps:
            agent.end_episode(reward, seen, info["lives"], truncated=not is_over)
            return score, steps
        action = agent.step(reward, seen, info["lives"])


def random_play(env: gymnasium.Env[Any, Any], path: Path, seed: int, **more: Any) -> onlooker.Play:
    """Five minutes of it, which are recorded unless the file is there."""
    if not path.exists():
        # Only whole play gets the name, whenever the run is stopped.
        draft = path.with_suffix(".draft")
        with onlooker.Record(env, draft, force=True, **more) as recorded:
            recorded.reset(seed=seed)
            recorded.action_space.seed(seed)
            for _ in range(RANDOM_STEPS):
                if any(recorded.step(recorded.action_space.sample())[2:4]):
                    recorded.reset()
        draft.replace(path)
    return onlooker.open(path)


@contextlib.contextmanager
def _stage(result: Json, name: str) -> Iterator[None]:
    """Times a stage. A model that fails there is a result, and no crash."""
    start = time.process_time()
    try:
        yield
    except onlooker.Error as error:
        result["failures"].append(f"{name}: {error}")
    result["seconds"][name] = time.process_time() - start


def _check(model: onlooker.Model, unseen: onlooker.Play, seed: int, result: Json) -> None:
    with _stage(result, "checking"):
        labels = {kind["entity"]: kind["label"] for kind in model.tracker.kinds}
        scores = model.evaluate(unseen)["entities"]
        result["kinds"] = {labels.get(name, name): score for name, score in scores.items()}
        result["fidelity"] = model.fidelity(unseen, seed=seed)


def _refit(agent: onlooker.Agent, result: Json) -> onlooker.Model | None:
    try:
        return agent.refit()
    except onlooker.Error as error:
        result["failures"].append(f"learning: {error}")
        return None


def _agent(game: str, seed: int, settings: Settings, result: Json) -> onlooker.Model | None:
    env, steps = Benchmark(game), 0
    env.reset(seed=seed)
    agent = onlooker.Agent(env.get_action_meanings(), frame_skip=SKIP, seed=seed)
    result["training_scores"] = []
    while steps < settings.steps:
        score, taken = play_game(env, agent, settings.steps - steps)
        result["training_scores"].append(score)
        steps += taken
        # A model can foretell well and play badly, so the last is learned in time to be tried.
        is_old = settings.steps < agent.progress["next_fit"] < 1.5 * settings.steps
        if steps - taken < 2 * settings.steps / 3 <= steps and is_old:
            _refit(agent, result)
    model = agent.model or _refit(agent, result)
    agent.eval_mode, env.frames, before = True, settings.scored_frames, agent.progress
    games = [play_game(env, agent, np.inf) for _ in range(settings.scored_games)]
    result["habit"] = agent.habit
    result["scores"] = [score for score, _ in games]
    tracked = agent.progress["steps_tracked"] - before["steps_tracked"]
    result["player_tracked"] = tracked / sum(steps for _, steps in games)
    result["seconds"] |= agent.progress["seconds"]
    if model:
        with tempfile.TemporaryDirectory() as folder:
            unseen = random_play(Benchmark(game), Path(folder, "unseen.olr"), seed, frame_skip=SKIP)
        _check(model, unseen, seed, result)
    return model


def _stored(game: str, seed: int, folder: Path, result: Json) -> onlooker.Model | None:
    seen, unseen = (
        random_play(ale_py.AtariEnv(game), folder / f"{game}-{seed}-{name}.olr", 2 * seed + at)
        for at, name in enumerate(["seen", "unseen"])
    )
    model = None
    with _stage(result, "learning"):
        model = onlooker.learn(seen, seed=seed)
    if model:
        _check(model, unseen, seed, result)
        result["player_tracked"] = result.get("fidelity", {}).get("player_tracked")
    return model


def run(game: str, seed: int, settings: Settings, play: Path) -> tuple[Json, onlooker.Model | None]:
    """It measures the whole process, so it needs one of its own. `play` keeps stored play."""
    ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
    result: Json = {"version": 1, "game": game, "seed": seed, "settings": asdict(settings)}
    result |= {"onlooker": onlooker.__version__, "seconds": {}, "failures": []}
    model = (
        _stored(game, seed, play, result)
        if settings.stored
        else _agent(game, seed, settings, result)
    )
    result["seconds"]["all"] = time.process_time()
    result["megabytes"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return result, model
