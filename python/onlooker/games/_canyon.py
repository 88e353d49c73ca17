"""A game that scrolls."""

from dataclasses import replace

from ._game import BAR, SmallGame, Thing, direction

WIDTH, HEIGHT = 256, 128
# The world is a loop of this length.
LENGTH = 768
# The rows between the cliffs.
TOP, BOTTOM = 36, 108
CLIFFS = [
    Thing("cliff", 32 * at, top, 32, height, (140, 76, 52))
    for at in range(LENGTH // 32)
    for depth in [6 + (at * at * 5 + at * 3) % 13]
    for top, height in ((BAR, depth), (HEIGHT - depth, depth))
]


class Canyon(SmallGame):
    """Fly along a canyon for gems, between mines.

    - The stick moves the player 2 pixels a frame. The camera keeps it in the middle from side to
      side, and it cannot go within the cliffs' rows.
    - Touching one of the ten gems gives 10 points, and it comes back out of sight.
    - The four mines go up and down 1 pixel a frame, and turn at the cliffs' rows.
    - Touching a mine costs a life, and the player and the mines go back to where they began.
    """

    ACTIONS = ("NOOP", "UP", "RIGHT", "LEFT", "DOWN", "UPRIGHT", "UPLEFT", "DOWNRIGHT", "DOWNLEFT")
    SIZE = (WIDTH, HEIGHT)
    GROUND = (226, 190, 140)

    def start_life(self) -> None:
        self.camera, self.player = 0, Thing("player", 120, 68, 16, 8, (30, 80, 200))
        places = ((40, 40), (216, 90), (408, 60), (600, 76))
        self.mines = [Thing("mine", x, y, 10, 10, (40, 40, 40), True) for x, y in places]
        self.headings = [1, -1, 1, -1]

    def start_game(self) -> None:
        self.gems = [self._gem(0) for _ in range(10)]

    def _gem(self, least: int) -> Thing:
        """One that is at least so far past the camera, and clear of the player's start."""
        x = int(self.np_random.integers(max(least, 150), LENGTH - 8))
        y = int(self.np_random.integers(TOP, BOTTOM - 8))
        return Thing("gem", (self.camera + x) % LENGTH, y, 8, 8, (20, 160, 90), True)

    def _seen(self, thing: Thing) -> Thing:
        return replace(thing, x=(thing.x - self.camera + 32) % LENGTH - 32)

    def advance(self, action: str) -> tuple[int, bool]:
        (across, down), player = direction(action), self.player
        self.camera = (self.camera + 2 * across) % LENGTH
        player.y = min(max(player.y + 2 * down, TOP), BOTTOM - player.height)
        for at, mine in enumerate(self.mines):
            if not TOP <= mine.y + self.headings[at] <= BOTTOM - mine.height:
                self.headings[at] *= -1
            mine.y += self.headings[at]
        taken = [player.touches(self._seen(gem)) for gem in self.gems]
        self.gems = [self._gem(WIDTH) if gone else gem for gem, gone in zip(self.gems, taken)]
        return 10 * sum(taken), any(player.touches(self._seen(mine)) for mine in self.mines)

    def scenery(self) -> list[Thing]:
        return [cliff for cliff in map(self._seen, CLIFFS) if cliff.x < WIDTH]

    def things(self) -> list[Thing]:
        seen = map(self._seen, [*self.gems, *self.mines])
        return [*(thing for thing in seen if -thing.width < thing.x < WIDTH), self.player]
