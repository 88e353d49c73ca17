"""A game seen from above, with pickups and walls."""

from dataclasses import replace

from ._game import BAR, SmallGame, Thing, direction

WALLS = [
    Thing("wall", *box, (120, 88, 56))
    for box in (
        *((0, BAR, 192, 4), (0, 140, 192, 4), (0, BAR, 4, 128), (188, BAR, 4, 128)),
        *((48, 48, 6, 40), (108, 96, 44, 6)),
    )
]


def _is_free(thing: Thing) -> bool:
    return not any(thing.touches(wall) for wall in WALLS)


class Orchard(SmallGame):
    """Pick apples, and keep away from the wasp.

    - The stick moves the player 2 pixels a frame, and walls stop it.
    - Touching one of the four apples gives 1 point, and it comes back at a random free place.
    - The wasp flies 1 pixel a frame along both axes, and bounces off walls.
    - Touching the wasp costs a life, and both go back to where they began.
    """

    ACTIONS = ("NOOP", "UP", "RIGHT", "LEFT", "DOWN")
    SIZE = (192, 144)
    GROUND = (24, 72, 40)

    def start_life(self) -> None:
        self.player = Thing("player", 90, 70, 10, 10, (90, 170, 255))
        self.wasp, self.heading = Thing("wasp", 20, 110, 12, 8, (250, 210, 40), True), [1, -1]

    def start_game(self) -> None:
        self.apples: list[Thing] = []
        self._grow()

    def _grow(self) -> None:
        while len(self.apples) < 4:
            x, y = (int(self.np_random.integers(BAR, side - 8)) for side in self.SIZE)
            apple = Thing("apple", x, y, 8, 8, (230, 50, 50), True)
            room = replace(apple, x=x - 4, y=y - 4, width=16, height=16)
            if _is_free(room) and not any(map(room.touches, [self.player, *self.apples])):
                self.apples.append(apple)

    def advance(self, action: str) -> tuple[int, bool]:
        across, down = direction(action)
        moved = replace(self.player, x=self.player.x + 2 * across, y=self.player.y + 2 * down)
        self.player = moved if _is_free(moved) else self.player
        wasp, heading = self.wasp, self.heading
        heading[0] *= 1 if _is_free(replace(wasp, x=wasp.x + heading[0])) else -1
        wasp.x += heading[0]
        heading[1] *= 1 if _is_free(replace(wasp, y=wasp.y + heading[1])) else -1
        wasp.y += heading[1]
        self.apples = [apple for apple in self.apples if not apple.touches(self.player)]
        points = 4 - len(self.apples)
        self._grow()
        return points, self.player.touches(wasp)

    def scenery(self) -> list[Thing]:
        return WALLS

    def things(self) -> list[Thing]:
        return [*self.apples, self.wasp, self.player]
