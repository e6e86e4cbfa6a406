# SPDX-License-Identifier: GPL-2.0
"""Applies the series to a user's kernel tree: all of it, or nothing."""
from pathlib import Path

from . import TOP, SeriesError, compose, glue, model


def base_of(tree: Path) -> str:
    release = compose.release(tree)
    version = tuple(map(int, release.split(".")[:2]))
    if version < (6, 12):
        raise SeriesError(f"{tree} is Linux {release}; the series needs 6.12 or mainline")
    return "6.12" if version == (6, 12) else "mainline"


def apply(tree: Path, top: Path = TOP) -> str:
    base = base_of(tree)
    patches = model.load(top)
    if all((tree / name).exists() for patch in patches for name in patch.files):
        raise SeriesError(f"{tree} already has the series")
    changes = compose.total(tree, base, top)
    before = {name: glue.content(tree / name) for name in changes}
    try:
        glue.write(tree, changes)
    except (OSError, KeyboardInterrupt):
        glue.write(tree, {name: text for name, text in before.items()
                          if glue.content(tree / name) != text})
        raise
    return f"applied {len(patches)} patches ({len(changes)} files) to Linux {compose.release(tree)}"
