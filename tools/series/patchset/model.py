# SPDX-License-Identifier: GPL-2.0
"""The description of the series under tools/series/patches, read and written."""
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from . import BASES, TOP, SeriesError, glue
from .entries import KINDS

SHARED = "shared"


@dataclass
class Patch:
    series: str
    name: str
    message: str
    files: list[str] = field(default_factory=list)
    entries: list[tuple[str, str]] = field(default_factory=list)
    retired: dict[str, list[str]] = field(default_factory=dict)
    glue: dict[str, dict[str, str]] = field(
        default_factory=lambda: {which: {} for which in (SHARED, *BASES)})

    def __str__(self) -> str:
        return f"{self.series}/{self.name}"


def home(top: Path = TOP) -> Path:
    return top / "tools/series/patches"


def _glue_file(folder: Path, which: str) -> Path:
    return folder / ("glue.patch" if which == SHARED else f"glue-{which}.patch")


def load(top: Path = TOP) -> list[Patch]:
    """Every patch, in order."""
    return [_load(file.parent) for file in sorted(home(top).glob("*/*/message"))]


def choose(wanted: str, top: Path = TOP) -> list[str]:
    """These series, with or without their numbers, and those that they need. By default, all."""
    known = sorted({file.parts[-3] for file in home(top).glob("*/*/message")})
    chosen = set[str]()
    for word in wanted.replace(",", " ").split() or known:
        found = [name for name in known if word in (name, name.partition("-")[2])]
        if not found:
            raise SeriesError(f"unknown SERIES '{word}': choose from {' '.join(known)}")
        needs = glue.content(home(top) / found[0] / "needs")
        chosen |= {found[0], *(choose(needs.decode(), top) if needs else [])}
    return sorted(chosen)


def _load(folder: Path) -> Patch:
    patch = Patch(folder.parent.name, re.sub(r"^\d+-", "", folder.name),
                  (folder / "message").read_text())
    for line in filter(None, (glue.content(folder / "contents") or b"").decode().splitlines()):
        verb, _, rest = line.partition(" ")
        if verb == "add":
            patch.files.append(rest)
        elif verb == "retire":
            name, *hashes = rest.split()
            patch.retired[name] = hashes
        elif verb in KINDS:
            patch.entries.append((verb, rest))
        else:
            raise SeriesError(f"{folder}/contents: '{verb}' is not add, retire, {', '.join(KINDS)}")
    for which in patch.glue:
        patch.glue[which] = glue.split((glue.content(_glue_file(folder, which)) or b"").decode())
    return patch


def save(patches: list[Patch], top: Path = TOP) -> None:
    for file in list(home(top).glob("*/*/message")):
        shutil.rmtree(file.parent)
    for patch in patches:
        number = [other for other in patches if other.series == patch.series].index(patch) + 1
        folder = home(top) / patch.series / f"{number:02}-{patch.name}"
        folder.mkdir(parents=True)
        (folder / "message").write_text(patch.message)
        lines = [*(f"add {name}" for name in sorted(patch.files)),
                 *(f"{kind} {name}" for kind, name in patch.entries),
                 *(f"retire {name} {' '.join(hashes)}" for name, hashes in patch.retired.items())]
        if lines:
            (folder / "contents").write_text("\n".join(lines) + "\n")
        for which, diffs in patch.glue.items():
            if diffs:
                _glue_file(folder, which).write_text("".join(diffs[name] for name in sorted(diffs)))
