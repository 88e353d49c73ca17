"""The wheel as a whole: its command, its docs, its stubs, and what long calls do."""

import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from conftest import PROJECT, SAMPLES, command

import onlooker


def python(*words):
    done = subprocess.run(
        [sys.executable, *map(str, words)], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_wheel_is_what_is_tested():
    assert not Path(onlooker.__file__).is_relative_to(PROJECT)
    assert python("-m", "onlooker", "--version").split() == ["onlooker", onlooker.__version__]


def test_demo_runs():
    assert "computer" in command("demo")
    assert len(onlooker.open("onlooker-results/recordings/pong-scripted-1.olr")) == 4561


@pytest.mark.parametrize(("page", "count"), [("python.md", 4), ("agent.md", 1)])
def test_the_examples_in_the_docs_run(page, count):
    blocks = re.findall(r"```python\n(.*?)```", (PROJECT / "docs" / page).read_text(), re.DOTALL)
    assert len(blocks) >= count
    python("-c", "\n".join(blocks))


def test_the_readme_s_example_runs():
    [block] = re.findall(r"```python\n(.*?)```", (PROJECT / "README.md").read_text(), re.DOTALL)
    Path("me.olr").write_bytes((PROJECT / "recordings/pong-scripted-1.olr").read_bytes())
    python("-c", block + "env.reset(); env.step(0)")


def test_the_training_example_runs():
    flags = "--frames", 2000, "--generations", 1, "--games", 1
    assert "real Pong: [" in python(PROJECT / "python/examples/train_pong.py", *flags)


def test_the_stubs_are_true():
    python("-m", "mypy.stubtest", "_onlooker.native", "--concise")


def test_a_core_that_crashes_is_an_exception():
    Path("rom.txt").write_text("pattern crash=70")
    with pytest.raises(onlooker.Error, match="70 frames.*crashed"):
        onlooker.record("rom.txt", "out.olr", core=os.environ["ONLOOKER_TEST_CORE"])
    assert len(onlooker.open("out.olr")) == 70


def test_ctrl_c_ends_a_long_call_and_leaves_no_file(play):
    """The thread that sends it can only run if the call has released the interpreter's lock."""
    finished = threading.Event()
    # A shell's background jobs start with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def interrupt():
        while not finished.wait(0.01):
            if any(path.stat().st_size for path in Path().glob("frames/*/*.png")):
                return os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            play.save("frames/")
    finally:
        finished.set()
    assert not list(Path("frames").glob("*.png"))
    assert onlooker.Tracker.fit(play).kinds


def test_a_notebook_shows_progress(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    monkeypatch.setattr(onlooker._jobs, "QUIET_SECONDS", 0.001)
    onlooker.summary(SAMPLES)
    assert "summarising, frames read" in capsys.readouterr().err
