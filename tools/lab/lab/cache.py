# SPDX-License-Identifier: GPL-2.0
"""The cache: finished entries keyed by their inputs, and resumable work folders."""
import fcntl
import hashlib
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from . import CACHE, LabError, depends
from .progress import Step, note

SPACE_FOR_A_STEP = 2 << 30

Input = str | bytes | Path


def digest(inputs: Iterable[Input]) -> str:
    """Hash strings, files and folders by content, never by place or time."""
    total = hashlib.sha256()
    for item in inputs:
        if isinstance(item, str):
            item = item.encode()
        elif isinstance(item, Path) and item.is_dir():
            item = digest(part for name, text in files_in(item).items()
                          for part in (name, text)).encode()
        elif isinstance(item, Path):
            item = item.read_bytes()
        total.update(hashlib.sha256(item).digest())
    return total.hexdigest()[:12]


def files_in(top: Path) -> dict[str, bytes]:
    return {str(path.relative_to(top)): path.read_bytes()
            for path in sorted(top.rglob("*")) if path.is_file()}


def folder(name: str) -> Path:
    path = CACHE / name
    path.mkdir(parents=True, exist_ok=True)
    return path


def remove(path: Path) -> None:
    if path.exists():
        shutil.rmtree(path)


@contextmanager
def lock(name: str) -> Iterator[None]:
    with open(folder("locks") / name, "w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            note(f"{name}: waiting for another build of it")
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def entry(name: str, inputs: Iterable[Input], build: Callable[[Step, Path], None]) -> Path:
    """Return the entry for these inputs. It appears only once build() has filled it."""
    path = folder("entries") / f"{name}-{digest(inputs)}"
    if not path.exists():
        with lock(name):
            if not path.exists():
                _require_space(name)
                partial = folder("partial") / name
                remove(partial)
                partial.mkdir()
                with Step(name, folder("logs") / f"{name}.log") as step:
                    build(step, partial)
                partial.rename(path)
    depends.on_entry(path)
    return path


def _require_space(name: str) -> None:
    free = shutil.disk_usage(CACHE).free
    if free < SPACE_FOR_A_STEP:
        raise LabError(f"the disk is full: {CACHE} has {free >> 20} MB free and {name} needs "
                       f"{SPACE_FOR_A_STEP >> 20}; free some, or set CACHE= to another disk")


@contextmanager
def work_folder(name: str, inputs: Iterable[Input]) -> Iterator[Path]:
    """A folder that outlives its step, so that the next build is incremental.

    It is emptied when the inputs change. The caller holds the lock of that name.
    """
    path = folder("work") / name
    stamp = path / f".inputs-{digest(inputs)}"
    if not stamp.exists():
        remove(path)
        path.mkdir()
        stamp.touch()
    running = path / ".running"
    if running.exists():
        _drop_torn_objects(path)
    running.touch()
    yield path
    running.unlink()


def _drop_torn_objects(path: Path) -> None:
    """A killed tool leaves a short file that make takes for an up-to-date one."""
    started = (path / ".running").stat().st_mtime
    found = ((file, file.lstat()) for file in path.rglob("*")
             if file.is_file() and not file.name.startswith("."))
    written = [(file, stat) for file, stat in found if stat.st_mtime >= started]
    stopped = max((stat.st_mtime for _, stat in written), default=0)
    for file, stat in written:
        suspect = stat.st_size == 0 or stat.st_mtime > stopped - 5
        if suspect and (file.suffix in (".o", ".a") or _is_linker_output(file)):
            file.unlink()


def _is_linker_output(file: Path) -> bool:
    # A linker writes the ELF header last.
    with file.open("rb") as stream:
        return not file.suffix and stream.read(4) in (b"\x7fELF", b"\0\0\0\0")
