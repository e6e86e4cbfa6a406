# SPDX-License-Identifier: GPL-2.0
"""Writes the series as mail for git am, a folder for each."""
import tempfile
from itertools import groupby
from pathlib import Path

from . import TOP, compose, glue, model
from .git import commit, git


def export(stock: Path, base: str, out: Path, top: Path = TOP) -> list[Path]:
    steps = list(compose.steps(stock, base, top))
    folders = []
    with tempfile.TemporaryDirectory() as scratch:
        # A repository of just the files that the series touches gives the same diffs.
        tree = Path(scratch)
        touched = {name: glue.content(stock / name) for _, changes in steps for name in changes}
        git(tree, "init", "--quiet")
        glue.write(tree, touched)
        commit(tree, touched, "stock")
        for series, group in groupby(steps, lambda step: step[0].series):
            start = git(tree, "rev-parse", "HEAD").decode().strip()
            for patch, changes in group:
                glue.write(tree, changes)
                commit(tree, changes, patch.message)
            folder = out.resolve() / series
            _format(tree, start, folder, (model.home(top) / series / "cover").read_text() +
                    f"\nBased on Linux {compose.release(stock)}.")
            folders.append(folder)
    return folders


def _format(tree: Path, start: str, folder: Path, cover: str) -> None:
    for stale in folder.glob("[0-9][0-9][0-9][0-9]-*.patch"):
        stale.unlink()
    git(tree, "format-patch", "--cover-letter", "--no-signature", "--no-renames", "--zero-commit",
        "-o", str(folder), start)
    # Not named *.patch: git am stops at a mail with no diff.
    letter = (folder / "0000-cover-letter.patch").rename(folder / "0000-cover-letter.txt")
    subject, _, body = cover.partition("\n\n")
    letter.write_text(letter.read_text().replace("*** SUBJECT HERE ***", subject)
                      .replace("*** BLURB HERE ***", body))
