"""The figures that a score stands beside.

Random and human scores are as tabulated in DeepMind's dqn_zoo. Each method's is its mean after
100,000 steps, from the result files of IRIS (Micheli et al. 2023; also for SimPLe, Kaiser et al.
2020) and of BBF (Schwarzer et al. 2023).
"""

METHODS = ("SimPLe", "IRIS", "BBF")
# Random play's, a person's, and for the 26 games of Atari 100k each method's.
SCORES: dict[str, tuple[float, ...]] = {
    "alien": (227.8, 7127.7, 616.9, 420, 1174.1),
    "amidar": (5.8, 1719.5, 74.3, 143, 242.2),
    "assault": (222.4, 742, 527.2, 1524.4, 2101.1),
    "asterix": (210, 8503.3, 1128.3, 853.6, 4147.3),
    "bank_heist": (14.2, 753.1, 34.2, 53.1, 671.9),
    "battle_zone": (2360, 37187.5, 4031.2, 13074, 25698.8),
    "boxing": (0.1, 12.1, 7.8, 70.1, 86.3),
    "breakout": (1.7, 30.5, 16.4, 83.7, 357),
    "chopper_command": (811, 7387.8, 979.4, 1565, 7493.9),
    "crazy_climber": (10780.5, 35829.4, 62583.6, 59324.2, 56893.3),
    "demon_attack": (152.1, 1971, 208.1, 2034.4, 13399.1),
    "freeway": (0, 29.6, 16.7, 31.1, 25.7),
    "frostbite": (65.2, 4334.7, 236.9, 259.1, 2708.3),
    "gopher": (257.6, 2412.5, 596.8, 2236.1, 1415.2),
    "hero": (1027, 30826.4, 2656.6, 7037.4, 7892.1),
    "jamesbond": (29, 302.8, 100.5, 462.7, 1194.6),
    "kangaroo": (52, 3035, 51.2, 838.2, 6490.1),
    "krull": (1598, 2665.5, 2204.8, 6616.4, 8303.2),
    "kung_fu_master": (258.5, 22736.3, 14862.5, 21759.8, 18075.6),
    "ms_pacman": (307.3, 6951.6, 1480, 999.1, 2095.4),
    "pong": (-20.7, 14.6, 12.8, 14.6, 16.4),
    "private_eye": (24.9, 69571.3, 35, 100, 41.6),
    "qbert": (163.9, 13455, 1288.8, 745.7, 4216.9),
    "road_runner": (11.5, 7845, 5640.6, 9614.6, 32922.5),
    "seaquest": (68.4, 42054.7, 683.3, 661.3, 1150.1),
    "up_n_down": (533.4, 11693.2, 3350.3, 3546.2, 11768.5),
    "asteroids": (719.1, 47388.7),
    "atlantis": (12850, 29028.1),
    "beam_rider": (363.9, 16926.5),
    "bowling": (23.1, 160.7),
    "enduro": (0, 860.5),
    "ice_hockey": (-11.2, 0.9),
    "space_invaders": (148, 1668.7),
    "time_pilot": (3568, 5229.2),
    "tutankham": (11.4, 167.6),
    "yars_revenge": (3092.9, 54576.9),
    "zaxxon": (32.5, 9173.3),
}
GAMES = tuple(game for game, scores in SCORES.items() if len(scores) > 2)


def normalised(game: str, score: float) -> float | None:
    """0 for random play's score, and 1 for the person's. None where those are not known."""
    if game not in SCORES:
        return None
    random, human = SCORES[game][:2]
    return (score - random) / (human - random)
