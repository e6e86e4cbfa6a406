# SPDX-License-Identifier: GPL-2.0
"""The lab: builds kernels, perf and QEMU, and runs them together."""
import os
from pathlib import Path

LAB = Path(__file__).resolve().parents[1]
TOP = LAB.parents[1]
CACHE = Path(os.environ.get("CACHE") or
             Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "embedded-perf"
             ).expanduser().resolve()


class LabError(Exception):
    """A failure that one line explains to the user."""
