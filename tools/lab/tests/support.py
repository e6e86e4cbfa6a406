# SPDX-License-Identifier: GPL-2.0
"""Runs make as a user would."""
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from lab import LAB, TOP, depends

BASE = os.environ.get("LINUX", "6.12")
# For tests that run on any board. Each board has its own suite, whose result is kept apart.
BOARD = os.environ.get("BOARD_UNDER_TEST")
BUSY = "sh -c 'i=0; while [ $i -lt 3000 ]; do i=$((i + 1)); done'"
CHAINS = "perf script -F comm,ip,sym,dso"


def counts(text):
    return [int(line.split(",")[0]) for line in text.splitlines() if re.match(r"\d+,", line)]


class LabTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="lab test ")
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)

    def make(self, command, top=TOP, **variables):
        words = [f"{name}={value}" for name, value in variables.items()]
        depends.on_sources([TOP / "Makefile", LAB / "setup-host"])
        # A copy of the checkout would report its own files as sources.
        env = os.environ if top == TOP else {**os.environ, depends.VARIABLE: ""}
        return subprocess.run(["make", command, *words], cwd=top, env=env, text=True,
                              errors="replace", stdin=subprocess.DEVNULL, capture_output=True)

    def succeeds(self, done):
        self.assertEqual(done.returncode, 0, done.stdout[-2000:] + done.stderr[-2000:])
        return done.stdout

    def fails(self, done, cause):
        self.assertNotEqual(done.returncode, 0)
        errors = [line for line in done.stderr.splitlines() if line.startswith("error: ")]
        self.assertEqual(len(errors), 1, done.stderr)
        self.assertIn(cause, errors[0])
        self.assertNotIn("Traceback", done.stderr)

    def guest(self, script, **variables):
        file = self.scratch / "script.sh"
        file.write_bytes(script if isinstance(script, bytes) else script.encode())
        return self.make("guest", SCRIPT=file, **variables)

    def output(self, script, **variables):
        return self.succeeds(self.guest(script, **variables))
