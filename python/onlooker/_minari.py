"""Minari's data sets in and out, through its own package."""

import contextlib
import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from _onlooker import Error

from ._actions import MEANINGS, ActionSet
from ._arrays import Frame, npz
from ._console import frame_skip_of
from ._jobs import Json, notify
from ._play import Play, Plays, from_npz, opened
from ._study import episodes
from ._tracker import Tracker

STEPS = ("actions", "rewards", "terminations", "truncations")
OWN = ("game", "action_set", "frame_skip", "frame_rate", "clipped_rewards")
# What wrappers call the number of steps that they make of one.
SKIPS = ("frame_skip", "skip", "num_repeats")


def _minari() -> Any:
    try:
        import minari
    except ImportError as error:
        raise ImportError("this needs Minari; install it with onlooker[minari]") from error
    return minari


def _frame_skip(spec: Any) -> int | None:
    """None where a wrapper that may skip frames has not left its settings."""
    # ALE's own default, where the environment's name sets none.
    skip = frame_skip_of(spec.kwargs.get("frameskip", 4))
    for wrapper in spec.additional_wrappers:
        skips = [value for name, value in (wrapper.kwargs or {}).items() if name in SKIPS]
        if not skips and re.search("skip|repeat|atari", wrapper.name, re.IGNORECASE):
            return None
        skip *= math.prod(skips)
    return skip


def _settings_of(dataset: Any) -> Json:
    """What a data set's metadata tell of how to read it."""
    metadata = dataset.storage.metadata
    settings: Json = {"lossy": bool(getattr(dataset.storage, "jpeg_encoding", False))}
    # `combine_datasets` drops the keys that it does not know, but names its parts.
    for part in metadata.get("combined_datasets", [])[:1]:
        with contextlib.suppress(FileNotFoundError):
            metadata = _minari().load_dataset(part).storage.metadata
    if own := metadata.get("onlooker"):
        return settings | {key: own[key] for key in OWN if key in own}
    settings["action_set"] = "full" if dataset.action_space.n == len(MEANINGS) else "minimal"
    if (spec := dataset.env_spec) and "game" in spec.kwargs:
        names = " ".join(wrapper.name for wrapper in spec.additional_wrappers)
        is_clipped = "ClipReward" in names or "AtariWrapper" in names
        settings |= {"game": spec.kwargs["game"], "clipped_rewards": is_clipped}
        settings["frame_skip"] = _frame_skip(spec)
    return settings


def _rewards(play: Play) -> NDArray[np.float64]:
    """The source's own, or else the changes of the score on the screen."""
    if play.rewards is not None:
        return play.rewards
    games, tracker = episodes([play]), Tracker.fit([play])
    rewards, live = np.zeros(len(play)), tracker.start()
    for game in games:
        if game["score"] is None:
            raise Error(f"{play.name} has no rewards, and no score is read in it; give it rewards")
        live.reset()
        lead = None
        for number in range(game["start"], game["end"]):
            live.step(play[number], play.applied_actions[number])
            if (status := live.status).score is not None:
                now = status.score - (status.opponent or 0)
                rewards[number], lead = now - (now if lead is None else lead), now
        # A game may end before its last points are drawn.
        rewards[game["end"] - 1] += game["score"] - rewards[game["start"] : game["end"]].sum()
    return rewards


def from_minari(
    dataset: Any,
    *,
    game: str | None = None,
    action_set: ActionSet | None = None,
    frame_skip: int | None = None,
) -> Play:
    """All the episodes of a `MinariDataset` of pictures, or of the local one with that id.

    The game, the action set and the frame skip come from its metadata, unless they are given.
    """
    if isinstance(dataset, str):
        dataset = _minari().load_dataset(dataset)
    if len(dataset.observation_space.shape or ()) < 2:
        raise Error(f"{dataset.id} observes {dataset.observation_space}; give one of pictures")
    if not isinstance(dataset.action_space, spaces.Discrete):
        raise Error(f"{dataset.id} acts in {dataset.action_space}; give one of ALE's actions")
    steps: dict[str, list[Any]] = {name: [] for name in STEPS}
    lives: list[int] = []

    def frames() -> Iterator[Frame]:
        for episode in dataset.iterate_episodes():
            for name, values in steps.items():
                values.extend(getattr(episode, name))
            # An episode ends here even if it was stored with no mark.
            steps["truncations"][-1] = not steps["terminations"][-1]
            lives.extend((episode.infos or {}).get("lives", [])[1:])
            yield from episode.observations

    given = {"game": game, "action_set": action_set, "frame_skip": frame_skip}
    settings = _settings_of(dataset) | {
        key: value for key, value in given.items() if value is not None
    }
    if frame_skip is not None:
        settings["frame_rate"] = None
    if settings.get("frame_skip") is None and settings.get("frame_rate") is None:
        notify(f"{dataset.id} does not say how many frames a step skips; give `frame_skip=N`")
    count = int(dataset.total_steps + dataset.total_episodes)
    archive = npz(frames(), count, steps | {"lives": lives})
    return from_npz(dataset.id, archive, align="taken-on", **settings)


def to_minari(plays: Plays, dataset_id: str, **details: Any) -> Any:
    """Makes a local `MinariDataset`, whose pictures are kept exactly, and gives it.

    `details`, such as `author`, go to `minari.create_dataset_from_buffers`.
    """
    minari, plays = _minari(), opened(plays)
    first = plays[0]
    own = {key: getattr(first, key) for key in OWN}
    for play in plays:
        play._native.check_actions()
        if any(getattr(play, key) != value for key, value in own.items()):
            raise Error(f"{play.name} has another game, action set or frame skip; write it apart")
    all_rewards = [_rewards(play) for play in plays]

    def buffers() -> Iterator[Any]:
        for play, rewards in zip(plays, all_rewards, strict=True):
            # Minari's action t is taken on observation t, so it is the one that led to t + 1.
            for start, end in pairwise([*play.episodes, len(play)]):
                if end - start > 1:
                    later = slice(start + 1, end)
                    truncations = play.truncations[later].copy()
                    truncations[-1] = not play.terminations[end - 1]
                    yield minari.data_collector.EpisodeBuffer(
                        observations=play[start:end],
                        actions=play.actions[later],
                        rewards=rewards[later],
                        terminations=play.terminations[later],
                        truncations=truncations,
                    )

    minimal = first._minimal_actions if first.action_set != "full" else None
    dataset = minari.create_dataset_from_buffers(
        dataset_id,
        [],
        observation_space=spaces.Box(0, 255, first[0].shape, np.uint8),
        action_space=spaces.Discrete(len(minimal or MEANINGS)),
        **{"jpeg_encoding": False} | details,
    )
    try:
        dataset.storage.update_metadata({"onlooker": own})
        # One at a time, since a minute of pictures takes 360 MB.
        for episode in buffers():
            dataset.storage.update_episodes([episode])
    except BaseException:
        minari.delete_dataset(dataset_id)
        raise
    return minari.load_dataset(dataset_id)
