"""Waits for the library's long calls, with progress, warnings and Ctrl-C."""

from __future__ import annotations

import json
import os
import sys
import traceback
import warnings
from typing import Any, TypeVar

from tqdm import tqdm

from _onlooker import native

T = TypeVar("T")
Json = dict[str, Any]

TURN_MILLISECONDS = 50
# Long enough for a cancelled call to remove its unfinished files.
TIDY_MILLISECONDS = 500
QUIET_SECONDS = 1


class Notice(UserWarning):
    """Something to know about how play was read, or about what was learned from it."""


def notify(text: str) -> None:
    """Warns at the line that called into this package."""
    stack, own = traceback.walk_stack(sys._getframe()), os.path.dirname(__file__)
    inside = (os.path.dirname(frame.f_code.co_filename) == own for frame, _ in stack)
    level = next((at for at, is_inside in enumerate(inside, 1) if not is_inside), 1)
    warnings.warn(text, Notice, stacklevel=level)


def run(job: native.Job[T], label: str) -> T:
    """The job's result. A bar shows on a terminal or in a notebook, if it takes a while."""
    try:
        if (result := job.wait(TURN_MILLISECONDS)) is not None:
            return result
        # None leaves it to whether standard error is a terminal.
        disable = False if "ipykernel" in sys.modules else None
        with tqdm(delay=QUIET_SECONDS, leave=False, disable=disable, miniters=0, unit="") as bar:
            while (result := job.wait(TURN_MILLISECONDS)) is None:
                stage, done, bar.total = job.stage()
                bar.set_description(f"{label}, {stage}" if stage else label, refresh=False)
                bar.update(done - bar.n)
                for note in job.notes():
                    notify(note)
        return result
    except BaseException:
        job.cancel(TIDY_MILLISECONDS)
        raise
    finally:
        for note in job.notes():
            notify(note)


def run_json(job: native.Job[str], label: str) -> Json:
    result: Json = json.loads(run(job, label))
    return result
