# SPDX-License-Identifier: GPL-2.0
"""The lab: builds kernels, perf and QEMU, and runs them together."""
from pathlib import Path

LAB = Path(__file__).resolve().parents[1]
TOP = LAB.parents[1]


class LabError(Exception):
    """A failure that one line explains to the user."""
