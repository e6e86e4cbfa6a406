# SPDX-License-Identifier: GPL-2.0
"""Finds the files that belong to a recording, and refuses those that only have the same name."""
import os
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath

from .. import cache, root
from .binary import Binary, build_id
from .recording import Mapping

# With the largest pages of these architectures, a mapping can exceed its segment by this much.
MAPPING_SLACK = 2 * 65536
# A build folder is mostly sources and objects.
NEVER_LOADED = (".c", ".h", ".cc", ".cpp", ".o", ".lo", ".a", ".d", ".cmd", ".py")


def files_in(top: Path) -> Iterator[Path]:
    """Links are left out. In a root file system they point to the host's own files."""
    for folder, folders, names in os.walk(top):
        folders[:] = sorted({*folders} - {".git"})
        paths = (Path(folder, name) for name in sorted(names) if not name.endswith(NEVER_LOADED))
        yield from (path for path in paths if not path.is_symlink() and path.is_file())


def _same_id(one: str, other: str) -> bool:
    """An older perf pads a build id with zeros."""
    return one.rstrip("0") == other.rstrip("0")


def _fits(binary: Binary, mapping: Mapping) -> bool:
    return binary.has_code and any(0 <= mapping.size - text.size < MAPPING_SLACK and
                                   0 <= text.offset - mapping.offset < mapping.size
                                   for text in binary.text)


def _from_debuginfod(wanted: str) -> list[Path]:
    settings = {name: value for name, value in os.environ.items() if name.startswith("DEBUGINFOD_")}
    if not settings.get("DEBUGINFOD_URLS"):
        return []
    kept = cache.folder("debuginfod")
    return [kept / wanted / kind for kind in ("debuginfo", "executable") if not subprocess.run(
        root.command(["debuginfod-find", kind, wanted], write={"/kept": kept}, network=True,
                     env={**settings, "DEBUGINFOD_CACHE_PATH": "/kept"}),
        capture_output=True).returncode]


class Search:
    """copies: the board's own files, under their paths there. symfs: the user's folder."""

    def __init__(self, copies: Path, symfs: Path | None):
        self.copies = {f"/{path.relative_to(copies)}": path for path in files_in(copies)}
        self.by_name: dict[str, list[Path]] = defaultdict(list)
        for path in files_in(symfs) if symfs else []:
            self.by_name[path.name].append(path)
        # What the user should know of each file of the recording
        self.notes: dict[str, str] = {}

    @cached_property
    def _by_id(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for paths in self.by_name.values():
            for path in paths:
                found[(build_id(path) or "").rstrip("0")].append(path)
        return found

    def with_id(self, wanted: str) -> list[Path]:
        return self._by_id[wanted.rstrip("0")] if wanted.rstrip("0") else []

    def text_file(self, name: str) -> Path | None:
        return self.copies.get(name) or next(iter(self.by_name[PurePosixPath(name).name]), None)

    def _without_id(self, name: str, copy: Path | None, namesakes: list[Path],
                    mapping: Mapping | None) -> list[Path]:
        if copy:
            code = Binary(copy).code
            return [copy, *(path for path in namesakes if Binary(path).code == code)]

        fitting = {binary.path: binary.code for binary in map(Binary, namesakes)
                   if mapping and _fits(binary, mapping)}
        if len({*fitting.values()}) != 1:
            return []
        self.notes[name] = (f"the recording has no build id for {name}, so only the name and the "
                            f"size of {next(iter(fitting))} are checked")
        return [*fitting]

    def binaries(self, name: str, ids: set[str], mapping: Mapping | None) -> list[Binary]:
        """Every file that is this one of the recording, stripped or not."""
        if len(ids) > 1:
            self.notes[name] = f"{name} was replaced during the recording, so it has no names"
            return []
        copy = self.copies.get(name if name.startswith("/") else f"/{name}")
        copy = copy if copy and build_id(copy) is not None else None
        namesakes = [path for path in self.by_name[PurePosixPath(name).name]
                     if build_id(path) is not None]
        wanted = next(iter(ids), copy and build_id(copy))
        if wanted:
            # The recording may be of this machine.
            local = [Path(name)] if name.startswith("/") and os.path.isfile(name) else []
            found = [path for path in (*filter(None, [copy]), *local, *self.with_id(wanted))
                     if _same_id(build_id(path) or "", wanted)]
        else:
            found = self._without_id(name, copy, namesakes, mapping)

        refused = [path for path in (*filter(None, [copy]), *namesakes) if path not in found]
        if refused and not {*found} - {copy}:
            which = "the board's copy" if refused[-1] == copy else refused[-1]
            self.notes[name] = f"refused {which}, which is not the {name} that was recorded"
        binaries = [*map(Binary, found)]
        if wanted and not any(b".symtab\0" in binary.content for binary in binaries):
            binaries += map(Binary, _from_debuginfod(wanted))
        return binaries
