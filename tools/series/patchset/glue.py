# SPDX-License-Identifier: GPL-2.0
"""Glue: edits to files that already exist, kept as one diff for each file."""
import re
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

from . import Changes
from .git import git

Reader = Callable[[str], bytes | None]


def content(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


def write(tree: Path, changes: Mapping[str, bytes | None]) -> None:
    for name, text in changes.items():
        file = tree / name
        mode = file.stat().st_mode if file.exists() else None
        # Never write through a hard link into another tree.
        file.unlink(missing_ok=True)
        if text is not None:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text)
            if mode or text.startswith(b"#!"):
                file.chmod(mode or 0o755)


def split(diff: str) -> dict[str, str]:
    """A diff by file, without what ties it to one point release."""
    diff = re.sub(r"^index .*\n", "", diff, flags=re.MULTILINE)
    diff = re.sub(r"^(@@ [^@]* @@).*", r"\1", diff, flags=re.MULTILINE)
    parts = re.split(r"^(?=diff --git )", diff, flags=re.MULTILINE)[1:]
    return {part.split()[2].removeprefix("a/"): part for part in parts}


def apply(diffs: Mapping[str, str], read: Reader) -> Changes:
    if not diffs:
        return {}
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch)
        write(tree, {name: read(name) for name in diffs})
        git(tree, "apply", "--whitespace=nowarn", stdin="".join(diffs.values()).encode())
        return {name: content(tree / name) for name in diffs}
