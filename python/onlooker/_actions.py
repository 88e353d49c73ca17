"""Actions by their names, which are ALE's words for any game."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import Any, Literal, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from _onlooker import Error, native

ActionSet: TypeAlias = Literal["full", "minimal"] | Sequence[str]

MEANINGS = tuple(native.ACTION_NAMES)
EXAMPLE = 'such as action_set=["NOOP", "LEFT", "RIGHT", "FIRE"]'
# Those of ALE's own environments.
KEYS = {"UP": "w", "DOWN": "s", "LEFT": "a", "RIGHT": "d", "FIRE": " ", "NOOP": "e"}


def names_of(names: Iterable[str]) -> list[str]:
    listed = [] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
    if not listed or not all(isinstance(name, str) for name in listed):
        raise Error(f"the actions are {names!r}; give a list of their names, {EXAMPLE}")
    return [MEANINGS[code] for code in native.action_codes(listed)]


def codes_of(names: Iterable[str]) -> bytes:
    """Each action in ALE's full set."""
    return native.action_codes(names_of(names))


def as_text(action_set: ActionSet) -> str:
    """As the command line has it."""
    return action_set if isinstance(action_set, str) else ",".join(names_of(action_set))


def _held(keys: Iterable[str]) -> tuple[bytes, Callable[[Any], int]]:
    """Every action that some keys can make, and the index of the one that a row of them holds."""
    codes = codes_of(keys)
    sets = (held for count in range(4) for held in combinations(set(codes), count))
    actions = bytes(sorted({native.action_of_keys(bytes(held)) for held in sets}))

    def index(row: Any) -> int:
        if np.shape(row) != (len(codes),) or not np.isin(row, (0, 1)).all():
            raise Error(f"the held keys are {row!r}; give a 0 or a 1 for each of {len(codes)}")
        return actions.index(native.action_of_keys(bytes(np.compress(row, list(codes)).tolist())))

    return actions, index


def of_space(space: spaces.Space[Any], names: Iterable[str]) -> tuple[bytes, Callable[[Any], int]]:
    """An environment's actions in ALE's full set, and the index among them of one that is taken."""
    if not isinstance(space, spaces.Discrete | spaces.MultiBinary) or len(space.shape or ()) > 1:
        raise Error(f"the actions are {space}; wrap the environment so that they are Discrete")
    names = names_of(names)
    if (count := int(np.prod(space.n))) != len(names):
        raise Error(f"{len(names)} actions are named, but {space} has {count}; name each in order")
    if isinstance(space, spaces.MultiBinary):
        return _held(names)
    start = int(space.start)
    return codes_of(names), lambda action: int(action) - start


def numbered(actions: Any, action_set: ActionSet | None) -> tuple[Any, ActionSet | None]:
    """Actions that are names or columns of held keys as numbers, and the set that these follow."""
    keys = None if isinstance(action_set, str) else action_set
    if hasattr(actions, "keys") and np.ndim(actions) != 1:
        keys = list(actions.keys())
        actions = np.column_stack([actions[key] for key in keys])
    array: NDArray[Any] = np.asarray(actions, object)
    if array.ndim == 2 and (array.shape[1] > 1 or keys is not None and len(keys) == 1):
        if keys is None:
            raise Error(f"`actions` has {array.shape[1]} columns; name their keys, {EXAMPLE}")
        codes, index = _held(keys)
        return [index(row.tolist()) for row in array], [MEANINGS[code] for code in codes]
    if array.ndim != 1 or not any(isinstance(action, str) for action in array):
        return actions, action_set
    known = MEANINGS if keys is None else names_of(keys)
    distinct = list(dict.fromkeys(array))
    meant = dict(zip(distinct, names_of(distinct), strict=True))
    if others := [name for name in meant.values() if name not in known]:
        raise Error(f"`actions` holds {others[0]}, which `action_set` lacks; add it there")
    return [known.index(meant[action]) for action in array], "full" if keys is None else known


def keys_to_action(names: Sequence[str]) -> dict[tuple[str, ...], int]:
    """What `gymnasium.utils.play` needs."""
    held = [tuple(key for word, key in KEYS.items() if word in name) for name in names]
    return {keys: held.index(keys) for keys in held}
