# SPDX-License-Identifier: GPL-2.0
"""Progress on stderr and a log file for each long step."""
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

from . import LabError

CAUSE = re.compile(r"\berror:|^E: |^bwrap: |undefined reference|\*\*\* ", re.IGNORECASE)


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Step:
    def __init__(self, name: str, log: Path) -> None:
        self.name = name
        self.log = log
        self.started = time.monotonic()

    def __enter__(self) -> "Step":
        self.log.write_text("")
        note(f"{self.name}: building")
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if not error:
            note(f"{self.name}: done in {self._elapsed()}")

    def run(self, argv: list[str]) -> None:
        """Run a command into the log; fail with its cause and the log's path."""
        with self.log.open("a") as log:
            print("$", shlex.join(argv), file=log, flush=True)
            first_line = len(self._lines())
            with subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as child:
                try:
                    self._follow(child)
                finally:
                    child.terminate()
        if child.returncode:
            cause = _cause(self._lines()[first_line:])
            raise LabError(f"{self.name} failed: {cause} (log: {self.log})")

    def _follow(self, child: "subprocess.Popen[bytes]") -> None:
        terminal = sys.stderr.isatty()
        while True:
            try:
                child.wait(1 if terminal else 30)
                break
            except subprocess.TimeoutExpired:
                line = f"{self.name}: {self._elapsed()} {self._lines()[-1].strip()}"[:79]
                print(f"\r\033[K{line}" if terminal else f"{line}\n",
                      end="", file=sys.stderr, flush=True)
        if terminal:
            print("\r\033[K", end="", file=sys.stderr)

    def _lines(self) -> list[str]:
        return self.log.read_text(errors="replace").splitlines()

    def _elapsed(self) -> str:
        return "%d:%02d" % divmod(int(time.monotonic() - self.started), 60)


def _cause(lines: list[str]) -> str:
    if any("No space left on device" in line for line in lines):
        return "the disk is full"
    causes = [line for line in lines if CAUSE.search(line)] or lines[-1:] or ["no output"]
    return causes[0].strip()[:300]
