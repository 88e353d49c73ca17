"""A game of platforms and gravity."""

from ._game import SmallGame, Thing, direction

WIDTH = 224
PLATFORMS = [
    Thing("platform", *box, 6, (150, 150, 170))
    for box in ((0, 154, WIDTH), (20, 126, 60), (140, 126, 60), (84, 98, 56))
]


class Ledges(SmallGame):
    """Jump for coins, and over the barrel.

    - Left and Right move the player 2 pixels a frame, and the picture's sides stop it.
    - Fire on a platform makes it jump at 8 pixels a frame upward. Gravity adds 1 each frame, and it
      lands on a platform only from above.
    - Touching one of the two coins gives 5 points, and it comes back over a random platform.
    - The barrel rolls left along the floor at 1 pixel a frame, and comes back on the right.
    - Touching the barrel costs a life, and both go back to where they began.
    """

    ACTIONS = ("NOOP", "FIRE", "RIGHT", "LEFT", "RIGHTFIRE", "LEFTFIRE")
    SIZE = (WIDTH, 160)
    GROUND = (20, 24, 64)

    def start_life(self) -> None:
        self.player, self.fall = Thing("player", 40, 140, 8, 14, (255, 120, 90)), 0
        self.barrel = Thing("barrel", 200, 144, 10, 10, (170, 110, 40), True)

    def start_game(self) -> None:
        self.coins: list[Thing] = []
        self._mint()

    def _mint(self) -> None:
        while len(self.coins) < 2:
            under = PLATFORMS[self.np_random.integers(len(PLATFORMS))]
            x = under.x + int(self.np_random.integers(under.width - 6))
            coin = Thing("coin", x, under.y - 20, 6, 8, (255, 225, 60), True)
            if all(abs(x - other.x) > 16 for other in [self.player, *self.coins]):
                self.coins.append(coin)

    def advance(self, action: str) -> tuple[int, bool]:
        player, feet = self.player, self.player.y + self.player.height
        player.x = min(max(player.x + 2 * direction(action)[0], 0), WIDTH - player.width)
        under = [ledge for ledge in PLATFORMS if -player.width < player.x - ledge.x < ledge.width]
        room = min(ledge.y - feet for ledge in under if ledge.y >= feet)
        is_jumping = "FIRE" in action and room == 0 and self.fall >= 0
        self.fall = -8 if is_jumping else min(self.fall + 1, room)
        player.y += self.fall
        self.barrel.x = (self.barrel.x - 1) % (WIDTH - self.barrel.width)
        self.coins = [coin for coin in self.coins if not coin.touches(player)]
        points = 5 * (2 - len(self.coins))
        self._mint()
        return points, player.touches(self.barrel)

    def scenery(self) -> list[Thing]:
        return PLATFORMS

    def things(self) -> list[Thing]:
        return [*self.coins, self.barrel, self.player]
