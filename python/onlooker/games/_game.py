"""What the three games share: the contract of an environment, lives, and drawing."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import gymnasium
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
Colour = tuple[int, int, int]

LIVES = 3
# The rows above the field, which show the score and the spare lives.
BAR = 16
INK = (236, 236, 236)
# Each digit's five rows of three dots, in octal.
DIGITS = ("75557", "26227", "71747", "71717", "55711", "74717", "74757", "71111", "75757", "75717")


@dataclass
class Thing:
    """A box of one colour, with its corners cut if it is `round`."""

    kind: str
    x: int
    y: int
    width: int
    height: int
    colour: Colour
    round: bool = False

    def touches(self, other: Thing) -> bool:
        across = self.x < other.x + other.width and other.x < self.x + self.width
        return across and self.y < other.y + other.height and other.y < self.y + self.height

    def draw(self, picture: Picture) -> None:
        cut = min(self.width, self.height) // 4 * self.round
        for across, down in (0, cut), (cut, 0):
            rows = self.y + down, self.y + self.height - down
            columns = self.x + across, self.x + self.width - across
            picture[slice(*np.maximum(rows, 0)), slice(*np.maximum(columns, 0))] = self.colour


class SmallGame(gymnasium.Env[Picture, Any]):
    """A game of three lives, at 30 frames a second, whose observation is its picture."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 30}  # noqa: RUF012
    ACTIONS: ClassVar[tuple[str, ...]]
    SIZE: ClassVar[tuple[int, int]]
    GROUND: ClassVar[Colour]

    def __init__(self, render_mode: str | None = None) -> None:
        self.render_mode = render_mode
        self.action_space = gymnasium.spaces.Discrete(len(self.ACTIONS))
        self.observation_space = gymnasium.spaces.Box(0, 255, (*self.SIZE[::-1], 3), np.uint8)

    def get_action_meanings(self) -> list[str]:
        return list(self.ACTIONS)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Picture, dict[str, Any]]:
        super().reset(seed=seed)
        self.score, self.lives = 0, LIVES
        self.start_life()
        self.start_game()
        return self.render(), {"lives": self.lives}

    def step(self, action: int) -> tuple[Picture, float, bool, bool, dict[str, Any]]:
        points, is_hit = self.advance(self.ACTIONS[action]) if self.lives else (0, False)
        self.score, self.lives = self.score + points, self.lives - is_hit
        if is_hit and self.lives:
            self.start_life()
        return self.render(), float(points), not self.lives, False, {"lives": self.lives}

    def render(self) -> Any:
        picture = np.full((*self.SIZE[::-1], 3), self.GROUND, np.uint8)
        for thing in *self.scenery(), *self.things():
            thing.draw(picture)
        picture[:BAR] = 0
        for place, digit in enumerate(reversed(str(self.score))):
            dots = [[int(row) >> bit & 1 for bit in (2, 1, 0)] for row in DIGITS[int(digit)]]
            left = 48 - 8 * place
            picture[3:13, left : left + 6][np.kron(dots, np.ones((2, 2))) > 0] = INK
        for spare in range(self.lives - 1):
            Thing("life", self.SIZE[0] - 40 + 10 * spare, 5, 6, 6, INK, True).draw(picture)
        return picture

    @abstractmethod
    def start_life(self) -> None:
        """Puts the player and its dangers where they begin."""

    @abstractmethod
    def start_game(self) -> None:
        """Lays out what a lost life leaves as it is."""

    @abstractmethod
    def advance(self, action: str) -> tuple[int, bool]:
        """Runs one frame, and gives its points and whether it cost a life."""

    @abstractmethod
    def scenery(self) -> list[Thing]:
        """What is drawn behind the objects."""

    @abstractmethod
    def things(self) -> list[Thing]:
        """The objects as the picture has them, the player last. They are a tracker's truth."""


def direction(action: str) -> tuple[int, int]:
    return ("RIGHT" in action) - ("LEFT" in action), ("DOWN" in action) - ("UP" in action)
