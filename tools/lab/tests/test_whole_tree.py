# SPDX-License-Identifier: GPL-2.0
"""make edit and make refresh as a user runs them."""
import shutil

from lab import TOP, cache
from patchset import model
from patchset.git import git
from support import LabTest


class WholeTree(LabTest):
    def test_amended_commit_reaches_the_checkout(self):
        top, tree = self.scratch / "checkout", self.scratch / "linux"
        shutil.copytree(TOP, top, ignore=shutil.ignore_patterns(".git", "out", "__pycache__"))
        expected = cache.files_in(top)
        self.assertEqual(self.succeeds(self.make("edit", top, TREE=tree)), f"{tree}\n")
        self.assertEqual(len(git(tree, "rev-list", "stock..").split()), len(model.load()))

        name = model.load()[-1].files[0]
        expected[name] += b"/* more */\n"
        (tree / name).write_bytes(expected[name])
        git(tree, "commit", "--quiet", "--all", "--amend", "--no-edit")
        self.succeeds(self.make("refresh", top, TREE=tree))
        self.assertEqual(cache.files_in(top), expected)
