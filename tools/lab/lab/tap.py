# SPDX-License-Identifier: GPL-2.0
"""Test results, and reading them from kselftest's TAP and KUnit's KTAP."""
import re
from dataclasses import dataclass
from typing import Literal


@dataclass
class Result:
    name: str
    verdict: Literal["passed", "failed", "skipped"]
    detail: str = ""


def parse(text: str, indent: str = "") -> list[Result]:
    """The results at one level of nesting, each failure with the lines that led up to it."""
    results, since = [], 0
    pattern = rf"^{indent}(not )?ok \d+ (.*?)(?: # SKIP ?(.*))?$"
    for line in re.finditer(pattern, text, re.MULTILINE):
        if line[1]:
            results.append(Result(line[2], "failed", text[since:line.start()].strip()))
        elif line[3] is not None:
            results.append(Result(line[2], "skipped", line[3]))
        else:
            results.append(Result(line[2], "passed"))
        since = line.end()

    planned = sum(map(int, re.findall(rf"^{indent}1\.\.(\d+)$", text, re.MULTILINE)))
    if not results or len(results) != planned:
        results.append(Result("plan", "failed",
                              f"{len(results)} of {planned} reported\n{text[since:].strip()}"))
    return results
