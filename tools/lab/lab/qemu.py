# SPDX-License-Identifier: GPL-2.0
"""Debian's QEMU with the lab's overlay and patches."""
from functools import cache as memoize
from pathlib import Path

from patchset import Changes, SeriesError, compose, glue

from . import LAB, LabError, cache, debian, recipe


@memoize
def build(target: str) -> Path:
    package = debian.source("qemu")
    changes: Changes = {**cache.files_in(LAB / "qemu/overlay")}
    for patch in sorted((LAB / "qemu/patches").glob("*.patch")):
        try:
            changes.update(glue.apply(glue.split(patch.read_text()),
                                      compose.reader(package / "src", changes)))
        except SeriesError as error:
            raise LabError(f"{patch.name} does not fit Debian's QEMU: {error}") from None
    return recipe.build(f"qemu-{target}", "qemu", package, compiler="gcc",
                        env={"TARGET": target}, changes=changes) / "qemu"
