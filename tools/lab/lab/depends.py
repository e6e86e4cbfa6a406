# SPDX-License-Identifier: GPL-2.0
"""What a suite depends on, found by watching it run.

A suite's processes append to the file that LAB_DEPENDS names: each file and folder of the
checkout that Python reads, with a hash of what it held, and each cache entry that is used. The
lab's own modules are among those files, and so are the inputs of every build.

That alone would make each kernel depend on the whole series, manual included. So a function
marked with by_result is logged as a call with its result, and not by what it reads.
"""
import os
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, wraps
from hashlib import sha256
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from . import CACHE, TOP

VARIABLE = "LAB_DEPENDS"
Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")
# A checkout may or may not have these, and no suite reads them.
NO_SOURCES = {"__pycache__", ".git", "out"}

_log = os.environ.get(VARIABLE)
_watching = ContextVar("watching", default=bool(_log))


@contextmanager
def _unwatched() -> Iterator[None]:
    before = _watching.set(False)
    try:
        yield
    finally:
        _watching.reset(before)


def _hash(path: Path) -> str:
    """Of a file's content, or of the names in a folder."""
    try:
        return sha256(repr(sorted({*os.listdir(path)} - NO_SOURCES)).encode()
                      if path.is_dir() else path.read_bytes()).hexdigest()
    except (FileNotFoundError, NotADirectoryError):
        return "missing"


@dataclass(frozen=True)
class Source:
    """A file or folder. Its name is relative, as all checkouts share the cache."""
    name: str
    content: str

    def is_unchanged(self) -> bool:
        return _hash(TOP / self.name) == self.content


@dataclass(frozen=True)
class Entry:
    """One that has been deleted and made again can differ, as when Debian has a newer package."""
    path: Path
    made_at: int

    def is_unchanged(self) -> bool:
        return self.path.exists() and self.path.stat().st_mtime_ns == self.made_at


@dataclass(frozen=True)
class Call:
    """A pickled function with its arguments, and the path in the cache that it has returned."""
    pickled: bytes
    result: Path

    def repeat(self) -> Path:
        function, args, keywords = pickle.loads(self.pickled)
        return Path(function(*args, **keywords))


Dependency = Source | Entry | Call


def _append(dependency: Dependency) -> None:
    # A single write to a file that is opened for appending, so that processes do not mix theirs.
    assert _log
    with open(_log, "ab", buffering=0) as file:
        file.write(pickle.dumps(dependency))


def read_log(log: Path) -> set[Dependency]:
    found = set()
    with log.open("rb") as file:
        while file.peek(1):
            found.add(pickle.load(file))
    return found


def _is_watched(path: Path) -> bool:
    """The cache can be inside the checkout, but holds no source."""
    return _watching.get() and path.is_relative_to(TOP) and not path.is_relative_to(CACHE)


def on_sources(paths: Iterable[Path]) -> None:
    """For what a program other than Python reads. A folder counts with all that is in it."""
    for path in filter(_is_watched, paths):
        for each in (path, *path.rglob("*")):
            _on_source(each)


def _on_source(path: Path) -> None:
    if _is_watched(path):
        with _unwatched():
            _append(Source(str(path.relative_to(TOP)), _hash(path)))


def on_entry(path: Path) -> None:
    if _watching.get():
        _append(Entry(path, path.stat().st_mtime_ns))


def by_result(build: Callable[Arguments, Path]) -> Callable[Arguments, Path]:
    @wraps(build)
    def logged(*args: Arguments.args, **keywords: Arguments.kwargs) -> Path:
        with _unwatched():
            result = build(*args, **keywords)
        if _watching.get():
            _append(Call(pickle.dumps((logged, args, keywords)), result))
        return result

    return logged


def memoize(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Like functools.cache, but a first call below by_result does not hide a later one's reads."""
    @cache
    def once(_is_watched: bool, *args: Arguments.args, **keywords: Arguments.kwargs) -> Value:
        return function(*args, **keywords)

    @wraps(function)
    def memoized(*args: Arguments.args, **keywords: Arguments.kwargs) -> Value:
        return once(_watching.get(), *args, **keywords)  # type: ignore[arg-type]

    return memoized


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event not in ("open", "os.scandir", "os.listdir", "exec"):
        return
    # An import lists whole folders, and may read a module's compiled form instead of its source.
    # So its reading is ignored, and a module counts when its code is run.
    if event == "exec":
        name = getattr(args[0], "co_filename", None)
    elif sys._getframe(1).f_code.co_filename.startswith("<frozen importlib"):
        return
    else:
        name = args[0]
    # A suite runs outside the checkout, so a relative name is not that of a source.
    if isinstance(name, (str, Path)) and os.path.isabs(name):
        _on_source(Path(os.path.normpath(name)))


if _log:
    sys.addaudithook(_audit)
