# SPDX-License-Identifier: GPL-2.0
"""make check and make check-all: runs the suites side by side and counts their results."""
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from patchset import SeriesError

from . import LabError, results
from .tap import Result

LONGEST_DETAIL = 80


@dataclass
class Suite:
    """The work returns the results, or figures from which the judge makes them."""
    name: str
    work: results.Work
    judge: Callable[[Any], list[Result]] = list


def _has_passed(found: list[Result]) -> bool:
    return all(result.verdict != "failed" for result in found)


def _run_suite(suite: Suite) -> tuple[list[Result], bool]:
    """Returns the results, and whether they are those of an earlier run."""
    started = time.monotonic()
    try:
        outcome = results.obtain(suite.work, lambda value: _has_passed(suite.judge(value)))
        found, is_reused = suite.judge(outcome.value), outcome.is_reused
    except (LabError, SeriesError) as error:
        found, is_reused = [Result("", "failed", str(error))], False

    how = ", reused" if is_reused else f" in {time.monotonic() - started:.0f} s"
    lines = [f"{_summary(found)}{how}: {suite.name}"]
    for result in found:
        if result.verdict == "skipped":
            lines.append(f"    skipped {result.name}: {result.detail}")
        elif result.verdict == "failed":
            lines.append(f"    FAILED {result.name}")
            lines += [f"        {line}" for line in result.detail.splitlines()[-LONGEST_DETAIL:]]
    print("".join(f"{line}\n" for line in lines), end="", flush=True)
    return found, is_reused


def _summary(found: list[Result]) -> str:
    counts = Counter(result.verdict for result in found)
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    return f"{counts['passed']} passed, {counts['failed']} failed{skipped}"


def run(suites: Iterable[Suite], only: str, fresh: bool) -> bool:
    chosen = [suite for suite in suites if only in suite.name]
    if not chosen:
        raise LabError(f"no suite has '{only}' in its name")

    # The longest go first, so that no core is idle while the last one runs.
    chosen.sort(key=lambda suite: -results.expected_seconds(suite.work))
    # All are forgotten at once, so that an interrupted fresh run can be resumed as any other.
    for suite in chosen if fresh else []:
        results.forget(suite.work)

    outcomes = list(results.side_by_side(_run_suite, chosen))
    for suite, (found, _) in zip(chosen, outcomes):
        if not _has_passed(found):
            print(f"FAILED suite: {suite.name}")
    reused = sum(is_reused for _, is_reused in outcomes)
    everything = [result for found, _ in outcomes for result in found]
    print(f"suites: {len(chosen) - reused} run, {reused} reused")
    print(_summary(everything))
    return _has_passed(everything)
