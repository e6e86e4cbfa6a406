# SPDX-License-Identifier: GPL-2.0
"""make check and make check-all: runs the suites side by side and counts their results."""
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from patchset import SeriesError

from . import LabError, root, suites
from .suites import Suite
from .tap import Result

LONGEST_DETAIL = 80


def _run_suite(suite: Suite) -> list[Result]:
    started = time.monotonic()
    try:
        results = suite.run()
    except (LabError, SeriesError) as error:
        results = [Result("", "failed", str(error))]

    lines = [f"{_summary(results)} in {time.monotonic() - started:.0f} s: {suite.name}"]
    for result in results:
        if result.verdict == "skipped":
            lines.append(f"    skipped {result.name}: {result.detail}")
        elif result.verdict == "failed":
            lines.append(f"    FAILED {result.name}")
            lines += [f"        {line}" for line in result.detail.splitlines()[-LONGEST_DETAIL:]]
    print("\n".join(lines), flush=True)
    return results


def _summary(results: list[Result]) -> str:
    counts = Counter(result.verdict for result in results)
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    return f"{counts['passed']} passed, {counts['failed']} failed{skipped}"


def run(everything: bool, only: str) -> bool:
    chosen = [suite for suite in suites.listed(everything) if only in suite.name]
    if not chosen:
        raise LabError(f"no suite has '{only}' in its name")

    root.path()
    pool = ThreadPoolExecutor(root.JOBS)
    try:
        results = [result for found in pool.map(_run_suite, chosen) for result in found]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    print(_summary(results))
    return all(result.verdict != "failed" for result in results)
