"""Watches a game being played and learns how its characters behave.

>>> model = onlooker.learn([onlooker.open("me.olr")])
>>> env = gymnasium.make("onlooker/Learned-v0", model=model)

Importing this registers the environment `onlooker/Learned-v0`, and the games of `onlooker.games`.
"""

import gymnasium

from _onlooker import Error, MissingFile, native

from ._agent import Agent
from ._env import LearnedEnv, State
from ._jobs import Notice
from ._minari import from_minari, to_minari
from ._model import Model, learn, load
from ._play import Play, from_arrays, open, samples
from ._players import Imitator, Map, imitate, map
from ._record import Record, record
from ._study import audit, episodes, experiment, experiments, summary
from ._tracked import TrackedObjects
from ._tracker import LiveTracker, Object, Status, Tracker

__version__ = native.VERSION
__all__ = [
    "Agent",
    "Error",
    "Imitator",
    "LearnedEnv",
    "LiveTracker",
    "Map",
    "MissingFile",
    "Model",
    "Notice",
    "Object",
    "Play",
    "Record",
    "State",
    "Status",
    "TrackedObjects",
    "Tracker",
    "audit",
    "episodes",
    "experiment",
    "experiments",
    "from_arrays",
    "from_minari",
    "imitate",
    "learn",
    "load",
    "map",
    "open",
    "record",
    "samples",
    "summary",
    "to_minari",
]

# The tests run Gymnasium's checks, whose wrapper would slow every step.
gymnasium.register("onlooker/Learned-v0", "onlooker:LearnedEnv", disable_env_checker=True)
for _name in ("Orchard", "Ledges", "Canyon"):
    gymnasium.register(f"onlooker/{_name}-v0", f"onlooker.games:{_name}", max_episode_steps=1800)
