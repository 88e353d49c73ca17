"""Python and the command give identical results on the same files."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import SAMPLES, command

import onlooker


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).rglob("*.*")}


@pytest.mark.parametrize("kind", ["sprite", "difference"])
def test_track(play, kind):
    command("track", SAMPLES[0], "-o", "tracks.csv", "--tracker", kind)
    tracker = pickle.loads(pickle.dumps(onlooker.Tracker.fit([play], tracker=kind)))
    if kind == "sprite":
        tracker.save_sheet("ours.png")
        assert Path("ours.png").read_bytes() == Path("tracks.sprites.png").read_bytes()
    expected = pd.read_csv("tracks.csv", dtype={"value": float})
    pd.testing.assert_frame_equal(pd.DataFrame(tracker.track(play)), expected)


def test_learn_evaluate_and_explain(model):
    command("learn", SAMPLES[0], "-o", "theirs.toml")
    model.save("ours.toml")
    assert Path("ours.toml").read_text() == Path("theirs.toml").read_text()
    loaded = onlooker.load("theirs.toml")
    scores = command("eval", "ours.toml", SAMPLES[3], "--json")
    assert model.evaluate([onlooker.open(SAMPLES[3])]) == loaded.evaluate(SAMPLES[3]) == scores
    assert model.explain(page="rules.html") == command("explain", "ours.toml", "--json")
    assert "computer" in Path("rules.html").read_text()
    assert str(model) == command("explain", "ours.toml", "--no-page").rstrip()
    assert "data:image/png" in model._repr_html_() and "computer" in model._repr_html_()
    assert model.tracker._repr_png_().startswith(b"\x89PNG")


def test_pairs(play):
    command("learn", SAMPLES[0], "-o", "pairs.toml", "--reduce", "cnn", "--seed", 3)
    pairs = onlooker.learn(play, model="pairs", reduce="cnn", seed=3)
    assert pairs.text == Path("pairs.toml").read_text()
    assert pairs._repr_html_() is None


def test_summary_and_audit(play):
    summary = command("summary", SAMPLES[0], "--json", "--report", "theirs")
    assert onlooker.summary([play], report="ours") == summary and files("ours") == files("theirs")
    scores = [episode["score"] for episode in summary["sessions"][0]["episodes"]]
    assert pd.DataFrame(onlooker.episodes(play))["score"].tolist() == scores
    audit = command("audit", SAMPLES[0], "--json", "-o", "theirs.html")
    assert onlooker.audit(play, page="ours.html") == audit
    assert Path("ours.html").read_text() == Path("theirs.html").read_text()


def test_overlays(play):
    command("export", SAMPLES[0], "-o", "theirs.gif", "--frames", "300..310", "--overlay", "tracks")
    play.save("ours.gif", frames=range(300, 310), overlay="tracks")
    assert Path("ours.gif").read_bytes() == Path("theirs.gif").read_bytes()


def test_map_and_route(play):
    flags = "-o", "theirs.json", "--graph-only", "--json"
    learned = onlooker.map(play, entity="ball", nodes=12)
    assert learned.summary == command("map", SAMPLES[0], "--entity", "ball", "--nodes", 12, *flags)
    learned.save("ours.json")
    assert Path("ours.json").read_text() == Path("theirs.json").read_text()
    route = command("route", "ours.json", "--from", "30,50", "--to", "120,170", "--json")
    assert pickle.loads(pickle.dumps(learned)).route((30, 50), (120, 170)) == route
    assert onlooker.Map.load("ours.json").nodes.shape == (learned.summary["nodes"], 2)

    turn = np.arange(600) / 10
    ring = pd.DataFrame({"t": turn, "x": 500 * np.cos(turn), "y": 500 * np.sin(turn)})
    ring.to_csv("ring.csv", index=False)
    theirs = command("map", "ring.csv", "--nodes", 8, "-o", "theirs/ring.json", "--json")
    assert onlooker.map(ring, nodes=8, out="ours/ring.json").summary == theirs
    assert files("ours") == files("theirs") and "ring.png" in files("ours")


def test_imitate_play_and_judge(play):
    flags = "--decisions", 2, "--restarts", 1, "--iterations", 5, "--no-page"
    command("imitate", "learn", SAMPLES[0], "-o", "theirs.toml", *flags)
    imitator = onlooker.imitate(play, decisions=2, restarts=1, iterations=5, page="ours.html")
    assert "data:image" in Path("ours.html").read_text()
    imitator.save("ours.toml")
    assert Path("ours.toml").read_text() == Path("theirs.toml").read_text()
    imitator = pickle.loads(pickle.dumps(onlooker.Imitator.load("ours.toml")))
    assert imitator.score(SAMPLES[1]) == command(
        "imitate", "score", "ours.toml", SAMPLES[1], "--json"
    )
    command("imitate", "play", "ours.toml", "-o", "theirs.olr", "--headless", "--frames", 1200)
    played = onlooker.record("pong", "ours.olr", player=imitator, frames=1200)
    assert Path("ours.olr").read_bytes() == Path("theirs.olr").read_bytes()
    theirs = command("imitate", "judge", "ours.toml", SAMPLES[1], "--played", "ours.olr", "--json")
    assert imitator.judge(SAMPLES[1], played, out="ours") == theirs
    assert files("ours").keys() == files("judgement").keys()


def test_arrays_are_read_as_a_file_of_them(play):
    frames, actions = play[100:300], play.actions[100:299]
    np.savez("run.npz", frames=frames, actions=actions)
    flags = "--game", "pong", "--frame-skip", 4, "--align", "taken-on", "--action-set", "full"
    command("import", "run.npz", "-o", "theirs.olr", *flags)
    settings = {"game": "pong", "frame_skip": 4, "align": "taken-on", "action_set": "full"}
    onlooker.from_arrays(frames, actions, **settings).save("arrays.olr")
    onlooker.open("run.npz", **settings).save("file.olr")
    assert len({Path(f"{name}.olr").read_bytes() for name in ("theirs", "arrays", "file")}) == 1


def test_experiments():
    assert onlooker.experiments() == command("experiment", "list", "--json")
    results = onlooker.experiment("sgng-evolution", out="ours", quick=True, seed=1)
    assert results == command("experiment", "sgng-evolution", "--quick", "--seed", 1, "--json")
    assert results == json.loads(Path("ours/sgng-evolution/results.json").read_text())
    assert "onlooker.experiment(" in Path("ours/index.html").read_text()
    assert (
        "onlooker experiment sgng-evolution --quick"
        in Path("onlooker-results/index.html").read_text()
    )
