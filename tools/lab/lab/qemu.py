# SPDX-License-Identifier: GPL-2.0
"""Debian's QEMU with the lab's overlay and patches."""
from functools import cache as memoize
from pathlib import Path

from patchset import Changes, SeriesError, compose, glue

from . import LAB, LabError, cache, debian, recipe

# Most of QEMU is the same for every target, so those that are used together are built together.
FAMILIES = {"mips": ("mips", "mipsel", "mips64el")}


def build(target: str) -> Path:
    family = next((name for name, targets in FAMILIES.items() if target in targets), target)
    return _build(family) / f"qemu-system-{target}"


@memoize
def _build(family: str) -> Path:
    package = debian.source("qemu")
    changes: Changes = {**cache.files_in(LAB / "qemu/overlay")}
    for patch in sorted((LAB / "qemu/patches").glob("*.patch")):
        try:
            changes.update(glue.apply(glue.split(patch.read_text()),
                                      compose.reader(package / "src", changes)))
        except SeriesError as error:
            raise LabError(f"{patch.name} does not fit Debian's QEMU: {error}") from None
    return recipe.build(f"qemu-{family}", "qemu", package, compiler="gcc", changes=changes,
                        env={"TARGETS": " ".join(FAMILIES.get(family, [family]))})
