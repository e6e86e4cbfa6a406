# SPDX-License-Identifier: GPL-2.0
"""What each patch does to a kernel tree. Builds, exports and apply all start here."""
import hashlib
from collections.abc import Collection, Iterator
from pathlib import Path

from . import TOP, Changes, SeriesError, glue, model
from .entries import KINDS
from .model import Patch


def fingerprint(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:16]


def changes_of(patch: Patch, base: str, read: glue.Reader, top: Path = TOP) -> Changes:
    changes = glue.apply({**patch.glue[model.SHARED], **patch.glue[base]}, read)
    for name in patch.files:
        if read(name) is not None:
            raise SeriesError(f"{name} already exists")
        changes[name] = glue.content(top / name)
        if changes[name] is None:
            raise SeriesError(f"{name} is listed in the patch but is not in the checkout")
    for kind, name in patch.entries:
        file = KINDS[kind]
        ours = file.parse((top / file.ours).read_text())
        if name not in ours:
            raise SeriesError(f"{file.ours} has no entry {name}")
        before = changes.get(file.in_tree) or read(file.in_tree) or b""
        changes[file.in_tree] = file.insert(before.decode(), name, ours).encode()
    for name, hashes in patch.retired.items():
        text = read(name)
        if text is None:
            raise SeriesError(f"{name}, which the patch replaces, is missing")
        if fingerprint(text) not in hashes:
            raise SeriesError(f"{name} has changes that deleting it would lose; if it is stock, "
                              f"add {fingerprint(text)} to the patch's retire line")
        changes[name] = None
    return changes


def reader(tree: Path, changes: Changes) -> glue.Reader:
    return lambda name: changes[name] if name in changes else glue.content(tree / name)


def steps(tree: Path, base: str, top: Path = TOP, series: Collection[str] | None = None,
          as_if: Changes = {}) -> Iterator[tuple[Patch, Changes]]:
    """Each patch with the changes that it makes. The tree is only read, as if it had as_if."""
    so_far = dict(as_if)
    for patch in model.load(top):
        if series is not None and patch.series not in series:
            continue
        try:
            changes = changes_of(patch, base, reader(tree, so_far), top)
        except SeriesError as error:
            raise SeriesError(f"patch {patch} does not fit Linux {release(tree)}: "
                              f"{error}") from None
        so_far.update(changes)
        yield patch, changes


def total(tree: Path, base: str, top: Path = TOP, series: Collection[str] | None = None,
          as_if: Changes = {}) -> Changes:
    return {name: text for _, changes in steps(tree, base, top, series, as_if)
            for name, text in changes.items()}


def release(tree: Path) -> str:
    head = (glue.content(tree / "Makefile") or b"").decode(errors="replace").splitlines()[:10]
    fields = {name.strip(): value.strip() for name, _, value in (s.partition("=") for s in head)}
    numbers = [fields.get(name, "") for name in ("VERSION", "PATCHLEVEL", "SUBLEVEL")]
    if not all(number.isdecimal() for number in numbers):
        raise SeriesError(f"{tree} is not a Linux source tree: no Makefile there gives a version")
    return ".".join(numbers)
