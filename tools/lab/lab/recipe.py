# SPDX-License-Identifier: GPL-2.0
"""Runs a script from recipes/ in the build root and caches what it leaves in /out."""
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from . import LAB, TOP, cache, debian, root
from .progress import Step

Changes = Mapping[str, bytes | None]


def build(name: str, recipe: str, package: Path | None = None, *, compiler: str,
          env: Mapping[str, str] = {}, changes: Changes | None = None,
          read: Mapping[str, Path] = {}, inputs: Iterable[cache.Input] = (),
          folder: str = "") -> Path:
    """Build a Debian package's source, seen at /source, in the lasting folder /work.

    With changes (a file's new content, or None to delete it), the folder is kept for an
    incremental build, which builds that name the same folder share. The recipe's other inputs
    are mounted by read and listed in inputs.
    """
    kept = folder or name
    script = LAB / "recipes" / f"{recipe}.sh"
    setup: list[cache.Input] = [root.version(compiler), debian.version(package) if package else ""]
    keys = [*setup, script, LAB / "recipes/common.sh", repr(sorted(env.items())), *inputs]
    content = [part for file, text in sorted((changes or {}).items())
               for part in (file, "\0deleted" if text is None else text)]

    def run(step: Step, out: Path) -> None:
        with (cache.lock(f"{kept}.work"),
              cache.work_folder(kept, keys if changes is None else setup) as work):
            mounts = dict(read)
            if package:
                mounts["/source"] = changed_tree(kept, package, changes or {})
            step.run(root.command(["bash", "-euo", "pipefail", f"/src/{script.relative_to(TOP)}"],
                                  read=mounts, write={"/work": work, "/out": out},
                                  env={"CC": compiler, **env}, cwd="/work"))
        if changes is None:
            cache.remove(work)

    return cache.entry(name, [*keys, *content], run)


def changed_tree(name: str, package: Path, changes: Changes) -> Path:
    """The package's source with the changes made, sharing all other files with it.

    A file is written only when its content changes, so make rebuilds no more than it must.
    """
    stock = package / "src"
    if not changes and not (cache.folder("work") / f"{name}.source").exists():
        return stock
    with cache.work_folder(f"{name}.source", [debian.version(package)]) as work:
        tree, journal = work / "tree", work / "changed"
        if not journal.exists():
            cache.remove(tree)
            subprocess.run(["cp", "-al", stock, tree], check=True)
            journal.touch()
        touched = {*journal.read_text().splitlines(), *changes}
        with journal.open("a") as file:
            file.writelines(f"{new}\n" for new in touched - {*journal.read_text().splitlines()})
        for relative in touched:
            target = tree / relative
            wanted = changes[relative] if relative in changes else _content(stock / relative)
            if _content(target) == wanted:
                continue
            # Never write through a link into the stock tree.
            target.unlink(missing_ok=True)
            if wanted is not None:
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(wanted)
    return tree


def _content(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None
