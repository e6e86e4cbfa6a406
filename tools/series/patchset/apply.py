# SPDX-License-Identifier: GPL-2.0
"""Applies series to a user's kernel tree, and takes them out again: whole, or not at all."""
import base64
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from . import TOP, Changes, SeriesError, compose, glue, model
from .git import git

# Linux's .gitignore covers this name.
RECORD = ".embedded-perf.json"
RECORD_FORMAT = 1


@dataclass
class _Record:
    """The series in a tree, and for each of their files what it was and what it has become."""
    series: list[str] = field(default_factory=list)
    originals: Changes = field(default_factory=dict)
    fingerprints: dict[str, str] = field(default_factory=dict)

    def to_bytes(self) -> bytes:
        files = {name: [None if text is None else base64.b64encode(text).decode(),
                        self.fingerprints[name]] for name, text in self.originals.items()}
        return json.dumps({"format": RECORD_FORMAT, "series": self.series, "files": files}).encode()


def _fingerprint(text: bytes | None) -> str:
    return "" if text is None else compose.fingerprint(text)


def _read_record(tree: Path) -> _Record:
    """A file may also be as it was, after a run that was killed or a git checkout."""
    text = glue.content(tree / RECORD)
    if text is None:
        return _Record()
    try:
        stored = json.loads(text)
        if stored["format"] != RECORD_FORMAT:
            raise SeriesError(f"{tree / RECORD} is from a later release of the series")
        record = _Record(stored["series"])
        for name, (original, fingerprint) in stored["files"].items():
            record.originals[name] = None if original is None else base64.b64decode(original)
            record.fingerprints[name] = fingerprint
    except (ValueError, KeyError, TypeError):
        raise SeriesError(f"{tree / RECORD} is damaged") from None

    for name, original in record.originals.items():
        now = glue.content(tree / name)
        if now != original and _fingerprint(now) != record.fingerprints[name]:
            raise SeriesError(f"{name} has changed since the series was applied, "
                              "and that change would be lost")
    return record


def _require_clean(tree: Path, names: Iterable[str]) -> None:
    if not (tree / ".git").exists() or not (names := list(names)):
        return
    status = git(tree, "-c", "safe.directory=*", "--no-optional-locks", "status", "--porcelain",
                 "--", *names).decode()
    if status:
        raise SeriesError(f"{status.splitlines()[0][3:]} has uncommitted changes")


def _write(tree: Path, changes: Changes) -> int:
    """Returns the number of files that were not so already."""
    before = {name: old for name, text in changes.items()
              if (old := glue.content(tree / name)) != text}
    try:
        glue.write(tree, {name: changes[name] for name in before})
    except (OSError, KeyboardInterrupt):
        glue.write(tree, {name: text for name, text in before.items()
                          if glue.content(tree / name) != text})
        raise
    for name in before:
        for folder in (tree / name).parents:
            if not folder.is_dir() or any(folder.iterdir()):
                break
            folder.rmdir()
    return len(before.keys() - {RECORD})


def base_of(tree: Path) -> str:
    release = compose.release(tree)
    version = tuple(map(int, release.split(".")[:2]))
    if version < (6, 12):
        raise SeriesError(f"{tree} is Linux {release}; the series needs 6.12 or mainline")
    return "6.12" if version == (6, 12) else "mainline"


def apply(tree: Path, wanted: str = "", top: Path = TOP) -> str:
    """Series that the tree has already stay, and are brought up to date."""
    base, record = base_of(tree), _read_record(tree)
    series = model.choose(wanted and " ".join([wanted, *record.series]), top)
    added = [name for patch in model.load(top) if patch.series in series for name in patch.files]
    if not record.series and added and all((tree / name).exists() for name in added):
        return f"{tree} already has the series; nothing has changed"

    changes = compose.total(tree, base, top, series, record.originals)
    _require_clean(tree, changes.keys() - record.originals.keys())
    read = compose.reader(tree, record.originals)
    new = _Record(series, {name: read(name) for name in changes},
                  {name: _fingerprint(text) for name, text in changes.items()})
    if not _write(tree, {RECORD: new.to_bytes(), **record.originals, **changes}):
        return f"{tree} already has the series; nothing has changed"
    return f"applied {' '.join(series)} ({len(changes)} files) to Linux {compose.release(tree)}"


def unapply(tree: Path) -> str:
    compose.release(tree)
    record = _read_record(tree)
    if not record.series:
        raise SeriesError(f"{tree} has no {RECORD}, in which make apply keeps what it replaces")
    return f"restored {_write(tree, {**record.originals, RECORD: None})} files"
