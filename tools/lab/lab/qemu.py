# SPDX-License-Identifier: GPL-2.0
"""Debian's QEMU with the lab's overlay and patches."""
from pathlib import Path

from patchset import Changes, SeriesError, compose, glue

from . import LAB, LabError, cache, debian, depends, recipe


@depends.by_result
@depends.memoize
def build(target: str) -> Path:
    package = debian.source("qemu")
    changes: Changes = {**cache.files_in(LAB / "qemu/overlay")}
    for patch in sorted((LAB / "qemu/patches").glob("*.patch")):
        try:
            changes.update(glue.apply(glue.split(patch.read_text()),
                                      compose.reader(package / "src", changes)))
        except SeriesError as error:
            raise LabError(f"{patch.name} does not fit Debian's QEMU: {error}") from None
    targets = sorted(folder.name.removesuffix("-softmmu")
                     for folder in (LAB / "qemu/overlay/configs/devices").iterdir())
    # Most of QEMU is the same for every target, so all are built in one folder.
    return recipe.build(f"qemu-{target}", "qemu", package, compiler="gcc", changes=changes,
                        env={"TARGETS": " ".join(targets), "TARGET": target},
                        folder="qemu") / f"qemu-system-{target}"
