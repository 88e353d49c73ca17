"""The native module, its exceptions, and the `onlooker` command.

They stand apart from `onlooker` so that the command starts without importing numpy.
"""

import functools
import os
import signal
import sys
from pathlib import Path


class Error(ValueError):
    """A call failed. The message names the file or argument, the cause and the fix."""

    __module__ = "onlooker"


class MissingFile(Error, FileNotFoundError):
    """A file that a call needs is not there."""

    __module__ = "onlooker"


@functools.cache
def find_program() -> None:
    """Tells the library where pip put the command, which hosts each emulator core."""
    from importlib import metadata

    from . import native

    try:
        files = metadata.files("onlooker") or []
    except metadata.PackageNotFoundError:
        return
    for file in files:
        if file.name == "onlooker" and Path(file.locate()).is_file():
            native.set_program(Path(file.locate()).resolve())


def main() -> int:
    """Runs the `onlooker` command."""
    from . import native

    # Python's handler would only set a flag that nothing reads until the command ends.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if os.path.basename(sys.argv[0]) == "onlooker":
        native.set_program(os.path.abspath(sys.argv[0]))
    else:
        find_program()
    return native.run_command(["onlooker", *sys.argv[1:]])
