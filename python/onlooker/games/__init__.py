"""Three small games with known rules, to test against and to copy.

Each is registered, as `onlooker/Orchard-v0` and so on, with episodes of at most a minute.
"""

from ._canyon import Canyon
from ._game import SmallGame, Thing
from ._ledges import Ledges
from ._orchard import Orchard

__all__ = ["Canyon", "Ledges", "Orchard", "SmallGame", "Thing"]
