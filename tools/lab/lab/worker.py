# SPDX-License-Identifier: GPL-2.0
"""The process in which results.py has one piece of work done, so that its reads can be told apart.

It takes a pickled function from stdin, and pickles the value or the error to the file that its
argument names.
"""
import os
import pickle
import signal
import sys
import threading
from pathlib import Path

from patchset import SeriesError

from . import LabError, root


def _die_with_parent() -> None:
    """The parent holds stdin open. This process leads a group with all that it has started."""
    os.read(sys.stdin.fileno(), 1)
    os.killpg(os.getpid(), signal.SIGKILL)


def main() -> None:
    work = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    try:
        # Everything depends on the build root, even if only a cached build has asked for it.
        root.path()
        value = work()
    except (LabError, SeriesError, OSError) as error:
        value = error
    Path(sys.argv[1]).write_bytes(pickle.dumps(value))


main()
