"""Minari's data sets in and out, through its own package."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from gymnasium import spaces

from _onlooker import Error

from ._arrays import Frame, npz
from ._atari import MEANINGS, frame_skip_of
from ._jobs import Json, notify
from ._play import ActionSet, Play, Plays, from_npz, opened

STEPS = ("actions", "rewards", "terminations", "truncations")


def _minari() -> Any:
    try:
        import minari
    except ImportError as error:
        raise ImportError("this needs Minari; install it with onlooker[minari]") from error
    return minari


def _settings_of(dataset: Any) -> Json:
    """The game, action set and frame skip, as far as a data set's metadata tell."""
    if own := dataset.storage.metadata.get("onlooker"):
        return {key: own.get(key) for key in ("game", "action_set", "frame_skip")}
    is_full = dataset.action_space.n == len(MEANINGS)
    settings: Json = {"action_set": "full" if is_full else "minimal"}
    if (spec := dataset.env_spec) and "game" in spec.kwargs:
        # ALE's own default, where the environment's name sets none.
        skip = frame_skip_of(spec.kwargs.get("frameskip", 4))
        for wrapper in spec.additional_wrappers:
            arguments = wrapper.kwargs or {}
            skip *= arguments.get("frame_skip", arguments.get("skip", 1))
        settings |= {"game": spec.kwargs["game"], "frame_skip": skip}
    return settings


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

    def frames() -> Iterator[Frame]:
        for episode in dataset.iterate_episodes():
            for name, values in steps.items():
                values.extend(getattr(episode, name))
            # An episode ends here even if it was stored with no mark.
            steps["truncations"][-1] = not steps["terminations"][-1]
            yield from episode.observations

    given = {"game": game, "action_set": action_set, "frame_skip": frame_skip}
    settings = _settings_of(dataset) | {key: it for key, it in given.items() if it is not None}
    archive = npz(frames(), int(dataset.total_steps + dataset.total_episodes), steps)
    return from_npz(dataset.id, archive, align="taken-on", **settings)


def to_minari(plays: Plays, dataset_id: str, **details: Any) -> Any:
    """Makes a local `MinariDataset`, whose pictures are kept exactly, and gives it.

    `details`, such as `author`, go to `minari.create_dataset_from_buffers`.
    """
    minari, plays = _minari(), opened(plays)
    first = plays[0]
    own = {"game": first.game, "action_set": first.action_set, "frame_skip": first.frame_skip}
    for play in plays:
        if any(getattr(play, key) != it for key, it in own.items()):
            raise Error(f"{play.name} has another game, action set or frame skip; write it apart")
        if play.rewards is None:
            notify(f"{play.name} has no rewards, so each is written as 0")

    def episodes() -> Iterator[Any]:
        for play in plays:
            rewards = np.zeros(len(play)) if play.rewards is None else play.rewards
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

    minimal = first._minimal_actions if first.action_set == "minimal" else None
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
        for episode in episodes():
            dataset.storage.update_episodes([episode])
    except BaseException:
        minari.delete_dataset(dataset_id)
        raise
    return minari.load_dataset(dataset_id)
