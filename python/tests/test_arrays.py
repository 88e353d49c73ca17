"""Play as arrays, live tracking, and input that is wrong."""

import pickle

import numpy as np
import pandas as pd
import pytest
from conftest import SAMPLES, command

import onlooker

LAYOUTS = {
    "list": list,
    "fortran": np.asfortranarray,
    "reversed strides": lambda frames: frames[..., ::-1].copy()[..., ::-1],
    "floats": lambda frames: frames / 255,
    "wide, big-endian": lambda frames: frames.astype(">i4"),
}


def test_random_access_agrees_with_an_export(play):
    command("export", SAMPLES[0], "-o", "part.npz", "--frames", "1000..1100")
    saved = np.load("part.npz")
    frames = saved["frames"]
    for at in np.random.default_rng(0).permutation(100):
        assert np.array_equal(play[1000 + at], frames[at])
    assert np.array_equal(play[1099:999:-1], frames[::-1])
    assert np.array_equal(play[[1003, 1001]], frames[[3, 1]])
    assert np.array_equal(play.actions[1000:1100], saved["actions"])
    assert (len(play), play[-1].dtype, play[:0].shape[0]) == (4561, np.uint8, 0)
    assert play.rewards is None and not play.terminations.any()
    assert np.array_equal(pickle.loads(pickle.dumps(play))[1050], frames[50])
    with pytest.raises(IndexError, match="4561"):
        play[4561]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_other_layouts_are_converted(play, model, layout):
    frames = play[500:520]
    other = LAYOUTS[layout](frames)
    made = onlooker.from_arrays(other, np.zeros(20, int), frame_skip=1, align="led-to")
    assert np.array_equal(made, frames)
    plain, converted = model.tracker.start(), model.tracker.start()
    assert [converted.step(it) for it in other] == [plain.step(it) for it in frames]


def test_live_tracking_is_offline_tracking(play, model):
    live = model.tracker.start()
    rows = [it for at in range(1500) for it in live.step(play[at], play.actions[at])]
    ours = pd.DataFrame(rows).drop(columns="value")
    theirs = pd.DataFrame(model.tracker.track(play)).query("frame < 1500")[ours.columns]
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False)
    assert {"ball", "player", "computer"} <= set(ours["entity"])
    assert live.status.score is not None


def test_wrong_frames_are_refused_by_name(play, model):
    frame, live = play[500], model.tracker.start()
    wrong = [frame.transpose(2, 0, 1), frame.transpose(1, 0, 2), frame[:0], frame[None], None, "x"]
    for it in [*wrong, frame * np.nan, frame.astype(int) - 300, frame.astype(complex), [[1], []]]:
        with pytest.raises(onlooker.Error, match="`frame`"):
            live.step(it)
    for action in (-1, 18):
        with pytest.raises(onlooker.Error, match="`action`"):
            live.step(frame, action)
    assert live.step(frame)


def test_wrong_arrays_are_refused_by_name(play):
    frames = play[:4]
    for arguments, settings, words in [
        (([],), {}, "`frames` is empty"),
        ((5,), {}, "`frames`"),
        (([frames[0], frames[1, :9]],), {}, r"`frames\[1\]`"),
        ((np.zeros(7),), {}, "`frames`"),
        ((frames.astype(object),), {}, "dtype object"),
        ((frames, [0]), {}, "4 frames but 1 actions"),
        ((frames, [0, 1, 2, 99]), {}, "99"),
        ((frames, [0.5] * 4), {}, "`actions`"),
        ((frames, [0] * 4), {"align": "both"}, "taken-on"),
        ((frames, [0] * 4), {"frame_skip": 0}, "frame skip"),
        ((frames, [0] * 4), {"frame_skip": (2, 5)}, "frame_skip=3"),
        ((frames, [0] * 4), {"game": "pongg"}, "pongg"),
    ]:
        with pytest.raises(onlooker.Error, match=words):
            onlooker.from_arrays(*arguments, **settings)


def test_the_librarys_messages_arrive(play, model):
    for read in (onlooker.open, onlooker.load):
        with pytest.raises(FileNotFoundError, match="absent"):
            read("absent")
    model.save("pong.toml")
    with pytest.raises(onlooker.Error, match="force=True"):
        model.save("pong.toml")
    with pytest.raises(onlooker.Error, match="not an Onlooker recording"):
        onlooker.open("pong.toml")
    with pytest.raises(onlooker.Error, match="`plays` is empty"):
        onlooker.learn([])
    with pytest.warns(onlooker.Notice, match="no actions") as heard:
        onlooker.from_arrays(play[:3])
    assert heard[0].filename == __file__
