# SPDX-License-Identifier: GPL-2.0
"""Keeps the results of suites and measurements until something that they depend on changes."""
import math
import os
import pickle
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache as memoize
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from patchset import SeriesError

from . import CACHE, LAB, TOP, LabError, cache, depends, root
from .depends import Call, Dependency
from .progress import note

# A function of a module, with arguments whose repr() says all about them
Work = partial[Any]
Item = TypeVar("Item")
Value = TypeVar("Value")

# These are loaded before anything watches, and decide what a record means.
OWN_FILES = [LAB / "lab" / f"{name}.py" for name in ("__init__", "depends", "results", "worker")]
# A worker gets no other variable, so that those given to make cannot change its result.
PASSED_ON = re.compile(r"PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TERM|TMPDIR|APT_CONFIG|\w+_proxy",
                       re.IGNORECASE)


@dataclass
class Record:
    """The value stays pickled until the record is known to be valid, as its classes can change."""
    dependencies: set[Dependency]
    value: bytes
    seconds: float


@dataclass
class Outcome:
    value: Any
    is_reused: bool


def _file(work: Work) -> Path:
    name = f"{work.func.__module__}.{work.func.__qualname__}"
    key = cache.digest([repr((work.args, work.keywords)), sys.version, *OWN_FILES])
    return cache.folder("results") / f"{name}-{key}"


def _load(work: Work) -> Record | None:
    try:
        record: Record = pickle.loads(_file(work).read_bytes())
    except (FileNotFoundError, EOFError, pickle.UnpicklingError):
        return None
    return record


def forget(work: Work) -> None:
    _file(work).unlink(missing_ok=True)


@memoize
def _content(built: Path) -> str:
    return cache.digest([built])


def _builds_the_same(call: Call) -> bool:
    """Other sources can give the same bytes, as when only code that is configured out differs."""
    try:
        now = call.repeat()
    except (LabError, SeriesError):
        # The work itself will meet this error, and report it.
        return False
    return now == call.result or call.result.exists() and _content(now) == _content(call.result)


def _is_valid(record: Record) -> bool:
    # Calls come last. They can take minutes, and mean what they did only with the same modules.
    return (all(each.is_unchanged() for each in record.dependencies if not isinstance(each, Call))
            and all(_builds_the_same(each) for each in record.dependencies
                    if isinstance(each, Call)))


def _do(work: Work, scratch: Path) -> Record:
    log, value = scratch / "depends", scratch / "value"
    env = {name: text for name, text in os.environ.items() if PASSED_ON.fullmatch(name)}
    env |= {"CACHE": str(CACHE), "PYTHONDONTWRITEBYTECODE": "1", depends.VARIABLE: str(log),
            "PYTHONPATH": os.pathsep.join(map(str, (LAB, TOP / "tools/series")))}
    started = time.monotonic()
    with subprocess.Popen([sys.executable, "-m", "lab.worker", value], stdin=subprocess.PIPE,
                          env=env, cwd=scratch, start_new_session=True) as worker:
        assert worker.stdin
        pickle.dump(work, worker.stdin)
        worker.stdin.flush()
        if worker.wait():
            raise LabError(f"{work.func.__name__}() has crashed with status {worker.returncode}")
    return Record(depends.read_log(log), value.read_bytes(), time.monotonic() - started)


def obtain(work: Work, is_good: Callable[[Any], bool] = lambda _: True) -> Outcome:
    """A value that is not good is neither kept nor reused."""
    if (record := _load(work)) and _is_valid(record):
        if is_good(value := pickle.loads(record.value)):
            return Outcome(value, is_reused=True)
        forget(work)

    with tempfile.TemporaryDirectory(dir=cache.folder("guests")) as name:
        scratch = Path(name)
        record = _do(work, scratch)
        if isinstance(value := pickle.loads(record.value), Exception):
            raise value
        if is_good(value):
            (scratch / "record").write_bytes(pickle.dumps(record))
            (scratch / "record").replace(_file(work))
    return Outcome(value, is_reused=False)


def expected_seconds(work: Work) -> float:
    """Work that has never been done may be the longest of all."""
    record = _load(work)
    return record.seconds if record else math.inf


def side_by_side(function: Callable[[Item], Value], items: Iterable[Item]) -> Iterator[Value]:
    root.path()
    pool = ThreadPoolExecutor(root.JOBS)
    try:
        yield from pool.map(function, items)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def measure(works: Sequence[Work], fresh: bool) -> Iterator[Any]:
    """The values in order, each as soon as it is there."""
    for work in works if fresh else []:
        forget(work)
    is_told = False
    for outcome in side_by_side(obtain, works):
        if outcome.is_reused and not is_told:
            note("reusing measurements whose inputs have not changed; FRESH=yes repeats them")
            is_told = True
        yield outcome.value
