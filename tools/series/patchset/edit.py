# SPDX-License-Identifier: GPL-2.0
"""The series as commits in a kernel git tree, and the way back."""
import hashlib
import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from . import TOP, Changes, SeriesError, compose, glue, model
from .entries import KINDS
from .git import commit, git
from .model import SHARED, Patch

TRAILER = re.compile(r"^Series-Patch: (\S+)/(\S+)\n", re.MULTILINE)


def _checkout_state(top: Path) -> str:
    names = [*(name for patch in model.load(top) for name in patch.files),
             *(file.ours for file in KINDS.values())]
    files = [*(top / name for name in names), *sorted(model.home(top).glob("*/*/*"))]
    return hashlib.sha256(b"".join(glue.content(file) or b"" for file in files)).hexdigest()


def _remember(tree: Path, top: Path) -> None:
    """Note what both sides hold now, so that neither direction overwrites newer work."""
    git(tree, "tag", "--force", "in-checkout")
    (tree / ".git/checkout-state").write_text(_checkout_state(top))


def _require_committed(tree: Path) -> None:
    if any((tree / ".git" / name).exists() for name in ("rebase-merge", "rebase-apply")):
        raise SeriesError(f"{tree} is in the middle of a rebase: finish or abort it")
    if status := git(tree, "status", "--porcelain").decode():
        raise SeriesError(f"{tree} has uncommitted changes, first {status.splitlines()[0][3:]}")


def _create(stock: Path, tree: Path) -> None:
    partial = tree.with_name(tree.name + ".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["cp", "-a", "--reflink=auto", stock, partial], check=True)
    git(partial, "init", "--quiet", "--initial-branch=series")
    git(partial, "-c", "core.compression=1", "add", "--all", "--force")
    commit(partial, [], f"Linux {compose.release(stock)}")
    git(partial, "tag", "stock")
    git(partial, "tag", "in-checkout")
    partial.rename(tree)


def edit(stock: Path, base: str, tree: Path, top: Path = TOP) -> None:
    if not tree.exists():
        _create(stock, tree)
    _require_committed(tree)
    if len(set(git(tree, "rev-parse", "HEAD", "in-checkout").split())) > 1:
        raise SeriesError(f"{tree} has commits that the checkout lacks: run make refresh, "
                          "or drop them with git reset --hard in-checkout")
    if compose.release(tree) != compose.release(stock):
        raise SeriesError(f"{tree} is based on another release: remove it")
    steps = list(compose.steps(stock, base, top))
    git(tree, "reset", "--quiet", "--hard", "stock")
    for patch, changes in steps:
        glue.write(tree, changes)
        commit(tree, changes, f"{patch.message}Series-Patch: {patch}\n")
    _remember(tree, top)


def refresh(stocks: Mapping[str, Path], base: str, tree: Path, top: Path = TOP) -> list[Patch]:
    """Rewrite the overlay and the patches' descriptions from the tree's commits."""
    if not (tree / ".git/checkout-state").exists():
        raise SeriesError(f"there is nothing to refresh from: make edit creates {tree}")
    _require_committed(tree)
    if (tree / ".git/checkout-state").read_text() != _checkout_state(top):
        raise SeriesError("the series has changed in the checkout since make edit, "
                          "and a refresh would undo that")
    old = {str(patch): patch for patch in model.load(top)}
    reading = _Reading(stocks, base, tree)
    for revision in git(tree, "rev-list", "--reverse", "stock..HEAD").decode().split():
        reading.read_commit(revision, old)

    gone: Changes = {name: None for patch in old.values() for name in patch.files}
    glue.write(top, {**gone, **reading.overlay})
    for kind, file in KINDS.items():
        ours, added = top / file.ours, reading.entries[kind]
        in_tree = file.parse((tree / file.in_tree).read_text())
        ours.write_text(file.rewrite(ours.read_text(),
                                     {name: added[name] for name in in_tree if name in added}))
    model.save(reading.patches, top)
    _remember(tree, top)
    return reading.patches


class _Reading:
    """Sorts the changes of one commit after another into overlay, entries and glue."""

    def __init__(self, stocks: Mapping[str, Path], base: str, tree: Path) -> None:
        self.base, self.tree = base, tree
        self.patches: list[Patch] = []
        self.overlay: Changes = {}
        self.entries: dict[str, dict[str, str]] = {kind: {} for kind in KINDS}
        # The other base, as the patches so far leave it.
        self.other = next(name for name in stocks if name != base)
        self.other_changes: Changes = {}
        self.read_other = compose.reader(stocks[self.other], self.other_changes)

    def read_commit(self, revision: str, old: Mapping[str, Patch]) -> None:
        patch = self._describe(revision)
        was = old.get(str(patch), Patch(patch.series, patch.name, ""))
        patch.glue[self.other] = dict(was.glue[self.other])
        diff = git(self.tree, "diff", "--no-renames", "-U2", f"{revision}^", revision)
        kinds = {file.in_tree: kind for kind, file in KINDS.items()}
        for name, text in glue.split(diff.decode()).items():
            before, after = self._show(f"{revision}^", name), self._show(revision, name)
            if name in kinds:
                self._read_entries(patch, kinds[name], before or b"", after or b"")
            elif after is None:
                hashes = {compose.fingerprint(before or b""), *was.retired.get(name, [])}
                patch.retired[name] = sorted(hashes)
            elif name in was.glue[self.base]:
                patch.glue[self.base][name] = text
            elif before is None:
                patch.files.append(name)
                self.overlay[name] = self.other_changes[name] = after
            else:
                self._read_glue(patch, was, name, text)
        for name, text in {**patch.glue[SHARED], **patch.glue[self.other]}.items():
            self.other_changes.update(self._on_other_base(name, text))
        self.patches.append(patch)

    def _describe(self, revision: str) -> Patch:
        message = git(self.tree, "log", "-1", "--format=%B", revision).decode().rstrip() + "\n"
        if trailer := TRAILER.search(message):
            return Patch(trailer[1], trailer[2], TRAILER.sub("", message))
        subject = message.splitlines()[0]
        if not self.patches or subject.startswith(("fixup!", "squash!")):
            raise SeriesError(f"commit '{subject}' belongs to no patch: squash it, "
                              "or give it a 'Series-Patch: SERIES/NAME' trailer")
        name = re.sub(r"\W+", "-", subject.rpartition(":")[2].lower()).strip("-")
        return Patch(self.patches[-1].series, name, message)

    def _show(self, revision: str, name: str) -> bytes | None:
        if not git(self.tree, "ls-tree", revision, name):
            return None
        return git(self.tree, "show", f"{revision}:{name}")

    def _read_entries(self, patch: Patch, kind: str, before: bytes, after: bytes) -> None:
        had, has = KINDS[kind].parse(before.decode()), KINDS[kind].parse(after.decode())
        for name, entry in had.items():
            if has.get(name) != entry:
                raise SeriesError(f"patch {patch} changes the entry {name} of "
                                  f"{KINDS[kind].in_tree}; a patch can only add entries there")
        for name in has:
            if name not in had:
                patch.entries.append((kind, name))
                self.entries[kind][name] = has[name]

    def _read_glue(self, patch: Patch, was: Patch, name: str, text: str) -> None:
        shared = was.glue[SHARED].get(name)
        if shared and _edits(shared) == _edits(text):
            patch.glue[SHARED][name] = shared
        elif name not in patch.glue[self.other] and self._on_other_base(name, text):
            patch.glue[SHARED][name] = text
        else:
            patch.glue[self.base][name] = text
            if shared:
                patch.glue[self.other][name] = shared

    def _on_other_base(self, name: str, text: str) -> Changes:
        try:
            return glue.apply({name: text}, self.read_other)
        except SeriesError:
            return {}


def _edits(diff: str) -> list[str]:
    return [line for line in diff.splitlines() if not line.startswith("@@")]
