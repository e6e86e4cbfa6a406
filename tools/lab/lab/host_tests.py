# SPDX-License-Identifier: GPL-2.0
"""Runs the tests in tests/, which are programs for the host and report in TAP."""
import os
import subprocess
import sys
from pathlib import Path

from . import LAB, root, tap, userspace
from .tap import Result

UNWINDER_TESTS = ("frame_pointer_walks", "arm_walks", "arm_habits", "mips_rules", "loongarch_rules",
                  "csky_rules")


def _run(program: Path) -> list[Result]:
    return tap.parse(subprocess.run(root.command([root.inside(program)]), stdout=subprocess.PIPE,
                                    stderr=subprocess.STDOUT, text=True).stdout)


def unwinder() -> list[Result]:
    return [result for name in UNWINDER_TESTS for result in _run(userspace.unwinder() / name)]


def mips_events(base: str) -> list[Result]:
    return _run(userspace.mips_events(base) / "compare")


def csky_registers() -> list[Result]:
    return _run(userspace.csky_registers() / "check")


def python(names: str, base: str, board: str) -> list[Result]:
    """names: unittest's modules and classes. The board is for tests that run on any."""
    done = subprocess.run([sys.executable, LAB / "tests/run.py", *names.split()], text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          env={**os.environ, "LINUX": base, "BOARD_UNDER_TEST": board})
    return tap.parse(done.stdout)
