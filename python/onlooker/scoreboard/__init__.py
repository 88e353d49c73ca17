"""The Atari 100k scoreboard: `python -m onlooker.scoreboard FOLDER`."""
